import { isDeepStrictEqual } from 'node:util';
import { lines, type Text, verbatim } from '../../base/text.ts';
import type { PrepareContext, Result } from '../../gate/action.ts';
import { resultOfError } from '../../gate/results.ts';
import * as say from '../../messages/working-copy.ts';
import { committedPaths, draftGit } from '../../store/draft-git.ts';
import { draftNotes, saveDraftNotes } from '../../store/drafts.ts';
import { divide } from '../../working-copy/divide.ts';
import type { Touch } from '../../working-copy/ledger.ts';
import { takeSnapshot } from '../../working-copy/snapshot.ts';
import type { WorkingCopy } from '../../working-copy/working-copy.ts';
import { patchedFolders } from './patches.ts';
import { recordGit, releaseMessage } from './record-git.ts';
import { NEEDS_ANSWER, Refusal, type SnapshotContext, stepFor, type Terms } from './snapshot-step.ts';

// This file brings changes from the working copy into the draft. What is refused stays in the copy.

const MOST_REASONS = 5;

/** Puts on record what a review must say of the copy. */
async function saveNotes(
  { paths }: WorkingCopy,
  { store, workspace }: SnapshotContext,
  terms: Terms,
  overBudget?: Text,
) {
  const { draft = '' } = workspace;
  const touches = paths.entries();
  const listed = (pick: (path: string, touch: Touch) => string | false | undefined) => [
    ...new Set(touches.flatMap(([path, touch]) => pick(path, touch) || [])),
  ];
  const notes = {
    refused: listed((path, { refusal, stats }) => refusal && !stats?.isDirectory() && path),
    ignoredByDraft: listed((_, { isIgnoredByDraft, ignoredAt }) => isIgnoredByDraft && ignoredAt),
    patched: patchedFolders(touches, terms.isInstall),
    ...(overBudget && { overBudget }),
  };
  const old = { refused: [], ignoredByDraft: [], patched: [], ...draftNotes(store, draft) };
  if (isDeepStrictEqual(old, { ...old, ...notes })) return;
  await store.transactionWhenFree(() => saveDraftNotes(store, draft, { ...draftNotes(store, draft), ...notes }));
}

/** Takes what commands have changed into the draft, and says what became of it. */
export async function snapshotIntoDraft(copy: WorkingCopy, terms: Terms, context: SnapshotContext) {
  const stashCount = () => draftGit(context.store, context.workspace.draft ?? '').stashes.length;
  const stashesBefore = stashCount();
  const gitNews = await recordGit(copy, terms, context);
  const hasStashed = stashCount() > stashesBefore;
  // What the agent has committed must reach the files too, ignored or not.
  const committed = new Set(committedPaths(context.store, context.workspace.draft ?? ''));
  const isClaimed = (path: string) =>
    copy.view.isDrafted(path) || committed.has(path) || terms.isClaimed?.(path) === true;
  const snapshot = await takeSnapshot(copy, { ...terms, isClaimed, committed });
  const refused = new Map([...snapshot.problems].filter(([path]) => !snapshot.touches.has(path)));
  const texts: (Text | false | undefined)[] = [gitNews];
  const waiting = new Set<string>();
  let ending: Omit<Result, 'text'> = {};
  let overBudget: Text | undefined;

  const hasChanges = snapshot.problems.size > 0 || divide(copy, snapshot.changes, () => undefined).changes.length > 0;
  for (const asks of hasChanges ? [false, true] : []) {
    if (asks && !(waiting.size > 0 && terms.mayAsk)) break;
    const { step, found } = stepFor(copy, snapshot, { ...terms, hasStashed }, asks);
    const { text, ...result } = await context.follow(step);
    const isDone = result.status === 'done';
    const isRefused = result.status === 'declined' || result.status === 'denied' || result.code === 'too_large';
    if (isDone) overBudget ??= found.overBudget;
    if (ending.status === undefined || !isDone) ending = result;
    texts.push(
      text !== '' && !isRefused && verbatim(text),
      isDone && found.reverted.length > 0 && say.reverted(found.reverted),
    );
    // What failed for another cause is tried again by the next snapshot.
    if (!isDone && !isRefused) return { ...ending, text: lines(...texts), ignored: snapshot.ignored };
    const whole = new Refusal(verbatim(text), result);
    waiting.clear();
    for (const [path, why] of [
      ...found.refused,
      ...(isDone ? [] : found.changes.map(({ path }) => [path, whole] as const)),
    ]) {
      const touch = snapshot.touches.get(path);
      if (why.code === NEEDS_ANSWER.code && !asks) waiting.add(path);
      else refused.set(path, why);
      if (touch && refused.has(path)) touch.refusal = why;
    }
  }
  for (const [path, touch] of snapshot.touches) touch.isHolder = !waiting.has(path) && !refused.has(path);
  await saveNotes(copy, context, terms, overBudget);
  await releaseMessage(copy, context);

  const [first] = refused.values();
  if (first) {
    const result = first instanceof Refusal ? first.result : resultOfError(first, { performing: true });
    ending = { ...result, logged: { ...ending.logged, ...result.logged, refused: [...refused.keys()].slice(0, 50) } };
    const reasons = [...new Set(refused.values())].slice(0, MOST_REASONS).map(({ text }) => text);
    texts.push(say.refused([...refused.keys()], reasons));
  }
  texts.push(overBudget && say.overBudget(overBudget));
  return { ...ending, text: texts.some(Boolean) ? lines(...texts) : undefined, ignored: snapshot.ignored };
}

/** Compares everything before a review or a report, so that no missed event or running job leaves anything out. */
export async function snapshotForReview(
  context: SnapshotContext & Pick<PrepareContext, 'workspace'>,
  include?: readonly string[],
) {
  const copy = context.workspace.draft === undefined ? undefined : context.workspace.copy();
  if (!copy) return undefined;
  return (await snapshotIntoDraft(copy, { thorough: true, again: true, include, mayAsk: true }, context)).text;
}
