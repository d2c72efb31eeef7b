import { HELP } from '../../messages/cli.ts';
import type { CommandSpec } from '../../terminal/command.ts';
import { MODE_OPTION, ROLE_OPTION, TRUST_OPTION } from '../options.ts';

export const SERVE: CommandSpec = {
  usage: 'serve',
  help: HELP.serve,
  options: [ROLE_OPTION, MODE_OPTION, TRUST_OPTION],
  hub: 'during',
  load: async () => (await import('../commands/serve.ts')).serve,
};
