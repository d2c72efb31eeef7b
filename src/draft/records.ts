import { randomUUID } from 'node:crypto';
import { mkdirSync } from 'node:fs';
import { readdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { waitsElsewhere } from '../approvals/channels.ts';
import { closeRequest, findRequest } from '../approvals/requests.ts';
import type { Text } from '../base/text.ts';
import type { Entry, FileChange, PathChange } from '../files/change.ts';
import { readEntry } from '../files/entries.ts';
import { isReachable } from '../files/freshness.ts';
import { reviewWithdrawn } from '../messages/drafts.ts';
import type { Project } from '../project/project.ts';
import {
  type DraftUpdate,
  draftEdit,
  draftOutput,
  draftOutputs,
  draftRows,
  holdsWork,
  keptOutputFiles,
  updateDraft,
} from '../store/drafts.ts';
import { currentReview, saveReviewOutcome } from '../store/reviews.ts';
import type { Store, StoreReader } from '../store/store.ts';
import { findTask, isHeld, isOwn, taskChain, updateTask } from '../store/tasks.ts';
import { stage } from '../workspace/staging.ts';

/** The drafts that a task's draft lies on, lowest first. A task that a worker proposed for itself has none of its own. */
export function draftsBeneath(store: StoreReader, id: string): string[] {
  return taskChain(store, id)
    .slice(1)
    .flatMap((task) => (isOwn(task) ? [] : task.id))
    .reverse();
}

/** What lies beneath a draft at `path`: the nearest draft's version, or else the person's. */
function entryBeneath({ root, store }: Project, id: string, path: string): Entry | null {
  for (const lower of draftsBeneath(store, id).reverse()) {
    const row = draftEdit(store, lower, path) ?? draftOutput(store, lower, path);
    if (row) return row.after?.type === 'stamp' ? readEntry(row.after.source ?? '', '', path) : row.after;
  }
  return isReachable(root, path) ? readEntry(root, path) : null;
}

/** The `before` of a draft's edit once it has this change: what a review compares with, and a merge starts from. */
export function baseOf(project: Project, id: string, { path, before }: FileChange): Entry | null {
  const earlier = draftEdit(project.store, id, path);
  if (earlier) return earlier.theirs === undefined ? earlier.before : earlier.theirs;
  // The draft's own build output is no base: the person has neither got it nor seen it.
  return draftOutput(project.store, id, path) ? entryBeneath(project, id, path) : before;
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

const OUTPUT_LASTS_MS = 24 * 3_600_000;

/** The drafts that hold only build output, and that nobody has come back for. */
function abandonedOutput(store: Store): string[] {
  return draftRows(store).flatMap(({ id, updated }) => {
    const task = updated < Date.now() - OUTPUT_LASTS_MS && !holdsWork(store, id) && findTask(store, id);
    return task && task.state !== 'active' && !isHeld(store, task) && !currentReview(store, id) ? id : [];
  });
}

/** Needs the files lock, or it would take what another process is about to put into a draft. */
export async function clearUnusedOutputs(store: Store): Promise<void> {
  for (const id of abandonedOutput(store)) {
    const settled = draftOutputs(store, id).map(({ path }) => path);
    await store.transactionWhenFree(() => changeDraft(store, id, { settled }));
  }
  const folder = outputFolder(store);
  const names = await readdir(folder).catch(() => []);
  const used = names.length > 0 ? keptOutputFiles(store) : new Set();
  for (const name of names) if (!used.has(join(folder, name))) await rm(join(folder, name), { force: true });
}
