import { waitsElsewhere } from '../approvals/channels.ts';
import { closeRequest, findRequest } from '../approvals/requests.ts';
import type { Text } from '../base/text.ts';
import { type FileChange, sameEntry } from '../files/change.ts';
import { reviewWithdrawn } from '../messages/reviews.ts';
import { committedWork, draftCommits, draftGit, heldMessage, owedPaths, saveDraftGit } from '../store/draft-git.ts';
import {
  type DraftEdit,
  type DraftUpdate,
  draftedFiles,
  draftRows,
  holdsWork,
  pin,
  pinnedPaths,
  updateDraft,
} from '../store/drafts.ts';
import { currentReview, saveReviewOutcome } from '../store/reviews.ts';
import type { Store, StoreReader } from '../store/store.ts';
import { findTask, isHeld, isOwn, taskChain, updateTask } from '../store/tasks.ts';
import { holdsTheirs } from './persons-work.ts';

/** Lists the drafts beneath a task's, lowest first. A task that a worker proposed for itself has none of its own. */
export function draftsBeneath(store: StoreReader, id: string): string[] {
  return taskChain(store, id)
    .slice(1)
    .flatMap((task) => (isOwn(task) ? [] : task.id))
    .reverse();
}

/** Folds a further change into a draft's edit. Its `before` is what a review compares with, and a merge starts from. */
export function editAfter(
  earlier: DraftEdit | undefined,
  { path, before, after, encoding }: FileChange,
  isByCommand = false,
) {
  if (!earlier) return { path, before, after, encoding };
  const { conflict, origin, reverted, inherited } = earlier;
  // Their work is back. After `git stash pop` it is no more the agent's than it was, but what it types is its own.
  if (!conflict && reverted && holdsTheirs(earlier.before, reverted, after))
    return { path, before: isByCommand ? reverted : earlier.before, after, encoding, origin, inherited };
  if (!conflict) return { path, before: earlier.before, after, encoding, origin, reverted, inherited };
  return {
    path,
    before: conflict.theirs,
    after,
    encoding,
    origin: origin === undefined ? earlier.before : origin,
    inherited,
  };
}

/**
 * Drops each edit that is back where it began, and each revert that has been taken back. In a draft that `standsStill`
 * it becomes a pin instead, as the person's file may be another by now.
 */
export function meaningful(edits: readonly DraftEdit[], standsStill: boolean): DraftEdit[] {
  return edits.flatMap((edit) => {
    const { path, before, after, reverted = before } = edit;
    return !sameEntry(reverted, after) ? edit : standsStill ? pin(path, after) : [];
  });
}

/** Reopens a top task whose report submitted its draft, if the review has ended and not all of it landed. */
export function reopenIfUnfinished(store: Store, id: string): void {
  const task = findTask(store, id);
  if (task?.state === 'reported' && task.parent === null && holdsWork(store, id) && !currentReview(store, id))
    updateTask(store, id, { state: 'active' });
}

/** Withdraws a review that has no answer yet, as it is bound to what it showed. */
export function withdrawReview(store: Store, draft: string, text: Text = reviewWithdrawn): void {
  const review = currentReview(store, draft);
  if (!review || review.answer) return;
  closeRequest(store, review.serial, 'withdrawn');
  saveReviewOutcome(store, review.serial, { status: 'failed', code: 'stale', text });
}

/** Withdraws each review that only a client which has gone could answer, so that the draft can go on. */
export function withdrawStrandedReviews(store: Store): void {
  for (const { id } of draftRows(store)) {
    const [review, task] = [currentReview(store, id), findTask(store, id)];
    const request = review && findRequest(store, review.serial);
    if (!request || !task || waitsElsewhere(request) || isHeld(store, task)) continue;
    withdrawReview(store, id);
    reopenIfUnfinished(store, id);
  }
}

/** Changes a draft, as nothing else may. Call it in a transaction, with the files lock held. */
export function changeDraft(store: Store, id: string, update: DraftUpdate): void {
  withdrawReview(store, id);
  updateDraft(store, id, update);
}

/** Puts the agent on a real branch at `commit`, or without one, back where the person is. Its commits are done with. */
export function moveAgent(store: Store, id: string, to?: { branch: string; commit: string }): void {
  const { head, moves, stashes, otherRefs, anchors, starts } = draftGit(store, id);
  if (!head && !to) return;
  const kept = { moves: moves + 1, stashes, otherRefs, anchors, bases: [], starts: {} };
  const branch = `refs/heads/${to?.branch}`;
  const own = to && { head: { branch, commit: to.commit }, bases: [to.commit], anchors: [...anchors, to.commit] };
  saveDraftGit(store, id, own ? { ...kept, ...own, starts: { ...starts, [branch]: to.commit } } : kept, []);
  if (!to) updateDraft(store, id, { settled: pinnedPaths(store, id) });
}

/**
 * Takes what is `dropped` or `landed` out of a draft, but for what is `left` of it. If its commits hold some of what is
 * dropped, they all become uncommitted edits, and their messages are held. Call it in a transaction, with the files lock held.
 */
export function takeOut(
  store: Store,
  id: string,
  dropped: readonly DraftEdit[],
  left: readonly DraftEdit[] = [],
  landed: readonly DraftEdit[] = [],
): void {
  const [git, commits, work] = [draftGit(store, id), draftCommits(store, id), new Set(committedWork(store, id))];
  const isUndone = dropped.some(({ path }) => work.has(path));
  const owed = new Set([...owedPaths(store, id), ...(isUndone ? work : [])]);
  const messages = [heldMessage(store, id) ?? [], isUndone ? commits.map(({ message }) => message) : []].flat();
  const pins = [
    ...dropped.map(({ path, before }) => pin(path, before)),
    ...landed.map(({ path, after }) => pin(path, after)),
  ];
  changeDraft(store, id, { settled: pins.map(({ path }) => path), edits: [...(git.head ? pins : []), ...left] });
  if (dropped.length === 0 || git.unfinished) return;
  const messagePaths = draftedFiles(store, id).filter((path) => owed.has(path));
  const isOwed = messagePaths.length > 0;
  const held = { message: isOwed ? messages.join('\n') : undefined, messagePaths: isOwed ? messagePaths : undefined };
  const head = git.head && isUndone ? { ...git.head, commit: git.bases[0] ?? '' } : git.head;
  const counts = { moves: git.moves + Number(isUndone), drops: (git.drops ?? 0) + 1 };
  saveDraftGit(store, id, { ...git, ...held, head, ...counts }, isUndone ? [] : commits);
}
