import type { Grant } from '../approvals/grants.ts';
import type { DenialKey } from '../approvals/refusals.ts';
import { Problem } from '../base/problem.ts';
import type { Description } from '../base/question.ts';
import type { Language, Text } from '../base/text.ts';
import type { Changeset } from '../files/change.ts';
import type { AuthContext, Effect } from '../policy/effects.ts';
import type { Permissions } from '../policy/permissions.ts';
import type { Project } from '../project/project.ts';
import type { AgentSession } from '../tasks/agent-session.ts';
import type { Outcome, Progress, ToolDescription } from './outcome.ts';

/** A call, worked out exactly. Making one changes nothing. */
export interface Action<Plan> {
  /** What `decide` judges. */
  readonly effects: readonly Effect[];
  /** What `perform` needs. It gets it back only inside a `Permit`. */
  readonly plan: Plan;
  /** For the log: a path, a command. */
  readonly subject: string;
  /** Called only if the person is asked. */
  describe(): Description | Promise<Description>;
  /** The files that it changes. They spend the task's budget. */
  readonly changeset?: Changeset;
  /** The words of the command that made the changeset, if its rule's own `write_paths` apply. */
  readonly byCommand?: readonly string[];
  /** What a no is remembered by. The default is the changeset's results, or else the arguments. */
  readonly denialKeys?: readonly DenialKey[];
  /** `purpose` is an argument that the tool acts on, so a call with another one is no repeat. */
  readonly usesPurpose?: boolean;
  /** What `a` would grant, where that does not follow from the effects. */
  readonly grant?: Grant;
  /** Throws `stale` if the world has moved on since the action was prepared. Runs just before it is recorded. */
  verify?(): void;
}

/**
 * Why a call cannot be carried out, and what it would have touched. The effects are judged first,
 * so the agent learns nothing of a path that it may not use.
 */
export class PrepareError extends Problem {
  constructor(
    problem: Problem,
    readonly effects: readonly Effect[],
  ) {
    super(problem.code, problem.text);
  }
}

declare const recorded: unique symbol;

/** Proof that an action was decided, answered and recorded. Only the route makes one. */
export interface Permit<Plan> {
  readonly [recorded]: true;
  readonly plan: Plan;
  /** The call's id. */
  readonly id: string;
  readonly task: string;
}

export interface Context {
  readonly project: Project;
  readonly session: AgentSession;
  /** As of this step. */
  readonly auth: AuthContext;
  readonly language: Language;
  /** Fires when the call is cancelled, or the server ends. */
  readonly signal: AbortSignal;
}

/** How a step ended. The status is `done` unless it says otherwise. */
export interface Result extends Partial<Omit<Outcome, 'id' | 'text' | 'status'>> {
  readonly status?: Exclude<Outcome['status'], 'pending'>;
  readonly text: Text | string;
  /** A text too long for the reply. `wait` gives it out piece by piece. */
  readonly whole?: string;
  /** More fields for the call's last log row. They are masked there. */
  readonly logged?: Record<string, unknown>;
}

/** A result with nothing left to fill in. */
export type StepResult = Result & { readonly status: Exclude<Outcome['status'], 'pending'>; readonly text: string };

export interface Step<Plan> {
  prepare(context: Context): Action<Plan> | Promise<Action<Plan>>;
  perform(permit: Permit<Plan>, run: Run): Result | Promise<Result>;
}

export interface Run extends Context {
  progress(progress: Progress): void;
  /** Sends a further action of this call, such as what a command changed, down the same route. It never throws. */
  follow<Plan>(step: Step<Plan>): Promise<StepResult>;
}

export interface Tool {
  readonly name: string;
  /** Whether the role has it at all. */
  offeredTo(permissions: Permissions): boolean;
  /** With no permissions, the policy cannot be read just now. */
  describe(permissions: Permissions | undefined): ToolDescription;
  /** Binds the agent's arguments. Throws a `Problem` if they do not fit. */
  bind(args: Record<string, unknown>): Step<unknown> | Promise<Step<unknown>>;
}

export interface SourceContext {
  readonly project: Project;
  readonly session: AgentSession;
  /** The accepted policy's, if there is one. Nothing may be started on the word of any other. */
  readonly accepted: Permissions | undefined;
}

/** Where tools come from: Duckgate's own, or other servers. */
export interface ToolSource {
  list(context: SourceContext): readonly Tool[] | Promise<readonly Tool[]>;
  find(name: string, context: SourceContext): Tool | undefined | Promise<Tool | undefined>;
  /** Calls `listener` when its tools change for a reason other than the policy. */
  onChange?(listener: () => void): void;
  close?(): Promise<void>;
}
