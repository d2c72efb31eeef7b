import { newId } from '../base/ids.ts';
import { Problem } from '../base/problem.ts';
import { changeDraft, reopenIfUnfinished, takeOut } from '../draft/records.ts';
import { mergeInto, withLock } from '../draft/whole.ts';
import {
  byPath,
  type Changeset,
  changedFiles,
  changesForLog,
  isFolder,
  plainChange,
  sameEntry,
} from '../files/change.ts';
import { pairMoves } from '../files/moves.ts';
import { isInside } from '../files/paths.ts';
import { type Head, openRepository, readHead } from '../git/repository.ts';
import * as say from '../messages/draft-commands.ts';
import { draftProblems } from '../messages/git-drafts.ts';
import { beingLanded } from '../messages/reviews.ts';
import type { Project } from '../project/project.ts';
import { lastApplied } from '../store/changesets.ts';
import {
  agentsBranch,
  draftCommits,
  draftGit,
  heldMessage,
  holdsMerge,
  NO_GIT,
  saveDraftGit,
  usesGit,
} from '../store/draft-git.ts';
import {
  type DraftEdit,
  draftDigest,
  draftEdits,
  draftPaths,
  draftRows,
  holdsWork,
  idleEdits,
  updateDraft,
} from '../store/drafts.ts';
import { logEvent } from '../store/log.ts';
import { currentReview, reviewTerms, saveReviewOutcome } from '../store/reviews.ts';
import type { Store, StoreReader } from '../store/store.ts';
import { requireDraft } from '../tasks/drafts.ts';
import { moveRepository } from '../working-copy/repositories.ts';
import { describeDraft } from './describe.ts';
import { forgetShown } from './ground.ts';
import { showAnew } from './review.ts';
import { divide, partsAt } from './selection.ts';

// Discarded changes move to a bin: a draft that has no task, so nobody sees it, and its contents are kept like any other's.

export const DAYS_IN_BIN = 30;

export interface Discard {
  readonly id: string;
  readonly draft: string;
  readonly bin: string;
  readonly time: number;
}

const contentsOf = (store: StoreReader, id: string) => [...draftEdits(store, id), ...idleEdits(store, id)].sort(byPath);
const pathsOf = (edits: Changeset) => edits.map(({ path }) => path);

/** Gives what one draft has done with git to another, and leaves it none. */
function moveGit(store: Store, from: string, to?: string): void {
  const git = draftGit(store, from);
  if (to)
    saveDraftGit(
      store,
      to,
      { ...git, moves: Math.max(git.moves, draftGit(store, to).moves) + 1 },
      draftCommits(store, from),
    );
  saveDraftGit(store, from, { ...NO_GIT, moves: git.moves + 1 }, []);
}

/** Names what a draft holds, and where its agent stands. One without a `HEAD` of its own is on the `persons`. */
function stateOf(store: StoreReader, draft: string, persons?: Head): string {
  const git = draftGit(store, draft);
  const [branch, commit] = [agentsBranch(git) ?? persons?.branch, (git.head ?? persons)?.commit];
  return [draftDigest(store, draft), branch, commit, git.unfinished].join();
}

function empty(store: Store, bin: string): void {
  updateDraft(store, bin, { settled: draftPaths(store, bin) });
  moveGit(store, bin);
}

/** Lists the discards, latest first. */
function discards(store: StoreReader): Discard[] {
  return draftRows(store).flatMap(({ id: bin, updated: time }) => {
    const [, id, draft] = /^discarded (\S+) (\S+)$/.exec(bin) ?? [];
    return id && draft ? { id, draft, bin, time } : [];
  });
}

const filesIn = (edits: Changeset) => changedFiles(edits.filter(({ before, after }) => !sameEntry(before, after)));

function logChange(
  store: Store,
  row: { id: string; tool: string; undoes?: string[] },
  draft: string,
  edits: Changeset,
) {
  const named = { files: 0, ...changesForLog(pairMoves(filesIn(edits).map(plainChange))) };
  logEvent(store, { ...row, task: draft, draft, subject: `draft ${draft}`, ...named });
}

async function contentsAt(project: Project, draft: string, paths: readonly string[]): Promise<readonly DraftEdit[]> {
  const { terms } = await describeDraft(project, draft);
  return divide(draftEdits(project.store, draft), terms, partsAt(terms.files, paths, 'drop', draft)).dropped;
}

