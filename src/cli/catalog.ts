import { HELP } from '../messages/cli.ts';
import type { CommandSpec } from '../terminal/command.ts';
import { ANSWERING } from './specs/answering.ts';
import { CHAT } from './specs/chat.ts';
import { CLIENTS } from './specs/clients.ts';
import { DRAFT } from './specs/draft.ts';
import { HUB } from './specs/hub.ts';
import { INIT } from './specs/init.ts';
import { LOGINS } from './specs/login.ts';
import { POLICY } from './specs/policy.ts';
import { REVIEWING } from './specs/reviewing.ts';
import { RUN } from './specs/run.ts';
import { SERVE } from './specs/serve.ts';
import { STAGE } from './specs/stage.ts';
import { JOBS, TASK } from './specs/tasks.ts';
import { UP } from './specs/up.ts';

const demo: CommandSpec = {
  usage: 'demo',
  help: HELP.demo,
  load: async () => (await import('./commands/demo.ts')).demo,
};

const completion: CommandSpec = {
  usage: 'completion <shell>',
  help: HELP.completion,
  choices: ['bash', 'zsh', 'fish'],
  examples: [
    'completion bash > ~/.local/share/bash-completion/completions/duckgate',
    'completion fish > ~/.config/fish/completions/duckgate.fish',
    'completion zsh >> ~/.zshrc',
  ],
  load: async () => (await import('./commands/completion.ts')).completion(COMMANDS),
};

/** In the order of the help. */
export const COMMANDS: readonly CommandSpec[] = [
  demo,
  RUN,
  INIT,
  SERVE,
  UP,
  CHAT,
  HUB,
  ...ANSWERING,
  DRAFT,
  ...REVIEWING,
  STAGE,
  TASK,
  JOBS,
  ...POLICY,
  ...CLIENTS,
  ...LOGINS,
  completion,
];
