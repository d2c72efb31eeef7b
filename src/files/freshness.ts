import { accessSync, constants, type Stats } from 'node:fs';
import { Problem } from '../base/problem.ts';
import { fileFault, notFolder, sameButForCase, stale } from '../messages/files.ts';
import { byPath, type FileChange, isFolder, type PathChange, pathsOf, sameEntry } from './change.ts';
import { defaultMode } from './entries.ts';
import { caseTwins, ignoresCase, tellingApart } from './letter-case.ts';
import { childOf, parentOf } from './paths.ts';
import { entryIn, layerAt, namesIn, statIn, type Tree } from './tree.ts';

// This file tests whether the disk is still as a list of changes found it.

/** Tells whether only real folders lead to `path`. Behind a file or a symlink, nothing counts as being there. */
export function isReachable(tree: Tree, path: string): boolean {
  const folder = parentOf(path);
  return folder === '' || (isReachable(tree, folder) && statIn(tree, folder)?.isDirectory() === true);
}

export function statsInside(tree: Tree, path: string): Stats | undefined {
  return isReachable(tree, path) ? statIn(tree, path) : undefined;
}

/** Throws if a folder on the way is closed to us: `statsInside` would take that for nothing being there. */
export function requireOpenWay(tree: Tree, path: string): void {
  for (let folder = parentOf(path); folder !== ''; folder = parentOf(folder)) {
    try {
      const isOnDisk = statsInside(tree, folder)?.isDirectory() && !layerAt(tree, folder);
      if (isOnDisk) accessSync(`${tree.root}/${folder}`, constants.X_OK);
    } catch (error) {
      throw fileFault(folder, error);
    }
  }
}

const hasMode = (stats: Stats | undefined, entry: PathChange['before']) =>
  stats !== undefined && entry !== null && 'mode' in entry && (stats.mode & 0o7777) === entry.mode;

/** Tells whether `expected` is what stands at `path`. Throws if a file is there that we may not read. */
export function holds(tree: Tree, path: string, expected: PathChange['before']): boolean {
  const stats = statsInside(tree, path);
  if (!stats || !expected) return !stats && !expected;
  if (expected.type === 'stamp') {
    return stats.isFile() && stats.size === expected.size && Math.abs(stats.mtimeMs - expected.modified) < 1;
  }
  if (expected.type === 'file' && (stats.size !== expected.bytes.length || !hasMode(stats, expected))) return false;
  try {
    return sameEntry(entryIn(tree, path), expected);
  } catch (error) {
    // Something unreadable, such as a pipe, is not what was expected.
    if (error instanceof Problem && error.code !== 'io_error') return false;
    throw error;
  }
}

/** Tells whether `folder` is a folder with something in it besides the `known` paths. */
export function holdsOthers(tree: Tree, folder: string, known: { has(path: string): boolean }): boolean {
  if (!statsInside(tree, folder)?.isDirectory()) return false;
  return namesIn(tree, folder).some((name) => !known.has(childOf(folder, name)));
}

/** Tells whether the owner may not read this file, or not look into this folder. */
function isClosed(entry: PathChange['before']): boolean {
  if (entry?.type === 'folder') return (entry.mode & 0o500) !== 0o500;
  return entry?.type === 'file' && (entry.mode & 0o400) === 0;
}

/** Tells which paths cannot be looked at for their own mode, or a folder's. The writer checks those as it goes. */
export function closedAmong(tree: Tree, changes: readonly PathChange[]): (path: string) => boolean {
  const isStillClosed = ({ path, before }: PathChange) => isClosed(before) && hasMode(statsInside(tree, path), before);
  const closed = new Set(changes.filter(isStillClosed).map(({ path }) => path));
  const isBehind = (path: string): boolean => path !== '' && (closed.has(path) || isBehind(parentOf(path)));
  return (path) => closed.size > 0 && isBehind(path);
}

/**
 * Throws `stale` unless every path is as the changes found it, and still leads where it did.
 * Returns the folders that have to be made for them.
 */
export function checkFresh(given: Tree, changes: readonly PathChange[]): FileChange[] {
  const all = new Map(changes.map((change) => [change.path, change]));
  const tree = tellingApart(given, all.keys());
  const [one, other] = tree === given ? [] : caseTwins(changes.flatMap(({ path, after }) => (after ? path : [])));
  if (one && other && ignoresCase(given.root)) throw sameButForCase(one, other);
  const isOutOfSight = closedAmong(tree, changes);
  const missing: FileChange[] = [];
  const checked = new Set(['']);
  for (const { path, before, after } of changes) {
    if (isOutOfSight(path)) continue;
    if (!holds(tree, path, before)) throw stale(path);
    const goesAway = isFolder(before) && !isFolder(after);
    if (goesAway && holdsOthers(tree, path, all)) throw stale(path);

    for (let folder = parentOf(path); after && !checked.has(folder); folder = parentOf(folder)) {
      checked.add(folder);
      const planned = all.get(folder);
      if (planned && !isFolder(planned.after)) throw notFolder(folder);
      if (planned) continue;
      const stats = statsInside(tree, folder);
      if (stats && !stats.isDirectory()) throw stale(folder);
      if (!stats) missing.push({ path: folder, before: null, after: { type: 'folder', mode: defaultMode('folder') } });
    }
  }
  return missing;
}

/** Drops the removal of each folder that holds something which the changes do not remove. */
export function sparingOccupiedFolders<Change extends PathChange>(given: Tree, changes: readonly Change[]): Change[] {
  const tree = tellingApart(given, pathsOf(changes));
  const isOutOfSight = closedAmong(tree, changes);
  const removed = new Set<string>();
  const isOccupied = (folder: string) => !isOutOfSight(folder) && holdsOthers(tree, folder, removed);
  return changes
    .toSorted(byPath)
    .toReversed()
    .filter(({ path, before, after }) => after || (!(isFolder(before) && isOccupied(path)) && removed.add(path)));
}
