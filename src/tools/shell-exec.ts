import * as z from 'zod';
import { commandKeys } from '../approvals/refusals.ts';
import { Problem } from '../base/problem.ts';
import { type PrepareContext, PrepareError } from '../gate/action.ts';
import { defineTool, listing, purpose } from '../gate/define-tool.ts';
import * as say from '../messages/running.ts';
import { commandTerms } from '../policy/command-terms.ts';
import type { CommandEffect, Confinement } from '../policy/effects.ts';
import type { Permissions } from '../policy/permissions.ts';
import type { Backend } from '../sandbox/launch.ts';
import type { SandboxPlan } from '../sandbox/plan.ts';
import type { CommandLine } from '../shell/line.ts';
import { parseCommandLine } from '../shell/parse.ts';
import { requireRoomForJob } from '../steps/shell/jobs.ts';
import { type Evidence, evidenceFrom } from '../steps/shell/test-evidence.ts';
import type { WorkspaceReader } from '../workspace/workspace.ts';

export interface CommandPlan {
  readonly effect: CommandEffect;
  readonly sandbox: SandboxPlan;
  readonly evidence: Evidence;
}

async function findSandbox({
  workspace,
  auth,
}: PrepareContext): Promise<{ confinement: Confinement; backend?: Backend }> {
  if (auth.policy.settings.sandbox === 'off') return { confinement: { state: 'off' } };
  const { backend, advice, summary } = await workspace.findSandbox();
  if (backend === 'none') return { confinement: { state: 'missing', howToGet: advice ?? summary } };
  return { confinement: { state: 'confined' }, backend };
}

function placesOf(workspace: WorkspaceReader, line: CommandLine, folder: string) {
  const cwd = workspace.resolve(folder);
  const place = (path: string) => workspace.resolve(path, { from: cwd.real ?? '' });
  return {
    cwd,
    folders: line.folders.map(place),
    redirections: line.redirections.map(({ access, path }) => ({ access, place: place(path) })),
  };
}

function description(permissions: Permissions | undefined): string {
  const allowed = permissions?.commands.map(({ source }) => source);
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
    ? ' Git commands that only look or change files work here; to commit, switch or push, use the git tool.'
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

export const shellExec = defineTool({
  name: 'shell_exec',
  schema: {
    command: z.string().min(1),
    cwd: z.string().optional().describe('The folder to start in. The default is the project root.'),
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

  async prepare({ command, cwd = '', background = false }, context) {
    const { workspace, auth, session } = context;
    const line = parseCommandLine(command);
    const { confinement, backend } = await findSandbox(context);
    const places = placesOf(workspace, line, cwd);
    const effect: CommandEffect = { kind: 'command', line, confinement, ...places };
    if (!places.cwd.isFolder)
      throw new PrepareError(new Problem('not_found', say.noSuchFolder(places.cwd.label)), [effect]);

    const terms = commandTerms(auth, effect);
    const start = {
      backend,
      script: line.script,
      cwd: places.cwd.real ?? '',
      background,
      online: terms.domains.length > 0,
    };
    let sandbox: SandboxPlan;
    try {
      sandbox = await workspace.planCommand(start, terms);
      if (background) requireRoomForJob(session);
    } catch (error) {
      throw error instanceof Problem ? new PrepareError(error, [effect]) : error;
    }
    // A job's files change under it, so its exit code says nothing about any one state of them.
    const evidence = background ? { commands: [] } : evidenceFrom(auth.policy.settings, effect);
    const plan: CommandPlan = { effect, sandbox, evidence };
    const offers = terms.fresh ? (await import('../steps/shell/offer.ts')).unreviewedOffers(context) : undefined;
    return {
      effects: [effect],
      plan,
      subject: command,
      denialKeys: commandKeys(line),
      async describe() {
        const description = await (await import('../steps/shell/describe.ts')).describeCommand(
          plan,
          workspace.draft !== undefined,
        );
        return { ...description, risks: [...(offers?.risks ?? []), ...description.risks] };
      },
      verify() {
        const destinations = ({ cwd, folders, redirections }: typeof places) =>
          JSON.stringify([cwd, ...folders, ...redirections.map(({ place }) => place)].map(({ real }) => real));
        const moved = destinations(placesOf(workspace, line, cwd)) !== destinations(places);
        if (moved) throw new Problem('stale', say.groundShifted);
        offers?.verify();
      },
    };
  },

  async perform(permit, context) {
    if (permit.plan.sandbox.background) return (await import('../steps/shell/job.ts')).Job.start(permit, context);
    return (await import('../steps/shell/run.ts')).runCommand(permit, context);
  },
});
