import * as z from 'zod';
import { Problem } from '../base/problem.ts';
import { lines } from '../base/text.ts';
import { notYours, nowOnTask } from '../messages/tasks.ts';
import { requireTask, takeTask } from '../tasks/tasks.ts';
import { bookkeeping } from './bookkeeping.ts';
import { defineTool } from './define.ts';
import { taskText } from './task-text.ts';

export const taskAccept = defineTool({
  name: 'task_accept',
  offeredTo: ({ role }) => role !== 'root_planner',
  description: () =>
    'Takes a task that was handed to your role, and shows its goal and limits. task_status lists the open ones.',
  schema: { id: z.string().min(1).max(40) },

  prepare({ id }, { store, session }) {
    const { receiver } = requireTask(store, id);
    if (receiver !== session.role) throw new Problem('not_allowed', notYours(id, receiver));
    return bookkeeping(id, id);
  },

  async perform({ plan: id }, { store, session }) {
    const found = requireTask(store, id);
    const task = session.canReturnTo(found) ? found : await store.transactionWhenFree(() => takeTask(store, id));
    session.take(id);
    return { text: lines(nowOnTask(id), taskText(store, task)), task_id: id };
  },
});
