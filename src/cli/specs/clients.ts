import { text } from '../../base/text.ts';
import { CLIENT_NAMES } from '../../clients/names.ts';
import type { CommandSpec } from '../../terminal/command.ts';
import { JSON_OPTION } from '../options.ts';

export const CLIENTS: readonly CommandSpec[] = [
  {
    usage: 'doctor',
    help: text('check the set-up, and look for ways around the gate', '設定を点検して、抜け道がないか調べる'),
    options: [JSON_OPTION],
    load: async () => (await import('../commands/doctor.ts')).doctor,
  },
  {
    usage: 'disconnect <client>',
    help: text("take Duckgate out of a client's settings", 'クライアントの設定から Duckgate を外す'),
    choices: CLIENT_NAMES,
    options: [
      {
        flags: '--user-hook',
        help: text('take only the hook out of your own settings', 'ユーザー設定のフックだけを外す'),
      },
    ],
    load: async () => (await import('../commands/disconnect.ts')).disconnect,
  },
  {
    usage: 'hook <client>',
    help: text('what a client runs before each tool call', 'クライアントがツールを呼ぶ前に実行するフック'),
    choices: CLIENT_NAMES,
    // Reached only when an option comes first; `main.ts` takes the quick way otherwise.
    load: async () => {
      const { runHook } = await import('../../clients/hook.ts');
      return () => runHook(process.argv.slice(2).toSpliced(process.argv.indexOf('hook') - 2, 1));
    },
  },
];
