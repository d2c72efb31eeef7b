import { sha256 } from '../base/ids.ts';
import type { Text } from '../base/text.ts';
import { type Entry, type FileChange, sameEntry } from '../files/change.ts';
import { parseWithBlobs, stringifyWithBlobs } from './blobs.ts';
import type { Store, StoreReader } from './store.ts';

/** Says how a change came about. It is decided again by these when it lands. */
export interface Marks {
  /** Holds the words of a command whose rule's own `write_paths` apply. */
  readonly byCommand?: readonly string[];
  /** Marks a path that the policy does not list. The review says so, and its yes stands in for a rule. */
  readonly offered?: boolean;
}

/** Describes a change from what lay beneath the draft when it first touched the path, to what the draft has there. */
export interface DraftEdit extends Pick<FileChange, 'path' | 'before' | 'after' | 'encoding'>, Marks {
  readonly role: string;
  /** Holds what lay beneath at a conflict, and what the agent sees until its next change to the path resolves it. */
  readonly conflict?: { readonly theirs: Entry | null; readonly marked: Entry | null };
  /** Says that it holds changes from beneath the draft that were merged in. */
  readonly merged?: boolean;
  /** Keeps its first `before`, once a merge has replaced that. */
  readonly origin?: Entry | null;
  /**
   * Keeps the person's uncommitted version, which a command put back to `HEAD`. `before` is then as `HEAD` has it, so
   * the edit by itself changes nothing of theirs.
   */
  readonly reverted?: Entry | null;
  /** Says that an earlier agent left it. */
  readonly inherited?: boolean;
}

/** Holds what a review says beyond the edits. A whole landing clears it. */
export interface DraftNotes {
  /** Lists what commands wrote and may not land. */
  readonly refused?: readonly string[];
  /** Lists what stays out only because of the draft's own ignore rules. */
  readonly ignoredByDraft?: readonly string[];
  /** Lists the dependencies that something other than an install has changed in the working copy. */
  readonly patched?: readonly string[];
  readonly overBudget?: Text;
  /** Records what the person was last shown with no question: their branch, and a hash of each change. */
  readonly seen?: { readonly head?: string; readonly files: Readonly<Record<string, string>> };
}

export interface DraftRow {
  readonly id: string;
  readonly version: number;
  readonly updated: number;
}

export function draftVersion(store: StoreReader, id: string): number {
  return store.get<{ version: number }>('SELECT version FROM drafts WHERE id = ?', id)?.version ?? 0;
}

const HOLDS_WORK = `(EXISTS (SELECT 1 FROM draft_files WHERE draft = id AND NOT idle)
                     OR id IN (SELECT draft FROM draft_git WHERE holds_work))`;

/** Returns the drafts that have changes or wait in a review, latest first. */
export function draftRows(store: StoreReader): DraftRow[] {
  return store.all(
    `SELECT id, version, updated FROM drafts WHERE ${HOLDS_WORK}
       OR id IN (SELECT draft FROM reviews WHERE outcome IS NULL) ORDER BY updated DESC`,
  );
}

export const holdsWork = (store: StoreReader, id: string) =>
  store.get(`SELECT 1 FROM drafts WHERE id = ? AND ${HOLDS_WORK}`, id) !== undefined;

function select(store: StoreReader, id: string, condition: string, ...values: string[]): DraftEdit[] {
  const sql = `SELECT change FROM draft_files WHERE draft = ? AND ${condition} ORDER BY path`;
  return store.all<{ change: string }>(sql, id, ...values).map(({ change }) => parseWithBlobs(store, change));
}

/** Returns what would land. Parents come first. */
export const draftEdits = (store: StoreReader, id: string) => select(store, id, 'NOT idle');
/** Returns the edits that are nothing but a revert or a pin. The agent sees them, and they do not land. */
export const idleEdits = (store: StoreReader, id: string) => select(store, id, 'idle');
export const draftEdit = (store: StoreReader, id: string, path: string) => select(store, id, 'path = ?', path)[0];

