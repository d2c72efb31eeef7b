import { Problem } from '../base/problem.ts';
import { lines, type Text, verbatim } from '../base/text.ts';
import type { Gate } from '../gate/gate.ts';
import type { Outcome, ToolDescription } from '../gate/outcome.ts';
import * as say from '../messages/chat.ts';
import { readLog } from '../store/log.ts';
import type { ModelReply, ToolCall } from './model.ts';
import type { ModelSession } from './model-session.ts';
import type { Person } from './person.ts';
import { NOT_RUN, systemPrompt } from './prompts.ts';
import { type No, RetryGuard } from './retry-guard.ts';
import { labelOf, type Screen } from './screen.ts';

// The gate itself cannot work, which no model can mend.
const GATE_FAULTS = ['policy_invalid', 'policy_unaccepted', 'store_unavailable', 'approval_failed'];

/** How a step ended: more to do, nothing more to say, the person's move, or a fault that has been explained. */
export type StepEnd = 'going' | 'finished' | 'waiting' | 'failed';

/** A call that went through, for whoever coordinates the agents. */
export type OnDone = (call: ToolCall, outcome: Outcome) => void;

/** One model at one gate. It has no other way to the machine. */
export class Agent {
  private retryGuard = new RetryGuard();
  /** Its last words, for whoever handed it the task. */
  lastWords = '';
  /** The task that it was started for, as the gate put it. */
  assignment: string | undefined;

  constructor(
    readonly gate: Gate,
    readonly model: ModelSession,
    private readonly screen: Screen,
  ) {}

  hear(message: string): void {
    this.retryGuard = new RetryGuard();
    this.model.transcript.hear(message);
  }

  /** The person said no to something that another agent did for this one. */
  hearOfNo(no: No): void {
    this.retryGuard.noteNo(no);
  }

  /** One reply from the model, and the calls in it. */
  async step(person: Person, onDone: OnDone): Promise<StepEnd> {
    const tools = await this.gate.tools();
    let reply: ModelReply;
    try {
      reply = await this.model.reply({ system: systemPrompt(this.gate, this.assignment), tools }, person.signal);
    } catch (error) {
      if (person.signal.aborted) return 'waiting';
      if (!(error instanceof Problem)) throw error;
      return this.giveUp(error.text);
    }
    this.lastWords = reply.text;
    if (reply.cut) this.screen.note(say.replyCut);

    const { results, outcomes } = await this.makeCalls(reply.calls, tools, person, onDone);
    if (reply.message) this.model.transcript.replied(reply.message, results);
    if (person.signal.aborted) return 'waiting';
    if (reply.calls.length === 0) return this.conclude(reply.text);

    const last = outcomes.at(-1);
    if (last?.status === 'expired') return this.giveUp(say.nobodyAnswered);
    if (last && isGateFault(last)) return this.giveUp(lines(say.gateStopped, verbatim(last.text)));
    if (!this.retryGuard.keepsRetrying) return 'going';
    if (!this.retryGuard.no) return this.giveUp(say.goingInCircles);
    this.screen.note(say.stoppedRetrying);
    return this.offerAlternatives(this.retryGuard.no);
  }

  /** Ends the turn early. A no still gets its answer. */
  giveUp(reason: Text): StepEnd {
    this.screen.say(reason, 'yellow');
    if (this.retryGuard.no) this.offerAlternatives(this.retryGuard.no);
    return 'failed';
  }

  /** The only place where the chat reaches the gate on a model's word. */
  async call(call: ToolCall, person: Person): Promise<Outcome> {
    this.screen.busy(verbatim(labelOf(call)));
    const options = { channel: person, wait: Number.POSITIVE_INFINITY, signal: person.signal };
    const outcome = await this.gate.call(call.name, call.args, options);
    await person.settled();
    if (outcome.code === 'cancelled') this.screen.toolLine(call, { status: 'skipped', text: '' });
    else this.screen.toolLine(call, isGateFault(outcome) ? { ...outcome, text: '' } : outcome);
    return outcome;
  }

  /** One at a time and in order, so that the person sees one question, and a no stops what was built on it. */
  private async makeCalls(
    calls: readonly ToolCall[],
    tools: readonly ToolDescription[],
    person: Person,
    onDone: OnDone,
  ) {
    const results: [ToolCall, string][] = [];
    const outcomes: Outcome[] = [];
    let retried = false;
    for (const call of calls) {
      const readOnly = tools.find(({ name }) => name === call.name)?.readOnly ?? false;
      const skip = (reason: string) => {
        this.screen.toolLine(call, { status: 'skipped', text: '' });
        results.push([call, reason]);
      };
      if (person.signal.aborted) skip(NOT_RUN.interrupted);
      else if (outcomes.some(stopsTheRest)) skip(NOT_RUN.afterEarlier);
      else if (this.retryGuard.holdsBack(readOnly)) {
        retried = true;
        skip(NOT_RUN.afterNo);
      } else if (!call.args) {
        this.screen.toolLine(call, { status: 'failed', text: say.malformedCall[this.screen.language] });
        this.retryGuard.noteOutcome(call, 'failed', readOnly);
        results.push([call, NOT_RUN.malformed]);
      } else {
        const outcome = await this.call(call, person);
        outcomes.push(outcome);
        results.push([call, textOf(outcome)]);
        this.retryGuard.noteOutcome(call, outcome.status, readOnly);
        if (outcome.status === 'declined') this.retryGuard.noteNo(this.noIn(outcome, readOnly));
        if (outcome.status === 'done') onDone(call, outcome);
      }
    }
    if (retried) this.retryGuard.noteRetry();
    return { results, outcomes };
  }

  /** The log knows the comment whichever channel the answer came through. */
  private noIn({ id, alternatives = [] }: Outcome, wasReading: boolean): No {
    const [row] = readLog(this.gate.project.store, { id, endings: true, limit: 1 });
    const earlier = typeof row?.earlier === 'string' ? row.earlier : undefined;
    return { alternatives, earlier, steered: !earlier && Boolean(row?.comment), wasReading };
  }

  private conclude(words: string): StepEnd {
    const { no } = this.retryGuard;
    if (!no && words.trim() === '') this.screen.note(say.noWords);
    if (!no) return 'finished';
    if (!this.retryGuard.answersTheNo(words)) return this.offerAlternatives(no);
    if (no.earlier) this.screen.note(say.howToReopen(no.earlier));
    return 'waiting';
  }

  /** It goes into the transcript too, so that the model knows what "2" means. */
  private offerAlternatives({ alternatives, earlier }: No): StepEnd {
    const offer = say.offer(alternatives, earlier !== undefined)[this.screen.language];
    this.screen.speak(offer);
    this.screen.settle();
    this.model.transcript.said(offer);
    if (earlier) this.screen.note(say.howToReopen(earlier));
    return 'waiting';
  }
}

const isGateFault = ({ code }: Outcome) => code !== undefined && GATE_FAULTS.includes(code);
const stopsTheRest = (outcome: Outcome) => ['declined', 'expired'].includes(outcome.status) || isGateFault(outcome);

function textOf({ text, content = [] }: Outcome): string {
  return content.some(({ type }) => type === 'image') ? `${text}\n${NOT_RUN.image}` : text;
}
