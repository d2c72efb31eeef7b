import { sha256 } from '../base/ids.ts';
import type { Entry, FileChange, PathChange } from '../files/change.ts';
import { parseWithBlobs, stringifyWithBlobs } from './blobs.ts';
import type { Store, StoreReader } from './store.ts';

/** Who made a change. It is decided again for them when it lands. */
export interface Author {
  readonly role: string;
  /** The words of the command, if its rule's own `write_paths` or `output_paths` applied. */
  readonly byCommand?: readonly string[];
  /** It is as `git merge` left it, which needs no rule for writing. */
  readonly byMerge?: boolean;
}

/** From what lay beneath the draft when it first touched the path, to what the draft has there. */
export interface DraftEdit extends Pick<FileChange, 'path' | 'before' | 'after' | 'encoding'>, Author {
  /** After a conflict: what lay beneath by then. The next change to the path resolves the conflict against this. */
  readonly theirs?: Entry | null;
  /** A command made it, on a path that the policy does not list. The review says so, and its yes stands in for a rule. */
  readonly offered?: boolean;
  /** It holds changes from beneath the draft that were merged in. */
  readonly merged?: boolean;
}

export interface DraftOutput extends Pick<PathChange, 'path' | 'after'>, Author {}

export interface DraftContents {
  readonly edits: readonly DraftEdit[];
  readonly outputs: readonly DraftOutput[];
}

export interface DraftRow {
  readonly id: string;
  readonly version: number;
  readonly updated: number;
}

export function draftVersion(store: StoreReader, id: string): number {
  return store.get<{ version: number }>('SELECT version FROM drafts WHERE id = ?', id)?.version ?? 0;
}

/** Those that have changes, latest first. */
export function draftRows(store: StoreReader): DraftRow[] {
  return store.all(
    `SELECT * FROM drafts WHERE EXISTS (SELECT 1 FROM draft_files WHERE draft = id)
       OR id IN (SELECT draft FROM draft_merges) ORDER BY updated DESC`,
  );
}

function rowsOf<Row>(store: StoreReader, id: string, output: 0 | 1): Row[] {
  return store
    .all<{ change: string }>('SELECT change FROM draft_files WHERE draft = ? AND output = ? ORDER BY path', id, output)
    .map(({ change }) => parseWithBlobs<Row>(store, change));
}

/** Whether it has more than build output, which any run of the tests can leave. */
export function holdsWork(store: StoreReader, id: string): boolean {
  const sql = `SELECT 1 FROM draft_files WHERE draft = ?1 AND NOT output
               UNION ALL SELECT 1 FROM draft_merges WHERE draft = ?1 LIMIT 1`;
  return store.get(sql, id) !== undefined;
}

/** Parents come first. */
export const draftEdits = (store: StoreReader, id: string) => rowsOf<DraftEdit>(store, id, 0);
export const draftOutputs = (store: StoreReader, id: string) => rowsOf<DraftOutput>(store, id, 1);

function rowAt<Row>(store: StoreReader, id: string, path: string, output: 0 | 1): Row | undefined {
  const sql = 'SELECT change FROM draft_files WHERE draft = ? AND path = ? AND output = ?';
  const row = store.get<{ change: string }>(sql, id, path, output);
  return row && parseWithBlobs(store, row.change);
}

export const draftEdit = (store: StoreReader, id: string, path: string) => rowAt<DraftEdit>(store, id, path, 0);
export const draftOutput = (store: StoreReader, id: string, path: string) => rowAt<DraftOutput>(store, id, path, 1);

/** The files that it changes, without reading them. */
export function draftedFiles(store: StoreReader, id: string): string[] {
  const sql = `SELECT path FROM draft_files WHERE draft = ? AND NOT output
               AND (change ->> '$.before.type' != 'folder' OR change ->> '$.after.type' != 'folder') ORDER BY path`;
  return store.all<{ path: string }>(sql, id).map(({ path }) => path);
}

/** The same for the same edits, whatever they were made on. Build output is no part of it. */
export function draftDigest(store: StoreReader, id: string): string {
  const sql = "SELECT path, change -> '$.after' AS after FROM draft_files WHERE draft = ? AND NOT output ORDER BY path";
  return sha256(JSON.stringify(store.all(sql, id)));
}

export interface DraftUpdate extends Partial<DraftContents> {
  /** Paths where the draft no longer differs. They are removed first. */
  readonly settled?: readonly string[];
}

/** Call it in a transaction. */
export function updateDraft(store: Store, id: string, { edits = [], outputs = [], settled = [] }: DraftUpdate): void {
  store.run(
    'INSERT INTO drafts VALUES (?1, 1, ?2) ON CONFLICT DO UPDATE SET version = version + 1, updated = ?2',
    ...[id, Date.now()],
  );
  for (const path of settled) store.run('DELETE FROM draft_files WHERE draft = ? AND path = ?', id, path);
  for (const [output, rows] of [edits, outputs].entries()) {
    for (const row of rows) {
      store.run(
        'INSERT OR REPLACE INTO draft_files VALUES (?, ?, ?, ?)',
        id,
        row.path,
        output,
        stringifyWithBlobs(store, row),
      );
    }
  }
  store.announce();
}

/** The files of build output that some draft still needs. */
export function keptOutputFiles(store: StoreReader): Set<string> {
  const sql = "SELECT change ->> '$.after.source' AS source FROM draft_files WHERE output";
  return new Set(store.all<{ source: string | null }>(sql).flatMap(({ source }) => source ?? []));
}
