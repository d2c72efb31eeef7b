import { isatty } from 'node:tty';
import { styleText } from 'node:util';
import stringWidth from 'string-width';
import { visibleLine } from '../base/visible.ts';

export type Style = 'bold' | 'dim' | 'red' | 'green' | 'yellow' | 'cyan';

function wantsColour(): boolean {
  const { NO_COLOR, FORCE_COLOR, TERM } = process.env;
  if (FORCE_COLOR) return FORCE_COLOR !== '0';
  return !NO_COLOR && process.stdout.isTTY && TERM !== 'dumb';
}

export const paint = (style: Style, text: string) =>
  wantsColour() ? styleText(style, text, { validateStream: false }) : text;

/** Prints a line, or several, that are safe to print already. */
export const print = (text: string) => void process.stdout.write(`${text}\n`);

/** Whether a person can be shown a question here, and answer it. */
export const hasTerminal = () => isatty(0) && isatty(1);

export const columns = () => Math.max(30, process.stdout.columns || 100);

/** By the width on screen, where a Japanese character takes two columns. */
export const padEnd = (text: string, width: number) => text + ' '.repeat(Math.max(0, width - stringWidth(text)));

// Japanese has no spaces; a line may break anywhere but after an opening bracket or before closing punctuation.
// A short command in backquotes stays on one row, so that it can be copied.
const WORDS =
  /[「（]*(?:`duckgate[ \w-]{1,40}`|[\x21-\x7e])[\x21-\x7e]*[、。」）]* *|[「（]*[^\x21-\x7e][、。」）？！ー]* */gu;

/** Rows no wider than `width`. With `words`, it breaks between words where it can. */
export function wrap(line: string, width: number, { words = false } = {}): string[] {
  if (line.length * 2 <= width || stringWidth(line) <= width) return [line];
  const pieces = words
    ? (line.match(WORDS) ?? []).flatMap((word) => (stringWidth(word) > width ? [...word] : word))
    : [...line];
  const rows: string[] = [];
  let [row, used] = ['', 0];
  for (const piece of pieces) {
    if (used + stringWidth(words ? piece.trimEnd() : piece) > width) {
      rows.push(words ? row.trimEnd() : row);
      [row, used] = ['', 0];
    }
    row += piece;
    used += stringWidth(piece);
  }
  return [...rows, row];
}

/** Any text, escaped, and wrapped between its words. */
export const fill = (text: string, width: number) =>
  text.split('\n').flatMap((line) => wrap(visibleLine(line), width, { words: true }));

/** Any text, escaped, and cut after one row of `width`. */
export function clip(text: string, width: number): string {
  const [first = '', ...rest] = wrap(visibleLine(text.slice(0, 500)), width);
  return rest.length > 0 ? `${first}…` : first;
}

/** Rows of cells, lined up. The cells must be safe to print already. */
export function table(rows: readonly (readonly string[])[]): string {
  const widths = (rows[0] ?? []).map((_, column) => Math.max(...rows.map((row) => stringWidth(row[column] ?? ''))));
  return rows
    .map((row) =>
      row
        .map((cell, column) => padEnd(cell, widths[column] ?? 0))
        .join('  ')
        .trimEnd(),
    )
    .join('\n');
}
