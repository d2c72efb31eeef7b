import { setTimeout as pause } from 'node:timers/promises';
import { type Answer, ticksOf } from '../base/question.ts';
import { lines, type Text, verbatim } from '../base/text.ts';
import { reopenIfUnfinished } from '../draft/records.ts';
import { withLock } from '../draft/whole.ts';
import { forPerson } from '../gate/for-person.ts';
import { tickOutdated } from '../messages/checks.ts';
import * as say from '../messages/reviews.ts';
import type { Project } from '../project/project.ts';
import { appendLog } from '../store/log.ts';
import { type RequestRow, requestRow } from '../store/requests.ts';
import {
  findReview,
  isCarried,
  type ReviewOutcome,
  type ReviewRow,
  reviewTerms,
  saveReviewOutcome,
  setReviewCarrier,
  waitingAnswers,
} from '../store/reviews.ts';
import { liveWorkspace } from '../workspace/live.ts';
import { choicesTold, keepDrops } from './choices.ts';
import { groundMoved } from './ground.ts';
import { installAfterLanding } from './install.ts';
import { type Landed, landStep } from './land.ts';
import { publish } from './publish.ts';
import { REVIEW_TOOL, showAnew } from './review.ts';
import { currentChecks } from './seen.ts';

// An answer to a review is carried out by whichever process gets to it first: mostly the one that took it.

const LOOK_AGAIN = 20;

const rowOf = ({ id, role, task }: RequestRow) => ({ id, role, task, tool: REVIEW_TOOL, subject: `draft ${task}` });

function land(project: Project, review: ReviewRow, answer: Answer, { id, role }: RequestRow): Promise<ReviewOutcome> {
  const { draft, serial } = review;
  const terms = reviewTerms(project.store, serial);
  return forPerson(project, liveWorkspace(project), { role, mode: 'standard', onDraft: draft }, async (send) => {
    // A step's result is in one language, and the person may read this in the other.
    let landed: Landed | undefined;
    const { status, code, text } = await send(
      REVIEW_TOOL,
      landStep(project, review, answer, (it) => (landed = it)),
      id,
    );
    if (!landed) return { status, code, text: verbatim(text) } as ReviewOutcome;
    const published = landed.toPush && (await publish(send, serial, terms, landed.toPush));
    const installed = await installAfterLanding(send, serial, landed.installs, terms.installs ?? []);
    return { status: 'done', text: lines(landed.text, published, installed) };
  });
}

async function whyStale(project: Project, { serial, draft, answer }: ReviewRow): Promise<Text | undefined> {
  const moved = await groundMoved(project, reviewTerms(project.store, serial).head);
  if (moved || !answer?.ticks?.length) return moved;
  const standing = ticksOf(await currentChecks(project, draft));
  return answer.ticks.every((tick) => standing.includes(tick)) ? undefined : tickOutdated;
}

/** Puts off a yes that cannot land as things stand: the draft goes before the person again. */
async function putOff(project: Project, review: ReviewRow, request: RequestRow, why: Text): Promise<ReviewOutcome> {
  const { store } = project;
  const outcome = { status: 'failed', code: 'stale', text: why } as const;
  await withLock(project, () => keepDrops(project, review));
  await store.transactionWhenFree(() => {
    appendLog(store, { ...rowOf(request), status: 'failed', code: 'stale', reason: why.en });
    saveReviewOutcome(store, review.serial, outcome);
  });
  return { ...outcome, text: lines(why, await showAnew(project, review, say.riskAskedAgain(why))) };
}

function decline(project: Project, request: RequestRow, { comment, lineComments }: Answer): ReviewOutcome {
  const language = project.language();
  appendLog(project.store, { ...rowOf(request), status: 'declined', comment: comment || lineComments?.[0]?.text });
  return { status: 'declined', text: say.reviewDeclined, alternatives: say.AFTER_A_NO.map((each) => each[language]) };
}

async function carryOut(project: Project, review: ReviewRow): Promise<void> {
  const { store } = project;
  const { serial, draft, answer } = review;
  const request = requestRow(store, serial);
  if (!answer || !request) return;
  try {
    const told = choicesTold(project, review, request.role);
    const moved = answer.choice !== 'no' && (await whyStale(project, review));
    const outcome: ReviewOutcome = moved
      ? await putOff(project, review, request, moved)
      : answer.choice === 'no'
        ? decline(project, request, answer)
        : await land(project, review, answer, request);
    if (answer.parts && outcome.status !== 'done') await withLock(project, () => keepDrops(project, review));
    const text = lines(outcome.text, told(outcome.status === 'done'));
    await store.transactionWhenFree(() => {
      saveReviewOutcome(store, serial, { ...outcome, text });
      reopenIfUnfinished(store, draft);
    });
  } finally {
    await store.transactionWhenFree(() => setReviewCarrier(store, serial, null));
  }
}

/** Carries out each answer that no live process is carrying out. */
export async function carryOutReviews(project: Project): Promise<void> {
  const { store } = project;
  const claim = () => {
    const review = waitingAnswers(store)[0];
    if (review) setReviewCarrier(store, review.serial, store.presence.owner);
    return review;
  };
  while (waitingAnswers(store).length > 0) {
    const review = await store.transactionWhenFree(claim);
    if (review) await carryOut(project, review);
  }
}

/** Waits for a closed review to end, and says how it did. An open review, or another request, gives nothing. */
export async function reviewOutcome(project: Project, serial: number): Promise<ReviewOutcome | undefined> {
  const { store } = project;
  for (;;) {
    await carryOutReviews(project);
    const review = findReview(store, serial);
    if (!review || (!review.answer && !review.outcome)) return undefined;
    if (review.outcome && !isCarried(store, review)) return review.outcome;
    await pause(LOOK_AGAIN);
  }
}
