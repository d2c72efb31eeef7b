import { activeGrants } from '../../approvals/grants.ts';
import { activeRefusals } from '../../approvals/refusals.ts';
import { maskSecrets } from '../../base/secrets.ts';
import type { Text } from '../../base/text.ts';
import { editsUnaccepted } from '../../messages/policy.ts';
import { describeAllowed, describeForbidden } from '../../policy/describe.ts';
import { BUILT_IN_ROLES, type Mode } from '../../policy/names.ts';
import { permissionsOf, roleNames, stageIndex } from '../../policy/permissions.ts';
import type { Project } from '../../project/project.ts';
import type { StoredGrant } from '../../store/grants.ts';
import type { Refusal } from '../../store/refusals.ts';
import { latestTasks } from '../../store/tasks.ts';
import { PERSON } from '../../tasks/tasks.ts';
import { textOf } from './live.ts';

const MOST_TASKS_OFFERED = 50;

export interface PermissionsView {
  /** Why nothing is allowed, or why the file does not count as it is. */
  readonly notice?: Text;
  readonly policy?: {
    readonly mode: Mode;
    /** What `up --mode` set for agents that come over HTTP. */
    readonly modeOverHttp?: Mode;
    readonly stage?: string;
    readonly roles: readonly { readonly name: string; readonly allowed: readonly Text[] }[];
    readonly forbidden: readonly Text[];
  };
  readonly grants: readonly StoredGrant[];
  readonly refusals: readonly Refusal[];
}

export interface FilterChoices {
  readonly roles: readonly string[];
  readonly tasks: readonly { readonly id: string; readonly receiver: string; readonly goal?: string }[];
}

function policyView(project: Project, override: Mode | undefined): Pick<PermissionsView, 'notice' | 'policy'> {
  try {
    const { accepted, edited } = project.policies();
    const { mode, stages } = accepted.data;
    const stage = stages?.[stageIndex(accepted.data)]?.name;
    const roles = roleNames(accepted.data).map((name) => ({
      name,
      allowed: describeAllowed(permissionsOf(accepted, name)),
    }));
    const forbidden = describeForbidden(permissionsOf(accepted, 'worker'));
    return {
      notice: edited && editsUnaccepted(edited.file),
      policy: { mode, modeOverHttp: override === mode ? undefined : override, stage, roles, forbidden },
    };
  } catch (error) {
    return { notice: textOf(error) };
  }
}

export function permissionsView(project: Project, override: Mode | undefined): PermissionsView {
  const { store } = project;
  return { ...policyView(project, override), grants: activeGrants(store), refusals: activeRefusals(store) };
}

export function filterChoices(project: Project): FilterChoices {
  const policy = project.accepted();
  return {
    roles: [...(policy ? roleNames(policy.data) : BUILT_IN_ROLES), PERSON, 'gate'],
    tasks: latestTasks(project.store, MOST_TASKS_OFFERED, { implicit: true }).map(({ id, receiver, brief }) => ({
      id,
      receiver,
      goal: brief.goal && maskSecrets(brief.goal).slice(0, 60),
    })),
  };
}
