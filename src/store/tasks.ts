import type { Value } from './sqlite.ts';
import type { Store, StoreReader } from './store.ts';

/** Says where a task stands. An `open` one waits to be taken; an `active` one is taken, or was sent back. */
export type TaskState = 'open' | 'active' | 'reported' | 'accepted' | 'closed';

export interface Brief {
  readonly goal?: string;
  readonly paths?: readonly string[];
  readonly commands?: readonly string[];
  readonly max_files?: number;
  readonly acceptance?: readonly string[];
}

/** Holds what the worker claims, kept apart from what the gate saw. */
export interface Report {
  readonly claimed: string;
  readonly files: readonly { path: string; from?: string; added: number; removed: number }[];
  readonly acceptance: readonly { command: string; status: string; exit_code?: number }[];
}

/** Records one piece of work: who handed it to whom, and where it stands. */
export interface Task {
  readonly id: string;
  readonly parent: string | null;
  /** Names the role that handed it off, or `person`. It is `null` for the implicit task of a server. */
  readonly sender: string | null;
  readonly receiver: string;
  /** Names a process with which the task ends, if there is one. */
  readonly owner: string | null;
  /** Names the implicit task that a worker went on from, when it proposed a task with no parent for itself. */
  readonly origin?: string | null;
  /** Names the process whose agent is on it, or was until that process died. */
  readonly holder?: string | null;
  readonly state: TaskState;
  readonly created: number;
  readonly brief: Brief;
  readonly report: Report | null;
  /** Holds the comment of its latest review. */
  readonly comment: string | null;
}

type Stored = Omit<Task, 'brief' | 'report'> & { brief: string; report: string | null };

function parse(store: StoreReader, row: Stored): Task {
  const orphaned = row.owner !== null && isRunning(row) && !store.presence.isAlive(row.owner);
  return {
    ...row,
    state: orphaned ? 'closed' : row.state,
    brief: JSON.parse(row.brief),
    report: row.report ? JSON.parse(row.report) : null,
  };
}

const select = (store: StoreReader, condition: string, ...values: Value[]) =>
  store.all<Stored>(`SELECT * FROM tasks WHERE ${condition}`, ...values).map((row) => parse(store, row));

export const isRunning = (task: Pick<Task, 'state'> | undefined) =>
  task !== undefined && task.state !== 'accepted' && task.state !== 'closed';

/** Tells whether a worker proposed this task for itself. */
export const isOwn = (task: Task) => task.sender === task.receiver;

/** Stores a new task, unless one with its id is there. */
export function insertTask(store: Store, task: Omit<Task, 'created' | 'report' | 'comment'>): void {
  const { id, parent, sender, receiver, owner, state, brief, origin = null, holder = null } = task;
  const values = [id, parent, sender, receiver, owner, state, Date.now(), JSON.stringify(brief), origin, holder];
  store.run('INSERT OR IGNORE INTO tasks VALUES (?, ?, ?, ?, ?, ?, ?, ?, NULL, NULL, ?, ?)', ...values);
}

export function findTask(store: StoreReader, id: string): Task | undefined {
  const row = store.get<Stored>('SELECT * FROM tasks WHERE id = ?', id);
  return row && parse(store, row);
}

/** Returns the task, then each one above it. */
export function taskChain(store: StoreReader, id: string): Task[] {
  const task = findTask(store, id);
  if (!task) return [];
  return task.parent ? [task, ...taskChain(store, task.parent)] : [task];
}

/** Returns the task and all below it, parents first. */
export function taskTree(store: StoreReader, id: string): Task[] {
  const task = findTask(store, id);
  const children = store.all<{ id: string }>('SELECT id FROM tasks WHERE parent = ? ORDER BY rowid', id);
  return task ? [task, ...children.flatMap((child) => taskTree(store, child.id))] : [];
}

/** Returns all the tasks whose work ends up in this one's draft. */
export function tasksOfDraft(store: StoreReader, id: string): Task[] {
  return [...taskTree(store, id), ...select(store, 'origin = ? ORDER BY rowid', id)];
}

/** Returns the task that the agent of this one had proposed for itself, unless somebody ended it. */
export function unfinishedOwnTask(store: StoreReader, id: string): Task | undefined {
  const isOwnAndActive = "?1 IN (origin, parent) AND sender = receiver AND state = 'active'";
  return select(store, `${isOwnAndActive} ORDER BY rowid DESC LIMIT 1`, id)[0];
}

/** Returns a role's latest handed-off tasks that were taken, and implicit ones that have something to go on with. */
export function unfinishedTasks(store: StoreReader, role: string): Task[] {
  const isUnfinished = `sender != receiver AND state = 'active' OR sender IS NULL AND (
    EXISTS (SELECT 1 FROM task_files WHERE task = tasks.id)
    OR EXISTS (SELECT 1 FROM grants WHERE task = tasks.id AND kind = 'access')
    OR id IN (SELECT origin FROM tasks WHERE state = 'active'))`;
  return select(store, `receiver = ? AND (${isUnfinished}) ORDER BY rowid DESC LIMIT 20`, role);
}

/** Returns tasks, newest first. */
export function latestTasks(store: StoreReader, limit: number, { implicit = false } = {}): Task[] {
  return select(store, '? OR sender IS NOT NULL ORDER BY rowid DESC LIMIT ?', Number(implicit), limit);
}

export function updateTask(
  store: Store,
  id: string,
  change: { state: TaskState; report?: Report; comment?: string },
): void {
  store.run(
    'UPDATE tasks SET state = ?, report = coalesce(?, report), comment = coalesce(?, comment) WHERE id = ?',
    ...[change.state, change.report ? JSON.stringify(change.report) : null, change.comment ?? null, id],
  );
  store.announce();
}

/** Makes a task, and so its grants, end with this process, however that ends. */
export function tieToProcess(store: Store, id: string): void {
  store.run('UPDATE tasks SET owner = ? WHERE id = ?', store.presence.owner, id);
}

/** Revives a task that ended only because its process did. From now on it ends with this one. */
export function reviveTask(store: Store, id: string): void {
  store.run("UPDATE tasks SET state = 'active', owner = ? WHERE id = ?", store.presence.owner, id);
}

/** Notes whose agent is on a task. With `null`, another agent of its role may take it up. */
export function holdTask(store: Store, id: string, holder: string | null): void {
  store.run('UPDATE tasks SET holder = ? WHERE id = ?', holder, id);
  store.announce();
}

/** Tells whether an agent that still runs is on it. */
export const isHeld = (store: StoreReader, { holder }: Task) => Boolean(holder && store.presence.isAlive(holder));
