import type { Store, StoreReader } from './store.ts';

export function branchSeenBy(store: StoreReader, task: string): string | undefined {
  return store.get<{ branch: string }>('SELECT branch FROM seen_branches WHERE task = ?', task)?.branch;
}

/** Stores the branch that a task was last told it is on. */
export function saveSeenBranch(store: Store, task: string, branch: string): void {
  store.run('INSERT OR REPLACE INTO seen_branches VALUES (?, ?)', task, branch);
}
