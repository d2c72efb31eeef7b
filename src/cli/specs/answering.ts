import { text } from '../../base/text.ts';
import type { CommandSpec } from '../../terminal/command.ts';
import { JSON_OPTION } from '../options.ts';

const answers = () => import('../../terminal/commands/answers.ts');

export const ANSWERING: readonly CommandSpec[] = [
  {
    usage: 'inbox',
    hub: 'during',
    help: text("answer the agents' questions in this terminal", 'エージェントからの確認にこのターミナルで答える'),
    load: async () => (await import('../commands/inbox.ts')).inbox,
  },
  {
    usage: 'pending',
    hub: 'before',
    help: text('show the questions that are waiting', '返事待ちの確認を表示する'),
    options: [JSON_OPTION],
    load: async () => (await import('../commands/pending.ts')).pending,
  },
  {
    usage: 'approve <id>',
    hub: 'during',
    help: text('say yes to a question', '確認を承認する'),
    options: [
      {
        flags: '--grant',
        help: text('also allow the like for the rest of the task', 'このタスクの間、同じ種類の操作も許可する'),
      },
      {
        flags: '--save',
        help: text('also write the requested access into the policy', '依頼されたアクセスをポリシーにも保存する'),
      },
    ],
    load: async () => (await answers()).approve,
  },
  {
    usage: 'deny <id>',
    hub: 'during',
    help: text('say no to a question', '確認を見送る'),
    options: [{ flags: '-m, --message <text>', help: text('a word for the agent', 'エージェントへのひとこと') }],
    examples: ['deny k3m9xq2ab -m "Keep that file, please"'],
    load: async () => (await answers()).deny,
  },
  {
    usage: 'reopen [id]',
    help: text(
      'lift a no, so that the agent may ask again; with no id, list them',
      '見送りを取り消す（ID を省くと一覧を表示）',
    ),
    options: [JSON_OPTION],
    load: async () => (await answers()).reopen,
  },
  {
    usage: 'grants',
    help: text('show what you allowed for the rest of a task', 'まとめて許可しているものを表示する'),
    options: [JSON_OPTION],
    load: async () => (await answers()).grants,
    subcommands: [
      {
        usage: 'revoke <id>',
        help: text('take a grant back', '許可を取り消す'),
        load: async () => (await answers()).revoke,
      },
    ],
  },
];
