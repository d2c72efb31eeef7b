import { text } from '../../base/text.ts';
import { CLIENT_NAMES } from '../../clients/names.ts';
import type { CommandSpec } from '../../terminal/command.ts';

export const INIT: CommandSpec = {
  usage: 'init',
  help: text(
    'write a staged policy that fits the project, and connect clients',
    'プロジェクトに合った段階つきのポリシーを作り、クライアントを接続する',
  ),
  options: [
    {
      flags: '--preset <name>',
      help: text(
        'careful asks at each step; daily works in a draft that you review once',
        'careful は 1 つずつ確認、daily は下書きで作業して 1 回でレビュー',
      ),
      choices: ['careful', 'daily'],
    },
    {
      flags: '--client <name>',
      help: text('connect this client; can be repeated', '接続するクライアント（複数回指定できます）'),
      choices: CLIENT_NAMES,
      repeats: true,
    },
    {
      flags: '--user-hook',
      help: text(
        'also guard subfolders, by a hook in your own settings for those clients',
        'クライアントのユーザー設定にフックを加えて、サブフォルダーも守る',
      ),
    },
    { flags: '--role <role>', help: text('the role that those clients take', '接続するクライアントのロール') },
    {
      flags: '--stage <name>',
      help: text('the stage to start at', '最初のステージ'),
      choices: ['observe', 'edit', 'ship'],
    },
    {
      flags: '--any-command',
      help: text(
        'allow any command in the sandbox, from the edit stage on',
        'edit ステージから、サンドボックス内の任意のコマンドを許可する',
      ),
    },
    {
      flags: '--fixtures',
      help: text(
        'let commands read the .env files and test keys that git tracks',
        'git 管理下の .env ファイルやテスト用の鍵を、コマンドから読めるようにする',
      ),
    },
  ],
  examples: ['init', 'init --yes --preset daily --client claude', 'init --client codex --role sub_planner'],
  load: async () => (await import('../commands/init.ts')).init,
};
