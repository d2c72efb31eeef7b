import type { Store, StoreReader } from './store.ts';

export function branchSeenBy(store: StoreReader, task: string): string | undefined {
  return store.get<{ branch: string }>('SELECT branch FROM seen_branches WHERE task = ?', task)?.branch;
}

export function saveSeenBranch(store: Store, task: string, branch: string): void {
  store.run('INSERT OR REPLACE INTO seen_branches VALUES (?, ?)', task, branch);
}

/** A merge whose files are in a draft. The draft's commit finishes it. */
export interface DraftMerge {
  /** As the agent named it. */
  readonly ref: string;
  readonly ours: string;
  readonly theirs: string;
  readonly message: string;
  readonly conflicts: readonly string[];
  /** Each path that it changed, with git's mode and id for the result. */
  readonly files: readonly {
    readonly path: string;
    readonly after: { readonly mode: string; readonly id: string };
    /** `landing`: the role may not see it, so it is checked out when the draft lands. `never`: it is left alone. */
    readonly written: 'draft' | 'landing' | 'never';
  }[];
}

export function draftMerge(store: StoreReader, draft: string): DraftMerge | undefined {
  const row = store.get<{ merge: string }>('SELECT merge FROM draft_merges WHERE draft = ?', draft);
  return row && JSON.parse(row.merge);
}

export function saveDraftMerge(store: Store, draft: string, merge: DraftMerge | undefined): void {
  if (merge) store.run('INSERT OR REPLACE INTO draft_merges VALUES (?, ?)', draft, JSON.stringify(merge));
  else store.run('DELETE FROM draft_merges WHERE draft = ?', draft);
}
