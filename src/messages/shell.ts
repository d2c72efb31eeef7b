import { sentences, type Text, text } from '../base/text.ts';
import { visibleLine } from '../base/visible.ts';

const LONGEST_QUOTE = 60;

function quoted(source: string): string {
  return `\`${visibleLine(source.slice(0, LONGEST_QUOTE))}${source.length > LONGEST_QUOTE ? '…' : ''}\``;
}

export const emptyCommand = text(
  'The command is empty. Please give the line to run.',
  'コマンドが空です。実行したい内容を指定してください。',
);

export const unpassableCharacter = text(
  'The command holds a NUL or a broken character, which bash cannot be given. Please take it out.',
  'コマンドに NUL 文字か壊れた文字が含まれていて、bash に渡せません。取り除いてからもう一度お試しください。',
);

export const commandTooLong = text(
  'The command is too long: the limit is 100 KB, quoting included. Please put long content in a file.',
  'コマンドが長すぎます（上限は引用符を含めて 100 KB です）。長い内容はファイルに分けてください。',
);

export const nestedTooDeeply = text(
  'The command is nested too deeply to check. Please split it into simpler ones.',
  'コマンドの入れ子が深すぎて確認できません。いくつかの簡単なコマンドに分けてください。',
);

export function badSyntax(cause: string, near: string): Text {
  const detail = visibleLine(cause.slice(0, 2 * LONGEST_QUOTE));
  return text(
    `I can't read this as bash near ${quoted(near)} (${detail}). Please check the quotes and brackets.`,
    `${quoted(near)} のあたりが bash として読めません（${detail}）。引用符や括弧を確認してください。`,
  );
}

/** Each way in which a line can be unknowable: the cause, and what to write instead. */
const UNKNOWNS = {
  substitution: (it: string) =>
    text(
      `${it} depends on another command's output. Run that command first, then write its result out.`,
      `${it} は別のコマンドの出力で決まります。先にそのコマンドを実行して、結果を直接書いてください。`,
    ),
  variable: (it: string) =>
    text(
      `${it} gets its value only when it runs. Write the value out, or use single quotes if it is plain text.`,
      `${it} の値は実行するまで分かりません。値を直接書くか、ただの文字列ならシングルクォートで囲んでください。`,
    ),
  glob: (it: string) =>
    text(
      `${it} expands to whichever files match. Name the files, or quote it so that the program gets the pattern.`,
      `${it} がどのファイルに展開されるかは実行するまで分かりません。ファイル名を並べるか、引用符で囲んでください。`,
    ),
  braces: (it: string) =>
    text(
      `${it} expands to several words. Write each one out, or quote it.`,
      `${it} は複数の語に展開されます。ひとつずつ書くか、引用符で囲んでください。`,
    ),
  tilde: (it: string) =>
    text(
      `${it} depends on the home folder. Use a path inside the project.`,
      `${it} はホームフォルダーの場所で変わります。プロジェクト内のパスを使ってください。`,
    ),
  locale: (it: string) =>
    text(
      `${it} depends on the locale or holds raw bytes. Write the characters themselves in single quotes.`,
      `${it} はロケールで変わるか、文字にならないバイトを含みます。文字そのものをシングルクォートで囲んでください。`,
    ),
  backslash: (it: string) =>
    text(
      `${it} ends in a backslash with nothing after it. Take it out, or put it in single quotes.`,
      `${it} がバックスラッシュで終わっています。取り除くか、シングルクォートで囲んでください。`,
    ),
  builtin: (it: string) =>
    text(
      `${it} can run other code or change what later commands mean. Write the commands out directly.`,
      `${it} は別のコードを実行したり、後のコマンドの意味を変えたりできます。実行したいコマンドを直接書いてください。`,
    ),
  cd: (it: string) =>
    text(
      `I can't tell where ${it} leads. Give \`cd\` one folder, or use \`cwd\`.`,
      `${it} の移動先が分かりません。\`cd\` にフォルダーをひとつ指定するか、\`cwd\` を使ってください。`,
    ),
  paths: (it: string) =>
    text(
      `By ${it} there are too many possible paths to check. Join the steps with \`&&\`, or split the line.`,
      `${it} までに、ありうるパスが多くなりすぎて確認できません。\`&&\` でつなぐか、コマンドを分けてください。`,
    ),
  compound: (it: string) =>
    text(
      `What ${it} does is decided as it runs. Write plain commands, joined with \`&&\`, \`||\`, \`;\` or \`|\`.`,
      `${it} の動きは実行するまで分かりません。単純なコマンドを \`&&\`、\`||\`、\`;\`、\`|\` でつないでください。`,
    ),
  redirection: (it: string) =>
    text(
      `${it} leads to neither a file nor a standard stream. Redirect to a file in the project.`,
      `${it} の先はファイルでも標準入出力でもありません。プロジェクト内のファイルを指定してください。`,
    ),
  hereDocument: (it: string) =>
    text(
      `The text after ${it} is expanded as it runs. Quote the delimiter, as in \`<<'EOF'\`.`,
      `${it} に続く本文は実行時に展開されます。\`<<'EOF'\` のように区切りを引用符で囲んでください。`,
    ),
};

export type UnknownCause = keyof typeof UNKNOWNS;

export function unknownBecause(cause: UnknownCause, source: string): Text {
  return UNKNOWNS[cause](quoted(source));
}

export const patternFixes = {
  compound: text(
    'A rule names one command, with no operator or redirection. List each command as its own entry.',
    'ルールに書けるのは、演算子やリダイレクトのないコマンドひとつです。コマンドごとに項目を分けてください。',
  ),
  assignment: text(
    'Leave the variable out of the rule, and list its name under `env`.',
    '変数はルールから外して、名前を `env` に書いてください。',
  ),
  wildcard: text(
    'A wildcard can only be a last word of its own, as in `npm test *`. Quote it to mean the character itself.',
    'ワイルドカードは `npm test *` のように、最後に独立した語としてだけ使えます。文字そのものなら引用符で囲んでください。',
  ),
  expansion: text(
    'Rules are compared word for word, and nothing in them is expanded. Write the words out.',
    'ルールは展開せずに一語ずつ比べます。値を直接書いてください。',
  ),
  builtin: text(
    'It can run other code or change later commands, so only `"*"` allows it. List the commands themselves.',
    '別のコードを実行したり後のコマンドを変えたりできるため、許可できるのは `"*"` だけです。実行したいコマンドを直接書いてください。',
  ),
  program: text(
    'Start it with the name of a program, as in `rm -rf`.',
    '`rm -rf` のように、プログラム名から書いてください。',
  ),
};

export function badPattern(pattern: string, fix: Text): Text {
  const it = quoted(pattern);
  return sentences(text(`${it} can't be used as a command rule.`, `${it} はコマンドのルールとして使えません。`), fix);
}
