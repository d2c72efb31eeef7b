import type { Store, StoreReader } from './store.ts';

export type RequestState = 'open' | 'approved' | 'declined' | 'expired' | 'withdrawn';

export interface RequestRow {
  /** Holds the call's id. A call can ask twice: about a command, then about what it changed. */
  readonly id: string;
  /** Names this one question. Answer by it, so that a yes can never land on the next. */
  readonly serial: number;
  readonly role: string;
  readonly tool: string;
  /** Is `null` for a question of the gate's own, on which no call waits. */
  readonly task: string | null;
  readonly created: number;
  readonly expires: number;
  /** Says when a person's screen first showed it. */
  readonly seen: number | null;
  /** Names the process that asked. It is empty for a review and for a question about the policy, which outlive it. */
  readonly owner: string;
  readonly state: RequestState;
  /** Says where it was answered. */
  readonly channel: string | null;
  readonly comment: string | null;
}

const COLUMNS = 'serial, id, task, role, tool, owner, state, created, expires, seen, channel, comment';

export function requestRow(store: StoreReader, serial: number): RequestRow | undefined {
  return store.get(`SELECT ${COLUMNS} FROM requests WHERE serial = ?`, serial);
}

export function openRequestRows(store: StoreReader): RequestRow[] {
  return store.all(`SELECT ${COLUMNS} FROM requests WHERE state = 'open' ORDER BY serial`);
}

/** Returns a request's question and terms, until it is closed. */
export function requestBody<Body>(store: StoreReader, serial: number): Body | undefined {
  const body = store.get<{ body: string | null }>('SELECT body FROM requests WHERE serial = ?', serial)?.body;
  return body ? JSON.parse(body) : undefined;
}

/** Returns the serial of a call's latest question, or of just the one that is named. */
export function latestSerial(store: StoreReader, id: string, serial?: string): number | undefined {
  const sql = 'SELECT max(serial) AS serial FROM requests WHERE id = ? AND serial = coalesce(?, serial)';
  return store.get<{ serial: number | null }>(sql, id, serial ?? null)?.serial ?? undefined;
}

type NewRow = Omit<RequestRow, 'serial' | 'seen' | 'state' | 'channel' | 'comment'>;

/** Returns its serial. */
export function insertRequest(store: Store, row: NewRow, body: unknown): number {
  const { id, task, role, tool, owner, created, expires } = row;
  const sql = `INSERT INTO requests (id, task, role, tool, owner, state, created, expires, body)
               VALUES (?, ?, ?, ?, ?, 'open', ?, ?, ?)`;
  return store.run(sql, id, task, role, tool, owner, created, expires, JSON.stringify(body)).rowid;
}

/** Closes an open request, and drops its question. */
export function settleRequest(
  store: Store,
  serial: number,
  state: RequestState,
  answer?: { channel: string; comment: string | null },
): void {
  const sql =
    "UPDATE requests SET state = ?, channel = ?, comment = ?, body = NULL WHERE serial = ? AND state = 'open'";
  store.run(sql, state, answer?.channel ?? null, answer?.comment ?? null, serial);
  store.announce();
}

export function markSeen(store: Store, serial: number): void {
  store.run('UPDATE requests SET seen = ? WHERE serial = ? AND seen IS NULL', Date.now(), serial);
}

export function forgetComment(store: Store, serial: number): void {
  store.run('UPDATE requests SET comment = NULL WHERE serial = ?', serial);
}
