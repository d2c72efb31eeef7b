import { appendLog, type LogEntry } from '../store/log.ts';
import type { Store } from '../store/store.ts';

const GATHER_MS = 20;

/** Writes the rows that say how calls ended, in the order in which they did. */
export class EndingsLog {
  private readonly unwritten: LogEntry[] = [];
  private timer: NodeJS.Timeout | undefined;

  constructor(private readonly store: Store) {}

  append(entry: LogEntry): void {
    this.flush();
    appendLog(this.store, entry);
  }

  /** Reads come in bursts. Their rows share one commit, and wake the project's other processes once. */
  appendSoon(entry: LogEntry): void {
    this.unwritten.push(entry);
    this.timer ??= setTimeout(() => this.flush(), GATHER_MS);
  }

  flush(): void {
    clearTimeout(this.timer);
    this.timer = undefined;
    const entries = this.unwritten.splice(0);
    if (entries.length === 0) return;
    try {
      this.store.transaction(() => {
        for (const entry of entries) appendLog(this.store, entry);
      });
    } catch {
      // The store has failed, so the next call is denied and says so.
    }
  }
}
