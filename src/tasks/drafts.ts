import { Problem } from '../base/problem.ts';
import { noSuchDraft } from '../messages/drafts.ts';
import { conflictedPaths, draftedFiles, draftRows } from '../store/drafts.ts';
import { readLog } from '../store/log.ts';
import { currentReview, lastAnsweredReview } from '../store/reviews.ts';
import type { StoreReader } from '../store/store.ts';
import { findTask, isHeld, type Task } from '../store/tasks.ts';

export interface DraftSummary {
  /** Holds the id of its task. */
  readonly id: string;
  readonly role: string;
  /** Is `working` while a live server holds it, and `idle` when none does: the next of its role takes it up. */
  readonly state: 'working' | 'idle' | 'submitted';
  /** Says who last worked on it, such as `claude-code#3f2a`. */
  readonly agent?: string;
  readonly conflicts: readonly string[];
  readonly files: readonly string[];
  readonly updated: number;
  readonly task: Task;
  /** Holds the serial of its open review. */
  readonly review?: number;
  /** Says that the person's last answer to it was a no. */
  readonly declined: boolean;
}

// The person's own rows name no agent.
const ROWS_SEARCHED = 30;

export const agentOf = (store: StoreReader, task: string) =>
  readLog(store, { task, limit: ROWS_SEARCHED }).find(({ agent }) => agent)?.agent;

/** Returns every draft that has changes, latest first. */
export function listDrafts(store: StoreReader): DraftSummary[] {
  return draftRows(store).flatMap(({ id, updated }) => {
    const task = findTask(store, id);
    if (!task) return [];
    const review = currentReview(store, id)?.serial;
    const state = review ? 'submitted' : isHeld(store, task) ? 'working' : 'idle';
    const declined = lastAnsweredReview(store, id)?.answer?.choice === 'no';
    const [files, conflicts, agent] = [draftedFiles(store, id), conflictedPaths(store, id), agentOf(store, id)];
    return { id, role: task.receiver, agent, state, files, conflicts, updated, task, review, declined };
  });
}

export function requireDraft(store: StoreReader, id: string): DraftSummary {
  const draft = listDrafts(store).find((each) => each.id === id);
  if (!draft) throw new Problem('not_found', noSuchDraft(id));
  return draft;
}
