import type { Request } from '../approvals/requests.ts';
import type { Channel } from '../gate/await-outcome.ts';
import { settledElsewhere } from '../messages/asking.ts';
import * as say from '../messages/chat.ts';
import { acknowledge } from '../messages/commands.ts';
import type { Store } from '../store/store.ts';
import { askInTerminal } from '../terminal/ask.ts';
import { QUIT } from '../terminal/keyboard.ts';
import type { Keys } from './keys.ts';
import type { Screen } from './screen.ts';

/** The person, for the length of one turn: they answer its questions, and can stop it. */
export class Person implements Channel {
  readonly name = 'host';
  private readonly stopper = new AbortController();
  readonly signal = this.stopper.signal;
  private stopWatching: (() => void) | undefined;
  private question: Promise<unknown> = Promise.resolve();

  /** Without `keys` there is no terminal, and only the inbox can answer. */
  constructor(
    private readonly store: Store,
    private readonly screen: Screen,
    private readonly keys: Keys | undefined,
  ) {
    this.stopWatching = keys?.watch(this.interrupt);
  }

  readonly interrupt = (): void => this.stopper.abort();

  async ask(request: Request, closed: AbortSignal): ReturnType<Channel['ask']> {
    const { keys, screen } = this;
    if (!keys) {
      if (!request.channels.includes('inbox')) throw new Error(say.nowhereToAsk[screen.language]);
      screen.say(say.answerElsewhere(request.question.summary, request.id));
      return undefined;
    }
    // A call can ask again before the terminal has let go of its last question.
    const answer = this.settled().then(() => this.askAtKeyboard(keys, request, closed));
    this.question = answer.catch(() => {});
    return answer;
  }

  /** Waits until no question holds the terminal. One that is answered from the inbox lets go a moment later. */
  async settled(): Promise<void> {
    await this.question;
  }

  async leave(): Promise<void> {
    await this.settled();
    this.stopWatching?.();
  }

  private async askAtKeyboard(keys: Keys, request: Request, closed: AbortSignal): ReturnType<Channel['ask']> {
    const { screen } = this;
    this.stopWatching?.();
    keys.forgetTypedAhead();
    screen.handOver();
    try {
      const answer = await askInTerminal(this.store, request, screen.language, closed);
      if (answer === QUIT) return void this.interrupt();
      if (answer) screen.say(acknowledge(answer.choice, request.question.grant));
      else if (!this.signal.aborted) screen.note(settledElsewhere);
      if (answer && answer.choice !== 'no') screen.busy(say.working);
      return answer;
    } finally {
      this.stopWatching = keys.watch(this.interrupt);
    }
  }
}
