// The part of `init` that connects clients, which is all of it where a policy exists.
import { realpathSync } from 'node:fs';
import { acceptPolicy, rewritePolicy } from '../../approvals/acceptance.ts';
import { Problem } from '../../base/problem.ts';
import { lines, verbatim } from '../../base/text.ts';
import {
  applyPlan,
  type ClientPlan,
  denialsOf,
  describePlan,
  planConnect,
  planUserHook,
  wantsUserHook,
} from '../../clients/connect.ts';
import { carryDenials } from '../../clients/denials/carry.ts';
import type { Finding } from '../../clients/finding.ts';
import { cautions } from '../../clients/inspect.ts';
import type { ClientName } from '../../clients/names.ts';
import { connectOptions, PROFILES } from '../../clients/wiring.ts';
import * as denied from '../../messages/client-denials.ts';
import { askUserHook } from '../../messages/clients.ts';
import * as say from '../../messages/init.ts';
import { InvalidPolicy, type Policy } from '../../policy/parse.ts';
import { permissionsOf } from '../../policy/permissions.ts';
import { refreshAllowedTools } from '../../setup/allowed-tools.ts';
import type { FirstStage, Preset } from '../../setup/names.ts';
import { confirm } from '../../terminal/ask.ts';
import type { Invocation } from '../../terminal/command.ts';
export interface Options {
  readonly client?: ClientName[];
  readonly preset?: Preset;
  readonly stage?: FirstStage;
  readonly anyCommand?: boolean;
  readonly fixtures?: boolean;
  readonly userHook?: boolean;
}
export type Init = Invocation<Options>;

export const blank = verbatim('');

export type Interview = typeof import('../interview.ts') | undefined;

export const interviewFor = async ({ options }: Init): Promise<Interview> =>
  process.stdin.isTTY && !options.yes ? await import('../interview.ts') : undefined;

/** `accepted` is where settings may come from. `written` only says which roles there are. */
export async function planClients(
  invocation: Init,
  clients: readonly ClientName[],
  written?: Policy,
  accepted?: Policy,
) {
  const { project, options, language } = invocation;
  if (options.role && written) permissionsOf(written, options.role);
  const settings = { ...connectOptions(project, accepted?.data), role: options.role };
  const interview = await interviewFor(invocation);
  const plans: ClientPlan[] = [];
  for (const client of new Set(clients)) {
    const { title, userHook } = PROFILES[client];
    plans.push(planConnect(client, settings));
    // It writes outside the project, so `--yes` alone does not take it.
    const isOffered = !options.userHook && wantsUserHook(client, project.root);
    const isWanted = isOffered ? await interview?.askOffer(askUserHook(title), language) : options.userHook;
    if (isWanted && userHook) plans.push(planUserHook(client, project.root, true));
  }
  return plans;
}

export function connect({ project, say: tell }: Init, plans: readonly ClientPlan[]): void {
  for (const plan of plans) {
    applyPlan(plan);
    tell(lines(blank, plan.closing));
  }
  for (const client of new Set(plans.map((plan) => plan.client))) cautions(client, project.root).forEach(tell);
}

/** `written`, with what the person denies to these clients' own tools. It tells them what became of each denial. */
export function withDenials({ project, say: tell }: Init, written: Policy, clients: readonly ClientName[]): Policy {
  const unread: Finding[] = [];
  const denials = denialsOf(clients, project.root, unread);
  for (const { message } of unread) tell(lines(message, denied.unread));
  const { policy, added, unfit } = carryDenials(written, denials);
  const moot = denials.filter(({ kind }) => kind === 'moot');
  if (added.length > 0) tell(denied.carried(policy.file, added));
  if (moot.length > 0) tell(denied.moot(moot));
  if (unfit.length > 0) tell(lines(...Object.values(denied.unfit(unfit))));
  return policy;
}

/** A policy that came with a clone is not accepted, and is changed only to deny more. */
export async function connectOnly(invocation: Init): Promise<number> {
  const { project, options } = invocation;
  const { path, name } = project.policyFile;
  if (!options.client || options.preset || options.stage || options.anyCommand || options.fixtures) {
    throw new Problem('policy_exists', say.policyExists(path, project.root !== realpathSync('.') && !options.root));
  }
  const { policy } = project.policyFile.read();
  const written = policy instanceof InvalidPolicy ? undefined : policy;
  const accepted = project.accepted();
  const plans = await planClients(invocation, options.client, written ?? accepted, accepted);
  const narrowed = written && withDenials(invocation, written, options.client);
  const narrows = written && narrowed && narrowed !== written;
  invocation.say(lines(!narrows && say.keepingPolicy(name), ...plans.map(describePlan)));
  const isChange = narrows || plans.some(({ changes }) => changes.length > 0);
  if (isChange && !(await confirm(invocation, say.ASK.connect))) return 1;
  if (narrows) {
    const next = await rewritePolicy(project, written, narrowed.source);
    if (accepted === written) acceptPolicy(project, next, { tool: 'init' });
    invocation.say(refreshAllowedTools(project, next));
  }
  connect(invocation, plans);
  if (policy instanceof InvalidPolicy) invocation.say(lines(blank, policy.text));
  else if (accepted !== policy) invocation.say(lines(blank, say.stillToAccept(name)));
  return 0;
}
