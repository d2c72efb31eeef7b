import type { Answer } from '../base/question.ts';
import { type Text, text } from '../base/text.ts';
import { visibleLine } from '../base/visible.ts';

// What the person's own commands reply.

export function acknowledge(choice: Answer['choice'], grant: Text | undefined): Text {
  if (choice === 'no') return text("Understood. I won't do it.", 'わかりました。やめておきますね。');
  if (choice === 'save')
    return text(
      "Thanks. I'll go ahead, and save it in the policy.",
      'ありがとうございます。ポリシーにも保存して進めますね。',
    );
  if (choice === 'yes' || !grant) return text("Thanks. I'll go ahead.", 'ありがとうございます。進めますね。');
  return text(
    `Thanks. I'll go ahead, and won't ask about ${visibleLine(grant.en)}.`,
    `ありがとうございます。進めますね。${visibleLine(grant.ja)}は確認せずに行います。`,
  );
}

export const nothingPending = text('Nothing is waiting for you.', '返事待ちの確認はありません。');

export const confirmAccept = text('Accept it?', '承認しますか？');
export const alreadyAccepted = (file: string) =>
  text(`${file} is accepted already.`, `${file} はすでに承認されています。`);
export const policyAccepted = (file: string) =>
  text(
    `Accepted ${file}. It counts from now on, for running servers too.`,
    `${file} を承認しました。起動中のサーバーにもすぐ反映されます。`,
  );

export const checkUsage = text(
  'Name a call, such as: duckgate check fs_read \'{"path": ".env"}\'. With --json, calls can come on standard input.',
  '呼び出しを指定してください（例：duckgate check fs_read \'{"path": ".env"}\'）。--json を付けると標準入力から読み込みます。',
);

export const badCall = (detail: string) =>
  text(
    `I can't read that call (${detail}). It is JSON: {"tool": "fs_read", "args": {"path": "a.txt"}}.`,
    `呼び出しを読み取れません（${detail}）。{"tool": "fs_read", "args": {"path": "a.txt"}} のような JSON にしてください。`,
  );

const MODES = {
  strict: text('I ask about everything, reads included.', '読み取りも含め、すべて確認します。'),
  standard: text('I ask before anything risky.', 'リスクのある操作の前に確認します。'),
  draft: text(
    'I work in a draft without asking, and you review it once. Until then your files do not change.',
    '確認なしで下書きの上で作業し、最後にまとめてレビューしてもらいます。それまでファイルは変わりません。',
  ),
  trusted: text('I ask nothing. The policy still holds.', '確認はしません。ポリシーの制限はそのまま有効です。'),
};
export const modeIs = (mode: keyof typeof MODES) =>
  text(`Mode: ${mode}. ${MODES[mode].en}`, `モードは ${mode} です。${MODES[mode].ja}`);
