import * as z from 'zod';
import { defineToolOfSteps, listing, purpose } from '../gate/define-tool.ts';
import type { Step } from '../gate/tool.ts';
import { gitProblems } from '../messages/git-problems.ts';
import { addsToBranch, allowedGitOperations, gitRisk, listedBranches } from '../policy/judge-services.ts';
import { GIT_OPERATIONS, type GitOperation } from '../policy/names.ts';
import type { Permissions } from '../policy/permissions.ts';
import type { GitArguments } from '../steps/git/common.ts';

const USES: Record<GitOperation, string> = {
  status: 'status: the branch and the changed files',
  diff: 'diff: the files on disk, new ones too, against ref (default HEAD)',
  log: 'log: recent commits up to ref',
  show: 'show: the message and the patch of the commit ref (default HEAD)',
  fetch: "fetch: learns remote's new commits, for refs such as origin/main",
  merge: 'merge: merges ref into the current branch; after conflicts, edit the files and commit',
  branch: 'branch: creates the branch at HEAD and switches to it, or switches to an existing one',
  commit: 'commit: commits paths (default: every changed file you may write) with message; no staging step is needed',
  push: 'push: sends the current branch, or a branch that submit made, to remote',
};

const FIELDS: Record<GitOperation, readonly string[]> = {
  status: ['paths'],
  diff: ['ref', 'paths'],
  log: ['ref', 'paths'],
  show: ['ref', 'paths'],
  fetch: ['remote'],
  merge: ['ref'],
  branch: ['branch'],
  commit: ['message', 'paths', 'branch'],
  push: ['remote', 'branch'],
};

const IN_A_DRAFT =
  ' In a draft, your commits, branches and merges are private and unasked; `submit` lands them, and can push and open a pull request with the same yes.';

function description(permissions: Permissions | undefined): string {
  const operations = permissions ? allowedGitOperations(permissions) : GIT_OPERATIONS;
  const protectedBranches = (permissions && listedBranches(permissions)) ?? ['main', 'master', "the remote's default"];
  const writes = operations.some(addsToBranch);
  return (
    `Uses git. Operations you may use:\n${operations.map((name) => `- ${USES[name]}\n`).join('')}` +
    'Those that change something need a purpose.' +
    (permissions?.policy.data.mode === 'draft' && writes ? IN_A_DRAFT : '') +
    listing('Protected branches', writes ? protectedBranches : [])
  );
}

async function stepFor(operation: GitOperation, args: GitArguments): Promise<Step<unknown>> {
  const { branch, message, ref } = args;
  if (operation === 'branch') {
    if (!branch) throw gitProblems.needsField(operation, 'branch');
    return (await import('../steps/git/branch.ts')).branchStep(branch);
  }
  if (operation === 'commit') {
    if (!message) throw gitProblems.needsField(operation, 'message');
    return (await import('../steps/git/commit.ts')).commitStep({ ...args, message });
  }
  if (operation === 'merge') {
    if (!ref) throw gitProblems.needsField(operation, 'ref');
    return (await import('../steps/git/merge.ts')).mergeStep(ref);
  }
  if (operation === 'fetch') return (await import('../steps/git/fetch.ts')).fetchStep(args);
  if (operation === 'push') return (await import('../steps/git/push.ts')).pushStep(args);
  return (await import('../steps/git/read.ts')).readStep(operation, args);
}

const name = z.string().max(250).optional();

const declaration = {
  name: 'git',
  offeredTo: (permissions: Permissions) => permissions.entries('git').length > 0,
  description,
  schema: {
    operation: z.enum(GIT_OPERATIONS),
    branch: name,
    message: z.string().trim().max(60_000).optional(),
    paths: z.array(z.string().min(1)).max(1_000).optional().describe('Files or folders, literally: no globs.'),
    remote: name.describe("A configured remote's name."),
    ref: name.describe('One commit: a branch, a tag, an id or HEAD~2.'),
    purpose: purpose.optional(),
  },
};

/** Sends each git operation down the route as its own step, on the person's repository or on a draft's. */
export const git = defineToolOfSteps(declaration, async ({ operation, purpose: why, ...fields }) => {
  // Models send empty values for what they leave out.
  const given = Object.entries(fields).filter(([, value]) => value && value.length > 0);
  const stray = given.find(([field]) => !FIELDS[operation].includes(field));
  if (stray) throw gitProblems.strayField(operation, stray[0]);
  const args = Object.fromEntries(given);
  const outside = await stepFor(operation, args);
  const { inCopyStep, runsInCopy } = await import('../steps/git/in-copy.ts');
  let step = outside;
  return {
    writes: (context) => outside.writes === true && !runsInCopy(context, operation),
    async prepare(context) {
      step = runsInCopy(context, operation) ? inCopyStep(operation, args) : outside;
      const action = await step.prepare(context);
      // This comes last, so that the agent is not sent to find a purpose for something that is refused anyway.
      if (!why && step === outside && gitRisk(operation) === 'high') throw gitProblems.needsField(operation, 'purpose');
      return action;
    },
    get perform() {
      return step.perform;
    },
  };
});
