import { attempt } from '../../base/problem.ts';
import { maskSecrets } from '../../base/secrets.ts';
import type { Text } from '../../base/text.ts';
import { editsWait } from '../../messages/permissions.ts';
import { describeAllowed, describeForbidden, describeShared } from '../../policy/describe.ts';
import { BUILT_IN_ROLES, type Mode } from '../../policy/names.ts';
import { permissionsOf, roleNames, stageIndex } from '../../policy/permissions.ts';
import { mayWidenFor } from '../../policy/widening.ts';
import type { PoliciesInForce, Project } from '../../project/project.ts';
import { type RefusalRecord, refusalRecords } from '../../records/refusals.ts';
import { ciRuns, type StageReport, stageReport } from '../../stages/report.ts';
import type { StoredGrant } from '../../store/grants.ts';
import { recentTools } from '../../store/log-queries.ts';
import { type ServerMode, serverModes } from '../../store/server-modes.ts';
import { latestTasks } from '../../store/tasks.ts';
import { activeGrants } from '../../tasks/active-grants.ts';
import { PERSON } from '../../tasks/tasks.ts';
import { textOf } from './live.ts';

const MOST_TASKS_OFFERED = 50;
const ASK_FORGE_EVERY = 30_000;

export interface RoleView {
  readonly name: string;
  readonly allowed: readonly Text[];
  readonly forbidden: readonly Text[];
  /** Is set where an unaccepted edit takes something away: an action needs both versions to allow it. */
  readonly narrowed?: { readonly accepted: readonly Text[]; readonly edited: readonly Text[] };
}

export interface PermissionsView {
  /** Says why nothing is allowed, or why the file does not count as it is. */
  readonly notice?: Text;
  readonly policy?: {
    readonly mode: Mode;
    /** Says what `up --mode` set for agents that come over HTTP. */
    readonly modeOverHttp?: Mode;
    /** Lists the other running servers that are in another mode. */
    readonly servers: readonly ServerMode[];
    readonly stage?: string;
    readonly requireHandoff: boolean;
    readonly clientTools: readonly string[];
    readonly roles: readonly RoleView[];
  };
  readonly grants: readonly StoredGrant[];
  readonly refusals: readonly RefusalRecord[];
}

function roleView(name: string, policies: PoliciesInForce): RoleView {
  const accepted = permissionsOf(policies.accepted, name);
  const view = { name, allowed: describeAllowed(accepted), forbidden: describeForbidden(accepted) };
  const { edited: file } = policies;
  if (!file) return view;
  const edited = attempt(() => permissionsOf(file, name));
  if (!edited) return { ...view, allowed: [], narrowed: { accepted: view.allowed, edited: [] } };
  // The edit takes something away just if going back from it would widen.
  if (!mayWidenFor(edited, accepted)) return view;
  const forbidden = new Map([...view.forbidden, ...describeForbidden(edited)].map((line) => [line.en, line]));
  const narrowed = { accepted: describeAllowed(accepted, edited), edited: describeAllowed(edited, accepted) };
  return {
    name,
    allowed: describeShared(accepted, edited),
    forbidden: [...forbidden.values()],
    narrowed: narrowed.accepted.length > 0 ? narrowed : undefined,
  };
}

function policyView(project: Project, override: Mode | undefined): Pick<PermissionsView, 'notice' | 'policy'> {
  try {
    const policies = project.policies();
    const { accepted, edited } = policies;
    const { mode, stages, require_handoff = false, client_tools = [] } = accepted.data;
    return {
      notice: edited && editsWait(edited.file),
      policy: {
        mode,
        modeOverHttp: override === mode ? undefined : override,
        servers: serverModes(project.store).filter((server) => server.mode !== mode),
        stage: stages?.[stageIndex(accepted.data)]?.name,
        requireHandoff: require_handoff,
        // The hook lets a tool through only while the file still lists it.
        clientTools: client_tools.filter((tool) => (edited ?? accepted).data.client_tools?.includes(tool)),
        roles: roleNames(accepted.data).map((name) => roleView(name, policies)),
      },
    };
  } catch (error) {
    return { notice: textOf(error) };
  }
}

export function permissionsView(project: Project, override: Mode | undefined): PermissionsView {
  const { store } = project;
  return { ...policyView(project, override), grants: activeGrants(store), refusals: refusalRecords(store) };
}

export interface StageView extends StageReport {
  /** Says when the forge was asked about CI. All other figures are as of now. */
  readonly ciAsOf: number;
}

/** Gives the way to read the stage again and again, without asking the forge each time. */
export function stageReader(project: Project): () => Promise<StageView> {
  let last: { about: string; time: number; runs: ReturnType<typeof ciRuns> } | undefined;
  const askSeldom: typeof ciRuns = (...question) => {
    const about = question.slice(1).join();
    if (last?.about !== about || Math.abs(Date.now() - last.time) > ASK_FORGE_EVERY)
      last = { about, time: Date.now(), runs: ciRuns(...question) };
    return last.runs;
  };
  return async () => ({
    ...(await stageReport(project, project.policies().accepted, askSeldom)),
    ciAsOf: last?.time ?? Date.now(),
  });
}

export type FilterChoices = ReturnType<typeof filterChoices>;

export function filterChoices(project: Project) {
  const policy = project.accepted();
  return {
    roles: [...(policy ? roleNames(policy.data) : BUILT_IN_ROLES), PERSON, 'gate'],
    tools: recentTools(project.store),
    tasks: latestTasks(project.store, MOST_TASKS_OFFERED, { implicit: true }).map(({ id, receiver, brief }) => ({
      id,
      receiver,
      goal: brief.goal && maskSecrets(brief.goal).slice(0, 60),
    })),
  };
}
