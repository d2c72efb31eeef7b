import type { Request } from '../approvals/requests.ts';
import type { Language, Text } from '../base/text.ts';
import type { Update } from '../files/change.ts';
import type { Access } from '../policy/access.ts';
import type { Permissions } from '../policy/permissions.ts';
import type { Project } from '../project/project.ts';
import type { Store } from '../store/store.ts';
import type { AgentSession } from '../tasks/agent-session.ts';
import type { Applier, Workspace, WorkspaceReader } from '../workspace/workspace.ts';
import type { Action, PrepareContext, Result, SpawnedCall, StepResult } from './action.ts';
import type { Progress, ToolDescription } from './outcome.ts';
import type { Permit } from './permit.ts';

/** Describes one trip down the route. Most calls are one step; a command and what it changed are two. */
export interface Step<Plan> {
  /** Says that it changes the project's files, so it waits for its turn, and no other step does so in between. */
  readonly writes?: boolean | ((context: PrepareContext) => boolean);
  /** Says that it is spawned by a call that waits for it, so its question goes to that call's caller. */
  readonly interrupts?: boolean;
  /** Takes the steps that must come before it. The reply starts with what it returns. */
  first?(context: FirstContext): Promise<Text | undefined>;
  prepare(context: PrepareContext): Action<Plan> | Promise<Action<Plan>>;
  perform(permit: Permit<Plan>, context: PerformContext): Result | Promise<Result>;
}

type FirstContext = Pick<PerformContext, 'workspace' | 'store' | 'session' | 'follow'>;

/** Holds what `perform` gets. There is no policy in it: whatever the policy had to say is in the plan. */
export interface PerformContext {
  /** Calls `listener` when the policy has changed, other than by widening. Returns the way to stop. */
  onPolicyNarrowed(listener: () => void): () => void;
  /** Tests whether a reply may show this file's text. */
  mayQuote(path: string): boolean;
  /** Gives the `request_access` call for what a command turned out to lack, if that can be asked for. */
  accessAdvice(wanted: Access): Text | undefined;
  readonly workspace: WorkspaceReader & Pick<Workspace, 'run' | 'catchUp'>;
  readonly store: Store;
  readonly session: Omit<AgentSession, 'auth' | 'imaginedAuth'>;
  readonly language: Language;
  readonly signal: AbortSignal;
  progress(progress: Progress): void;
  /** Makes a `pending` reply show what `read` gives. */
  showWhilePending(read: () => string): void;
  /** Applies the one update of a step that `writes`. Returns the names of the person's saves that were set aside. */
  apply(update: Update, more?: Omit<Applier, 'id' | 'task' | 'role'>): Promise<string[]>;
  /** Offers a review, which outlives its call, to the caller until it is closed or the call is cancelled. */
  waitForAnswer(request: Request): Promise<unknown>;
  /** Sends a further step of this call down the same route. It never throws. */
  follow<Plan>(step: Step<Plan>): Promise<StepResult>;
  /** Sends a step down the same route as a call of its own, which can outlive this one: a job, or a connection. */
  spawn<Plan>(tool: string, step: Step<Plan>): SpawnedCall;
}

/** Describes one tool to the model, and turns a call's arguments into a step for the route. */
export interface Tool {
  readonly name: string;
  /** Says that it exists only in draft mode. */
  readonly needsDraft?: boolean;
  /** Tests whether the role has it at all. */
  offeredTo(permissions: Permissions): boolean;
  /** Describes the tool to the model. With no permissions, the policy cannot be read just now. */
  describe(permissions: Permissions | undefined): ToolDescription;
  /** Binds the agent's arguments. Throws a `Problem` if they do not fit. */
  bind(args: Record<string, unknown>, project: Project): Step<unknown> | Promise<Step<unknown>>;
}

export interface SourceContext {
  readonly project: Project;
  readonly session: AgentSession;
  /** Holds the accepted policy's permissions, if there is one. Nothing may be started on the word of any other. */
  readonly accepted: Permissions | undefined;
}

/** Supplies tools: Duckgate's own, or those of other servers. */
export interface ToolSource {
  list(context: SourceContext): readonly Tool[] | Promise<readonly Tool[]>;
  find(name: string, context: SourceContext): Tool | undefined | Promise<Tool | undefined>;
  /** Calls `listener` when its tools change for a reason other than the policy. */
  onChange?(listener: () => void): void;
  close?(): Promise<void>;
}
