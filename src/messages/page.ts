import { plural, type Text, text } from '../base/text.ts';

// The words of the inbox page.

export const VIEWS = {
  inbox: text('Inbox', '受信箱'),
  activity: text('Activity', '履歴'),
  tasks: text('Tasks', 'タスク'),
  permissions: text('Permissions', '権限'),
};

export const SHELL = {
  language: text('English', '日本語'),
  notify: text('Notify me of new questions', '確認が届いたら通知する'),
  lost: text('I lost the connection, and am trying again…', '接続が切れました。つなぎ直しています…'),
  resting: text(
    'Paused, as other tabs are open. Click to go on here.',
    'ほかのタブを優先して一時停止中です。クリックすると再開します。',
  ),
  locked: text('This page needs its link', '専用のリンクから開いてください'),
};

export const THEMES = {
  auto: text('Colours: as the system', '配色：システムに合わせる'),
  dark: text('Colours: dark', '配色：ダーク'),
  light: text('Colours: light', '配色：ライト'),
};

export const wrongKey = text(
  'Open the link that `duckgate up` printed. It is a new one on each start.',
  '`duckgate up` が表示したリンクを開いてください。リンクは起動のたびに変わります。',
);
export const unreachable = text(
  'I cannot reach Duckgate. Is the server of this page still running?',
  'Duckgate につながりません。このページのサーバーが動いているか確認してください。',
);
export const badRequest = (detail: string) =>
  text(`I could not read that request (${detail}).`, `リクエストを読み取れませんでした（${detail}）。`);

export const INBOX = {
  waiting: text('Waiting for you', '返事待ち'),
  empty: text('All quiet', 'いまは何もありません'),
  emptyHint: text(
    "When an agent needs your yes, I'll ask you here.",
    '確認したいことができたら、ここでお知らせしますね。',
  ),
  outOfTouch: text('I cannot tell what is waiting', 'いまの状況がわかりません'),
  allDenied: text('Every call is denied', 'すべての操作を拒否しています'),
  allDeniedHint: text(
    'Agents can go on once the policy is in order.',
    'ポリシーが整えば、エージェントは作業を再開できます。',
  ),
  next: text('Show the next', '次の確認へ'),
  move: text('next, previous', '次へ・前へ'),
  thenEnter: text('one letter, then Enter', '1 文字だけ押して Enter'),
  strayKeys: text(
    "I didn't take that as an answer. Press Y or A alone and then Enter, or N and a space to write a comment.",
    'いまの入力は回答として扱っていません。Y か A を 1 文字だけ押して Enter、コメントを書くなら N に続けてスペースを押してください。',
  ),
  comment: text('If not, why? (optional)', '見送る理由（任意）'),
  no: text('Decline', '見送る'),
  grant: text('Allow and grant', 'まとめて許可'),
  save: text('Allow and save to the policy', '許可してポリシーに保存'),
  beyondThis: text('Beyond this', '今回以降'),
  yes: text('Allow', '許可する'),
};

export const RISKS = { high: text('High risk', '高リスク'), low: text('Low risk', '低リスク') };
export const ownWords = text("in the agent's words", 'エージェントの説明');
export const grantMeans = (grant: Text) =>
  text(`"Allow and grant" also allows ${grant.en}.`, `「まとめて許可」は、${grant.ja}も許可します。`);
export const saveMeans = (save: Text) => text(`"${INBOX.save.en}": ${save.en}`, `「${INBOX.save.ja}」: ${save.ja}`);
export const meansWhatIsAbove = (answer: Text) =>
  text(
    `"${answer.en}" does more: see "${INBOX.beyondThis.en}" above.`,
    `「${answer.ja}」の範囲は、上の「${INBOX.beyondThis.ja}」をご覧ください。`,
  );

export function timeLeft(seconds: number): Text {
  const [minutes, hours, days] = [60, 3600, 86_400].map((unit) => Math.round(seconds / unit));
  if (seconds < 60) return text(`${seconds} s left`, `残り ${seconds} 秒`);
  if (seconds < 2 * 3600) return text(`${minutes} min left`, `残り ${minutes} 分`);
  return seconds < 2 * 86_400
    ? text(`${hours} h left`, `残り ${hours} 時間`)
    : text(`${days} days left`, `残り ${days} 日`);
}

export const show = (rest: Text) => text(`${rest.en}: show`, `${rest.ja}を表示`);
export const charactersLeftOut = (count: number) =>
  text(`… ${plural(count, 'more character')}`, `… ほか ${count} 文字`);
