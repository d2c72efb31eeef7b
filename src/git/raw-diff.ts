import type { Repository } from './repository.ts';
import { git } from './run.ts';

export interface Version {
  /** Holds git's octal mode, which is all zeros when nothing is there. */
  readonly mode: string;
  readonly id: string;
}

export interface RawChange {
  readonly fromTop: string;
  readonly letter: string;
  readonly before: Version;
  readonly after: Version;
}

export const RAW_FORMAT = ['-r', '-z', '--raw', '--no-abbrev', '--no-renames'];
export const SUBMODULE_MODE = '160000';

/** Parses what git prints for a diff in `RAW_FORMAT`. */
export function parseRaw(output: string): RawChange[] {
  const records = output.matchAll(/:(\d+) (\d+) (\w+) (\w+) (\w)\0([^\0]*)\0/g);
  return [...records].map(([, oldMode = '', newMode = '', oldId = '', newId = '', letter = '', fromTop = '']) => ({
    fromTop,
    letter,
    before: { mode: oldMode, id: oldId },
    after: { mode: newMode, id: newId },
  }));
}

export const touchesSubmodule = ({ before, after }: RawChange): boolean =>
  before.mode === SUBMODULE_MODE || after.mode === SUBMODULE_MODE;

export const isSubmoduleUpdate = ({ before, after }: RawChange): boolean =>
  before.mode === SUBMODULE_MODE && after.mode === SUBMODULE_MODE;

/** Returns `commit`, or the empty tree where there is none yet. */
export async function treeOf(repository: Repository, commit: string | undefined): Promise<string> {
  return commit ?? (await git(repository, ['hash-object', '-t', 'tree', '--stdin']));
}

export async function changesBetween(repository: Repository, from: string, to: string) {
  // `.gitmodules` can ask git to keep quiet about a submodule.
  const args = ['diff-tree', ...RAW_FORMAT, '--ignore-submodules=none', from, to, '--'];
  return parseRaw(await git(repository, args));
}
