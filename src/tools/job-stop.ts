import * as z from 'zod';
import { defineTool } from '../gate/define-tool.ts';
import { bookkeeping } from '../steps/bookkeeping.ts';
import { requireJob } from '../steps/shell/jobs.ts';
import { canRun } from './shell-exec.ts';

/** Ends a background job, whose changes are then judged like any command's. */
export const jobStop = defineTool({
  name: 'job_stop',
  offeredTo: canRun,
  description: () => 'Ends a background job, and gives its last output. Files that it changed are judged like edits.',
  schema: { id: z.string().min(1).max(40).describe('The job_id.') },
  prepare: ({ id }, { session }) => bookkeeping(id, requireJob(session, id)),
  perform: ({ plan }) => plan.stop(),
});
