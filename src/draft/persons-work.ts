import { bytesOf, type Entry, type FileChange } from '../files/change.ts';
import { changedSpans } from '../files/diff.ts';
import { mergeFile } from '../git/merge-file.ts';

// This file tells, line by line, whether a version of a file holds the person's uncommitted work.

/** Returns a file's bytes or a link's target, as git has them. A checkout may have other line endings. */
export const contentOf = (entry: Entry | Buffer | null) =>
  (Buffer.isBuffer(entry) ? entry : entry?.type === 'symlink' ? Buffer.from(entry.target) : bytesOf(entry))
    ?.toString('latin1')
    .replaceAll('\r\n', '\n');

/** Counts the lines that are removed and added between two texts. */
const distance = (from: string, to: string) =>
  changedSpans(from, to).reduce((sum, { before, after }) => sum + before[1] - before[0] + after[1] - after[0], 0);

/** Tests whether the way from one text to another makes every change that the way to `middle` does. */
const leadsThrough = (from: string, middle: string, to: string) =>
  distance(from, to) === distance(from, middle) + distance(middle, to);

/** Tests whether `file` has the work that makes `committed` into `theirs`. */
export function holdsTheirs(committed: Entry | null, theirs: Entry, file: Entry | null): boolean {
  const [base = '', work, text] = [committed, theirs, file].map(contentOf);
  return work !== undefined && text !== undefined && leadsThrough(base, work, text);
}

/** Tests whether `file` is `committed` with other edits, and with no trace of that work: not edited, nor moved. */
function lacksTheirs(committed: Buffer, theirs: Entry, file: Entry | null): boolean {
  const [base = '', work = '', text] = [committed, theirs, file].map(contentOf);
  if (text === undefined || !leadsThrough(work, base, text)) return false;
  const hunksTo = (version: string) => {
    const lines = version.split('\n').map((line) => line.trim());
    return changedSpans(base, version).map(({ before, after }) => ({ before, added: lines.slice(...after) }));
  };
  const own = hunksTo(text);
  const ownLines = new Set(own.flatMap(({ added }) => added));
  return hunksTo(work).every(
    ({ before: [start, end], added }) =>
      !own.some(({ before: [from, to] }) => from <= end && start <= to) &&
      !(added.some(Boolean) && added.every((line) => !line || ownLines.has(line))),
  );
}

/** Tests whether `after` lacks work of the person's that a conflict has brought in since `origin`. */
export async function shedsMerged(root: string, origin: Entry, { before, after }: FileChange): Promise<boolean> {
  const [base, ours, theirs] = [origin, after, before].map(bytesOf);
  if (!base || !ours || !theirs) return false;
  return !(await mergeFile(root, { base, ours, theirs }, ['--ours']))?.bytes.equals(ours);
}

/**
 * Gives the committed version as it is checked out, if a command that `found` the person's work in a text file has put
 * that back and then edited it.
 */
export function baseOfEdit(committed: Buffer, { before, after }: FileChange, found: Entry | null): Entry | undefined {
  // Whose a change of mode is, cannot be told.
  if (before?.type !== 'file' || after?.type !== 'file' || before.mode !== after.mode) return undefined;
  if (committed.includes(0) || !lacksTheirs(committed, before, after) || lacksTheirs(committed, before, found))
    return undefined;
  const isConverted = after.bytes.includes('\r\n') && !committed.includes('\r\n');
  const converted = Buffer.from(committed.toString('latin1').replaceAll('\n', '\r\n'), 'latin1');
  return { ...after, bytes: isConverted ? converted : committed };
}
