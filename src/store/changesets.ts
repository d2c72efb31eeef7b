import { sha256 } from '../base/ids.ts';
import type { Changeset, Entry, FileChange } from '../files/change.ts';
import type { Store } from './store.ts';

/** `applying` outlives the files lock only if its process died. An undo is kept as `undoing`, and is not undone. */
export type ChangesetState = 'applying' | 'applied' | 'undone' | 'undoing';

type StoredEntry = Exclude<Entry, { type: 'file' }> | { type: 'file'; blob: string; mode: number };
type StoredChange = Omit<FileChange, 'before' | 'after'> & { before: StoredEntry | null; after: StoredEntry | null };

export interface JournalRow {
  readonly serial: number;
  /** The call's id. */
  readonly id: string;
  readonly task: string | null;
  readonly state: ChangesetState;
  readonly time: number;
}

const COLUMNS = 'serial, id, task, state, time';
const hashes = new WeakMap<Buffer, string>();

export function saveBlob(store: Store, bytes: Buffer): string {
  const hash = hashes.get(bytes) ?? sha256(bytes);
  hashes.set(bytes, hash);
  // An empty buffer would be bound as NULL.
  store.run("INSERT OR IGNORE INTO blobs VALUES (?, coalesce(?, x''))", hash, bytes);
  return hash;
}

export function loadBlob(store: Store, hash: string): Buffer {
  const row = store.get<{ bytes: Uint8Array | null }>('SELECT bytes FROM blobs WHERE hash = ?', hash);
  const bytes = Buffer.from(row?.bytes ?? []);
  if (sha256(bytes) !== hash) throw new Error(`the saved content ${hash.slice(0, 12)} is missing or damaged`);
  return bytes;
}

export function insertChangeset(store: Store, id: string, task: string | null, changes: Changeset): number {
  let bytes = 0;
  const save = (entry: Entry | null): StoredEntry | null => {
    if (entry?.type !== 'file') return entry;
    bytes += entry.bytes.length;
    return { type: 'file', blob: saveBlob(store, entry.bytes), mode: entry.mode };
  };
  const stored = JSON.stringify(
    changes.map((change) => ({ ...change, before: save(change.before), after: save(change.after) })),
  );
  return store.run(
    "INSERT INTO changesets VALUES (NULL, ?, ?, 'applying', ?, ?, ?)",
    id,
    task,
    Date.now(),
    bytes,
    stored,
  ).rowid;
}

export function loadChanges(store: Store, serial: number): Changeset {
  const load = (entry: StoredEntry | null): Entry | null =>
    entry?.type === 'file' ? { type: 'file', bytes: loadBlob(store, entry.blob), mode: entry.mode } : entry;
  const row = store.get<{ changes: string }>('SELECT changes FROM changesets WHERE serial = ?', serial);
  const stored: StoredChange[] = JSON.parse(row?.changes ?? '[]');
  return stored.map((change) => ({ ...change, before: load(change.before), after: load(change.after) }));
}

export function setChangesetState(store: Store, serial: number, state: ChangesetState): void {
  store.run('UPDATE changesets SET state = ? WHERE serial = ?', state, serial);
}

export function deleteChangeset(store: Store, serial: number): void {
  store.run('DELETE FROM changesets WHERE serial = ?', serial);
}

export function unfinishedChangesets(store: Store): JournalRow[] {
  return store.all(`SELECT ${COLUMNS} FROM changesets WHERE state = 'applying' ORDER BY serial DESC`);
}

/** Oldest first. */
export function changesetsOf(store: Store, column: 'id' | 'task', value: string): JournalRow[] {
  return store.all(`SELECT ${COLUMNS} FROM changesets WHERE ${column} = ? ORDER BY serial`, value);
}

export function lastApplied(store: Store): JournalRow | undefined {
  return store.get(`SELECT ${COLUMNS} FROM changesets WHERE state = 'applied' ORDER BY serial DESC LIMIT 1`);
}

/** A changeset goes once it is older than `days`, or newer ones fill `bytes`. The `newest` always stay. */
const RETENTION = { days: 30, bytes: 1024 ** 3, newest: 100 } as const;

/** Prunes the journal by `RETENTION`. Tasks that still run keep everything. */
export function pruneJournal(store: Store, runningTasks: readonly string[]): void {
  const running = JSON.stringify(runningTasks);
  store.transaction(() => {
    const changesets = store.run(
      `DELETE FROM changesets WHERE serial IN (
         SELECT serial FROM (
           SELECT serial, time, task, state, row_number() OVER newer AS rank, sum(bytes) OVER newer AS total
           FROM changesets WINDOW newer AS (ORDER BY serial DESC))
         WHERE rank > ? AND (time < ? OR total > ?) AND state != 'applying'
           AND coalesce(task, '') NOT IN (SELECT value FROM json_each(?)))`,
      ...[RETENTION.newest, Date.now() - RETENTION.days * 86_400_000, RETENTION.bytes, running],
    );
    if (changesets.changes === 0) return;
    store.run('UPDATE task_files SET baseline = NULL WHERE task NOT IN (SELECT value FROM json_each(?))', running);
    store.run(
      `DELETE FROM blobs WHERE hash NOT IN (
         SELECT atom FROM changesets, json_tree(changes) WHERE key = 'blob'
         UNION SELECT baseline FROM task_files WHERE baseline IS NOT NULL)`,
    );
  });
}
