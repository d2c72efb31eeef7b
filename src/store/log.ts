import { newId, sha256 } from '../base/ids.ts';
import { maskedJson } from '../base/secrets.ts';
import { ENDINGS, type LogQuery, selectRows, selectWork } from './log-queries.ts';
import type { Store, StoreReader } from './store.ts';

type LogStatus = (typeof ENDINGS)[number] | 'asked' | 'answered' | 'started';

export interface LogEntry {
  /** Holds the call's id. */
  readonly id: string;
  readonly role: string;
  /** Names the agent that made the call, such as `claude-code#k3fa`. A later row of the call need not repeat it. */
  readonly agent?: string;
  readonly task?: string | null;
  readonly tool: string;
  readonly status: LogStatus;
  /** Says what it was about: a path, a command. */
  readonly subject?: string;
  readonly purpose?: string;
  readonly code?: string;
  readonly rule?: string;
  readonly reason?: string;
  readonly reason_ja?: string;
  readonly exit_code?: number;
  /** Counts the files that it changed. A move counts once. */
  readonly files?: number;
  /** Lists their paths, with both ends of a move. */
  readonly changed?: readonly string[];
  readonly moved?: readonly (readonly [from: string, to: string])[];
  /** Lists, for a landing, the files of which the person dropped some or all, and those with some left in the draft. */
  readonly dropped_paths?: readonly string[];
  readonly left_paths?: readonly string[];
  readonly [more: string]: unknown;
}

export interface LogRow extends LogEntry {
  readonly seq: number;
  /** Holds the time, in ISO 8601. */
  readonly time: string;
  readonly hash: string;
}

interface Stored {
  seq: number;
  id: string;
  time: number;
  role: string;
  task: string | null;
  tool: string;
  status: LogStatus;
  detail: string;
  hash: string;
}

const fieldsOf = (row: Omit<Stored, 'hash'>) => [
  row.seq,
  row.id,
  row.time,
  row.role,
  row.task,
  row.tool,
  row.status,
  row.detail,
];
const hashOf = (previous: string, row: Omit<Stored, 'hash'>) => sha256(previous + JSON.stringify(fieldsOf(row)));
const headOf = (store: Store) =>
  store.get<{ seq: number; hash: string }>('SELECT seq, hash FROM log_head') ?? { seq: 0, hash: '' };

function agentOf(store: Store, id: string, role: string): string | undefined {
  const sql = "SELECT detail ->> '$.agent' AS agent FROM log WHERE id = ? AND role = ? ORDER BY seq LIMIT 1";
  return store.get<{ agent: string | null }>(sql, id, role)?.agent ?? undefined;
}

/** Adds rows. It is the only way into the log, so every row is masked and chained. */
function chain(store: Store, entries: readonly LogEntry[]): void {
  let { seq, hash } = headOf(store);
  for (const { id, role, task = null, tool, status, ...rest } of entries) {
    const detail = maskedJson({ ...rest, agent: rest.agent ?? agentOf(store, id, role) });
    // An agent names the tool, and a name that SQLite would store differently would break the chain.
    const safeTool = tool.slice(0, 100).replace(/[^\w.-]/g, '?');
    const row = { seq: ++seq, id, time: Date.now(), role, task, tool: safeTool, status, detail };
    hash = hashOf(hash, row);
    store.run('INSERT INTO log VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)', ...fieldsOf(row), hash);
  }
  store.run('UPDATE log_head SET seq = ?, hash = ?', seq, hash);
}

export function appendLog(store: Store, entry: LogEntry, { quietly = false } = {}): void {
  store.transaction(() => {
    chain(store, [entry]);
    if (ENDINGS.some((ending) => ending === entry.status)) store.run('DELETE FROM open_calls WHERE id = ?', entry.id);
    if (quietly) store.notifier.notifySoon();
    else if (entry.status !== 'started') store.announce();
  });
}

/** Logs the start and the end of an unasked read at once. Nobody waits for those rows. */
export function appendRead(store: Store, start: LogEntry, end: LogEntry): void {
  store.transaction(() => chain(store, [start, end]));
  store.notifier.notifySoon();
}

/** Logs something that is no call of an agent's, under an id of its own. Unless it says otherwise, the person has done it. */
export function logEvent(store: Store, entry: Partial<LogEntry> & Pick<LogEntry, 'tool'>): void {
  appendLog(store, { id: newId(), role: 'person', status: 'done', ...entry });
}

/** Logs a call's start, and notes that this process is carrying it out until it logs the end. */
export function appendStart(store: Store, entry: LogEntry): void {
  store.transaction(() => {
    appendLog(store, entry, { quietly: true });
    store.run(
      'INSERT INTO open_calls SELECT ?1, seq, ?2 FROM log_head WHERE true ON CONFLICT DO UPDATE SET owner = ?2',
      ...[entry.id, store.presence.owner],
    );
  });
}

/** Tells whether a live process is carrying out a call that has started. */
export function isCarriedOut(store: StoreReader, id: string): boolean {
  const owner = store.get<{ owner: string | null }>('SELECT owner FROM open_calls WHERE id = ?', id)?.owner;
  return !!owner && store.presence.isAlive(owner);
}

function parse({ id, time, role, tool, status, task, seq, detail, hash }: Stored): LogRow {
  return { id, time: new Date(time).toISOString(), role, tool, status, task, ...JSON.parse(detail), seq, hash };
}

export const readLog = (store: StoreReader, query: LogQuery): LogRow[] => selectRows<Stored>(store, query).map(parse);

/** Reads how each call of these tasks ended, apart from reads, oldest first. */
export const readWork = (store: StoreReader, tasks: readonly string[]): LogRow[] =>
  selectWork<Stored>(store, tasks).map(parse);

export interface Verification {
  readonly ok: boolean;
  readonly rows: number;
  /** Holds the hash of the last good row. Kept elsewhere, it also exposes a log that was rewritten whole. */
  readonly head: string;
  /** Names the first row that was changed or removed. */
  readonly broken_at?: number;
  /** Says whether the hash that was asked about is part of the chain. */
  readonly holds_head?: boolean;
}

/** Checks the log's chain of hashes, and whether it holds a hash that the person kept. */
export function verifyLog(store: Store, keptHead?: string): Verification {
  const recorded = store.get<{ seq: number; hash: string; last: number }>(
    'SELECT seq, hash, (SELECT coalesce(max(seq), 0) FROM log) AS last FROM log_head',
  );
  let [rows, head, holdsHead] = [0, '', false];
  const result = (intact: boolean): Verification => ({
    ok: intact && (keptHead === undefined || holdsHead),
    rows,
    head,
    broken_at: intact ? undefined : rows + 1,
    holds_head: keptHead === undefined ? undefined : holdsHead,
  });
  // Reads in pages, up to where the log stood at the start: servers may be adding rows meanwhile.
  for (let after = Number.MIN_SAFE_INTEGER; ; after = rows) {
    const page = store.all<Stored>(
      'SELECT * FROM log WHERE seq > ? AND seq <= ? ORDER BY seq LIMIT 5000',
      after,
      recorded?.last ?? 0,
    );
    if (page.length === 0) return result(rows === recorded?.seq && head === recorded.hash);
    for (const row of page) {
      if (row.seq !== rows + 1 || row.hash !== hashOf(head, row)) return result(false);
      [rows, head] = [row.seq, row.hash];
      holdsHead ||= head === keptHead;
    }
  }
}

/** Throws unless a row could be written. It writes none. */
export function checkLogWritable(store: Store): void {
  store.transaction(() => store.run('UPDATE log_head SET seq = seq'));
}
