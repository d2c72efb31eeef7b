import type { Text } from '../base/text.ts';
import * as say from '../messages/widening.ts';
import type { EffectivePolicy } from './effective.ts';
import { type Policy, parsePolicy } from './parse.ts';
import { type EntryName, type Permissions, permissionsOf, roleNames, stageIndex } from './permissions.ts';
import { atStage } from './stages.ts';
import { type Change, compareKeys, widens } from './widening/compare.ts';
import { KEYS } from './widening/keys.ts';

/** Skips the keys that say what and where an entry is, and allow nothing. */
const identity = { name: () => [], at: () => [], rule: () => [], layer: () => [] };
const ENTRY_NAMES = Object.keys(KEYS.entries) as EntryName[];

function roleChanges(before: Permissions, after: Permissions): Change[] {
  const listedCommands = ({ entries }: Permissions) =>
    entries('shell_exec').flatMap((entry) => entry.allowed_commands ?? []);
  const ofEntries = ENTRY_NAMES.flatMap((name) => {
    const keys = { ...identity, ...KEYS.entries[name] };
    return compareKeys(keys, ({ entries }) => entries(name), `${after.role}: ${name} `)(before, after);
  });
  return [...ofEntries, ...compareKeys(KEYS.command, listedCommands, `${after.role}: shell_exec `)(before, after)];
}

/** Tests whether one role may gain by the change. */
export const mayWidenFor = (before: Permissions, after: Permissions) =>
  roleChanges(before, after).some((change) => change.widens) ||
  (before.policy.data.deny_paths ?? []).some((pattern) => !after.policy.data.deny_paths?.includes(pattern));

function changesOfRoles(previous: Policy, next: Policy, empty: Policy): Change[] {
  const known = roleNames(previous.data);
  // By default the sub planner reads what the worker does, which is told already.
  const readsAsWorker = [previous, next].every(({ data }) => !data.roles?.sub_planner?.allowed_tools);
  return roleNames(next.data).flatMap((role) => {
    if (role === 'sub_planner' && readsAsWorker) return [];
    const after = permissionsOf(next, role);
    if (known.includes(role)) return roleChanges(permissionsOf(previous, role), after);
    return [widens(say.newRole(role)), ...roleChanges(permissionsOf(empty, 'worker'), after)];
  });
}

/** Tells of changes to later stages. Each counts only once a person promotes to it, so it gets one line at most. */
function changesOfLaterStages(previous: Policy, next: Policy): Change[] {
  const workerAt = (policy: Policy, stage: string) => permissionsOf(atStage(policy, stage), 'worker');
  return (next.data.stages ?? []).slice(stageIndex(next.data) + 1).flatMap((stage) => {
    const old = previous.data.stages?.find(({ name }) => name === stage.name);
    if (JSON.stringify(old) === JSON.stringify(stage)) return [];
    const isNoWider =
      old &&
      JSON.stringify(old.unlock_when) === JSON.stringify(stage.unlock_when) &&
      roleChanges(workerAt(previous, stage.name), workerAt(next, stage.name)).length === 0;
    return isNoWider ? [] : [widens(say.laterStage(stage.name, !old))];
  });
}

/**
 * Lists what accepting `next` would change. A tool or a path that is only narrowed is left out: that holds at once. It
 * errs toward listing, and what it cannot classify is said to possibly widen.
 */
export function policyChanges(previous: Policy | undefined, next: Policy): Change[] {
  const empty = parsePolicy('', next.file);
  const before = previous ?? empty;
  const changes = [
    ...compareKeys(KEYS.settings, ({ data }: Policy) => [data], '')(before, next),
    ...changesOfRoles(before, next, empty),
    ...changesOfLaterStages(before, next),
  ];
  return [...new Map(changes.map((change) => [change.text.en, change])).values()];
}

/** Lists the changes that give, or may give, some action a laxer verdict or plan. */
export function widenings(previous: Policy | undefined, next: Policy): Text[] {
  return policyChanges(previous, next).flatMap((change) => (change.widens ? [change.text] : []));
}

/** Tests whether `now` allows all that `earlier` did, and as freely. */
export function onlyWidened(earlier: EffectivePolicy, now: EffectivePolicy): boolean {
  return now.allAllow(({ policy }) => earlier.versions.some((was) => widenings(policy, was.policy).length === 0));
}
