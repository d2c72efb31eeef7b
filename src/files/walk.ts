import { randomUUID } from 'node:crypto';
import {
  chmodSync,
  closeSync,
  lstatSync,
  openSync,
  readdirSync,
  readSync,
  renameSync,
  rmdirSync,
  type Stats,
  unlinkSync,
} from 'node:fs';
import { unlink } from 'node:fs/promises';
import { setTimeout as pause } from 'node:timers/promises';
import { pacer } from '../base/pacing.ts';
import { errorCode } from '../base/problem.ts';
import { parentOf } from './paths.ts';

/** Tells whether `path` is `folder` or lies below it. Both are normalised, and both absolute or both relative. */
export function within(folder: string, path: string): boolean {
  return path === folder || path.startsWith(folder.endsWith('/') ? folder : `${folder}/`);
}

export const permissions = (stats: Stats): number => stats.mode & 0o777;

/** Joins a folder and a name that is not UTF-8, which no string can spell. */
export function below(folder: string | Buffer, name: Buffer): Buffer {
  return Buffer.concat([Buffer.from(folder), Buffer.from('/'), name]);
}

/** Returns the outermost of `path` and the folders above it that passes `test`. */
export function outermost(path: string, test: (path: string) => boolean): string | undefined {
  for (let end = path.indexOf('/'); end !== -1; end = path.indexOf('/', end + 1)) {
    if (test(path.slice(0, end))) return path.slice(0, end);
  }
  return test(path) ? path : undefined;
}

export function statsAt(path: string | Buffer): Stats | undefined {
  try {
    return lstatSync(path, { throwIfNoEntry: false });
  } catch (error) {
    if (errorCode(error) === 'ENOTDIR') return undefined;
    throw error;
  }
}

/** Looks paths up without following a link on the way. Answers are remembered. */
export function lookupIn(root: string): (path: string) => Stats | undefined {
  const known = new Map<string, Stats | undefined>();
  return function lookup(path): Stats | undefined {
    if (!known.has(path)) {
      const reachable = path === '' || lookup(parentOf(path))?.isDirectory();
      known.set(path, reachable ? statsAt(`${root}/${path}`) : undefined);
    }
    return known.get(path);
  };
}

/** Marks the size from which a file is copied or removed off the main thread. For a small one that costs more. */
export const LARGE_BYTES = 2 ** 20;

/** Lets the server answer others every few milliseconds. Long work awaits it at each step. */
export const breathe = pacer();

/** Returns what `read` gives, unless its path has gone or is closed to us. */
export function ifReadable<Value>(read: () => Value): Value | undefined {
  try {
    return read();
  } catch (error) {
    if (['ENOENT', 'ENOTDIR', 'EACCES', 'EPERM'].includes(errorCode(error) ?? '')) return undefined;
    throw error;
  }
}

/** Takes back our access to a file, which a command can take away. `stats` still tells the mode that it left. */
export function regainAccess(path: string | Buffer, stats: Stats): void {
  const needed = stats.isDirectory() ? 0o700 : 0o400;
  if (!stats.isSymbolicLink() && (stats.mode & needed) !== needed) chmodSync(path, permissions(stats) | needed);
}

// This leaves room for the state folder's own path and one more name, within the 1,024 bytes of macOS.
const DEEPEST_BYTES = 256;

/** Yields all that `path` holds and then itself, each for the caller to remove before it asks for the next. */
function* forRemoval(path: string | Buffer): Generator<[Buffer, Stats]> {
  const top = Buffer.from(path);
  const waiting: Buffer[] = [];
  function* visit(place: Buffer): Generator<[Buffer, Stats]> {
    const stats = statsAt(place);
    if (!stats) return;
    if (stats.isDirectory()) {
      regainAccess(place, stats);
      if (place.length > top.length + DEEPEST_BYTES) {
        // No call takes a path past the system's limit, so what lies deeper is brought up first.
        const nearer = below(top, Buffer.from(randomUUID()));
        renameSync(place, nearer);
        waiting.push(nearer);
        return;
      }
      for (const name of readdirSync(place, { encoding: 'buffer' })) yield* visit(below(place, name));
      if (place === top) for (const folder of waiting) yield* visit(folder);
    }
    yield [place, stats];
  }
  yield* visit(top);
}

/** Removes something of Duckgate's own, whatever modes, names and depth a command left in it. */
export function removeTree(path: string | Buffer): void {
  for (const [place, stats] of forRemoval(path)) (stats.isDirectory() ? rmdirSync : unlinkSync)(place);
}

/** Removes a tree of any size as `removeTree` does, without holding up the server. */
export async function clearTree(path: string | Buffer): Promise<void> {
  for (const [place, stats] of forRemoval(path)) {
    if (stats.isDirectory()) rmdirSync(place);
    else if (stats.size > LARGE_BYTES) await unlink(place);
    else unlinkSync(place);
    await breathe();
  }
}

/** Compares two files piece by piece, as they may be too large to hold. */
export function sameBytes(one: string, other: string): boolean {
  const PIECE_BYTES = 2 ** 20;
  const open: number[] = [];
  try {
    for (const path of [one, other]) open.push(openSync(path, 'r'));
    const readers = open.map((file) => {
      const piece = Buffer.alloc(PIECE_BYTES);
      return () => piece.subarray(0, readSync(file, piece));
    });
    for (;;) {
      const [ours, theirs] = readers.map((next) => next());
      if (!ours || !theirs?.equals(ours)) return false;
      if (ours.length === 0) return true;
    }
  } finally {
    for (const file of open) closeSync(file);
  }
}

const SMALLEST_ON_DISK = 4096;
// What lies in a folder with a longer path may be too long to open.
export const LONGEST_FOLDER_BYTES = (process.platform === 'linux' ? 4096 : 1024) - 258;

/** Counts the room that a file takes. The holes in a sparse one take none. */
export const bytesOnDisk = (stats: Stats): number => Math.max(stats.blocks * 512, SMALLEST_ON_DISK);

/** Adds up a folder's bytes. It may be changing, so what cannot be read is passed over. */
export async function sizeOf(folder: string): Promise<number> {
  let bytes = 0;
  for (const name of ifReadable(() => readdirSync(folder)) ?? []) {
    await breathe();
    const place = `${folder}/${name}`;
    const stats = ifReadable(() => statsAt(place));
    if (stats) bytes += bytesOnDisk(stats);
    if (stats?.isDirectory() && Buffer.byteLength(place) < LONGEST_FOLDER_BYTES) bytes += await sizeOf(place);
  }
  return bytes;
}

/** Compares the change time, which no program can set back. Some file systems keep only whole seconds. */
export function touchedAfter(stats: Stats, time: number): boolean {
  return stats.ctimeMs % 1000 === 0 ? stats.ctimeMs > time - 1000 : stats.ctimeMs > time;
}

/** Allows for file times that lag the clock by a tick: what changed this recently could change again unnoticed. */
export const SETTLING_MS = 50;
/** Gives the length of one such tick, at the longest. */
const CLOCK_TICK_MS = 12;

/** Waits until any further write to this file is sure to give it another change time. */
export function outlastTick({ ctimeMs }: Stats): Promise<void> | undefined {
  const tick = ctimeMs % 1000 === 0 ? 1000 : CLOCK_TICK_MS;
  const left = ctimeMs + tick - Date.now();
  return left > 0 && left <= 2 * tick ? pause(left) : undefined;
}
