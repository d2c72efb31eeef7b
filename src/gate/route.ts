import { isDeepStrictEqual } from 'node:util';
import { attempt, errorCode } from '../base/problem.ts';
import type { Text } from '../base/text.ts';
import { mayQuote } from '../policy/visibility.ts';
import { accessAdvice, decideWithAdvice } from '../policy/way-on.ts';
import type { WriteTurn } from '../workspace/workspace.ts';
import { type Action, PrepareError, type Result, type StepResult } from './action.ts';
import { ask, waitForAnswer } from './ask.ts';
import { authorize } from './authorize.ts';
import type { Call } from './call.ts';
import { type CallContext, forPrepare, refreshed } from './call-context.ts';
import { learnIgnored } from './learn-ignored.ts';
import { watchNarrowing } from './narrowing.ts';
import { Permit } from './permit.ts';
import { causeOf, deniedBy, inLanguage, resultOfError } from './results.ts';
import type { PerformContext, Step } from './tool.ts';

type RouteContext = CallContext & Pick<PerformContext, 'spawn'>;

/**
 * Takes a step down the one route: prepare, authorize, ask, permit, perform. Whatever goes wrong before the last,
 * nothing is performed. It never throws.
 */
export async function route<Plan>(call: Call, step: Step<Plan>, given: RouteContext): Promise<StepResult> {
  let context = given;
  let turn: WriteTurn | undefined;
  let performing = false;
  let news: Text | undefined;
  const writes = () => (typeof step.writes === 'function' ? step.writes(forPrepare(context)) : step.writes);
  const takeTurn = async () => (writes() ? queue(call, context.workspace.takeTurn(call.signal)) : undefined);

  async function pass(): Promise<Result> {
    if (step.first) news = await step.first({ ...context, follow: (next) => follow(call, next, context) });
    turn = await takeTurn();
    if (turn || step.first) context = refreshed(context);
    const { ignored } = context.project;
    const { version } = ignored;
    let action = await step.prepare(forPrepare(context));
    if (await learnIgnored(context.project, action.effects)) {
      context = refreshed(context);
      // Its plan may hold what has turned out to be hidden. And a plain read must be prepared without a pause.
      if (ignored.version !== version || !writes()) action = await step.prepare(forPrepare(context));
    }
    call.subject ??= action.subject;
    call.command ??= action.command;
    call.usesPurpose ||= action.usesPurpose === true;

    const authorization = authorize(call, action, context);
    if (authorization.kind === 'refused') return authorization.result;
    if (authorization.kind === 'ask') {
      turn?.release();
      const answer = await ask(call, action, context, authorization);
      if (answer !== 'approved') return answer;
      turn = await takeTurn();
      context = await latestFitting(step, action, context);
    }

    const permit = await Permit.issue(call, action, context, authorization);
    if (!(permit instanceof Permit)) return permit;
    performing = true;
    return step.perform(permit, forPerform(call, context, permit, turn));
  }

  const result = await pass()
    .catch(async (error) => {
      if (!performing && error instanceof PrepareError) await learnIgnored(context.project, error.effects);
      throw error;
    })
    .catch((error) => {
      const verdict = !performing && error instanceof PrepareError && decideWithAdvice(context.auth, error.effects);
      if (verdict && verdict.verdict === 'deny') return deniedBy(verdict, context.auth);
      return resultOfError(causeOf(error, call.signal), { performing });
    })
    .finally(() => turn?.release());
  const told = inLanguage(result, context.language);
  return news ? { ...told, text: `${news[context.language]}\n${told.text}` } : told;
}

// Parallel edits wait for each other for less than this, and need no `pending`.
const HELD_UP_AFTER_MS = 2000;

/** Waits for what another change may hold up, and lets the caller be told `pending` if that takes long. */
export function queue<Result>(call: Call, turn: Promise<Result>): Promise<Result> {
  const timer = setTimeout(() => {
    call.isHeldUp = true;
    call.notify();
  }, HELD_UP_AFTER_MS);
  return turn.finally(() => clearTimeout(timer));
}

/** Returns the current context if its policy gives the very same plan, or else the old one, which is then stale. */
async function latestFitting<Plan>(
  step: Step<Plan>,
  action: Action<Plan>,
  planned: RouteContext,
): Promise<RouteContext> {
  const now = refreshed(planned);
  if (now.auth.policy.isSame(planned.auth.policy)) return now;
  try {
    return isDeepStrictEqual((await step.prepare(forPrepare(now))).plan, action.plan) ? now : planned;
  } catch {
    return planned;
  }
}

/** Gives the budget back, as a change that was taken back whole has spent nothing. */
async function refund(store: CallContext['store'], { id, refund }: Permit<unknown>): Promise<void> {
  if (refund) await store.transactionWhenFree(refund).catch((error) => store.passOver(`refunding ${id}`, error));
}

function forPerform(call: Call, context: RouteContext, permit: Permit<unknown>, turn?: WriteTurn): PerformContext {
  const { workspace, store, session, language, signal, spawn } = context;
  return {
    ...{ workspace, store, session, language, signal, spawn },
    onPolicyNarrowed: (listener) => watchNarrowing(() => session.auth().policy, listener),
    mayQuote: (path) => mayQuote(session.auth(), path),
    accessAdvice: (wanted) => attempt(() => accessAdvice(session.auth(), wanted)),
    progress: (progress) => call.notify(progress),
    showWhilePending(read) {
      call.outputSoFar = read;
    },
    waitForAnswer: (request) => waitForAnswer(call, store, request),
    async apply(update, more) {
      if (!turn) throw new Error('only a step that writes can apply an update');
      let isComplete = false;
      const complete = () => {
        more?.complete?.();
        isComplete = true;
      };
      const saved = await turn
        .apply({ ...more, complete, id: permit.id, task: permit.task, role: session.role }, update)
        .catch(async (error) => {
          if (!isComplete && errorCode(error) !== 'recovery_failed') await refund(store, permit);
          throw error;
        })
        .finally(turn.release);
      call.changes = [...call.changes, ...update.changes];
      call.draft = workspace.draft;
      return saved;
    },
    follow: (next) => follow(call, next, context),
  };
}

async function follow<Plan>(call: Call, step: Step<Plan>, context: RouteContext): Promise<StepResult> {
  try {
    return await route(call, step, refreshed(context));
  } catch (error) {
    return inLanguage(resultOfError(error), context.language);
  }
}
