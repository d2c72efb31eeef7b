import { basename } from 'node:path';
import { findRequest, openSerials, type Request } from '../../approvals/requests.ts';
import { errorMessage, Problem } from '../../base/problem.ts';
import { maskSecrets } from '../../base/secrets.ts';
import { compose, type Language, type Text } from '../../base/text.ts';
import { crashed } from '../../messages/cli.ts';
import type { Project } from '../../project/project.ts';
import { PAGE_STREAMS, restOldest, Streams } from '../streams.ts';
import { type ListedDraft, unsubmittedDrafts } from './drafts.ts';

// A server that is killed rings no bell, and a request can run out of time, so we also look now and then.
const PATROL = 1000;
// A busy agent rings many times a second.
const GATHER = 15;
const LONGEST_NOTIFICATION = 200;

export interface Waiting extends Pick<Request, 'id' | 'serial' | 'role' | 'agent' | 'tool' | 'expires'> {
  /** Is set if it is the review of a draft, which does not expire. */
  readonly draft?: string;
  /** Names its project and machine, where a page serves several. */
  readonly origin?: string;
  /** Is set if it may have ended without this server's knowing. */
  readonly doubt?: { readonly label: Text; readonly reason: Text };
  readonly summary: Text;
  /** Goes into a notification, which the system keeps and may show on a locked screen. */
  readonly maskedSummary: Text;
}

export interface Overview {
  readonly project: { readonly name: string; readonly root: string; readonly language: Language };
  readonly requests: readonly Waiting[];
  /** Lists drafts. Only a server with the project's own records gives these, more context, and how answers ended. */
  readonly drafts?: readonly ListedDraft[];
  /** Says why the policy allows nothing. */
  readonly policyProblem?: Text;
  /** Changes whenever the other views may have. */
  readonly news: number;
  /** Says why the records cannot be read. */
  readonly problem?: Text;
}

export const textOf = (error: unknown) => (error instanceof Problem ? error.text : crashed(errorMessage(error)));

/** Tells each open page what is waiting, as lines of JSON. It does nothing while no page is open. */
export class LiveFeed {
  private readonly pages: Streams<void> = new Streams({ ...PAGE_STREAMS, onEnd: () => this.restIfUnread() });
  /** Remembers each question, as one can be large. `undefined` marks one that the inbox may not answer. */
  private known = new Map<number, Waiting | undefined>();
  private news = 0;
  private lastLine = '';
  private gathering: NodeJS.Timeout | undefined;
  private stopWatching: (() => void) | undefined;

  constructor(private readonly project: Project) {}

  open(gone: AbortSignal): Response {
    restOldest(this.pages.all());
    this.stopWatching ??= this.watch();
    const { response } = this.pages.open('page', undefined, gone);
    this.lastLine = '';
    this.look();
    return response;
  }

  close(): void {
    for (const page of this.pages.all()) page.end();
  }

  private restIfUnread(): void {
    if (this.pages.all().length > 0) return;
    this.stopWatching?.();
    this.stopWatching = undefined;
  }

  private watch(): () => void {
    const stopListening = this.project.store.notifier.listen(() => {
      this.gathering ??= setTimeout(() => {
        this.gathering = undefined;
        this.news++;
        this.look();
      }, GATHER);
    });
    const patrol = setInterval(() => this.look(), PATROL).unref();
    return () => {
      stopListening();
      clearInterval(patrol);
      clearTimeout(this.gathering);
      this.gathering = undefined;
    };
  }

  private look(): void {
    const line = JSON.stringify(this.overview());
    if (line !== this.lastLine) for (const page of this.pages.all()) page.send(line);
    this.lastLine = line;
  }

  private overview(): Overview {
    const { root, store } = this.project;
    const common = { project: { name: basename(root), root, language: this.project.language() }, news: this.news };
    try {
      store.refresh();
      this.known = new Map(
        openSerials(store).map((serial) => [
          serial,
          this.known.has(serial) ? this.known.get(serial) : waitingOf(findRequest(store, serial)),
        ]),
      );
      const requests = [...this.known.values()].filter((request) => request !== undefined);
      const policyProblem = policyProblemOf(this.project, requests);
      return { ...common, requests, drafts: unsubmittedDrafts(this.project), policyProblem };
    } catch (error) {
      this.known.clear();
      return { ...common, requests: [], problem: textOf(error) };
    }
  }
}

function policyProblemOf(project: Project, requests: readonly Waiting[]): Text | undefined {
  try {
    project.policies();
    return undefined;
  } catch (error) {
    if (!(error instanceof Problem)) throw error;
    // The question about a new policy says it already.
    const isAsked = error.code === 'policy_unaccepted' && requests.some(({ tool }) => tool === 'policy');
    return isAsked ? undefined : error.text;
  }
}

function waitingOf(request: Request | undefined): Waiting | undefined {
  if (!request?.channels.includes('inbox')) return undefined;
  const { id, serial, role, agent, tool, expires, question } = request;
  const { summary } = question;
  const maskedSummary = compose((language) => maskSecrets(summary[language]).slice(0, LONGEST_NOTIFICATION));
  return { id, serial, role, agent, tool, expires, draft: question.review?.draft, summary, maskedSummary };
}
