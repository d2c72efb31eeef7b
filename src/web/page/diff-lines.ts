import type { Preview } from '../../base/question.ts';

export interface Line {
  readonly kind: 'added' | 'removed' | 'same' | 'hunk' | 'remark' | 'plain';
  /** Raw, and without its sign. */
  readonly text: string;
  readonly before?: number;
  readonly after?: number;
  /** The line that it replaces, or that replaces it. */
  counterpart?: string;
}

/** Where as many lines come as go, each most likely replaces the one in its place. */
function pairUp(lines: readonly Line[]): void {
  const endOfRun = (start: number, kind: Line['kind']) => {
    let end = start;
    while (lines[end]?.kind === kind) end++;
    return end;
  };
  for (let start = 0; start < lines.length; ) {
    const middle = endOfRun(start, 'removed');
    const end = endOfRun(middle, 'added');
    const count = middle - start === end - middle ? middle - start : 0;
    for (let offset = 0; offset < count; offset++) {
      const [old, next] = [lines[start + offset], lines[middle + offset]];
      if (old && next) [old.counterpart, next.counterpart] = [next.text, old.text];
    }
    start = Math.max(end, start + 1);
  }
}

export function linesOf({ kind, body }: Preview): Line[] {
  const raw = body === '' ? [] : body.split('\n');
  if (kind !== 'diff') return raw.map((text) => ({ kind: 'plain', text }));
  let [before, after] = [1, 1];
  const lines = raw.map((line): Line => {
    const text = line.slice(1);
    if (line.startsWith('+')) return { kind: 'added', text, after: after++ };
    if (line.startsWith('-')) return { kind: 'removed', text, before: before++ };
    if (line.startsWith(' ')) return { kind: 'same', text, before: before++, after: after++ };
    const hunk = /^@@ -(\d+)\S* \+(\d+)/.exec(line);
    if (hunk) [before, after] = [Number(hunk[1]), Number(hunk[2])];
    return { kind: hunk ? 'hunk' : 'remark', text: line };
  });
  pairUp(lines);
  return lines;
}

/** A line in three parts, of which the middle differs from its counterpart. Nothing, if they share too little. */
export function splitAtChange(text: string, counterpart: string): [string, string, string] | undefined {
  const wordsOf = (line: string) => line.match(/\w+|./gsu) ?? [];
  const [own, other] = [wordsOf(text), wordsOf(counterpart)];
  const shorter = Math.min(own.length, other.length);
  let [head, tail] = [0, 0];
  while (head < shorter && own[head] === other[head]) head++;
  while (head + tail < shorter && own.at(-1 - tail) === other.at(-1 - tail)) tail++;
  const [start, end] = [own.slice(0, head).join(''), own.slice(own.length - tail).join('')];
  if ((start + end).trim().length < 3) return undefined;
  return [start, own.slice(head, own.length - tail).join(''), end];
}
