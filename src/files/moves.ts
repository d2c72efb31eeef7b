import { bytesOf, type Entry, type FileChange, sameEntry } from './change.ts';
import { nameOf } from './paths.ts';

// With more removed files than this, only those of the same name are compared.
const MOST_COMPARED = 50;

/** Marks a file that went away and came back elsewhere with the same bytes as moved, which costs no lines. */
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

export const linesOf = (entry: Entry | null) => new Set(bytesOf(entry)?.toString('latin1').match(/\S.*/g));

/** Marks a file that went away, and is more than half of a new one, as moved and edited. Reviews use it. */
export function pairEditedMoves(changes: readonly FileChange[]): FileChange[] {
  const paired = pairMoves(changes);
  const gone = paired.filter(({ before, after, movedTo }) => before?.type === 'file' && !after && !movedTo);
  const sources = new Map(gone.map((change) => [change, linesOf(change.before)]));
  for (const change of paired.filter(
    ({ before, after, movedFrom }) => !before && after?.type === 'file' && !movedFrom,
  )) {
    const lines = [...linesOf(gone.length > 0 ? change.after : null)];
    const [source] =
      [...sources].find(
        ([{ path }, old]) =>
          (gone.length <= MOST_COMPARED || nameOf(path) === nameOf(change.path)) &&
          2 * lines.filter((line) => old.has(line)).length > Math.max(lines.length, old.size),
      ) ?? [];
    if (!source) continue;
    sources.delete(source);
    Object.assign(source, { movedTo: change.path });
    Object.assign(change, { movedFrom: source.path });
  }
  return paired;
}
