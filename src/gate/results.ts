import { errorMessage, Problem } from '../base/problem.ts';
import { type Language, sentences, type Text } from '../base/text.ts';
import * as say from '../messages/outcomes.ts';
import { editsWouldAllow } from '../messages/policy.ts';
import type { AuthContext, Verdict } from '../policy/effects.ts';
import { formatRule } from '../policy/parse.ts';
import type { Action, Result, StepResult } from './action.ts';
import { alternativesTo } from './alternatives.ts';

/** Leaves the route early, with how the step ends. */
export class Stop extends Error {
  constructor(readonly result: Result) {
    super('stopped');
  }
}

const LONGEST_REASON = 1000;

/** Programs read `reason`. A person may come back to the log in either language. */
export const loggedReason = ({ en, ja }: Text) => ({
  reason: en.slice(0, LONGEST_REASON),
  reason_ja: ja.slice(0, LONGEST_REASON),
});

export function deniedBy(verdict: Verdict, auth?: AuthContext): Stop {
  const rule = verdict.rule && formatRule(verdict.rule);
  const reason = sentences(verdict.reason, auth?.policy.hasEdits && editsWouldAllow);
  return new Stop({
    status: 'denied',
    code: verdict.code,
    text: say.denied(reason, rule),
    logged: { rule, ...loggedReason(verdict.reason) },
  });
}

export function declinedBy(
  person: { earlier?: string; comment: string | null },
  action: Action<unknown>,
  { policy }: AuthContext,
  language: Language,
): Stop {
  const alternatives = alternativesTo(action, policy.accepted);
  return new Stop({
    status: 'declined',
    code: person.earlier ? 'already_declined' : undefined,
    text: say.declined(person.earlier, person.comment, alternatives),
    alternatives: alternatives.map((alternative) => alternative[language]),
    logged: { comment: person.comment ?? undefined, earlier: person.earlier },
  });
}

export const cancellation = ({ reason }: AbortSignal) =>
  reason instanceof Problem ? reason : new Problem('cancelled', say.cancelled);

// These mean "may not", or that the gate cannot tell. Any other `Problem` means "could not".
const DENYING = [
  ...['policy_invalid', 'policy_unaccepted', 'unknown_role', 'store_unavailable'],
  ...['approval_failed', 'too_many_requests', 'command_syntax', 'definition_changed'],
];

function resultOf(error: unknown, performing: boolean): Result {
  if (error instanceof Stop) return error.result;
  // What the agent wanted is so already, which is no failure.
  if (error instanceof Problem && error.code === 'no_change') return { code: error.code, text: error.text };
  if (error instanceof Problem) {
    const status = !performing && DENYING.includes(error.code) ? 'denied' : 'failed';
    return {
      status,
      code: error.code,
      text: say.notDone(error.text),
      logged: loggedReason(error.text),
    };
  }
  const reason = errorMessage(error).slice(0, 300);
  return {
    status: performing ? 'failed' : 'denied',
    code: 'internal_error',
    text: say.notDone(say.unexpected(reason)),
    logged: { reason },
  };
}

export function ending(result: Result, language: Language): StepResult {
  return {
    ...result,
    status: result.status ?? 'done',
    text: typeof result.text === 'string' ? result.text : result.text[language],
  };
}

/** Whatever was thrown on the route, as an ending in plain words. */
export const endingOf = (error: unknown, language: Language, performing = false) =>
  ending(resultOf(error, performing), language);
