import { text } from '../../base/text.ts';
import type { CommandSpec } from '../../terminal/command.ts';
import { JSON_OPTION } from '../options.ts';

const tasks = () => import('../commands/task.ts');

export const TASK: CommandSpec = {
  usage: 'task',
  help: text('hand out and review tasks, as the root planner', 'ルートプランナーとしてタスクを渡し、レビューする'),
  subcommands: [
    {
      usage: 'new <goal>',
      help: text('open a task', 'タスクを作る'),
      options: [
        { flags: '--to <role>', help: text('who is to take it (default: worker)', '担当するロール（既定：worker）') },
        { flags: '--paths <patterns...>', help: text('where it may write', '変更してよいパス') },
        {
          flags: '--commands <commands...>',
          help: text('the only commands that it may run', '実行してよいコマンドを絞る'),
        },
        {
          flags: '--acceptance <commands...>',
          help: text('commands that must pass', '成功しなければならないコマンド'),
        },
        { flags: '--max-files <count>', help: text('how many files it may change', '変更してよいファイル数') },
        {
          flags: '--grant',
          help: text(
            'ask nothing about its edits and confined commands',
            'タスク内の編集とサンドボックス内のコマンドを確認なしで許可する',
          ),
        },
        JSON_OPTION,
      ],
      examples: ['task new "Fix the date parser" --paths "src/dates/**" "tests/**" --acceptance "npm test"'],
      load: async () => (await tasks()).create,
    },
    {
      usage: 'list',
      help: text('show the tasks', 'タスクの一覧を表示する'),
      options: [
        { flags: '--all', help: text('also the work of agents that had no handoff', '引き継ぎなしの作業も表示する') },
        JSON_OPTION,
      ],
      load: async () => (await tasks()).list,
    },
    {
      usage: 'show <id>',
      help: text('show a task, what it has done, and its report', 'タスクの内容、行ったこと、報告を表示する'),
      options: [JSON_OPTION],
      load: async () => (await tasks()).show,
    },
    {
      usage: 'return <id>',
      help: text('send a reported task back', '報告されたタスクを差し戻す'),
      options: [{ flags: '-m, --message <text>', help: text('what to mend', '直してほしい点') }],
      load: async () => (await tasks()).sendBack,
    },
    {
      usage: 'close <id>',
      help: text('accept a reported task, or end any other', '報告されたタスクを完了にする（それ以外は終了する）'),
      load: async () => (await tasks()).close,
    },
  ],
};

const jobs = () => import('../commands/jobs.ts');

export const JOBS: CommandSpec = {
  usage: 'jobs',
  help: text("show agents' background jobs", 'エージェントのバックグラウンドジョブを表示する'),
  options: [JSON_OPTION],
  load: async () => (await jobs()).list,
  subcommands: [
    {
      usage: 'stop <id>',
      help: text('stop a job; what it changed is then judged', 'ジョブを止める（ジョブによる変更はそのあと確認する）'),
      load: async () => (await jobs()).stop,
    },
  ],
};
