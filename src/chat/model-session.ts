import { setTimeout as sleep } from 'node:timers/promises';
import { Problem } from '../base/problem.ts';
import * as say from '../messages/chat.ts';
import type { Endpoint } from './endpoint.ts';
import { faultOf } from './faults.ts';
import { type ModelReply, type Prompt, streamReply } from './model.ts';
import type { Screen } from './screen.ts';
import { Transcript, tokensIn } from './transcript.ts';

const MOST_WAITS = 3;
const FIRST_WAIT = 1000;
const LONGEST_WAIT = 60_000;
// The rest of the context is left for the reply.
const PROMPT_SHARE = 0.8;
// With fewer tokens for the conversation, a model would forget what it has just been told.
const LEAST_SPACE = 1500;

/** One model with its own memory. It gets past the faults that need nobody's help. */
export class ModelSession {
  readonly transcript = new Transcript();
  /** Tokens. It shrinks when the provider turns out to take less. */
  private room: number;

  constructor(
    readonly endpoint: Endpoint,
    context: number,
    private readonly screen: Screen,
  ) {
    this.room = context * PROMPT_SHARE;
  }

  /** Throws a `Problem` in plain words, or the signal's reason. The transcript stays usable either way. */
  async reply(setting: Omit<Prompt, 'messages'>, signal: AbortSignal): Promise<ModelReply> {
    const fixed = tokensIn(setting);
    const usualSpace = Math.max(this.room - fixed, LEAST_SPACE);
    let space = usualSpace;
    for (let waits = 0; ; ) {
      const messages = this.transcript.within(space);
      const heard: string[] = [];
      try {
        const reply = await this.stream({ ...setting, messages }, signal, heard);
        this.room = fixed + space;
        return reply;
      } catch (error) {
        const { text, remedy, retryAfter } = faultOf(error, this.endpoint);
        const delay = retryAfter ?? FIRST_WAIT * 2 ** waits;
        const half = tokensIn(messages) / 2;
        const willWait = remedy === 'wait' && waits++ < MOST_WAITS && delay <= LONGEST_WAIT && !signal.aborted;
        // The person has read it, and may refer to it. A reply that starts over takes its place.
        if (!willWait) this.transcript.said(heard.join(''));
        signal.throwIfAborted();
        if (heard.length > 0 && !willWait) throw new Problem('model_failed', text);
        if (willWait) {
          this.screen.note(say.retrying(Math.ceil(delay / 1000)));
          await sleep(delay, undefined, { signal });
        } else if (remedy === 'shorten' && tokensIn(this.transcript.within(half)) < tokensIn(messages)) {
          if (space === usualSpace) this.screen.note(say.trimming);
          space = half;
        } else {
          if (remedy === 'shorten') this.transcript.dropUnanswered();
          throw new Problem('model_failed', text);
        }
      }
    }
  }

  private async stream(prompt: Prompt, signal: AbortSignal, heard: string[]): Promise<ModelReply> {
    this.screen.busy(say.thinking);
    try {
      return await streamReply(this.endpoint, prompt, signal, (piece) => {
        heard.push(piece);
        this.screen.speak(piece);
      });
    } finally {
      this.screen.settle();
    }
  }
}
