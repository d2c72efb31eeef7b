import { diffArrays } from 'diff';
import type { Preview } from '../base/question.ts';
import { listOf, type Text } from '../base/text.ts';
import * as say from '../messages/changes.ts';
import { noteShownAs } from '../messages/files.ts';
import { bytesOf, type Changeset, type FileChange, kindOf } from './change.ts';
import { type Decoded, decodeText } from './encoding.ts';
import { foldingOf } from './folding.ts';
import { nameOf, parentOf } from './paths.ts';

const CONTEXT = 3;
// Past either limit, the part that differs is taken as replaced whole: never fewer lines than really changed.
const EFFORT = { timeout: 1000, maxEditLength: 2000 };

interface DiffRun {
  readonly sign: ' ' | '+' | '-';
  readonly lines: readonly string[];
}

const linesOf = (text: string) => text.match(/[^\n]*\n|[^\n]+/g) ?? [];

function compare(oldText: string, newText: string): DiffRun[] {
  const [a, b] = [linesOf(oldText), linesOf(newText)];
  const shorter = Math.min(a.length, b.length);
  let [head, tail] = [0, 0];
  while (head < shorter && a[head] === b[head]) head++;
  while (head + tail < shorter && a.at(-1 - tail) === b.at(-1 - tail)) tail++;
  const [removed, added] = [a.slice(head, a.length - tail), b.slice(head, b.length - tail)];
  const parts = removed.length > 0 && added.length > 0 ? diffArrays(removed, added, EFFORT) : undefined;
  const middle: DiffRun[] = parts?.map((part) => ({
    sign: part.added ? '+' : part.removed ? '-' : ' ',
    lines: part.value,
  })) ?? [
    { sign: '-', lines: removed },
    { sign: '+', lines: added },
  ];
  const runs: DiffRun[] = [
    { sign: ' ', lines: a.slice(0, head) },
    ...middle,
    { sign: ' ', lines: a.slice(a.length - tail) },
  ];
  return runs.filter(({ lines }) => lines.length > 0);
}

type Span = readonly [start: number, end: number];

/** Returns each stretch of lines that differs, counted from 0 in either text. */
export function changedSpans(oldText: string, newText: string): { before: Span; after: Span }[] {
  const spans: { before: Span; after: Span }[] = [];
  let [oldLine, newLine, isOpen] = [0, 0, false];
  for (const { sign, lines } of compare(oldText, newText)) {
    const [oldStart, newStart] = [oldLine, newLine];
    if (sign !== '+') oldLine += lines.length;
    if (sign !== '-') newLine += lines.length;
    const open = isOpen && sign !== ' ' ? spans.pop() : undefined;
    isOpen = sign !== ' ';
    if (isOpen)
      spans.push({ before: [open?.before[0] ?? oldStart, oldLine], after: [open?.after[0] ?? newStart, newLine] });
  }
  return spans;
}

const total = (runs: readonly DiffRun[], sign: DiffRun['sign']) =>
  runs.reduce((sum, run) => sum + (run.sign === sign ? run.lines.length : 0), 0);

function unified(runs: readonly DiffRun[]): string {
  const hunks: string[] = [];
  let open: DiffRun[] = [];
  let [oldLine, newLine] = [1, 1];
  const closeHunk = () => {
    const [oldCount, newCount] = [total(open, ' ') + total(open, '-'), total(open, ' ') + total(open, '+')];
    const range = (start: number, count: number) => `${count === 0 ? start - 1 : start},${count}`;
    const spell = (sign: string, line: string) =>
      sign + (line.endsWith('\n') ? line : `${line}\n\\ No newline at end of file\n`);
    const body = open.map(({ sign, lines }) => lines.map((line) => spell(sign, line)).join('')).join('');
    if (open.length > 0) hunks.push(`@@ -${range(oldLine, oldCount)} +${range(newLine, newCount)} @@\n${body}`);
    oldLine += oldCount;
    newLine += newCount;
    open = [];
  };
  for (const [index, run] of runs.entries()) {
    const trailing = index === 0 ? 0 : CONTEXT;
    const leading = index === runs.length - 1 ? 0 : CONTEXT;
    const skipped = run.sign === ' ' ? run.lines.length - trailing - leading : 0;
    if (skipped <= 0) {
      open.push(run);
      continue;
    }
    if (trailing > 0) open.push({ sign: ' ', lines: run.lines.slice(0, trailing) });
    closeHunk();
    oldLine += skipped;
    newLine += skipped;
    if (leading > 0) open.push({ sign: ' ', lines: run.lines.slice(-leading) });
  }
  closeHunk();
  return hunks.join('').replace(/\n$/, '');
}

