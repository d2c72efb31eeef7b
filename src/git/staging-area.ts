import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as pause } from 'node:timers/promises';
import { gitProblems } from '../messages/git-problems.ts';
import type { RawChange } from './raw-diff.ts';
import type { Repository } from './repository.ts';
import { joinWithNul, tryGit } from './run.ts';

// The person's own index.

const ATTEMPTS = 20;
const PAUSE_MS = 100;

/** Editors run git in the background, and hold its lock for a moment each time. */
async function eventually(attempt: () => Promise<boolean>): Promise<boolean> {
  for (let count = 0; count < ATTEMPTS; count++) {
    if (await attempt()) return true;
    await pause(PAUSE_MS);
  }
  return false;
}

export async function requireIndexFree({ gitDir }: Repository): Promise<void> {
  if (!(await eventually(async () => !existsSync(join(gitDir, 'index.lock'))))) throw gitProblems.busy();
}

/** What `git update-index --index-info` takes. */
export const indexLines = (changes: readonly Pick<RawChange, 'fromTop' | 'after'>[]) =>
  changes.map(({ after, fromTop }) => `${after.mode} ${after.id}\t${fromTop}`);

/** The line that takes a path out of the index, with all sides of a conflict. `id` is any object's, for its length. */
export const removalLine = (fromTop: string, id: string) => `0 ${'0'.repeat(id.length)}\t${fromTop}`;

/** Touches only those paths, so whatever else was staged stays staged. False if another git would not let go. */
export function updateIndex(repository: Repository, lines: readonly string[]): Promise<boolean> {
  const input = joinWithNul(lines);
  return eventually(
    async () => (await tryGit(repository, ['update-index', '-z', '--index-info'], { input })).exitCode === 0,
  );
}
