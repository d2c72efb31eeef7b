import { type Changeset, type FileChange, sameEntry } from '../files/change.ts';
import { pairMoves } from '../files/moves.ts';
import { changesetOf } from '../git/blobs.ts';
import { type Overlay, overlayOf } from '../git/overlay.ts';
import { changesBetween } from '../git/raw-diff.ts';
import { filtersOf, type Repository } from '../git/repository.ts';
import { type SnapshotContents, withSnapshot } from '../git/snapshot.ts';
import { gitProblems } from '../messages/git-problems.ts';
import { mergeEntry } from './merge.ts';

type Stored = NonNullable<SnapshotContents['stored']>;

/** A draft is a change to the person's files, and those may differ from the commit that it is to go on. */
export interface CommitContent {
  /** The draft's own change, moved onto that commit. */
  readonly overlay: Overlay;
  /** From a merge. The overlay goes on top of these. */
  readonly stored: Stored;
  readonly paths: readonly string[];
  /** Files where the draft's change cannot be told apart from that difference, and go in whole. From the commit's. */
  readonly entangled: Changeset;
  /** Names the difference that they bring along, for each of them. */
  readonly differences: Changeset;
  /** Ignored, or in a nested repository. */
  readonly skipped: readonly string[];
}

/** `overlay` against `base`, both as git stores them. */
function compared(repository: Repository, base: string, overlay: Overlay, stored?: Stored) {
  return withSnapshot(repository, { base, overlay, stored }, async ({ tree, options, skipped }) => {
    const raw = await changesBetween(repository, base, tree, options);
    const changes = await changesetOf(
      repository,
      raw.filter(({ fromTop }) => overlay.has(fromTop.slice(repository.prefix.length))),
      options,
    );
    return { skipped, changes: new Map(changes.map((change) => [change.path, change])) };
  });
}

/** What a commit of `edits` on `base` holds. It changes nothing. */
export async function commitContent(
  repository: Repository,
  base: string,
  edits: Changeset,
  stored: Stored = [],
): Promise<CommitContent> {
  const drafted = overlayOf(edits);
  const [filtered] = await filtersOf(repository, [...drafted.keys()]);
  if (filtered) throw gitProblems.filtered(...filtered);
  const uncommitted = await compared(repository, base, overlayOf(edits, 'before'));
  const { changes, skipped } = await compared(repository, base, drafted, stored);

  const entangled: FileChange[] = [];
  const differences: FileChange[] = [];
  const movedTo = new Map(pairMoves(edits).map((change) => [change.path, change.movedTo]));
  for (const [path, difference] of uncommitted.changes) {
    const whole = changes.get(path);
    if (!whole && movedTo.get(path) === undefined) continue;
    const committed = difference.before;
    const after = whole && (await mergeEntry(repository.root, difference.after, whole.after, committed));
    if (after === undefined) {
      // A move shows no content, so its destination is where the difference would go unseen.
      const shown = changes.get(movedTo.get(path) ?? path);
      if (shown) entangled.push({ ...shown, before: committed });
      differences.push(difference);
    } else if (sameEntry(after, committed)) changes.delete(path);
    else changes.set(path, { path, before: committed, after });
  }
  // Where the draft ends up as the commit has it, the merge's own version must not come back.
  const isSettled = (path: string) => drafted.has(path) && !changes.has(path);
  const kept = stored.filter(({ fromTop }) => !isSettled(fromTop.slice(repository.prefix.length)));
  return {
    overlay: overlayOf([...changes.values()]),
    stored: kept,
    paths: [...changes.keys()],
    entangled,
    differences,
    skipped,
  };
}
