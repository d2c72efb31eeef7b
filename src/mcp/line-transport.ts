import type { Readable, Writable } from 'node:stream';
import { type JSONRPCMessage, parseJSONRPCMessage, type Transport } from '@modelcontextprotocol/server';
import { LIMITS } from '../base/limits.ts';
import { Outline } from './outline.ts';

const NEWLINE = 0x0a;

/** Holds as much of a message as could be read. Any part can be missing, or of any type. */
export interface Unreadable {
  readonly why: 'too_large' | 'malformed';
  readonly id?: unknown;
  readonly method?: unknown;
  readonly params?: { readonly name?: unknown } | null;
}

function partsOf(value: unknown) {
  const { id, method, params } = (value ?? {}) as Partial<Unreadable>;
  return { id, method, params };
}

/**
 * Carries MCP as lines of JSON. The SDK's own transport closes on a message that is too large, and drops a malformed
 * request without a reply. This one hands both to `onUnreadable`, and reads on.
 */
export class LineTransport implements Transport {
  onmessage: Transport['onmessage'];
  onclose: Transport['onclose'];
  private pieces: Buffer[] = [];
  private length = 0;
  /** Takes the place of `pieces` once the line is past the limit. */
  private outline: Outline | undefined;
  private isClosed = false;

  constructor(
    private readonly input: Readable,
    private readonly output: Writable,
    private readonly onUnreadable: (message: Unreadable) => void,
  ) {}

  async start(): Promise<void> {
    const close = () => void this.close();
    this.input.on('data', this.read).on('end', close).on('close', close).on('error', close);
    this.output.on('error', close);
  }

  send(message: JSONRPCMessage): Promise<void> {
    return new Promise((resolve, reject) => {
      this.output.write(`${JSON.stringify(message)}\n`, (error) => (error ? reject(error) : resolve()));
    });
  }

  async close(): Promise<void> {
    if (this.isClosed) return;
    this.isClosed = true;
    this.input.off('data', this.read).pause();
    this.onclose?.();
  }

  private readonly read = (chunk: Buffer): void => {
    let start = 0;
    for (let end = chunk.indexOf(NEWLINE); end >= 0; end = chunk.indexOf(NEWLINE, start)) {
      this.add(chunk.subarray(start, end));
      this.endLine();
      start = end + 1;
    }
    if (start < chunk.length) this.add(chunk.subarray(start));
  };

  private add(piece: Buffer): void {
    this.pieces.push(piece);
    this.length += piece.length;
    if (this.length <= LIMITS.messageBytes) return;
    this.outline ??= new Outline();
    for (const held of this.pieces.splice(0)) this.outline.add(held);
  }

  private endLine(): void {
    const { outline } = this;
    const line = Buffer.concat(this.pieces.splice(0)).toString();
    this.length = 0;
    this.outline = undefined;
    if (outline) this.onUnreadable({ ...partsOf(outline.value()), why: 'too_large' });
    else if (line.trim() !== '') this.deliver(line);
  }

  private deliver(line: string): void {
    let value: unknown;
    let message: JSONRPCMessage;
    try {
      value = JSON.parse(line);
      message = parseJSONRPCMessage(value);
    } catch {
      this.onUnreadable({ ...partsOf(value), why: 'malformed' });
      return;
    }
    this.onmessage?.(message);
  }
}
