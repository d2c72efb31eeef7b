import { compose, listOf, plural, someOf, type Text, text } from '../base/text.ts';

export const askHandoff = (to: string, goal: string) =>
  text(`May I hand this to ${to}: "${goal}"?`, `「${goal}」を ${to} に任せてもいいですか？`);
export const askOwnTask = (goal: string) =>
  text(`May I start a new task: "${goal}"?`, `新しいタスク「${goal}」を始めてもいいですか？`);

export const riskPlan = text(
  'A plain yes approves only the plan; each change and command is still asked about.',
  '「はい」で承認されるのは計画だけです。個々の変更やコマンドは、その都度確認します。',
);
export const riskGrantGoesOn = text(
  'What you granted for the task above holds for this one too, so I will not ask about that again.',
  '親タスクでまとめて許可した操作は、このタスクでも確認せずに進めます。',
);
export const riskFreshBudget = text(
  'It starts with a fresh budget of files and lines.',
  'ファイル数と行数の上限は、ゼロから数え直しになります。',
);

export const taskScope = (paths: readonly string[]) =>
  paths.length === 0
    ? text('It may change no file.', 'ファイルは変更できません。')
    : text(
        `It may change ${paths.join(', ')}, as far as the policy allows.`,
        `ポリシーの範囲内で、${paths.join('、')} を変更できます。`,
      );

export const handedOff = (id: string, to: string) =>
  text(
    `Task ${id} is open for ${to}, who takes it with task_accept {"id": "${id}"}. Follow it with task_status.`,
    `${to} 向けにタスク ${id} を作りました。task_accept {"id": "${id}"} で受け取れます。進み具合は task_status で確認できます。`,
  );

export const handedOffByPerson = (id: string, to: string) =>
  text(
    `Task ${id} is open for ${to}. Tell your agent to accept task ${id}, and follow it with \`duckgate task show ${id}\`.`,
    `${to} 向けにタスク ${id} を作りました。エージェントに「タスク ${id} を受け取って」と伝えてください。進み具合は \`duckgate task show ${id}\` で確認できます。`,
  );

export const nowOnTask = (id: string) => text(`You are now on task ${id}.`, `タスク ${id} を担当しています。`);

export const noSuchTask = (id: string) =>
  text(
    `I know no task ${id} for you. The list is in \`task_status\`, or \`duckgate task list\`.`,
    `タスク ${id} は見つかりません。一覧は \`task_status\` か \`duckgate task list\` で確認できます。`,
  );

export const notYours = (id: string, role: string) =>
  text(`That is for ${role} to do, in task ${id}.`, `タスク ${id} でこの操作ができるのは ${role} です。`);

export const STATES = {
  open: text('waiting to be taken', '受け取り待ち'),
  active: text('in progress', '作業中'),
  reported: text('waiting for review', 'レビュー待ち'),
  accepted: text('accepted', '完了'),
  closed: text('closed', '終了'),
};

export const wrongState = (id: string, state: keyof typeof STATES, needed: keyof typeof STATES) =>
  text(
    `Task ${id} is ${STATES[state].en}; this works only on one that is ${STATES[needed].en}.`,
    `タスク ${id} は「${STATES[state].ja}」です。この操作は「${STATES[needed].ja}」のタスクにだけ行えます。`,
  );

export const noTaskToReport = text(
  'You are on no task that was handed off, so there is nobody to report to. Just tell the person.',
  '引き継いだタスクがないため、報告先がありません。ユーザーに直接伝えてください。',
);

export const acceptancePurpose = (id: string) =>
  text(`The acceptance check of task ${id}`, `タスク ${id} の受け入れ確認`);

export const reported = text(
  'Reported. Change nothing more until the task is sent back (task_status shows it) or you take another.',
  '報告しました。差し戻されるか（task_status で確認できます）、別のタスクを受け取るまでは、何も変更しないでください。',
);

