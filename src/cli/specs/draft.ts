import { text } from '../../base/text.ts';
import type { CommandSpec, OptionSpec } from '../../terminal/command.ts';
import { JSON_OPTION } from '../options.ts';

const drafts = () => import('../commands/draft.ts');

const ONLY_OPTION: OptionSpec = {
  flags: '--only <paths...>',
  help: text(
    "just these files or folders, from the project's root",
    '対象のファイルやフォルダーを絞る（ルートからのパス）',
  ),
};

export const DRAFT: CommandSpec = {
  usage: 'draft',
  help: text(
    "read, try and apply agents' drafts, submitted or not",
    'エージェントの下書きを読む・試す・反映する（未提出でも可）',
  ),
  subcommands: [
    {
      usage: 'list',
      hub: 'before',
      help: text('show the drafts that have changes', '変更のある下書きの一覧を表示する'),
      options: [JSON_OPTION],
      load: async () => (await drafts()).list,
    },
    {
      usage: 'show <id>',
      hub: 'before',
      help: text('show a draft, with its checks and risks', '下書きの差分を、チェック結果やリスクと一緒に表示する'),
      options: [JSON_OPTION],
      load: async () => (await drafts()).show,
    },
    {
      usage: 'review <id>',
      hub: 'during',
      help: text('answer it here, whole or hunk by hunk', 'このターミナルでレビューする（変更箇所ごとにも選べる）'),
      load: async () => (await drafts()).review,
    },
    {
      usage: 'diff <id>',
      help: text('print it as a patch for git apply', 'git apply で使えるパッチとして出力する'),
      load: async () => (await drafts()).diff,
    },
    {
      usage: 'apply <id>',
      hub: 'during',
      help: text('say yes to it', '承認して手元のファイルに反映する'),
      options: [
        ONLY_OPTION,
        {
          flags: '--branch <name>',
          help: text('put its commits on this new branch', 'コミットをこの新しいブランチに入れる'),
        },
        { flags: '--files', help: text('take its files, and no commit', 'コミットは入れず、ファイルだけを反映する') },
      ],
      examples: ['draft apply k3m9xq2ab --only src/dates tests/dates.test.ts'],
      load: async () => (await drafts()).apply,
    },
    {
      usage: 'discard <id>',
      hub: 'during',
      help: text('throw it away; undo brings it back', '破棄する（undo で戻せる）'),
      options: [ONLY_OPTION],
      load: async () => (await drafts()).discard,
    },
    {
      usage: 'run <id> <command...>',
      help: text('try a command on it, in the sandbox', '下書きの上でコマンドを試す（サンドボックス内）'),
      examples: ['draft run k3m9xq2ab -- npm test'],
      load: async () => (await drafts()).run,
    },
  ],
};
