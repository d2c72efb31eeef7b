import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { ignoresCase } from '../files/letter-case.ts';
import { folded } from '../policy/patterns.ts';
import { pathspecs, projectPath, type Repository } from './repository.ts';
import { git, splitAtNul } from './run.ts';

// Where the file system ignores case, `a.ts` is still found after it has become `A.ts`, so git sees no rename.

/** Makes a test of whether a path is spelled as on disk. It reads each folder once. */
export function spellingTest(root: string): (path: string) => boolean {
  const listings = new Map<string, Set<string>>();
  const namesIn = (folder: string) => {
    const names = listings.get(folder) ?? new Set(readdirSync(join(root, folder)).map((name) => name.normalize()));
    listings.set(folder, names);
    return names;
  };
  return (path) =>
    path.split('/').every((name, depth, all) => namesIn(all.slice(0, depth).join('/')).has(name.normalize()));
}

/** Finds each tracked file that is now spelled with other letter case, and that spelling. */
export async function caseRenames(repository: Repository): Promise<Map<string, string>> {
  const { root } = repository;
  if (!ignoresCase(root)) return new Map();
  const list = async (...flags: string[]) => {
    const args = ['ls-files', '-z', ...flags, '--', ...pathspecs(repository, [])];
    const names = splitAtNul(await git(repository, args, { settings: ['core.ignoreCase=false'] }));
    return names.flatMap((fromTop) => projectPath(repository, fromTop) ?? []);
  };
  const others = new Map((await list('--others', '--exclude-standard')).map((path) => [folded(path), path]));
  if (others.size === 0) return new Map();
  const isSpelled = spellingTest(root);
  return new Map(
    (await list('--cached')).flatMap((path) => {
      const now = others.get(folded(path));
      return now !== undefined && !isSpelled(path) ? [[path, now] as const] : [];
    }),
  );
}
