import { text } from '../../base/text.ts';
import type { Commands, OptionSpecs } from '../../terminal/command.ts';
import { JSON_OPTION } from '../options.ts';

const ONLY_OPTION: OptionSpecs = {
  '--only <paths...>': text(
    "just these files or folders, from the project's root",
    '対象のファイルやフォルダーを絞る（ルートからのパス）',
  ),
};

export const ANSWERING: Commands = {
  inbox: {
    help: text("answer the agents' questions in this terminal", 'エージェントからの確認にこのターミナルで答える'),
    hub: 'during',
    load: async () => (await import('../commands/inbox.ts')).inbox,
  },
  pending: {
    help: text('show the questions that are waiting', '返事待ちの確認を表示する'),
    options: JSON_OPTION,
    hub: 'before',
    load: async () => (await import('../commands/pending.ts')).pending,
  },
  'approve <id>': {
    help: text('say yes to a question', '確認を承認する'),
    options: {
      '--grant': text('also allow the like for the rest of the task', 'このタスクの間、同じ種類の操作も許可する'),
      '--save': text('also write the requested access into the policy', '依頼されたアクセスをポリシーにも保存する'),
    },
    hub: 'during',
    load: async () => (await import('../../terminal/commands/answers.ts')).approve,
  },
  'deny <id>': {
    help: text('say no to a question', '確認を見送る'),
    options: { '-m, --message <text>': text('a word for the agent', 'エージェントへのひとこと') },
    examples: ['deny k3m9xq2ab -m "Keep that file, please"'],
    hub: 'during',
    load: async () => (await import('../../terminal/commands/answers.ts')).deny,
  },
  'reopen [id]': {
    help: text(
      'lift a no, so that the agent may ask again; with no id, list them',
      '見送りを取り消す（ID を省くと一覧を表示）',
    ),
    options: JSON_OPTION,
    load: async () => (await import('../../terminal/commands/answers.ts')).reopen,
  },
  grants: {
    help: text('show what you allowed for the rest of a task', 'まとめて許可しているものを表示する'),
    options: JSON_OPTION,
    load: async () => (await import('../../terminal/commands/answers.ts')).grants,
  },
  'grants revoke <id>': {
    help: text('take a grant back', '許可を取り消す'),
    load: async () => (await import('../../terminal/commands/answers.ts')).revoke,
  },
  draft: {
    help: text(
      "read, try and apply agents' drafts, submitted or not",
      'エージェントの下書きを読む・試す・反映する（未提出でも可）',
    ),
  },
  'draft list': {
    help: text('show the drafts that have changes', '変更のある下書きの一覧を表示する'),
    options: JSON_OPTION,
    hub: 'before',
    load: async () => (await import('../commands/draft.ts')).list,
  },
  'draft show <id>': {
    help: text('show a draft, with its checks and risks', '下書きの差分を、チェック結果やリスクと一緒に表示する'),
    options: JSON_OPTION,
    hub: 'before',
    load: async () => (await import('../commands/draft.ts')).show,
  },
  'draft review <id>': {
    help: text('answer it here, whole or hunk by hunk', 'このターミナルでレビューする（変更箇所ごとにも選べる）'),
    hub: 'during',
    load: async () => (await import('../commands/draft.ts')).review,
  },
  'draft diff <id>': {
    help: text('print it as a patch for git apply', 'git apply で使えるパッチとして出力する'),
    load: async () => (await import('../commands/draft.ts')).diff,
  },
  'draft apply <id>': {
    help: text('say yes to it', '承認して手元のファイルに反映する'),
    options: {
      ...ONLY_OPTION,
      '--branch <name>': text('put its commits on this new branch', 'コミットをこの新しいブランチに入れる'),
      '--files': text('take its files, and no commit', 'コミットは入れず、ファイルだけを反映する'),
    },
    examples: ['draft apply k3m9xq2ab --only src/dates tests/dates.test.ts'],
    hub: 'during',
    load: async () => (await import('../commands/draft.ts')).apply,
  },
  'draft discard <id>': {
    help: text('throw it away; undo brings it back', '破棄する（undo で戻せる）'),
    options: ONLY_OPTION,
    hub: 'during',
    load: async () => (await import('../commands/draft.ts')).discard,
  },
  'draft run <id> <command...>': {
    help: text('try a command on it, in the sandbox', '下書きの上でコマンドを試す（サンドボックス内）'),
    examples: ['draft run k3m9xq2ab -- npm test'],
    load: async () => (await import('../commands/draft.ts')).run,
  },
};
