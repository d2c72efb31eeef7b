import { dirname, join } from 'node:path';
import { isInside, statOrNothing } from '../files/paths.ts';
import { type OnHit, type Search, searchFiles } from '../files/search.ts';
import { layerAt, statIn, type Tree } from '../files/tree.ts';
import { ignoredPaths, trackedDespiteRules } from '../git/ignored.ts';

function isInRepository(folder: string): boolean {
  if (statOrNothing(join(folder, '.git'))) return true;
  return dirname(folder) !== folder && isInRepository(dirname(folder));
}

export function searchTree(tree: Tree, search: Search, signal: AbortSignal, take: OnHit): Promise<void> {
  const { root } = tree;
  const tracked = !search.includeIgnored && isInRepository(root) ? trackedDespiteRules(root, search.path) : undefined;
  return searchFiles(tree, search, tracked, signal, take);
}

/** Lists what a search of `folder` skips as ignored, folders with a `/`. Outside a repository it cannot tell. */
export async function skippedIn(tree: Tree, folder: string): Promise<string[] | undefined> {
  const { root, layers = [] } = tree;
  if (!isInRepository(root)) return undefined;
  const persons = (await ignoredPaths(root, folder)).filter((path) => {
    const plain = path.replace(/\/$/, '');
    return statIn(tree, plain) && (path.endsWith('/') || !layerAt(tree, plain));
  });
  const made = layers
    .flatMap(({ paths }) => paths.entries(folder))
    .flatMap(([, { stats, ignoredAt }]) => (stats && ignoredAt) || []);
  const spelled = [...new Set(made)].map((path) => (statIn(tree, path)?.isDirectory() ? `${path}/` : path));
  return [...new Set([...persons, ...spelled])].filter((path) => isInside(folder, path) && path !== `${folder}/`);
}
