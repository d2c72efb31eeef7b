import { join } from 'node:path';
import { takeLock } from './presence.ts';
import { isBusy } from './sqlite.ts';
import type { Store } from './store.ts';

/** Returns the last row of the log that a destination has taken. */
export function readCursor(store: Store, destination: string): number {
  return store.get<{ seq: number }>('SELECT seq FROM log_cursors WHERE destination = ?', destination)?.seq ?? 0;
}

/** Moves the cursor, but never past the end of the log, or rows that are yet to be written would be left out. */
export function saveCursor(store: Store, destination: string, seq: number): void {
  store.run('INSERT OR REPLACE INTO log_cursors SELECT ?, min(?, seq) FROM log_head', destination, seq);
}

/** Makes this process the only one that moves the cursor. Gives the way to let go, or nothing if another has it. */
export function holdCursor(store: Store, destination: string): (() => void) | undefined {
  // The folder exists once the store has been opened.
  readCursor(store, destination);
  try {
    const lock = takeLock(join(store.folder, `export-${destination.slice(0, 16)}.lock`));
    return () => lock.close();
  } catch (error) {
    if (isBusy(error)) return undefined;
    throw error;
  }
}
