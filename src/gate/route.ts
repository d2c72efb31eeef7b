import { grantFor, isGranted } from '../approvals/grants.ts';
import { notifyIfUnseen } from '../approvals/notify.ts';
import { fileKeys, recall, valueKey } from '../approvals/refusals.ts';
import { awaitAnswer, createRequest } from '../approvals/requests.ts';
import { Problem } from '../base/problem.ts';
import * as say from '../messages/outcomes.ts';
import { decide } from '../policy/decide.ts';
import type { AuthContext, Verdict } from '../policy/effects.ts';
import { formatRule } from '../policy/parse.ts';
import { appendLog } from '../store/log.ts';
import { charge, spending } from '../tasks/budget.ts';
import { type Action, type Context, type Permit, PrepareError, type Step, type StepResult } from './action.ts';
import type { Call } from './call.ts';
import { cancellation, declinedBy, deniedBy, ending, endingOf, Stop } from './results.ts';

/** The one route: prepare, decide, ask, record, perform. Whatever goes wrong before the last, nothing is performed. */
export async function route<Plan>(call: Call, step: Step<Plan>, context: Context): Promise<StepResult> {
  let permit: Permit<Plan> | undefined;
  try {
    const action = await prepare(step, context);
    call.subject ??= action.subject;
    if (action.usesPurpose) call.usesPurpose = true;

    // Judged before the store is locked, so that refusals and slow comparisons hold up nobody.
    if (action.changeset) judge(action, context, context.auth);
    let passage = record(call, action, context, { approved: false });
    if ('question' in passage) {
      await ask(call, action, context, passage);
      passage = record(call, action, context, { approved: true });
    }
    if ('question' in passage) throw new Error('an approved action was held back');

    permit = passage.permit;
    const now = { ...context, auth: passage.auth };
    call.enter(passage.risk === 'low' && !call.hasAsked && call.phase !== 'running' ? 'quick' : 'running');
    const result = await step.perform(permit, {
      ...now,
      progress: (progress) => call.notify(progress),
      follow: (next) => follow(call, next, context),
    });
    return ending(result, context.language);
  } catch (error) {
    const cause = call.signal.aborted && !(error instanceof Stop) ? cancellation(call.signal) : error;
    return endingOf(cause, context.language, permit !== undefined);
  }
}

async function follow<Plan>(call: Call, step: Step<Plan>, context: Context): Promise<StepResult> {
  try {
    return await route(call, step, { ...context, auth: context.session.auth() });
  } catch (error) {
    return endingOf(error, context.language);
  }
}

async function prepare<Plan>(step: Step<Plan>, context: Context): Promise<Action<Plan>> {
  try {
    return await step.prepare(context);
  } catch (error) {
    const verdict = error instanceof PrepareError && decide(context.auth, error.effects);
    throw verdict && verdict.verdict === 'deny' ? deniedBy(verdict, context.auth) : error;
  }
}

/** The verdict on an action, budgets included. */
export function verdictOn(action: Action<unknown>, { project, session }: Context, auth: AuthContext): Verdict {
  const verdict = decide(auth, action.effects);
  if (verdict.verdict === 'deny' || !action.changeset) return verdict;
  const spend = spending(session.hasRecords ? project.store : undefined, auth, action.changeset, action.byCommand);
  const budget = decide(auth, [spend]);
  return budget.verdict === 'deny' ? budget : verdict;
}

function judge(action: Action<unknown>, context: Context, auth: AuthContext): Verdict {
  const verdict = verdictOn(action, context, auth);
  if (verdict.verdict === 'deny') throw deniedBy(verdict, auth);
  return verdict;
}

function denialKeysOf(call: Call, { denialKeys, changeset, subject }: Action<unknown>) {
  return denialKeys ?? (changeset ? fileKeys(changeset) : [valueKey(call.fingerprint, subject)]);
}

interface Held {
  readonly question: true;
  readonly verdict: Verdict;
  readonly auth: AuthContext;
  /** What the person has declined or undone before, about the same things. */
  readonly related: readonly string[];
}

