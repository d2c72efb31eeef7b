import { waitsElsewhere } from '../approvals/channels.ts';
import { closeRequest, findRequest } from '../approvals/requests.ts';
import type { Text } from '../base/text.ts';
import type { FileChange } from '../files/change.ts';
import { reviewWithdrawn } from '../messages/drafts.ts';
import { type DraftEdit, type DraftUpdate, draftRows, holdsWork, updateDraft } from '../store/drafts.ts';
import { currentReview, saveReviewOutcome } from '../store/reviews.ts';
import type { Store, StoreReader } from '../store/store.ts';
import { findTask, isHeld, isOwn, taskChain, updateTask } from '../store/tasks.ts';

/** The drafts that a task's draft lies on, lowest first. A task that a worker proposed for itself has none of its own. */
export function draftsBeneath(store: StoreReader, id: string): string[] {
  return taskChain(store, id)
    .slice(1)
    .flatMap((task) => (isOwn(task) ? [] : task.id))
    .reverse();
}

/** What a draft's edit becomes with a further change. Its `before` is what a review compares with, and a merge starts from. */
export function editAfter(earlier: DraftEdit | undefined, { path, before, after, encoding }: FileChange) {
  if (!earlier) return { path, before, after, encoding };
  const { conflict, origin, reverted, inherited } = earlier;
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

/** A top task's report submits its draft. If the review has ended and not all of it landed, there is work left. */
export function reopenIfUnfinished(store: Store, id: string): void {
  const task = findTask(store, id);
  if (task?.state === 'reported' && task.parent === null && holdsWork(store, id) && !currentReview(store, id))
    updateTask(store, id, { state: 'active' });
}

/** A review is bound to what it showed, so one that has no answer yet is withdrawn. */
export function withdrawReview(store: Store, draft: string, text: Text = reviewWithdrawn): void {
  const review = currentReview(store, draft);
  if (!review || review.answer) return;
  closeRequest(store, review.serial, 'withdrawn');
  saveReviewOutcome(store, review.serial, { status: 'failed', code: 'stale', text });
}

/** A review that only its own client could answer is withdrawn once that has gone, so that the draft can go on. */
export function withdrawStrandedReviews(store: Store): void {
  for (const { id } of draftRows(store)) {
    const [review, task] = [currentReview(store, id), findTask(store, id)];
    const request = review && findRequest(store, review.serial);
    if (!request || !task || waitsElsewhere(request) || isHeld(store, task)) continue;
    withdrawReview(store, id);
    reopenIfUnfinished(store, id);
  }
}

/** The one way to change a draft. Call it in a transaction, with the files lock held. */
export function changeDraft(store: Store, id: string, update: DraftUpdate): void {
  withdrawReview(store, id);
  updateDraft(store, id, update);
}
