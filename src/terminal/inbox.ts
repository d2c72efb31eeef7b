import { answerRequest, findRequest, NEVER, openSerials, type Request } from '../approvals/requests.ts';
import { attempt, Problem } from '../base/problem.ts';
import type { Language, Text } from '../base/text.ts';
import * as say from '../messages/asking.ts';
import { acknowledge } from '../messages/commands.ts';
import { draftLine } from '../messages/draft-commands.ts';
import { pressToReview, questionWaits } from '../messages/terminal-review.ts';
import type { Project } from '../project/project.ts';
import { finishAnswers, lookAtDraft } from '../review/by-person.ts';
import { requestRow } from '../store/requests.ts';
import { waitingAnswers } from '../store/reviews.ts';
import { listDrafts } from '../tasks/drafts.ts';
import { LATER } from './ask.ts';
import { asksToQuit, hearKeys, interject, noteKeys, QUIT } from './keyboard.ts';
import { printText } from './prompt.ts';
import { askWhileOpen, PATROL, reviewInTerminal } from './review.ts';
import { paint } from './style.ts';

const BELL = '\x07';

class Inbox {
  /** The serials of reviews that the person has put off. */
  private readonly putOff = new Set<number>();
  /** The drafts that were last listed, with their states. */
  private listed = '';
  private hasQuit = false;

  constructor(
    private readonly project: Project,
    private readonly language: Language,
    private readonly stop: AbortSignal | undefined,
  ) {}

  async run(): Promise<void> {
    this.requests();
    this.print(say.inboxReady(this.project.root));
    while (!this.hasQuit && !this.stop?.aborted) {
      for (const ending of await finishAnswers(this.project)) this.print(ending);
      const [request, ...others] = this.requests();
      if (request) {
        if (others.length > 0) process.stdout.write(`\n${paint('dim', say.moreWaiting(others.length)[this.language])}`);
        process.stdout.write(BELL);
        await this.explaining(() =>
          request.question.review ? this.review(request.question.review.draft) : this.ask(request),
        );
        continue;
      }
      this.listDrafts();
      if ((await this.idle()) === 'review') await this.reviewDrafts();
    }
  }

  private print(message: Text): void {
    printText(message, this.language);
  }

  /** Oldest first, but a review can wait, and other questions expire. */
  private requests(): Request[] {
    const { store } = this.project;
    return openSerials(store)
      .flatMap((serial) => (!this.putOff.has(serial) && findRequest(store, serial)) || [])
      .filter(({ channels }) => channels.includes('inbox'))
      .sort((a, b) => Number(a.expires === NEVER) - Number(b.expires === NEVER));
  }

  /** Those that no question is coming for. */
  private drafts() {
    return listDrafts(this.project.store).filter(({ review }) => review === undefined || this.putOff.has(review));
  }

  private draftStates(): string {
    const states = this.drafts().map(({ id, state }) => `${id} ${state}`);
    return states.sort().join();
  }

  private listDrafts(): void {
    const states = this.draftStates();
    if (states !== '' && states !== this.listed) {
      process.stdout.write('\n');
      for (const line of [...this.drafts().map(draftLine), pressToReview]) this.print(line);
    }
    this.listed = states;
  }

  /** Waits for news or for `r`, without echoing keys. */
  private idle(): Promise<'review' | undefined> {
    const { stdin } = process;
    const { store } = this.project;
    const hasNews = () =>
      this.requests().length + waitingAnswers(store).length > 0 || this.draftStates() !== this.listed;
    return new Promise((resolve) => {
      const finish = (wish?: 'review') => {
        stopWatching();
        stopHearing();
        stdin.off('end', quit);
        this.stop?.removeEventListener('abort', quit);
        resolve(wish);
      };
      const quit = () => {
        this.hasQuit = true;
        finish();
      };
      const stopHearing = hearKeys((keys) => {
        if (this.listed !== '' && /^r\s*$/i.test(keys.toString().normalize('NFKC'))) return finish('review');
        noteKeys(keys);
        if (asksToQuit(keys)) quit();
      });
      // On a fault it wakes: the loop meets the same one, and reports it.
      const stopWatching = store.notifier.listen(() => attempt(hasNews) !== false && finish(), PATROL);
      stdin.on('end', quit);
      this.stop?.addEventListener('abort', quit);
      if (stdin.readableEnded || this.stop?.aborted) quit();
    });
  }

  /** An answer that cannot be used is no reason to close the inbox. */
  private async explaining(work: () => Promise<void>): Promise<void> {
    try {
      await work();
    } catch (error) {
      if (!(error instanceof Problem) || error.code === 'store_unavailable') throw error;
      this.print(error.code === 'not_open' ? say.settledElsewhere : error.text);
    }
  }

  private async ask(request: Request): Promise<void> {
    const { store } = this.project;
    const answer = await askWhileOpen(store, request, this.language, this.stop);
    this.hasQuit = answer === QUIT;
    if (typeof answer === 'symbol' || this.stop?.aborted) return;
    if (answer) answerRequest(store, request.serial, answer, 'inbox');
    this.print(answer ? acknowledge(answer.choice, request.question.grant) : say.settledElsewhere);
  }

  private async review(draft: string): Promise<void> {
    const { project, language, stop } = this;
    const { store } = project;
    const look = await lookAtDraft(project, draft);
    const canExpire = (serial: number) => requestRow(store, serial)?.expires !== NEVER;
    const stopWatching = store.notifier.listen(() => {
      const hasCome = attempt(() => openSerials(store).some(canExpire));
      if (hasCome && interject(BELL + paint('yellow', questionWaits[language]))) stopWatching();
    }, PATROL);
    const ending = await reviewInTerminal(project, look, { language, stop }).finally(stopWatching);
    if (ending === QUIT) this.hasQuit = true;
    else if (ending !== LATER && !stop?.aborted) this.print(ending?.text ?? say.settledElsewhere);
    else if (look.request) this.putOff.add(look.request.serial);
  }

  private async reviewDrafts(): Promise<void> {
    for (const { id } of this.drafts()) {
      if (this.hasQuit || this.stop?.aborted || this.requests().length > 0) break;
      await this.explaining(() => this.review(id));
    }
    this.listed = '';
  }
}

/** Puts each request of the project to the person, and lists its drafts, until they quit or `stop` fires. */
export const runInbox = (project: Project, language: Language, stop?: AbortSignal) =>
  new Inbox(project, language, stop).run();
