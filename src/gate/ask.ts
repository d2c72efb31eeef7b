import { grantFor } from '../approvals/grants.ts';
import { notifyIfUnseen } from '../approvals/notify.ts';
import { awaitAnswer, createRequest, type NewRequest, type Request } from '../approvals/requests.ts';
import { errorMessage, Problem } from '../base/problem.ts';
import { fingerprintsOf } from '../files/fingerprints.ts';
import { label } from '../messages/access.ts';
import * as say from '../messages/outcomes.ts';
import { riskOpensRegistry } from '../messages/toolchains.ts';
import { partsOf } from '../policy/access.ts';
import { formatRule } from '../policy/parse.ts';
import type { Store } from '../store/store.ts';
import type { Action, Result } from './action.ts';
import { type Authorization, denialKeysOf } from './authorize.ts';
import type { Call } from './call.ts';
import type { CallContext } from './call-context.ts';
import { cancellation, declinedBy } from './results.ts';

type Needed = Extract<Authorization, { kind: 'ask' }>;

async function requestFor(call: Call, action: Action<unknown>, context: CallContext, needed: Needed) {
  const { project, auth, session } = context;
  const { verdict, related } = needed;
  const { approval } = auth.policy.settings;
  const description = await action.describe();
  const forTheLike = verdict.grantable ? grantFor(auth, action.effects) : undefined;
  const grant = auth.mode === 'strict' ? undefined : (action.grant ?? forTheLike);
  const isCommand = action.effects.some(({ kind }) => kind === 'command');
  const wanted = action.effects.find((effect) => effect.kind === 'access')?.access;
  const offer = wanted && (await (await import('../approvals/access.ts')).accessOffer(project, auth, wanted));
  const { gives } = action;
  const given = gives && { task: session.taskId, role: session.role, access: gives, label: label(partsOf(gives)) };
  return {
    id: call.id,
    role: session.role,
    agent: call.agent,
    tool: call.tool,
    task: session.taskId,
    channels: [...approval.channels, 'host'],
    lasts: approval.expire,
    question: {
      ...description,
      risks: [
        ...(related.length > 0 ? [say.saidNoBefore(related)] : []),
        ...(gives?.domains ? [riskOpensRegistry(gives.domains)] : []),
        ...(offer?.warnings ?? []),
        ...description.risks,
      ],
      risk: verdict.risk,
      purpose: description.purpose ?? call.purpose,
      rule: verdict.rule && formatRule(verdict.rule),
      grant: grant?.label,
      save: offer?.save,
    },
    terms: {
      subject: action.subject,
      denialKeys: denialKeysOf(call, action),
      rememberFor: approval.remember_denials,
      grant,
      access: offer?.terms ?? given,
      expects: context.workspace.draft ? undefined : action.changeset && fingerprintsOf(action.changeset),
      confinedIn: isCommand ? auth.tasks.map(({ id }) => id) : undefined,
    },
  } satisfies NewRequest;
}

/** Offers an open request to the call's caller, and waits until it is closed or the call is cancelled. */
export function waitForAnswer(call: Call, store: Store, request: Request) {
  const closed = new AbortController();
  const answered = awaitAnswer(store, request, call.signal);
  call.advance({ name: 'asking', request, closed: closed.signal });
  return answered
    .catch((error) => {
      throw error instanceof Problem ? error : new Problem('approval_failed', say.askingFailed(errorMessage(error)));
    })
    .finally(() => {
      call.advance({ name: 'answered' });
      closed.abort();
    });
}

/** Puts the question to the person, and waits. Returns `approved`, or else how the step ends. */
export async function ask(call: Call, action: Action<unknown>, context: CallContext, needed: Needed) {
  const { project, store, session } = context;
  const details = await requestFor(call, action, context, needed);
  const request = await store.transactionWhenFree(() => {
    session.register();
    return createRequest(store, details);
  });
  notifyIfUnseen(project, request);

  const { state, comment } = await waitForAnswer(call, store, request);
  if (state === 'approved') return state;
  if (state === 'declined') return declinedBy({ comment }, action, context);
  if (state === 'expired') return { status: 'expired', text: say.expired } satisfies Result;
  throw cancellation(call.signal);
}
