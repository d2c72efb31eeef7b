import { listOf, plural, type Text, text, verbatim } from '../base/text.ts';
import { STATUSES } from './commands.ts';

// The words of the page's Activity, Tasks and Permissions.

export const noteMasked = text('possible secrets masked', '秘密情報らしき箇所は伏せています');

export const ACTIVITY = {
  task: text('Task', 'タスク'),
  role: text('Role', 'ロール'),
  status: text('Outcome', '結果'),
  all: text('All', 'すべて'),
  subject: text('About', '対象'),
  comment: text('Comment', 'コメント'),
  reason: text('Reason', '理由'),
  steps: text('Steps', '経過'),
  call: text('Call', '呼び出し'),
  undone: text('Undone', '元に戻しました'),
  newest: text('Back to the newest', '最新に戻る'),
  newer: text('Show newer calls', '新しい記録を表示'),
  older: text('Older', 'さらに前へ'),
  empty: text('Nothing here', '記録はありません'),
  emptyHint: text('Every call of every agent will be listed here.', 'エージェントの操作は、すべてここに残ります。'),
  noMatchHint: text('No call fits these filters.', 'この条件に合う操作はありません。'),
};

const capitalised = ({ en, ja }: Text) => text(en.charAt(0).toUpperCase() + en.slice(1), ja);

export const OUTCOMES = {
  done: capitalised(STATUSES.done),
  declined: capitalised(STATUSES.declined),
  expired: capitalised(STATUSES.expired),
  denied: capitalised(STATUSES.denied),
  failed: capitalised(STATUSES.failed),
  withdrawn: capitalised(STATUSES.withdrawn),
};

export const STEPS = { asked: text('Asked', '確認'), started: capitalised(STATUSES.started) };

export function answeredStep(answer: string, channel: string): Text {
  const choice =
    answer === 'no'
      ? OUTCOMES.declined
      : answer === 'grant'
        ? text('Allowed and granted', 'まとめて許可')
        : text('Allowed', '許可');
  const place = channel === 'inbox' ? text('in the inbox', '受信箱') : text('in the client', 'クライアント');
  return text(`${choice.en} ${place.en}`, `${place.ja}で${choice.ja}`);
}

export const exitCode = (code: number) => text(`exit ${code}`, `終了コード ${code}`);

export const UNDO = {
  call: text('Undo…', '元に戻す…'),
  task: text('Undo the task…', 'タスクごと元に戻す…'),
  question: text('Shall I undo this?', '元に戻しますか？'),
  hint: text('This is what would change.', '元に戻すと、次のように変わります。'),
  cancel: text('Leave it', 'そのままにする'),
  confirm: text('Undo', '元に戻す'),
  done: text('Undone. The files are as they were.', 'ファイルを元に戻しました。'),
};
export const undoMovedOn = text(
  'More has changed since this preview, so I undid nothing. Open it again to see what would change now.',
  'プレビューのあとに変更があったため、何も戻していません。開き直して、最新の内容を確認してください。',
);

export const TASKS = {
  budget: text('Budget', '変更の上限'),
  changed: text('Really changed', '実際の変更'),
  checks: text('Checks', '受け入れ確認'),
  report: text('Report', '報告'),
  activity: text('See its activity', '履歴を見る'),
  empty: text('No tasks yet', 'タスクはまだありません'),
  emptyHint: text(
    'Work that is handed off appears here. You can start some with `duckgate task new`.',
    '引き継がれた作業がここに並びます。`duckgate task new` で自分で作ることもできます。',
  ),
};
export const ownWork = (role: string) => text(`Work of ${role}, with no handoff`, `${role} の作業（引き継ぎなし）`);

export const budgetUsed = (files: number, mostFiles: number | undefined, mostLines: number | undefined) =>
  listOf([
    mostFiles === undefined
      ? text(`${plural(files, 'file')} changed, of any number`, `${files} ファイルを変更（上限なし）`)
      : text(`${files} of ${plural(mostFiles, 'file')}`, `${files} / ${mostFiles} ファイル`),
    mostLines !== undefined && text(`up to ${plural(mostLines, 'line')} in each`, `各 ${mostLines} 行まで`),
  ]);

export function checkResult(status: string, code: number | undefined): Text {
  if (status === 'done' && code !== undefined) return code === 0 ? text('Passed', '成功') : exitCode(code);
  return OUTCOMES[status as keyof typeof OUTCOMES] ?? verbatim(status);
}

export const PERMISSIONS = {
  mode: text('How much I ask', '確認の範囲'),
  changeMode: text(
    '`duckgate mode` changes it. No mode widens the policy.',
    '`duckgate mode` で変更できます。どのモードでも、ポリシーの範囲は広がりません。',
  ),
  grants: text('Grants in force', 'まとめて許可しているもの'),
  revoke: text('Revoke', '取り消す'),
  refusals: text('Noes that I remember', '見送り中のもの'),
  lift: text('Lift', '解除する'),
  roles: text('What each role may do', 'ロールごとにできること'),
  plans: text('Hand work off, and review the reports', '作業の引き継ぎと、報告のレビュー'),
  nothing: text('Nothing is allowed.', '許可されている操作はありません。'),
  forbidden: text('Never', '禁止'),
};
export const modeOverHttp = (mode: string) =>
  text(
    `Agents that come over HTTP are in ${mode} mode, by \`--mode\`.`,
    `HTTP で接続するエージェントは、\`--mode\` の指定により ${mode} モードです。`,
  );

export const STAGE = {
  title: text('Stage', 'ステージ'),
  met: text('Met', '達成'),
  notYet: text('Not yet', '未達成'),
};
