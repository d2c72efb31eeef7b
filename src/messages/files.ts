import { errorCode, Problem, problem } from '../base/problem.ts';
import { listOf, plural, sentences, someOf, type Text, text } from '../base/text.ts';
import { visibleLine } from '../base/visible.ts';

export const badPath = () =>
  problem(
    'invalid_arguments',
    'That path cannot exist: it is too long, or holds a NUL or a broken character.',
    'そのパスは使えません。長すぎるか、NUL などの不正な文字が含まれています。',
  );

export const notFound = (path: string) =>
  problem(
    'not_found',
    `${path} does not exist. \`fs_list\` shows what does.`,
    `${path} が見つかりません。\`fs_list\` で確認できます。`,
  );

export const isFolder = (path: string) =>
  problem(
    'not_a_file',
    `${path} is a folder. Name a file, or use \`fs_list\`.`,
    `${path} はフォルダーです。ファイルを指定するか、\`fs_list\` を使ってください。`,
  );

export const notFolder = (path: string) =>
  problem(
    'not_a_folder',
    `${path} is not a folder. Check the path.`,
    `${path} はフォルダーではありません。パスを確認してください。`,
  );

export const notRegular = (path: string) =>
  problem(
    'not_a_file',
    `${path} is a device, pipe or socket. I handle only ordinary files.`,
    `${path} はデバイス・パイプ・ソケットのいずれかです。扱えるのは通常のファイルだけです。`,
  );

export const notText = (path: string) =>
  problem(
    'binary_file',
    `${path} is not text in any encoding that I could guess, so I can't show or edit it. If it is text, name its \`encoding\`.`,
    `${path} はテキストとして判別できないため、表示も編集もできません。テキストであれば \`encoding\` を指定してください。`,
  );

export const sameButForCase = (one: string, other: string) =>
  problem(
    'already_exists',
    `This disk ignores letter case, so ${one} and ${other} cannot both exist. Choose another name for one of them.`,
    `このディスクは大文字と小文字を区別しないため、${one} と ${other} を両方は置けません。どちらかの名前を変えてください。`,
  );

export const alreadyExists = (path: string) =>
  problem(
    'already_exists',
    `${path} already exists, and moving onto it would lose it. Choose another name, or delete it first.`,
    `${path} はすでにあり、移動すると上書きされてしまいます。別の名前にするか、先に削除してください。`,
  );

export const intoItself = (path: string) =>
  problem('invalid_arguments', `${path} cannot be moved into itself.`, `${path} をそれ自身の中へは移動できません。`);

export const notInEncoding = (path: string, encoding: string) =>
  problem(
    'encoding',
    `${path} is not text in ${encoding}. Name another \`encoding\`, or leave it out.`,
    `${path} は ${encoding} のテキストとして読めません。別の \`encoding\` を指定するか、指定を外してください。`,
  );

export const unknownEncoding = (name: string) =>
  problem(
    'invalid_arguments',
    `I can't use the encoding "${visibleLine(name)}". Give a name such as UTF-8, UTF-16LE, Shift_JIS, EUC-JP, GBK or windows-1252.`,
    `文字コード「${visibleLine(name)}」は使えません。UTF-8、UTF-16LE、Shift_JIS、EUC-JP、GBK、windows-1252 などの名前で指定してください。`,
  );

export const encodingsGuessed = (guesses: readonly (readonly [path: string, encoding: string])[]) => {
  const some = someOf(guesses.map(([path, encoding]) => `${visibleLine(path)} (${encoding})`));
  return text(
    `[The encoding is a guess: ${some.en}. If the text looks wrong, name the right one in \`encoding\`.]`,
    `[文字コードは推定です：${some.ja}。文字化けしている場合は、\`encoding\` に正しい文字コードを指定してください。]`,
  );
};

export const noteShownAs = (encoding: string) => text(`shown as ${encoding}`, `${encoding} として表示`);

const megabytes = (bytes: number) => `${(bytes / 1024 / 1024).toFixed(2)} MB`;

export const imageTooHeavy = (bytes: number, most: number) =>
  text(
    `It is ${megabytes(bytes)}, and some models refuse more than ${megabytes(most)}.`,
    `サイズが ${megabytes(bytes)} あり、${megabytes(most)} を超える画像を受け付けないモデルがあります。`,
  );

export const imageTooWide = (width: number, height: number, most: number) =>
  text(
    `It is ${width}×${height} pixels, and some models refuse more than ${most} a side.`,
    `${width}×${height} ピクセルあり、一辺が ${most} を超える画像を受け付けないモデルがあります。`,
  );

export const imageRefused = (path: string, fault: Text) =>
  new Problem(
    'too_large',
    sentences(
      text(`The image ${path} is too large to send.`, `画像 ${path} は大きすぎて送れません。`),
      fault,
      text('Make a smaller copy, and read that.', '縮小したコピーを作って、そちらを読んでください。'),
    ),
  );

const DIFFERENCES = {
  spacing: text('They differ only in spaces, tabs or line ends.', '違いは空白・タブ・改行だけです。'),
  spelling: text(
    'They look alike, but are other Unicode characters.',
    '見た目は似ていますが、Unicode 上は別の文字です。',
  ),
  text: undefined,
};

