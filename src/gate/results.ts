import { kindOf, statusOf } from '../base/codes.ts';
import { errorMessage, Problem } from '../base/problem.ts';
import { type Language, sentences, type Text } from '../base/text.ts';
import { editsWouldAllow } from '../messages/accepting.ts';
import * as say from '../messages/outcomes.ts';
import type { AuthContext, Verdict } from '../policy/effects.ts';
import { formatRule } from '../policy/parse.ts';
import type { Action, PrepareContext, Result, StepResult } from './action.ts';
import { alternativesTo } from './alternatives.ts';

// This file says how a step ends when it is not carried out.

const LONGEST_REASON = 1000;

/** Logs a reason in both languages. Programs read `reason`; a person may come back in either. */
export const loggedReason = ({ en, ja }: Text) => ({
  reason: en.slice(0, LONGEST_REASON),
  reason_ja: ja.slice(0, LONGEST_REASON),
});

export function deniedBy(verdict: Verdict, { policy }: AuthContext): Result {
  const rule = verdict.rule && formatRule(verdict.rule);
  return {
    status: 'denied',
    code: verdict.code,
    text: say.denied(sentences(verdict.reason, policy.hasEdits && editsWouldAllow), rule),
    logged: { rule, ...loggedReason(verdict.reason) },
  };
}

/** Makes the result of a no, now or earlier, with what could be done instead. */
export function declinedBy(
  person: { earlier?: string; comment: string | null },
  action: Action<unknown>,
  { auth, language }: PrepareContext,
): Result {
  const alternatives = alternativesTo(action, auth.policy.accepted);
  return {
    status: 'declined',
    code: person.earlier ? 'already_declined' : undefined,
    text: say.declined(person.earlier, person.comment, alternatives),
    alternatives: alternatives.map((alternative) => alternative[language]),
    logged: { comment: person.comment ?? undefined, earlier: person.earlier },
  };
}

export const cancellation = ({ reason }: AbortSignal) =>
  reason instanceof Problem ? reason : new Problem('cancelled', say.cancelled);

/** Returns why a call stopped. Once it is cancelled, an error only tells what the cancelling cut short. */
export const causeOf = (error: unknown, signal: AbortSignal) => (signal.aborted ? cancellation(signal) : error);

/** Puts whatever was thrown on the route in plain words. The table of codes gives the status. */
export function resultOfError(error: unknown, { performing = false } = {}): Result & { readonly text: Text } {
  const { code, text } =
    error instanceof Problem ? error : new Problem('internal_error', say.unexpected(errorMessage(error).slice(0, 300)));
  const status = statusOf(code, { performing });
  if (status === 'done') return { code, text };
  const isForbidden = status === 'denied' && kindOf(code) === 'denied';
  return {
    status,
    code,
    text: isForbidden ? say.denied(text, undefined) : say.notDone(text),
    logged: loggedReason(text),
  };
}

export function inLanguage(result: Result, language: Language): StepResult {
  const { status = 'done', text } = result;
  return { ...result, status, text: typeof text === 'string' ? text : text[language] };
}
