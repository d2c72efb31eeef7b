import { problem } from '../base/problem.ts';
import { compose, text } from '../base/text.ts';
import { dateAndTime } from './hub.ts';

const usage = (en: string, ja: string) => problem('usage', en, ja);

export const needsTls = (host: string) =>
  usage(
    `Tokens and diffs would cross the network unprotected on ${host}. Give --tls-cert and --tls-key, or --public-url https://… if a proxy in front adds TLS.`,
    `${host} で待ち受けると、トークンや差分が暗号化されないままネットワークを流れます。--tls-cert と --tls-key を指定するか、手前のプロキシが TLS を担う場合は --public-url https://… を指定してください。`,
  );
export const goTogether = (one: string, other: string) =>
  usage(`${one} needs ${other} too.`, `${one} を使うときは ${other} も指定してください。`);
export const cannotReadTls = (cause: string) =>
  usage(`I cannot read a TLS file (${cause}).`, `TLS のファイルを読み取れません（${cause}）。`);
export const badIssuer = () =>
  usage(
    "--oidc-issuer takes the provider's https:// address.",
    '--oidc-issuer には、プロバイダーの https:// のアドレスを指定してください。',
  );
export const badDatabase = () =>
  usage(
    'A database is named postgres://USER@HOST/NAME. Leave it out to use SQLite in the state folder.',
    'データベースは postgres://ユーザー@ホスト/名前 の形で指定してください。省くと、状態フォルダーの SQLite を使います。',
  );
export const cannotOpenDatabase = (cause: string) =>
  problem(
    'store_unavailable',
    `I cannot open the hub's database (${cause}). Check that it is running, and that no newer Duckgate has used it.`,
    `ハブのデータベースを開けません（${cause}）。データベースが動いているか、より新しい Duckgate で使ったものでないかを確認してください。`,
  );
export const databaseTls = (cause: string, address: string) =>
  problem(
    'store_unavailable',
    `I cannot open the hub's database (${cause}). Use the URL that fits, with your password and other parameters:
  ${address}?sslmode=verify-full&sslrootcert=FILE  checks the server against its authority's certificate, or \`system\` for a public one
  ${address}?sslmode=verify-ca&sslrootcert=FILE  does too, where the certificate names another host
  ${address}?sslmode=no-verify  encrypts, and does not check who answers
  ${address}?sslmode=disable  is for a server without TLS`,
    `ハブのデータベースを開けません（${cause}）。次のうち合う URL に、パスワードやほかのパラメーターを加えて使ってください。
  ${address}?sslmode=verify-full&sslrootcert=FILE  認証局の証明書でサーバーを検証します（公的な認証局なら \`system\`）
  ${address}?sslmode=verify-ca&sslrootcert=FILE  証明書のホスト名が異なる場合に使います
  ${address}?sslmode=no-verify  暗号化のみで、接続先は検証しません
  ${address}?sslmode=disable  TLS のないサーバー用です`,
  );
export const oneToRevoke = () =>
  usage(
    'Give one of --person NAME, --machine NAME and --token ID.',
    '--person 名前、--machine 名前、--token ID のどれか 1 つを指定してください。',
  );
export const badAccount = () =>
  usage(
    '--account takes ISSUER#SUBJECT. The page shows it to a person whose sign-in is refused.',
    '--account は ISSUER#SUBJECT の形で指定してください。サインインできなかった人の画面に表示されます。',
  );
export const accountTaken = (name: string) =>
  usage(
    `That account already signs in as ${name}. Revoke that person first, to give it another name.`,
    `そのアカウントはすでに ${name} として登録されています。別の名前にするには、先にその登録を取り消してください。`,
  );
export const personOrMachine = () =>
  usage(
    'Give either --person NAME or --machine NAME.',
    '--person 名前 か --machine 名前 のどちらか一方を指定してください。',
  );

export const hubIsUp = (url: string) =>
  text(
    `The hub is up at ${url}\nLet yourself in with \`duckgate hub token --person NAME\`.`,
    `ハブを起動しました：${url}\n\`duckgate hub token --person 名前\` でサインイン用のリンクを作れます。`,
  );
export const personToken = (name: string) =>
  text(
    `This is shown only once. Whoever has it can answer as ${name}.`,
    `表示されるのはこの 1 回だけです。これを知っている人は誰でも ${name} として回答できます。`,
  );
export const scanOrOpen = text(
  'Scan it with your phone, or open:',
  'スマートフォンで読み取るか、次のリンクを開いてください。',
);
export const openHere = text(
  'Open this on this machine. A phone needs a hub that has --public-url.',
  '次のリンクをこのマシンで開いてください。スマートフォンから使うには、ハブに --public-url が必要です。',
);
export const answeredBy = (people: readonly string[]) =>
  people.length === 0
    ? text('answered by any person', '誰でも回答できます')
    : text(`answered by ${people.join(', ')}`, `回答できる人：${people.join('、')}`);
