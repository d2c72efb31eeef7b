import { termsOf } from '../../approvals/requests.ts';
import { Problem } from '../../base/problem.ts';
import { type Text, text } from '../../base/text.ts';
import { changedPaths } from '../../files/fingerprints.ts';
import { settledElsewhere } from '../../messages/asking.ts';
import * as say from '../../messages/inbox.ts';
import { subjectOf } from '../../messages/records.ts';
import type { Project } from '../../project/project.ts';
import { changesetsOf } from '../../store/changesets.ts';
import { readLog } from '../../store/log.ts';
import { type RequestRow, requestRow } from '../../store/requests.ts';
import { findReview, reviewTerms } from '../../store/reviews.ts';
import type { Store } from '../../store/store.ts';
import { type Ending, endingOf } from '../../tools/draft/by-person.ts';

/** How far a request has got. It is read from the records, so it is the same whoever answered, and whenever it is asked for. */
export interface Progress {
  readonly state: 'open' | 'running' | 'ended';
  /** While it is open: a warning, if the person's own changes have got in the way of a yes. */
  readonly text?: Text;
  /** It is not going as a yes would have it. */
  readonly failed?: boolean;
  /** Of a review: what was applied, dropped and left, or why nothing was. */
  readonly details?: Text;
  /** The call whose changes can be undone. */
  readonly undo?: string;
}

function endOfReview(store: Store, { id, serial }: RequestRow, { status, failed, text: details }: Ending): Progress {
  const ended = { state: 'ended', details, failed } as const;
  if (status !== 'done') return { ...ended, text: failed ? say.ENDED.notApplied : say.ENDED.sentBack };
  const { branch } = reviewTerms(store, serial);
  const [last] = readLog(store, { id, limit: 1 });
  const undo = changesetsOf(store, 'id', id).at(-1)?.state === 'applied' ? id : undefined;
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
  if (status === 'done') return { state: 'ended', text: say.finished(subject, exit_code) };
  if (status === 'asked') return { state: 'ended', text: say.askedAgain };
  if (status !== 'answered' && status !== 'started') {
    const why = reason === undefined ? undefined : text(reason, reason_ja ?? reason);
    return { state: 'ended', text: say.unfinished(status, subject, why), failed: true };
  }
  return store.presence.isAlive(owner)
    ? { state: 'running', text: say.stillRunning(subject) }
    : { state: 'ended', text: say.cutOff(subject), failed: true };
}

/** For an answered review, it first sees that the answer is carried out. */
export async function progressOf(project: Project, serial: number): Promise<Progress> {
  const { store } = project;
  const request = requestRow(store, serial);
  if (!request) throw new Problem('not_found', settledElsewhere);
  const isReview = findReview(store, serial) !== undefined;
  if (request.state === 'open') {
    const changed = changedPaths(project.root, termsOf(store, serial)?.expects ?? []);
    return { state: 'open', text: changed.length > 0 ? say.changedSinceAsked(changed, isReview) : undefined };
  }
  const ending = await endingOf(project, serial);
  if (ending) return endOfReview(store, request, ending);
  return isReview ? { state: 'ended', text: say.ENDED.withdrawn } : progressOfCall(store, request);
}