function pathsWhere(store: StoreReader, id: string, condition: string): string[] {
  const sql = `SELECT path FROM draft_files WHERE draft = ? AND ${condition} ORDER BY path`;
  return store.all<{ path: string }>(sql, id).map(({ path }) => path);
}

/** Returns every path that it holds an edit for, idle or not. */
export const draftPaths = (store: StoreReader, id: string) => pathsWhere(store, id, '1');

/** Returns the files that it changes, without reading them. */
export const draftedFiles = (store: StoreReader, id: string) =>
  pathsWhere(
    store,
    id,
    "NOT idle AND (change ->> '$.before.type' != 'folder' OR change ->> '$.after.type' != 'folder')",
  );

/** Returns the paths at which a conflict waits for the agent. */
export const conflictedPaths = (store: StoreReader, id: string) =>
  pathsWhere(store, id, "change -> '$.conflict' IS NOT NULL");

const RESULTS = "SELECT path, change -> '$.after' AS after FROM draft_files WHERE draft = ? AND NOT idle ORDER BY path";

/** Hashes a draft's results, whatever they were made on. */
export const draftDigest = (store: StoreReader, id: string) => sha256(JSON.stringify(store.all(RESULTS, id)));

/** Hashes them path by path. */
export const draftHashes = (store: StoreReader, id: string) =>
  Object.fromEntries(
    store.all<{ path: string; after: string }>(RESULTS, id).map(({ path, after }) => [path, sha256(after)]),
  );

/** Makes an edit that changes nothing. It keeps a file as the agent has it, while the agent has its own `HEAD`. */
export const pin = (path: string, entry: Entry | null): DraftEdit => ({ path, before: entry, after: entry, role: '' });

/** Returns the paths that it pins. */
export const pinnedPaths = (store: StoreReader, id: string) =>
  pathsWhere(store, id, "idle AND json_type(change, '$.reverted') IS NULL");

/** Adds pins where the draft has no edit. They change nothing that a review shows, so its version stays. */
export function addPins(store: Store, id: string, entries: ReadonlyMap<string, Entry | null>): void {
  const sql = 'INSERT OR IGNORE INTO draft_files VALUES (?, ?, 1, ?)';
  for (const [path, entry] of entries) store.run(sql, id, path, stringifyWithBlobs(store, pin(path, entry)));
}

export interface DraftUpdate {
  readonly edits?: readonly DraftEdit[];
  /** Lists the paths where the draft no longer differs. They are removed first. */
  readonly settled?: readonly string[];
}

/** Changes a draft and raises its version. Call it in a transaction. */
export function updateDraft(store: Store, id: string, { edits = [], settled = [] }: DraftUpdate): void {
  store.run(
    "INSERT INTO drafts VALUES (?1, 1, ?2, '{}') ON CONFLICT DO UPDATE SET version = version + 1, updated = ?2",
    ...[id, Date.now()],
  );
  for (const path of settled) store.run('DELETE FROM draft_files WHERE draft = ? AND path = ?', id, path);
  for (const edit of edits) {
    const values = [id, edit.path, Number(sameEntry(edit.before, edit.after)), stringifyWithBlobs(store, edit)];
    store.run('INSERT OR REPLACE INTO draft_files VALUES (?, ?, ?, ?)', ...values);
  }
  store.announce();
}

export function markInherited(store: Store, id: string): void {
  store.run("UPDATE draft_files SET change = json_set(change, '$.inherited', json('true')) WHERE draft = ?", id);
}

export const draftNotes = (store: StoreReader, id: string): DraftNotes =>
  JSON.parse(store.get<{ notes: string }>('SELECT notes FROM drafts WHERE id = ?', id)?.notes ?? '{}');

/** Saves a draft's notes, and leaves its version. Call it in a transaction. */
export function saveDraftNotes(store: Store, id: string, notes: DraftNotes): void {
  const sql = 'INSERT INTO drafts VALUES (?1, 0, ?2, ?3) ON CONFLICT DO UPDATE SET notes = ?3';
  store.run(sql, id, Date.now(), JSON.stringify(notes));
}
