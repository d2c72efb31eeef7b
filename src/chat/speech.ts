import stringWidth from 'string-width';
import { visibleBlock } from '../base/visible.ts';
import { columns, paint } from '../terminal/style.ts';

// A word, a line break, or any other character with the punctuation that may not start a row.
const PIECES = /[\x21-\x7e]+|\n|[^\n][、。」）？！]*/gu;
const UNFINISHED = /[\x21-\x7e]{1,40}$|\P{ASCII}$/u;
// Terminals disagree on some widths. With their own wrapping off, no row can spill past the bar.
const [WRAP_OFF, WRAP_ON] = ['\x1b[?7l', '\x1b[?7h'];

/** Carriage returns and the joiners inside emoji are common in prose, and dropping them hides nothing. */
export const visibleProse = (text: string) => visibleBlock(text.replace(/[\r\u200d]/g, ''));

/** A model's words as they stream. Every row starts with a bar, so none can pass for a question or a tool line. */
export class Speech {
  private held = '';
  private breaks = 0;
  /** Columns used in this row. Nothing, before the first row. */
  private used: number | undefined;

  /** What can be printed now. The last word waits, since it may go on. */
  add(piece: string): string {
    const text = this.held + piece;
    this.held = UNFINISHED.exec(text.slice(-40))?.[0] ?? '';
    return this.layOut(text.slice(0, text.length - this.held.length));
  }

  end(): string {
    const rest = this.layOut(this.held);
    return this.used === undefined ? '' : `${rest}\n`;
  }

  private layOut(text: string): string {
    const width = columns() - 3;
    const pieces = visibleProse(text).replaceAll('\t', '    ').match(PIECES) ?? [];
    const rows = pieces
      .flatMap((piece) => (stringWidth(piece) > width ? [...piece] : piece))
      .map((piece) => this.place(piece, width))
      .join('');
    return rows && WRAP_OFF + rows + WRAP_ON;
  }

  private place(piece: string, width: number): string {
    if (piece === '\n') {
      this.breaks++;
      return '';
    }
    const bar = `${paint('cyan', '┃')} `;
    const size = stringWidth(piece);
    if (this.used !== undefined && this.breaks === 0 && this.used + size <= width) {
      this.used += size;
      return piece;
    }
    if (piece === ' ' && (this.used === undefined || this.breaks === 0)) {
      if (this.used !== undefined) this.used = width;
      return '';
    }
    const opening = this.used === undefined ? `\n${bar}` : `\n${bar}`.repeat(Math.min(this.breaks, 2) || 1);
    [this.used, this.breaks] = [size, 0];
    return opening + piece;
  }
}