/** Decodes both sides alike. Two guesses can differ, and lines that nobody touched would then seem changed. */
function decodeSides(before: Buffer | undefined, after: Buffer | undefined, written?: string) {
  const follow = (bytes: Buffer | undefined, encoding: string | undefined) => {
    const own = bytes && decodeText(bytes);
    const follows = bytes && own?.guessed && encoding && !encoding.startsWith('UTF') && !own.encoding.startsWith('UTF');
    return (follows && decodeText(bytes, encoding)) || own;
  };
  const old = follow(before, written);
  return [old, follow(after, written ?? old?.encoding)] as const;
}

/** Counts the lines added and removed. Binary content is counted too, or one NUL byte would lift the budget. */
export function countLines(before: Buffer | undefined, after: Buffer | undefined): { added: number; removed: number } {
  const [old, next] = decodeSides(before, after);
  const runs = compare(old?.text ?? before?.toString('latin1') ?? '', next?.text ?? after?.toString('latin1') ?? '');
  return { added: total(runs, '+'), removed: total(runs, '-') };
}

function notesOn({ before, after, movedFrom }: FileChange, old: Decoded | undefined, next: Decoded | undefined) {
  const [oldMode, newMode] = [before, after].map((entry) =>
    entry && 'mode' in entry ? entry.mode.toString(8) : undefined,
  );
  const [oldBytes, newBytes] = [bytesOf(before), bytesOf(after)];
  const [oldForm, newForm] = [old, next].map((text) => text && text.encoding + (text.mark.length > 0 ? ' (BOM)' : ''));
  const shown = next ?? old;
  const notes: (Text | false | undefined | null | '')[] = [
    movedFrom !== undefined && say.noteMoved(movedFrom),
    after &&
      after.type !== before?.type &&
      after.type !== 'symlink' &&
      (after.type === 'folder' ? say.noteNewFolder : say.noteNew),
    before && after?.type !== before.type && (before.type === 'folder' ? say.noteDeletedFolder : say.noteDeleted),
    after?.type === 'symlink' && say.noteLink(after.target),
    oldMode && newMode && oldMode !== newMode && say.noteMode(oldMode, newMode),
    ((oldBytes && !old) || (newBytes && !next)) && say.noteBinary(oldBytes?.length ?? 0, newBytes?.length ?? 0),
    oldForm && newForm && oldForm !== newForm && say.noteEncoding(oldForm, newForm),
    shown && shown.encoding !== 'UTF-8' && shown.mark.length === 0 && noteShownAs(shown.encoding),
  ];
  return notes.filter((note): note is Text => Boolean(note));
}

function previewOf(change: FileChange): Preview {
  const [oldBytes, newBytes] = [bytesOf(change.before), bytesOf(change.after)];
  const [old, next] = decodeSides(oldBytes, newBytes, change.encoding);
  // Bytes that pass for binary may still run as code, so they are shown if they are mostly text.
  const disguised = newBytes && !next && newBytes.length < 100_000 ? newBytes.toString() : '';
  let texts = [old?.text ?? '', next?.text ?? (disguised.includes('\uFFFD') ? '' : disguised)];
  // CRLF throughout is the file's habit, and no part of the change.
  if (!texts.some((text) => /(?<!\r)\n/.test(text))) texts = texts.map((text) => text.replaceAll('\r\n', '\n'));
  const runs = compare(texts[0] ?? '', texts[1] ?? '');
  const notes = notesOn(change, old, next);
  // A new name must not fold an edit to code away.
  const isRenamed = nameOf(change.movedFrom ?? change.path) !== nameOf(change.path);
  return {
    kind: 'diff',
    title: change.path,
    change: kindOf(change),
    note: notes.length > 0 ? listOf(notes) : undefined,
    body: unified(runs),
    added: total(runs, '+'),
    removed: total(runs, '-'),
    folded: isRenamed ? undefined : foldingOf(change.path, texts[0] ?? '', texts[1] ?? ''),
  };
}

/** Makes one preview for each file, with a move as one. A folder is shown only if nothing in it is. */
export function previewsOf(changes: Changeset): Preview[] {
  const byPath = new Map(changes.map((change) => [change.path, change]));
  const parents = new Set(changes.map(({ path }) => parentOf(path)));
  const onlyHolds = ({ path, before, after }: FileChange) => parents.has(path) && !(before && after);
  return changes
    .filter((change) => change.movedTo === undefined && !onlyHolds(change))
    .toSorted((a, b) => (a.path < b.path ? -1 : 1))
    .map((change) => previewOf({ ...change, before: byPath.get(change.movedFrom ?? change.path)?.before ?? null }));
}
