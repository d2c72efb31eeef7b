import { Problem } from '../../base/problem.ts';
import type { PrepareContext } from '../../gate/action.ts';
import { type Overlay, overlayOf } from '../../git/overlay.ts';
import { type Repository, readHead } from '../../git/repository.ts';
import { subtaskReports } from '../../messages/drafts.ts';
import { draftProblems } from '../../messages/git-drafts.ts';
import { decide } from '../../policy/decide.ts';
import { draftEdits } from '../../store/drafts.ts';
import { draftMerge } from '../../store/git-state.ts';
import { draftsBeneath } from '../../workspace/draft-records.ts';
import { onBranch } from './common.ts';

/** What the agent sees in place of the files on disk. It is empty outside a draft. */
export function draftOverlay({ store, workspace: { draft } }: Pick<PrepareContext, 'store' | 'workspace'>): Overlay {
  const stack = draft === undefined ? [] : [...draftsBeneath(store, draft), draft];
  return overlayOf(stack.flatMap((id) => draftEdits(store, id)));
}

/** Whether there is anything that only `submit` can commit. */
export const hasDraft = (context: PrepareContext) =>
  draftOverlay(context).size > 0 || draftMerge(context.store, context.workspace.draft ?? '') !== undefined;

/** Points to the `submit` that makes this commit. */
export async function useSubmit(
  repository: Repository,
  context: PrepareContext,
  wish: { message: string; branch?: string },
) {
  const { store, workspace, auth } = context;
  if (draftsBeneath(store, workspace.draft ?? '').length > 0) return new Problem('use_submit', subtaskReports);
  const { branch: current } = await readHead(repository);
  const effect = await onBranch(repository, 'commit', current);
  const canStay = current !== undefined && decide(auth, [effect]).verdict !== 'deny';
  const other = wish.branch === current ? undefined : wish.branch;
  return draftProblems.useSubmit({ message: wish.message, branch: other ?? (canStay ? undefined : '<new branch>') });
}
