import { type ChangesetState, changesetsOf } from '../store/changesets.ts';
import { isCarriedOut, type LogRow, readLog } from '../store/log.ts';
import type { ENDINGS, LogQuery } from '../store/log-queries.ts';
import { latestSerial, openRequestRows } from '../store/requests.ts';
import { findReview } from '../store/reviews.ts';
import type { StoreReader } from '../store/store.ts';
import type { Report } from '../store/tasks.ts';
import { type Fate, Fates, fatesByPath } from './fates.ts';
import { type Undoing, undoingOf } from './undone.ts';

/**
 * Says how a call went, as a person would put it. The log's `done` only says that the gate carried it out: a command
 * may have exited with an error, and a report's checks may have failed, or not have run.
 */
export type CallOutcome =
  (typeof ENDINGS)[number] | 'error_exit' | 'check_failed' | 'unchecked' | 'running' | 'waiting' | 'interrupted';

export interface CallRecord extends LogRow {
  readonly outcome: CallOutcome;
  /** Gives the state of the files that the call changed, while the journal keeps them. */
  readonly changes?: ChangesetState;
  readonly undone?: Undoing['undone'];
  /** Says what became of each file that it changed in a draft. */
  readonly fates: readonly (readonly [path: string, fates: readonly Fate[]])[];
  /** Holds what the person wrote with their answer. One on a line starts with its place. */
  readonly comments: readonly string[];
  /** Says that a grant stood in for a question. */
  readonly granted: boolean;
  /** Holds the checks of a report. */
  readonly acceptance?: Report['acceptance'];
}

export const MOST_STEPS = 100;

/** Says how a call went. `row` is its end, or the start of one that has none. */
export function outcomeOf(store: StoreReader, row: LogRow): CallOutcome {
  const { id, status, exit_code } = row;
  if (status === 'started' || status === 'asked' || status === 'answered') {
    if (openRequestRows(store).some((open) => open.id === id && (!open.owner || store.presence.isAlive(open.owner))))
      return 'waiting';
    return isCarriedOut(store, id) ? 'running' : 'interrupted';
  }
  if (status !== 'done') return status;
  if (typeof row.job_id === 'string' && isCarriedOut(store, row.job_id)) return 'running';
  const checks = (row.acceptance ?? []) as Report['acceptance'];
  if (checks.some((check) => check.status === 'failed' || (check.status === 'done' && check.exit_code !== 0)))
    return 'check_failed';
  if (checks.some((check) => check.status !== 'done')) return 'unchecked';
  return exit_code ? 'error_exit' : 'done';
}

function commentsOn(store: StoreReader, { id, tool, comment }: LogRow): string[] {
  const answer = tool === 'submit' ? findReview(store, latestSerial(store, id) ?? 0)?.answer : undefined;
  if (!answer) return typeof comment === 'string' ? [comment] : [];
  const onLines = (answer.lineComments ?? []).map(({ path, line, text }) => `${path}:${line}: ${text}`);
  return answer.comment ? [answer.comment, ...onLines] : onLines;
}

export function callRecord(store: StoreReader, row: LogRow, fates: Fates): CallRecord {
  const starts = readLog(store, { id: row.id, status: 'started', limit: MOST_STEPS });
  const journal = changesetsOf(store, 'id', row.id);
  const isRestored = row.tool === 'draft_discard' && fates.restoreOf(row);
  return {
    ...row,
    outcome: outcomeOf(store, row),
    changes: journal.at(-1)?.state,
    undone: isRestored ? 'all' : undoingOf(store, journal).undone,
    fates: [...fatesByPath(fates.ofCall(row))],
    comments: commentsOn(store, row),
    granted: starts.some(({ by }) => by === 'grant'),
  };
}

/** Returns one record for each call, whether or not it has ended. */
export function readCalls(store: StoreReader, query: LogQuery): CallRecord[] {
  const fates = new Fates(store);
  return readLog(store, { ...query, endings: true, unfinished: true }).map((row) => callRecord(store, row, fates));
}
