import { plural, text } from '../base/text.ts';

// The frame around a question, in a terminal or a client's dialog.

export const LABELS = {
  purpose: text('Purpose', '目的'),
  risks: text('Risks', 'リスク'),
  scope: text('Scope', '影響範囲'),
  rule: text('Rule', 'ルール'),
};

export const ownWords = (purpose: string) =>
  text(`"${purpose}" (the agent's words)`, `「${purpose}」（エージェントの説明）`);

export const askedBy = (asker: string) => text(`Asked by: ${asker}`, `依頼元: ${asker}`);

export const dialogMore = (inbox: boolean) =>
  inbox
    ? text('More below. See all of it with: duckgate inbox', '続きがあります。全文は duckgate inbox で見られます')
    : text('More below. See all of it with: duckgate pending', '続きがあります。全文は duckgate pending で見られます');

export const linesLeftOut = (count: number) => text(`… ${plural(count, 'more line')}`, `… ほか ${count} 行`);
export const filesLeftOut = (count: number) => text(`… ${plural(count, 'more file')}`, `… ほか ${count} ファイル`);

export const DIALOG = {
  decision: text('Your answer', '返事'),
  no: text('No, not this time', 'いいえ、今回はやめておく'),
  yes: text('Yes, this once', 'はい、今回だけ許可する'),
  comment: text('A word for the agent (optional)', 'エージェントへひとこと（任意）'),
};

export const dialogGrant = (grant: string) => text(`Yes, and also allow ${grant}`, `はい。さらに、${grant}も許可する`);

export const KEYS = {
  yes: text('yes', 'はい'),
  no: text('no (add a comment if you like: n too big)', 'いいえ（「n 大きすぎる」のようにコメントも添えられます）'),
  details: text('details', '詳しく見る'),
  rest: text('show what was left out', '省略した部分も見る'),
};

export const keyGrant = (grant: string) => text(`yes, and allow ${grant}`, `はい。さらに、${grant}も許可`);
export const keySave = (saved: string) =>
  text(`yes, and save it in the policy: ${saved}`, `はい。さらに、ポリシーにも保存: ${saved}`);
export const prompt = text('Your answer', 'どうしますか？');
export const notUnderstood = text('Please type y or n, then Enter.', 'y か n を入力して Enter を押してください。');
export const typedEarlier = text(
  'That line began before this question. Please type y or n, then Enter.',
  'この確認の前から続いていた入力は、回答として扱いません。あらためて y か n を入力して Enter を押してください。',
);
export const onlyThisOnce = text(
  'This one can only be allowed once: y or n, please.',
  'これは今回限りの許可だけです。y か n でお願いします。',
);

export const inboxReady = (root: string) =>
  text(
    `I'm watching ${root}. Questions appear here as they come; Ctrl-C leaves.`,
    `${root} を見守っています。確認が届いたらここに表示します（Ctrl-C で終了）。`,
  );

export const settledElsewhere = text(
  'That one is settled: it was answered elsewhere, withdrawn, or it expired.',
  'この確認は終了しました（別の場所で回答済み・取り下げ・期限切れのいずれかです）。',
);

export const moreWaiting = (count: number) => text(`${count} more waiting.`, `ほかに ${count} 件待っています。`);

export const inboxNeedsTerminal = text(
  'The inbox needs a terminal. From a script, use `duckgate pending`, `approve` and `deny`.',
  'inbox はターミナルで実行してください。スクリプトからは `duckgate pending`・`approve`・`deny` を使えます。',
);
