import { maskedJson } from '../../base/secrets.ts';
import { isPlanner } from '../../policy/names.ts';
import { permissionsOf, roleNames } from '../../policy/permissions.ts';
import type { Project } from '../../project/project.ts';
import { type RunningJob, runningJobs } from '../../store/jobs.ts';
import { filesChanged } from '../../store/task-files.ts';
import { isRunning, latestTasks, type Task, taskChain, taskTree } from '../../store/tasks.ts';

const MOST_TASKS = 100;
// Each start of a server makes one, so those that have ended would soon bury the rest.
const MOST_ENDED_IMPLICIT = 5;

export interface TaskNode extends Omit<Task, 'owner'> {
  readonly running: boolean;
  /** Its subtasks' files count too. */
  readonly files: number;
  readonly mostFiles?: number;
  readonly mostLines?: number;
  readonly jobs: readonly RunningJob[];
  readonly children: readonly TaskNode[];
}

/** The latest tasks with all that belong to them. Those that still run come first. */
export function taskForest(project: Project): TaskNode[] {
  const { store } = project;
  const policy = project.accepted();
  const jobs = runningJobs(store);

  function nodeOf({ owner, ...task }: Task, family: readonly Task[], inherited: number): TaskNode {
    // A planner's budget is spent by the workers below it.
    const role = isPlanner(task.receiver) ? 'worker' : task.receiver;
    const limits = policy && roleNames(policy.data).includes(role) ? permissionsOf(policy, role) : undefined;
    const most = Math.min(inherited, task.brief.max_files ?? inherited, limits?.maxFiles?.most ?? inherited);
    return {
      ...task,
      running: isRunning(task),
      files: filesChanged(store, task.id),
      mostFiles: Number.isFinite(most) ? most : undefined,
      mostLines: limits?.maxLines?.most,
      jobs: jobs.filter((job) => job.task === task.id),
      children: family.filter(({ parent }) => parent === task.id).map((child) => nodeOf(child, family, most)),
    };
  }

  const implicit = latestTasks(store, MOST_TASKS, { implicit: true }).filter(({ sender }) => sender === null);
  const ended = implicit.filter((task) => !isRunning(task) && filesChanged(store, task.id) > 0);
  const tops = [
    ...latestTasks(store, MOST_TASKS).flatMap(({ id }) => taskChain(store, id).slice(-1)),
    ...implicit.filter((task) => isRunning(task) && !isPlanner(task.receiver)),
    ...ended.slice(0, MOST_ENDED_IMPLICIT),
  ];
  const forest = [...new Map(tops.map((task) => [task.id, task])).values()]
    .map((top) => nodeOf(top, taskTree(store, top.id), Number.POSITIVE_INFINITY))
    .sort((a, b) => Number(b.running) - Number(a.running) || b.created - a.created);
  return JSON.parse(maskedJson(forest));
}
