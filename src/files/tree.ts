import { constants, type Dirent, readdirSync, Stats } from 'node:fs';
import type { Entry } from './change.ts';
import { defaultMode, readEntry, statOrNothing } from './entries.ts';
import { parentOf } from './parent.ts';
import type { PathMap } from './path-map.ts';

/** Holds changes that lie over the person's files: a draft's, or those that commands left in a working copy. */
export interface Layer {
  readonly paths: PathMap<{
    /** Describes what is there. `null` takes away what lies beneath. */
    readonly stats: Stats | null;
    /** Names the outermost path above it, or itself, that is ignored. */
    readonly ignoredAt?: string;
  }>;
  /** Reads one of its entries. Errors call the path `label`. */
  read(path: string, label: string): Entry | null;
  /** Writes the content of one of its files to a new file at `place`. */
  save(path: string, place: string): unknown;
}

/** Shows the project as an agent sees it: the person's files, with any layers on top. */
export interface Tree {
  readonly root: string;
  /** Lists the layers, topmost first. */
  readonly layers?: readonly Layer[];
  /** Picks the paths to find only as they are spelled, where the file system ignores case. That takes a listing. */
  readonly mustMatchCase?: (path: string) => boolean;
}

const TYPE_BITS = { file: constants.S_IFREG, folder: constants.S_IFDIR, symlink: constants.S_IFLNK };

/** Returns what `lstat` would say of an entry that is held in memory. */
export function statsOf(entry: Entry): Stats {
  const mode = TYPE_BITS[entry.type] | (entry.type === 'symlink' ? 0o777 : entry.mode);
  return Object.assign(Object.create(Stats.prototype), { mode, size: entry.type === 'file' ? entry.bytes.length : 0 });
}

const isRealFolder = (root: string, path: string) => statOrNothing(`${root}/${path}`)?.isDirectory() === true;
const closesFolder = ({ paths }: Layer, folder: string) =>
  paths.along(folder).some(({ stats }) => !stats?.isDirectory());

function isMisspelled(tree: Tree, path: string): boolean {
  if (!tree.mustMatchCase || path === '') return false;
  const [folder, name] = [parentOf(path), path.slice(path.lastIndexOf('/') + 1).normalize('NFC')];
  if (isMisspelled(tree, folder)) return true;
  if (!tree.mustMatchCase(path) || !isRealFolder(tree.root, folder)) return false;
  return !readdirSync(`${tree.root}/${folder}`).some((stored) => stored.normalize('NFC') === name);
}

/** Tells whether the person's own folder shows through the layers. Where a layer has a folder, they may have a link. */
function showsThrough(tree: Tree, folder: string): boolean {
  const { root, layers = [] } = tree;
  if (layers.some((layer) => closesFolder(layer, folder))) return false;
  for (let above = folder; above !== ''; above = parentOf(above)) {
    if (layers.some(({ paths }) => paths.at(above)) && !isRealFolder(root, above)) return false;
  }
  return !isMisspelled(tree, folder);
}

/** Returns the layer that answers for `path`, or nothing if the person's files do. */
export function layerAt(tree: Tree, path: string): Layer | undefined {
  return tree.layers?.find((layer) => layer.paths.get(path) || closesFolder(layer, parentOf(path)));
}

function statWithoutParents(tree: Tree, path: string): Stats | undefined {
  const layer = layerAt(tree, path);
  if (layer) return layer.paths.get(path)?.stats ?? undefined;
  const isShown = showsThrough(tree, parentOf(path)) && !isMisspelled(tree, path);
  return isShown ? statOrNothing(`${tree.root}/${path}`) : undefined;
}

/** Tells whether `path` is a folder only because a layer has something in it, as when the person has removed theirs. */
function isImplied(tree: Tree, path: string, found: Stats | undefined): boolean {
  if (found?.isDirectory()) return false;
  const answering = layerAt(tree, path);
  for (const layer of tree.layers ?? []) {
    if (layer === answering) break;
    if (layer.paths.entries(path).some(([, { stats }]) => stats)) return true;
  }
  return false;
}

const impliedFolder = (): Entry => ({ type: 'folder', mode: defaultMode('folder') });

/** Returns what stands at `path` itself. Any failure counts as nothing. */
export function statIn(tree: Tree, path: string): Stats | undefined {
  const found = statWithoutParents(tree, path);
  return isImplied(tree, path, found) ? statsOf(impliedFolder()) : found;
}

/** Returns what stands at `path`, with its content. Errors call it `label`. */
export function entryIn(tree: Tree, path: string, label = path): Entry | null {
  const layer = layerAt(tree, path);
  const mayBeImplied = tree.layers?.some(({ paths }) => paths.at(path));
  if (mayBeImplied && isImplied(tree, path, statWithoutParents(tree, path))) return impliedFolder();
  if (layer) return layer.paths.get(path)?.stats ? layer.read(path, label) : null;
  return showsThrough(tree, parentOf(path)) && !isMisspelled(tree, path) ? readEntry(tree.root, path, label) : null;
}

/** Returns what a folder holds, by name and in no order. Throws as `readdir` does. */
export function entriesIn(tree: Tree, folder: string): Map<string, Dirent | Stats> {
  const listed = showsThrough(tree, folder) ? readdirSync(`${tree.root}/${folder}`, { withFileTypes: true }) : [];
  const entries = new Map<string, Dirent | Stats>(listed.map((entry) => [entry.name, entry]));
  for (const name of tree.layers?.flatMap(({ paths }) => paths.namesIn(folder)) ?? []) {
    const stats = statIn(tree, folder === '' ? name : `${folder}/${name}`);
    if (stats) entries.set(name, stats);
    else entries.delete(name);
  }
  return entries;
}

export const namesIn = (tree: Tree, folder: string): string[] => [...entriesIn(tree, folder).keys()];
