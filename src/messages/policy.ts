import { bullet, compose, lines, type Text, text } from '../base/text.ts';

const didYouMean = (guess: string | undefined, known: readonly string[]) =>
  guess
    ? text(`Did you mean \`${guess}\`?`, `\`${guess}\` のことでしょうか？`)
    : text(`Use one of: ${known.join(', ')}.`, `使えるのは ${known.join('、')} です。`);

export const unknownKey = (key: string, guess: string | undefined, known: readonly string[]) => {
  const hint = didYouMean(guess, known);
  return text(`I don't know the key \`${key}\`. ${hint.en}`, `\`${key}\` というキーはありません。${hint.ja}`);
};

export const unknownValue = (key: string, value: string, guess: string | undefined, known: readonly string[]) => {
  const hint = didYouMean(guess, known);
  return text(`\`${key}\` cannot be ${value}. ${hint.en}`, `\`${key}\` に ${value} は指定できません。${hint.ja}`);
};

const TYPES: Record<string, Text> = {
  string: text('text (put it in quotes)', '文字列（引用符で囲みます）'),
  number: text('a number', '数値'),
  int: text('a whole number', '整数'),
  boolean: text('true or false', 'true か false'),
  array: text('a list', 'リスト'),
};

export const wrongType = (key: string, expected: string, found: string) => {
  const type = TYPES[expected] ?? text('a set of `key: value` lines', '`キー: 値` の並び');
  return text(
    `\`${key}\` must be ${type.en}, but it is ${found}.`,
    `\`${key}\` には${type.ja}を書いてください。今は ${found} になっています。`,
  );
};

export const missingKey = (key: string) =>
  text(`\`${key}\` is missing. Add it.`, `\`${key}\` がありません。追加してください。`);

export const badValue = (key: string, detail: string) =>
  text(`\`${key}\` cannot be used as it is (${detail}).`, `\`${key}\` の値は使えません（${detail}）。`);

export const badYaml = (detail: string) =>
  text(
    `This is not valid YAML (${detail}). Check the indentation (plain spaces only), and put patterns such as "*.pem" in quotes.`,
    `YAML として読めません（${detail}）。インデントが半角スペースだけになっているか、"*.pem" のようなパターンを引用符で囲んでいるか確認してください。`,
  );

export const tooManyAliases = text(
  'Its aliases (`*name`) expand too far, or refer to nothing. Write the values out, and put patterns such as "*.pem" in quotes.',
  'エイリアス（`*name`）の展開が大きすぎるか、参照先がありません。値を直接書き、"*.pem" のようなパターンは引用符で囲んでください。',
);

export const keyTwice = (key: string) =>
  text(
    `\`${key}\` is here twice. Join the two into one.`,
    `\`${key}\` が 2 回書かれています。1 つにまとめてください。`,
  );

export const valueRunsOn = text(
  'This value runs on into the next line. Give each list item its own "- " at the same indentation, or put the value in quotes.',
  'この値は次の行まで続いています。リストなら各項目を同じインデントの「- 」で始め、1 つの値なら引用符で囲んでください。',
);

export const tooManyPatterns = text(
  'With its braces and aliases written out, the policy is too large. Use fewer, broader patterns.',
  '{a,b} やエイリアスを展開すると、ポリシーが大きくなりすぎます。範囲の広いパターンにまとめてください。',
);

export const badDuration = (value: string) =>
  text(
    `${value} is not a length of time that I can use. Give it a unit, such as 45s, 30m or 1h, and keep it to 24d at most.`,
    `${value} は時間として使えません。45s、30m、1h のように単位を付け、24d 以内にしてください。`,
  );

export const badMemory = (value: string) =>
  text(
    `"${value}" is not an amount of memory that I can use. Give it a unit, such as 512MB or 8GB, and make it 16MB at least.`,
    `"${value}" はメモリの量として使えません。512MB、8GB のように単位を付け、16MB 以上にしてください。`,
  );

export const badPort = (value: string) =>
  text(
    `${value} is not a port. List each by its number alone, from 1 to 65535, such as [5432, 6379]. It has the same number inside the sandbox and outside.`,
    `${value} はポート番号ではありません。[5432, 6379] のように、1〜65535 の番号だけを 1 つずつ書いてください。番号はサンドボックスの内外で同じになります。`,
  );

