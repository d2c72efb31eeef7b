import { plural, type Text, text } from '../base/text.ts';
import { dateAndTime } from './hub.ts';
import { VIEWS as LOCAL_VIEWS } from './page.ts';

export const VIEWS = {
  inbox: LOCAL_VIEWS.inbox,
  history: text('History', '履歴'),
  account: text('Account', 'アカウント'),
};

export const replaceToken = text(
  'This browser is signed in already, and the link holds another token. Use that one instead? Say yes only if you made the link.',
  'このブラウザはすでにサインインしていますが、リンクには別のトークンが含まれています。切り替えますか？ご自身で作ったリンクの場合だけ OK を押してください。',
);

export const linkedIsGone = text(
  'The request in your link is not waiting here. It may be settled already.',
  'リンク先の確認は、ここでは返事待ちになっていません。すでに終了したのかもしれません。',
);
export const olderWait = (count: number) =>
  text(
    `Not shown yet: ${plural(count, 'older request')}. They come in as these are answered.`,
    `古い確認があと ${count} 件あります。表示中のものに答えると、順に表示されます。`,
  );

export const unconfirmed = text('May have ended', '終了済みの可能性あり');
export function outOfTouch(machine: string, heard: string | null) {
  const when = heard && dateAndTime(heard);
  return text(
    `${when ? `This project on ${machine} was last heard from on ${when.en}` : `${machine} is out of touch`}. The request may have ended there since, and then an answer does not count.`,
    `${when ? `${machine} のこのプロジェクトから最後に連絡があったのは ${when.ja} です` : `${machine} と連絡が取れていません`}。この確認はマシン側ですでに終わっているかもしれず、その場合は回答しても無効になります。`,
  );
}

export const SIGN_IN = {
  title: text('Sign in to answer', 'サインインしてください'),
  either: text('Use your account, or a token.', 'アカウントかトークンでサインインできます。'),
  byToken: text(
    'Open the link from `duckgate hub token --person NAME`, or paste its token.',
    '`duckgate hub token --person 名前` が表示するリンクを開くか、トークンを貼り付けてください。',
  ),
  token: text('Token', 'トークン'),
  useToken: text('Use token', 'サインイン'),
  account: text(
    "Each machine's log names you beside your answers. Signing out ends this token, wherever it is used.",
    '回答すると、各マシンの記録にこの名前が残ります。サインアウトすると、このトークンはどの端末でも使えなくなります。',
  ),
  signOut: text('Sign out', 'サインアウト'),
};
export const signInWith = (provider: string) => text(`Sign in with ${provider}`, `${provider} でサインイン`);
export const signedInAs = (person: string) => text(`Signed in as ${person}`, `${person} でサインイン中`);
export const startedElsewhere = text(
  'That sign-in was not started in this tab. Please start again here.',
  'このタブで始めたサインインではありません。ここでもう一度やり直してください。',
);

export const HISTORY = {
  empty: text('No answers yet', 'まだ回答はありません'),
  emptyHint: text(
    'Who answered what stays here for up to 90 days.',
    '誰が何に答えたかが、最長 90 日間ここに残ります。',
  ),
  older: text('Older answers', 'さらに前の回答'),
};
export const onTheMachine = text('Someone at the machine', 'マシン側で回答');
export const noAnswerCounted = text('No answer counted', '有効な回答なし');
export const notCountedYet = (choice: Text) => text(`${choice.en}, not counted yet`, `${choice.ja}（未確定）`);
export const didNotCount = (person: string, choice: Text) =>
  text(`The answer from ${person} (${choice.en}) did not count.`, `${person} の回答（${choice.ja}）は無効でした。`);
export const CHOICES = {
  yes: text('allowed', '許可'),
  part: text('answered part by part', '箇所ごとに回答'),
  grant: text('allowed and granted', 'まとめて許可'),
  no: text('declined', '見送り'),
};
export const RESULTS = {
  waiting: text('Waiting for the machine', 'マシンの受け取り待ち'),
  taken: text('Delivered', '受け取り済み'),
  running: text('Under way', '実行中'),
  unheard: text('Delivered, and no word since', '受け取り済み（その後の連絡なし）'),
  done: text('Carried out', '処理済み'),
  denied: text('Not applied: denied', '許可されず未反映'),
  failed: text('Failed', '失敗'),
  conflict: text('Not applied: conflict', '競合のため未反映'),
  stale: text('Not applied: things had changed', '状況が変わったため未反映'),
  server_gone: text('Cut off: its server ended', 'サーバー終了により中断'),
  expired: text('Too late: expired', '期限切れで無効'),
  withdrawn: text('Too late: withdrawn', '取り下げ済みで無効'),
  refused: text('Refused by the machine', 'マシンが拒否'),
};
