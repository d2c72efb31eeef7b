import { UP_HELP } from '../../messages/up.ts';
import type { CommandSpec } from '../../terminal/command.ts';
import { JSON_OPTION, MODE_OPTION, TRUST_OPTION } from '../options.ts';

export const UP: CommandSpec = {
  usage: 'up',
  help: UP_HELP.up,
  options: [
    { flags: '--port <number>', help: UP_HELP.port },
    { flags: '--new-tokens', help: UP_HELP.newTokens },
    MODE_OPTION,
    TRUST_OPTION,
    JSON_OPTION,
  ],
  examples: ['up', 'up --port 0 --json'],
  hub: 'during',
  load: async () => (await import('../commands/up.ts')).up,
};
