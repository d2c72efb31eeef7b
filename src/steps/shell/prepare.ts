import { commandKeys } from '../../approvals/refusals.ts';
import { Problem } from '../../base/problem.ts';
import { draftsBeneath } from '../../draft/records.ts';
import { type Action, type PrepareContext, PrepareError } from '../../gate/action.ts';
import { jobHasNoTimeout } from '../../messages/jobs.ts';
import * as say from '../../messages/running.ts';
import { commandTerms } from '../../policy/command-terms.ts';
import type { CommandEffect, Confinement } from '../../policy/effects.ts';
import { managerOf, opensRegistries, rulesWithExtras } from '../../policy/extras.ts';
import type { Backend } from '../../sandbox/launch.ts';
import type { SandboxPlan } from '../../sandbox/plan.ts';
import type { CommandLine } from '../../shell/line.ts';
import { parseCommandLine } from '../../shell/parse.ts';
import type { WorkspaceReader } from '../../workspace/workspace.ts';
import { type Evidence, evidenceFrom } from './evidence.ts';
import { requireRoomForJob } from './jobs.ts';
import type { CommandPlan } from './plan.ts';

export interface CommandWish {
  readonly command: string;
  readonly cwd?: string;
  readonly background?: boolean;
  /** Limits its time, in seconds. */
  readonly timeout?: number;
  /** Says that it is the agent's own, and no check that the gate runs. */
  readonly byAgent?: boolean;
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

/** Parses a command line, finds its places and its sandbox, and plans all that it will get. */
export async function prepareCommand(
  { command, cwd = '', background = false, timeout = Infinity, byAgent = false }: CommandWish,
  context: PrepareContext,
): Promise<Action<CommandPlan>> {
  const { workspace, auth, session } = context;
  if (background && timeout < Infinity) throw new Problem('invalid_arguments', jobHasNoTimeout);
  const line = parseCommandLine(command);
  const { confinement, backend } = await findSandbox(context);
  const places = placesOf(workspace, line, cwd);
  const keepsCommits = workspace.draft !== undefined && draftsBeneath(context.store, workspace.draft).length === 0;
  const effect: CommandEffect = { kind: 'command', line, confinement, keepsCommits, ...places };
  if (!places.cwd.isFolder)
    throw new PrepareError(new Problem('not_found', say.noSuchFolder(places.cwd.label)), [effect]);

  const terms = commandTerms(auth, effect);
  const mayAsk = byAgent && backend !== undefined && terms.installs.length > 0 && opensRegistries(auth);
  const opened = mayAsk
    ? rulesWithExtras(auth.policy.accepted, effect)
        .filter(managerOf)
        .flatMap(({ domains }) => domains)
    : [];
  const gives = { domains: terms.domains.filter((domain) => opened.includes(domain)) };
  const start = {
    backend,
    script: line.script,
    cwd: places.cwd.real ?? '',
    background,
    online: terms.domains.length > 0 || mayAsk,
  };
  let sandbox: SandboxPlan;
  try {
    sandbox = await workspace.planCommand(start, { ...terms, timeout: Math.min(terms.timeout, timeout * 1000) });
    if (background) requireRoomForJob(session);
  } catch (error) {
    throw error instanceof Problem ? new PrepareError(error, [effect]) : error;
  }
  const { settings } = auth.policy;
  const checks = [...(settings.checks ?? []), ...session.chain().flatMap(({ brief }) => brief.acceptance ?? [])];
  // A job's files change under it, so its exit code says nothing about any one state of them.
  const evidence: Evidence = background
    ? { commands: [] }
    : evidenceFrom(settings, workspace.draft ? checks : [], effect);
  // A check has failed if any part of its line has.
  if (evidence.check) sandbox = { ...sandbox, script: `set -eo pipefail; ${sandbox.script}` };
  const plan: CommandPlan = { effect, sandbox, evidence, mayAsk };
  const offers = terms.fresh ? (await import('./offer.ts')).unreviewedOffers(context) : undefined;
  return {
    effects: [offers?.isSteered ? { ...effect, isSteered: true } : effect],
    plan,
    subject: command,
    gives: gives.domains.length > 0 ? gives : undefined,
    denialKeys: commandKeys(line),
    async describe() {
      const description = await (await import('./describe.ts')).describeCommand(plan, workspace.draft !== undefined);
      return offers ? offers.addTo(description) : description;
    },
    verify() {
      const destinations = ({ cwd, folders, redirections }: typeof places) =>
        JSON.stringify([cwd, ...folders, ...redirections.map(({ place }) => place)].map(({ real }) => real));
      const moved = destinations(placesOf(workspace, line, cwd)) !== destinations(places);
      if (moved) throw new Problem('stale', say.groundShifted);
      offers?.verify();
    },
  };
}
