import { basename } from 'node:path';
import { fileKeys, remember } from '../approvals/refusals.ts';
import { newId } from '../base/ids.ts';
import { Problem } from '../base/problem.ts';
import {
  type BranchSwitch,
  type Changeset,
  changedFiles,
  changesForLog,
  type FileChange,
  isFolder,
  pathsOf,
  sameEntry,
} from '../files/change.ts';
import {
  closedAmong,
  holds,
  holdsOthers,
  requireOpenWay,
  sparingOccupiedFolders,
  statsInside,
} from '../files/freshness.ts';
import { tellingApart } from '../files/letter-case.ts';
import { pairMoves } from '../files/moves.ts';
import { childOf, parentOf } from '../files/paths.ts';
import { StalePath } from '../messages/files.ts';
import { commitsStay } from '../messages/git-drafts.ts';
import * as say from '../messages/undo.ts';
import { savedName } from '../policy/protected.ts';
import type { Project } from '../project/project.ts';
import {
  branchMovedBy,
  changesetsOf,
  type JournalRow,
  lastApplied,
  loadChanges,
  setChangesetState,
} from '../store/changesets.ts';
import { appendLog } from '../store/log.ts';
import { taskTree } from '../store/tasks.ts';
import { apply, lockAndRecover, recover } from './journal.ts';

/** Names one call's changes, or a task's with all below it. With neither, it means the last changeset. */
export interface UndoTarget {
  readonly id?: string;
  readonly task?: string;
}

export interface UndoPlan {
  readonly rows: readonly JournalRow[];
  /** Names the task that the undo is logged under. */
  readonly task?: string | null;
  /** Lists what undoing would do. */
  readonly changes: Changeset;
  /** Lists the paths that it leaves, as they were changed since. */
  readonly skipped: readonly string[];
  /** Takes back the commits of a landing. */
  readonly branch?: BranchSwitch;
}

const DEFAULT_MEMORY = 3_600_000;

function rowsFor({ store }: Project, { id, task }: UndoTarget): JournalRow[] {
  if (id !== undefined) return changesetsOf(store, 'id', id);
  if (task !== undefined) return taskTree(store, task).flatMap((member) => changesetsOf(store, 'task', member.id));
  return [lastApplied(store) ?? []].flat();
}

/** Makes the changes from what the rows left to what they found. `clashes` gains each path changed in between. */
function reversed({ store }: Project, rows: readonly JournalRow[], clashes: Set<string>): Changeset {
  const back = new Map<string, FileChange>();
  for (const { serial } of rows) {
    for (const { path, before, after } of loadChanges(store, serial)) {
      const earlier = back.get(path);
      if (earlier && !sameEntry(earlier.before, before)) clashes.add(path);
      back.set(path, { path, before: after, after: earlier ? earlier.after : before });
    }
  }
  return [...back.values()];
}

/** Names these rows to `duckgate undo`. Those of several calls are a task's. */
const targetOf = (rows: readonly JournalRow[], task: UndoPlan['task']) =>
  rows.every(({ id }) => id === rows[0]?.id) ? `${rows[0]?.id}` : `--task ${task}`;

function planFor(project: Project, rows: readonly JournalRow[], skipChanged: boolean, task?: string): UndoPlan {
  const clashes = new Set<string>();
  const all = reversed(project, rows, clashes);
  const files = tellingApart({ root: project.root }, pathsOf(all));
  const isOutOfSight = closedAmong(files, all);
  for (const { path } of all) if (!isOutOfSight(path)) requireOpenWay(files, path);
  // What is already as it should be is passed over.
  const due = all.filter(({ path, before, after }) =>
    isOutOfSight(path)
      ? !sameEntry(before, after)
      : !holds(files, path, after) && (clashes.has(path) || !sameEntry(before, after)),
  );
  const byPath = new Map(due.map((change) => [change.path, change]));

  /** Finds the outermost thing on the way to `path` that is no folder, and will not become one. */
  const obstacleTo = (path: string): string | undefined => {
    const folder = parentOf(path);
    if (folder === '') return undefined;
    const planned = byPath.get(folder);
    const becomesFolder = planned && isFolder(planned.after) && !isClash(planned);
    return (
      obstacleTo(folder) ?? (!becomesFolder && statsInside(files, folder)?.isDirectory() === false ? folder : undefined)
    );
  };
  const isClash = ({ path, before, after }: FileChange): boolean =>
    clashes.has(path) ||
    (!isOutOfSight(path) && (!holds(files, path, before) || (after !== null && obstacleTo(path) !== undefined)));

  const clashing = new Set(due.filter(isClash));
  const unchanged = due.filter((change) => !clashing.has(change));
  const possible = sparingOccupiedFolders(files, unchanged);
  // A file cannot come back in the place of a folder that keeps something of the person's.
  const removed = new Set(possible.flatMap(({ path, after }) => (after ? [] : path)));
  const isBlocked = ({ path, before, after }: FileChange) =>
    isFolder(before) && !isFolder(after) && !isOutOfSight(path) && holdsOthers(files, path, removed);
  const skipped = [...clashing, ...possible.filter(isBlocked)];
  const paths = pathsOf(skipped);
  if (paths.length > 0 && !skipChanged) throw new Problem('stale', say.changedSince(paths, targetOf(rows, task)));
  const saved = skipped.flatMap(({ path, after }, index): FileChange[] => {
    const name = savedName(basename(path), `${rows[0]?.id}-${index}`);
    return after && !isFolder(after)
      ? [{ path: childOf(parentOf(obstacleTo(path) ?? path), name), before: null, after }]
      : [];
  });
  return { rows, changes: [...possible.filter((change) => !isBlocked(change)), ...saved], skipped: paths };
}

