import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as pause } from 'node:timers/promises';
import { gitProblems } from '../messages/git-problems.ts';
import type { RawChange } from './raw-diff.ts';
import type { Repository } from './repository.ts';
import { git, joinWithNul, splitAtNul, tryGit } from './run.ts';

// This file changes the person's own index.

const ATTEMPTS = 20;
const PAUSE_MS = 100;

/** Tries again for a while, as editors run git in the background and hold its lock for a moment each time. */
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

/** Writes what `git update-index --index-info` takes. */
export const indexLines = (changes: readonly Pick<RawChange, 'fromTop' | 'after'>[]) =>
  changes.map(({ after, fromTop }) => `${after.mode} ${after.id}\t${fromTop}`);

/** Writes the line that takes a path out of the index, with all sides of a conflict. `id` only gives a length. */
export const removalLine = (fromTop: string, id: string) => `0 ${'0'.repeat(id.length)}\t${fromTop}`;

/** Matches the tags that `git ls-files -v` gives an entry with each flag. */
const FLAGS = { '--skip-worktree': /^[Ss]/, '--assume-unchanged': /^[a-z]/ };

/** Touches only those paths, so whatever else was staged stays staged. False if another git would not let go. */
export async function updateIndex(repository: Repository, lines: readonly string[]): Promise<boolean> {
  const update = (flag: string, input: readonly string[], ...more: string[]) =>
    eventually(
      async () =>
        (await tryGit(repository, ['update-index', '-z', flag, ...more], { input: joinWithNul(input) })).exitCode === 0,
    );
  const staying = new Set(lines.flatMap((line) => /^[1-7]\d+ \w+\t(.*)/s.exec(line)?.[1] ?? []));
  const entries = splitAtNul(await git(repository, ['ls-files', '-v', '-z'])).filter((entry) =>
    staying.has(entry.slice(2)),
  );
  if (!(await update('--index-info', lines))) return false;
  // A new entry has none, and the person's next `commit -a` would take what they keep out of git with one.
  for (const [flag, tag] of Object.entries(FLAGS)) {
    const paths = entries.flatMap((entry) => (tag.test(entry) ? entry.slice(2) : []));
    if (paths.length > 0 && !(await update(flag, paths, '--stdin'))) return false;
  }
  return true;
}
