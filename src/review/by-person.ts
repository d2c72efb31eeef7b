import { answerRequest, type ChannelName, findRequest, type Request } from '../approvals/requests.ts';
import { newId } from '../base/ids.ts';
import { Problem } from '../base/problem.ts';
import { type Answer, type Question, ticksOf } from '../base/question.ts';
import { lines, type Text } from '../base/text.ts';
import { mergeOnto } from '../draft/merge.ts';
import { draftsBeneath } from '../draft/records.ts';
import { notSubmitted } from '../messages/draft-commands.ts';
import { otherDestinations } from '../messages/git-drafts.ts';
import * as say from '../messages/review-endings.ts';
import { beingLanded } from '../messages/reviews.ts';
import type { Project } from '../project/project.ts';
import { type DraftEdit, draftEdits, draftVersion, holdsWork } from '../store/drafts.ts';
import { readLog } from '../store/log.ts';
import { requestRow } from '../store/requests.ts';
import { currentReview, findReview, type ReviewOutcome, reviewTerms, waitingAnswers } from '../store/reviews.ts';
import type { StoreReader } from '../store/store.ts';
import { findTask } from '../store/tasks.ts';
import { agentOf, requireDraft } from '../tasks/drafts.ts';
import { treeOf } from '../workspace/parts.ts';
import { reviewOutcome } from './carry-out.ts';
import { describeWish, wishOfUnsubmitted } from './commit.ts';
import { describeDraft } from './describe.ts';
import { groundMoved } from './ground.ts';
import { REVIEW_TOOL, recordReview } from './review.ts';
import { asItStands } from './seen.ts';
import { divide } from './selection.ts';

// This file is the person's side of a review: looking at any draft, answering it, and hearing how that ended.

const MOST_LANDINGS = 20;

/** Stands for the version of a draft that was shown without its commits, as those could not land. A plain yes never fits it. */
const BLOCKED = Number.MAX_SAFE_INTEGER;

/** Holds a draft as the person sees it. An answer counts only for this very version. */
export interface Look {
  readonly draft: string;
  readonly role: string;
  readonly version: number;
  /** Names the branch or commit that the person was on. */
  readonly head?: string;
  readonly question: Question;
  /** Holds its open review, if it was submitted. */
  readonly request?: Request;
  /** Holds the person's own choice of destination: a branch for its commits, or `null` for the files alone. */
  readonly branch?: string | null;
}

/** Says how an answer ended, in words for the person. */
export interface Ending extends Pick<ReviewOutcome, 'status' | 'code'> {
  readonly text: Text;
  /** Says that they said yes, and it did not land. */
  readonly failed: boolean;
}

/** Describes a draft for a review that the person opens. `branch` is their choice of where it goes. */
async function describeUnsubmitted(project: Project, draft: string, role: string, branch?: Look['branch']) {
  const review = currentReview(project.store, draft);
  const { message, hooksPassed } = review ? reviewTerms(project.store, review.serial) : {};
  const usual = branch === null ? undefined : await wishOfUnsubmitted(project, draft, role);
  const wish = branch ? { message, hooksPassed, branch } : usual;
  const described = await describeDraft(project, draft, wish && (await describeWish(project, draft, role, wish)));
  const { question } = described;
  return usual
    ? { ...described, question: { ...question, risks: [...question.risks, otherDestinations(draft)] } }
    : described;
}

/** Shows a draft to the person. It changes nothing, so an agent that works in the draft is not disturbed. */
export async function lookAtDraft(project: Project, draft: string): Promise<Look> {
  const { store } = project;
  const { role, review } = requireDraft(store, draft);
  const version = draftVersion(store, draft);
  const open = review === undefined ? undefined : findRequest(store, review);
  const request = open && (await asItStands(project, open));
  if (request) return { draft, role, version, question: request.question, request };
  const { question, terms } = await describeUnsubmitted(project, draft, role).catch(async (error) => {
    if (!(error instanceof Problem)) throw error;
    // Its commits cannot land as things stand, but it can still be read.
    const files = await describeDraft(project, draft);
    const risks = [error.text, otherDestinations(draft), ...files.question.risks];
    return { terms: { ...files.terms, version: BLOCKED }, question: { ...files.question, risks } };
  });
  const risks = [notSubmitted, ...question.risks];
  return { draft, role, version: terms.version, head: terms.head, question: { ...question, purpose: '', risks } };
}

/** Lists the paths where these edits cannot be merged with the person's files. */
async function conflictsWithFiles(project: Project, edits: readonly DraftEdit[]): Promise<string[]> {
  return (await mergeOnto(treeOf(project.root), edits)).conflicts.map(({ path }) => path);
}