export const portTwice = (port: number) =>
  text(
    `Port ${port} is in both \`local_ports\` and \`publish_ports\`. Keep it in \`local_ports\` if you run that service, or in \`publish_ports\` if a job does.`,
    `ポート ${port} が \`local_ports\` と \`publish_ports\` の両方にあります。自分で動かすサービスなら \`local_ports\`、ジョブが動かすなら \`publish_ports\` だけに書いてください。`,
  );

export const DOMAIN_FIXES = {
  url: (domain: string) =>
    text(
      `Write the host alone, "${domain}": a host is allowed as a whole, with every path on it.`,
      `"${domain}" のようにホストだけを書いてください。許可はホスト単位で、パスでは絞り込めません。`,
    ),
  several: text(
    'It holds a space or a comma. For several hosts, write a list, such as [a.example.com, b.example.com].',
    '空白かカンマが含まれています。複数のホストは [a.example.com, b.example.com] のようにリストで書いてください。',
  ),
  everything: text(
    "Name each host. To give one command the whole network, put `network: true` in that command's rule.",
    'ホストを個別に書いてください。特定のコマンドにネットワーク全体を許可するなら、そのルールに `network: true` を指定します。',
  ),
  leadingDot: (domain: string) =>
    text(`For its subdomains, write "${domain}".`, `サブドメインを許可するには "${domain}" と書いてください。`),
  loopback: (port = '5432') =>
    text(
      `That is this machine. List the service's port instead, as in \`local_ports: [${port}]\`.`,
      `これはこのマシン自身です。代わりに \`local_ports: [${port}]\` のように、サービスのポートを書いてください。`,
    ),
  star: text(
    'A * can only stand for the subdomains of a name, as in "*.example.com".',
    '* は "*.example.com" のように、サブドメインを表す位置にだけ書けます。',
  ),
  name: text("Write a host's name, such as api.example.com.", 'api.example.com のようなホスト名を書いてください。'),
  topLevel: (ending: string) =>
    text(
      `It covers every site that ends in .${ending}. Name the site, as in "*.example.${ending}".`,
      `.${ending} で終わるすべてのサイトが対象になってしまいます。"*.example.${ending}" のようにサイト名まで書いてください。`,
    ),
  port: text(
    'After the colon comes one port, from 1 to 65535. Without one, 80 and 443 are meant.',
    'コロンの後には 1〜65535 のポート番号を 1 つ書いてください。省略すると 80 と 443 になります。',
  ),
};

export const badDomain = (domain: string, fix: Text) =>
  text(`I can't use "${domain}" in \`domains\`. ${fix.en}`, `"${domain}" は \`domains\` に使えません。${fix.ja}`);

export const badName = (name: string) =>
  text(
    `"${name}" cannot be a name. Use up to 32 letters, digits, - and _, starting with a letter.`,
    `"${name}" は名前に使えません。英字で始まる 32 文字以内の英数字・-・_ にしてください。`,
  );

export const badVariable = (name: string) =>
  text(
    `"${name}" is not a variable's name. List names only, such as TZ.`,
    `"${name}" は環境変数名ではありません。TZ のように名前だけを書いてください。`,
  );

export const pathsTwice = text(
  '`paths` and `allow_paths` mean the same. Keep one.',
  '`paths` と `allow_paths` は同じ意味です。どちらか一方にまとめてください。',
);

export const strayAllowPaths = text(
  'A top-level `allow_paths` works only without `allowed_tools`. Move these paths into the `fs_read` entry.',
  'トップレベルの `allow_paths` は `allowed_tools` と併用できません。`fs_read` の `paths` に移してください。',
);

export const stageTwice = (name: string) =>
  text(
    `Two stages are named "${name}". Rename one.`,
    `"${name}" というステージが 2 つあります。片方の名前を変えてください。`,
  );

