import { Problem } from '../base/problem.ts';
import { lines, type Text } from '../base/text.ts';
import { noSuchDraft, resumed, waitingForReview } from '../messages/drafts.ts';
import { draftedFiles, draftRows } from '../store/drafts.ts';
import { currentReview, lastAnsweredReview } from '../store/reviews.ts';
import type { Store, StoreReader } from '../store/store.ts';
import { findTask, type Task } from '../store/tasks.ts';
import type { AgentSession } from './agent-session.ts';

export interface DraftSummary {
  /** Its task's. */
  readonly id: string;
  readonly role: string;
  /** `working`: a live server holds it. `idle`: none does, and the next of its role takes it up. */
  readonly state: 'working' | 'idle' | 'submitted';
  readonly files: readonly string[];
  readonly updated: number;
  readonly task: Task;
  /** The serial of its open review. */
  readonly review?: number;
  /** The person's last answer to it was a no. */
  readonly declined: boolean;
}

/** Every draft that has changes, latest first. */
export function listDrafts(store: StoreReader): DraftSummary[] {
  return draftRows(store).flatMap(({ id, holder, updated }) => {
    const task = findTask(store, id);
    if (!task) return [];
    const review = currentReview(store, id)?.serial;
    const state = review ? 'submitted' : holder && store.presence.isAlive(holder) ? 'working' : 'idle';
    const declined = lastAnsweredReview(store, id)?.answer?.choice === 'no';
    return { id, role: task.receiver, state, files: draftedFiles(store, id), updated, task, review, declined };
  });
}

export function requireDraft(store: StoreReader, id: string): DraftSummary {
  const draft = listDrafts(store).find((each) => each.id === id);
  if (!draft) throw new Problem('not_found', noSuchDraft(id));
  return draft;
}

/** Has a new agent go on with its role's latest idle draft. Returns what to tell it, if anything. Call it in a transaction. */
export function resumeDraft(store: Store, session: AgentSession): Text | undefined {
  const drafts = listDrafts(store).filter(({ role }) => role === session.role);
  const idle = drafts.find(({ state, task }) => state === 'idle' && (task.sender === null || task.state === 'active'));
  if (idle) session.resume(idle.task);
  const waiting = drafts.filter(({ state }) => state === 'submitted').map(({ id }) => id);
  if (!idle && waiting.length === 0) return undefined;
  return lines(idle && resumed(idle.id, idle.files.length), waiting.length > 0 && waitingForReview(waiting));
}
