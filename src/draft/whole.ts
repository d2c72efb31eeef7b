import { newId } from '../base/ids.ts';
import { Problem } from '../base/problem.ts';
import { type Changeset, isFolder, type PathChange, sameEntry } from '../files/change.ts';
import { stampAt } from '../files/copies.ts';
import { sparingOccupiedFolders } from '../files/freshness.ts';
import { tellingApart } from '../files/letter-case.ts';
import { pairMoves } from '../files/moves.ts';
import * as say from '../messages/drafts.ts';
import type { Project } from '../project/project.ts';
import { keepChanges } from '../store/changesets.ts';
import { type DraftEdit, type DraftOutput, draftEdits, draftOutputs } from '../store/drafts.ts';
import { lockAndRecover } from '../workspace/journal.ts';
import { liveWorkspace } from '../workspace/live.ts';
import type { WorkspaceReader } from '../workspace/workspace.ts';
import { conflictIn, type MayQuote } from './conflicts.ts';
import { mergeOnto } from './merge.ts';
import { baseOf, changeDraft, draftsBeneath } from './records.ts';
import { draftWorkspace } from './workspace.ts';

// What is done to a draft as a whole.

export async function withLock<Result>(project: Project, work: () => Promise<Result>): Promise<Result> {
  const release = await lockAndRecover(project);
  return work().finally(release);
}

/** Merges into the draft what the person has changed since, so that it is a plain diff of their files. Then runs `next`. */
export function onRebased<Result>(
  project: Project,
  id: string,
  mayQuote: MayQuote,
  next: () => Promise<Result>,
): Promise<Result> {
  const { store } = project;
  return withLock(project, async () => {
    const drafted = draftEdits(store, id);
    const { edits, conflicts } = await mergeOnto(liveWorkspace(project), drafted);
    if (conflicts.length > 0) throw await conflictIn(store, id, conflicts, mayQuote);
    const isAsItWas =
      edits.length === drafted.length &&
      drafted.every(({ theirs }) => theirs === undefined) &&
      edits.every(({ before }, index) => sameEntry(before, drafted[index]?.before ?? null));
    if (!isAsItWas) {
      await store.transactionWhenFree(() =>
        changeDraft(store, id, { settled: drafted.map(({ path }) => path), edits }),
      );
    }
    return next();
  });
}

/** Merges `incoming` into a draft, or throws `conflict`. `together` runs in the same transaction. */
export function mergeInto(
  project: Project,
  id: string,
  incoming: () => { edits: readonly DraftEdit[]; from?: { id: string; mayQuote: MayQuote } },
  together: () => void,
): Promise<void> {
  const { store } = project;
  return withLock(project, async () => {
    const { edits: offered, from } = incoming();
    const target = draftWorkspace(project, id);
    const { edits, conflicts } = await target
      .layOut()
      .then(() => mergeOnto(target, offered))
      .finally(target.close);
    if (conflicts.length > 0 && from) throw await conflictIn(store, from.id, conflicts, from.mayQuote);
    if (conflicts.length > 0) throw new Problem('conflict', say.conflicts(conflicts.map(({ path }) => path)));
    const joined = edits.map((edit) => ({
      ...edit,
      merged: undefined,
      before: baseOf(project, id, edit),
    }));
    const outputs = from ? draftOutputs(store, from.id) : [];
    const write = () => {
      together();
      changeDraft(store, id, {
        edits: joined.filter(({ before, after }) => !sameEntry(before, after)),
        settled: joined.map(({ path }) => path),
        outputs,
      });
      if (from) changeDraft(store, from.id, { settled: [...offered, ...outputs].map(({ path }) => path) });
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
  if (!parent || draftEdits(store, id).length + draftOutputs(store, id).length === 0)
    return store.transactionWhenFree(accept);
  const acceptOnRecord = () => {
    accept();
    keepChanges(store, newId(), id, 'merged', pairMoves(draftEdits(store, id)));
  };
  return mergeInto(project, parent, () => ({ edits: draftEdits(store, id), from: { id, mayQuote } }), acceptOnRecord);
}

/** What it takes to give the person's files a draft's build output. Whatever they have there is replaced. */
export function outputCopies(live: WorkspaceReader, edits: Changeset, outputs: readonly DraftOutput[]): PathChange[] {
  const files = tellingApart(
    live.tree,
    outputs.map(({ path }) => path),
  );
  const copies = outputs.flatMap(({ path, after }) => {
    const before = stampAt(files, path);
    return before === after || (isFolder(before) && isFolder(after)) ? [] : { path, before, after };
  });
  const edited = new Set(edits.map(({ path }) => path));
  return sparingOccupiedFolders<PathChange>(files, [...edits, ...copies]).filter(({ path }) => !edited.has(path));
}
