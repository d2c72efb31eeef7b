import { deniedFilesNeedPerson } from '../messages/git-merge.ts';
import * as say from '../messages/verdicts.ts';
import type { EffectOf, Finding } from './effects.ts';
import { GIT_OPERATIONS, type GitOperation, isPlanner } from './names.ts';
import { patternSet } from './patterns.ts';
import { type Permissions, roleNames } from './permissions.ts';

/** Rates an operation. `fetch` is low: it updates only git's record of a known remote, and sends no agent's work. */
export const gitRisk = (operation: GitOperation) =>
  ['status', 'diff', 'log', 'show', 'fetch'].includes(operation) ? 'low' : 'high';

/** Tests whether a protected branch refuses the operation. */
export const addsToBranch = (operation: GitOperation) => ['commit', 'merge', 'push'].includes(operation);

export function allowedGitOperations(permissions: Permissions): GitOperation[] {
  const entries = permissions.entries('git');
  return GIT_OPERATIONS.filter(
    (operation) =>
      entries.some((entry) => entry.allowed_operations?.includes(operation)) &&
      !entries.some((entry) => entry.deny_operations?.includes(operation)),
  );
}

/** Lists the patterns of protected branches, or nothing where no entry has the key and the default ones hold. */
export function listedBranches({ entries }: Permissions): string[] | undefined {
  const lists = entries('git').flatMap(({ protected_branches }) => (protected_branches ? [protected_branches] : []));
  return lists.length > 0 ? lists.flat() : undefined;
}

function branchProtection(permissions: Permissions, { branch, defaultBranch }: EffectOf<'git'>): Finding | undefined {
  if (branch === undefined) return undefined;
  const entries = permissions.entries('git');
  const listing = entries.filter((entry) => entry.protected_branches);
  const protecting = listing.find((entry) => {
    // Patterns are anchored, so that `main` leaves `fix/main` alone, and ignore case, as some file systems do.
    const patterns = (entry.protected_branches ?? []).map((pattern) => `/${pattern}`);
    return patternSet('deny', patterns).covers(branch);
  });
  const defaults = ['main', 'master', defaultBranch?.toLowerCase()];
  if (!protecting && (listing.length > 0 || !defaults.includes(branch.toLowerCase()))) return undefined;
  const rule = protecting ? permissions.policy.ruleAt([...protecting.at, 'protected_branches']) : entries[0]?.rule;
  return { code: 'protected_branch', reason: say.protectedBranch(branch), rule };
}

/** Judges an operation of the `git` tool, and the branch that it would change. */
export function judgeGit(permissions: Permissions, effect: EffectOf<'git'>): Finding[] {
  const { operation } = effect;
  const entries = permissions.entries('git');
  const allowed = allowedGitOperations(permissions);
  if (!allowed.includes(operation)) {
    const denying = entries.find((entry) => entry.deny_operations?.includes(operation));
    const rule = denying ? permissions.policy.ruleAt([...denying.at, 'deny_operations']) : entries[0]?.rule;
    return [{ code: 'not_allowed', reason: say.deniedOperation(operation, allowed), rule }];
  }
  const protection = addsToBranch(operation) && branchProtection(permissions, effect);
  if (protection) return [protection];
  const needsPerson = effect.bringsDenied
    ? ({ code: 'switch_out_of_reach', reason: deniedFilesNeedPerson } as const)
    : undefined;
  return entries
    .filter((entry) => entry.allowed_operations?.includes(operation))
    .map(({ rule, ask }) => ({ risk: gitRisk(operation), rule, ask, needsPerson, noGrant: true }));
}

export function judgePullRequest(permissions: Permissions): Finding[] {
  return permissions.entries('pr_create').map(({ rule, ask }) => ({ risk: 'high', rule, ask, noGrant: true }));
}

export function judgeUpstream(permissions: Permissions, effect: EffectOf<'upstream'>): Finding[] {
  const listing = permissions
    .entries('mcp')
    .filter(({ server, tools }) => server === effect.server && tools.includes(effect.tool))
    .map((entry) => ({ entry, misfit: entry.arguments && effect.misfit(entry.arguments) }));
  const fitting = listing.filter(({ misfit }) => misfit === undefined);
  if (fitting.length > 0) {
    return fitting.map(({ entry: { risk, rule, ask } }) => ({ risk: risk ?? 'high', rule, ask, noGrant: true }));
  }
  return listing.map(({ entry, misfit }) => ({
    code: 'not_allowed',
    reason: say.argumentsNarrowed(misfit ?? ''),
    rule: permissions.policy.ruleAt([...entry.at, 'arguments']),
  }));
}

/** Lists who may get this role's work. It only passes downward; a role that plans nothing proposes only to itself. */
export function receiversOf({ role, policy }: Permissions): string[] {
  if (!isPlanner(role)) return [role];
  return roleNames(policy.data).filter((name) => name !== 'root_planner' && name !== role);
}

export function judgeHandoff(permissions: Permissions, { to }: EffectOf<'handoff'>): Finding[] {
  const receivers = receiversOf(permissions);
  if (!receivers.includes(to)) return [{ code: 'not_allowed', reason: say.wrongReceiver(to, receivers) }];
  if (to !== permissions.role) return [{ risk: 'high' }];
  return [{ risk: 'high', needsPerson: { code: 'needs_person', reason: say.ownTaskNeedsPerson } }];
}
