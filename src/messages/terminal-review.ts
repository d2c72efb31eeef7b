import { listOf, plural, type Text, text } from '../base/text.ts';

// Reviewing a draft in a terminal or a client's dialog.

export const checksLabel = text('Checks', 'チェック');
export const commandsLabel = text('Also ran', 'ほかの実行');
export const sinceLastLook = text('Changed since your last look:', '前回のレビューからの変更:');
export const sameAsLastLook = text(
  'No line of its files is new since your last look.',
  '前回のレビューから、ファイルに新しい変更はありません。',
);
export const wholeDraft = text('The whole draft:', '下書き全体:');
export const diffLeftOut = text('The diff is too long to show here.', '差分は長いため、ここでは省略しています。');

export const REVIEW_KEYS = {
  y: text('yes, apply all of it', 'はい、すべて反映する'),
  n: text(
    'not yet; the draft is kept (add a comment if you like: n add a test)',
    'いいえ、下書きのまま残す（「n テストも追加して」のようにコメントも添えられます）',
  ),
  r: text('go through it, hunk by hunk', '変更箇所ごとに確認して選ぶ'),
  d: text('show the whole diff', '差分をすべて表示する'),
  l: text('later', 'あとにする'),
};

export const HUNK_KEYS = {
  y: text('land this hunk', 'この箇所を反映する'),
  n: text('leave it in the draft', '下書きに残す'),
  x: text('drop it from the draft; that is remembered as a no', '下書きから外す（見送りとして記録します）'),
  a: text('land it, and the rest of this file', 'このファイルの残りもまとめて反映する'),
  d: text('leave it, and the rest of this file', 'このファイルの残りもまとめて下書きに残す'),
  xx: text('drop it, and the rest of this file', 'このファイルの残りもまとめて下書きから外す'),
  c: text(
    'comment: c TEXT; c42 TEXT on line 42; c-42 TEXT on a removed line. Text after n, x, d or xx is a comment too.',
    'コメントする（「c 本文」。42 行目なら「c42 本文」、削除された行なら「c-42 本文」）。n・x・d・xx の後ろにも書けます。',
  ),
  m: text('show more of a long hunk', '長い箇所の続きを表示する'),
  k: text('go back one', 'ひとつ前に戻る'),
  q: text('finish, and leave the rest in the draft', 'ここで終える（残りは下書きに残す）'),
};

export const hunkPrompt = (isHunk: boolean) =>
  isHunk
    ? text('Land this hunk?', 'この箇所を反映しますか？')
    : text('Land this file?', 'このファイルを反映しますか？');

export const position = (file: number, files: number, hunk: number, hunks: number) =>
  text(
    `file ${file}/${files}${hunks > 1 ? `, hunk ${hunk}/${hunks}` : ''}`,
    `ファイル ${file}/${files}${hunks > 1 ? `、箇所 ${hunk}/${hunks}` : ''}`,
  );

export const moreOfHunk = (count: number) =>
  text(`… ${plural(count, 'more line')}: m shows them`, `… あと ${count} 行（m で続きを表示）`);
export const diffFolded = text('m shows its diff.', '差分は m で表示できます。');
export const noted = (place: string) => text(`Noted, on ${place}.`, `${place} にコメントを付けました。`);
export const noSuchLine = text('This hunk has no such line.', 'この箇所にその行はありません。');

export const CHOICES = {
  land: text('land', '反映'),
  leave: text('leave', '残す'),
  drop: text('drop', '外す'),
};

export const hunksChosen = (counts: readonly (readonly [keyof typeof CHOICES, number])[]): Text =>
  listOf(counts.map(([choice, count]) => text(`${CHOICES[choice].en} ${count}`, `${CHOICES[choice].ja} ${count}`)));

export const commentCount = (count: number) =>
  text(`${plural(count, 'comment')} for the agent.`, `エージェントへのコメントが ${count} 件あります。`);

export const FINISH_KEYS = {
  y: text('yes, do that', 'はい、この内容で進める'),
  c: text('add a comment on the whole: c TEXT', '全体へのコメントを添える（「c 本文」）'),
  k: text('go back one', 'ひとつ前に戻る'),
  n: text('no, forget these choices', 'いいえ、選び直す'),
};
export const finishPrompt = text('Go ahead?', 'よろしいですか？');
export const nothingChosen = text(
  'Everything is left as it is, so there is no answer yet.',
  'すべて下書きに残したので、まだ回答はしていません。',
);

export const questionWaits = text(
  'Another question has come, and it can expire. You get to it when you finish this review or put it off.',
  '期限のある別の確認が届きました。このレビューを終えるか、あとに回すと表示します。',
);

export const pressToReview = text('Press r to review.', 'r を押すとレビューできます。');

export function dialogReadIt(draft: string, canAnswerThere: boolean): Text {
  const command = `duckgate draft ${canAnswerThere ? 'review' : 'show'} ${draft}`;
  return text(`Read the diff with: ${command}`, `差分は ${command} で読めます`);
}
export const DIALOG_REVIEW = {
  no: text('No, keep it as a draft', 'いいえ、下書きのまま残す'),
  yes: text('Yes, apply all of it', 'はい、すべて反映する'),
};

export const stillInDraft = (command: string) =>
  text(
    `That is not in your own files yet. ${command} shows it.`,
    `手元のファイルにはまだ反映されていません。${command} で確認できます。`,
  );
