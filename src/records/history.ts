import { changesetsOf, type JournalRow } from '../store/changesets.ts';
import { type LogRow, readWork } from '../store/log.ts';
import type { StoreReader } from '../store/store.ts';
import { type Report, type Task, tasksOfDraft, taskTree } from '../store/tasks.ts';
import { Fates, type FileFate } from './fates.ts';

/** Gathers all that the store holds of what a task and its subtasks did. Each list is oldest first. */
export interface History {
  readonly task: string;
  /** Lists its own id, and those of all below it. */
  readonly ids: readonly string[];
  readonly journal: readonly JournalRow[];
  /** Says how each call ended, apart from reads. */
  readonly calls: readonly LogRow[];
  /** Says what became of the changes that those calls made in drafts. */
  readonly fates: readonly FileFate[];
}

export const taskAndSubtasks = (store: StoreReader, task: string) => [
  task,
  ...taskTree(store, task)
    .slice(1)
    .map(({ id }) => id),
];

export function historyOf(store: StoreReader, task: string): History {
  const ids = taskAndSubtasks(store, task);
  // A task that its agent went on to propose for itself is no subtask, but changes the same draft.
  const sharing = tasksOfDraft(store, task).map(({ id }) => id);
  const calls = readWork(store, [task, ...sharing]).filter((row) => ids.includes(row.task ?? '') || row.draft === task);
  const journal = ids.flatMap((id) => changesetsOf(store, 'task', id)).sort((a, b) => a.serial - b.serial);
  const fates = new Fates(store);
  return { task, ids, journal, calls, fates: calls.flatMap((row) => fates.ofCall(row)) };
}

/** Tells whether a call changed what the agent sees. A landing does only if the person dropped something. */
const changesFiles = ({ tool, files, dropped }: LogRow) => Boolean(tool === 'submit' ? dropped : files);

/** Tells whether the files that `seenBy` worked on have changed since a row of the log, by anything in this history. */
export function changedSince(history: History, seq: number, seenBy: string | null | undefined): boolean {
  const { journal, calls, fates } = history;
  const cameLater = ({ state, task, seq: since }: JournalRow) =>
    (state === 'undone' || (state === 'merged' && task !== seenBy)) && since !== null && since >= seq;
  const isTakenBack = fates.some(({ takenBack = 0 }) => takenBack > seq);
  return (calls.findLast(changesFiles)?.seq ?? 0) > seq || journal.some(cameLater) || isTakenBack;
}

/** Returns the checks of a task's report. One that ran before the last change in `history` is `outdated`. */
export function checksOf({ id, report }: Task, history: History): Report['acceptance'] {
  const row = history.calls.findLast(
    ({ task, tool, acceptance }) => task === id && tool === 'task_report' && acceptance,
  );
  const isOutdated = changedSince(history, row?.seq ?? 0, id);
  return (report?.acceptance ?? []).map((check) =>
    isOutdated && check.status === 'done' ? { ...check, status: 'outdated' } : check,
  );
}

export const reportOf = (task: Task, history: History): Report | null =>
  task.report && { ...task.report, acceptance: checksOf(task, history) };

/** Lists the connections that these rows' commands tried. A job's are logged under the call that started it. */
export function connectionsOf(store: StoreReader, rows: readonly LogRow[]): LogRow[] {
  const runs = rows.filter(({ tool }) => ['shell_exec', 'job', 'task_report'].includes(tool));
  const ids = new Set(runs.flatMap(({ id, command }) => [id, command ?? id]));
  const tasks = [...new Set(runs.flatMap(({ task }) => task ?? []))];
  return readWork(store, tasks).filter(({ tool, command }) => tool === 'connect' && ids.has(command ?? ''));
}
