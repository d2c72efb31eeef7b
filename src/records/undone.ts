import { type JournalRow, storedChanges } from '../store/changesets.ts';
import { readLog } from '../store/log.ts';
import type { StoreReader } from '../store/store.ts';

export interface Undoing {
  /** Says how much of what was changed in the project the person has taken back. */
  readonly undone?: 'all' | 'some';
  /** Lists the paths that an undo left as they were, because they had been changed since. */
  readonly notUndone: readonly string[];
}

function skippedIn(store: StoreReader, { serial, state, seq }: JournalRow): string[] {
  if (state !== 'undone' || seq === null) return [];
  // The undo logs its end in the transaction that marks the changeset, perhaps under a task further up.
  const [undo] = readLog(store, { tool: 'undo', status: 'done', after: seq, limit: 1 });
  if (!undo?.skipped) return [];
  const skipped = new Set(undo.skipped as string[]);
  return storedChanges(store, serial).flatMap(({ path }) => (skipped.has(path) ? path : []));
}

/** Works out how much of a task's changes the person has undone. */
export function undoingOf(store: StoreReader, journal: readonly JournalRow[]): Undoing {
  const has = (wanted: JournalRow['state']) => journal.some(({ state }) => state === wanted);
  const notUndone = [...new Set(journal.flatMap((row) => skippedIn(store, row)))].sort();
  const remains = has('applied') || notUndone.length > 0;
  return { undone: has('undone') ? (remains ? 'some' : 'all') : undefined, notUndone };
}
