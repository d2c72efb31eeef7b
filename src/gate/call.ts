import { fingerprint } from '../approvals/refusals.ts';
import type { Request } from '../approvals/requests.ts';
import { newId } from '../base/ids.ts';
import type { Changeset } from '../files/change.ts';
import type { LogEntry } from '../store/log.ts';
import type { Outcome, Progress } from './outcome.ts';

const LONGEST_PURPOSE = 2000;

type CallState =
  | { readonly name: 'preparing' }
  /** `closed` fires when the request is settled. */
  | { readonly name: 'asking'; readonly request: Request; readonly closed: AbortSignal }
  /** The question has closed, and the call is about to run or to end. */
  | { readonly name: 'answered' }
  /** `quick` is unasked work of low risk, which a caller simply waits for. */
  | { readonly name: 'running'; readonly quick: boolean }
  | { readonly name: 'ended'; readonly outcome: Outcome };

/** Tracks one call of a tool. It lives on after its caller has been told `pending`. */
export class Call {
  readonly purpose: string;
  private readonly controller = new AbortController();
  private readonly watchers = new Set<(progress?: Progress) => void>();
  private identity: string | undefined;
  private current: CallState = { name: 'preparing' };

  /** Holds the serial of the last question that a caller's channel took. */
  offered: number | undefined;
  hasAsked = false;
  /** Says that it has had to wait for the files lock, so its caller may be told `pending`. */
  isHeldUp = false;
  usesPurpose = false;
  /** Says what its first action was about, for the log. */
  subject: string | undefined;
  /** Holds the id of the command that it belongs to, for the log. */
  command: string | undefined;
  /** Lists what it has changed, for the log. */
  changes: Changeset = [];
  /** Names the draft that those changes went into, if any. */
  draft: string | undefined;
  /** Holds the start of a read. It is logged with the call's end, and the reply waits for that. */
  unloggedStart: LogEntry | undefined;
  /** Says where its caller goes on waiting once it has ended. */
  continuesIn: Call | undefined;
  /** Gives the output for a `pending` reply. */
  outputSoFar: (() => string) | undefined;
  /** Holds a call of the gate's own, whose question this one's caller is offered too. */
  interruption: Call | undefined;
  /** Holds the call whose `interruption` this is. */
  interrupted: Call | undefined;
  /** Says whether a caller has been given the outcome. */
  delivered = false;

  constructor(
    readonly tool: string,
    readonly args: Record<string, unknown>,
    /** Names the agent as it was named when it called: several clients can share one gate. */
    readonly agent?: string,
    readonly id = newId(),
  ) {
    const purpose = typeof args.purpose === 'string' ? args.purpose : '';
    this.purpose = purpose.length > LONGEST_PURPOSE ? `${purpose.slice(0, LONGEST_PURPOSE)}…` : purpose;
  }

  get state(): CallState {
    return this.current;
  }

  /** Returns the question that is open now. */
  get request(): Request | undefined {
    return this.current.name === 'asking' ? this.current.request : undefined;
  }

  get outcome(): Outcome | undefined {
    return this.current.name === 'ended' ? this.current.outcome : undefined;
  }

  get signal(): AbortSignal {
    return this.controller.signal;
  }

  /** Identifies the tool and its arguments, however the agent words its purpose. */
  get fingerprint(): string {
    this.identity ??= fingerprint([this.tool, { ...this.args, purpose: undefined }]);
    return this.identity;
  }

  /** Cancels the call. A `Problem` as the reason is what the agent is told. */
  cancel(reason?: unknown): void {
    this.controller.abort(reason);
  }

  /** Moves it on. A call of several steps goes round again: it can ask, or start, while it is running. */
  advance(next: CallState): void {
    const { name } = this.current;
    if (name === 'ended' || (name === 'asking') !== (next.name === 'answered')) {
      throw new Error(`a call cannot go from ${name} to ${next.name}`);
    }
    this.current = next;
    this.hasAsked ||= next.name === 'asking';
    this.notify();
  }

  notify(progress?: Progress): void {
    for (const watcher of [...this.watchers]) watcher(progress);
  }

  watch(watcher: (progress?: Progress) => void): () => void {
    this.watchers.add(watcher);
    return () => {
      this.watchers.delete(watcher);
    };
  }

  until(condition: () => boolean): Promise<void> {
    return new Promise((resolve) => {
      if (condition()) return resolve();
      const stop = this.watch(() => {
        if (!condition()) return;
        stop();
        resolve();
      });
    });
  }
}
