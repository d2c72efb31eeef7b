import * as z from 'zod';
import { defineTool } from '../gate/define-tool.ts';
import { bookkeeping } from '../steps/bookkeeping.ts';
import { requireJob } from '../steps/shell/jobs.ts';
import { canRun } from './shell-exec.ts';

/** Gives what a background job has printed since the agent last looked. */
export const jobOutput = defineTool({
  name: 'job_output',
  readOnly: true,
  offeredTo: canRun,
  description: () => 'Gives what a background job has printed since you last looked, and says whether it still runs.',
  schema: {
    id: z.string().min(1).max(40).describe('The job_id.'),
    wait_for: z.string().min(1).max(1000).optional().describe('Waits up to 30 s for this text, or for the end.'),
  },
  prepare: ({ id, wait_for }, { session }) => bookkeeping(id, { job: requireJob(session, id), waitFor: wait_for }),
  perform: ({ plan, id }, context) => plan.job.read(plan.waitFor, id, context),
});
