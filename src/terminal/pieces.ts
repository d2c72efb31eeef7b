import type { Answer, LineComment, PartChoice, Preview, Question, ReviewFile } from '../base/question.ts';
import { diffsOf } from './review-summary.ts';

// A review, cut into the pieces that can be answered one by one.

export interface NumberedLine {
  /** With its sign. */
  readonly text: string;
  /** A hunk's header has none. */
  readonly place?: Pick<LineComment, 'line' | 'side'>;
}

/** One hunk, or a whole file that cannot be answered in parts. */
export interface Piece {
  readonly file: ReviewFile;
  readonly preview: Preview;
  /** From 0. */
  readonly hunk: number;
  readonly body: string;
}

export function piecesOf(question: Question): Piece[] {
  const diffs = diffsOf(question);
  return (question.review?.files ?? []).flatMap((file) => {
    const preview = diffs.get(file.path);
    if (!preview) return [];
    const bodies = file.hunks > 0 ? preview.body.split(/\n(?=@@)/) : [preview.body];
    return bodies.map((body, hunk) => ({ file, preview, hunk, body }));
  });
}

/** A removed line has its number in the old file, and any other its number in the new. */
export function numberedLines({ body }: Piece): NumberedLine[] {
  let [oldLine, newLine] = [0, 0];
  return (body === '' ? [] : body.split('\n')).map((text) => {
    const header = /^@@ -(\d+),\d+ \+(\d+),/.exec(text);
    if (header) [oldLine, newLine] = [Number(header[1]), Number(header[2])];
    if (header || text.startsWith('\\')) return { text };
    if (text.startsWith('-')) return { text, place: { side: 'old', line: oldLine++ } };
    if (text.startsWith(' ')) oldLine++;
    return { text, place: { side: 'new', line: newLine++ } };
  });
}

/** The line with this number, which is negative in the old file. With none, the first line that changes. */
export function placeIn(piece: Piece, number?: number): NumberedLine['place'] {
  const lines = numberedLines(piece);
  if (number !== undefined)
    return lines.find(({ place }) => place && place.line * (place.side === 'old' ? -1 : 1) === number)?.place;
  const first = (sign: string) => lines.find(({ text }) => text.startsWith(sign))?.place;
  return first('+') ?? first('-') ?? { side: 'new', line: 1 };
}

/** Each file's choices, in the order of its hunks. What has no choice is left. */
export function choicesByFile(pieces: readonly Piece[], choices: readonly PartChoice[]): Map<string, PartChoice[]> {
  const byFile = new Map<string, PartChoice[]>();
  for (const [index, { file }] of pieces.entries())
    byFile.set(file.path, [...(byFile.get(file.path) ?? []), choices[index] ?? 'leave']);
  return byFile;
}

/** To land everything is a plain yes, and to leave everything is a no. */
export function answerOf(byFile: ReadonlyMap<string, readonly PartChoice[]>): Pick<Answer, 'choice' | 'parts'> {
  const made = new Set([...byFile.values()].flat());
  if (!made.has('land') && !made.has('drop')) return { choice: 'no' };
  if (!made.has('leave') && !made.has('drop')) return { choice: 'yes' };
  const parts = [...byFile].map(([path, each]) => [path, new Set(each).size === 1 ? each[0] : each]);
  return { choice: 'yes', parts: Object.fromEntries(parts) };
}
