import * as z from 'zod';
import { defineToolOfSteps } from '../gate/define-tool.ts';
import { canWrite } from '../steps/operations.ts';
import { canRun } from './shell-exec.ts';

/** Runs the project's checks on a draft, and puts it before the person for review. */
export const submit = defineToolOfSteps(
  {
    name: 'submit',
    needsDraft: true,
    offeredTo: (permissions) => canWrite(permissions) || canRun(permissions),
    description: () =>
      "Runs the project's checks, asks the person to review your draft, and applies it on a yes, with your commits. Until then, none of your changes has reached them. Call it once, when the task is finished.",
    schema: {
      summary: z.string().trim().min(1).max(10_000).describe("What you changed and why, in the person's language."),
      message: z
        .string()
        .trim()
        .min(1)
        .max(60_000)
        .optional()
        .describe('Commits what is uncommitted, with this message.'),
      despite_checks: z
        .boolean()
        .optional()
        .describe('Asks the person though a check fails. They are shown its output.'),
      include: z
        .array(z.string().min(1))
        .max(100)
        .optional()
        .describe(
          "Paths that must land though they would not: ignored files that commands made, or reverts of the person's uncommitted work.",
        ),
      branch: z
        .string()
        .min(1)
        .max(250)
        .optional()
        .describe("Puts the commits on this new branch, and leaves the person's files as they are."),
      push: z.boolean().optional().describe('Pushes the branch, with the same yes.'),
      pull_request: z
        .strictObject({ title: z.string().trim().min(1).max(250), body: z.string().max(60_000) })
        .optional()
        .describe('Pushes, and opens this pull request, with the same yes.'),
    },
  },
  async (args, project) => (await import('../review/submit-step.ts')).submitStep(project, args),
);
