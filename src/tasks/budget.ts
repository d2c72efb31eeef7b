import { bytesOf, type Changeset, changedFiles, type FileChange } from '../files/change.ts';
import { countLines } from '../files/diff.ts';
import { type AuthContext, budgetedTasks, type SpendEffect } from '../policy/effects.ts';
import { ruleWriting } from '../policy/judge-paths.ts';
import { loadBlob } from '../store/blobs.ts';
import type { Marks } from '../store/drafts.ts';
import type { Store, StoreReader } from '../store/store.ts';
import { addTaskFile, filesChanged, moveTaskFile, removeTaskFile, taskFile } from '../store/task-files.ts';

function withSources(changes: Changeset): { change: FileChange; source: FileChange }[] {
  const byPath = new Map(changes.map((change) => [change.path, change]));
  return changedFiles(changes).map((change) => ({
    change,
    source: byPath.get(change.movedFrom ?? change.path) ?? change,
  }));
}

// An action is decided more than once, and comparing large files is slow.
const counted = new WeakMap<FileChange, { baseline: string | null | undefined; count: number }>();

function linesSpent(store: StoreReader | undefined, task: string, change: FileChange, source: FileChange): number {
  const baseline = store && taskFile(store, task, source.path)?.baseline;
  const known = counted.get(change);
  if (known && known.baseline === baseline) return known.count;
  const first =
    baseline === undefined ? bytesOf(source.before) : baseline && store ? loadBlob(store, baseline) : undefined;
  const { added, removed } = countLines(first, bytesOf(change.after));
  counted.set(change, { baseline, count: Math.max(added, removed) });
  return Math.max(added, removed);
}

/** Works out where the budgets would stand. With no store, the task has spent nothing yet. */
export function spending(
  store: StoreReader | undefined,
  auth: AuthContext,
  changes: Changeset,
  marks?: ReadonlyMap<string, Marks>,
): SpendEffect {
  const files = withSources(changes);
  const topTask = budgetedTasks(auth).at(-1)?.id ?? '';
  const limitsLines = auth.policy.versions.some(({ maxLines }) => maxLines);
  const spendsLines = ({ change, source }: (typeof files)[number]) => {
    const bytes = bytesOf(change.after);
    return (
      bytes &&
      !bytesOf(source.before)?.equals(bytes) &&
      !ruleWriting(auth.policy.accepted, marks?.get(change.path)?.byCommand, change.path)
    );
  };
  return {
    kind: 'spend',
    files: budgetedTasks(auth).map(({ id }) => {
      const more = files.filter(({ source }) => !store || !taskFile(store, id, source.path)).length;
      // Where commands have overspent in a draft, the files that count already can still be mended.
      return store && (more > 0 || auth.mode !== 'draft') ? filesChanged(store, id) + more : more;
    }),
    lines: (limitsLines ? files.filter(spendsLines) : []).map(({ change, source }) => ({
      path: change.path,
      count: linesSpent(store, topTask, change, source),
    })),
  };
}

/** Returns the way to give it back, which holds for as long as the caller has the files lock. */
export function charge(store: Store, auth: AuthContext, changes: Changeset): () => void {
  const inverses: (() => unknown)[] = [];
  for (const { change, source } of withSources(changes)) {
    for (const { id } of auth.tasks) {
      if (!taskFile(store, id, source.path)) {
        addTaskFile(store, id, source.path, bytesOf(source.before));
        inverses.push(() => removeTaskFile(store, id, source.path));
      }
      if (source !== change && moveTaskFile(store, id, source.path, change.path))
        inverses.push(() => moveTaskFile(store, id, change.path, source.path));
    }
  }
  return () => {
    for (const inverse of inverses.toReversed()) inverse();
  };
}
