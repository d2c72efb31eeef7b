import { isGranted } from '../approvals/grants.ts';
import { fileKeys, recall, valueKey } from '../approvals/refusals.ts';
import { decide } from '../policy/decide.ts';
import type { Verdict } from '../policy/effects.ts';
import { decideWithAdvice } from '../policy/way-on.ts';
import { requestRow } from '../store/requests.ts';
import { spending } from '../tasks/budget.ts';
import type { Action, PrepareContext, Result } from './action.ts';
import type { Call } from './call.ts';
import { declinedBy, deniedBy } from './results.ts';

export type Authorization =
  | { readonly kind: 'refused'; readonly result: Result }
  | { readonly kind: 'allowed'; readonly verdict: Verdict; readonly by: 'policy' | 'grant' | 'person' }
  /** `related` is what the person has declined or undone before, about the same things. */
  | { readonly kind: 'ask'; readonly verdict: Verdict; readonly related: readonly string[] };

/** Returns the policy's verdict on an action, budgets included. */
export function verdictOn(action: Action<unknown>, { auth, store, session }: PrepareContext): Verdict {
  const verdict = decideWithAdvice(auth, action.effects);
  if (verdict.verdict === 'deny' || !action.changeset || action.mayOverspend) return verdict;
  const spend = spending(session.hasRecords ? store : undefined, auth, action.changeset, action.marks);
  const budget = decide(auth, [spend]);
  return budget.verdict === 'deny' ? budget : verdict;
}

export function denialKeysOf(call: Pick<Call, 'fingerprint'>, { denialKeys, changeset, subject }: Action<unknown>) {
  return denialKeys ?? (changeset ? fileKeys(changeset) : [valueKey(call.fingerprint, subject)]);
}

/** Weighs the verdict first, then the person's earlier noes, then their grants. It changes nothing. */
export function authorize(
  call: Pick<Call, 'fingerprint'>,
  action: Action<unknown>,
  context: PrepareContext,
  approved = false,
): Authorization {
  const { auth, store } = context;
  const verdict = verdictOn(action, context);
  if (verdict.verdict === 'deny') return { kind: 'refused', result: deniedBy(verdict, auth) };
  const isAnswered = action.answeredBy !== undefined && requestRow(store, action.answeredBy)?.state === 'approved';
  if (approved || isAnswered) return { kind: 'allowed', verdict, by: 'person' };

  const { same, related } = recall(store, denialKeysOf(call, action));
  if (same)
    return { kind: 'refused', result: declinedBy({ earlier: same.id, comment: same.comment }, action, context) };
  // A change to a draft is shown in its review anyway. One beyond the policy does not get that benefit after a no.
  const isOffered = action.effects.some((effect) => effect.kind === 'write' && effect.offered);
  const goesUnasked =
    auth.mode === 'trusted' || (auth.mode === 'draft' && action.changeset !== undefined && !isOffered);
  if (related.length > 0 && !goesUnasked) return { kind: 'ask', verdict, related };
  if (verdict.verdict === 'allow') return { kind: 'allowed', verdict, by: 'policy' };
  if (verdict.grantable && isGranted(store, auth, action.effects)) return { kind: 'allowed', verdict, by: 'grant' };
  return { kind: 'ask', verdict, related };
}
