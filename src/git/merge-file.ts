import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { Problem } from '../base/problem.ts';
import { bytesOf, type Entry, isFolder, sameEntry } from '../files/change.ts';
import { inScratch } from '../files/scratch.ts';
import { tryGit } from './run.ts';

// Git exits with the number of conflicts, up to this. Anything higher is an error.
const MOST_CONFLICTS = 127;

/**
 * Merges a file's bytes three ways, as git does. `flags` are those of `git merge-file`.
 * Nothing if the file is binary, or git is not installed.
 */
export function mergeFile(
  root: string,
  versions: Record<'base' | 'ours' | 'theirs', Buffer>,
  flags: readonly string[] = [],
) {
  return inScratch(async (scratch) => {
    for (const [name, bytes] of Object.entries(versions)) await writeFile(join(scratch, name), bytes);
    const place = { root, top: scratch };
    const { exitCode, stdout } = await tryGit(place, ['merge-file', '--stdout', ...flags, 'ours', 'base', 'theirs']);
    return exitCode !== null && exitCode <= MOST_CONFLICTS ? { bytes: stdout, isClean: exitCode === 0 } : undefined;
  }).catch((error) => {
    if (error instanceof Problem && error.code === 'git_missing') return undefined;
    throw error;
  });
}

/** Picks the side that changed it, or nothing if both did in different ways. */
const changedOne = <Value>(base: Value, ours: Value, theirs: Value) =>
  theirs === base || theirs === ours ? ours : ours === base ? theirs : undefined;

/** Merges what stands at one path three ways. `undefined` is a conflict. */
export async function mergeEntry(root: string, base: Entry | null, ours: Entry | null, theirs: Entry | null) {
  if (sameEntry(theirs, base) || sameEntry(theirs, ours)) return ours;
  if (sameEntry(ours, base)) return theirs;
  // Both made a folder, or it is only a folder's mode that stands against its removal.
  if (isFolder(theirs) && (isFolder(ours) || (isFolder(base) && !ours))) return base ? ours : theirs;
  if (base?.type !== 'file' || ours?.type !== 'file' || theirs?.type !== 'file') return undefined;
  const mode = changedOne(base.mode, ours.mode, theirs.mode);
  const [untouched] = [ours, theirs].filter(({ bytes }) => bytes.equals(base.bytes));
  const merged = untouched
    ? undefined
    : await mergeFile(root, { base: base.bytes, ours: ours.bytes, theirs: theirs.bytes });
  const bytes = untouched ? bytesOf(untouched === ours ? theirs : ours) : merged?.isClean && merged.bytes;
  return bytes && mode !== undefined ? ({ type: 'file', bytes, mode } as const) : undefined;
}
