import type { PrepareContext } from '../../gate/action.ts';
import type { PerformContext } from '../../gate/tool.ts';
import { gitProblems } from '../../messages/git-problems.ts';
import { branchSeenBy, saveSeenBranch } from '../../store/seen-branches.ts';

// All agents and the person share one `HEAD`, so a task's work must not follow a switch that it knows nothing of.

export function requireSeenBranch({ store, session }: PrepareContext, current: string | undefined): void {
  const seen = branchSeenBy(store, session.draftId);
  if (seen !== undefined && current !== undefined && seen !== current) throw gitProblems.branchSwitched(seen, current);
}

/** Notes the branch that a task was shown. That has happened by now, so a failure here is not its failure. */
export async function noteSeenBranch({ store, session }: PerformContext, branch: string | undefined): Promise<void> {
  const task = session.draftId;
  if (branch === undefined || branchSeenBy(store, task) === branch) return;
  await store
    .transactionWhenFree(() => saveSeenBranch(store, task, branch))
    .catch((error) => store.passOver(`noting the branch of ${task}`, error));
}
