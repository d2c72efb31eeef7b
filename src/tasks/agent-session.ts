import { newId } from '../base/ids.ts';
import { attempt } from '../base/problem.ts';
import type { Text } from '../base/text.ts';
import { statsInside } from '../files/freshness.ts';
import { EffectivePolicy } from '../policy/effective.ts';
import type { AuthContext, TaskLimits } from '../policy/effects.ts';
import type { Mode } from '../policy/names.ts';
import { patternSet } from '../policy/patterns.ts';
import { permissionsOf } from '../policy/permissions.ts';
import type { Project } from '../project/project.ts';
import { parseCommandLine } from '../shell/parse.ts';
import { parseCommandPattern, quoteWords } from '../shell/rules.ts';
import { accessGivenTo, type GivenAccess } from '../store/access.ts';
import { filesChanged } from '../store/task-files.ts';
import {
  holdTask,
  insertTask,
  isOwn,
  isRunning,
  type Task,
  taskChain,
  tasksOfDraft,
  updateTask,
} from '../store/tasks.ts';
import { agentName } from './agent-name.ts';
import { SeenFiles } from './seen-files.ts';
import { TaskAccess } from './task-access.ts';

export interface SessionOptions {
  /** Names the program that the agent runs in. An MCP client says so itself, with each call. */
  readonly client?: string;
  /** Names the role. The default is `worker`. */
  readonly role?: string;
  /** Overrides the policy's. */
  readonly mode?: Mode;
  /** Makes it act for the person on this task's draft, whatever state the task is in. It is then no agent. */
  readonly onDraft?: string;
}

export function limitsOf({ id, brief }: Pick<Task, 'id' | 'brief'>): TaskLimits {
  // A task may run what it will be judged by, as far as the policy and the tasks above it agree.
  const acceptance = (brief.acceptance ?? []).flatMap((line) =>
    parseCommandLine(line).commands.map(({ words }) => ({ words, more: false, any: false })),
  );
  return {
    id,
    paths: brief.paths && patternSet('allow', brief.paths),
    pathPatterns: brief.paths,
    commands: brief.commands && [...brief.commands.map(parseCommandPattern), ...acceptance],
    commandPatterns: brief.commands && [...brief.commands, ...acceptance.map(({ words }) => quoteWords(words))],
    maxFiles: brief.max_files,
  };
}

export type SessionReader = Pick<
  AgentSession,
  'role' | 'agent' | 'taskId' | 'draftId' | 'hasRecords' | 'chain' | 'canReturnTo' | 'hasBegun' | 'seen'
>;

/** Stands for one connected agent: its role, which it cannot choose, and the task that it is on. */
export class AgentSession {
  /** Holds what its next reply starts with. */
  readonly news: Text[] = [];
  readonly role: string;
  /** Holds its name in questions and in the log. */
  agent: string | undefined;
  readonly seen = new SeenFiles();
  private readonly shortId = newId().slice(0, 4);
  private client: string | undefined;
  private implicitTask = newId();
  private takenTask: string | undefined;
  private readonly everTaken = new Set<string>();
  private registered = false;
  /** Records the task that it started on, fresh or taken up, and the files that had been changed in it by then. */
  private start = { task: this.implicitTask, files: 0, isResumed: false };
  private readonly access: TaskAccess;
  private readonly limits = new Map<string, TaskLimits>();

  constructor(
    private readonly project: Project,
    private readonly options: SessionOptions,
  ) {
    this.role = options.role ?? 'worker';
    this.takenTask = options.onDraft;
    this.access = new TaskAccess(this.role);
    if (!options.onDraft) this.introduce(options.client);
  }

  introduce(client: unknown): void {
    const name = typeof client === 'string' ? client : '';
    if (name !== this.client) this.agent = agentName(name, this.shortId);
    this.client = name;
  }

  get taskId(): string {
    return this.takenTask ?? this.implicitTask;
  }

  /** Names its draft. A task that it proposed for itself goes on in the draft that it had. */
  get draftId(): string {
    return this.chain().find((task) => !isOwn(task))?.id ?? this.implicitTask;
  }

  /** Tells whether the store knows the task. An agent that only reads never needs it to. */
  get hasRecords(): boolean {
    return this.registered || this.takenTask !== undefined;
  }

  /** Returns the task that was handed to it, then each one above. On the implicit task there is none. */
  chain(): Task[] {
    return this.takenTask ? taskChain(this.project.store, this.takenTask) : [];
  }

  take(taskId: string): void {
    this.takenTask = taskId;
    this.everTaken.add(taskId);
  }

  /** Goes on with tasks that it holds by now, outermost first: see `resume.ts`. */
  resume(tasks: readonly Task[]): void {
    const { store } = this.project;
    const isFirst = !this.hasBegun();
    for (const { id, sender } of tasks) {
      if (sender !== null) this.take(id);
      else {
        this.letGo();
        this.everTaken.clear();
        this.takenTask = undefined;
        this.implicitTask = id;
        this.registered = true;
      }
    }
    if (isFirst) this.start = { task: this.taskId, files: filesChanged(store, this.taskId), isResumed: true };
  }

