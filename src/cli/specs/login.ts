import { LOGIN_HELP } from '../../messages/login.ts';
import type { CommandSpec } from '../../terminal/command.ts';

const commands = () => import('../commands/login.ts');

export const LOGINS: readonly CommandSpec[] = [
  {
    usage: 'login <server>',
    help: LOGIN_HELP.login,
    options: [
      { flags: '--scope <scopes>', help: LOGIN_HELP.scope },
      { flags: '--client-id <id>', help: LOGIN_HELP.clientId },
      { flags: '--port <number>', help: LOGIN_HELP.port },
    ],
    examples: ['login tracker'],
    load: async () => (await commands()).login,
  },
  { usage: 'logout <server>', help: LOGIN_HELP.logout, load: async () => (await commands()).logout },
];
