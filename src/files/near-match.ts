/** Shows the first line of an edit's text that differs from the place in the file that is most like it. */
export interface NearMatch {
  /** Counts from 1. */
  readonly line: number;
  readonly found: string;
  readonly wanted: string;
  readonly difference: 'spacing' | 'spelling' | 'text';
}

const LEAST_SHARED = 6;
// This many are enough to find a place by. More could take very long in a repetitive file.
const MOST_SHARED = 1000;
const MOST_QUOTED = 200;

const squeezed = (text: string) => text.replace(/\s+/g, '');
const lineCount = (text: string) => text.split('\n').length;

/** Returns the greatest length up to `most` for which `holds` does. */
function longest(most: number, holds: (length: number) => boolean): number {
  let [low, high] = [0, Math.min(most, MOST_SHARED)];
  while (low < high) {
    const middle = Math.ceil((low + high) / 2);
    if (holds(middle)) low = middle;
    else high = middle - 1;
  }
  return low;
}

/** Returns the index in `text` of what stands at `index` once it is squeezed. */
function unsqueezed(text: string, index: number): number {
  let left = index;
  for (const word of text.matchAll(/\S+/g)) {
    if (left < word[0].length) return word.index + left;
    left -= word[0].length;
  }
  return text.length;
}

/** Finds a place in each that corresponds: where the longest start or end of `wanted` stands, spacing apart. */
function anchor(text: string, wanted: string): [inText: number, inWanted: number] | undefined {
  const [haystack, needle] = [squeezed(text), squeezed(wanted)];
  const head = longest(needle.length, (length) => haystack.includes(needle.slice(0, length)));
  const tail = longest(needle.length, (length) => haystack.includes(needle.slice(-length)));
  const [start, length] = head >= tail ? [0, head] : [needle.length - tail, tail];
  if (length === 0 || length < Math.min(LEAST_SHARED, needle.length / 2)) return undefined;
  return [unsqueezed(text, haystack.indexOf(needle.slice(start, start + length))), unsqueezed(wanted, start)];
}

function differenceOf(found: string, wanted: string): NearMatch['difference'] {
  if (squeezed(wanted) !== '' && squeezed(found).includes(squeezed(wanted))) return 'spacing';
  return wanted.trim() !== '' && found.normalize('NFKC').includes(wanted.normalize('NFKC')) ? 'spelling' : 'text';
}

function around(line: string, column: number): string {
  if (line.length <= MOST_QUOTED) return line;
  const start = Math.max(0, column - MOST_QUOTED / 2);
  const end = start + MOST_QUOTED;
  return (start > 0 ? '…' : '') + line.slice(start, end) + (end < line.length ? '…' : '');
}

/** Finds the nearest place to a `wanted` that `text` lacks. Both end their lines in LF. */
export function nearMatch(text: string, wanted: string): NearMatch | undefined {
  const [inText, inWanted] = anchor(text, wanted) ?? [];
  if (inText === undefined) return undefined;
  const first = lineCount(text.slice(0, inText)) - lineCount(wanted.slice(0, inWanted));
  const [lines, wantedLines] = [text.split('\n'), wanted.split('\n')];
  for (const [index, part] of wantedLines.entries()) {
    const found = lines[first + index];
    if (found === undefined) continue;
    // The text may start and end in the middle of a line.
    const framed = (index > 0 ? '\n' : '') + part + (index < wantedLines.length - 1 ? '\n' : '');
    if (`\n${found}\n`.includes(framed)) continue;
    const shared = longest(part.length, (length) => found.includes(part.slice(0, length)));
    return {
      line: first + index + 1,
      found: around(found, found.indexOf(part.slice(0, shared)) + shared),
      wanted: around(part, shared),
      difference: differenceOf(found, part),
    };
  }
  return undefined;
}
