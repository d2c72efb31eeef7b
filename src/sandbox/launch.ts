import { mkdirSync, readdirSync, type Stats, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { errorCode, Problem } from '../base/problem.ts';
import { regainAccess, type Weigh, walkLarge } from '../files/walk.ts';
import { nameNotText, pathTooLong } from '../messages/sandbox.ts';
import { unspellableNames, type View } from '../working-copy/view.ts';
import type { PnpmStore } from './pnpm.ts';
import type { Launch } from './process.ts';
import type { Machine } from './toolchains.ts';

export type Backend = 'overlay' | 'copy' | 'srt';

/**
 * A folder of the gate's own that a command sees at `target`. Both paths are absolute, and no target lies in another.
 * sandbox-runtime mounts nothing, so there a target outside the project must be the source itself.
 */
export interface Bind {
  readonly source: string;
  readonly target: string;
  readonly writable: boolean;
}

/** One command, and all that it may reach besides the project. Paths are real and absolute. */
export interface LaunchSpec {
  readonly root: string;
  readonly stateFolder: string;
  readonly script: string;
  /** Shell lines that run in the sandbox before `script`. They may fail. */
  readonly setup: readonly string[];
  readonly cwd: string;
  readonly environment: Readonly<Record<string, string>>;
  readonly network: boolean;
  readonly machine: Machine;
  /** Mounted after the project. */
  readonly binds: readonly Bind[];
  /** Runs the rest of its arguments as user 0 of a user and network namespace, whose network the command then shares. */
  readonly enter?: readonly string[];
  /** Under sandbox-runtime: gives the command the runtime's proxy, and says whether it may make a connection. */
  readonly judge?: (host: string, port: number) => Promise<boolean>;
  readonly pnpmStore?: PnpmStore;
  readonly home: string;
  readonly tmp: string;
}

/** What a command touched. A written path may be unchanged; a removed folder stands for all that was in it. */
export interface Writes {
  readonly written: ReadonlyMap<string, Stats>;
  readonly removed: readonly string[];
}

/** What a command that has ended left behind. */
export interface Layer {
  /** Where written files lie, by their path from the root. */
  readonly files: string;
  writes(view: View): Writes;
  /** Where the command saw the project, if not at its own path. */
  readonly alias?: string;
}

/** A throwaway place where one command at a time sees a view of the project, and writes to it. */
export interface LiveLayer {
  readonly alias?: string;
  /** Fires with the cause if the layer can no longer serve its command. */
  readonly signal?: AbortSignal;
  /** Forgets what the last command wrote. */
  prepare(view: View): Promise<void>;
  launch(spec: LaunchSpec): Launch | Promise<Launch>;
  /** What the command has written so far. */
  size(weigh: Weigh): Promise<number>;
  /**
   * Moves what was written to the new folder `into`, so that the next command need not wait for the person's answer.
   * Call it only once every process of the command has ended.
   */
  takeWrites(view: View, into: string): Promise<Writes>;
}

// Tools write these, so they must not be links into a read-only folder.
const DEPENDENCY_CACHES = new Set(['.cache', '.tmp', '.vite', '.vite-temp']);

export function makeStandIn(folder: string, linkedTo: string | undefined): void {
  mkdirSync(folder, { recursive: true });
  if (!linkedTo) return;
  for (const name of readdirSync(linkedTo)) {
    if (!DEPENDENCY_CACHES.has(name)) symlinkSync(join(linkedTo, name), join(folder, name));
  }
}

/** Visits everything in a folder that a command has written to. */
export async function walkWritten(files: string, visit: (path: string, stats: Stats) => void): Promise<void> {
  const checkNames = (folder: string) => {
    if (unspellableNames(join(files, folder)).length > 0) throw new Problem('bad_name', nameNotText(folder || '.'));
  };
  checkNames('');
  try {
    await walkLarge(files, '', (path, stats) => {
      regainAccess(join(files, path), stats);
      if (stats.isDirectory()) checkNames(path);
      visit(path, stats);
    });
  } catch (cause) {
    throw errorCode(cause) === 'ENAMETOOLONG' ? new Problem('bad_name', pathTooLong, { cause }) : cause;
  }
}
