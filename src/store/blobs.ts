import { sha256 } from '../base/ids.ts';
import { remembered } from '../base/remembered.ts';
import type { Store, StoreReader } from './store.ts';

// Contents are kept once, by their hash. A large one is kept as chunks, so that its versions share most of them.

const SMALLEST_CHUNK = 8 * 1024;
const LARGEST_CHUNK = 64 * 1024;
const CUT_BITS = 13;
// Any well-mixed numbers do. Changing them would only cost some sharing with older chunks.
const MIX = Int32Array.from({ length: 256 }, (_, byte) => Math.imul(Math.imul(byte + 1, 0x9e3779b1) >>> 7, 0x85ebca6b));

/** Cuts where the last few bytes hash to a rare value. An inserted line then moves no cut but the nearest. */
function chunksOf(bytes: Buffer): Buffer[] {
  const chunks: Buffer[] = [];
  for (let start = 0; start < bytes.length; ) {
    const limit = Math.min(start + LARGEST_CHUNK, bytes.length);
    let end = Math.min(start + SMALLEST_CHUNK, limit);
    for (let rolling = -1; end < limit && rolling >>> (32 - CUT_BITS) !== 0; end++) {
      rolling = ((rolling << 1) + (MIX[bytes[end] ?? 0] ?? 0)) | 0;
    }
    chunks.push(bytes.subarray(start, end));
    start = end;
  }
  return chunks;
}

const hashOf = remembered<Buffer, string>(sha256);

export function saveBlob(store: Store, bytes: Buffer): string {
  const hash = hashOf(bytes);
  if (bytes.length <= LARGEST_CHUNK) {
    // An empty buffer would be bound as NULL.
    store.run("INSERT OR IGNORE INTO blobs VALUES (?, coalesce(?, x''), NULL)", hash, bytes);
  } else if (!store.get('SELECT 1 FROM blobs WHERE hash = ?', hash)) {
    const chunks = chunksOf(bytes).map((chunk) => saveBlob(store, chunk));
    store.run("INSERT INTO blobs VALUES (?, x'', ?)", hash, JSON.stringify(chunks));
  }
  return hash;
}

export function loadBlob(store: StoreReader, hash: string): Buffer {
  const sql = 'SELECT bytes, chunks FROM blobs WHERE hash = ?';
  const row = store.get<{ bytes: Uint8Array | null; chunks: string | null }>(sql, hash);
  const chunks: string[] | undefined = row?.chunks ? JSON.parse(row.chunks) : undefined;
  const bytes = chunks ? Buffer.concat(chunks.map((chunk) => loadBlob(store, chunk))) : Buffer.from(row?.bytes ?? []);
  if (sha256(bytes) !== hash) throw new Error(`the saved content ${hash.slice(0, 12)} is missing or damaged`);
  return bytes;
}

/** Deletes what no changeset, draft, review or task's baseline needs any more. */
export function deleteUnusedBlobs(store: Store): void {
  store.run(
    `WITH used (hash) AS MATERIALIZED (
       SELECT atom FROM changesets, json_tree(changes) WHERE key = 'blob'
       UNION SELECT atom FROM draft_files, json_tree(change) WHERE key = 'blob'
       UNION SELECT atom FROM draft_git, json_tree(commits) WHERE key = 'blob'
       UNION SELECT atom FROM reviews, json_tree(terms) WHERE key = 'blob'
       UNION SELECT baseline FROM task_files WHERE baseline IS NOT NULL)
     DELETE FROM blobs WHERE hash NOT IN (
       SELECT hash FROM used
       UNION SELECT value FROM blobs AS whole, json_each(whole.chunks) WHERE whole.hash IN used)`,
  );
}

/** Writes JSON in which each file's `bytes` are a `blob`, and saves those. */
export function stringifyWithBlobs(store: Store, value: unknown): string {
  return JSON.stringify(value, (_key, item) =>
    item?.type === 'file' && item.bytes ? { type: 'file', blob: saveBlob(store, item.bytes), mode: item.mode } : item,
  );
}

export function parseWithBlobs<Value>(store: StoreReader, json: string): Value {
  return JSON.parse(json, (_key, item) =>
    item?.type === 'file' && item.blob ? { type: 'file', bytes: loadBlob(store, item.blob), mode: item.mode } : item,
  );
}
