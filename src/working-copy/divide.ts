import { Problem } from '../base/problem.ts';
import { type Changeset, type FileChange, isFolder } from '../files/change.ts';
import { pairMoves } from '../files/moves.ts';
import { childOf, nameOf, parentOf } from '../files/paths.ts';
import { namesIn } from '../files/tree.ts';
import { ifReadable, outermost } from '../files/walk.ts';
import * as say from '../messages/working-copy.ts';
import type { WorkingCopy } from './working-copy.ts';

/** Holds a command's changes, divided into those that can be applied and those that cannot. */
export interface Division {
  readonly changes: Changeset;
  readonly refused: ReadonlyMap<string, Problem>;
}

/** Settles folders: one goes only if all that it holds goes, and is new only if nothing else would make it. */
function withFoldersSettled(copy: WorkingCopy, changes: Changeset, refused: Map<string, Problem>): FileChange[] {
  const { view, ledger } = copy;
  const kept = new Map<string, FileChange>();
  const hasChange = new Set<string>();
  for (const change of changes.toReversed()) {
    const { path, before, after } = change;
    if (isFolder(before) && !isFolder(after)) {
      const names = ifReadable(() => namesIn(view.tree, path)) ?? [];
      const isEmptied = names.every((name) => kept.get(childOf(path, name))?.after === null);
      if (!isEmptied && after) refused.set(path, new Problem('not_a_file', say.cannotReplace(path)));
      if (!isEmptied) continue;
    }
    if (!before && after?.type === 'folder' && ledger.touched.namesIn(path).length > 0) {
      if (hasChange.has(path)) hasChange.add(parentOf(path));
      if ([0o755, 0o775].includes(after.mode) || !hasChange.has(path)) continue;
    }
    kept.set(path, change);
    hasChange.add(parentOf(path));
  }
  return [...kept.values()].reverse();
}

/**
 * Takes out of `all` what `refusalOf` objects to, and whatever cannot be applied without that: the other end of a
 * move, and what lies in a refused folder.
 */
export function divide(
  copy: WorkingCopy,
  all: Changeset,
  refusalOf: (change: FileChange, all: Changeset) => Problem | undefined,
): Division {
  const refused = new Map<string, Problem>();
  const changes = pairMoves(withFoldersSettled(copy, all, refused));
  for (const change of changes) {
    const refusal = refusalOf(change, changes);
    if (refusal) refused.set(change.path, refusal);
  }
  if (refused.size === 0) return { changes, refused };

  const folders = new Set(changes.flatMap(({ path, before }) => (refused.has(path) && !isFolder(before) ? path : [])));
  for (const { path, after } of changes) {
    const folder = after && !refused.has(path) && outermost(parentOf(path), (at) => folders.has(at));
    if (folder) refused.set(path, new Problem(refused.get(folder)?.code ?? 'not_allowed', say.goesWith(path, folder)));
  }
  // A file that was moved and changed has only its name to show for it.
  const arrivals = new Map(
    changes.flatMap(({ path, before }) => (!before && refused.has(path) ? [[nameOf(path), path]] : [])),
  );
  for (const { path, after, movedFrom, movedTo } of changes) {
    const other = movedFrom ?? movedTo ?? (after ? undefined : arrivals.get(nameOf(path)));
    const cause = other === undefined || refused.has(path) ? undefined : refused.get(other);
    if (cause && other) refused.set(path, new Problem(cause.code, say.goesWith(path, other)));
  }
  const rest = all.filter(({ path }) => !refused.has(path));
  return { changes: pairMoves(withFoldersSettled(copy, rest, refused)), refused };
}
