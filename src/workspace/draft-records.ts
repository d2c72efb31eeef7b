import { randomUUID } from 'node:crypto';
import { mkdirSync } from 'node:fs';
import { readdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { waitsElsewhere } from '../approvals/channels.ts';
import { closeRequest, findRequest } from '../approvals/requests.ts';
import type { PathChange } from '../files/change.ts';
import { reviewWithdrawn } from '../messages/drafts.ts';
import { type DraftUpdate, draftRows, keptOutputFiles, updateDraft } from '../store/drafts.ts';
import { currentReview, saveReviewOutcome } from '../store/reviews.ts';
import type { Store, StoreReader } from '../store/store.ts';
import { findTask, isHeld, isOwn, taskChain } from '../store/tasks.ts';
import { stage } from './staging.ts';

/** The drafts that a task's draft lies on, lowest first. A task that a worker proposed for itself has none of its own. */
export function draftsBeneath(store: StoreReader, id: string): string[] {
  return taskChain(store, id)
    .slice(1)
    .flatMap((task) => (isOwn(task) ? [] : task.id))
    .reverse();
}

/** A review is bound to what it showed, so one that has no answer yet is withdrawn. */
export function withdrawReview(store: Store, draft: string): void {
  const review = currentReview(store, draft);
  if (!review || review.answer) return;
  closeRequest(store, review.serial, 'withdrawn');
  saveReviewOutcome(store, review.serial, { status: 'failed', code: 'stale', text: reviewWithdrawn });
}

/** A review that only its own client could answer is withdrawn once that has gone, so that the draft can go on. */
export function withdrawStrandedReviews(store: Store): void {
  for (const { id } of draftRows(store)) {
    const [review, task] = [currentReview(store, id), findTask(store, id)];
    const request = review && findRequest(store, review.serial);
    if (request && task && !waitsElsewhere(request) && !isHeld(store, task)) withdrawReview(store, id);
  }
}

/** The one way to change a draft. Call it in a transaction, with the files lock held. */
export function changeDraft(store: Store, id: string, update: DraftUpdate): void {
  withdrawReview(store, id);
  updateDraft(store, id, update);
}

const outputFolder = (store: Store) => join(store.folder, 'drafts');

/** Copies build output from a command's layer to where it lasts. */
export async function keepOutputs(
  store: Store,
  copies: readonly PathChange[],
): Promise<Pick<PathChange, 'path' | 'after'>[]> {
  if (copies.length === 0) return [];
  await clearUnusedOutputs(store);
  mkdirSync(outputFolder(store), { recursive: true, mode: 0o700 });
  const kept = [];
  for (const { path, after } of copies) {
    const source = join(outputFolder(store), randomUUID());
    if (after?.type === 'stamp') await stage(source, after);
    kept.push({ path, after: after?.type === 'stamp' ? { ...after, source } : after });
  }
  return kept;
}

/** Needs the files lock, or it would take what another process is about to put into a draft. */
export async function clearUnusedOutputs(store: Store): Promise<void> {
  const folder = outputFolder(store);
  const names = await readdir(folder).catch(() => []);
  const used = names.length > 0 ? keptOutputFiles(store) : new Set();
  for (const name of names) if (!used.has(join(folder, name))) await rm(join(folder, name), { force: true });
}
