import { chmodSync, lstatSync, readdirSync, rmSync, type Stats } from 'node:fs';
import { childOf, parentOf } from '../files/paths.ts';
import { errorCode } from '../messages/problem.ts';

/** Whether `path` is `folder` or lies below it. Both are normalised, and both absolute or both relative. */
export function within(folder: string, path: string): boolean {
  return path === folder || path.startsWith(folder.endsWith('/') ? folder : `${folder}/`);
}

export const nameOf = (path: string): string => path.slice(path.lastIndexOf('/') + 1);
export const permissions = (stats: Stats): number => stats.mode & 0o777;

/** The outermost of `path` and the folders above it that passes `test`. */
export function outermost(path: string, test: (path: string) => boolean): string | undefined {
  for (let end = path.indexOf('/'); end !== -1; end = path.indexOf('/', end + 1)) {
    if (test(path.slice(0, end))) return path.slice(0, end);
  }
  return test(path) ? path : undefined;
}

export function statsAt(path: string): Stats | undefined {
  try {
    return lstatSync(path, { throwIfNoEntry: false });
  } catch (error) {
    if (errorCode(error) === 'ENOTDIR') return undefined;
    throw error;
  }
}

/** Looks paths up below `root` without following a link on the way. Answers are remembered. */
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

/** Visits all below `folder`, parents first, following no link. A visit that returns `false` is not entered. */
export function walk(root: string, folder: string, visit: (path: string, stats: Stats) => unknown): void {
  for (const name of readdirSync(`${root}/${folder}`)) {
    const path = childOf(folder, name);
    const stats = statsAt(`${root}/${path}`);
    if (stats && visit(path, stats) !== false && stats.isDirectory()) walk(root, path, visit);
  }
}

/** A command can take our own access to its files away. `stats` still tells the mode that it left. */
export function regainAccess(path: string, stats: Stats): void {
  const needed = stats.isDirectory() ? 0o700 : 0o400;
  if (!stats.isSymbolicLink() && (stats.mode & needed) !== needed) chmodSync(path, permissions(stats) | needed);
}

/** Removes something of Duckgate's own, whatever modes a command left in it. */
export function removeTree(path: string): void {
  const stats = statsAt(path);
  if (stats?.isDirectory()) {
    regainAccess(path, stats);
    walk(path, '', (inner, found) => found.isDirectory() && regainAccess(`${path}/${inner}`, found));
  }
  rmSync(path, { recursive: true, force: true });
}

/** What a folder holds, in bytes. It may be changing, so what cannot be read is passed over. */
export function sizeOf(folder: string): number {
  const SMALLEST_ON_DISK = 4096;
  let bytes = 0;
  try {
    for (const name of readdirSync(folder)) {
      const stats = statsAt(`${folder}/${name}`);
      bytes += Math.max(stats?.size ?? 0, SMALLEST_ON_DISK);
      if (stats?.isDirectory()) bytes += sizeOf(`${folder}/${name}`);
    }
  } catch {
    // Gone or closed meanwhile.
  }
  return bytes;
}

/** The change time, which no program can set back. Some file systems keep only whole seconds. */
export function touchedAfter(stats: Stats, time: number): boolean {
  return stats.ctimeMs % 1000 === 0 ? stats.ctimeMs > time - 1000 : stats.ctimeMs > time;
}

/** File times lag the clock by up to a tick, so what changed this recently could change again unnoticed. */
export const SETTLING_MS = 50;
