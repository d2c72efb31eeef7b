import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { statsInside } from '../files/freshness.ts';
import { openRepository, pathspecs, type Repository } from './repository.ts';
import { git } from './run.ts';
import { isNestedRepository, type StatusEntry, statusEntries } from './status.ts';

/** Lists the submodules that are checked out, each ending in `/`. */
async function submodules(repository: Repository): Promise<string[]> {
  if (!existsSync(join(repository.top, '.gitmodules'))) return [];
  const index = await git(repository, ['ls-files', '--stage', '-z', '--', ...pathspecs(repository, [])]);
  return [...index.matchAll(/(?:^|\0)160000 \w+ \d\t([^\0]+)/g)]
    .map(([, fromTop = '']) => fromTop.slice(repository.prefix.length))
    .filter((path) => statsInside({ root: repository.root }, `${path}/.git`))
    .map((path) => `${path}/`);
}

/**
 * Lists what has changed inside submodules and nested repositories. `entries` is the repository's own status. Each is
 * asked by itself: git would ask it with its own filters on.
 */
export async function nestedChanges(repository: Repository, entries: readonly StatusEntry[]): Promise<string[]> {
  const changed: string[] = [];
  for (const folder of [
    ...(await submodules(repository)),
    ...entries.filter(isNestedRepository).map(({ path }) => path),
  ]) {
    // One that is damaged must not stand in the way of the project's own status.
    const nested = await openRepository(join(repository.root, folder), repository.outermost).catch(() => undefined);
    if (nested?.prefix !== '') continue;
    const inner = await statusEntries(nested);
    const own = inner.filter((entry) => !isNestedRepository(entry)).map(({ path }) => path);
    changed.push(...[...own, ...(await nestedChanges(nested, inner))].map((path) => folder + path));
  }
  return changed;
}
