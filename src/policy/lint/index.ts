import type { Policy } from '../parse.ts';
import { everyoneIn } from '../stages.ts';
import { commandsNeedingHistory, commandsThatNeverRun, openEndedCommands, unreachableStages } from './commands.ts';
import { deniedOperations, emptyEntries, plannersWithTools, sandboxOff, shadowedNever } from './entries.ts';
import { riskyReach } from './network.ts';
import { absolutePatterns, anchoredDenials, deniedAllowances, openedSecrets, readableSecrets } from './paths.ts';
import { writablePrograms } from './programs.ts';
import type { Concern, LintRule, ProjectFacts } from './rule.ts';

const RULES: readonly LintRule[] = [
  ...[anchoredDenials, absolutePatterns, readableSecrets, openedSecrets, deniedAllowances],
  ...[openEndedCommands, commandsNeedingHistory, commandsThatNeverRun, unreachableStages],
  ...[shadowedNever, emptyEntries, deniedOperations, plannersWithTools, sandboxOff],
  riskyReach,
  writablePrograms,
];

/** Lists what is risky or useless in a valid policy, at any stage, in the order of the file. */
export function lintPolicy(policy: Policy, facts: ProjectFacts): Concern[] {
  const everyone = everyoneIn(policy);
  const concerns = RULES.flatMap((rule) => [...rule({ ...facts, policy, everyone })]);
  // A rule of one stage is met again in each later one.
  const distinct = new Map(concerns.map((concern) => [`${concern.line} ${concern.text.en}`, concern]));
  return [...distinct.values()].sort((a, b) => a.line - b.line);
}
