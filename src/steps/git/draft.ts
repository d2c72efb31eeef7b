import { Problem } from '../../base/problem.ts';
import { draftsBeneath } from '../../draft/records.ts';
import type { PrepareContext } from '../../gate/action.ts';
import { type Overlay, overlayOf } from '../../git/overlay.ts';
import { subtaskReports } from '../../messages/drafts.ts';
import { draftProblems } from '../../messages/git-drafts.ts';
import { draftEdits } from '../../store/drafts.ts';
import type { GitArguments } from './common.ts';

// This file serves a draft that keeps no commits: a subtask's, or one without `git_history`.

/** Returns what the agent sees in place of the files on disk. It is empty outside a draft. */
export function draftOverlay({ store, workspace: { draft } }: Pick<PrepareContext, 'store' | 'workspace'>): Overlay {
  const stack = draft === undefined ? [] : [...draftsBeneath(store, draft), draft];
  return overlayOf(stack.flatMap((id) => draftEdits(store, id)));
}

/** Points to the call that makes this commit. */
export const useSubmit = ({ store, workspace }: PrepareContext, wish: GitArguments) =>
  draftsBeneath(store, workspace.draft ?? '').length > 0
    ? new Problem('use_submit', subtaskReports)
    : draftProblems.useSubmit(wish);
