import { sha256 } from '../../base/ids.ts';
import { maskedJson } from '../../base/secrets.ts';
import { isPlanner } from '../../policy/names.ts';
import type { Project } from '../../project/project.ts';
import { type FileRecord, PLACES, type Place, spansIn, versionIn } from '../../records/changes.ts';
import { historyOf } from '../../records/history.ts';
import { type Diff, diffOf } from '../../records/masked-diff.ts';
import { changesetOf } from '../../records/spans.ts';
import { policiesOf, type TaskRecord, taskRecord } from '../../records/task-record.ts';
import { draftRows } from '../../store/drafts.ts';
import { jobOutput, type RunningJob, runningJobs } from '../../store/jobs.ts';
import type { StoreReader } from '../../store/store.ts';
import { isRunning, latestTasks, type Task } from '../../store/tasks.ts';

const MOST_FILES = 12;

export interface JobView extends RunningJob {
  /** Holds the end of its output, masked. */
  readonly output: string;
}

/** Lists the first files in one place, with the totals of all of them. */
export interface FileList {
  readonly place: Place;
  readonly files: readonly FileRecord[];
  readonly count: number;
  readonly added: number;
  readonly removed: number;
}

export interface TaskNode extends Omit<Task, 'owner' | 'holder'>, Omit<TaskRecord, 'changes'> {
  readonly running: boolean;
  /** Counts the files in `changes`. One that is in two places counts once. */
  readonly fileCount: number;
  /** Says that it has a draft of its own that the inbox lists. */
  readonly hasDraft: boolean;
  /** Has a list for each place that has any. */
  readonly changes: readonly FileList[];
  /** Changes whenever one of its diffs does. */
  readonly version: string;
  readonly jobs: readonly JobView[];
  readonly children: readonly TaskNode[];
}

export const jobViews = (store: StoreReader): JobView[] =>
  runningJobs(store).map((job) => ({ ...job, output: jobOutput(store, job.id) }));

function listsOf(changes: TaskRecord['changes']): FileList[] {
  return PLACES.flatMap((place) => {
    const files = changes[place];
    const total = (key: 'added' | 'removed') => files.reduce((sum, file) => sum + file[key], 0);
    const totals = { count: files.length, added: total('added'), removed: total('removed') };
    return files.length > 0 ? { place, files: files.slice(0, MOST_FILES), ...totals } : [];
  });
}

/** Returns the tasks that still run or hold a draft, then the latest `mostEnded` others, each with all below it. */
export function taskForest(project: Project, mostEnded: number): TaskNode[] {
  const { store } = project;
  const policies = policiesOf(project);
  const jobs = jobViews(store);
  const drafts = new Set(draftRows(store).map(({ id }) => id));
  const tasks = latestTasks(store, -1, { implicit: true });

  function nodeOf(whole: Task): TaskNode {
    const { owner: _, holder: __, ...task } = whole;
    const history = historyOf(store, task.id);
    const { report, changes, ...record } = taskRecord(store, whole, policies, history);
    const children = tasks.filter(({ parent }) => parent === task.id).reverse();
    return {
      // What agents wrote is kept as they wrote it. The rest comes from the log, and is masked already.
      ...(JSON.parse(maskedJson({ ...task, report })) as typeof task),
      ...record,
      running: isRunning(task),
      changes: listsOf(changes),
      fileCount: new Set(PLACES.flatMap((place) => changes[place].map(({ path }) => path))).size,
      hasDraft: drafts.has(task.id),
      version: sha256(PLACES.map((place) => versionIn(store, history, place)).join(' ')),
      jobs: jobs.filter((job) => job.task === task.id),
      children: children.map(nodeOf),
    };
  }

  const isCurrent = (task: Task) => isRunning(task) || drafts.has(task.id);
  // All that a planner does outside a task is to hand one off, and that has its own card.
  const tops = tasks.filter(
    ({ parent, sender, receiver }) => parent === null && !(sender === null && isPlanner(receiver)),
  );
  return [...tops.filter(isCurrent), ...tops.filter((task) => !isCurrent(task)).slice(0, mostEnded)].map(nodeOf);
}

export function taskDiff({ store }: Project, task: string, place: Place, reveal: boolean): Diff {
  return diffOf(spansIn(store, historyOf(store, task), place).map(changesetOf), reveal);
}
