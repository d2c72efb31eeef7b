import type { Text } from '../base/text.ts';
import type { Changeset } from '../files/change.ts';
import { hasConflictMarkers } from '../git/merge.ts';
import { changesBetween } from '../git/raw-diff.ts';
import { isAncestor, type Repository } from '../git/repository.ts';
import { draftProblems } from '../messages/git-drafts.ts';
import * as say from '../messages/git-merge.ts';
import { gitProblems } from '../messages/git-problems.ts';
import type { DraftMerge } from '../store/git-state.ts';

// What a merge that a draft holds adds to the draft's commit.

export const filesOf = ({ files }: DraftMerge, kind: DraftMerge['files'][number]['written']) =>
  files.filter(({ written }) => written === kind).map(({ path }) => path);

/** Throws unless a commit of `edits` on `base` would be that merge, resolved. */
export async function requireFinishable(repository: Repository, merge: DraftMerge, base: string, edits: Changeset) {
  const marked = edits.filter(({ path, after }) => merge.conflicts.includes(path) && hasConflictMarkers(after));
  if (marked.length > 0) throw gitProblems.markersLeft(marked.map(({ path }) => path));
  // Later commits are merged with the draft's files, but there is nothing to merge them with in the others.
  const outsideDraft = new Set(storedBy(repository, merge, []).map(({ fromTop }) => fromTop));
  const since = await changesBetween(repository, merge.ours, base);
  if (!(await isAncestor(repository, merge.ours, base)) || since.some(({ fromTop }) => outsideDraft.has(fromTop)))
    throw draftProblems.mergeElsewhere(merge.ref);
}

/** What the commit takes from git's own merge. That also makes a file tracked which came in though git ignores it. */
export function storedBy({ prefix }: Repository, { files }: DraftMerge, edits: Changeset) {
  const drafted = new Set(edits.map(({ path }) => path));
  return files
    .filter(({ path, written }) => written !== 'draft' || drafted.has(path))
    .map(({ path, after }) => ({ fromTop: prefix + path, after }));
}

export function risksOfMerge(merge: DraftMerge, edits: Changeset): Text[] {
  const drafted = new Set([...edits.map(({ path }) => path), ...merge.conflicts]);
  const undone = filesOf(merge, 'draft').filter((path) => !drafted.has(path));
  const about = (paths: readonly string[], risk: (some: readonly string[]) => Text) =>
    paths.length > 0 ? [risk(paths)] : [];
  return [
    say.riskFinishesMerge(merge.ref, merge.conflicts),
    ...about(undone, say.riskUndoesMerged),
    ...about(filesOf(merge, 'landing'), say.riskUnseenInMerge),
    ...about(filesOf(merge, 'never'), say.riskLeftAlone),
  ];
}
