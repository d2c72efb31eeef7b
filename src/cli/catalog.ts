import { HELP } from '../messages/cli.ts';
import type { CommandSpec } from './command.ts';
import { MODE_OPTION, ROLE_OPTION, TRUST_OPTION } from './options.ts';
import { ANSWERING } from './specs/answering.ts';
import { CLIENTS } from './specs/clients.ts';
import { INIT } from './specs/init.ts';
import { POLICY } from './specs/policy.ts';
import { REVIEWING } from './specs/reviewing.ts';
import { TASK } from './specs/tasks.ts';
import { UP } from './specs/up.ts';

const serve: CommandSpec = {
  usage: 'serve',
  help: HELP.serve,
  options: [ROLE_OPTION, MODE_OPTION, TRUST_OPTION],
  load: async () => (await import('./commands/serve.ts')).serve,
};

/** In the order of the help. */
export const COMMANDS: readonly CommandSpec[] = [
  INIT,
  serve,
  UP,
  ...ANSWERING,
  ...REVIEWING,
  TASK,
  ...POLICY,
  ...CLIENTS,
];
