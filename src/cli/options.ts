import { LANGUAGES } from '../base/text.ts';
import { HELP } from '../messages/cli.ts';
import { MODES } from '../policy/names.ts';
import type { OptionSpec } from '../terminal/command.ts';

/** Every command takes these. */
export const GLOBAL_OPTIONS: readonly OptionSpec[] = [
  { flags: '--root <folder>', help: HELP.root },
  { flags: '--policy <file>', help: HELP.policy },
  { flags: '--lang <language>', help: HELP.lang, choices: LANGUAGES },
  { flags: '-y, --yes', help: HELP.yes },
];

export const JSON_OPTION: OptionSpec = { flags: '--json', help: HELP.json };
export const ROLE_OPTION: OptionSpec = { flags: '--role <role>', help: HELP.role };
export const MODE_OPTION: OptionSpec = { flags: '--mode <mode>', help: HELP.mode, choices: MODES };
export const TRUST_OPTION: OptionSpec = { flags: '--trust-policy', help: HELP.trustPolicy };
