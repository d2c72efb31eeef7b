import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { openRepository } from './repository.ts';
import { statusEntries } from './status.ts';

async function differingPaths(root: string, paths: readonly string[]): Promise<Set<string> | undefined> {
  const present = paths.filter((path) => existsSync(join(root, path)));
  if (present.length === 0) return new Set();
  try {
    const entries = await statusEntries(await openRepository(root), present, { ignored: true });
    const files = new Set(entries.map(({ path }) => path.normalize()));
    const ignoredFolders = entries.filter(({ path, code }) => code === '!!' && path.endsWith('/'));
    return new Set(
      present.filter(
        (path) => files.has(path.normalize()) || ignoredFolders.some((folder) => path.startsWith(folder.path)),
      ),
    );
  } catch {
    // This only adds a warning to a question, so it must never stand in the question's way.
    return undefined;
  }
}

/** Picks those of `paths` whose content git could not bring back, or none when git cannot tell. */
export async function uncommittedPaths(root: string, paths: readonly string[]): Promise<Set<string>> {
  return (await differingPaths(root, paths)) ?? new Set();
}

/** Picks those of `paths` that stand on disk just as the last commit has them, or none when git cannot tell. */
export async function committedPaths(root: string, paths: readonly string[]): Promise<string[]> {
  const present = paths.filter((path) => existsSync(join(root, path)));
  const differing = await differingPaths(root, present);
  return differing ? present.filter((path) => !differing.has(path)) : [];
}
