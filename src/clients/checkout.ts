// Some clients look for their settings by the git repository, not by the folder that they start in.
import { existsSync, readFileSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';

export interface Checkout {
  /** The folder that holds `.git`. */
  readonly top: string;
  /** The same, or for a linked worktree the top of the checkout that it was made from. */
  readonly main: string;
}

function mainOf(top: string): string {
  try {
    const own = resolve(top, readFileSync(join(top, '.git'), 'utf8').replace('gitdir:', '').trim());
    const common = resolve(own, readFileSync(join(own, 'commondir'), 'utf8').trim());
    return basename(common) === '.git' ? dirname(common) : top;
  } catch {
    // Only a linked worktree has both files.
    return top;
  }
}

export function checkoutOf(folder: string): Checkout | undefined {
  if (existsSync(join(folder, '.git'))) return { top: folder, main: mainOf(folder) };
  return dirname(folder) === folder ? undefined : checkoutOf(dirname(folder));
}
