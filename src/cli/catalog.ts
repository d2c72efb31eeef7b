import { text } from '../base/text.ts';
import type { Commands } from '../terminal/command.ts';
import { ANSWERING } from './specs/answering.ts';
import { HUB } from './specs/hub.ts';
import { REVIEWING } from './specs/reviewing.ts';
import { STARTING } from './specs/starting.ts';
import { UPKEEP } from './specs/upkeep.ts';

/** In the order of the help. */
export const COMMANDS: Commands = {
  ...STARTING,
  ...HUB,
  ...ANSWERING,
  ...REVIEWING,
  ...UPKEEP,
  'completion <shell>': {
    help: text('print a completion script for your shell', 'シェル用の補完スクリプトを出力する'),
    choices: ['bash', 'zsh', 'fish'],
    examples: [
      'completion bash > ~/.local/share/bash-completion/completions/duckgate',
      'completion fish > ~/.config/fish/completions/duckgate.fish',
      'completion zsh >> ~/.zshrc',
    ],
    load: async () => (await import('./commands/completion.ts')).completion(COMMANDS),
  },
};