export const notDefined = (name: string, section: string) =>
  text(
    `"${name}" is not defined under \`${section}\`. Add it there, or correct the name.`,
    `"${name}" は \`${section}\` に定義されていません。追加するか、名前を直してください。`,
  );

export const commandOrUrl = text(
  'Give either `command` or `url`, and not both.',
  '`command` と `url` のどちらか一方を指定してください。',
);

export const PATTERN_FIXES = {
  empty: text('It is empty, or starts or ends with a space.', '空であるか、前後に空白があります。'),
  negated: text(
    'A leading ! is not supported; use `except_paths`.',
    '先頭の ! は使えません。`except_paths` を使ってください。',
  ),
  outside: text(
    'Write it from the project root, without .. or ~.',
    '.. や ~ を使わず、プロジェクトのルートからのパスで書いてください。',
  ),
  backslash: text('Separate folders with /, not \\.', 'フォルダーの区切りには \\ ではなく / を使ってください。'),
  several: text(
    'It looks like several patterns; write a list, such as ["a", "b"].',
    '複数のパターンは ["a", "b"] のようにリストで書いてください。',
  ),
  lookalike: text(
    'It holds a full-width, curly or invisible symbol; type it again with plain . * / and quotes.',
    '全角の記号か、見えない文字が含まれています。半角の . * / や引用符で入力し直してください。',
  ),
  comment: text(
    'A comment seems to be part of it; put a plain space before a plain #.',
    'コメントがパターンに含まれているようです。半角スペースと半角の # で区切ってください。',
  ),
  dash: text(
    'A list item starts with a plain - and a plain space. For a name that starts with -, write **/-name.',
    'リストの項目は、半角の - と半角スペースで始めてください。- で始まる名前は **/-name と書けます。',
  ),
  unbalanced: text('A { or [ is not closed.', '{ または [ が閉じていません。'),
  extended: text(
    'Groups such as @(a|b) are not supported; use {a,b}.',
    '@(a|b) のような書き方は使えません。{a,b} を使ってください。',
  ),
  complex: text('It is too complex; split it into simpler patterns.', '複雑すぎます。単純なパターンに分けてください。'),
};

export const badPattern = (pattern: string, fix: Text) =>
  text(`I can't use the pattern "${pattern}". ${fix.en}`, `パターン "${pattern}" は使えません。${fix.ja}`);

export const fileMissing = text(
  'The policy file is not there. Run `duckgate init` in the project, or pass --root or --policy.',
  'ポリシーファイルがありません。プロジェクトで `duckgate init` を実行するか、--root または --policy を指定してください。',
);

export const fileUnreadable = (cause: string) =>
  text(
    `I can't read the policy file (${cause}). Check that it is a file, and its permissions.`,
    `ポリシーファイルを読めません（${cause}）。通常のファイルかどうかと、アクセス権を確認してください。`,
  );

export const policyTooLarge = text(
  'The policy is larger than 1 MB. Shorten it with patterns.',
  'ポリシーが 1 MB を超えています。パターンを使って短くしてください。',
);

export const notUtf8 = text(
  'The policy is not in UTF-8, so I could misread this line. Save it as UTF-8.',
  'ポリシーが UTF-8 ではないため、この行を読み違えるおそれがあります。UTF-8 で保存し直してください。',
);

export const notText = text(
  'The policy is not text that I can read. Save it as UTF-8.',
  'ポリシーをテキストとして読めません。UTF-8 で保存し直してください。',
);

export const located = (file: string, line: number, message: Text) =>
  compose((language) => `${file}:${line}: ${message[language]}`);

export const policyInvalid = (mistakes: readonly Text[]) =>
  lines(
    text(
      'The policy has a mistake, so I am stopping everything until it is mended. No restart is needed.',
      'ポリシーに誤りがあるため、直るまではすべて止めています。再起動は不要です。',
    ),
    ...mistakes.slice(0, 10).map(bullet),
  );

export const unknownRole = (role: string, known: readonly string[]) =>
  text(
    `The policy has no role "${role}". Use one of ${known.join(', ')}, or add it under \`roles\`.`,
    `ポリシーに "${role}" というロールはありません。${known.join('、')} のいずれかを使うか、\`roles\` に追加してください。`,
  );
