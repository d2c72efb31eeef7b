import * as z from 'zod';
import { commandKeys } from '../approvals/refusals.ts';
import { Problem } from '../base/problem.ts';
import type { Description } from '../base/question.ts';
import { holdsSecret } from '../base/secrets.ts';
import { type PrepareContext, PrepareError } from '../gate/action.ts';
import * as say from '../messages/running.ts';
import { commandTerms } from '../policy/command-terms.ts';
import type { CommandEffect, Confinement } from '../policy/effects.ts';
import type { Permissions } from '../policy/permissions.ts';
import type { Backend } from '../sandbox/layer.ts';
import type { SandboxPlan } from '../sandbox/plan.ts';
import type { CommandLine } from '../shell/line.ts';
import { parseCommandLine } from '../shell/parse.ts';
import type { WorkspaceReader } from '../workspace/workspace.ts';
import { defineTool, listing, purpose } from './define.ts';
import { type Evidence, evidenceFrom } from './shell/test-evidence.ts';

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

async function describe({ effect, sandbox }: CommandPlan): Promise<Description> {
  const { line, cwd, confinement, redirections } = effect;
  const confined = confinement.state === 'confined';
  const network = confined && sandbox.network;
  const [outputs, claimed] = confined ? [sandbox.outputPaths, sandbox.writePaths] : [[], []];
  const written = [...new Set(redirections.flatMap(({ access, place }) => (access === 'write' ? place.label : [])))];
  const risks = [
    !confined && say.RISKS.unconfined,
    (await holdsSecret(line.source)) && say.RISKS.secret,
    network && say.RISKS.network,
    confined && say.RISKS.runsCode,
    written.length > 0 && say.writesInto(written),
    claimed.length > 0 && say.mayAlsoChange(claimed),
    outputs.length > 0 && say.outputsHaveNoUndo(outputs),
    confinement.state === 'missing' && confinement.howToGet,
  ];
  return {
    summary: say.mayIRun(line.source),
    risks: risks.filter((risk) => risk !== false),
    scope: say.reach(cwd.real ?? '', confined, network),
    previews: [{ kind: 'command', title: cwd.real ? `bash (${cwd.real})` : 'bash', body: line.source }],
  };
}

function description(permissions: Permissions | undefined): string {
  const allowed = permissions?.commands.map(({ source }) => source);
  const denied = permissions?.deniedCommands.map(({ source }) => source);
  const syntax = allowed?.includes('*')
    ? ' Any bash is allowed.'
    : ' A trailing * allows further words. Pipes, &&, cd, redirections and filters such as tail or grep are fine; variables and substitutions are not.';
  const staging =
    permissions?.policy.data.sandbox === 'off'
      ? ''
      : ' It runs in a sandbox with no network, unless its rule gives one and it is the whole line. Files that it changes are judged like edits.';
  return `Runs a bash command line, and returns its output and exit code.${staging} Background jobs end with it. Use the git tool for git.${listing('Allowed', allowed)}${syntax}${listing('Never', denied)}`;
}

export const shellExec = defineTool({
  name: 'shell_exec',
  schema: {
    command: z.string().min(1),
    cwd: z.string().optional().describe('The folder to start in. The default is the project root.'),
    purpose,
  },
  offeredTo: (permissions) => permissions.entries('shell_exec').length > 0,
  description,

  async prepare({ command, cwd = '' }, context) {
    const { workspace, auth } = context;
    const line = parseCommandLine(command);
    const { confinement, backend } = await findSandbox(context);
    const places = placesOf(workspace, line, cwd);
    const effect: CommandEffect = { kind: 'command', line, confinement, ...places };
    if (!places.cwd.isFolder)
      throw new PrepareError(new Problem('not_found', say.noSuchFolder(places.cwd.label)), [effect]);

    const start = { backend, script: line.script, cwd: places.cwd.real ?? '' };
    const sandbox = await workspace.planCommand(start, commandTerms(auth, effect));
    const plan: CommandPlan = { effect, sandbox, evidence: evidenceFrom(auth.policy.settings, effect) };
    return {
      effects: [effect],
      plan,
      subject: command,
      denialKeys: commandKeys(line),
      describe: () => describe(plan),
      verify() {
        const destinations = ({ cwd, folders, redirections }: typeof places) =>
          JSON.stringify([cwd, ...folders, ...redirections.map(({ place }) => place)].map(({ real }) => real));
        const moved = destinations(placesOf(workspace, line, cwd)) !== destinations(places);
        if (moved) throw new Problem('stale', say.groundShifted);
      },
    };
  },

  perform: async (permit, run) => (await import('./shell/run.ts')).runCommand(permit, run),
});
