import { sha256 } from '../base/ids.ts';
import { maskedJson } from '../base/secrets.ts';
import type { Value } from './sqlite.ts';
import type { Store, StoreReader } from './store.ts';

/** How a call can end in the log. An agent never sees `withdrawn`: it cancelled, or its server is gone. */
export const ENDINGS = ['done', 'declined', 'expired', 'denied', 'failed', 'withdrawn'] as const;
type LogStatus = (typeof ENDINGS)[number] | 'asked' | 'answered' | 'started';

// Spelled exactly as in the indexes, or SQLite will not use them.
const IS_ENDING = "status NOT IN ('asked', 'answered', 'started')";
const IS_UNFINISHED =
  "status = 'started' AND NOT EXISTS (SELECT 1 FROM log AS later WHERE later.id = log.id AND later.seq > log.seq)";

export interface LogEntry {
  /** The call's id. */
  readonly id: string;
  readonly role: string;
  /** The agent that made the call, such as `claude-code#3f2a`. */
  readonly agent?: string;
  readonly task?: string | null;
  readonly tool: string;
  readonly status: LogStatus;
  /** What it was about: a path, a command. */
  readonly subject?: string;
  readonly purpose?: string;
  readonly code?: string;
  readonly rule?: string;
  readonly reason?: string;
  readonly reason_ja?: string;
  readonly exit_code?: number;
  readonly [more: string]: unknown;
}

export interface LogRow extends LogEntry {
  readonly seq: number;
  /** ISO 8601. */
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

/** The only way into the log, so every row is masked and chained. */
export function appendLog(
  store: Store,
  { id, role, task, tool, status, ...detail }: LogEntry,
  { quietly = false } = {},
): void {
  store.transaction(() => {
    const head = headOf(store);
    // An agent names the tool, and a name that SQLite would store differently would break the chain.
    const safeTool = tool.slice(0, 100).replace(/[^\w.-]/g, '?');
    const row = {
      seq: head.seq + 1,
      id,
      time: Date.now(),
      role,
      task: task ?? null,
      tool: safeTool,
      status,
      detail: maskedJson(detail),
    };
    const hash = hashOf(head.hash, row);
    store.run('INSERT INTO log VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)', ...fieldsOf(row), hash);
    store.run('UPDATE log_head SET seq = ?, hash = ?', row.seq, hash);
    if (quietly) store.notifier.notifySoon();
    else if (status !== 'started') store.announce();
  });
}

export interface LogQuery {
  readonly id?: string;
  readonly task?: string;
  readonly role?: string;
  readonly status?: string;
  /** Only the row that ends each call. */
  readonly endings?: boolean;
  /** With `endings`: also the start of each call that has no end, because it still runs or its process died. */
  readonly unfinished?: boolean;
  /** Rows after this `seq`, oldest first. Without it, the newest come first. */
  readonly after?: number;
  readonly before?: number;
  readonly limit: number;
}

function select(store: StoreReader, query: LogQuery, index?: string): Stored[] {
  const filters: [string, Value | undefined][] = [
    ['id = ?', query.id],
    ['task = ?', query.task],
    ['role = ?', query.role],
    ['status = ?', query.status],
    ['seq > ?', query.after],
    ['seq < ?', query.before],
  ];
  const used = filters.filter((filter): filter is [string, Value] => filter[1] !== undefined);
  const ending = query.unfinished ? `(${IS_ENDING} OR ${IS_UNFINISHED})` : IS_ENDING;
  const conditions = [query.endings ? ending : '1', ...used.map(([condition]) => condition)];
  const order = query.after === undefined ? 'DESC' : 'ASC';
  const source = index ? `log INDEXED BY ${index}` : 'log';
  const sql = `SELECT * FROM ${source} WHERE ${conditions.join(' AND ')} ORDER BY seq ${order} LIMIT ?`;
  return store.all<Stored>(sql, ...used.map(([, value]) => value), query.limit);
}

/** It hops through the index from one role to the next. */
function rolesEnding(store: StoreReader, status: string): string[] {
  const sql = `SELECT role FROM log WHERE ${IS_ENDING} AND status = ? AND role > ? ORDER BY role LIMIT 1`;
  const after = (role: string) => store.get<{ role: string }>(sql, status, role)?.role;
  const roles: string[] = [];
  for (let role = after(''); role !== undefined; role = after(role)) roles.push(role);
  return roles;
}

/**
 * The indexes keep rows in order only within one outcome and role. Merging the first few of each
 * serves any mix of filters without a scan, and without more indexes for every call to write.
 */
function selectEndings(store: StoreReader, query: LogQuery): Stored[] {
  const index = query.task === undefined ? 'log_by_outcome' : 'log_by_task';
  const direction = query.after === undefined ? -1 : 1;
  return (query.status === undefined ? ENDINGS : [query.status])
    .flatMap((status) =>
      (query.role === undefined ? rolesEnding(store, status) : [query.role]).flatMap((role) =>
        select(store, { ...query, status, role }, index),
      ),
    )
    .sort((a, b) => direction * (a.seq - b.seq))
    .slice(0, query.limit);
}

export function readLog(store: StoreReader, query: LogQuery): LogRow[] {
  const isFiltered = (query.task ?? query.role ?? query.status) !== undefined;
  const rows =
    query.endings && isFiltered && query.id === undefined ? selectEndings(store, query) : select(store, query);
  return rows.map(({ id, time, role, tool, status, task, seq, detail, hash }) => ({
    id,
    time: new Date(time).toISOString(),
    role,
    tool,
    status,
    task,
    ...JSON.parse(detail),
    seq,
    hash,
  }));
}

export interface Verification {
  readonly ok: boolean;
  readonly rows: number;
  /** The hash of the last good row. Kept elsewhere, it also exposes a log that was rewritten whole. */
  readonly head: string;
  /** The first row that was changed or removed. */
  readonly broken_at?: number;
  /** Whether the hash that was asked about is part of the chain. */
  readonly holds_head?: boolean;
}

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
  // In pages, up to where the log stood at the start: servers may be adding rows meanwhile.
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
