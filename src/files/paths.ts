import { readdirSync, readlinkSync, realpathSync, type Stats } from 'node:fs';
import { dirname, isAbsolute, join, parse, resolve, sep } from 'node:path';
import { attempt } from '../base/problem.ts';
import { badPath } from '../messages/files.ts';
import type { Place } from '../policy/effects.ts';
import { folded } from '../policy/patterns.ts';
import { statOrNothing } from './entries.ts';
import { ignoresCase } from './letter-case.ts';
import { parentOf } from './parent.ts';
import { entryIn, layerAt, namesIn, statIn, type Tree } from './tree.ts';

const MOST_LINKS = 40;
const SEPARATORS = sep === '/' ? '/' : /[\\/]/;

/** Spells `absolute` from the root, with `/`, or gives `null` if it lies outside. Both must be normalised. */
export function relativeTo(root: string, absolute: string): string | null {
  if (absolute === root) return '';
  const prefix = root.endsWith(sep) ? root : root + sep;
  return absolute.startsWith(prefix) ? absolute.slice(prefix.length).replaceAll(sep, '/') : null;
}

export { parentOf, statOrNothing };
export const nameOf = (path: string): string => path.slice(path.lastIndexOf('/') + 1);
export const childOf = (folder: string, name: string) => (folder === '' ? name : `${folder}/${name}`);
export const isInside = (folder: string, path: string) => folder === '' || path.startsWith(`${folder}/`);
/** Lists the folders on the way to `path`, outermost first and without the root. */
export function foldersAbove(path: string): string[] {
  const folders = [];
  for (let at = path.indexOf('/'); at >= 0; at = path.indexOf('/', at + 1)) folders.push(path.slice(0, at));
  return folders;
}
export const isAtOrBelow = (place: string, path: string) => path === place || isInside(place, path);

export function realOrNothing(absolute: string): string | undefined {
  return attempt(() => realpathSync.native(absolute));
}

/** Looks at a path through the layers, which only the project has. */
function statAt(tree: Tree, absolute: string): Stats | undefined {
  const inside = tree.layers?.length ? relativeTo(tree.root, absolute) : null;
  return inside === null ? statOrNothing(absolute) : statIn(tree, inside);
}

function targetOf(tree: Tree, link: string): string | undefined {
  const inside = relativeTo(tree.root, link);
  if (inside === null || !layerAt(tree, inside)) return readlinkSync(link);
  const entry = entryIn(tree, inside);
  return entry?.type === 'symlink' ? entry.target : undefined;
}

/** Returns the name as the folder stores it, which may be another Unicode form of the same, or in another case. */
function storedName(tree: Tree, folder: string, name: string): string {
  const inside = relativeTo(tree.root, folder);
  const anyCase = ignoresCase(tree.root);
  if (!anyCase && (!/\P{ASCII}/u.test(name) || statAt(tree, join(folder, name)))) return name;
  try {
    // Above the root, another file system may tell the names apart.
    const folds = anyCase && (inside !== null || statOrNothing(join(folder, name)));
    const plain = folds ? folded : (each: string) => each.normalize('NFC');
    const names = inside === null ? readdirSync(folder) : namesIn(tree, inside);
    return names.includes(name) ? name : (names.find((stored) => plain(stored) === plain(name)) ?? name);
  } catch {
    return name;
  }
}

/** Resolves a path as realpath does, though its end need not exist. A loop of links gives nothing. */
function follow(tree: Tree, start: string, path: string, followLast: boolean): string | undefined {
  let current = isAbsolute(path) ? parse(path).root : start;
  const namesOf = (value: string) => value.slice(parse(value).root.length).split(SEPARATORS).filter(Boolean);
  const pending = namesOf(path);
  let links = 0;
  for (let name = pending.shift(); name !== undefined; name = pending.shift()) {
    if (name === '.') continue;
    const next = name === '..' ? dirname(current) : join(current, storedName(tree, current, name));
    const stats = statAt(tree, next);
    if (!stats?.isSymbolicLink() || (pending.length === 0 && !followLast)) {
      current = next;
      continue;
    }
    const target = ++links > MOST_LINKS ? undefined : targetOf(tree, next);
    if (target === undefined) return undefined;
    if (isAbsolute(target)) current = parse(target).root;
    pending.unshift(...namesOf(target));
  }
  return current;
}

/** Returns the spelling from the root, even if the root was reached through a symlink. */
function askedSpelling(root: string, absolute: string): string | undefined {
  const direct = relativeTo(root, absolute);
  if (direct !== null) return direct;
  for (let prefix = absolute; dirname(prefix) !== prefix; prefix = dirname(prefix)) {
    if (realOrNothing(prefix) === root) return relativeTo(prefix, absolute) ?? undefined;
  }
  return undefined;
}

function checkSpelling(path: string): void {
  const tooLong = path.length > 4000 || path.split(SEPARATORS).some((name) => Buffer.byteLength(name) > 255);
  if (tooLong || /[\0\p{Cs}]/u.test(path)) throw badPath();
}

/** Asks the system, which is quicker than `follow`, where its answer is sure to be the tree's too. */
function resolvedBySystem(tree: Tree, spelled: string): string | undefined {
  const real = ignoresCase(tree.root) ? undefined : realOrNothing(spelled);
  if (!tree.layers?.length) return real;
  // With no link and no `..` on the way, only a layer could still put something else there.
  const path = real === spelled ? relativeTo(tree.root, real) : null;
  return path === null || layerAt(tree, path) ? undefined : real;
}

export interface ResolveOptions {
  /** Names the folder of the project that a relative path starts in. */
  readonly from?: string;
  /** Is false for moving or deleting, which act on a symlink itself. */
  readonly followLast?: boolean;
}

/** Finds where `path` really leads. */
export function resolvePlace(
  project: string | Tree,
  path: string,
  { from = '', followLast = true }: ResolveOptions = {},
): Place {
  const tree = typeof project === 'string' ? { root: project } : project;
  const { root } = tree;
  checkSpelling(path);
  const label = path === '' ? '.' : path;
  if (path === '~' || path.startsWith('~/')) return { real: null, label };
  const start = from === '' ? root : join(root, from);
  const spelled = isAbsolute(path) ? path : start + sep + path;
  const existing = followLast ? resolvedBySystem(tree, spelled) : undefined;
  const absolute = existing ?? follow(tree, start, path, followLast);
  const real = absolute === undefined ? null : relativeTo(root, absolute);
  if (absolute === undefined || real === null) return { real: null, label };
  const asked = existing === spelled ? real : askedSpelling(root, resolve(start, path));
  return {
    real,
    asked: asked === real ? undefined : asked,
    label: asked || label,
    isFolder: (existing ? statOrNothing(existing) : statAt(tree, absolute))?.isDirectory() ?? false,
  };
}
