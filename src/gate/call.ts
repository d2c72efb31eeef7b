import { fingerprint } from '../approvals/refusals.ts';
import type { Request } from '../approvals/requests.ts';
import { newId } from '../base/ids.ts';
import type { Outcome, Progress } from './outcome.ts';

const LONGEST_PURPOSE = 2000;

/** One call of a tool. It lives on after its caller has been told `pending`. */
export class Call {
  readonly id = newId();
  readonly purpose: string;
  private readonly controller = new AbortController();
  private readonly watchers = new Set<(progress?: Progress) => void>();
  private identity: string | undefined;

  /** `quick` is work of low risk, which is simply waited for. */
  phase: 'preparing' | 'asking' | 'quick' | 'running' = 'preparing';
  /** The question that is open now. */
  request: Request | undefined;
  /** Fires when that question closes. */
  requestClosed: AbortSignal | undefined;
  /** The serial of the last question that a caller's channel took. */
  offered: number | undefined;
  hasAsked = false;
  usesPurpose = false;
  /** What its first action was about, for the log. */
  subject: string | undefined;
  outcome: Outcome | undefined;
  /** Whether a caller has been given the outcome. */
  delivered = false;

  constructor(
    readonly tool: string,
    readonly args: Record<string, unknown>,
  ) {
    const purpose = typeof args.purpose === 'string' ? args.purpose : '';
    this.purpose = purpose.length > LONGEST_PURPOSE ? `${purpose.slice(0, LONGEST_PURPOSE)}…` : purpose;
  }

  get signal(): AbortSignal {
    return this.controller.signal;
  }

  /** The same for the same tool and arguments, however the agent words its purpose. */
  get fingerprint(): string {
    this.identity ??= fingerprint([this.tool, { ...this.args, purpose: undefined }]);
    return this.identity;
  }

  /** A `Problem` as the reason is what the agent is told. */
  cancel(reason?: unknown): void {
    this.controller.abort(reason);
  }

  enter(phase: Call['phase']): void {
    this.phase = phase;
    this.notify();
  }

  end(outcome: Outcome): void {
    this.outcome = outcome;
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
