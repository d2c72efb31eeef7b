import { goesToHub, waitsElsewhere } from '../approvals/channels.ts';
import { answerRequest, type Request } from '../approvals/requests.ts';
import { errorMessage, Problem } from '../base/problem.ts';
import type { Answer } from '../base/question.ts';
import { pendingAtHub } from '../messages/hub-link.ts';
import * as say from '../messages/outcomes.ts';
import type { Project } from '../project/project.ts';
import { requestRow } from '../store/requests.ts';
import type { Call } from './call.ts';
import type { Outcome, Progress } from './outcome.ts';

/** Puts a question to the person from within a call. The inbox can answer at the same time. */
export interface Channel {
  readonly name: 'client' | 'host';
  /**
   * Asks the person. With no answer here, the request stays open. `leave` makes the call return `pending` at once, and
   * the answer comes through `Gate.resume`. `closed` fires when the request is settled. If this throws, the action is
   * denied.
   */
  ask(request: Request, closed: AbortSignal): Promise<Answer | 'leave' | undefined>;
}

export interface CallOptions {
  /** Withdraws the question, or stops the work, while the caller is still waiting. */
  readonly signal?: AbortSignal;
  readonly channel?: Channel;
  readonly onProgress?: (progress: Progress) => void;
  /** Sets the milliseconds until `pending`, in place of the policy's `approval.wait`. It can be `Infinity`. */
  readonly wait?: number;
}

/** Records an answer from a call's own channel. If it cannot be recorded, the call is denied. */
export function deliverAnswer(
  project: Project,
  call: Call,
  serial: number,
  answer: Answer,
  channel: Channel['name'],
): void {
  try {
    if (!['yes', 'grant', 'save', 'no'].includes(answer.choice)) throw new Error('the answer was neither yes nor no');
    answerRequest(project.store, serial, answer, channel);
  } catch (error) {
    // A request that was answered elsewhere first, or has expired, stays as it is.
    if (!(error instanceof Problem && error.code === 'not_open')) failAsking(call, serial, error);
  }
}

function failAsking(call: Call, serial: number, error: unknown): void {
  if (call.request?.serial === serial)
    call.cancel(new Problem('approval_failed', say.askingFailed(errorMessage(error))));
}

/** Tests whether the call is about to run or to end: it is cancelled, or an answer is stored and not yet acted on. */
function isSettling({ store }: Project, { state, signal }: Call): boolean {
  if (signal.aborted || state.name === 'answered') return true;
  try {
    return state.name === 'asking' && requestRow(store, state.request.serial)?.state !== 'open';
  } catch {
    // The call that is waiting meets the same fault, and ends with it.
    return false;
  }
}

function whereToAnswer(request: Request) {
  const hasInbox = request.channels.includes('inbox');
  return !hasInbox && goesToHub(request) ? pendingAtHub(request.id) : say.pendingAnswer(request.id, hasInbox);
}

function pending(project: Project, call: Call): Outcome {
  const { id, request } = call;
  const output = request ? '' : (call.outputSoFar?.() ?? '');
  const text = (request ? whereToAnswer(request) : say.stillRunning(id, output !== ''))[project.language()];
  return { status: 'pending', id, text: output === '' ? text : `${text}\n${output}` };
}

/** Stays with a call until it ends or the wait is over, putting its questions to the caller's channel. */
export function awaitOutcome(
  project: Project,
  call: Call,
  options: CallOptions,
  policyWait: () => number,
): Promise<Outcome> {
  return new Promise((resolve) => {
    let timer: NodeJS.Timeout | undefined;
    let [overdue, left] = [false, false];
    let lastOffered: number | undefined;

    const cancel = () => call.cancel();
    const leave = (outcome: Outcome) => {
      left = true;
      stopWatching();
      clearTimeout(timer);
      // Some clients send a cancel after every call, even one that has returned.
      options.signal?.removeEventListener('abort', cancel);
      resolve(outcome);
    };

    async function offer(asker: Call, request: Request, channel: Channel, closed: AbortSignal): Promise<void> {
      [asker.offered, lastOffered] = [request.serial, request.serial];
      try {
        const reply = await channel.ask(request, closed);
        // A review outlives its call. Once that is over, nobody here would carry out an answer, so none counts.
        if (request.question.review && closed.aborted) return;
        if (reply && reply !== 'leave') return deliverAnswer(project, asker, request.serial, reply, channel.name);
        // Where the inbox cannot answer, the next `wait` has to ask here again.
        if (reply === 'leave' || !waitsElsewhere(request)) asker.offered = undefined;
        if (reply === 'leave' && !left) leave(pending(project, call));
      } catch (error) {
        failAsking(asker, request.serial, error);
      }
    }

    function look(): void {
      if (call.outcome) {
        call.delivered = true;
        leave(call.outcome);
        return;
      }
      const { state } = call;
      const isQuick = (state.name === 'preparing' && !call.isHeldUp) || (state.name === 'running' && state.quick);
      if (isQuick || isSettling(project, call)) return;

      const asker = !call.request && call.interruption?.request ? call.interruption : call;
      if (asker.state.name === 'asking' && ![asker.offered, lastOffered].includes(asker.state.request.serial)) {
        const { request, closed } = asker.state;
        const channel =
          options.channel && request.channels.includes(options.channel.name) ? options.channel : undefined;
        if (channel) void offer(asker, request, channel, closed);
        else if (!waitsElsewhere(request)) asker.cancel(new Problem('approval_failed', say.nobodyToAsk));
      }

      if (timer && !overdue) return;
      const wait = overdue ? 0 : (options.wait ?? policyWait());
      if (wait === Number.POSITIVE_INFINITY) return;
      overdue = false;
      timer = setTimeout(() => {
        overdue = true;
        if (!isSettling(project, call)) leave(pending(project, call));
      }, wait);
    }

    const stopWatching = call.watch((progress) => (progress ? options.onProgress?.(progress) : look()));
    options.signal?.addEventListener('abort', cancel);
    if (options.signal?.aborted) cancel();
    look();
  });
}
