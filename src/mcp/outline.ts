import { attempt } from '../base/problem.ts';

const [QUOTE, BACKSLASH] = Buffer.from('"\\');
const OPENERS = new Set(Buffer.from('{['));
const CLOSERS = new Set(Buffer.from('}]'));

/** Reaches deep enough for `id`, `method` and `params.name`. */
const DEEPEST = 2;
const LONGEST_STRING = 1024;
const LONGEST_OUTLINE = 64 * 1024;

/**
 * Reads the top of a JSON text that is too large to hold, read piece by piece in a fixed amount of memory. Deep values
 * and long strings come out empty. A message's id can stand after its arguments, so all must be read.
 */
export class Outline {
  private readonly kept = Buffer.alloc(LONGEST_OUTLINE);
  private length = 0;
  private depth = 0;
  /** Marks where in `kept` the content of the open string starts. */
  private stringStart: number | undefined;
  private isEscaped = false;

  add(piece: Buffer): void {
    for (let index = 0; index < piece.length; index++) {
      const byte = piece[index] as number;
      if (this.stringStart === undefined) this.addOutsideString(byte);
      else this.addInsideString(byte, this.stringStart);
    }
  }

  /** Returns the outline, unless the text was not JSON, or even its outline is too large. */
  value(): unknown {
    return attempt(() => JSON.parse(this.kept.toString('utf8', 0, this.length)));
  }

  private addOutsideString(byte: number): void {
    if (CLOSERS.has(byte)) this.depth--;
    this.keep(byte);
    if (OPENERS.has(byte)) this.depth++;
    if (byte === QUOTE) this.stringStart = this.length;
  }

  private addInsideString(byte: number, start: number): void {
    if (byte === QUOTE && !this.isEscaped) {
      if (this.length - start > LONGEST_STRING) this.length = start;
      this.stringStart = undefined;
    }
    this.isEscaped = byte === BACKSLASH && !this.isEscaped;
    this.keep(byte);
  }

  private keep(byte: number): void {
    if (this.depth <= DEEPEST && this.length < LONGEST_OUTLINE) this.kept[this.length++] = byte;
  }
}
