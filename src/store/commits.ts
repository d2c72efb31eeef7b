import type { Store, StoreReader } from './store.ts';

export interface GateCommit {
  readonly sha: string;
  /** Names the call that made it. */
  readonly id: string;
  readonly time: number;
}

export function recordCommit(store: Store, { sha, id }: Omit<GateCommit, 'time'>): void {
  store.run('INSERT OR REPLACE INTO commits VALUES (?, ?, ?)', sha, id, Date.now());
}

/** Returns the commits made through the gate since `time`, newest first. */
export function commitsSince(store: StoreReader, time: number): GateCommit[] {
  return store.all('SELECT sha, id, time FROM commits WHERE time >= ? ORDER BY rowid DESC', time);
}

/** Lists the commits that the call `id` made, oldest first. */
export const commitsOfCall = (store: StoreReader, id: string) =>
  store.all<GateCommit>('SELECT sha FROM commits WHERE id = ? ORDER BY rowid', id).map(({ sha }) => sha);

export const isGateCommit = (store: StoreReader, sha: string) =>
  store.get('SELECT 1 FROM commits WHERE sha = ?', sha) !== undefined;

/** Returns the task that made a commit, if it was made through the gate. */
export function taskOfCommit(store: StoreReader, sha: string): string | undefined {
  const sql = 'SELECT task FROM commits JOIN log USING (id) WHERE sha = ? AND task IS NOT NULL';
  return store.get<{ task: string }>(sql, sha)?.task;
}
