import { Problem } from '../../base/problem.ts';
import { draftsBeneath } from '../../draft/records.ts';
import type { PrepareContext } from '../../gate/action.ts';
import { type Overlay, overlayOf } from '../../git/overlay.ts';
import { type Repository, readHead } from '../../git/repository.ts';
import { subtaskReports } from '../../messages/drafts.ts';
import { draftProblems } from '../../messages/git-drafts.ts';
import { decide } from '../../policy/decide.ts';
import type { AuthContext } from '../../policy/effects.ts';
import { draftEdits } from '../../store/drafts.ts';
import { draftMerge } from '../../store/git-state.ts';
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
  const branch =
    wish.branch !== undefined && wish.branch !== current
      ? wish.branch
      : await branchForSubmit(repository, auth, current);
  return draftProblems.useSubmit({ message: wish.message, branch });
}

/** What advice gives as the `branch` of `submit`: nothing, if the current one takes a commit. */
export async function branchForSubmit(repository: Repository, auth: AuthContext, current: string | undefined) {
  const effect = await onBranch(repository, 'commit', current);
  return current !== undefined && decide(auth, [effect]).verdict !== 'deny' ? undefined : '<new branch>';
}
