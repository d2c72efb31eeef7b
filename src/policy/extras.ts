import type { Text } from '../base/text.ts';
import * as say from '../messages/verdicts.ts';
import { layersOf } from '../shell/harmless.ts';
import { quoteWords } from '../shell/rules.ts';
import { toolchainsNamed } from '../toolchains/table.ts';
import { requestableKeys } from './access.ts';
import { coversDomain } from './domains.ts';
import type { EffectivePolicy } from './effective.ts';
import type { AuthContext, CommandEffect } from './effects.ts';
import { rulesOf } from './judge-paths.ts';
import type { CommandRule, Permissions } from './permissions.ts';

// A rule's extras are its own `network`, `domains`, `write_paths` and `output_paths`. The sandbox gives them to a whole
// line, so they hold only where nothing else in the line could use them.

type Line = Pick<CommandEffect, 'line' | 'cwd'>;

export const HARMLESS_VARIABLES = ['CI', 'NO_COLOR', 'FORCE_COLOR', 'NODE_ENV'];
export const settableVariables = ({ sandbox }: Permissions) => [...HARMLESS_VARIABLES, ...sandbox.env];

/** Matches variables with which the line, and not the rule, would choose the code that gets the extras. */
const CHOOSES_CODE = /^(PATH|HOME|BASH_ENV|NODE_OPTIONS|NODE_PATH|PYTHONPATH|(DY)?LD_\w+)$/;

/** Says why no rule's extras hold for this line, if none do. */
function obstacle(permissions: Permissions, { line, cwd }: Line): Text | undefined {
  if (line.unknown) return say.WITHHELD.unknown;
  if (line.soleScript === undefined) return say.WITHHELD.notAlone;
  if (cwd.real !== '') return say.WITHHELD.elsewhere;
  const names = line.commands[0]?.assignments ?? [];
  const choosing = names.find((name) => CHOOSES_CODE.test(name));
  if (choosing) return say.WITHHELD.choosesCode(choosing);
  const unlisted = names.find((name) => !settableVariables(permissions).includes(name));
  return unlisted ? say.WITHHELD.unlisted(unlisted) : undefined;
}

/** Returns the words of the line's one command, if its rule's extras hold. */
export function soleCommand(policy: EffectivePolicy, effect: Line): readonly string[] | undefined {
  return policy.allAllow((version) => !obstacle(version, effect)) ? effect.line.commands[0]?.words : undefined;
}

const withExtras = (permissions: Permissions, words: readonly string[] | undefined) =>
  rulesOf(permissions, words).filter(({ hasExtras }) => hasExtras);

/** Lists the rules whose extras hold for this line. */
export function rulesWithExtras(permissions: Permissions, effect: Line): CommandRule[] {
  return obstacle(permissions, effect) ? [] : withExtras(permissions, effect.line.commands[0]?.words);
}

/** Names the package manager of an install rule: one that may change dependencies, but not reach the whole network. */
export function managerOf({ pattern, network, writePaths, outputPaths }: CommandRule): string | undefined {
  if (network || writePaths.length + outputPaths.length === 0) return undefined;
  return toolchainsNamed(pattern.words).find(({ install }) => install)?.programs[0];
}

/** Tests whether a yes to an install gives the task its hosts, as it does in a draft that may request them. */
export const opensRegistries = ({ mode, policy }: AuthContext) =>
  mode === 'draft' && policy.allAllow((version) => requestableKeys(version).includes('domains'));

/** Tests whether every command may reach these hosts already. */
export const isOpen = ({ sandbox }: Permissions, domains: readonly string[]) =>
  domains.length > 0 && domains.every((domain) => coversDomain(sandbox.domains, domain));

function extraKeys({ network, domains, writePaths, outputPaths }: CommandRule): string[] {
  const used = { network, domains: domains.length, write_paths: writePaths.length, output_paths: outputPaths.length };
  return Object.entries(used).flatMap(([key, isUsed]) => (isUsed ? key : []));
}

/** Explains, for each rule that names a command of the line, why its extras do not hold and what to write instead. */
export function withheldExtras({ accepted, versions }: EffectivePolicy, effect: Line): Text[] {
  const cause = versions.map((version) => obstacle(version, effect)).find(Boolean);
  const holding = cause ? [] : rulesWithExtras(accepted, effect);
  const notes = new Map<CommandRule, Text>();
  for (const { words } of effect.line.commands.flatMap(layersOf)) {
    for (const rule of withExtras(accepted, words)) {
      if (holding.includes(rule) || notes.has(rule)) continue;
      // The words of an unknown line are not those that would run, and `*` names no command.
      const alone = effect.line.unknown || rule.pattern.any ? undefined : quoteWords(words);
      notes.set(rule, say.extrasWithheld(rule.source, extraKeys(rule), cause ?? say.WITHHELD.wrapped, alone));
    }
  }
  return [...notes.values()];
}