interface Nearest {
  readonly line: number;
  readonly found: string;
  readonly wanted: string;
  readonly difference: keyof typeof DIFFERENCES;
}

function nearest({ line, found, wanted, difference }: Nearest): Text {
  // Unusual spaces and combining marks cannot be told apart by eye.
  const unseen = (character: string) => `\\u{${character.codePointAt(0)?.toString(16)}}`;
  const [has, given] = [found, wanted].map((part) => visibleLine(part).replace(/[^\S ]|\p{Mn}/gu, unseen));
  return sentences(
    text(
      `The nearest place is line ${line}, which has "${has}" where old_text has "${given}".`,
      `最も近いのは ${line} 行目で、ファイルは「${has}」、old_text は「${given}」です。`,
    ),
    DIFFERENCES[difference],
  );
}

export const noMatch = (path: string, near?: Nearest, guessed?: string) =>
  new Problem(
    'no_match',
    sentences(
      text(`old_text does not occur in ${path}.`, `${path} に old_text が見つかりません。`),
      near
        ? nearest(near)
        : text('Read the file again, and copy the text exactly.', 'ファイルを読み直して、そのまま写してください。'),
      guessed !== undefined && encodingsGuessed([[path, guessed]]),
    ),
  );

export const manyMatches = (path: string, count: number) =>
  problem(
    'ambiguous_match',
    `old_text occurs ${count} times in ${path}. Include more of the lines around it, or set replace_all.`,
    `${path} に old_text が ${count} か所あります。前後の行も含めて 1 か所に絞るか、replace_all を指定してください。`,
  );

export const doesNotFit = (path: string, encoding: string, character: string) =>
  problem(
    'encoding',
    `${path} is in ${encoding}, which cannot hold "${character}". Leave that character out, give the right \`encoding\` if that is not it, or ask the person to convert the file.`,
    `${path} の文字コードは ${encoding} で、「${character}」を表せません。別の文字にするか、文字コードが違うなら \`encoding\` を指定するか、ユーザーに文字コードの変換をお願いしてください。`,
  );

export class StalePath extends Problem {
  constructor(readonly path: string) {
    super(
      'stale',
      text(
        `${path} has changed in the meantime, so I left everything as it is. The agent has to read it again, and make the change anew.`,
        `その間に ${path} が変更されていたため、何も書き換えていません。エージェントが読み直して、変更をやり直す必要があります。`,
      ),
    );
  }
}

export const stale = (path: string) => new StalePath(path);

const CAUSES: Record<string, Text> = {
  ENOSPC: text(
    'The disk is full. Free some space and try again.',
    'ディスクがいっぱいです。空きを作ってから、もう一度お試しください。',
  ),
  EROFS: text('The disk is read-only.', 'ディスクが読み取り専用です。'),
  EACCES: text(
    "The system refused access. Check the file's permissions.",
    'アクセスが拒否されました。ファイルの権限を確認してください。',
  ),
};

/** A failure of the file system, in plain words. */
export function fileFault(path: string, error: unknown): Problem {
  if (error instanceof Problem) return error;
  const code = errorCode(error) ?? 'unknown';
  const cause =
    CAUSES[code === 'EPERM' ? 'EACCES' : code] ?? text(`The system said ${code}.`, `システムエラー（${code}）です。`);
  return new Problem(
    'io_error',
    text(`I could not get at ${path}. ${cause.en}`, `${path} を扱えませんでした。${cause.ja}`),
    { cause: error },
  );
}

export const somethingInside = (folder: string) => `${folder}/…`;

export const moreLines = (first: number, last: number, total: number) =>
  text(
    `[Lines ${first}-${last} of ${total}. For more, call again with offset ${last + 1}.]`,
    `[全 ${total} 行のうち ${first}〜${last} 行目です。続きは offset に ${last + 1} を指定してください。]`,
  );

export const longLine = (line: number, column: number) =>
  text(
    `[Line ${line} is cut. For the rest, call again with offset ${line} and column ${column}.]`,
    `[${line} 行目は途中までです。続きは offset に ${line}、column に ${column} を指定してください。]`,
  );

export const pastTheEnd = (total: number) =>
  text(`[The file has ${plural(total, 'line')}.]`, `[このファイルは ${total} 行です。]`);
export const nothingToChange = text(
  'Nothing needed changing: it is that way already.',
  'すでにその内容になっているため、変更はありません。',
);

/** With an `id`, the change can be undone. */
export function done(changed: readonly string[], deleted: readonly string[], id?: string): Text {
  const [some, gone] = [someOf(changed, 10), someOf(deleted, 10)];
  const what = listOf([
    changed.length > 0 && text(`changed ${some.en}`, `${some.ja} を変更`),
    deleted.length > 0 && text(`deleted ${gone.en}`, `${gone.ja} を削除`),
  ]);
  const undo = `\`duckgate undo ${id}\``;
  return sentences(
    text(`Done: ${what.en}.`, `${what.ja}しました。`),
    id !== undefined && text(`The person can take it back with ${undo}.`, `${undo} で元に戻せます。`),
  );
}
