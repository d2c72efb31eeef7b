import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { Problem } from '../base/problem.ts';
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
    const place = { root, top: scratch, filtersOff: [], hooksOff: [] };
    const { exitCode, stdout } = await tryGit(place, ['merge-file', '--stdout', ...flags, 'ours', 'base', 'theirs']);
    return exitCode !== null && exitCode <= MOST_CONFLICTS ? { bytes: stdout, isClean: exitCode === 0 } : undefined;
  }).catch((error) => {
    if (error instanceof Problem && error.code === 'git_missing') return undefined;
    throw error;
  });
}
