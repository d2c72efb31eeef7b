import { type Dirent, lstatSync, readdirSync } from 'node:fs';
import { devNull } from 'node:os';
import { join } from 'node:path';
import { parentOf } from './parent.ts';

/**
 * What a draft has at a path. `gone` lists a removed folder's contents too. `parent` is a folder on the way to
 * something of the draft's: the project's own counts if there is one.
 */
export type DraftedKind = 'file' | 'folder' | 'parent' | 'gone';

/** A draft's files on disk, kept up to date by its owner. Only the gate writes there. */
export interface DraftLayer {
  /** Holds each `file` (or symlink), `folder` and `parent` at its path from the root. */
  readonly folder: string;
  readonly paths: ReadonlyMap<string, DraftedKind>;
  /** The files among them that are not build output. */
  readonly edited: ReadonlySet<string>;
  /** Rises with each change. */
  readonly version: number;
  /** Tells of each change, once it is on disk. Returns the way to stop. */
  onChange(listener: (paths: readonly string[]) => void): () => void;
}

/** The project as an agent sees it: the person's files, with a draft on top if there is one. */
export interface Tree {
  readonly root: string;
  readonly draft?: DraftLayer;
  /** The paths to find only as they are spelled, should the file system ignore letter case. That takes a listing. */
  readonly mustMatchCase?: (path: string) => boolean;
}

function isRealFolder(absolute: string): boolean {
  try {
    return lstatSync(absolute, { throwIfNoEntry: false })?.isDirectory() === true;
  } catch {
    return false;
  }
}

/** Whether the project's own contents of a folder show through the draft. */
function showsThrough(tree: Tree, folder: string): boolean {
  const { root, draft } = tree;
  for (let end = 0; draft && folder !== '' && end >= 0; ) {
    end = folder.indexOf('/', end + 1);
    const above = end < 0 ? folder : folder.slice(0, end);
    const kind = draft.paths.get(above);
    if (kind === undefined) return true;
    if (kind === 'file' || kind === 'gone' || !isRealFolder(join(root, above)) || isMisspelled(tree, above))
      return false;
  }
  return true;
}

function isMisspelled(tree: Tree, path: string): boolean {
  if (!tree.mustMatchCase || path === '') return false;
  const slash = path.lastIndexOf('/');
  const [folder, name] = [path.slice(0, Math.max(0, slash)), path.slice(slash + 1).normalize('NFC')];
  if (isMisspelled(tree, folder)) return true;
  if (!tree.mustMatchCase(path) || !isRealFolder(join(tree.root, folder))) return false;
  return !readdirSync(join(tree.root, folder)).some((stored) => stored.normalize('NFC') === name);
}

/** Where to look for `path`, which is from the root. Nothing, if the draft has taken it away. */
export function locate(tree: Tree, path: string): string | undefined {
  const { root, draft } = tree;
  const kind = draft?.paths.get(path);
  if (kind === 'gone') return undefined;
  if (draft && kind && (kind !== 'parent' || !showsThrough(tree, path))) return join(draft.folder, path);
  const isShown = showsThrough(tree, parentOf(path)) && !isMisspelled(tree, path);
  return isShown ? join(root, path) : undefined;
}

/** What a folder holds, in no order. Throws as `readdir` does. */
export function entriesIn(tree: Tree, folder: string): Dirent[] {
  const { root, draft } = tree;
  const read = (base: string) => readdirSync(join(base, folder), { withFileTypes: true });
  const kind = draft?.paths.get(folder);
  if (!draft || (folder !== '' && !kind && showsThrough(tree, folder))) return read(root);
  if (draft.paths.size === 0) return read(root);
  const prefix = folder === '' ? '' : `${folder}/`;
  const real = showsThrough(tree, folder) ? read(root).filter(({ name }) => !draft.paths.has(prefix + name)) : [];
  return [...real, ...read(draft.folder)];
}

/** A tree, or a plain folder by its absolute path. */
export type Files = Tree | string;

/** The folder on disk that answers for `path`. If none does, it is a place that can hold nothing. */
export function layerOf(files: Files, path: string): string {
  if (typeof files === 'string') return files;
  const { root, draft, mustMatchCase } = files;
  if (!draft?.paths.size && !mustMatchCase) return root;
  const place = locate(files, path);
  if (place === undefined) return devNull;
  return draft && place !== join(root, path) ? draft.folder : root;
}

/** Where on disk to look for `path`. */
export const placeIn = (files: Files, path: string) => `${layerOf(files, path)}/${path}`;

/** The names in a folder, in no order. Throws as `readdir` does. */
export function namesIn(files: Files, folder: string): string[] {
  if (typeof files === 'string' || !files.draft) return readdirSync(placeIn(files, folder));
  return entriesIn(files, folder).map(({ name }) => name);
}
