import { fileKeys, remember } from '../approvals/refusals.ts';
import { newId } from '../base/ids.ts';
import { Problem } from '../base/problem.ts';
import { type Changeset, changedFiles, type FileChange, sameEntry } from '../files/change.ts';
import * as say from '../messages/changes.ts';
import { StalePath } from '../messages/files.ts';
import type { Project } from '../project/project.ts';
import { changesetsOf, type JournalRow, lastApplied, loadChanges, setChangesetState } from '../store/changesets.ts';
import { appendLog } from '../store/log.ts';
import { taskTree } from '../store/tasks.ts';
import { checkFresh, sparingOccupiedFolders } from './apply.ts';
import { applyJournaled, recover } from './journal.ts';

/** One call's changes, or a task's with all below it. With neither, the last changeset. */
export interface UndoTarget {
  readonly id?: string;
  readonly task?: string;
}

export interface UndoPlan {
  readonly rows: readonly JournalRow[];
  /** What undoing would do. */
  readonly changes: Changeset;
}

const DEFAULT_MEMORY = 3_600_000;
const changedSince = (path: string) => new Problem('stale', say.changedSince(path));

function rowsFor({ store }: Project, { id, task }: UndoTarget): JournalRow[] {
  if (id !== undefined) return changesetsOf(store, 'id', id);
  if (task !== undefined) return taskTree(store, task).flatMap((member) => changesetsOf(store, 'task', member.id));
  return [lastApplied(store) ?? []].flat();
}

function reversal({ root, store }: Project, rows: readonly JournalRow[]): Changeset {
  const back = new Map<string, FileChange>();
  for (const { serial } of rows) {
    for (const { path, before, after } of loadChanges(store, serial)) {
      const earlier = back.get(path);
      // Somebody changed the file between two of the task's changes; going back past both would lose that.
      if (earlier && !sameEntry(earlier.before, before)) throw changedSince(path);
      back.set(path, { path, before: after, after: earlier ? earlier.after : before });
    }
  }
  const changes = sparingOccupiedFolders(
    root,
    [...back.values()].filter(({ before, after }) => !sameEntry(before, after)),
  );
  try {
    checkFresh(root, changes);
  } catch (error) {
    throw error instanceof StalePath ? changedSince(error.path) : error;
  }
  return changes;
}

/** Changes nothing. Throws a `Problem` if there is nothing to undo, or a file has changed since. */
export function planUndo(project: Project, target: UndoTarget): UndoPlan {
  recover(project);
  const rows = rowsFor(project, target)
    .filter(({ state }) => state === 'applied')
    .sort((a, b) => a.serial - b.serial);
  const named = target.id ?? target.task;
  if (rows.length === 0) throw new Problem('nothing_to_undo', named ? say.nothingToUndoFor(named) : say.nothingToUndo);
  return { rows, changes: reversal(project, rows) };
}

/** The person's own act: no agent has a tool that leads here. */
export function undo(project: Project, { rows, changes }: UndoPlan): void {
  const { store } = project;
  const subject = changedFiles(changes)
    .slice(0, 20)
    .map(({ path }) => path)
    .join(', ');
  const entry = { id: newId(), role: 'person', tool: 'undo', subject, undoes: [...new Set(rows.map(({ id }) => id))] };
  const memory = project.accepted()?.data.approval.remember_denials ?? DEFAULT_MEMORY;
  applyJournaled(project, {
    id: entry.id,
    task: null,
    changes() {
      for (const { id, serial } of rows) {
        const isApplied = changesetsOf(store, 'id', id).some((row) => row.serial === serial && row.state === 'applied');
        if (!isApplied) throw new Problem('nothing_to_undo', say.nothingToUndoFor(id));
      }
      return reversal(project, rows);
    },
    begin: () => appendLog(store, { ...entry, status: 'started' }),
    complete(serial) {
      setChangesetState(store, serial, 'undoing');
      for (const row of rows) setChangesetState(store, row.serial, 'undone');
      const denialKeys = fileKeys(changedFiles(changes)).map(({ subject, label }) => ({ subject, label, effects: [] }));
      const [last] = rows.slice(-1);
      remember(store, { id: last?.id ?? entry.id, task: last?.task ?? null, comment: null }, denialKeys, memory);
      appendLog(store, { ...entry, status: 'done' });
    },
  });
}
