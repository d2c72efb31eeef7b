// This file reads how a folder lies in its git repository, from git's own files.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { attempt } from '../base/problem.ts';
import { realOrNothing } from '../files/paths.ts';

export interface Checkout {
  /** Names the folder that holds `.git`. */
  readonly top: string;
  /** Equals `top`, or for a linked worktree the top of the checkout that it was made from. */
  readonly main: string;
  /** Lists the tops of the other checkouts, for a linked worktree that its repository lists. */
  readonly others: readonly string[];
}

/** Reads a path that git wrote into a file, which may be relative to the file's folder. Either may be gone. */
function pathIn(folder: string, file: string): string | undefined {
  const written = attempt(() => readFileSync(join(folder, file), 'utf8'));
  return written === undefined ? undefined : realOrNothing(resolve(folder, written.replace('gitdir:', '').trim()));
}

function checkoutAt(top: string): Checkout {
  const own = pathIn(top, '.git');
  // Only a linked worktree has both files.
  const common = own && pathIn(own, 'commondir');
  const records = join(common ?? '', 'worktrees');
  if (!common || !existsSync(records)) return { top, main: top, others: [] };
  const main = basename(common) === '.git' ? dirname(common) : top;
  const linked = readdirSync(records)
    .flatMap((name) => pathIn(join(records, name), 'gitdir') ?? [])
    .map(dirname);
  // Any folder can bring a `.git` file that points here. Only the repository can point back.
  return { top, main, others: linked.includes(top) ? [main, ...linked].filter((other) => other !== top) : [] };
}

/** Finds the nearest checkout that holds `folder`. */
export function checkoutOf(folder: string): Checkout | undefined {
  if (existsSync(join(folder, '.git'))) return checkoutAt(folder);
  return dirname(folder) === folder ? undefined : checkoutOf(dirname(folder));
}
