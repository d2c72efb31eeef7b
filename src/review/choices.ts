import { fileKeys, remember } from '../approvals/refusals.ts';
import { attempt } from '../base/problem.ts';
import type { Answer } from '../base/question.ts';
import { maskSecrets } from '../base/secrets.ts';
import { lines, type Text } from '../base/text.ts';
import { takeOut } from '../draft/records.ts';
import { bytesOf, changedFiles, changesForLog, type Entry } from '../files/change.ts';
import { decodeText } from '../files/encoding.ts';
import * as say from '../messages/reviews.ts';
import { mayQuote } from '../policy/visibility.ts';
import type { Project } from '../project/project.ts';
import { holdsMerge } from '../store/draft-git.ts';
import { draftEdits, draftVersion } from '../store/drafts.ts';
import { logEvent } from '../store/log.ts';
import { requestRow } from '../store/requests.ts';
import { type ReviewRow, reviewTerms } from '../store/reviews.ts';
import type { Store } from '../store/store.ts';
import { AgentSession } from '../tasks/agent-session.ts';
import { divide } from './selection.ts';

// This file handles what an answer holds besides its yes or no: parts to drop, and comments.

const LONGEST_QUOTE = 160;

/** Returns the parts as they stand if nothing lands: what was dropped goes, and the rest is left. */
export const withoutDropped = (parts: Answer['parts'] = {}): Answer['parts'] => {
  const unlanded = (choice: string) => (choice === 'drop' ? 'drop' : 'leave');
  return Object.fromEntries(
    Object.entries(parts).map(([path, part]) => [path, typeof part === 'string' ? unlanded(part) : part.map(unlanded)]),
  );
};

/** Tests whether parts can be dropped. A merge cannot be divided, nor can a draft that changed since its review. */
const canDrop = (store: Store, { draft, serial }: ReviewRow) =>
  !holdsMerge(store, draft) && draftVersion(store, draft) === reviewTerms(store, serial).version;

/** Carries out the drops of a yes that cannot land, so that they do not land with the next one. Needs the files lock. */
export async function keepDrops(project: Project, review: ReviewRow): Promise<void> {
  const { draft, serial, answer } = review;
  const { store } = project;
  const terms = reviewTerms(store, serial);
  await store.transactionWhenFree(() => {
    if (!answer?.parts || !canDrop(store, review)) return;
    const { left, dropped } = divide(draftEdits(store, draft), terms, withoutDropped(answer.parts));
    if (dropped.length === 0) return;
    takeOut(store, draft, dropped, left);
    logEvent(store, {
      tool: 'draft_drop',
      task: draft,
      draft,
      subject: `draft ${draft}`,
      dropped_paths: changesForLog(dropped).changed,
      left_paths: changesForLog(left).changed,
    });
    const refusal = { id: requestRow(store, serial)?.id ?? draft, task: draft, comment: answer.comment ?? null };
    const lasts = project.policies().accepted.data.approval.remember_denials;
    remember(store, refusal, fileKeys(changedFiles(dropped)), lasts);
  });
}

const linesOf = (entry: Entry | null = null) =>
  decodeText(bytesOf(entry) ?? Buffer.alloc(0))?.text.split(/\r?\n/) ?? [];

/**
 * Tells the agent of dropped hunks and comments. A drop or a save moves the lines, so each is named by its text too,
 * where the role may read that. Call it before the landing, which forgets what was shown.
 */
export function choicesTold(project: Project, review: ReviewRow, role: string) {
  const { draft, serial, answer } = review;
  const keepsDrops = canDrop(project.store, review);
  const { files } = reviewTerms(project.store, serial);
  const auth = attempt(() => new AgentSession(project, { role, onDraft: draft }).auth());
  const quote = (path: string, line: string | undefined) =>
    auth && line && mayQuote(auth, path) ? maskSecrets(line).trim().slice(0, LONGEST_QUOTE) : '';
  const parts = new Map(Object.entries(answer?.parts ?? {}));

  const hunks = files.flatMap(({ path, before, after, hunks }) => {
    const part = parts.get(path);
    if (!Array.isArray(part)) return [];
    const [old, next] = [linesOf(before), linesOf(after)];
    return hunks.flatMap(([oldStart, oldCount, newStart, newCount], index) => {
      if (part[index] !== 'drop') return [];
      const [was, is] = [old.slice(oldStart, oldStart + oldCount), next.slice(newStart, newStart + newCount)];
      const first = is.find((line) => !was.includes(line)) ?? was.find((line) => !is.includes(line));
      return say.hunkDropped(path, newStart + 1, newStart + newCount, quote(path, first));
    });
  });
  const onLines = (answer?.lineComments ?? []).map((comment) => {
    const file = files.find(({ path }) => path === comment.path);
    const line = linesOf(comment.side === 'old' ? file?.before : file?.after)[comment.line - 1];
    return { ...comment, quote: quote(file?.movedFrom ?? comment.path, line) };
  });
  const droppedFiles = [...parts].flatMap(([path, part]) => ([part].flat().includes('drop') ? path : []));
  /** Tells them. A landing names the files that it dropped by itself. */
  return (hasLanded: boolean): Text =>
    lines(
      !hasLanded && keepsDrops && droppedFiles.length > 0 && say.dropped(droppedFiles),
      ...(hasLanded || keepsDrops ? hunks : []),
      say.comments(answer?.comment, onLines),
    );
}
