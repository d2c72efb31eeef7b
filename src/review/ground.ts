import { Problem } from '../base/problem.ts';
import { lines, type Text } from '../base/text.ts';
import type { Changeset } from '../files/change.ts';
import { isAtOrBelow } from '../files/paths.ts';
import { standingOf } from '../git/standing.ts';
import { gitProblems } from '../messages/git-problems.ts';
import { changedSinceShown, lookAgain } from '../messages/review-endings.ts';
import { headMoved } from '../messages/reviews.ts';
import type { Project } from '../project/project.ts';
import { draftGitDigest } from '../store/draft-git.ts';
import { draftHashes, draftNotes, saveDraftNotes } from '../store/drafts.ts';
import type { Store } from '../store/store.ts';

// A yes means what was shown: this content, on this branch.

/** Stands among the paths for the draft's commits. */
const COMMITS = '.git (commits)';

/** Says why a draft that was shown on `shownHead` cannot land now, if it cannot. */
export async function groundMoved({ root }: Project, shownHead: string | undefined): Promise<Text | undefined> {
  const { head, unfinished } = await standingOf(root);
  // An abort would take away what had landed.
  if (unfinished) return gitProblems.unfinished(unfinished).text;
  return shownHead !== undefined && head !== undefined && head !== shownHead ? headMoved(shownHead, head) : undefined;
}

function commitsOf(store: Store, draft: string): Record<string, string> {
  const digest = draftGitDigest(store, draft);
  return digest ? { [COMMITS]: digest } : {};
}

const hashesOf = (store: Store, draft: string) => ({ ...draftHashes(store, draft), ...commitsOf(store, draft) });

/** Notes what a command shows of a draft without asking. Call it before the draft is read, and `record` afterwards. */
export async function whatIsShown({ root, store }: Project, draft: string) {
  const seen = { files: hashesOf(store, draft), head: (await standingOf(root)).head };
  return {
    record: () => store.transactionWhenFree(() => saveDraftNotes(store, draft, { ...draftNotes(store, draft), seen })),
  };
}

/** Throws `stale` if the draft has been shown so, and has changed since, at or below `only` if that is given. */
export async function requireAsShown(project: Project, draft: string, only: readonly string[] = ['']): Promise<void> {
  const { seen } = draftNotes(project.store, draft);
  if (!seen) return;
  const now = hashesOf(project.store, draft);
  const differs = (path: string) => seen.files[path] !== now[path] && only.some((top) => isAtOrBelow(top, path));
  const unseen = Object.keys({ ...seen.files, ...now }).filter(differs);
  if (unseen.length > 0) throw new Problem('stale', changedSinceShown(draft, unseen));
  const moved = await groundMoved(project, seen.head);
  if (moved) throw new Problem('stale', lines(moved, lookAgain(draft)));
}

/** Forgets what the person has landed or discarded, which is no news to them. Call it in a transaction. */
export function forgetShown(store: Store, draft: string, changes: Changeset): void {
  const { seen, ...notes } = draftNotes(store, draft);
  if (!seen) return;
  const gone = new Set([COMMITS, ...changes.map(({ path }) => path)]);
  const files = Object.fromEntries(Object.entries(seen.files).filter(([path]) => !gone.has(path)));
  saveDraftNotes(store, draft, { ...notes, seen: { ...seen, files: { ...files, ...commitsOf(store, draft) } } });
}
