import { notifyIfUnseen } from '../approvals/notify.ts';
import { valueKey } from '../approvals/refusals.ts';
import { createRequest, type Request } from '../approvals/requests.ts';
import { newId } from '../base/ids.ts';
import { Problem } from '../base/problem.ts';
import type { Text } from '../base/text.ts';
import type { MayQuote } from '../draft/conflicts.ts';
import { withdrawReview } from '../draft/records.ts';
import { rebase, withLock } from '../draft/whole.ts';
import { changedFiles } from '../files/change.ts';
import { fingerprintsOf } from '../files/fingerprints.ts';
import { standingOf } from '../git/standing.ts';
import { nothingToSubmit } from '../messages/drafts.ts';
import * as say from '../messages/reviews.ts';
import type { PolicyData } from '../policy/schema.ts';
import { mayQuote } from '../policy/visibility.ts';
import type { Project } from '../project/project.ts';
import { draftGitDigest } from '../store/draft-git.ts';
import { draftDigest, draftEdits, holdsWork } from '../store/drafts.ts';
import { requestRow } from '../store/requests.ts';
import { type CommitWish, currentReview, insertReview, type ReviewRow, reviewTerms } from '../store/reviews.ts';
import type { Store, StoreReader } from '../store/store.ts';
import { AgentSession } from '../tasks/agent-session.ts';
import { describeWish } from './commit.ts';
import { describeDraft } from './describe.ts';

export const REVIEW_TOOL = 'submit';

export interface Submission {
  /** Holds the call's id. */
  readonly id: string;
  readonly role: string;
  readonly agent?: string;
  readonly draft: string;
  /** Holds the agent's own words. */
  readonly summary: string;
  /** Says why it is shown once more. No call waits for such a review. */
  readonly againBecause?: Text;
  readonly approval: PolicyData['approval'];
  readonly wish?: CommitWish;
  /** Holds the wish as the agent gave it, before a hook added to its message. A no is remembered by this. */
  readonly askedWith?: CommitWish;
}

/**
 * Keys a no to a review by the draft's content, so only that very draft is declined unasked. A branch and the person's
 * files are two questions: a no can mean "not there". So is another message, but not another name for the branch.
 */
export const draftKey = (store: StoreReader, draft: string, wish: CommitWish | undefined) =>
  valueKey(
    [
      ...['draft', draft, draftDigest(store, draft), wish?.branch !== undefined],
      ...(wish ? [wish.message] : []),
      ...(wish ? [draftGitDigest(store, draft) ?? [], wish.push || [], wish.pullRequest ?? []].flat() : []),
    ],
    `draft ${draft}`,
  );

/** Puts a draft, as described, into the inbox in place of any earlier review of it. Call it in a transaction. */
export function recordReview(
  store: Store,
  { id, role, agent, draft, summary, approval, againBecause, wish, askedWith = wish }: Submission,
  { question, terms }: Awaited<ReturnType<typeof describeDraft>>,
): Request {
  withdrawReview(store, draft, say.reviewReplaced);
  // Its answer is being carried out just now.
  if (currentReview(store, draft)) throw new Problem('stale', say.beingLanded);
  const request = createRequest(store, {
    ...{ id, role, agent, tool: REVIEW_TOOL, task: draft },
    channels: [...approval.channels, 'host'],
    question: {
      ...question,
      purpose: summary,
      risks: [...(againBecause ? [againBecause] : []), ...question.risks],
    },
    terms: {
      subject: `draft ${draft}`,
      denialKeys: [draftKey(store, draft, askedWith)],
      rememberFor: approval.remember_denials,
      expects: terms.branch === undefined ? fingerprintsOf(changedFiles(draftEdits(store, draft))) : undefined,
    },
  });
  insertReview(store, request.serial, draft, {
    ...terms,
    unsubmitted: terms.unsubmitted ?? (againBecause && true),
    summary: terms.unsubmitted ? undefined : summary,
  });
  return request;
}

/** Merges the person's own edits into a draft, or throws `conflict`. */
export const mergePersonsEdits = (project: Project, draft: string, mayQuote: MayQuote) =>
  withLock(project, async () => {
    // In the middle of a rebase, the person's files are not what the draft will land on.
    if (!(await standingOf(project.root)).unfinished) await rebase(project, draft, mayQuote);
  });

/** Merges the person's own edits into a draft, and asks them to review it. */
export async function openReview(project: Project, submission: Submission, mayQuote: MayQuote): Promise<Request> {
  const { store } = project;
  const { draft, role, wish } = submission;
  await mergePersonsEdits(project, draft, mayQuote);
  return withLock(project, async () => {
    if (!holdsWork(store, draft)) throw new Problem('no_change', nothingToSubmit);
    const commits = wish && (await describeWish(project, draft, role, wish, mayQuote));
    const described = await describeDraft(project, draft, commits);
    // This is durable, and with it every change to the draft.
    const request = await store.transactionWhenFree(() => recordReview(store, submission, described), {
      durable: true,
    });
    notifyIfUnseen(project, request);
    return request;
  });
}

/**
 * Puts a draft before the person again, as it was submitted and as things stand now. Returns how that went. Its message
 * was written for what no commit held, so `undoneMessages` go before it.
 */
export async function showAnew(
  project: Project,
  { draft, serial }: ReviewRow,
  againBecause: Text,
  undoneMessages?: string,
): Promise<Text | undefined> {
  const { summary, commitFacts, message, branch, push, pullRequest, hooksPassed } = reviewTerms(project.store, serial);
  const role = requestRow(project.store, serial)?.role;
  if (summary === undefined || role === undefined) return undefined;
  try {
    const auth = new AgentSession(project, { role, onDraft: draft }).auth();
    const joined = message && undoneMessages ? `${undoneMessages}\n${message}` : message;
    const wish = commitFacts && { message: joined, branch, push, pullRequest, hooksPassed };
    const { approval } = auth.policy.settings;
    const submission = { id: newId(), role, draft, summary, wish, approval, againBecause };
    await openReview(project, submission, (path) => mayQuote(auth, path));
    return say.shownAnew;
  } catch (error) {
    if (!(error instanceof Problem)) throw error;
    return error.text;
  }
}
