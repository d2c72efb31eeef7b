import * as z from 'zod';
import { Problem } from '../base/problem.ts';
import { lines } from '../base/text.ts';
import { defineToolOfSteps } from '../gate/define-tool.ts';
import type { Step } from '../gate/tool.ts';
import { noSuchTask, notYours, nowOnTask } from '../messages/tasks.ts';
import { policiesOf } from '../records/task-record.ts';
import { bookkeeping } from '../steps/bookkeeping.ts';
import { taskText } from '../steps/task-text.ts';
import type { StoreReader } from '../store/store.ts';
import { findTask, isOwn, type Task } from '../store/tasks.ts';
import { takeUp } from '../tasks/resume.ts';
import { takeTask } from '../tasks/tasks.ts';

/** Finds the task to take up. One that a worker proposed for itself comes with the one that it went on from. */
function taskNamed(store: StoreReader, id: string): Task {
  const task = findTask(store, id);
  if (!task) throw new Problem('not_found', noSuchTask(id));
  return isOwn(task) ? taskNamed(store, task.parent ?? task.origin ?? '') : task;
}

/** Takes a task that was handed to the role, or one that an earlier agent left. */
export const taskAccept = defineToolOfSteps(
  {
    name: 'task_accept',
    offeredTo: ({ role }) => role !== 'root_planner',
    description: () =>
      'Takes a task that was handed to your role, and shows its goal and limits. After a restart, it takes up the task that you were on. task_status lists both kinds.',
    schema: { id: z.string().min(1).max(40) },
  },
  ({ id }, project) =>
    ({
      prepare({ store, session }) {
        const { receiver } = taskNamed(store, id);
        if (receiver !== session.role) throw new Problem('not_allowed', notYours(id, receiver));
        return bookkeeping(id, id);
      },

      async perform({ plan: id }, { store, session }) {
        const news = await store.transactionWhenFree(() => {
          const task = taskNamed(store, id);
          // In draft mode the server has done so by itself.
          if (session.hasResumed(task.id)) return nowOnTask(session.taskId);
          const isBack = session.canReturnTo(task);
          const isLeft = task.sender === null || (task.state === 'active' && !session.hasTaken(task.id));
          if (isLeft) return takeUp(store, session, task);
          if (!isBack) takeTask(store, task.id);
          session.take(task.id);
          return nowOnTask(task.id);
        });
        const task = findTask(store, session.taskId);
        return { text: lines(news, task && taskText(store, task, policiesOf(project))), task_id: session.taskId };
      },
    }) satisfies Step<string>,
);
