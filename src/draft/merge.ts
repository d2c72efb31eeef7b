import { type Entry, isFolder, sameEntry } from '../files/change.ts';
import { childOf, parentOf } from '../files/paths.ts';
import { entryIn, namesIn, statIn, type Tree } from '../files/tree.ts';
import { mergeEntry } from '../git/merge-file.ts';
import type { DraftEdit } from '../store/drafts.ts';

/** Describes an edit that does not merge with `theirs`, which lies beneath it. */
export type Conflict = DraftEdit & { readonly theirs: Entry | null };

export interface Merge {
  /** Lists the edits from what lies beneath now to the merged result. A path that needs no change has none. */
  readonly edits: readonly DraftEdit[];
  /** Lists what does not merge. While there is any, nothing may land. */
  readonly conflicts: readonly Conflict[];
}

/** Merges a draft's edits, parents first, three ways with what lies beneath it now. It changes nothing. */
export async function mergeOnto(beneath: Tree, drafted: readonly DraftEdit[]): Promise<Merge> {
  const merged = new Map<string, DraftEdit>();
  const conflicts: Conflict[] = [];
  const isFolderNow = (path: string): boolean =>
    path === '' || (isFolderNow(parentOf(path)) && statIn(beneath, path)?.isDirectory() === true);
  const hasRoom = (folder: string): boolean => {
    if (folder === '' || isFolder(merged.get(folder)?.after ?? null)) return true;
    return (
      hasRoom(parentOf(folder)) && (isFolderNow(folder) || !isFolderNow(parentOf(folder)) || !statIn(beneath, folder))
    );
  };

  for (const edit of drafted) {
    const { path, before, after, origin = before } = edit;
    const theirs = isFolderNow(parentOf(path)) ? entryIn(beneath, path) : null;
    const result = await mergeEntry(beneath.root, before, after, theirs);
    if (result === undefined || (result && !hasRoom(parentOf(path)))) conflicts.push({ ...edit, theirs });
    else if (!sameEntry(result, theirs)) {
      const wasMerged = edit.merged || !sameEntry(result, after) || undefined;
      const since = { merged: wasMerged, origin: sameEntry(origin, theirs) ? undefined : origin };
      merged.set(path, { ...edit, ...since, before: theirs, after: result, conflict: undefined, reverted: undefined });
    }
  }

  // A folder that has gained a file stays. One that was to become a file cannot.
  for (const edit of [...merged.values()].reverse()) {
    if (!isFolder(edit.before) || isFolder(edit.after)) continue;
    if (namesIn(beneath, edit.path).every((name) => merged.get(childOf(edit.path, name))?.after === null)) continue;
    merged.delete(edit.path);
    if (edit.after) conflicts.push({ ...edit, theirs: edit.before });
  }
  return { edits: [...merged.values()], conflicts };
}
