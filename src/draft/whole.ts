import { newId } from '../base/ids.ts';
import { Problem } from '../base/problem.ts';
import { plainChange, sameEntry } from '../files/change.ts';
import { pairMoves } from '../files/moves.ts';
import { isAtOrBelow } from '../files/paths.ts';
import { mergeEntry } from '../git/merge-file.ts';
import * as say from '../messages/conflicts.ts';
import type { Project } from '../project/project.ts';
import { keepChanges } from '../store/changesets.ts';
import { draftGit } from '../store/draft-git.ts';
import { type DraftEdit, draftEdit, draftEdits, draftPaths, idleEdits } from '../store/drafts.ts';
import { lockAndRecover } from '../workspace/journal.ts';
import { treeOf } from '../workspace/parts.ts';
import { conflictIn, type MayQuote, requireResolved } from './conflicts.ts';
import { StoredLayer } from './layer.ts';
import { mergeOnto } from './merge.ts';
import { changeDraft, draftsBeneath, editAfter, meaningful } from './records.ts';

// This file holds what is done to a draft as a whole.

export async function withLock<Result>(project: Project, work: () => Promise<Result>): Promise<Result> {
  const release = await lockAndRecover(project);
  return work().finally(release);
}

/** Makes the reverts at or below `paths` ordinary changes, which undo the person's uncommitted work. */
export function includeReverts(project: Project, id: string, paths: readonly string[]): Promise<void> {
  const { store } = project;
  return withLock(project, async () => {
    const edits = [...idleEdits(store, id), ...draftEdits(store, id)].flatMap(({ reverted, ...edit }) =>
      reverted !== undefined && paths.some((path) => isAtOrBelow(path, edit.path)) ? { ...edit, before: reverted } : [],
    );
    if (edits.length > 0) await store.transactionWhenFree(() => changeDraft(store, id, { edits }));
  });
}

/** Tests whether the agent was shown the person's version in place of its deletion, and has left it so. */
const isGivenUp = ({ conflict }: DraftEdit) => conflict?.marked && sameEntry(conflict.marked, conflict.theirs);

/** Merges into the draft what the person has changed since, or throws `conflict`. Needs the files lock. */
export async function rebase(project: Project, id: string, mayQuote: MayQuote): Promise<void> {
  const { root, store } = project;
  const all = draftEdits(store, id);
  const drafted = all.filter((edit) => !isGivenUp(edit));
  requireResolved(drafted);
  // The agent's commits hold its files as they are, so the person's changes join those only as they land.
  const merge = await mergeOnto(treeOf(root), draftGit(store, id).head ? [] : drafted);
  if (merge.conflicts.length > 0) throw await conflictIn(project, id, merge.conflicts, mayQuote);
  const merged = new Map(merge.edits.map((edit) => [edit.path, edit]));
  const edits: DraftEdit[] = [];
  for (const edit of drafted) {
    const next = merged.get(edit.path);
    if (!edit.conflict && (!next || sameEntry(next.before, edit.before))) continue;
    // Where the person has a part of the edit already, it must not leave the draft: they may take it back again.
    const taken = next && (await mergeEntry(root, next.before, next.after, edit.before));
    const isWhole = next && taken !== undefined && sameEntry(taken, edit.after);
    if (isWhole || edit.conflict) edits.push(isWhole ? next : { ...edit, conflict: undefined });
  }
  const settled = all.filter(isGivenUp).map(({ path }) => path);
  if (edits.length + settled.length > 0)
    await store.transactionWhenFree(() => changeDraft(store, id, { edits, settled }));
}

/** Merges `incoming` into a draft, or throws `conflict`. `together` runs in the same transaction. */
export function mergeInto(
  project: Project,
  id: string,
  incoming: () => { edits: readonly DraftEdit[]; from?: { id: string; mayQuote: MayQuote } },
  together: () => void,
): Promise<void> {
  const { root, store } = project;
  return withLock(project, async () => {
    const { edits: offered, from } = incoming();
    const layer = new StoredLayer(store, [...draftsBeneath(store, id), id]);
    layer.refresh();
    const { edits, conflicts } = await mergeOnto(treeOf(root, layer), offered);
    if (conflicts.length > 0 && from) throw await conflictIn(project, from.id, conflicts, from.mayQuote);
    if (conflicts.length > 0) throw new Problem('conflict', say.conflicts(conflicts.map(({ path }) => path)));
    const joined = edits.map((edit) => ({
      ...edit,
      merged: undefined,
      ...editAfter(draftEdit(store, id, edit.path), edit),
    }));
    const write = () => {
      together();
      const differing = meaningful(joined, draftGit(store, id).head !== undefined);
      changeDraft(store, id, { edits: differing, settled: joined.map(({ path }) => path) });
      if (from) changeDraft(store, from.id, { settled: draftPaths(store, from.id) });
    };
    await store.transactionWhenFree(write, { durable: true });
  });
}

/** Lands a subtask's draft in its parent's, in one transaction with `accept`. */
export async function landInParent(
  project: Project,
  id: string,
  mayQuote: MayQuote,
  accept: () => void,
): Promise<void> {
  const { store } = project;
  const parent = draftsBeneath(store, id).at(-1);
  if (!parent || draftEdits(store, id).length === 0) return store.transactionWhenFree(accept);
  const acceptOnRecord = () => {
    accept();
    keepChanges(store, newId(), id, 'merged', pairMoves(draftEdits(store, id).map(plainChange)));
  };
  const incoming = () => {
    const edits = draftEdits(store, id).filter((edit) => !isGivenUp(edit));
    requireResolved(edits);
    return { edits, from: { id, mayQuote } };
  };
  return mergeInto(project, parent, incoming, acceptOnRecord);
}
