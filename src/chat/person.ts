import { waitsElsewhere } from '../approvals/channels.ts';
import type { Request } from '../approvals/requests.ts';
import type { Channel } from '../gate/await-outcome.ts';
import { settledElsewhere } from '../messages/asking.ts';
import * as say from '../messages/chat.ts';
import { acknowledge } from '../messages/commands.ts';
import { answerAtHub } from '../messages/hub-link.ts';
import type { Project } from '../project/project.ts';
import { endingOf } from '../review/by-person.ts';
import { askInTerminal, LATER } from '../terminal/ask.ts';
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
  /** The serial of a review whose ending they have not been told yet. */
  private review: number | undefined;

  /** Without `keys` there is no terminal, and only the inbox can answer. */
  constructor(
    private readonly project: Project,
    private readonly screen: Screen,
    private readonly keys: Keys | undefined,
  ) {
    this.stopWatching = keys?.watch(this.interrupt);
  }

  readonly interrupt = (): void => this.stopper.abort();

  async ask(request: Request, closed: AbortSignal): ReturnType<Channel['ask']> {
    const { keys, screen } = this;
    if (request.question.review) this.review = request.serial;
    if (!keys) {
      if (!waitsElsewhere(request)) throw new Error(say.nowhereToAsk[screen.language]);
      const { id, channels, question } = request;
      screen.say(
        channels.includes('inbox') ? say.answerElsewhere(question.summary, id) : answerAtHub(question.summary),
      );
      return undefined;
    }
    // A call can ask again before the terminal has let go of its last question.
    const answer = this.question.then(() => this.askAtKeyboard(keys, request, closed));
    this.question = answer.catch(() => {});
    return answer;
  }

  /**
   * Waits until no question holds the terminal: one that is answered from the inbox lets go a moment later.
   * Then it says how a review ended, so that the person need not take the model's word for it.
   */
  async settled(): Promise<void> {
    await this.question;
    const { review } = this;
    this.review = undefined;
    const ending = review === undefined ? undefined : await endingOf(this.project, review);
    if (ending) this.screen.say(ending.text, ending.failed ? 'yellow' : undefined);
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
      const answer = await askInTerminal(this.project.store, request, screen.language, closed);
      // A review that is put off stays open, and the agent has nothing to go on with.
      if (answer === QUIT || answer === LATER) return void this.interrupt();
      if (answer && !request.question.review) screen.say(acknowledge(answer.choice, request.question.grant));
      if (!answer && !this.signal.aborted) screen.note(settledElsewhere);
      if (answer && answer.choice !== 'no') screen.busy(say.working);
      return answer;
    } finally {
      this.stopWatching = keys.watch(this.interrupt);
    }
  }
}