export const machineToken = (name: string, people: readonly string[], url: string) =>
  text(
    `This token for ${name} (${answeredBy(people).en}) is shown only once. On that machine, give it to \`duckgate hub join ${url}\`.`,
    `${name} 用のトークンです（${answeredBy(people).ja}）。表示はこの 1 回だけです。そのマシンで \`duckgate hub join ${url}\` に渡してください。`,
  );
export const allowed = (name: string) => text(`${name} may sign in.`, `${name} がサインインできるようになりました。`);
export const revoked = (name: string) =>
  text(
    `${name} is revoked. No token in that name works any more.`,
    `${name} の登録を取り消しました。トークンはもう使えません。`,
  );
export const revokeWith = (id: string) =>
  text(
    `\`duckgate hub revoke --token ${id}\` ends it.`,
    `取り消すには \`duckgate hub revoke --token ${id}\` を実行します。`,
  );
export const tokenRevoked = (id: string, name: string) =>
  text(
    `The token ${id} of ${name} is revoked. Any others in that name still work.`,
    `${name} のトークン ${id} を取り消しました。ほかのトークンがあれば、引き続き使えます。`,
  );
export const noSuchMember = (name: string) =>
  problem(
    'not_found',
    `The hub has no "${name}" of that kind. \`duckgate hub list\` shows who it has.`,
    `ハブに「${name}」は登録されていません。\`duckgate hub list\` で確認できます。`,
  );
export const noMembers = text(
  'Nobody is in yet. Start with `duckgate hub token --person NAME`.',
  'まだ誰も登録されていません。まず `duckgate hub token --person 名前` を実行してください。',
);
export const KINDS = {
  person: text('person', '人'),
  machine: text('machine', 'マシン'),
  token: text('token', 'トークン'),
};

const TOKEN_TIMES = {
  created: text('made', '作成'),
  used: text('last used', '最終使用'),
  expires: text('ends', '期限'),
};
type Times = Record<keyof typeof TOKEN_TIMES, number | null>;
export const tokenFacts = (token: Times & { label: string | null }) =>
  compose((language) => {
    const times = Object.entries(TOKEN_TIMES).map(([field, word]) => {
      const time = token[field as keyof Times];
      return time && `${word[language]} ${dateAndTime(time)[language]}`;
    });
    return [token.label, ...times].filter(Boolean).join(' · ');
  });

export const askToken = text("The machine's token", 'マシン用のトークン');
export const joined = (url: string, name: string) =>
  text(
    `This machine has joined ${url} as ${name}. A project sends its questions there, diffs included, only if its accepted policy has \`hub\` in \`approval.channels\`.`,
    `このマシンは ${name} として ${url} に参加しました。確認（差分を含む）をハブへ送るのは、承認済みポリシーの \`approval.channels\` に \`hub\` があるプロジェクトだけです。`,
  );
export const left = text(
  'This machine has left the hub. Its token works until `duckgate hub revoke --machine NAME` is run there.',
  'このマシンはハブから抜けました。トークンは、ハブ側で `duckgate hub revoke --machine 名前` を実行するまで有効です。',
);
export const leftUnheard = (url: string) =>
  text(
    `I could not tell the hub at ${url}, so it may still show open requests of this machine. Revoking the machine there deletes them.`,
    `ハブ（${url}）には伝えられなかったため、このマシンの確認が残っているかもしれません。そのハブでマシンの登録を取り消すと削除されます。`,
  );
export const notJoined = text('This machine has not joined a hub.', 'このマシンはハブに参加していません。');
export const environmentWins = text(
  'DUCKGATE_HUB is set. Wherever it is, that hub is the one in use.',
  'DUCKGATE_HUB が設定されています。設定されている環境では、そちらのハブが使われます。',
);

export const CHECKUP = {
  connected: (url: string, name: string) =>
    text(`Questions also go to ${url}, as ${name}.`, `確認は ${name} として ${url} にも届きます。`),
  notOptedIn: text(
    'This machine has joined a hub. This project sends nothing there, as its accepted `approval.channels` lacks `hub`.',
    'このマシンはハブに参加していますが、承認済みの `approval.channels` に `hub` がないため、このプロジェクトは何も送りません。',
  ),
  notJoined: text(
    '`approval.channels` has `hub`, but this machine has not joined one.',
    '`approval.channels` に `hub` がありますが、このマシンはハブに参加していません。',
  ),
  join: text('duckgate hub join URL', 'duckgate hub join URL'),
  noNews: text(
    'The hub replies, but its stream of news does not get through, so answers would come late.',
    'ハブは応答しますが、通知のストリームが届きません。このままでは回答が遅れて届きます。',
  ),
  unbuffer: text(
    'Turn off the buffering of responses in the proxy in front of the hub.',
    'ハブの手前にあるプロキシで、レスポンスのバッファリングを無効にしてください。',
  ),
  meanwhile: text('Until that is mended, answer on this machine.', '直るまでは、このマシンで答えてください。'),
};