/** Takes everything, or what is at or below `only`, out of a draft. Its review, if it has one, ends as declined. */
export async function discardDraft(project: Project, draft: string, only?: readonly string[]) {
  const { store } = project;
  const [open, hadCommits] = [currentReview(store, draft), draftCommits(store, draft).length > 0];
  const discarded = await withLock(project, async () => {
    requireDraft(store, draft);
    if (only && holdsMerge(store, draft)) throw draftProblems.mergeLandsWhole(draft);
    const contents = only ? await contentsAt(project, draft, only) : contentsOf(store, draft);
    const [id, paths] = [newId(), pathsOf(filesIn(contents).length > 0 ? filesIn(contents) : contents)];
    const ownBin = `discarded ${id} ${draft}`;
    const move = () => {
      const review = currentReview(store, draft);
      if (review?.answer) throw new Problem('stale', beingLanded);
      for (const { bin, time } of discards(store)) if (time < Date.now() - DAYS_IN_BIN * 86_400_000) empty(store, bin);
      updateDraft(store, ownBin, { edits: contents });
      if (!only) moveGit(store, draft, ownBin);
      const [git, commits] = [draftGit(store, draft), draftCommits(store, draft)];
      takeOut(store, draft, contents);
      const now = draftGit(store, draft);
      if (now.head?.commit !== git.head?.commit || now.messagePaths?.length !== git.messagePaths?.length)
        saveDraftGit(store, ownBin, { ...git, fits: stateOf(store, draft) }, commits);
      forgetShown(store, draft, contents);
      if (review) saveReviewOutcome(store, review.serial, { status: 'declined', text: say.discardedInReview(paths) });
      reopenIfUnfinished(store, draft);
      logChange(store, { id, tool: 'draft_discard' }, draft, contents);
    };
    await store.transactionWhenFree(move, { durable: true });
    if (!only) moveRepository(store.folder, draft, ownBin);
    return { id, paths };
  });
  // Without its review, the rest would go into the person's files, and into no commit.
  const hasDestination = open && holdsWork(store, draft) && reviewTerms(store, open.serial).commitFacts !== undefined;
  const undone = hadCommits && draftCommits(store, draft).length === 0 ? heldMessage(store, draft) : undefined;
  if (hasDestination) await showAnew(project, open, say.restOfReview(discarded.paths), undone);
  return discarded;
}

/** Finds the discard with this id, or with none the latest, if no file has been changed since. */
export function discardToUndo(store: StoreReader, id: string | undefined): Discard | undefined {
  const since = lastApplied(store)?.time ?? 0;
  return discards(store).find((discard) => (id === undefined ? discard.time > since : discard.id === id));
}

/** Puts discarded changes back as they were, or merges them with what the draft has since made of those files. */
export async function undoDiscard(project: Project, { id, draft, bin }: Discard): Promise<void> {
  const { store } = project;
  const contents = contentsOf(store, bin);
  const old = draftGit(store, bin);
  const hasGit = usesGit(old) && old.fits === undefined;
  // Two repositories cannot be made into one.
  if (hasGit && usesGit(draftGit(store, draft))) throw new Problem('conflict', say.cannotRestore(draft));
  const persons = old.fits ? await openRepository(project.root).then(readHead) : undefined;
  const together = () => {
    if (old.fits === stateOf(store, draft, persons)) {
      const { moves, stashes, otherRefs, anchors } = draftGit(store, draft);
      const kept = { moves: moves + 1, stashes, otherRefs, anchors: [...anchors, ...old.anchors] };
      saveDraftGit(store, draft, { ...old, ...kept, fits: undefined }, draftCommits(store, bin));
    }
    if (hasGit) moveGit(store, bin, draft);
    if (hasGit) moveRepository(store.folder, bin, draft);
    empty(store, bin);
    logChange(store, { id: newId(), tool: 'draft_restore', undoes: [id] }, draft, contents);
  };
  const isInTheWay = () =>
    contentsOf(store, draft)
      .filter(({ before, after, reverted = before }) => !sameEntry(reverted, after))
      .some((now) =>
        contents.some(
          (old) =>
            now.path === old.path ||
            (isInside(now.path, old.path) && !isFolder(now.after)) ||
            (isInside(old.path, now.path) && !isFolder(old.after)),
        ),
      );
  const putBack = () => {
    if (isInTheWay()) return false;
    const edits = contentsOf(store, bin);
    together();
    changeDraft(store, draft, { edits });
    return true;
  };
  if (await withLock(project, () => store.transactionWhenFree(putBack, { durable: true }))) return;
  await mergeInto(project, draft, () => ({ edits: draftEdits(store, bin) }), together).catch((error) => {
    throw error instanceof Problem && error.code === 'conflict'
      ? new Problem('conflict', say.cannotRestore(draft))
      : error;
  });
}
