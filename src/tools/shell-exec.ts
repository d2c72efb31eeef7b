import * as z from 'zod';
import { defineTool, listing, purpose } from '../gate/define-tool.ts';
import type { Permissions } from '../policy/permissions.ts';
import { prepareCommand } from '../steps/shell/prepare.ts';

function description(permissions: Permissions | undefined): string {
  const allowed = permissions?.commandSources;
  const denied = permissions?.deniedCommands.map(({ source }) => source);
  const syntax = allowed?.includes('*')
    ? ' Any bash is allowed.'
    : ' A trailing * allows further words. Pipes, &&, cd, redirections and filters such as tail or grep are fine; variables and substitutions are not.';
  const { domains, localPorts, publishPorts, gitHistory } = permissions?.sandbox ?? {};
  const staging =
    permissions?.policy.data.sandbox === 'off'
      ? ''
      : ' It runs in a sandbox. It reaches only the hosts and ports listed here, and those that its own rule gives when it is the only command of the line. Files that it changes are judged like edits.';
  const git = gitHistory
    ? permissions?.policy.data.mode === 'draft'
      ? " Git works here as usual, in a private repository whose commits land with submit. The person's branches are person/*. To fetch or push, use the git tool."
      : ' Git commands that only look or change files work here; to commit, switch or push, use the git tool.'
    : ' Use the git tool for git.';
  return (
    `Runs a bash command line, and returns its output and exit code.${staging}${git}` +
    listing('Allowed', allowed) +
    syntax +
    listing('Never', denied) +
    listing('Hosts', domains) +
    listing("Ports of the person's localhost", localPorts?.map(String)) +
    listing("A job's ports that the person can open", publishPorts?.map(String))
  );
}

export const canRun = (permissions: Permissions) => permissions.entries('shell_exec').length > 0;

/** Runs a bash line for the agent, and waits for it or leaves it running as a job. */
export const shellExec = defineTool({
  name: 'shell_exec',
  schema: {
    command: z.string().min(1),
    cwd: z.string().optional().describe('The folder to start in. The default is the project root.'),
    timeout: z
      .number()
      .positive()
      .optional()
      .describe("Seconds after which it is stopped. The policy's limit is the default, and the most."),
    background: z
      .boolean()
      .optional()
      .describe(
        'For a server or a watcher: returns a job_id at once. Later commands reach it on localhost, unless they have the whole network.',
      ),
    purpose,
  },
  offeredTo: canRun,
  description,

  prepare: (wish, context) => prepareCommand({ ...wish, byAgent: true }, context),

  async perform(permit, context) {
    if (permit.plan.sandbox.background) return (await import('../steps/shell/job.ts')).Job.start(permit, context);
    return (await import('../steps/shell/run.ts')).runCommand(permit, context);
  },
});
