import { closeSync, constants, fstatSync, lstatSync, openSync, readFileSync, readlinkSync, type Stats } from 'node:fs';
import { join } from 'node:path';
import { LIMITS } from '../base/limits.ts';
import { attempt, errorCode } from '../base/problem.ts';
import { fileFault, notRegular } from '../messages/files.ts';
import { fileTooLarge } from '../messages/limits.ts';
import type { Entry } from './change.ts';

const PERMISSION_BITS = 0o7777;

/** Looks at `absolute` itself. Any failure counts as nothing, so an error cannot tell on a denied path. */
export function statOrNothing(absolute: string): Stats | undefined {
  return attempt(() => lstatSync(absolute, { throwIfNoEntry: false }));
}

function readFile(absolute: string, label: string): Entry {
  // Whatever has taken the file's place since we looked, this neither follows it nor waits on it.
  const descriptor = openSync(absolute, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
  try {
    const stats = fstatSync(descriptor);
    if (!stats.isFile()) throw notRegular(label);
    if (stats.size > LIMITS.fileBytes) throw fileTooLarge(label);
    return { type: 'file', bytes: readFileSync(descriptor), mode: stats.mode & PERMISSION_BITS };
  } finally {
    closeSync(descriptor);
  }
}

/** Returns what stands at a real path now. Errors call it `label`. */
export function readEntry(root: string, path: string, label = path): Entry | null {
  const absolute = join(root, path);
  try {
    const stats = lstatSync(absolute, { throwIfNoEntry: false });
    if (!stats) return null;
    if (stats.isSymbolicLink()) return { type: 'symlink', target: readlinkSync(absolute) };
    if (stats.isDirectory()) return { type: 'folder', mode: stats.mode & PERMISSION_BITS };
    if (!stats.isFile()) throw notRegular(label);
    return readFile(absolute, label);
  } catch (error) {
    if (errorCode(error) === 'ENOTDIR') return null;
    throw fileFault(label, error);
  }
}

let umask: number | undefined;

/** Returns the mode that the person's own new files and folders get. */
export function defaultMode(type: 'file' | 'folder'): number {
  umask ??= process.umask();
  return (type === 'file' ? 0o666 : 0o777) & ~umask;
}
