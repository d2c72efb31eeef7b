import { text } from '../../base/text.ts';
import { MODES } from '../../policy/names.ts';
import type { Commands } from '../../terminal/command.ts';
import { JSON_OPTION, MODE_OPTION, ROLE_OPTION } from '../options.ts';

export const REVIEWING: Commands = {
  'check [tool] [args]': {
    help: text(
      'show the verdict on a call, and why, running nothing',
      '何も実行せずに、呼び出しの判定と理由を表示する',
    ),
    options: { ...ROLE_OPTION, ...MODE_OPTION, ...JSON_OPTION },
    examples: ['check fs_read \'{"path": ".env"}\'', 'check --json < calls.jsonl'],
    load: async () => (await import('../commands/check.ts')).check,
  },
  'mode [mode]': {
    help: text(
      'show the mode, or change it in the policy file',
      'モードを表示する（指定するとポリシーファイルを変更）',
    ),
    choices: MODES,
    options: JSON_OPTION,
    load: async () => (await import('../../terminal/commands/mode.ts')).mode,
  },
  'undo [id]': {
    help: text(
      "take back the last change, one call's, or a whole task's",
      '直前の変更、指定した呼び出し、またはタスク全体を元に戻す',
    ),
    options: {
      '--task <id>': text('undo this task, with its subtasks', 'このタスクをサブタスクごと元に戻す'),
      '--dry-run': text('only show what would change', '何が変わるかを表示するだけにする'),
      '--skip-changed': text(
        'leave files that were changed since, and save their old content beside them',
        'その後に変更されたファイルはそのままにして、元の内容を隣に保存する',
      ),
      ...JSON_OPTION,
    },
    load: async () => (await import('../../terminal/commands/undo.ts')).undo,
  },
  recover: {
    help: text('take back a change that a crash left half applied', '異常終了で途中まで反映された変更を元に戻す'),
    options: {
      '--as-is': text('give up, and go on with the files as they are', '元に戻さず、今のファイルのまま続ける'),
    },
    load: async () => (await import('../commands/recover.ts')).recover,
  },
  log: {
    help: text('show what agents did and tried', 'エージェントが行ったこと・試みたことを表示する'),
    options: {
      '-n, --limit <count>': text(
        'only the newest rows (default: 50; all with --json)',
        '新しいものから指定件数だけ（既定：50、--json では全件）',
      ),
      '-f, --follow': text('keep printing new rows', '新しい記録を表示し続ける'),
      '--steps': text('also show when a call was asked, answered and started', '確認・回答・開始の記録も表示する'),
      '--id <id>': text('only this call', 'この呼び出しだけ'),
      '--task <id>': text('only this task, with its subtasks', 'このタスクとそのサブタスクだけ'),
      '--file <text>': text(
        'only calls whose paths or command hold this text',
        'パスやコマンドにこの文字列を含む呼び出しだけ',
      ),
      '--tool <tool>': text('only this tool', 'このツールだけ'),
      '--changed': text('only calls that changed files', 'ファイルを変更した呼び出しだけ'),
      '--role <role>': text('only this role', 'このロールだけ'),
      '--status <status>': text('only this status, such as denied', 'この結果だけ（例：denied）'),
      ...JSON_OPTION,
    },
    load: async () => (await import('../commands/log.ts')).log,
  },
  'log verify': {
    help: text(
      'check that no row was changed or removed, and print the head hash',
      '記録の改変や削除がないか検証し、先頭ハッシュを表示する',
    ),
    options: { '--head <hash>': text('a hash that you kept earlier', '以前に控えたハッシュ'), ...JSON_OPTION },
    load: async () => (await import('../commands/log.ts')).verify,
  },
  'log export': {
    help: text(
      'send the rows that are new to an OpenTelemetry collector (OTLP over HTTP)',
      'まだ送っていない記録を OpenTelemetry コレクターに送る（OTLP/HTTP）',
    ),
    options: {
      '--endpoint <url>': text(
        "the collector's address (default: OTEL_EXPORTER_OTLP_ENDPOINT)",
        'コレクターのアドレス（既定：OTEL_EXPORTER_OTLP_ENDPOINT）',
      ),
      '--header <name=value>': {
        ...text('a header to send; can be repeated', '送信するヘッダー（複数指定できます）'),
        repeats: true,
      },
      '--after <seq>': text(
        'start after this row; 0 sends everything again',
        'この番号の次の記録から送る（0 ですべて送り直す）',
      ),
      '-f, --follow': text('keep sending new rows', '新しい記録を送り続ける'),
      ...JSON_OPTION,
    },
    load: async () => (await import('../commands/log-export.ts')).exportLog,
  },
  stage: {
    help: text('show the stage, and the way to the next', '今のステージと、次までの進み具合を表示する'),
    options: JSON_OPTION,
    load: async () => (await import('../commands/stage.ts')).show,
  },
  'stage promote': {
    help: text(
      'show the evidence and what would unlock, then move on',
      '実績と広がる権限を確認して、次のステージに進む',
    ),
    options: {
      '--anyway': text('go on without the evidence; this is logged', '実績が足りなくても進める（記録に残ります）'),
    },
    load: async () => (await import('../commands/stage.ts')).promote,
  },
  'stage demote': {
    help: text('go back one stage', '1 つ前のステージに戻す'),
    load: async () => (await import('../commands/stage.ts')).demote,
  },
  task: {
    help: text('hand out and review tasks, as the root planner', 'ルートプランナーとしてタスクを渡し、レビューする'),
  },
  'task new <goal>': {
    help: text('open a task', 'タスクを作る'),
    options: {
      '--to <role>': text('who is to take it (default: worker)', '担当するロール（既定：worker）'),
      '--paths <patterns...>': text('where it may write', '変更してよいパス'),
      '--commands <commands...>': text('the only commands that it may run', '実行してよいコマンドを絞る'),
      '--acceptance <commands...>': text('commands that must pass', '成功しなければならないコマンド'),
      '--max-files <count>': text('how many files it may change', '変更してよいファイル数'),
      '--grant': text(
        'ask nothing about its edits and confined commands',
        'タスク内の編集とサンドボックス内のコマンドを確認なしで許可する',
      ),
      ...JSON_OPTION,
    },
    examples: ['task new "Fix the date parser" --paths "src/dates/**" "tests/**" --acceptance "npm test"'],
    load: async () => (await import('../commands/task.ts')).create,
  },
  'task list': {
    help: text('show the tasks', 'タスクの一覧を表示する'),
    options: {
      '--all': text('also the work of agents that had no handoff', '引き継ぎなしの作業も表示する'),
      ...JSON_OPTION,
    },
    load: async () => (await import('../commands/task.ts')).list,
  },
  'task show <id>': {
    help: text('show a task, what it has done, and its report', 'タスクの内容、行ったこと、報告を表示する'),
    options: JSON_OPTION,
    load: async () => (await import('../commands/task.ts')).show,
  },
  'task return <id>': {
    help: text('send a reported task back', '報告されたタスクを差し戻す'),
    options: { '-m, --message <text>': text('what to mend', '直してほしい点') },
    load: async () => (await import('../commands/task.ts')).sendBack,
  },
  'task close <id>': {
    help: text('accept a reported task, or end any other', '報告されたタスクを完了にする（それ以外は終了する）'),
    load: async () => (await import('../commands/task.ts')).close,
  },
  jobs: {
    help: text("show agents' background jobs", 'エージェントのバックグラウンドジョブを表示する'),
    options: JSON_OPTION,
    load: async () => (await import('../commands/jobs.ts')).list,
  },
  'jobs stop <id>': {
    help: text('stop a job; what it changed is then judged', 'ジョブを止める（ジョブによる変更はそのあと確認する）'),
    load: async () => (await import('../commands/jobs.ts')).stop,
  },
};
