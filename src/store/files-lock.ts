import { join } from 'node:path';
import { Turns } from '../base/turns.ts';
import { takeLock } from './presence.ts';
import { type Database, retryWhileBusy } from './sqlite.ts';

// This is long enough for another process to land a large install.
const PATIENCE = 5 * 60_000;

/** Lets one call at a time change a project's files. The calls of one process take their turns in order. */
export class FilesLock {
  private database: Database | undefined;
  private readonly turns = new Turns();

  constructor(private readonly stateFolder: string) {}

  /** Returns the way to let go, which may be called more than once. */
  async acquire(signal?: AbortSignal): Promise<() => void> {
    const endTurn = await this.turns.take();
    try {
      let held: Database | undefined = await retryWhileBusy(() => this.take(), PATIENCE, signal);
      return () => {
        endTurn();
        // Closing has let go already.
        if (held && held === this.database) held.exec('COMMIT');
        held = undefined;
      };
    } catch (error) {
      endTurn();
      throw error;
    }
  }

  close(): void {
    this.database?.close();
    this.database = undefined;
  }

  private take(): Database {
    this.database?.exec('BEGIN EXCLUSIVE');
    this.database ??= takeLock(join(this.stateFolder, 'files.lock'));
    return this.database;
  }
}
