import { stripVTControlCharacters } from 'node:util';

const KEPT_AT_EACH_END = 2 * 2 ** 20;

/** What a command prints. However much that is, only its beginning and its end take up memory. */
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

  /** The last whole line with something on it, to show that the command is getting on. */
  get lastLine(): string {
    const recent = Buffer.concat([...this.head.slice(-2), ...this.tail.slice(-2)].slice(-2)).subarray(-2000);
    const lines = stripVTControlCharacters(recent.toString()).split(/[\r\n]/);
    return lines.slice(0, -1).findLast((line) => line.trim() !== '') ?? '';
  }

  /** Without colours, which only cost a model tokens. `gap` words what is missing from the middle. */
  text(gap: (bytes: number) => string): string {
    const middle = this.lostBytes > 0 ? [Buffer.from(`\n${gap(this.lostBytes)}\n`)] : [];
    return stripVTControlCharacters(Buffer.concat([...this.head, ...middle, ...this.tail]).toString());
  }
}
