import { bytesOf, type Changeset, changedFiles, type FileChange } from '../files/change.ts';
import { countLines } from '../files/diff.ts';
import { type AuthContext, budgetedTasks, type SpendEffect } from '../policy/effects.ts';
import { ruleWriting } from '../policy/judge-paths.ts';
import { loadBlob, saveBlob } from '../store/changesets.ts';
import type { Store } from '../store/store.ts';

// A task has one row for each file that it changed, with the content that it first found. A move carries the row along.

const keyOf = (path: string) => path.normalize('NFC');

function rowOf(store: Store | undefined, task: string, path: string) {
  return store?.get<{ baseline: string | null }>(
    'SELECT baseline FROM task_files WHERE task = ? AND path = ?',
    task,
    keyOf(path),
  );
}

export function filesChanged(store: Store | undefined, task: string): number {
  return store?.get<{ count: number }>('SELECT count(*) AS count FROM task_files WHERE task = ?', task)?.count ?? 0;
}

/** How many more files may be changed, if anything limits that. */
export function filesLeft(store: Store, auth: AuthContext): number | undefined {
  const tasks = budgetedTasks(auth);
  const limits = [...tasks, { id: tasks.at(-1)?.id ?? '', maxFiles: auth.policy.accepted.maxFiles?.most }];
  const left = limits.flatMap(({ id, maxFiles }) =>
    maxFiles === undefined ? [] : [maxFiles - filesChanged(store, id)],
  );
  return left.length > 0 ? Math.max(0, Math.min(...left)) : undefined;
}

/** Each file of the task, with its content before the task touched it. */
export function baselines(store: Store, task: string): { path: string; bytes: Buffer | undefined }[] {
  return store
    .all<{ path: string; baseline: string | null }>('SELECT path, baseline FROM task_files WHERE task = ?', task)
    .map(({ path, baseline }) => ({ path, bytes: baseline ? loadBlob(store, baseline) : undefined }));
}

function withSources(changes: Changeset): { change: FileChange; source: FileChange }[] {
  const byPath = new Map(changes.map((change) => [change.path, change]));
  return changedFiles(changes).map((change) => ({
    change,
    source: byPath.get(change.movedFrom ?? change.path) ?? change,
  }));
}

// An action is decided more than once, and comparing large files is slow.
const counted = new WeakMap<FileChange, { baseline: string | null | undefined; count: number }>();

function linesSpent(store: Store | undefined, task: string, change: FileChange, source: FileChange): number {
  const baseline = rowOf(store, task, source.path)?.baseline;
  const known = counted.get(change);
  if (known && known.baseline === baseline) return known.count;
  const first =
    baseline === undefined ? bytesOf(source.before) : baseline && store ? loadBlob(store, baseline) : undefined;
  const { added, removed } = countLines(first, bytesOf(change.after));
  counted.set(change, { baseline, count: Math.max(added, removed) });
  return Math.max(added, removed);
}

/** Where the budgets would stand. With no store, the task has spent nothing yet. */
export function spending(
  store: Store | undefined,
  auth: AuthContext,
  changes: Changeset,
  byCommand?: readonly string[],
): SpendEffect {
  const files = withSources(changes);
  const topTask = budgetedTasks(auth).at(-1)?.id ?? '';
  const limitsLines = auth.policy.versions.some(({ maxLines }) => maxLines);
  const spendsLines = ({ change, source }: (typeof files)[number]) => {
    const bytes = bytesOf(change.after);
    return (
      bytes && !bytesOf(source.before)?.equals(bytes) && !ruleWriting(auth.policy.accepted, byCommand, change.path)
    );
  };
  return {
    kind: 'spend',
    files: budgetedTasks(auth).map(
      ({ id }) => filesChanged(store, id) + files.filter(({ source }) => !rowOf(store, id, source.path)).length,
    ),
    lines: (limitsLines ? files.filter(spendsLines) : []).map(({ change, source }) => ({
      path: change.path,
      count: linesSpent(store, topTask, change, source),
    })),
  };
}

export function charge(store: Store, auth: AuthContext, changes: Changeset): void {
  for (const { change, source } of withSources(changes)) {
    for (const { id } of auth.tasks) {
      const bytes = bytesOf(source.before);
      if (!rowOf(store, id, source.path)) {
        store.run(
          'INSERT INTO task_files VALUES (?, ?, ?)',
          id,
          keyOf(source.path),
          bytes ? saveBlob(store, bytes) : null,
        );
      }
      if (source === change) continue;
      // Where the destination was counted before, both rows stay: a move never gives budget back.
      store.run(
        'UPDATE OR IGNORE task_files SET path = ? WHERE task = ? AND path = ?',
        keyOf(change.path),
        id,
        keyOf(source.path),
      );
    }
  }
}
