import { type FSWatcher, watch, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { attempt } from '../base/problem.ts';

const FALLBACK_INTERVAL = 500;
const GATHER_MS = 20;

/** Wakes other processes when the store has news, so that none has to poll. */
export class ChangeNotifier {
  private readonly file: string;
  private readonly listeners = new Set<() => void>();
  private watcher: Pick<FSWatcher, 'close'> | undefined;
  private soon: NodeJS.Timeout | undefined;

  constructor(stateFolder: string) {
    this.file = join(stateFolder, 'doorbell');
  }

  /** Wakes the others once for a whole burst of news, such as reads. */
  notifySoon(): void {
    this.soon ??= setTimeout(() => this.notify(), GATHER_MS);
  }

  notify(): void {
    clearTimeout(this.soon);
    this.soon = undefined;
    // It fails if nobody has listened yet, or the disk is failing. Whoever waits also looks now and then.
    attempt(() => writeFileSync(this.file, '.', { flag: 'r+' }));
  }

  /**
   * Calls `listener` at each piece of news, and returns the way to stop. A process that dies rings no bell, so `patrol`
   * also calls it every so many milliseconds. Only a patrol keeps this process alive.
   */
  listen(listener: () => void, patrol?: number): () => void {
    this.watcher ??= this.startWatching();
    this.listeners.add(listener);
    const timer = patrol === undefined ? undefined : setInterval(listener, patrol);
    return () => {
      this.listeners.delete(listener);
      clearInterval(timer);
    };
  }

  /** Yields at once, and then whenever `listen` would call or a signal fires. News that comes meanwhile is not lost. */
  async *rounds(patrol: number, ...signals: (AbortSignal | undefined)[]): AsyncGenerator<void> {
    let wake = () => {};
    const listener = () => wake();
    const stop = this.listen(listener, patrol);
    for (const signal of signals) signal?.addEventListener('abort', listener);
    try {
      for (;;) {
        const woken = new Promise<void>((resolve) => {
          wake = resolve;
        });
        yield;
        await woken;
      }
    } finally {
      stop();
      for (const signal of signals) signal?.removeEventListener('abort', listener);
    }
  }

  close(): void {
    if (this.soon) this.notify();
    this.listeners.clear();
    this.watcher?.close();
    this.watcher = undefined;
  }

  private startWatching(): Pick<FSWatcher, 'close'> {
    const notify = () => {
      for (const listener of [...this.listeners]) listener();
    };
    try {
      writeFileSync(this.file, '', { flag: 'a' });
      return watch(this.file, { persistent: false }, notify).on('error', notify);
    } catch {
      // The system has no watches left.
      const timer = setInterval(notify, FALLBACK_INTERVAL).unref();
      return { close: () => clearInterval(timer) };
    }
  }
}
