import * as z from 'zod';
import { Problem } from '../base/problem.ts';
import { defineToolOfSteps } from '../gate/define-tool.ts';
import type { Step } from '../gate/tool.ts';
import { notYours, reviewed } from '../messages/tasks.ts';
import { isPlanner } from '../policy/names.ts';
import { bookkeeping } from '../steps/bookkeeping.ts';
import { requireTask, reviewTask } from '../tasks/tasks.ts';

/** Accepts the report of a subtask, or sends it back. */
export const taskReview = defineToolOfSteps(
  {
    name: 'task_review',
    offeredTo: ({ role }) => isPlanner(role),
    description: () =>
      'Accepts the report of a task that you handed off, or sends it back. Read it first with task_status, and trust what the gate saw over what the worker claims.',
    schema: {
      id: z.string().min(1).max(40),
      accept: z.boolean(),
      comment: z.string().max(10_000).optional().describe('What to mend, when you send it back.'),
    },
  },
  (review, project) =>
    ({
      prepare({ store, session }) {
        const { sender } = requireTask(store, review.id);
        if (sender !== session.role) throw new Problem('not_allowed', notYours(review.id, sender ?? ''));
        return { ...bookkeeping(review.id, review), logged: { accept: review.accept } };
      },

      async perform({ plan: { id, accept, comment } }, { store, mayQuote }) {
        const record = () => reviewTask(store, id, accept, comment);
        if (accept) await (await import('../draft/whole.ts')).landInParent(project, id, mayQuote, record);
        else await store.transactionWhenFree(record);
        return { text: reviewed(id, accept), task_id: id, logged: { accept } };
      },
    }) satisfies Step<typeof review>,
);
