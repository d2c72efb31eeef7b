import { attempt } from '../base/problem.ts';
import { budgetedTasks } from '../policy/effects.ts';
import { isPlanner } from '../policy/names.ts';
import type { Policy } from '../policy/parse.ts';
import { permissionsOf } from '../policy/permissions.ts';
import type { StoreReader } from '../store/store.ts';
import { filesChanged } from '../store/task-files.ts';
import { isOwn, taskChain } from '../store/tasks.ts';

interface FileLimit {
  /** Says whose budget it is: the task's own, or that of one above it. */
  readonly task: string;
  /** Can pass `most`, as a task that a worker proposed for itself counts here too, on a budget of its own. */
  readonly used: number;
  readonly most: number;
  readonly left: number;
}

export interface Budget {
  /** Holds the limit on a task's files that will deny first. */
  readonly files?: FileLimit;
  /** Limits the lines in each file. */
  readonly lines?: number;
}

/** Works out a task's budget. `policies` are the versions in force: both an accepted and an edited one bind. */
export function budgetOf(store: StoreReader, id: string, role: string, policies: readonly Policy[]): Budget {
  // A planner's budget is spent by the workers below it.
  const spender = isPlanner(role) ? 'worker' : role;
  const versions = policies.flatMap((policy) => attempt(() => permissionsOf(policy, spender)) ?? []);
  const tasks = budgetedTasks({
    tasks: taskChain(store, id).map((task) => ({
      id: task.id,
      maxFiles: task.brief.max_files,
      renewsBudget: isOwn(task),
    })),
  });
  const ofPolicy = versions.map(({ maxFiles }) => ({ id: tasks.at(-1)?.id ?? id, maxFiles: maxFiles?.most }));
  const limits = [...tasks, ...ofPolicy].flatMap(({ id: task, maxFiles: most }) => {
    const used = filesChanged(store, task);
    return most === undefined ? [] : { task, used, most, left: Math.max(0, most - used) };
  });
  const lines = versions.flatMap(({ maxLines }) => maxLines?.most ?? []);
  return { files: limits.sort((a, b) => a.left - b.left)[0], lines: lines.length > 0 ? Math.min(...lines) : undefined };
}
