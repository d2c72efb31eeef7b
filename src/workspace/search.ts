import { dirname, join } from 'node:path';
import { isInside, statOrNothing } from '../files/paths.ts';
import { type OnHit, type Search, searchFiles } from '../files/search.ts';
import { locate, type Tree } from '../files/tree.ts';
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

/** What a search of `folder` skips as ignored; a folder ends in `/`. Outside a repository there is nobody to ask. */
export async function skippedIn(tree: Tree, folder: string): Promise<string[] | undefined> {
  const { root, draft } = tree;
  if (!isInRepository(root)) return undefined;
  const isSearched = (path: string) => path === `${folder}/` || draft?.edited.has(path);
  const persons = (await ignoredPaths(root, folder)).filter((path) => locate(tree, path.replace(/\/$/, '')));
  const output = [...(draft?.paths ?? [])].flatMap(([path, kind]) => (kind === 'file' ? path : []));
  return [...new Set([...persons, ...output])].filter((path) => isInside(folder, path) && !isSearched(path));
}
