import { stripVTControlCharacters } from 'node:util';
import { maskRevealed } from '../base/secrets.ts';

const KEPT_AT_EACH_END = 2 * 2 ** 20;

// biome-ignore lint/suspicious/noControlCharactersInRegex: both take the cursor back to the start of its line
const REDRAW = /\r(?!$)|\x1b\[[01]?G/;

/** Returns output as a terminal leaves it: without colours, and with only the last frame of a redrawn line. */
export function lastFrames(output: string): string {
  const lastFrame = (line: string) => {
    const frames = line.split(REDRAW).map(stripVTControlCharacters);
    return frames.findLast((frame) => frame.trim() !== '') ?? frames.at(-1);
  };
  return output.split('\n').map(lastFrame).join('\n');
}

/** Keeps what a command prints. However much that is, only its beginning and its end take up memory. */
export class Transcript {
  private readonly head: Buffer[] = [];
  private readonly tail: Buffer[] = [];
  private headBytes = 0;
  private tailBytes = 0;
  private lostBytes = 0;

  add(chunk: Buffer): void {
    if (this.headBytes < KEPT_AT_EACH_END) {
      this.head.push(chunk);
      this.headBytes += chunk.length;
      return;
    }
    this.tail.push(chunk);
    this.tailBytes += chunk.length;
    while (this.tailBytes > KEPT_AT_EACH_END) {
      const lost = this.tail.shift()?.length ?? 0;
      this.tailBytes -= lost;
      this.lostBytes += lost;
    }
  }

  /** Returns the last whole line with something on it, to show that the command is getting on. */
  get lastLine(): string {
    const recent = Buffer.concat([...this.head.slice(-2), ...this.tail.slice(-2)].slice(-2)).subarray(-2000);
    const lines = stripVTControlCharacters(recent.toString()).split(/[\r\n]/);
    return lines.slice(0, -1).findLast((line) => line.trim() !== '') ?? '';
  }

  /** Returns the output without colours or earlier frames. `gap` words what is missing from the middle. */
  text(gap: (bytes: number) => string): string {
    const middle = this.lostBytes > 0 ? [Buffer.from(`\n${gap(this.lostBytes)}\n`)] : [];
    return maskRevealed(lastFrames(Buffer.concat([...this.head, ...middle, ...this.tail]).toString()));
  }
}
