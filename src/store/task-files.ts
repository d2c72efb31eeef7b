import { saveBlob } from './blobs.ts';
import type { Store, StoreReader } from './store.ts';

// A task has one row for each file that it changed, with the content that it first found.

const keyOf = (path: string) => path.normalize('NFC');

/** Returns a file that a task has changed. `baseline` is a blob's hash, or `null` if the task made the file. */
export function taskFile(store: StoreReader, task: string, path: string): { baseline: string | null } | undefined {
  return store.get('SELECT baseline FROM task_files WHERE task = ? AND path = ?', task, keyOf(path));
}

export function filesChanged(store: StoreReader, task: string): number {
  return store.get<{ count: number }>('SELECT count(*) AS count FROM task_files WHERE task = ?', task)?.count ?? 0;
}

export function addTaskFile(store: Store, task: string, path: string, baseline: Buffer | undefined): void {
  store.run('INSERT INTO task_files VALUES (?, ?, ?)', task, keyOf(path), baseline ? saveBlob(store, baseline) : null);
}

export function removeTaskFile(store: Store, task: string, path: string): void {
  store.run('DELETE FROM task_files WHERE task = ? AND path = ?', task, keyOf(path));
}

/** Moves a file's row, unless the destination was counted before. Both then stay: a move never gives budget back. */
export function moveTaskFile(store: Store, task: string, from: string, to: string): boolean {
  const sql = 'UPDATE OR IGNORE task_files SET path = ? WHERE task = ? AND path = ?';
  return store.run(sql, keyOf(to), task, keyOf(from)).changes > 0;
}

export function clearTaskFiles(store: Store, task: string): void {
  store.run('DELETE FROM task_files WHERE task = ?', task);
}
