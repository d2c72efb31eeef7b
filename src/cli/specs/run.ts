import { RUN_HELP } from '../../messages/run.ts';
import type { CommandSpec } from '../../terminal/command.ts';
import { ROLE_OPTION, TRUST_OPTION } from '../options.ts';

export const RUN: CommandSpec = {
  usage: 'run <agent...>',
  help: RUN_HELP.run,
  options: [ROLE_OPTION, { flags: '--draft <id>', help: RUN_HELP.draft }, TRUST_OPTION],
  examples: ['run claude', 'run --draft k3m9xq2ab codex resume --last', 'run -- python agent.py'],
  hub: 'during',
  passesOn: true,
  load: async () => (await import('../commands/run.ts')).run,
};
