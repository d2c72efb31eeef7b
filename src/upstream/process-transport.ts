import type { ChildProcessWithoutNullStreams } from 'node:child_process';
import { once } from 'node:events';
import { setTimeout as pause } from 'node:timers/promises';
import { type JSONRPCMessage, ReadBuffer, serializeMessage, type Transport } from '@modelcontextprotocol/client';
import { LIMITS } from '../base/limits.ts';
import { errorMessage } from '../base/problem.ts';
import { signalGroup } from '../files/programs.ts';
import { type Endpoint, launch } from './endpoint.ts';

const GRACE = 1000;
const STDERR_KEPT = 16_000;

const running = new Set<ChildProcessWithoutNullStreams>();
process.on('exit', () => {
  for (const child of running) signalGroup(child, 'SIGKILL');
});

/** Speaks MCP over a program's streams. The library's own transport adds our variables, and leaves grandchildren. */
export class ProcessTransport implements Transport {
  onclose?: () => void;
  onerror?: (error: Error) => void;
  onmessage?: (message: JSONRPCMessage) => void;
  /** Holds the end of what the program wrote there, and how it ended. */
  stderr = '';
  private child: ChildProcessWithoutNullStreams | undefined;
  private ended: Promise<void> = Promise.resolve();
  private readonly buffer = new ReadBuffer({ maxBufferSize: 2 * LIMITS.fileBytes });

  constructor(
    private readonly root: string,
    private readonly endpoint: Endpoint,
  ) {}

  /** Marks it as a program, which the library tells from an address by `pid` and `stderr`. */
  get pid(): number | undefined {
    return this.child?.pid;
  }

  async start(): Promise<void> {
    const child = launch(this.root, this.endpoint);
    await once(child, 'spawn');
    this.child = child;
    running.add(child);
    child.on('error', (error) => this.onerror?.(error));
    child.stdout.on('data', (chunk: Buffer) => this.receive(chunk));
    child.stderr.setEncoding('utf8').on('data', (chunk: string) => this.note(chunk));
    const drained = new Promise((resolve) => child.once('close', resolve));
    this.ended = new Promise<string>((resolve) => {
      child.once('exit', (code, signal) => resolve(signal ?? `exit code ${code}`));
    }).then(async (how) => {
      signalGroup(child, 'SIGKILL');
      running.delete(child);
      // Only a process that left the group can still hold the pipes.
      await Promise.race([drained, pause(GRACE, undefined, { ref: false })]);
      for (const stream of child.stdio) stream?.destroy();
      this.note(`\n(${how})`);
      this.onclose?.();
    });
  }

  async send(message: JSONRPCMessage): Promise<void> {
    this.child?.stdin.write(serializeMessage(message));
  }

  async close(): Promise<void> {
    const { child } = this;
    if (!child) return;
    child.stdin.end();
    const timers = (['SIGTERM', 'SIGKILL'] as const).map((signal, index) =>
      setTimeout(() => running.has(child) && signalGroup(child, signal), (GRACE / 2) * (index + 1)),
    );
    await this.ended;
    for (const timer of timers) clearTimeout(timer);
  }

  private note(more: string): void {
    this.stderr = (this.stderr + more).slice(-STDERR_KEPT);
  }

  private receive(chunk: Buffer): void {
    try {
      this.buffer.append(chunk);
    } catch (error) {
      this.note(`\n${errorMessage(error)}`);
      this.child?.stdout.removeAllListeners('data');
      void this.close();
      return;
    }
    for (;;) {
      try {
        const message = this.buffer.readMessage();
        if (!message) return;
        this.onmessage?.(message);
      } catch (error) {
        // Servers print banners and log lines there. The next line may well be a message.
        this.onerror?.(error as Error);
      }
    }
  }
}
