import { problem } from '../base/problem.ts';
import { compose, text } from '../base/text.ts';

// What the hub's server says to its callers, and to whoever starts it.

export const hubUnavailable = text(
  'The hub cannot use its database just now. Try again in a moment.',
  'ハブがデータベースを使えない状態です。少し待ってからもう一度お試しください。',
);
export const bodyTooLarge = (kilobytes: number) =>
  text(`The hub takes ${kilobytes} KB at most here.`, `ここでハブが受け取れるのは ${kilobytes} KB までです。`);
export const wrongToken = text(
  'The hub does not know that token. It may have expired, or been revoked.',
  'このトークンは使えません。期限切れか、取り消された可能性があります。',
);
export const tooManyAttempts = text(
  'There have been too many attempts to sign in. Try again in a minute.',
  'サインインの試行が多すぎます。1 分ほど待ってからお試しください。',
);
export const ONLY_FOR = {
  person: text(
    "This takes a person's token. A machine's can only ask. Make one with `duckgate hub token --person NAME`.",
    'ここでは人のトークンが必要です。マシン用のトークンは、確認を送ることにしか使えません。`duckgate hub token --person 名前` で作ってください。',
  ),
  machine: text("This takes a machine's token.", 'ここではマシン用のトークンが必要です。'),
};
export const tooManyStreams = (most: number) =>
  text(
    `${most} connections are open under this name already. Close some.`,
    `この名前での接続がすでに ${most} 件あります。いくつか閉じてください。`,
  );
export const machineIsFull = (most: number) =>
  text(
    `This machine has ${most} requests open at the hub already. Answer some.`,
    `このマシンの確認がすでに ${most} 件たまっています。先にいくつか答えてください。`,
  );
export const unknownFields = text(
  'This question has parts that the hub cannot show. Update Duckgate at the hub.',
  'この確認には、ハブで表示できない項目があります。ハブ側の Duckgate を更新してください。',
);
export const ambiguousId = text(
  'More than one open request has that id. Name it by its `request` field, or answer it on the page.',
  '同じ ID の確認が複数あります。`request` の値で指定するか、ページから答えてください。',
);
export const passedOn = (machine: string) =>
  text(
    `Your answer is on its way to ${machine}. History shows what came of it.`,
    `回答を ${machine} へ送ります。結果は「履歴」で確認できます。`,
  );
export const keptFor = (machine: string) =>
  text(
    `Your answer waits here for ${machine}, and counts only if the request is still open there. History will say.`,
    `${machine} がつながるまで回答を預かります。そのとき確認がまだ返事待ちなら有効になります。結果は「履歴」で確認できます。`,
  );
export const dateAndTime = (time: number | string) =>
  compose((language) =>
    new Date(time).toLocaleString(language, { dateStyle: 'medium', timeStyle: 'short', hourCycle: 'h23' }),
  );

export const noProvider = text(
  'This hub has no sign-in provider. Use a token.',
  'このハブにはサインイン用のプロバイダーが設定されていません。トークンを使ってください。',
);
export const providerUnreachable = (host: string, cause: string) =>
  text(
    `The hub cannot reach ${host} (${cause}). Try again later, or use a token.`,
    `ハブから ${host} につながりません（${cause}）。時間をおいて試すか、トークンを使ってください。`,
  );
export const signInFailed = (cause: string) =>
  text(
    `Signing in did not work (${cause}). Please start again.`,
    `サインインできませんでした（${cause}）。最初からやり直してください。`,
  );
export const emailUnverified = (account: string) =>
  text(
    `The provider gave no verified e-mail address for you. Whoever runs the hub can let you in with \`duckgate hub allow EMAIL --account ${account}\`. With Microsoft Entra, they can add the optional claims \`email\` and \`xms_edov\` to the ID token instead.`,
    `プロバイダーから確認済みのメールアドレスを受け取れませんでした。ハブの管理者に \`duckgate hub allow EMAIL --account ${account}\` で追加してもらってください。Microsoft Entra の場合は、ID トークンにオプションのクレーム \`email\` と \`xms_edov\` を追加してもらう方法もあります。`,
  );
export const otherAccount = (name: string, account: string) =>
  text(
    `${name} belongs to another account on this hub. If both are yours, whoever runs the hub can move it with \`duckgate hub allow ${name} --account ${account}\`.`,
    `このハブでは、${name} は別のアカウントに結び付けられています。どちらもご自身のものなら、ハブの管理者に \`duckgate hub allow ${name} --account ${account}\` で切り替えてもらってください。`,
  );
export const notListed = (name: string, quoted: string) =>
  text(
    `${name} is not on this hub's list. Whoever runs the hub can add you with \`duckgate hub allow ${quoted}\`.`,
    `${name} はこのハブに登録されていません。ハブの管理者に \`duckgate hub allow ${quoted}\` で追加してもらってください。`,
  );

export const badName = (given: string) =>
  problem(
    'bad_name',
    `"${given.slice(0, 60)}" cannot be a name. Use 1 to 200 visible characters, with no space at either end.`,
    `「${given.slice(0, 60)}」は名前に使えません。前後に空白のない、1〜200 文字の見える文字で指定してください。`,
  );
export const hubCannotListen = (address: string, cause: string) =>
  problem(
    'cannot_listen',
    `The hub cannot listen on ${address} (${cause}). Check --listen, --port and any TLS files.`,
    `${address} で待ち受けできません（${cause}）。--listen と --port、TLS のファイルを確認してください。`,
  );
