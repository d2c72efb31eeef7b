import { Problem } from '../base/problem.ts';
import { lines, type Text } from '../base/text.ts';
import { declinedDrafts, resumed, waitingForReview } from '../messages/drafts.ts';
import * as say from '../messages/resuming.ts';
import { accessGivenTo, lapseAccess } from '../store/access.ts';
import { markInherited } from '../store/drafts.ts';
import { deleteQuestionGrants } from '../store/grants.ts';
import { readLog } from '../store/log.ts';
import { currentReview } from '../store/reviews.ts';
import type { Store, StoreReader } from '../store/store.ts';
import {
  findTask,
  holdTask,
  isHeld,
  isOwn,
  isRunning,
  reviveTask,
  type Task,
  taskChain,
  unfinishedOwnTask,
  unfinishedTasks,
} from '../store/tasks.ts';
import type { AgentSession, SessionReader } from './agent-session.ts';
import { listDrafts } from './drafts.ts';

// This file takes up a task whose agent has gone: one that was handed off, or a server's implicit one. If its agent had
// since proposed a task for itself, that comes along.

/** Says how long a task may go without a call. After that, what the person gave to it does not return. */
const LAPSES_AFTER_HOURS = 12;

const withOwnTask = (store: StoreReader, task: Task) => [task, unfinishedOwnTask(store, task.id) ?? []].flat();

function hasLapsed(store: StoreReader, task: Task): boolean {
  const lastCall = ({ id, created }: Task) => {
    const [row] = readLog(store, { task: id, endings: true, limit: 1 });
    return row ? Date.parse(row.time) : created;
  };
  return Date.now() - Math.max(...withOwnTask(store, task).map(lastCall)) > LAPSES_AFTER_HOURS * 3_600_000;
}

/** Tells whether an agent could still take up a task that has ended, and so get its access. */
export function mayRegainAccess(store: StoreReader, task: Task): boolean {
  const taken = isOwn(task) ? findTask(store, task.parent ?? task.origin ?? '') : task;
  if (!taken || (taken.sender !== null && !isRunning(taken))) return false;
  return withOwnTask(store, taken).some(({ id }) => id === task.id) && !hasLapsed(store, taken);
}

/** Says why this agent cannot go on with the task, if it cannot. */
function obstacle(store: StoreReader, session: SessionReader, task: Task): Text | undefined {
  const { id, sender } = task;
  if (isHeld(store, task)) return say.stillHeld(id);
  if (currentReview(store, id)) return say.inReview(id);
  if (sender !== null) return taskChain(store, id).every(({ state }) => state === 'active') ? undefined : say.ended(id);
  // An agent that has begun work could otherwise escape its task's limits, or a spent budget, with no question.
  return session.hasBegun() ? say.begunAnother(id) : undefined;
}

/** Puts the agent on the task, with the budget that it has spent. Call it in a transaction: two must not both get it. */
export function takeUp(store: Store, session: Pick<AgentSession, 'resume'> & SessionReader, task: Task): Text {
  const cause = obstacle(store, session, task);
  if (cause) throw new Problem('task_state', cause);
  const tasks = withOwnTask(store, task);
  const accessOf = () => tasks.flatMap(({ id }) => accessGivenTo(store, id));
  const lapsed = hasLapsed(store, task);
  const losesAccess = lapsed && accessOf().length > 0;
  for (const { id, owner } of tasks) {
    // The grants of a task that ends with its server were given to that one agent.
    if (lapsed || owner !== null) deleteQuestionGrants(store, id);
    if (losesAccess) lapseAccess(store, id);
    if (owner !== null) reviveTask(store, id);
    holdTask(store, id, store.presence.owner);
  }
  markInherited(store, task.id);
  session.resume(tasks);
  const inForce = session.chain().length > 0 ? session.chain() : [task];
  const access = inForce.flatMap(({ id }) => accessGivenTo(store, id)).map(({ label }) => label);
  return lines(
    say.tookUp(session.taskId),
    access.length > 0 && say.accessHolds(access),
    losesAccess && say.accessLapsed(LAPSES_AFTER_HOURS),
  );
}

/** Lists the tasks that this agent could take up, latest first. An implicit one is named only until it lapses. */
export function tasksLeft(store: StoreReader, session: SessionReader): Task[] {
  return unfinishedTasks(store, session.role).filter(
    (task) => !obstacle(store, session, task) && (task.sender !== null || !hasLapsed(store, task)),
  );
}

/** Tells a new agent what it would miss. A task that has only spent budget is no loss, and `task_status` names it. */
export function newsOfTasksLeft(store: StoreReader, session: SessionReader): Text | undefined {
  if (session.chain().length > 0) return undefined;
  const wouldBeMissed = (task: Task) =>
    task.sender !== null || unfinishedOwnTask(store, task.id) || accessGivenTo(store, task.id).length > 0;
  const missed = tasksLeft(store, session).filter((task) => wouldBeMissed(task) && !hasLapsed(store, task));
  return missed.length > 0 ? say.tasksLeft(missed.map(({ id }) => id)) : undefined;
}

/** Puts a new agent in draft mode on its role's latest idle draft. Call it in a transaction. */
export function resumeDraft(store: Store, session: AgentSession): Text | undefined {
  const drafts = listDrafts(store).filter(({ role }) => role === session.role);
  const idle = drafts.find(({ task, declined }) => !declined && !obstacle(store, session, task));
  const waiting = drafts.filter(({ state }) => state === 'submitted').map(({ id }) => id);
  const news = idle && lines(resumed(idle.id, idle.files.length), takeUp(store, session, idle.task));
  // What the person said no to must not ride along with other work.
  const declined = drafts.filter(({ declined, state }) => declined && state === 'idle').map(({ id }) => id);
  const others = [waiting.length > 0 && waitingForReview(waiting), declined.length > 0 && declinedDrafts(declined)];
  return others.some(Boolean) ? lines(news, ...others) : news;
}
