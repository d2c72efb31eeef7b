import { plural, text } from '../base/text.ts';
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
  emptyHint: text('Who answered what stays here for 90 days.', '誰が何に答えたかが、90 日間ここに残ります。'),
  older: text('Older answers', 'さらに前の回答'),
};
export const onTheMachine = text('Someone at the machine', 'マシン側で回答');
export const CHOICES = {
  yes: text('allowed', '許可'),
  part: text('answered part by part', '箇所ごとに回答'),
  grant: text('allowed and granted', 'まとめて許可'),
  no: text('declined', '見送り'),
};
export const RESULTS = {
  waiting: text('Waiting for the machine', 'マシンの受け取り待ち'),
  taken: text('Delivered', '受け取り済み'),
  landed: text('Carried out', '処理済み'),
  conflict: text('Not applied: conflict', '競合のため未反映'),
  notLanded: text('Not applied', '未反映'),
  overtaken: text('Answered there first', 'マシン側の回答が先'),
  expired: text('Too late: expired', '期限切れで無効'),
  withdrawn: text('Too late: withdrawn', '取り下げ済みで無効'),
  refused: text('Refused by the machine', 'マシンが拒否'),
};
