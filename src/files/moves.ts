import { type FileChange, sameEntry } from './change.ts';

/** A file that went away and came back elsewhere with the same bytes was moved, which costs no lines. */
export function pairMoves(changes: readonly FileChange[]): FileChange[] {
  const goneBySize = new Map<number, FileChange[]>();
  for (const change of changes) {
    if (change.before?.type !== 'file' || change.after || change.before.bytes.length === 0) continue;
    const sameSize = goneBySize.get(change.before.bytes.length) ?? [];
    goneBySize.set(change.before.bytes.length, sameSize);
    sameSize.push(change);
  }
  const ends = new Map<string, Pick<FileChange, 'movedFrom' | 'movedTo'>>();
  for (const { path, before, after } of changes) {
    if (before || after?.type !== 'file') continue;
    const source = goneBySize.get(after.bytes.length)?.find((at) => !ends.has(at.path) && sameEntry(at.before, after));
    if (source) ends.set(source.path, { movedTo: path }).set(path, { movedFrom: source.path });
  }
  return changes.map((change) => ({ ...change, ...ends.get(change.path) }));
}
