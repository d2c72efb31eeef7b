import { setTimeout as pause } from 'node:timers/promises';
import type { Answer } from '../base/question.ts';
import { lines, type Text, verbatim } from '../base/text.ts';
import { clearUnusedOutputs, reopenIfUnfinished } from '../draft/records.ts';
import { withLock } from '../draft/whole.ts';
import { Gate } from '../gate/gate.ts';
import * as say from '../messages/drafts.ts';
import type { Project } from '../project/project.ts';
import { draftEdits, draftOutputs } from '../store/drafts.ts';
import { appendLog } from '../store/log.ts';
import { type RequestRow, requestRow } from '../store/requests.ts';
import {
  dueReviews,
  findReview,
  type ReviewOutcome,
  type ReviewRow,
  saveReviewOutcome,
  setReviewCarrier,
} from '../store/reviews.ts';
import { AgentSession } from '../tasks/agent-session.ts';
import { landStep } from './land.ts';
import { REVIEW_TOOL } from './review.ts';

// An answer to a review is carried out by whichever process gets to it first: mostly the one that took it.

const LOOK_AGAIN = 20;

async function land(project: Project, review: ReviewRow, answer: Answer, request: RequestRow): Promise<ReviewOutcome> {
  const { store } = project;
  const { draft } = review;
  const [{ role } = request] = [...draftEdits(store, draft), ...draftOutputs(store, draft)];
  const authOf = (other: string) => new AgentSession(project, { role: other, onDraft: draft }).auth();
  const gate = new Gate(project, [], { role, mode: 'standard', onDraft: draft });
  // The gate's outcome is in one language, and the person may read this in the other.
  let account: Text | undefined;
  const step = landStep(review, answer, { submitter: request.role, authOf }, (text) => {
    account = text;
  });
  const { outcome } = gate.spawn(REVIEW_TOOL, step, request.id);
  const { status, code, text } = await outcome.finally(() => gate.close());
  await withLock(project, () => clearUnusedOutputs(store)).catch((error) =>
    store.passOver('clearing build output', error),
  );
  return { status, code, text: account ?? verbatim(text) } as ReviewOutcome;
}

function decline(project: Project, { id, role, task }: RequestRow, draft: string, answer: Answer): ReviewOutcome {
  const language = project.language();
  const row = { id, role, task, tool: REVIEW_TOOL, subject: `draft ${draft}` };
  appendLog(project.store, { ...row, status: 'declined', comment: answer.comment || answer.lineComments?.[0]?.text });
  return { status: 'declined', text: say.reviewDeclined, alternatives: say.AFTER_A_NO.map((each) => each[language]) };
}

async function carryOut(project: Project, review: ReviewRow): Promise<void> {
  const { store } = project;
  const { serial, draft, answer } = review;
  const request = requestRow(store, serial);
  if (!answer || !request) return;
  try {
    const outcome =
      answer.choice === 'no' ? decline(project, request, draft, answer) : await land(project, review, answer, request);
    const text = lines(outcome.text, say.comments(answer.comment, answer.lineComments));
    await store.transactionWhenFree(() => {
      saveReviewOutcome(store, serial, { ...outcome, text });
      reopenIfUnfinished(store, draft);
    });
  } finally {
    await store.transactionWhenFree(() => setReviewCarrier(store, serial, null));
  }
}

const isCarried = ({ store }: Project, { carrier }: ReviewRow) => carrier !== null && store.presence.isAlive(carrier);

/** Carries out each answer that no live process is carrying out. */
export async function carryOutReviews(project: Project): Promise<void> {
  const { store } = project;
  const claim = () => {
    const review = dueReviews(store).find((due) => !isCarried(project, due));
    if (review) setReviewCarrier(store, review.serial, store.presence.owner);
    return review;
  };
  while (dueReviews(store).some((due) => !isCarried(project, due))) {
    const review = await store.transactionWhenFree(claim);
    if (review) await carryOut(project, review);
  }
}

/** How a review that is no longer open has ended, once it has. Nothing, if the request is no review or is still open. */
export async function reviewOutcome(project: Project, serial: number): Promise<ReviewOutcome | undefined> {
  const { store } = project;
  for (;;) {
    await carryOutReviews(project);
    const review = findReview(store, serial);
    if (!review || (!review.answer && !review.outcome)) return undefined;
    if (review.outcome && !isCarried(project, review)) return review.outcome;
    await pause(LOOK_AGAIN);
  }
}
