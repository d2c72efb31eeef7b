import * as z from 'zod';
import { lines } from '../base/text.ts';
import { denied } from '../messages/outcomes.ts';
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

  prepare: ({ id }) => bookkeeping(id, id),

  perform({ plan: id }, { project: { store }, session }) {
    const found = requireTask(store, id);
    const { receiver } = found;
    if (receiver !== session.role)
      return { status: 'denied', code: 'not_allowed', text: denied(notYours(id, receiver), undefined) };
    const task = session.canReturnTo(found) ? found : takeTask(store, id);
    session.take(id);
    return { text: lines(nowOnTask(id), taskText(store, task)), task_id: id };
  },
});
