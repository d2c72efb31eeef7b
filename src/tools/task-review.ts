import * as z from 'zod';
import { denied } from '../messages/outcomes.ts';
import { notYours, reviewed } from '../messages/tasks.ts';
import { isPlanner } from '../policy/names.ts';
import { requireTask, reviewTask } from '../tasks/tasks.ts';
import { bookkeeping } from './bookkeeping.ts';
import { defineTool } from './define.ts';

export const taskReview = defineTool({
  name: 'task_review',
  offeredTo: ({ role }) => isPlanner(role),
  description: () =>
    'Accepts the report of a task that you handed off, or sends it back. Read it first with task_status, and trust what the gate saw over what the worker claims.',
  schema: {
    id: z.string().min(1).max(40),
    accept: z.boolean(),
    comment: z.string().max(10_000).optional().describe('What to mend, when you send it back.'),
  },

  prepare: (review) => bookkeeping(review.id, review),

  perform({ plan: { id, accept, comment } }, { project: { store }, session }) {
    const { sender } = requireTask(store, id);
    if (sender !== session.role)
      return { status: 'denied', code: 'not_allowed', text: denied(notYours(id, sender ?? ''), undefined) };
    reviewTask(store, id, accept, comment);
    return { text: reviewed(id, accept), task_id: id, logged: { accept } };
  },
});
