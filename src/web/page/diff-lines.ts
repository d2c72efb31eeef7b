import { diffArrays } from 'diff';
import type { Preview } from '../../base/question.ts';

export interface Line {
  readonly kind: 'added' | 'removed' | 'same' | 'remark' | 'plain';
  /** Raw, and without its sign. */
  readonly text: string;
  readonly before?: number;
  readonly after?: number;
  /** The line that it replaces, or that replaces it. */
  counterpart?: string;
}

/** Groups lines into the old and the new of each change. An unchanged line is on both sides of a run of its own. */
function runsIn(lines: readonly Line[]): Record<'old' | 'next', Line[]>[] {
  let [old, next]: [Line[], Line[]] = [[], []];
  const runs = [{ old, next }];
  for (const line of lines) {
    // A remark is about the line above it.
    if (line.kind === 'added' || (line.kind === 'remark' && next.length > 0)) next.push(line);
    else if (line.kind === 'removed' || (line.kind === 'remark' && old.length > 0)) old.push(line);
    else {
      [old, next] = [[], []];
      runs.push({ old: [line], next: [line] }, { old, next });
    }
  }
  return runs;
}

/** Where as many lines come as go, each most likely replaces the one in its place. */
function pairUp(lines: readonly Line[]): void {
  for (const { old, next } of runsIn(lines.filter(({ kind }) => kind !== 'remark'))) {
    for (const [index, gone] of old.entries()) {
      const come = old.length === next.length && next[index];
      if (come && come !== gone) [gone.counterpart, come.counterpart] = [come.text, gone.text];
    }
  }
}

const LONGEST_COMPARISON_MS = 200;

/** Indentation and the width of a gap do not count. A gap that comes or goes within a line does. */
const squeezed = ({ text }: Line) => text.replace(/[ \t\r]+/g, ' ').replace(/^ | $/g, '');

/** A hunk in which a line that differs only in its spacing is unchanged. If that leaves no change, only `remark`. */
function withoutSpacing(lines: Line[], remark: string): Line[] {
  const [old, next] = [lines.filter((line) => line.before), lines.filter((line) => line.after)];
  const parts = diffArrays(old.map(squeezed), next.map(squeezed), { timeout: LONGEST_COMPARISON_MS });
  const left = parts?.flatMap(({ added, removed, count }): Line[] => {
    const gone = added ? [] : old.splice(0, count);
    if (removed) return gone.map(({ text, before }) => ({ kind: 'removed', text, before }));
    const kind = added ? 'added' : 'same';
    return next.splice(0, count).map(({ text, after }, index) => ({ kind, text, after, before: gone[index]?.before }));
  });
  return left?.every(({ kind }) => kind === 'same') ? [{ kind: 'remark', text: remark }] : (left ?? lines);
}

export interface Hunk {
  /** The `@@` line. What is no diff has none. */
  readonly header?: string;
  lines: Line[];
}

/** With `spacingRemark`, changes of spacing are hidden. The hunks stay the same in number, as ticks go by that. */
export function hunksIn({ kind, body }: Preview, spacingRemark?: string): Hunk[] {
  if (body === '') return [];
  if (kind !== 'diff') return [{ lines: body.split('\n').map((text) => ({ kind: 'plain', text })) }];
  const hunks: Hunk[] = [{ lines: [] }];
  let [before, after] = [1, 1];
  const lineOf = (raw: string): Line => {
    const text = raw.slice(1);
    if (raw.startsWith('+')) return { kind: 'added', text, after: after++ };
    if (raw.startsWith('-')) return { kind: 'removed', text, before: before++ };
    if (raw.startsWith(' ')) return { kind: 'same', text, before: before++, after: after++ };
    return { kind: 'remark', text: raw };
  };
  for (const raw of body.split('\n')) {
    const header = /^@@ -(\d+)\S* \+(\d+)/.exec(raw);
    if (header) {
      [before, after] = [Number(header[1]), Number(header[2])];
      hunks.push({ header: raw, lines: [] });
    } else hunks.at(-1)?.lines.push(lineOf(raw));
  }
  for (const hunk of hunks) {
    if (spacingRemark && hunk.header) hunk.lines = withoutSpacing(hunk.lines, spacingRemark);
    pairUp(hunk.lines);
  }
  return hunks.filter(({ lines }) => lines.length > 0);
}

/** One line, or the old and the new side by side. */
export type Row = readonly (Line | undefined)[];

export function sideBySide(lines: readonly Line[]): Row[] {
  return runsIn(lines).flatMap(({ old, next }) =>
    Array.from({ length: Math.max(old.length, next.length) }, (_, index) => [old[index], next[index]]),
  );
}

/** The unchanged lines between two hunks, or between one and the start or end of the file, whose new text is given. */
export function linesBetween(above: Hunk | undefined, below: Hunk | undefined, file: readonly string[]): Line[] {
  const lastOf = (side: 'before' | 'after') => above?.lines.findLast((line) => line[side])?.[side] ?? 0;
  const [before, after] = [lastOf('before'), lastOf('after')];
  const end = below ? (below.lines.find((line) => line.after)?.after ?? 1) - 1 : file.length;
  return file
    .slice(after, end)
    .map((text, index) => ({ kind: 'same', text, before: before + index + 1, after: after + index + 1 }));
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
