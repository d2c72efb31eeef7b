import type { Store, StoreReader } from './store.ts';

export interface GateCommit {
  readonly sha: string;
  /** The call that made it. */
  readonly id: string;
  readonly time: number;
}

export function recordCommit(store: Store, { sha, id }: Omit<GateCommit, 'time'>): void {
  store.run('INSERT OR IGNORE INTO commits VALUES (?, ?, ?)', sha, id, Date.now());
}

/** The commits made through the gate since `time`, newest first. */
export function commitsSince(store: StoreReader, time: number): GateCommit[] {
  return store.all('SELECT sha, id, time FROM commits WHERE time >= ? ORDER BY rowid DESC', time);
}
