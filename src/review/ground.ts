import { Problem } from '../base/problem.ts';
import { lines, type Text } from '../base/text.ts';
import { isAtOrBelow } from '../files/paths.ts';
import { standingOf } from '../git/standing.ts';
import { headMoved } from '../messages/drafts.ts';
import { gitProblems } from '../messages/git-problems.ts';
import { changedSinceShown, lookAgain } from '../messages/review-endings.ts';
import type { Project } from '../project/project.ts';
import { draftHashes, draftNotes, saveDraftNotes } from '../store/drafts.ts';

// A yes means what was shown: this content, on this branch.

/** Why nothing can land now, of a draft that was shown on `shownHead`. */
export async function groundMoved({ root }: Project, shownHead: string | undefined): Promise<Text | undefined> {
  const { head, unfinished } = await standingOf(root);
  // An abort would take away what had landed.
  if (unfinished) return gitProblems.unfinished(unfinished).text;
  return shownHead !== undefined && head !== undefined && head !== shownHead ? headMoved(shownHead, head) : undefined;
}

/** For a command that shows a draft and asks nothing. Call it before the draft is read, and `record` afterwards. */
export async function whatIsShown({ root, store }: Project, draft: string) {
  const seen = { files: draftHashes(store, draft), head: (await standingOf(root)).head };
  return {
    record: () => store.transactionWhenFree(() => saveDraftNotes(store, draft, { ...draftNotes(store, draft), seen })),
  };
}

/** Throws `stale` if the draft has been shown so, and has changed since, at or below `only` if that is given. */
export async function requireAsShown(project: Project, draft: string, only: readonly string[] = ['']): Promise<void> {
  const { seen } = draftNotes(project.store, draft);
  if (!seen) return;
  const unseen = Object.entries(draftHashes(project.store, draft)).flatMap(([path, hash]) =>
    seen.files[path] !== hash && only.some((top) => isAtOrBelow(top, path)) ? path : [],
  );
  if (unseen.length > 0) throw new Problem('stale', changedSinceShown(draft, unseen));
  const moved = await groundMoved(project, seen.head);
  if (moved) throw new Problem('stale', lines(moved, lookAgain(draft)));
}
