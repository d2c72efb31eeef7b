import {
  type BranchSwitch,
  bytesOf,
  type Changeset,
  type Entry,
  type FileChange,
  type Update,
} from '../files/change.ts';
import { deleteUnusedBlobs, loadBlob, parseWithBlobs, stringifyWithBlobs } from './blobs.ts';
import type { Store, StoreReader } from './store.ts';

/**
 * Says where a changeset stands. `applying` outlives the files lock only if its process died. An undo is kept as
 * `undoing`, and is not undone. `final` has nothing to undo, as with a branch switch: its row goes once it is cleared
 * up after. `merged` and `branched` never touched the project: they went into a parent's draft, or onto a branch.
 */
export type ChangesetState = 'applying' | 'applied' | 'undone' | 'undoing' | 'final' | 'merged' | 'branched';

/** Holds what recovery needs besides the changes. */
type Pending = Omit<Update, 'changes'>;

export type StoredEntry = Exclude<Entry, { type: 'file' }> | { type: 'file'; blob: string; mode: number };
export type StoredChange = Omit<FileChange, 'before' | 'after'> & {
  before: StoredEntry | null;
  after: StoredEntry | null;
};

export interface JournalRow {
  readonly serial: number;
  /** Holds the call's id. */
  readonly id: string;
  readonly task: string | null;
  readonly state: ChangesetState;
  readonly time: number;
  /** Names the last row of the log at the time when it came into that state. */
  readonly seq: number | null;
}

const COLUMNS = 'serial, id, task, state, time, seq';

/** Writes an update to the journal, with its files as blobs, and returns the row's serial. */
export function insertChangeset(store: Store, id: string, task: string | null, update: Update): number {
  const { changes, ...pending } = update;
  const entries = changes.flatMap(({ before, after }) => [before, after]);
  const bytes = entries.reduce((sum, entry) => sum + (bytesOf(entry)?.length ?? 0), 0);
  const branch = pending.branch?.canUndo ? JSON.stringify(pending.branch) : null;
  const values = [id, task, Date.now(), bytes, stringifyWithBlobs(store, changes), JSON.stringify(pending), branch];
  return store.run("INSERT INTO changesets VALUES (NULL, ?, ?, 'applying', ?, ?, ?, ?, NULL, ?)", ...values).rowid;
}

/** Puts on record what a task's draft held when it went elsewhere than into the project. Call it in a transaction. */
export function keepChanges(store: Store, id: string, task: string, state: 'merged' | 'branched', changes: Changeset) {
  const serial = insertChangeset(store, id, task, { changes, copies: [] });
  setChangesetState(store, serial, state);
  finishChangeset(store, serial);
}

const jsonIn = (store: StoreReader, serial: number, column: 'changes' | 'pending' | 'branch') =>
  store.get<{ json: string | null }>(`SELECT ${column} AS json FROM changesets WHERE serial = ?`, serial)?.json;

/** Returns a changeset without the files' contents. */
export const storedChanges = (store: StoreReader, serial: number): StoredChange[] =>
  JSON.parse(jsonIn(store, serial, 'changes') ?? '[]');

export const loadEntry = (store: StoreReader, entry: StoredEntry | null): Entry | null =>
  entry?.type === 'file' ? { type: 'file', bytes: loadBlob(store, entry.blob), mode: entry.mode } : entry;

export const loadChanges = (store: StoreReader, serial: number): Changeset =>
  parseWithBlobs(store, jsonIn(store, serial, 'changes') ?? '[]');

export function setChangesetState(store: Store, serial: number, state: ChangesetState): void {
  store.run('UPDATE changesets SET state = ?, seq = (SELECT seq FROM log_head) WHERE serial = ?', state, serial);
}

export function deleteChangeset(store: Store, serial: number): void {
  store.run('DELETE FROM changesets WHERE serial = ?', serial);
}

/** Notes that nothing is left to clear up after a complete change. */
export function finishChangeset(store: Store, serial: number): void {
  store.run("DELETE FROM changesets WHERE serial = ? AND state = 'final'", serial);
  store.run('UPDATE changesets SET pending = NULL WHERE serial = ?', serial);
}

export const hasUnfinished = (store: StoreReader) =>
  store.get('SELECT 1 FROM changesets WHERE pending IS NOT NULL') !== undefined;

export function unfinishedChangesets(store: StoreReader): JournalRow[] {
  return store.all(`SELECT ${COLUMNS} FROM changesets WHERE pending IS NOT NULL ORDER BY serial DESC`);
}

export const loadPending = (store: StoreReader, serial: number): Pending =>
  JSON.parse(jsonIn(store, serial, 'pending') ?? '{"copies":[]}');

export function branchMovedBy(store: StoreReader, serial: number): BranchSwitch | undefined {
  const branch = jsonIn(store, serial, 'branch');
  return branch ? JSON.parse(branch) : undefined;
}

export interface Edit {
  readonly task: string | null;
  readonly path: string;
  /** Holds a blob's hash, `link TARGET` or `none`. */
  readonly before: string;
  readonly after: string;
}

const contentIn = (side: string) =>
  `coalesce(value ->> '$.${side}.blob', 'link ' || (value ->> '$.${side}.target'), 'none') AS ${side}`;

/** Lists the applied changes to these paths, oldest first. */
export function editsOf(store: StoreReader, paths: readonly string[]): Edit[] {
  return store.all<Edit>(
    `SELECT task, value ->> 'path' AS path, ${contentIn('before')}, ${contentIn('after')}
     FROM changesets, json_each(changes)
     WHERE state = 'applied' AND value ->> 'path' IN (SELECT value FROM json_each(?)) ORDER BY serial`,
    JSON.stringify(paths),
  );
}

/** Returns the changesets of a call or a task, oldest first. */
export function changesetsOf(store: StoreReader, column: 'id' | 'task', value: string): JournalRow[] {
  return store.all(`SELECT ${COLUMNS} FROM changesets WHERE ${column} = ? ORDER BY serial`, value);
}

export function lastApplied(store: StoreReader): JournalRow | undefined {
  return store.get(`SELECT ${COLUMNS} FROM changesets WHERE state = 'applied' ORDER BY serial DESC LIMIT 1`);
}

/** Drops a changeset once it is older than `days`, or newer ones fill `bytes`. The `newest` always stay. */
const RETENTION = { days: 30, bytes: 1024 ** 3, newest: 100 } as const;

/** Prunes the journal by `RETENTION`. Tasks that still run keep everything. */
export function pruneJournal(store: Store, runningTasks: readonly string[]): void {
  const running = JSON.stringify(runningTasks);
  store.transaction(() => {
    const changesets = store.run(
      `DELETE FROM changesets WHERE serial IN (
         SELECT serial FROM (
           SELECT serial, time, task, pending, row_number() OVER newer AS rank, sum(bytes) OVER newer AS total
           FROM changesets WINDOW newer AS (ORDER BY serial DESC))
         WHERE rank > ? AND (time < ? OR total > ?) AND pending IS NULL
           AND coalesce(task, '') NOT IN (SELECT value FROM json_each(?)))`,
      ...[RETENTION.newest, Date.now() - RETENTION.days * 86_400_000, RETENTION.bytes, running],
    );
    if (changesets.changes === 0) return;
    // A draft's task can be taken up again, with the budget that it has spent.
    const kept = 'SELECT value FROM json_each(?) UNION SELECT draft FROM draft_files';
    store.run(`UPDATE task_files SET baseline = NULL WHERE task NOT IN (${kept})`, running);
    deleteUnusedBlobs(store);
  });
}