  /** Tells whether it has moved on from the task that it started on, or has spent budget in that. */
  hasBegun(): boolean {
    const { task, files } = this.start;
    return this.taskId !== task || filesChanged(this.project.store, task) > files;
  }

  /** Tells whether it has taken this task up, and is still on it. */
  hasResumed(taskId: string): boolean {
    return this.start.isResumed && this.taskId === this.start.task && this.draftId === taskId;
  }

  hasTaken(taskId: string): boolean {
    return this.everTaken.has(taskId);
  }

  /** Tells whether it took this task earlier and has moved on, though there is work left: nobody else can take it. */
  canReturnTo({ id, state }: Task): boolean {
    return state === 'active' && this.everTaken.has(id) && !this.chain().some((task) => task.id === id);
  }

  /** Puts the implicit task on record, before anything is charged or granted to it. */
  register(): void {
    if (!this.takenTask) this.registerImplicitTask();
  }

  /** Returns its id. */
  registerImplicitTask(): string {
    const { store } = this.project;
    const owner = store.presence.owner;
    insertTask(store, {
      id: this.implicitTask,
      parent: null,
      sender: null,
      receiver: this.role,
      owner,
      holder: owner,
      state: 'active',
      brief: {},
    });
    this.registered = true;
    return this.implicitTask;
  }

  /** Gives the mode, as far as that can be told without throwing. */
  get mode(): Mode | undefined {
    // A call meets the same fault, and reports it.
    return this.options.mode ?? attempt(() => this.project.accepted()?.data.mode);
  }

  auth(): AuthContext {
    const { accepted, edited } = this.project.policies();
    const chain = this.chain();
    const needsHandoff = accepted.data.require_handoff && chain.length === 0;
    // A task that has vanished from the store must not leave its worker unbound.
    const ended =
      this.takenTask !== this.options.onDraft && (chain.length === 0 || chain.some(({ state }) => state !== 'active'));
    return {
      policy: this.access.policy(accepted, edited, () => this.accessGiven(chain)),
      mode: this.options.mode ?? accepted.data.mode,
      tasks: chain.length > 0 ? chain.map((task) => this.cachedLimits(task)) : [{ id: this.taskId }],
      work: ended ? 'ended' : needsHandoff ? 'none' : 'open',
      protectedPlaces: this.project.protectedPlaces(),
      ignoredAt: this.ignoredAt,
      ...(this.options.onDraft && { forRole: this.otherRoles() }),
    };
  }

  /** Judges by the file as written, with nothing run: as if accepted, and on a task that narrows nothing. */
  imaginedAuth(policy = this.project.policyFile.valid()): AuthContext {
    return {
      policy: new EffectivePolicy(permissionsOf(policy, this.role)),
      mode: this.options.mode ?? policy.data.mode,
      tasks: [{ id: this.taskId }],
      work: 'open',
      protectedPlaces: this.project.protectedPlaces(),
      ignoredAt: this.ignoredAt,
    };
  }

  /** Ends the implicit task. Should that fail, it ends with this process anyway. */
  leave(): void {
    const { store } = this.project;
    try {
      if (this.options.onDraft) return;
      this.letGo();
    } catch (error) {
      store.passOver(`closing the task ${this.implicitTask}`, error);
    }
  }

  private readonly ignoredAt = (path: string) => {
    const ignoredAt = this.project.ignored.at(path);
    const isPersons =
      ignoredAt !== undefined && !this.seen.made.has(path) && statsInside({ root: this.project.root }, path);
    return isPersons ? ignoredAt : undefined;
  };

  private otherRoles(): (role: string) => AuthContext {
    const known = new Map<string, AuthContext>();
    return (role) => {
      const auth = known.get(role) ?? new AgentSession(this.project, { ...this.options, role }).auth();
      known.set(role, auth);
      return auth;
    };
  }

  /** Lists the access that ends with these tasks. It is read at each decision, so a revocation holds at once. */
  private accessGiven(chain: readonly Task[]): GivenAccess[] {
    const { store } = this.project;
    const { onDraft } = this.options;
    // A draft lands with all that its tasks were given while they made it.
    if (onDraft) return tasksOfDraft(store, onDraft).flatMap(({ id }) => accessGivenTo(store, id, { lapsed: true }));
    if (this.takenTask) return chain.filter(isRunning).flatMap(({ id }) => accessGivenTo(store, id));
    return this.registered ? accessGivenTo(store, this.implicitTask) : [];
  }

  /** Leaves its tasks for another agent to take up. */
  private letGo(): void {
    const { store } = this.project;
    for (const id of this.everTaken) holdTask(store, id, null);
    if (!this.registered) return;
    holdTask(store, this.implicitTask, null);
    updateTask(store, this.implicitTask, { state: 'closed' });
  }

  private cachedLimits(task: Task): TaskLimits {
    const limits = this.limits.get(task.id) ?? { ...limitsOf(task), renewsBudget: isOwn(task) };
    this.limits.set(task.id, limits);
    return limits;
  }
}
