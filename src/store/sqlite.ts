import { createRequire } from 'node:module';
import { setTimeout as pause } from 'node:timers/promises';
import { errorMessage } from '../base/problem.ts';

export type Value = string | number | null | Uint8Array;

export interface Statement {
  get(...values: Value[]): unknown;
  all(...values: Value[]): unknown[];
  run(...values: Value[]): { changes: number | bigint; lastInsertRowid: number | bigint };
}

export interface Database {
  exec(sql: string): void;
  prepare(sql: string): Statement;
  close(): void;
}

interface Driver {
  DatabaseSync: new (file: string) => Database;
}

// Older versions can lose writes when processes share a write-ahead log.
const OLDEST_SAFE = '3.51.3';

function builtInDriver(): Driver | undefined {
  const version = process.versions.sqlite ?? '0';
  if (version.localeCompare(OLDEST_SAFE, 'en', { numeric: true }) < 0) return undefined;
  // Where Node still calls the module experimental, it says so on loading. Then we leave it alone.
  const { emitWarning } = process;
  let warned = false;
  process.emitWarning = () => {
    warned = true;
  };
  try {
    const driver = process.getBuiltinModule('node:sqlite') as Driver | undefined;
    return warned ? undefined : driver;
  } finally {
    process.emitWarning = emitWarning;
  }
}

let driver: Driver | undefined;

export function openDatabase(file: string, busyMilliseconds: number): Database {
  driver ??= (process.versions.sqlite && builtInDriver()) || createRequire(import.meta.url)('@photostructure/sqlite');
  const database = new (driver as Driver).DatabaseSync(file);
  database.exec(`PRAGMA busy_timeout = ${busyMilliseconds}`);
  return database;
}

/** Tells whether another connection holds the wanted lock. Only SQLite's own words count, not a file's name. */
export function isBusy(error: unknown): boolean {
  return /^database (table |schema )?is locked/.test(
    errorMessage(error instanceof Error && error.cause ? error.cause : error),
  );
}

const LONGEST_PAUSE = 20;

/** Tries again and again without waiting, since SQLite's own waiting blocks the event loop. */
export async function retryWhileBusy<T>(attempt: () => T, patience: number, signal?: AbortSignal): Promise<T> {
  const deadline = performance.now() + patience;
  for (let tries = 1; ; tries++) {
    try {
      return attempt();
    } catch (error) {
      if (!isBusy(error) || performance.now() > deadline) throw error;
    }
    await pause(Math.min(tries, LONGEST_PAUSE), undefined, { signal });
  }
}

/** Does the same for a caller that cannot pause. */
export function blockWhileBusy<T>(attempt: () => T, patience: number): T {
  for (let tries = 1, waited = 0; ; tries++) {
    try {
      return attempt();
    } catch (error) {
      if (!isBusy(error) || waited >= patience) throw error;
    }
    const rest = Math.min(tries, LONGEST_PAUSE);
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, rest);
    waited += rest;
  }
}
