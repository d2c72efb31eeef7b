import { listOf, plural, type Text, text } from '../base/text.ts';

// The words of the page's Activity and Tasks.

export const ACTIVITY = {
  task: text('Task', 'タスク'),
  role: text('Role', 'ロール'),
  status: text('Outcome', '結果'),
  all: text('All', 'すべて'),
  wentBadly: text('Error exit, or check not passed', 'エラー終了・確認が未通過'),
  subject: text('About', '対象'),
  comment: text('Comment', 'コメント'),
  reason: text('Reason', '理由'),
  steps: text('Steps', '経過'),
  call: text('Call', '呼び出し'),
  tool: text('Tool', 'ツール'),
  file: text('File or command', 'ファイル・コマンド'),
  fileHint: text('Any part of it', '一部でも検索できます'),
  changed: text('Only calls that changed files', 'ファイルを変更した操作だけ'),
  calls: text('Calls', '操作の一覧'),
  allCalls: text('Show all calls', 'すべての操作を表示'),
  agent: text('Agent', 'エージェント'),
  files: text('Changed', '変更'),
  output: text('End of its output', '出力の末尾'),
  built: text('Build output', 'ビルドの出力'),
  earlier: text('See that no', 'そのときの記録を見る'),
  dropped: text('Dropped', '見送り'),
  left: text('Left in the draft', '下書きに残す'),
  interrupted: text(
    'Its server ended before it did, so how it went is not known.',
    '終わる前にサーバーが止まったため、結果はわかりません。',
  ),
  newest: text('Back to the newest', '最新に戻る'),
  newer: text('Show newer calls', '新しい記録を表示'),
  older: text('Older', 'さらに前へ'),
  empty: text('Nothing here', '記録はありません'),
  emptyHint: text('Every call of every agent will be listed here.', 'エージェントの操作は、すべてここに残ります。'),
  noMatchHint: text('No call fits these filters.', 'この条件に合う操作はありません。'),
};

export const capitalised = ({ en, ja }: Text) => text(en.charAt(0).toUpperCase() + en.slice(1), ja);

/** For the codes that are logged with no reason. */
export const REASONS: Readonly<Record<string, Text>> = {
  already_declined: text('You had said no to just this before.', '以前に見送った内容と同じでした。'),
  no_change: text('There was nothing to change.', '変更する内容はありませんでした。'),
  server_gone: text('Its server ended before it was answered.', '回答の前にサーバーが終了しました。'),
  rolled_back: text(
    'Its server died while applying it, so it was taken back.',
    '反映の途中でサーバーが止まったため、元に戻しました。',
  ),
  recovery_failed: text(
    'A change was half applied, and was left so.',
    '途中まで反映された変更を、そのままにしました。',
  ),
  stale: text('A file had changed in the meantime.', 'その間にファイルが変更されていました。'),
  cancelled: text('The caller cancelled it.', '呼び出し元が取り消しました。'),
  upstream_error: text("The other server's tool reported an error.", '接続先のツールがエラーを返しました。'),
};

export const askedStep = text('Asked', '確認');

export const STARTED_BY: Readonly<Record<string, Text>> = {
  policy: text('Started, with no need to ask', '開始（確認不要）'),
  grant: text('Started unasked, as a grant covers it', '開始（まとめて許可済みのため確認なし）'),
};
export const startedStep = text('Started', '開始');

const CHOICES: Readonly<Record<string, Text>> = {
  no: text('Declined', '見送り'),
  grant: text('Allowed and granted', 'まとめて許可'),
  save: text('Allowed and saved', '許可してポリシーに保存'),
};
const CHANNELS: Readonly<Record<string, Text>> = {
  inbox: text('in the inbox', '受信箱'),
  hub: text('at the hub', 'ハブ'),
};

export function answeredStep(answer: string, channel: string, person: unknown): Text {
  const choice = CHOICES[answer] ?? text('Allowed', '許可');
  const place = CHANNELS[channel] ?? text('in the client', 'クライアント');
  const who = typeof person === 'string' ? text(` by ${person}`, `（${person}）`) : text('', '');
  return text(`${choice.en} ${place.en}${who.en}`, `${place.ja}で${choice.ja}${who.ja}`);
}

export const MASKING = {
  reveal: text('Show what is masked', '伏せた箇所を表示'),
  hide: text('Mask it again', 'もう一度伏せる'),
};

export const JOB = {
  stop: text('Stop', '止める'),
  output: text('Its latest output', '最新の出力'),
  silent: text('It has printed nothing yet.', 'まだ出力はありません。'),
};
export const stopping = (id: string) =>
  text(
    `I asked job ${id} to stop. What it changed is judged next.`,
    `ジョブ ${id} に停止を伝えました。ジョブによる変更は、このあと確かめます。`,
  );

export const TASKS = {
  budget: text('Budget', '変更の上限'),
  nothingChanged: text('No file', 'なし'),
  showDiff: text('Show the diff', '差分を見る'),
  hideDiff: text('Hide the diff', '差分を閉じる'),
  review: text('Review it in the inbox', '受信箱でレビューする'),
  older: text('Show older tasks', '以前のタスクを表示'),
  draftWaits: text('draft not landed', '下書きが未反映'),
  passed: text('Passed', '成功'),
  checks: text('Checks', '受け入れ確認'),
  report: text('Report', '報告'),
  activity: text('See its activity', '履歴を見る'),
  empty: text('No tasks yet', 'タスクはまだありません'),
  emptyHint: text(
    'Work that is handed off appears here. You can start some with `duckgate task new GOAL`.',
    '引き継がれた作業がここに並びます。`duckgate task new GOAL` で自分で作ることもできます。',
  ),
};

export const PLACES = {
  project: text('Changed in your files', 'ファイルへの変更'),
  draft: text('In a draft', '下書きの変更'),
  merged: text('Handed up to its parent', '親タスクに渡した変更'),
  branched: text('On its own branch', '専用ブランチの変更'),
};

export const inTheDiff = (count: number) =>
  text(`and ${count} more, in the diff`, `ほか ${count} 件は差分で見られます`);

export function budgetUsed(
  id: string,
  files: { task: string; used: number; most: number } | undefined,
  lines: number | undefined,
) {
  const used = files && Math.min(files.used, files.most);
  return listOf([
    files
      ? text(`${used} of ${plural(files.most, 'file')}`, `${used} / ${files.most} ファイル`)
      : text('any number of files', 'ファイル数の上限なし'),
    files && files.task !== id && text(`shared with task ${files.task} above`, `親タスク ${files.task} と共通`),
    lines !== undefined && text(`up to ${plural(lines, 'line')} in each`, `各 ${lines} 行まで`),
  ]);
}
