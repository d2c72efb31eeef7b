import { bytesOf, type Entry, type FileChange, isFolder } from '../files/change.ts';
import { changedSpans } from '../files/diff.ts';
import { pairMoves } from '../files/moves.ts';
import { parentOf } from '../files/paths.ts';
import type { Tree } from '../files/tree.ts';
import { committedVersions } from '../git/committed.ts';
import type { DraftEdit } from '../store/drafts.ts';

// This file finds where a draft meets the person's work that git could not bring back, or that came later.

/** Returns a file's bytes or a link's target, as git has them. A checkout may have other line endings. */
export const contentOf = (entry: Entry | Buffer | null) =>
  (Buffer.isBuffer(entry) ? entry : entry?.type === 'symlink' ? Buffer.from(entry.target) : bytesOf(entry))
    ?.toString('latin1')
    .replaceAll('\r\n', '\n');

/**
 * Finds the changes that merely put an uncommitted file back to `HEAD`, or remove an untracked one, as `git stash`,
 * `restore` and `clean` do. Each change starts from the person's version.
 */
export async function revertsAmong(
  { root }: Tree,
  changes: readonly FileChange[],
  head = 'HEAD',
): Promise<Set<string>> {
  const isFile = ({ before, after }: FileChange) => !isFolder(before) && !isFolder(after);
  const files = pairMoves(changes).filter((change) => isFile(change) && change.movedTo === undefined);
  const committed = await committedVersions(
    root,
    head,
    files.map(({ path }) => path),
  );
  const isRevert = ({ path, before, after }: FileChange) => {
    const stored = committed.get(path);
    return stored !== undefined && contentOf(after) === contentOf(stored) && contentOf(before) !== contentOf(stored);
  };
  const reverts = new Set(files.filter(isRevert).map(({ path }) => path));
  // A folder that went with such a file counts too.
  const holders = new Set([...reverts].map(parentOf));
  for (const { path, before, after } of changes.toReversed()) {
    if (!isFolder(before) || after || !holders.has(path)) continue;
    reverts.add(path);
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