/**
 * Works out an undo, and changes nothing. Throws a `Problem` if there is nothing to undo, or a file has changed since.
 * With `skipChanged` such a file is left as it is, and its old content is saved beside it.
 */
export async function planUndo(project: Project, target: UndoTarget, { skipChanged = false } = {}): Promise<UndoPlan> {
  await recover(project);
  const rows = rowsFor(project, target)
    .filter(({ state }) => state === 'applied')
    .sort((a, b) => a.serial - b.serial);
  const named = target.id ?? target.task;
  if (rows.length === 0) throw new Problem('nothing_to_undo', named ? say.nothingToUndoFor(named) : say.nothingToUndo);
  const plan = planFor(project, rows, skipChanged, target.task);
  const hasCommits = rows.some(({ serial }) => branchMovedBy(project.store, serial));
  const branch = hasCommits ? await (await import('./undo-commits.ts')).moveBack(project, rows) : undefined;
  if (hasCommits && !branch && plan.changes.length + plan.skipped.length === 0) throw new Problem('stale', commitsStay);
  return { ...plan, branch, task: target.task ?? rows[0]?.task };
}

/**
 * Carries out exactly what was previewed. It is the person's own act: no agent has a tool that leads here.
 * Returns what `apply` does.
 */
export async function undo(project: Project, { rows, task, changes, skipped, branch }: UndoPlan): Promise<string[]> {
  const { store } = project;
  const files = changedFiles(changes);
  const entry = {
    id: newId(),
    role: 'person',
    task,
    tool: 'undo',
    subject: pathsOf(files).slice(0, 20).join(', '),
    undoes: [...new Set(rows.map(({ id }) => id))],
    skipped: skipped.length > 0 ? skipped : undefined,
  };
  const memory = project.accepted()?.data.approval.remember_denials ?? DEFAULT_MEMORY;
  let hasBegun = false;
  const begin = () => {
    for (const { id, serial } of rows) {
      const isApplied = changesetsOf(store, 'id', id).some((row) => row.serial === serial && row.state === 'applied');
      if (!isApplied) throw new Problem('nothing_to_undo', say.nothingToUndoFor(id));
    }
    appendLog(store, { ...entry, status: 'started' });
    hasBegun = true;
  };
  const complete = (serial: number) => {
    setChangesetState(store, serial, 'undoing');
    for (const row of rows) setChangesetState(store, row.serial, 'undone');
    const denialKeys = fileKeys(files).map(({ subject, label }) => ({ subject, label, effects: [] }));
    const [last] = rows.slice(-1);
    remember(store, { id: last?.id ?? entry.id, task: last?.task ?? null, comment: null }, denialKeys, memory);
    appendLog(store, { ...entry, ...changesForLog(pairMoves(changes)), status: 'done' });
  };

  const release = await lockAndRecover(project);
  try {
    return await apply(project, { id: entry.id, task: null, begin, complete }, { changes, copies: [], branch });
  } catch (error) {
    if (hasBegun)
      appendLog(store, { ...entry, status: 'failed', code: error instanceof Problem ? error.code : undefined });
    throw error instanceof StalePath
      ? new Problem('stale', say.changedSince([error.path], targetOf(rows, task)))
      : error;
  } finally {
    release();
  }
}
