import { termsOf } from '../../approvals/requests.ts';
import { Problem } from '../../base/problem.ts';
import { type Text, text } from '../../base/text.ts';
import { changedPaths } from '../../files/fingerprints.ts';
import * as say from '../../messages/answered.ts';
import { settledElsewhere } from '../../messages/asking.ts';
import { subjectOf } from '../../messages/records.ts';
import type { Project } from '../../project/project.ts';
import { undoingOf } from '../../records/undone.ts';
import { type Ending, endingOf } from '../../review/by-person.ts';
import { changesetsOf } from '../../store/changesets.ts';
import { readLog } from '../../store/log.ts';
import { type RequestRow, requestRow } from '../../store/requests.ts';
import { findReview, lastAnsweredReview, reviewTerms } from '../../store/reviews.ts';
import type { Store } from '../../store/store.ts';

/** Says how far a request has got. It is read from the records, so it is the same whoever answered, and whenever. */
export interface Progress {
  readonly state: 'open' | 'running' | 'ended';
  /** Warns, while it is open, if the person's own changes have got in the way of a yes. */
  readonly text?: Text;
  /** Says that it is not going as a yes would have it. */
  readonly failed?: boolean;
  /** Says that the same thing has been answered or done again since, so its failure is no news. */
  readonly outdated?: boolean;
  /** Says what a review applied, dropped and left, or why nothing was. */
  readonly details?: Text;
  /** Names the call whose changes can be undone. */
  readonly undo?: string;
}

const MOST_LATER_CALLS = 200;

function endOfReview(store: Store, { id, serial, role }: RequestRow, draft: string, ending: Ending): Progress {
  const { status, failed, text: details } = ending;
  const ended = { state: 'ended', details, failed, outdated: !!lastAnsweredReview(store, draft, serial) } as const;
  if (status !== 'done') return { ...ended, text: failed ? say.notApplied(draft, role) : say.ENDED.sentBack };
  const journal = changesetsOf(store, 'id', id);
  const { undone } = undoingOf(store, journal);
  if (undone) return { state: 'ended', text: undone === 'all' ? say.ENDED.undone : say.ENDED.partlyUndone };
  const { branch } = reviewTerms(store, serial);
  const [last] = readLog(store, { id, limit: 1 });
  const undo = journal.at(-1)?.state === 'applied' ? id : undefined;
  // Its process died between landing and logging.
  if (last?.files === undefined) return { state: 'ended', text: details, undo };
  return {
    ...ended,
    undo,
    text: branch !== undefined && last.commit ? say.committedOn(branch) : say.applied(last.files),
  };
}

function progressOfCall(store: Store, { id, tool, owner, state }: RequestRow): Progress {
  const [last] = readLog(store, { id, limit: 1 });
  const { status = 'answered', reason, reason_ja, exit_code } = last ?? {};
  const subject = subjectOf(last ?? { tool, subject: id });
  if (state !== 'approved' && state !== 'open') return { state: 'ended', text: say.unfinished(state, subject) };
  if (status === 'done') {
    const isSaved = readLog(store, { id, status: 'answered', limit: 1 })[0]?.answer === 'save';
    return {
      state: 'ended',
      text: say.andThen(say.finished(subject, exit_code), isSaved ? say.ENDED.saved : undefined),
    };
  }
  if (status === 'asked') return { state: 'ended', text: say.askedAgain };
  if (status !== 'answered' && status !== 'started') {
    const why = reason === undefined ? undefined : text(reason, reason_ja ?? reason);
    const later = readLog(store, { tool, status: 'done', after: last?.seq, limit: MOST_LATER_CALLS });
    const outdated = later.some((call) => call.subject === last?.subject);
    return { state: 'ended', text: say.unfinished(status, subject, why), failed: true, outdated };
  }
  return store.presence.isAlive(owner)
    ? { state: 'running', text: say.stillRunning(subject) }
    : { state: 'ended', text: say.cutOff(subject), failed: true };
}

/** Says how far a request has got. For an answered review, it first sees that the answer is carried out. */
export async function progressOf(project: Project, serial: number): Promise<Progress> {
  const { store } = project;
  const request = requestRow(store, serial);
  if (!request) throw new Problem('not_found', settledElsewhere);
  const review = findReview(store, serial);
  if (request.state === 'open') {
    const changed = changedPaths(project.root, termsOf(store, serial)?.expects ?? []);
    return {
      state: 'open',
      text: changed.length > 0 ? say.changedSinceAsked(changed, review !== undefined) : undefined,
    };
  }
  const ending = await endingOf(project, serial);
  if (review && ending) return endOfReview(store, request, review.draft, ending);
  return review ? { state: 'ended', text: say.ENDED.withdrawn } : progressOfCall(store, request);
}
