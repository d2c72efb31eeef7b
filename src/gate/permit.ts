import { Problem } from '../base/problem.ts';
import { policyMoved } from '../messages/outcomes.ts';
import type { Effect } from '../policy/effects.ts';
import { formatRule } from '../policy/parse.ts';
import { appendStart, type LogEntry } from '../store/log.ts';
import { charge } from '../tasks/budget.ts';
import type { Action, Result } from './action.ts';
import { type Authorization, authorize } from './authorize.ts';
import type { Call } from './call.ts';
import { type CallContext, refreshed } from './call-context.ts';
import { cancellation } from './results.ts';

const onlyOf = (effects: readonly Effect[], ...kinds: Effect['kind'][]) =>
  effects.every(({ kind }) => kinds.includes(kind));

/** Proves that an action was decided, answered and recorded. `issue` is the only way to make one. */
export class Permit<Plan> {
  readonly #plan: Plan;

  private constructor(
    plan: Plan,
    /** Holds the call's id. */
    readonly id: string,
    readonly task: string,
    /** Gives back the budget that it spent. Call it in a transaction, if none of its changes were made. */
    readonly refund?: () => void,
  ) {
    this.#plan = plan;
  }

  get plan(): Plan {
    return this.#plan;
  }

  /**
   * Decides again on how things stand now, spends the budget and logs the start, in one transaction: no other
   * process can come in between. `planned` holds the policy that the plan is known to fit.
   */
  static async issue<Plan>(
    call: Call,
    action: Action<Plan>,
    planned: CallContext,
    first: Exclude<Authorization, { kind: 'refused' }>,
  ): Promise<Permit<Plan> | Result> {
    const { store, session } = planned;
    const { effects, changeset, subject } = action;
    const approved = first.kind === 'ask';
    // An unasked read is prepared without a pause, and its only effect is its reply. So nothing can have changed,
    // and its two rows can share one transaction, before the reply.
    const isPlainRead = !approved && effects.length > 0 && onlyOf(effects, 'read', 'list');

    const decide = () => {
      if (call.signal.aborted) throw cancellation(call.signal);
      const now = isPlainRead ? planned : refreshed(planned);
      const authorization = isPlainRead ? first : authorize(call, action, now, approved);
      if (authorization.kind === 'refused') return authorization.result;
      if (!isPlainRead) action.verify?.(now.auth);
      if (authorization.kind === 'ask' || !now.auth.policy.isSame(planned.auth.policy)) {
        throw new Problem('stale', policyMoved);
      }
      const { verdict, by } = authorization;
      if (verdict.risk === 'high') session.register();
      const refund = changeset && charge(store, now.auth, changeset);
      const started: LogEntry = {
        id: call.id,
        role: session.role,
        agent: call.agent,
        task: session.taskId,
        tool: call.tool,
        status: 'started',
        subject,
        risk: verdict.risk,
        rule: verdict.rule && formatRule(verdict.rule),
        by,
        ...action.logged,
      };
      if (isPlainRead) call.unloggedStart = started;
      else appendStart(store, started);
      return { permit: new Permit(action.plan, call.id, session.taskId, refund), risk: verdict.risk };
    };

    // A changeset is made durable with its journal entry, and looking changes nothing.
    const durable = !changeset && !onlyOf(effects, 'read', 'list', 'bookkeeping');
    const issued = isPlainRead ? decide() : await store.transactionWhenFree(decide, { durable });
    if (!('permit' in issued)) return issued;
    const quick = call.state.name === 'preparing' && issued.risk === 'low' && !action.takesLong;
    call.advance({ name: 'running', quick });
    return issued.permit;
  }
}
