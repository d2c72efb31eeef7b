import { listOf, plural, someOf, type Text, text } from '../base/text.ts';

// The page's words for the review of a draft.

export const CHANGES = {
  added: text('added', '追加'),
  deleted: text('deleted', '削除'),
  moved: text('moved', '移動'),
  modified: text('modified', '変更'),
};

export const PARTS = {
  land: text('Apply', '反映'),
  leave: text('Leave', '保留'),
  drop: text('Drop', '破棄'),
};

export const REVIEW = {
  badge: text('Review', 'レビュー'),
  summary: text('Summary', '概要'),
  checks: text('Checks', 'チェック'),
  passed: text('Passed', '成功'),
  unfinished: text('Did not finish', '完了せず'),
  older: text('out of date', '以前の状態で実行'),
  hosts: text('Hosts', '接続先'),
  files: text('Files', 'ファイル'),
  filter: text('Find a file', 'ファイルを探す'),
  noMatch: text('No file has that in its path.', '該当するファイルはありません。'),
  everything: text('All changes', 'すべての変更'),
  sinceHint: text(
    'This is only what changed since your last answer. Your answer is for the whole draft.',
    '前回の回答から変わったところだけを表示しています。回答は下書き全体が対象です。',
  ),
  nothingSince: text('Nothing has changed since your last answer.', '前回の回答から変わったところはありません。'),
  changedSince: text('changed since your last look', '前回から変更あり'),
  layout: text('Layout', '表示方法'),
  unified: text('Unified', '1 列'),
  split: text('Side by side', '左右に並べる'),
  hideSpacing: text('Hide whitespace', '空白の変更を隠す'),
  spacingHidden: text(
    'Changes of whitespace are hidden. They are applied with the rest.',
    '空白の変更を隠しています。反映するときは、それらも含まれます。',
  ),
  onlySpacing: text('Only whitespace changes here.', 'ここは空白の変更だけです。'),
  unfold: text('Show its diff', '差分を表示'),
  allFiles: text('All files', 'すべてのファイル'),
  legend: text(
    "What you leave stays in the draft. What you drop is a no. A line's number opens a comment.",
    '「保留」は下書きに残り、「破棄」はお断りとして伝わります。行番号を押すとコメントできます。',
  ),
  inPart: text('in part', '一部'),
  moreContext: text('More context', '前後を表示'),
  lineComment: text('The agent gets this with your answer', '回答と一緒にエージェントへ届きます'),
  removeComment: text('Remove the comment', 'コメントを削除'),
  outdated: text(
    'The draft has changed under these comments, so they are not sent. Copy what still applies.',
    '次のコメントは、書いたあとで下書きが変わったため送信されません。必要なものは書き写してください。',
  ),
  comment: text('A word for the agent (optional)', 'エージェントへひとこと（任意）'),
  movedOn: text(
    'This review is no longer current. You can finish your comment, and I move on when you leave its box.',
    'このレビューは最新ではなくなりました。コメントはそのまま書き続けられます。入力欄を離れると表示を更新します。',
  ),
  sendBack: text('Send back', '差し戻す'),
  applyAll: text('Apply all', 'すべて反映する'),
  applyTicked: text('Apply what is ticked', '選んだ箇所を反映する'),
  applyNothing: text('Apply nothing', '何も反映しない'),
  sendBackMeans: text('"Send back" ignores the ticks.', '「差し戻す」では、この選択は使いません。'),
};

export const fileCount = (count: number) => text(plural(count, 'file'), `${count} ファイル`);
export const commentCount = (count: number) => text(plural(count, 'comment'), `コメント ${count} 件`);
export const sinceLastLook = (count: number) => text(`Since your last look (${count})`, `前回からの変更（${count}）`);
export function changedSinceTicked(paths: readonly string[]): Text {
  const { en, ja } = someOf(paths);
  return text(
    `New or changed since you ticked, and so set to "Leave": ${en}`,
    `選んだあとで追加・変更されたため、「保留」にしてあります: ${ja}`,
  );
}
export const hunkOf = (path: string, number: number) => text(`${path}, hunk ${number}`, `${path} の ${number} か所目`);

export const commentOn = (line: number, side: 'old' | 'new') =>
  side === 'old'
    ? text(`Comment on old line ${line}`, `変更前の ${line} 行目へのコメント`)
    : text(`Comment on line ${line}`, `${line} 行目へのコメント`);

export const applySome = (count: number, all: number) =>
  text(`Apply ${count} of ${plural(all, 'file')}`, `${all} ファイル中 ${count} 件を反映する`);

/** `mixed` counts the files whose hunks go different ways. */
export const tally = ({ land, mixed, leave, drop }: Record<keyof typeof PARTS | 'mixed', number>, comments: number) =>
  listOf([
    land > 0 && text(`${plural(land, 'file')} to apply`, `反映 ${land} ファイル`),
    mixed > 0 && text(`${mixed} split by hunk`, `箇所ごとに指定 ${mixed} ファイル`),
    leave > 0 && text(`${leave} to leave`, `保留 ${leave} ファイル`),
    drop > 0 && text(`${drop} to drop`, `破棄 ${drop} ファイル`),
    comments > 0 && commentCount(comments),
  ]);

export const DRAFTS = {
  title: text('Drafts', '下書き'),
  working: text('In progress', '作業中'),
  idle: text('Not submitted', '未提出'),
  conflict: text('In conflict', '競合あり'),
  conflictHint: text(
    'It conflicts with your files, which are untouched. Its agent has to resolve that, and submit again.',
    '手元のファイルと競合しています（ファイルは変わっていません）。エージェントが解決して、提出し直す必要があります。',
  ),
  review: text('Review it now', '今の内容をレビューする'),
  show: text('Show the draft as it is now', '今の下書きを見る'),
  workingHint: text(
    'The agent is still at it, and your files are untouched.',
    'エージェントが作業中です。実際のファイルは変わっていません。',
  ),
  overtaken: text(
    'The draft has changed since you began. Your ticks and comments on unchanged files are kept.',
    'レビューを始めたあとで下書きが変わりました。変わっていないファイルへの選択とコメントは残ります。',
  ),
  idleHint: text(
    'No agent is working on it, and your files are untouched.',
    '作業中のエージェントはいません。実際のファイルは変わっていません。',
  ),
  movedOn: text(
    'The draft no longer has this file as it is shown here.',
    '下書きが変わったため、このファイルの前後は表示できません。',
  ),
};

export const draftOf = (role: string) => text(`Draft of ${role}`, `${role} の下書き`);