/**
 * Decides on how things stand now, and writes down that the action starts, in one transaction:
 * no other process can spend the budget in between. Or it finds that the person must be asked.
 */
function record<Plan>(call: Call, action: Action<Plan>, context: Context, { approved }: { approved: boolean }) {
  const { project, session } = context;
  const { store } = project;
  if (call.signal.aborted) throw cancellation(call.signal);
  // A changeset is made durable with its journal entry, and a read changes nothing.
  const onlyLooks = action.effects.every(({ kind }) => kind === 'read' || kind === 'list');
  const durable = !action.changeset && !onlyLooks && action.effects.some(({ kind }) => kind !== 'bookkeeping');

  const passage = (): Held | { permit: Permit<Plan>; auth: AuthContext; risk: Verdict['risk'] } => {
    // A read is prepared without a pause, so the standing from the start of its call is still the present one.
    const auth = onlyLooks && !approved ? context.auth : session.auth();
    const verdict = judge(action, context, auth);
    let by = approved ? 'person' : 'policy';
    if (!approved) {
      const { same, related } = recall(store, denialKeysOf(call, action));
      if (same) throw declinedBy({ earlier: same.id, comment: same.comment }, action, auth, context.language);
      const wary = related.length > 0 && auth.mode !== 'trusted';
      const granted = verdict.verdict === 'ask' && verdict.grantable && !wary && isGranted(store, auth, action.effects);
      if (granted) by = 'grant';
      else if (verdict.verdict === 'ask' || wary) return { question: true, verdict, auth, related };
    }
    action.verify?.();
    if (verdict.risk === 'high') session.register();
    if (action.changeset) charge(store, auth, action.changeset);
    const { id, tool } = call;
    const rule = verdict.rule && formatRule(verdict.rule);
    appendLog(store, {
      id,
      role: session.role,
      task: session.taskId,
      tool,
      status: 'started',
      subject: action.subject,
      risk: verdict.risk,
      rule,
      by,
    });
    return { permit: { plan: action.plan, id, task: session.taskId } as Permit<Plan>, auth, risk: verdict.risk };
  };
  return store.transaction(passage, { durable });
}

/** Returns only on a yes. */
async function ask(
  call: Call,
  action: Action<unknown>,
  context: Context,
  { verdict, auth, related }: Held,
): Promise<void> {
  const { project, session } = context;
  const { approval } = auth.policy.settings;
  const description = await action.describe();
  const forTheLike = verdict.grantable ? grantFor(auth, action.effects) : undefined;
  const grant = auth.mode === 'strict' ? undefined : (action.grant ?? forTheLike);
  const isCommand = action.effects.some(({ kind }) => kind === 'command');

  session.register();
  const request = createRequest(project.store, {
    id: call.id,
    role: session.role,
    tool: call.tool,
    task: session.taskId,
    channels: [...approval.channels, 'host'],
    lasts: approval.expire,
    question: {
      ...description,
      risks: related.length > 0 ? [say.saidNoBefore(related), ...description.risks] : description.risks,
      risk: verdict.risk,
      purpose: description.purpose ?? call.purpose,
      rule: verdict.rule && formatRule(verdict.rule),
      grant: grant?.label,
    },
    terms: {
      subject: action.subject,
      denialKeys: denialKeysOf(call, action),
      rememberFor: approval.remember_denials,
      grant,
      confinedIn: isCommand ? auth.tasks.map(({ id }) => id) : undefined,
    },
  });

  notifyIfUnseen(project, request);

  const closed = new AbortController();
  Object.assign(call, { request, requestClosed: closed.signal, hasAsked: true });
  const answered = awaitAnswer(project.store, request, call.signal);
  call.enter('asking');
  const { state, comment } = await answered
    .catch((error) => {
      throw error instanceof Problem ? error : new Problem('approval_failed', say.askingFailed(error.message));
    })
    .finally(() => {
      call.request = undefined;
      closed.abort();
    });
  if (state === 'declined') throw declinedBy({ comment }, action, auth, context.language);
  if (state === 'expired') throw new Stop({ status: 'expired', text: say.expired });
  if (state !== 'approved') throw cancellation(call.signal);
}