export const reviewed = (id: string, accepted: boolean) =>
  accepted
    ? text(`Task ${id} is accepted.`, `タスク ${id} を完了にしました。`)
    : text(`Task ${id} is sent back.`, `タスク ${id} を差し戻しました。`);

export const closed = (id: string) =>
  text(`Task ${id} is closed, with its subtasks.`, `タスク ${id} をサブタスクごと終了しました。`);
export const noTasks = text('No task has been handed off.', '引き継がれたタスクはありません。');

export const FIELDS = {
  role: text('Role', 'ロール'),
  mode: text('Mode', 'モード'),
  stage: text('Stage', 'ステージ'),
  read: text('May read', '読み取り可'),
  write: text('May change', '変更可'),
  denied: text('Denied paths', '禁止パス'),
  commands: text('Commands', 'コマンド'),
  deniedCommands: text('Denied commands', '禁止コマンド'),
  git: text('Git', 'Git'),
  others: text('Other tools', 'その他のツール'),
  budget: text('Budget left', '残りの上限'),
  task: text('Task', 'タスク'),
  parent: text('Part of', '親タスク'),
  goal: text('Goal', '目標'),
  acceptance: text('Acceptance', '受け入れ条件'),
  review: text('Review comment', 'レビューコメント'),
  claimed: text('The worker claims (not checked)', '担当者の報告（未検証）'),
  sawFiles: text('The gate saw these changes', 'ゲートが確認した変更'),
  dropped: text('Dropped by the person', 'ユーザーが見送った変更'),
  discarded: text('Discarded by the person', 'ユーザーが破棄した変更'),
  draft: text('In a draft, not landed', '下書きの変更（未反映）'),
  merged: text('Handed up to the draft of the task above', '親タスクの下書きに渡した変更'),
  branched: text('Committed on a branch of its own', '専用のブランチにコミットした変更'),
  ran: text('Commands run', '実行したコマンド'),
  commits: text('Commits and pushes', 'コミットと push'),
  reached: text('Hosts reached', '接続したホスト'),
  refused: text('Hosts refused', '拒否したホスト'),
  unreached: text('Hosts that did not answer', 'つながらなかったホスト'),
  access: text('Given', '付与済み'),
  agents: text('Agents', 'エージェント'),
  undone: text('The person has undone its changes', 'ユーザーが元に戻した変更'),
  notUndone: text('Not undone, as they were changed since', 'あとから変更されたため、元に戻していないファイル'),
  sawChecks: text('The gate saw these checks', 'ゲートが確認した実行結果'),
  domains: text('Commands may reach', 'コマンドの接続先'),
  jobs: text('Running jobs', '実行中のジョブ'),
  subtasks: text('Subtasks', 'サブタスク'),
  yours: text('Tasks for you', 'あなたに関係するタスク'),
};

const NONE = text('none', 'なし');

export const field = (label: keyof typeof FIELDS, value: Text | string) =>
  compose((language) => `${FIELDS[label][language]}: ${typeof value === 'string' ? value : value[language]}`);

export const listField = (label: keyof typeof FIELDS, items: readonly string[]) =>
  field(label, items.length > 0 ? someOf(items, 200) : NONE);

export const UNDONE = {
  all: text('all of them', 'すべて'),
  some: text('some, which are left out here', '一部（ここには含みません）'),
};

export const budgetLeft = (files: number | undefined, lines: number | undefined) =>
  files === undefined && lines === undefined
    ? text('no limit', '上限なし')
    : listOf([
        files !== undefined && text(plural(files, 'more file'), `あと ${files} ファイル`),
        lines !== undefined && text(`up to ${plural(lines, 'line')} in each`, `1 ファイルあたり ${lines} 行まで`),
      ]);

export const badMaxFiles = (value: string) =>
  text(
    `--max-files takes a whole number, not "${value}".`,
    `--max-files には整数を指定してください（"${value}" は使えません）。`,
  );
