import * as z from 'zod';
import { defineTool, purpose } from '../gate/define-tool.ts';

const load = () => import('../steps/git/pull-request.ts');

/** Opens a pull request from a branch that has been pushed. */
export const prCreate = defineTool({
  name: 'pr_create',
  offeredTo: (permissions) => permissions.entries('pr_create').length > 0,
  description: () =>
    'Opens a pull request from the current branch, on GitHub or Gitea. Push the branch first. If one is open already, you get its address.',
  schema: {
    title: z.string().trim().min(1).max(250),
    body: z.string().max(60_000).describe('Markdown.'),
    base: z.string().max(250).optional().describe("The branch to merge into. The default is the repository's."),
    branch: z.string().max(250).optional().describe('A branch that `submit` made, in place of the current one.'),
    draft: z.boolean().optional(),
    purpose,
  },
  prepare: async (args, context) => (await load()).preparePullRequest(args, context),
  perform: async (permit) => (await load()).performPullRequest(permit),
});
