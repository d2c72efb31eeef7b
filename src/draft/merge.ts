import { bytesOf, type Entry, isFolder, sameEntry } from '../files/change.ts';
import { childOf, parentOf } from '../files/paths.ts';
import { entryIn, namesIn, statIn, type Tree } from '../files/tree.ts';
import { mergeFile } from '../git/merge-file.ts';
import type { DraftEdit } from '../store/drafts.ts';

/** An edit that does not merge with `theirs`, which lies beneath it. */
export type Conflict = DraftEdit & { readonly theirs: Entry | null };

export interface Merge {
  /** From what lies beneath now, to the merged result. A path that needs no change has none. */
  readonly edits: readonly DraftEdit[];
  /** If there are any, nothing may land. */
  readonly conflicts: readonly Conflict[];
}

/** The side that changed it, or nothing if both did in different ways. */
const changedOne = <Value>(base: Value, ours: Value, theirs: Value) =>
  theirs === base || theirs === ours ? ours : ours === base ? theirs : undefined;

/** `undefined` is a conflict. */
export async function mergeEntry(root: string, base: Entry | null, ours: Entry | null, theirs: Entry | null) {
  if (sameEntry(theirs, base) || sameEntry(theirs, ours)) return ours;
  if (sameEntry(ours, base)) return theirs;
  // Both made a folder, or it is only a folder's mode that stands against its removal.
  if (isFolder(theirs) && (isFolder(ours) || (isFolder(base) && !ours))) return base ? ours : theirs;
  if (base?.type !== 'file' || ours?.type !== 'file' || theirs?.type !== 'file') return undefined;
  const mode = changedOne(base.mode, ours.mode, theirs.mode);
  const [untouched] = [ours, theirs].filter(({ bytes }) => bytes.equals(base.bytes));
  const merged = untouched
    ? undefined
    : await mergeFile(root, { base: base.bytes, ours: ours.bytes, theirs: theirs.bytes });
  const bytes = untouched ? bytesOf(untouched === ours ? theirs : ours) : merged?.isClean && merged.bytes;
  return bytes && mode !== undefined ? ({ type: 'file', bytes, mode } as const) : undefined;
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
