import type { DenialKey } from '../approvals/refusals.ts';
import type { Code } from '../base/codes.ts';
import { Problem } from '../base/problem.ts';
import type { Description } from '../base/question.ts';
import type { Language, Text } from '../base/text.ts';
import type { Changeset } from '../files/change.ts';
import type { Access } from '../policy/access.ts';
import type { AuthContext, Effect } from '../policy/effects.ts';
import type { Marks } from '../store/drafts.ts';
import type { Grant } from '../store/grants.ts';
import type { StoreReader } from '../store/store.ts';
import type { SessionReader } from '../tasks/agent-session.ts';
import type { WorkspaceReader } from '../workspace/workspace.ts';
import type { Outcome } from './outcome.ts';

/** Holds what `prepare` gets. Nothing in it can change a file or a record. */
export interface PrepareContext {
  readonly auth: AuthContext;
  readonly workspace: WorkspaceReader;
  readonly store: StoreReader;
  readonly session: SessionReader;
  readonly language: Language;
  /** Fires when the call is cancelled, or the server ends. */
  readonly signal: AbortSignal;
}

/** Describes a call, worked out exactly. Making one changes nothing. */
export interface Action<Plan> {
  /** Lists what `decide` judges. */
  readonly effects: readonly Effect[];
  /**
   * Holds all that `perform` needs, the policy's say included. If the policy changes while the person is asked, the
   * action is prepared again, and the yes holds only if the two plans are deeply equal.
   */
  readonly plan: Plan;
  /** Names it in the log, by a path or a command. */
  readonly subject: string;
  /** Adds fields to the row that records its start. */
  readonly logged?: Record<string, unknown>;
  /** Names the command that it belongs to, by id. The log has it however the call ends. */
  readonly command?: string;
  /** Puts it in words. It is called only if the person is asked. */
  describe(): Description | Promise<Description>;
  /** Lists the files that it changes. They spend the task's budget. */
  readonly changeset?: Changeset;
  /** Says how those changes came about. */
  readonly marks?: ReadonlyMap<string, Marks>;
  /** Says that the changes are made already, so they count even beyond the budget. A review asks for the excess. */
  readonly mayOverspend?: boolean;
  /** Says what a no is remembered by. The default is the changeset's results, or else the arguments. */
  readonly denialKeys?: readonly DenialKey[];
  /** Names, by serial, a request about just this that the person said yes to. It stands in for the question. */
  readonly answeredBy?: number;
  /** Says that its risk is low, but it can run for long, so a caller that waits for it is told `pending`. */
  readonly takesLong?: boolean;
  /** Says that `purpose` is an argument that the tool acts on, so a call with another one is no repeat. */
  readonly usesPurpose?: boolean;
  /** Holds the access that a yes gives the task as well. */
  readonly gives?: Access;
  /** Says what `a` would grant, where that does not follow from the effects. */
  readonly grant?: Grant;
  /** Throws `stale` if the world has moved on since the action was prepared. Runs just before it is recorded. */
  verify?(auth: AuthContext): void;
}

/**
 * Says why a call cannot be carried out, and what it would have touched. The effects are judged first, so the agent
 * learns nothing of a path that it may not use.
 */
export class PrepareError extends Problem {
  constructor(
    problem: Problem,
    readonly effects: readonly Effect[],
  ) {
    super(problem.code, problem.text);
  }
}

/** Stands for a call that the gate itself made, for something that another call set going. */
export interface SpawnedCall {
  readonly id: string;
  readonly outcome: Promise<StepResult>;
  /** Cancels the call. A `Problem` as the reason is what its outcome says. */
  cancel(reason?: unknown): void;
}

/** Says how a step ended. The status is `done` unless it says otherwise. */
export interface Result extends Partial<Omit<Outcome, 'id' | 'text' | 'status' | 'code'>> {
  readonly status?: Exclude<Outcome['status'], 'pending'>;
  readonly code?: Code;
  readonly text: Text | string;
  /** Holds a text too long for the reply. `wait` gives it out piece by piece. */
  readonly whole?: string;
  /** Names a call that the caller goes on to wait for, and whose questions and outcome it gets. */
  readonly continuesIn?: SpawnedCall;
  /** Says that the call's closing row is written by whichever process ends its review. */
  readonly isLogged?: boolean;
  /** Adds fields to the call's last log row. They are masked there. */
  readonly logged?: Record<string, unknown>;
}

/** Holds a result with nothing left to fill in. */
export type StepResult = Result & { readonly status: Exclude<Outcome['status'], 'pending'>; readonly text: string };
