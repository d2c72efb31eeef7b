import { withReach } from '../approvals/grants.ts';
import { Problem } from '../base/problem.ts';
import { grantTask } from '../messages/outcomes.ts';
import * as say from '../messages/tasks.ts';
import { EffectivePolicy } from '../policy/effective.ts';
import { isPlanner } from '../policy/names.ts';
import type { Policy } from '../policy/parse.ts';
import { checkPattern } from '../policy/patterns.ts';
import { permissionsOf, roleNames } from '../policy/permissions.ts';
import type { Grant } from '../store/grants.ts';
import type { Store, StoreReader } from '../store/store.ts';
import {
  type Brief,
  findTask,
  holdTask,
  isRunning,
  type Task,
  type TaskState,
  taskChain,
  taskTree,
  updateTask,
} from '../store/tasks.ts';
import type { WorkspaceReader } from '../workspace/workspace.ts';
import { limitsOf } from './agent-session.ts';

export const PERSON = 'person';

/** Returns the brief with its paths from the root. Throws a `Problem` if a pattern or a command cannot be used. */
export function checkedBrief(workspace: Pick<WorkspaceReader, 'relative'>, brief: Brief): Brief {
  const paths = brief.paths?.map((path) => {
    const inside = workspace.relative(path);
    return inside === null ? path : inside || '**';
  });
  for (const path of paths ?? []) checkPattern(path);
  limitsOf({ id: '', brief: { ...brief, paths } });
  return { ...brief, paths };
}

export function requireTask(store: StoreReader, id: string): Task {
  const task = findTask(store, id);
  if (!task?.sender) throw new Problem('not_found', say.noSuchTask(id.slice(0, 40)));
  return task;
}

export function requireState(task: Task, needed: TaskState): void {
  if (task.state !== needed) throw new Problem('task_state', say.wrongState(task.id, task.state, needed));
}

/** Takes a task, once, and only while all above it still run. */
export function takeTask(store: Store, id: string): Task {
  return store.transaction(() => {
    requireState(requireTask(store, id), 'open');
    for (const above of taskChain(store, id).slice(1)) requireState(above, 'active');
    updateTask(store, id, { state: 'active' });
    holdTask(store, id, store.presence.owner);
    return requireTask(store, id);
  });
}

/** Ends a task. Whatever still runs below it is closed. */
export function endTask(store: Store, id: string, state: 'accepted' | 'closed', comment?: string): void {
  store.transaction(() => {
    for (const task of taskTree(store, id).filter(isRunning)) {
      updateTask(store, task.id, task.id === id ? { state, comment } : { state: 'closed' });
    }
  });
}

export function reviewTask(store: Store, id: string, accept: boolean, comment?: string): void {
  store.transaction(() => {
    requireState(requireTask(store, id), 'reported');
    if (accept) endTask(store, id, 'accepted', comment);
    else updateTask(store, id, { state: 'active', comment });
  });
}

/** Returns what `a` grants on a handoff. It reaches no further than the task itself. */
export function wholeTask(task: string, brief: Brief, policy: Policy, receiver: string): Grant {
  const parts = (['writes', 'confined', 'subtasks'] as const).map((kind) => ({ kind, scope: '' }));
  // A planner's commands are run by the workers below it.
  const runner = isPlanner(receiver) || !roleNames(policy.data).includes(receiver) ? 'worker' : receiver;
  return withReach(
    { task, label: grantTask(brief.paths ?? []), parts },
    new EffectivePolicy(permissionsOf(policy, runner)),
  );
}
