import { bytesOf, type Entry, type FileChange } from './change.ts';
import { decodeText } from './encoding.ts';

/** Locates lines of the old file and those that replace them, each as a start from 0 and a count. */
export type Hunk = readonly [oldStart: number, oldCount: number, newStart: number, newCount: number];

// This avoids `^`, which also matches after a carriage return or U+2028: a line could pass for a header.
const HEADER = /(?<![^\n])@@ -(\d+),(\d+) \+(\d+),(\d+) @@/g;

/** Returns the hunks of a preview's body, or none if they cannot be taken one by one, and the file goes whole. */
export function hunksOf({ before, after }: FileChange, body: string): Hunk[] {
  const [old, next] = [bytesOf(before), bytesOf(after)].map((bytes) => bytes && decodeText(bytes));
  // Lines are cut at the byte of a line feed, which in UTF-16 is half a character.
  if (!old || !next || old.encoding !== next.encoding || old.encoding.startsWith('UTF-16')) return [];
  if (!old.mark.equals(next.mark)) return [];
  return [...body.matchAll(HEADER)].map(([, ...numbers]) => {
    const [oldLine = 0, oldCount = 0, newLine = 0, newCount = 0] = numbers.map(Number);
    return [oldLine - Math.sign(oldCount), oldCount, newLine - Math.sign(newCount), newCount];
  });
}

const linesOf = (entry: Entry | null) =>
  bytesOf(entry)
    ?.toString('latin1')
    .match(/[^\n]*\n|[^\n]+/g) ?? [];

/** Returns the old file with just these of its hunks applied. A change of mode goes with any of them. */
export function withHunks({ before, after }: FileChange, hunks: readonly Hunk[]): Entry | null {
  if (hunks.length === 0 || after?.type !== 'file') return before;
  const [old, next] = [linesOf(before), linesOf(after)];
  let [text, position] = ['', 0];
  for (const [oldStart, oldCount, newStart, newCount] of hunks) {
    text += old.slice(position, oldStart).join('') + next.slice(newStart, newStart + newCount).join('');
    position = oldStart + oldCount;
  }
  return { ...after, bytes: Buffer.from(text + old.slice(position).join(''), 'latin1') };
}
