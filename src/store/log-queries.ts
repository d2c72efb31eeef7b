import type { Value } from './sqlite.ts';
import type { StoreReader } from './store.ts';

// Finds rows of the log. Each mix of filters has an index to serve it, however long the log is.

/** Lists how a call can end in the log. An agent never sees `withdrawn`: it cancelled, or its server is gone. */
export const ENDINGS = ['done', 'declined', 'expired', 'denied', 'failed', 'withdrawn'] as const;

// These are spelled as in the indexes, or SQLite will not use them.
const IS_ENDING = "status NOT IN ('asked', 'answered', 'started')";
const IS_WORK = `${IS_ENDING} AND tool NOT IN ('fs_read', 'fs_list', 'fs_search')`;
const FILES_CHANGED = "CASE WHEN json_valid(detail) THEN json_extract(detail, '$.files') END";
const NAMES = `CASE WHEN json_valid(detail) THEN lower(
  ifnull(json_extract(detail, '$.subject'), '') || ifnull(json_extract(detail, '$.targets.paths'), '') ||
  ifnull(json_extract(detail, '$.changed'), '')) END`;
// This reads a command's exit code and a report's checks. The tool comes first, so the index judges most rows.
const WENT_BADLY = `CASE WHEN tool NOT GLOB 'fs_*' AND json_valid(detail) THEN
  ifnull(detail ->> '$.exit_code', 0) != 0 OR EXISTS (
    SELECT 1 FROM json_each(detail, '$.acceptance') WHERE value ->> 'status' != 'done' OR value ->> 'exit_code' IS NOT 0)
  ELSE 0 END`;

const IS_OPEN = 'seq IN (SELECT seq FROM open_calls)';
const IS_OF_TASKS = 'task IN (SELECT value FROM json_each(?))';

export interface LogQuery {
  readonly id?: string;
  readonly task?: string;
  /** Matches any of these tasks. */
  readonly tasks?: readonly string[];
  readonly role?: string;
  readonly status?: string;
  readonly tool?: string;
  /** Matches a part of a path or command that the call named, or of a path that it changed, in any ASCII case. */
  readonly file?: string;
  /** Keeps only calls that changed files. */
  readonly changed?: boolean;
  /** Asks whether a command exited with an error, or a report's check failed. Such a call is `done` all the same. */
  readonly wentBadly?: boolean;
  /** Keeps only the row that ends each call. */
  readonly endings?: boolean;
  /** Adds to `endings` the start of each call that has no end, because it still runs or its process died. */
  readonly unfinished?: boolean;
  /** Keeps the rows after this `seq`, oldest first. Without it, the newest come first. */
  readonly after?: number;
  readonly before?: number;
  readonly limit: number;
}

interface Row {
  readonly seq: number;
}

/** Finds the rows that fit by their `seq` alone, so that an index can answer without the table. */
function select(store: StoreReader, query: LogQuery, kind: string, index?: string): number[] {
  const filters: [string, Value | undefined][] = [
    ['id = ?', query.id],
    ['task = ?', query.task],
    [IS_OF_TASKS, query.tasks && JSON.stringify(query.tasks)],
    ['role = ?', query.role],
    ['status = ?', query.status],
    ['tool = ?', query.tool],
    [`${FILES_CHANGED} > ?`, query.changed ? 0 : undefined],
    [`instr(${NAMES}, lower(?))`, query.file],
    [`${WENT_BADLY} = ?`, query.wentBadly === undefined ? undefined : Number(query.wentBadly)],
    ['seq > ?', query.after],
    ['seq < ?', query.before],
  ];
  const used = filters.filter((filter): filter is [string, Value] => filter[1] !== undefined);
  const conditions = [kind, ...used.map(([condition]) => condition)].join(' AND ');
  const order = query.after === undefined ? 'DESC' : 'ASC';
  const source = index ? `log INDEXED BY ${index}` : 'log';
  const sql = `SELECT seq FROM ${source} WHERE ${conditions} ORDER BY seq ${order} LIMIT ?`;
  return store.all<Row>(sql, ...used.map(([, value]) => value), query.limit).map(({ seq }) => seq);
}

/** Finds the roles whose calls have ended so, by hopping through the index from one to the next. */
function rolesEnding(store: StoreReader, status: string): string[] {
  const sql = `SELECT role FROM log WHERE ${IS_ENDING} AND status = ? AND role > ? ORDER BY role LIMIT 1`;
  const after = (role: string) => store.get<{ role: string }>(sql, status, role)?.role;
  const roles: string[] = [];
  for (let role = after(''); role !== undefined; role = after(role)) roles.push(role);
  return roles;
}

/**
 * Finds the rows that end calls. Two indexes keep order only within one task, outcome and role; the first few rows of
 * each serve any mix of those filters without a scan. Other filters use a third, which holds only their columns.
 */
function selectEndings(store: StoreReader, query: LogQuery): number[] {
  const { id, task, tasks, role, status, tool, file, changed, wentBadly } = query;
  if (id !== undefined) return select(store, query, IS_ENDING, 'log_by_id');
  const isSearch = changed || (tool ?? file ?? wentBadly) !== undefined;
  if (isSearch || (task ?? tasks ?? role ?? status) === undefined)
    return select(store, query, IS_ENDING, 'log_to_search');
  const index = (task ?? tasks) === undefined ? 'log_by_outcome' : 'log_by_task';
  return (status === undefined ? ENDINGS : [status]).flatMap((status) =>
    (role === undefined ? rolesEnding(store, status) : [role]).flatMap((role) =>
      (tasks ?? [task]).flatMap((task) =>
        select(store, { ...query, status, role, task, tasks: undefined }, IS_ENDING, index),
      ),
    ),
  );
}

/** Finds the rows of the log that a query asks for. */
export function selectRows<Stored extends Row>(store: StoreReader, query: LogQuery): Stored[] {
  const found = query.endings
    ? [...selectEndings(store, query), ...(query.unfinished ? select(store, query, IS_OPEN) : [])]
    : select(store, query, '1');
  const order = query.after === undefined ? 'DESC' : 'ASC';
  const sql = `SELECT * FROM log WHERE seq IN (SELECT value FROM json_each(?)) ORDER BY seq ${order} LIMIT ?`;
  return store.all<Stored>(sql, JSON.stringify(found), query.limit);
}

export function selectWork<Stored extends Row>(store: StoreReader, tasks: readonly string[]): Stored[] {
  const sql = `SELECT * FROM log INDEXED BY log_by_work WHERE ${IS_WORK} AND ${IS_OF_TASKS} ORDER BY seq`;
  return store.all<Stored>(sql, JSON.stringify(tasks));
}

/** Returns the tools of the latest calls, by name. */
export function recentTools(store: StoreReader): string[] {
  const latest = `SELECT tool FROM log INDEXED BY log_to_search WHERE ${IS_ENDING} ORDER BY seq DESC LIMIT 20000`;
  return store
    .all<{ tool: string }>(`SELECT DISTINCT tool FROM (${latest}) ORDER BY tool LIMIT 200`)
    .map(({ tool }) => tool);
}
