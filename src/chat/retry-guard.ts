import { fingerprint } from '../approvals/refusals.ts';
import type { Outcome } from '../gate/outcome.ts';
import type { ToolCall } from './model.ts';

const MOST_RETRIES_AFTER_NO = 2;
const MOST_SAME_FAILURES = 3;
const MOST_FAILURES_IN_A_ROW = 10;
const LIST_ITEM = /^\s*(?:[-*•]\s|・|\**\(?[1-9１-９][.)．）、]|[①-⑨])/gm;
const INVITATION = /[?？]|ますか|ましょうか|ですか|ください|let me know|tell me/i;

export interface No {
  readonly alternatives: readonly string[];
  /** The person said what they want instead, so the model may go on with that. */
  readonly steered: boolean;
  /** The id of the earlier no, if the gate answered from memory. */
  readonly earlier?: string;
  readonly wasReading: boolean;
}

/**
 * How a model has behaved in one turn. This only ever holds calls back: what may run is for the gate to say,
 * and it remembers a no whatever happens here.
 */
export class RetryGuard {
  /** A no that the person has not yet had a good answer to. */
  no: No | undefined;
  private retries = 0;
  private failuresInARow = 0;
  private readonly failures = new Map<string, number>();

  /** After a plain no the choice is the person's. Until they make it, the model may look but not act. */
  holdsBack(readOnly: boolean): boolean {
    return this.no !== undefined && !this.no.steered && (!readOnly || this.no.wasReading);
  }

  /** A reply that tried to act in spite of the no. */
  noteRetry(): void {
    this.retries++;
  }

  noteNo(no: No): void {
    if (this.no && no.earlier) this.noteRetry();
    this.no = no;
  }

  noteOutcome({ name, args }: ToolCall, status: Outcome['status'], readOnly: boolean): void {
    if (status === 'done') {
      this.failuresInARow = 0;
      if (readOnly) return;
      // The world has changed, so what failed before may work now.
      this.failures.clear();
      this.no = undefined;
    } else if (status !== 'declined') {
      const key = fingerprint([name, { ...args, purpose: undefined }]);
      this.failures.set(key, (this.failures.get(key) ?? 0) + 1);
      this.failuresInARow++;
    }
  }

  get keepsRetrying(): boolean {
    return (
      this.retries >= MOST_RETRIES_AFTER_NO ||
      this.failuresInARow >= MOST_FAILURES_IN_A_ROW ||
      [...this.failures.values()].some((count) => count >= MOST_SAME_FAILURES)
    );
  }

  /** Whether these closing words take the no well. In doubt they do not: a second list does less harm than none. */
  answersTheNo(words: string): boolean {
    const offersChoice = (words.match(LIST_ITEM)?.length ?? 0) >= 2 && INVITATION.test(words);
    const showsWhatWasAskedFor = this.no?.steered === true && words.includes('```');
    return offersChoice || showsWhatWasAskedFor;
  }
}
