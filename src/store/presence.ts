import { existsSync, mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { newId } from '../base/ids.ts';
import { type Database, isBusy, openDatabase } from './sqlite.ts';

// Node has no file locks, but SQLite does, and the system releases them when a process dies.
// Unlike a process id, a lock is never reused and means the same inside a container.

/** Takes the lock, or throws. Closing it lets go. */
export function takeLock(file: string, patience = 0): Database {
  const lock = openDatabase(file, patience);
  try {
    lock.exec('PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE');
    return lock;
  } catch (error) {
    lock.close();
    throw error;
  }
}

export function isLocked(file: string): boolean {
  if (!existsSync(file)) return false;
  const probe = openDatabase(file, 0);
  try {
    // A read takes a shared lock, so two probes never mistake each other for the owner.
    probe.exec('PRAGMA user_version');
    return false;
  } catch (error) {
    if (isBusy(error)) return true;
    throw error;
  } finally {
    probe.close();
  }
}

/** Shows other processes that this one is alive. */
export class Presence {
  private readonly folder: string;
  private held: { name: string; lock: Database } | undefined;

  constructor(stateFolder: string) {
    this.folder = join(stateFolder, 'owners');
  }

  /** Returns the name under which this process owns requests and tasks. */
  get owner(): string {
    if (!this.held) {
      mkdirSync(this.folder, { recursive: true, mode: 0o700 });
      const name = newId();
      this.held = { name, lock: takeLock(join(this.folder, name)) };
    }
    return this.held.name;
  }

  isAlive(owner: string): boolean {
    if (owner === this.held?.name) return true;
    const file = join(this.folder, owner);
    if (isLocked(file)) return true;
    rmSync(file, { force: true });
    return false;
  }

  leave(): void {
    if (!this.held) return;
    const { name, lock } = this.held;
    this.held = undefined;
    lock.close();
    rmSync(join(this.folder, name), { force: true });
  }
}
