import { errorCode } from '../base/problem.ts';
import { sameEntry } from '../files/change.ts';
import type { Project } from '../project/project.ts';
import { draftEdit, draftEdits, draftPaths, draftRows, updateDraft } from '../store/drafts.ts';
import { currentReview } from '../store/reviews.ts';
import type { Store, StoreReader } from '../store/store.ts';
import { findTask, isHeld } from '../store/tasks.ts';
import { mergeInto } from './whole.ts';

// A stash goes with its server's private repository. So the edits that one takes out of a draft wait in a bin too.

const BIN = 'stashed ';

export const stashedEdits = (store: StoreReader, draft: string) => draftEdits(store, BIN + draft);

/** Runs the `snapshot` after a command, which has left the task with so many stashes. */
export async function keepingStashed<Value>(
  store: Store,
  draft: string,
  stashes: { before: number; after: number },
  snapshot: () => Promise<Value>,
) {
  const bin = BIN + draft;
  const edits =
    stashes.after > stashes.before ? draftEdits(store, draft).filter(({ path }) => !draftEdit(store, bin, path)) : [];
  if (edits.length > 0) await store.transactionWhenFree(() => updateDraft(store, bin, { edits }));
  const value = await snapshot();
  const stayed = edits.filter(({ path, before, after }) =>
    sameEntry((draftEdit(store, draft, path) ?? { after: before }).after, after),
  );
  const settled = stashes.before > 0 && stashes.after === 0 ? draftPaths(store, bin) : stayed.map(({ path }) => path);
  if (settled.length > 0) await store.transactionWhenFree(() => updateDraft(store, bin, { settled }));
  return value;
}

/** Puts back into each draft what its agent stashed and has left. What no longer merges stays in the bin. */
export async function popAbandonedStashes(project: Project): Promise<void> {
  const { store } = project;
  for (const { id: bin } of draftRows(store).filter(({ id }) => id.startsWith(BIN))) {
    const task = findTask(store, bin.slice(BIN.length));
    if (!task || isHeld(store, task) || currentReview(store, task.id)) continue;
    for (const edit of draftEdits(store, bin)) {
      await mergeInto(
        project,
        task.id,
        () => ({ edits: [edit] }),
        () => updateDraft(store, bin, { settled: [edit.path] }),
      ).catch((error) => {
        if (errorCode(error) !== 'conflict') throw error;
      });
    }
  }
}
