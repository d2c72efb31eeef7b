import { type Entry, type FileChange, isFolder } from '../files/change.ts';
import { changedSpans } from '../files/diff.ts';
import { pairMoves } from '../files/moves.ts';
import { parentOf } from '../files/paths.ts';
import type { Tree } from '../files/tree.ts';
import { committedVersions } from '../git/committed.ts';
import type { DraftEdit } from '../store/drafts.ts';
import { baseOfEdit, contentOf, shedsMerged } from './persons-work.ts';

// This file finds where a draft meets the person's work that git could not bring back, or that came later.

/** Describes a command's change, as it starts from the person's version. */
export interface CommandChange extends FileChange {
  /** Holds the draft's version, which the command found. */
  readonly found: Entry | null;
  /** Holds the edit's first base, where a conflict has brought in the person's work since. */
  readonly origin?: Entry | null;
  /** Says that git may have written the file. Content alone could be a formatter's. */
  readonly isFromGit: boolean;
}

/**
 * Finds the changes that put an uncommitted file back to `HEAD`, or remove an untracked one, as `git stash`, `restore`
 * and `clean` do. Gives what each path was put back to, which is `after` itself unless the command went on to edit it.
 */
export async function revertsAmong(
  { root }: Tree,
  changes: readonly CommandChange[],
  head: string | undefined,
): Promise<Map<string, Entry | null>> {
  const isFile = ({ before, after }: FileChange) => !isFolder(before) && !isFolder(after);
  const files = (pairMoves(changes) as CommandChange[]).filter(
    (change) => isFile(change) && change.movedTo === undefined,
  );
  const paths = files.map(({ path }) => path);
  const committed = head === undefined ? undefined : await committedVersions(root, head, paths);
  const reverts = new Map<string, Entry | null>();
  for (const change of files) {
    const { path, before, after, found, origin, isFromGit } = change;
    const stored = committed?.get(path);
    const isUncommitted = stored !== undefined && contentOf(before) !== contentOf(stored);
    const edited = isUncommitted && stored && isFromGit ? baseOfEdit(stored, change, found) : undefined;
    if (isUncommitted && contentOf(after) === contentOf(stored)) reverts.set(path, after);
    else if (edited) reverts.set(path, edited);
    // On its first base, it is merged with their work again.
    else if (origin && isFromGit && (await shedsMerged(root, origin, change))) reverts.set(path, origin);
  }
  // A folder that went with such a file counts too.
  const holders = new Set([...reverts.keys()].map(parentOf));
  for (const { path, before, after } of changes.toReversed()) {
    if (!isFolder(before) || after || !holders.has(path)) continue;
    reverts.set(path, null);
    holders.add(parentOf(path));
  }
  return reverts;
}

/**
 * Finds, for each edit that changes such work, the lines of the person's file at which it does. The edits start from
 * their files as they are now, and the draft began at the time `since`.
 */
export async function undoneBy(
  root: string,
  edits: readonly DraftEdit[],
  since: number,
): Promise<Map<string, number[]>> {
  const replacing = (pairMoves(edits) as (DraftEdit & FileChange)[]).filter(
    ({ before, after, movedTo }) => !isFolder(before ?? after) && movedTo === undefined,
  );
  const paths = replacing.map(({ path }) => path);
  const revisions = ['HEAD', `HEAD@{${new Date(since).toISOString()}}`];
  const committed = await Promise.all(revisions.map((revision) => committedVersions(root, revision, paths)));
  const undone = new Map<string, number[]>();
  for (const { path, before, after, origin } of replacing) {
    const now = contentOf(before);
    const earlier = [origin, ...committed.map((versions) => versions.get(path))].flatMap((version) =>
      version === undefined || contentOf(version) === now ? [] : (contentOf(version) ?? ''),
    );
    if (earlier.length === 0) continue;
    const theirs = [...new Set(earlier)].flatMap((version) =>
      changedSpans(version, now ?? '').map(({ after }) => after),
    );
    // Two spans meet if they share a line, or the draft puts something back where the person has removed some.
    const meets = ([start, end]: readonly [number, number]) =>
      theirs.some(([from, to]) => (from === to ? start === end && start === from : start < to && from < end));
    const lines = changedSpans(now ?? '', contentOf(after) ?? '').flatMap(({ before }) =>
      meets(before) ? before[0] + 1 : [],
    );
    if (lines.length > 0) undone.set(path, lines);
  }
  return undone;
}
