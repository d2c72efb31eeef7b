import type { Answer } from './question.ts';
import { type Text, text } from './text.ts';
import { visibleLine } from './visible.ts';

// What the person's own commands reply.

export function acknowledge(choice: Answer['choice'], grant: Text | undefined): Text {
  if (choice === 'no') return text("Understood. I won't do it.", 'わかりました。やめておきますね。');
  if (choice === 'yes' || !grant) return text("Thanks. I'll go ahead.", 'ありがとうございます。進めますね。');
  return text(
    `Thanks. I'll go ahead, and won't ask about ${visibleLine(grant.en)}.`,
    `ありがとうございます。進めますね。${visibleLine(grant.ja)}は確認せずに行います。`,
  );
}

export const noSuchRefusal = (id: string) =>
  text(
    `I remember no refusal with the id ${id}. \`duckgate reopen\` lists them.`,
    `${id} という見送りの記録はありません。一覧は \`duckgate reopen\` で見られます。`,
  );
export const reopened = (id: string) =>
  text(
    `The no to ${id} is lifted. The agent may ask again.`,
    `${id} の見送りを取り消しました。エージェントはもう一度確認できます。`,
  );
export const noRefusals = text('No refusal is in force.', '有効な見送りはありません。');
export const noGrants = text('No grant is in force.', 'まとめて許可しているものはありません。');
export const noSuchGrant = (id: string) =>
  text(
    `There is no grant ${id}. \`duckgate grants\` lists them.`,
    `${id} という許可はありません。一覧は \`duckgate grants\` で見られます。`,
  );
export const revoked = (id: string) =>
  text(
    `Grant ${id} is revoked. I'll ask again from now on.`,
    `${id} の許可を取り消しました。次からはまた確認しますね。`,
  );
export const nothingPending = text('Nothing is waiting for you.', '返事待ちの確認はありません。');

export const confirmAccept = text('Accept it?', '承認しますか？');
export const alreadyAccepted = (file: string) =>
  text(`${file} is accepted already.`, `${file} はすでに承認されています。`);
export const policyAccepted = (file: string) =>
  text(
    `Accepted ${file}. It counts from now on, for running servers too.`,
    `${file} を承認しました。起動中のサーバーにもすぐ反映されます。`,
  );
