import { Problem } from '../../base/problem.ts';
import type { Description } from '../../base/question.ts';
import { lines, type Text } from '../../base/text.ts';
import type { Result } from '../../gate/action.ts';
import type { Permit } from '../../gate/permit.ts';
import type { PerformContext, Step } from '../../gate/tool.ts';
import { planCheckout } from '../../git/checkout.ts';
import { requireIdentity } from '../../git/create-commit.ts';
import { installedHooks, runHook } from '../../git/hooks.ts';
import { carriedAway, type MergePlan, makeMerge, mergeTrees, requireNothingStaged } from '../../git/merge.ts';
import { plainName, requireCommit } from '../../git/names.ts';
import { inQuarantine, isAncestor, type Repository, readHead, requireNothingUnfinished } from '../../git/repository.ts';
import * as gitSay from '../../messages/git.ts';
import { draftProblems } from '../../messages/git-drafts.ts';
import * as say from '../../messages/git-merge.ts';
import { gitProblems } from '../../messages/git-problems.ts';
import { savedBeside } from '../../messages/recovery.ts';
import type { AuthContext } from '../../policy/effects.ts';
import { maySee, someCommandMayWrite } from '../../policy/visibility.ts';
import {
  denialKeyOf,
  hookRisks,
  inRepository,
  onBranch,
  requireSafeConfig,
  runsHookAfter,
  shortId,
  stopIfDenied,
  tryToRecord,
} from './common.ts';
import {
  bringsDenied,
  commitsBrought,
  describeIncoming,
  leftAloneNotice,
  mayTouch,
  withoutHiddenNames,
} from './incoming.ts';
import { noteSeenBranch, requireSeenBranch } from './seen-branch.ts';

interface Plan extends MergePlan {
  readonly hooks: boolean;
  /** Holds what the reply says of files that it does not write. */
  readonly notice?: Text;
}

/** Refuses to begin a merge that needs the agent's hand in a file that the agent may not write. */
function requireResolvable(auth: AuthContext, repository: Repository, conflicts: readonly string[]): void {
  if (!conflicts.every((path) => maySee(auth, path) && mayTouch(auth, repository)(path)))
    throw gitProblems.conflictOutOfReach();
  for (const path of conflicts.filter((each) => !someCommandMayWrite(auth, each)))
    stopIfDenied(auth, [{ kind: 'write', place: { real: path, label: path } }]);
}

function planMerge(real: Repository, auth: AuthContext, start: Pick<Plan, 'head' | 'ref' | 'theirs'>) {
  const { head, ref, theirs } = start;
  return inQuarantine(real, async (repository): Promise<Plan> => {
    const merged = await mergeTrees(repository, head.commit, theirs);
    const { tree, conflicts } = merged;
    // Only a commit can finish a merge with conflicts.
    if (conflicts.length > 0) stopIfDenied(auth, [{ kind: 'git', operation: 'commit' }]);
    requireResolvable(auth, repository, conflicts);
    const carried = await carriedAway(repository, [head.commit, theirs], tree);
    if (carried.some((path) => path === undefined || !maySee(auth, path))) throw gitProblems.carriesHidden();
    const rules = { name: ref, mayTouch: mayTouch(auth, repository) };
    const checkout = await planCheckout(repository, { from: head.commit, to: tree }, rules).catch(
      withoutHiddenNames(auth),
    );
    if (conflicts.some((path) => checkout.leftAlone.includes(path))) throw gitProblems.conflictOutOfReach();
    if (conflicts.length > 0) await requireNothingStaged(repository);
    const hooks = runsHookAfter(auth, repository, 'merge');
    return {
      ...start,
      ...merged,
      ...checkout,
      hooks,
      message: `Merge ${ref}`,
      notice: leftAloneNotice(auth, checkout),
    };
  });
}

async function describe(repository: Repository, auth: AuthContext, plan: Plan): Promise<Description> {
  const { head, ref, theirs, conflicts } = plan;
  const { risks, previews } = describeIncoming(auth, plan);
  const skipped = installedHooks(repository, 'mergeCommit');
  return {
    summary: say.askMerge(ref, head.branch),
    risks: [
      ...(conflicts.length > 0 ? [say.riskConflicts(conflicts)] : []),
      ...risks,
      ...hookRisks(repository, 'merge', plan.hooks),
      ...(skipped.length > 0 && conflicts.length === 0 ? [gitSay.riskHooks(skipped, false)] : []),
      conflicts.length > 0 ? say.riskStopsHalfway : gitSay.riskHistory,
    ],
    scope: say.mergeScope(plan.changes.length),
    previews: [...(await commitsBrought(repository, ref, [theirs], head.commit)), ...previews],
  };
}

async function perform({ plan, id }: Permit<Plan>, context: PerformContext): Promise<Result> {
  const { workspace, store, apply, signal } = context;
  const { ref, head, conflicts, message } = plan;
  const repository = await workspace.repository();
  const { saved, commit, isNew } = await makeMerge(repository, plan, apply, signal);
  if (commit && isNew) tryToRecord(store, commit, id);
  // As in git, the merge stands whatever this hook says.
  if (commit && plan.hooks) await runHook(repository, 'post-merge', ['0'], { signal }).catch(() => {});
  await noteSeenBranch(context, head.branch);
  return {
    text: lines(
      commit ? say.merged(ref, head.branch, shortId(commit)) : say.mergeBegun(ref),
      plan.notice,
      saved.length > 0 && savedBeside(saved),
      !commit && lines(say.resolveConflicts(conflicts), say.commitFinishesMerge(message)),
    ),
    logged: { commit: isNew ? commit : undefined, branch: head.branch, saved: saved.length > 0 ? saved : undefined },
  };
}

/** Makes the step that merges a branch or a commit into the person's current branch. */
export function mergeStep(given: string): Step<Plan> {
  return {
    writes: true,
    prepare(context) {
      const { auth, workspace } = context;
      const operation = { kind: 'git', operation: 'merge' } as const;
      return inRepository(context, [operation], async (repository) => {
        requireSafeConfig(repository, auth);
        const { branch, commit } = await readHead(repository);
        if (workspace.draft !== undefined) throw draftProblems.keepsNoCommits();
        const effect = await onBranch(repository, 'merge', branch);
        stopIfDenied(auth, [effect]);
        if (branch === undefined) throw gitProblems.detached();
        if (commit === undefined) throw gitProblems.noCommitYet();
        requireSeenBranch(context, branch);
        await requireNothingUnfinished(repository);
        const theirs = await requireCommit(repository, given);
        const ref = await plainName(repository, given);
        if (await isAncestor(repository, theirs, commit))
          throw new Problem('no_change', say.mergedAlready(ref, branch));
        await requireIdentity(repository);
        const plan = await planMerge(repository, auth, { head: { branch, commit }, ref, theirs });
        return {
          effects: [{ ...effect, bringsDenied: bringsDenied(auth, plan) }],
          plan,
          subject: `git merge ${ref}`,
          denialKeys: denialKeyOf(`git merge into ${branch}`, theirs),
          describe: () => describe(repository, auth, plan),
        };
      });
    },
    perform,
  };
}