/** Explains a conflict, whose other side need not be the person's own work. */
function conflictText(store: StoreReader, draft: string, paths: readonly string[]): Text {
  const began = findTask(store, draft)?.created ?? 0;
  const landings = readLog(store, { tool: REVIEW_TOOL, status: 'done', limit: MOST_LANDINGS });
  const other = landings.find(
    ({ task, time, changed }) =>
      task !== draft && Date.parse(time) >= began && changed?.some((path) => paths.includes(path)),
  );
  return lines(
    say.conflictsWithYours(draft, paths),
    other?.task ? say.landedThereMeanwhile(other.task, agentOf(store, other.task) ?? other.role) : undefined,
  );
}

/**
 * Opens a review of a draft that was never submitted and answers it, in one transaction. Throws `stale` unless the
 * draft is still the version that was seen. Returns the serial, for `endingOf`.
 */
export async function answerUnsubmitted(
  project: Project,
  { draft, version, head, branch, request }: Pick<Look, 'draft' | 'version' | 'head' | 'branch' | 'request'>,
  answer: Answer,
  channel: ChannelName = 'inbox',
): Promise<number> {
  const { store } = project;
  const { role } = requireDraft(store, draft);
  const chosen = answer.choice === 'no' ? null : branch;
  const described = await describeUnsubmitted(project, draft, role, chosen);
  const seen = version === BLOCKED && chosen !== undefined ? described.terms.version : version;
  const requireAsSeen = () => {
    if (currentReview(store, draft)?.answer) throw new Problem('stale', beingLanded);
    if (currentReview(store, draft)?.serial !== request?.serial || draftVersion(store, draft) !== seen)
      throw new Problem('stale', say.changedWhileLooking);
  };
  requireAsSeen();
  if (described.terms.version !== seen) throw new Problem('stale', say.changedWhileLooking);
  if (answer.choice !== 'no') {
    const base = draftsBeneath(store, draft).findLast((id) => holdsWork(store, id));
    if (base) throw new Problem('task_state', say.liesOnAnother(draft, base));
    const moved = await groundMoved(project, head);
    if (moved) throw new Problem('stale', lines(moved, say.lookAgain(draft)));
    // A landing would leave the conflict for the agent to resolve, and no agent is listening.
    const { landing } = divide(draftEdits(store, draft), described.terms, answer.parts);
    const conflicts = described.terms.commitFacts ? [] : await conflictsWithFiles(project, landing);
    if (conflicts.length > 0) throw new Problem('conflict', conflictText(store, draft, conflicts));
  }
  const { approval } = project.policies().accepted.data;
  const wish = described.terms.commitFacts && described.terms;
  const submission = { id: newId(), role, draft, summary: '', wish, approval };
  const record = () => {
    requireAsSeen();
    const terms = { ...described.terms, unsubmitted: true };
    const { serial } = recordReview(store, submission, { ...described, terms });
    answerRequest(store, serial, answer, channel);
    return serial;
  };
  return store.transactionWhenFree(record, { durable: true });
}

/** Reads why a landing failed, in both languages. The outcome has only the agent's. */
function reasonOf(store: StoreReader, serial: number): Text | undefined {
  const [row] = readLog(store, { id: requestRow(store, serial)?.id ?? '', endings: true, limit: 1 });
  return row?.reason && row.reason_ja ? { en: row.reason, ja: row.reason_ja } : undefined;
}

/** Carries out the answer to a review, unless another process does. Nothing, if it has no answer. */
export async function endingOf(project: Project, serial: number): Promise<Ending | undefined> {
  const { store } = project;
  const outcome = await reviewOutcome(project, serial);
  const { draft, answer } = findReview(store, serial) ?? {};
  if (!outcome || !draft || !answer) return undefined;
  const { status, code, text: told } = outcome;
  if (answer.choice === 'no') return { status, code, failed: false, text: say.keptForNow(draft) };
  if (status === 'done') return { status, code, failed: false, text: told };
  const conflicts = code === 'conflict' ? await conflictsWithFiles(project, draftEdits(store, draft)) : [];
  const text =
    conflicts.length > 0
      ? conflictText(store, draft, conflicts)
      : lines(reasonOf(store, serial) ?? told, say.notLanded(draft), status === 'denied' && say.discardDenied(draft));
  return { status, code, failed: true, text };
}

/** Answers a draft, submitted or not, and says how that ended. */
export async function answerDraft(project: Project, look: Look, given: Answer, channel: ChannelName = 'inbox') {
  const answer = { ...given, ticks: ticksOf(look.question.review?.checks) };
  // A destination of the person's own choosing takes a review of its own.
  const open = look.branch === undefined ? look.request : undefined;
  const serial = open?.serial ?? (await answerUnsubmitted(project, look, answer, channel));
  if (open) answerRequest(project.store, serial, answer, channel);
  const ending = await endingOf(project, serial);
  if (!ending) throw new Error(`the answer to the review ${serial} is gone from the store`);
  return ending;
}

/** Carries out the answers that a process took and then died over, and says how each ended. */
export async function finishAnswers(project: Project): Promise<Text[]> {
  const texts = [];
  for (const { serial, draft } of waitingAnswers(project.store)) {
    texts.push(lines(say.answeredEarlier(draft), (await endingOf(project, serial))?.text));
  }
  return texts;
}
