import { readFileSync, type Stats } from 'node:fs';
import { join } from 'node:path';
import { Problem } from '../base/problem.ts';
import { parentOf } from '../files/paths.ts';
import { placeIn, type Tree } from '../files/tree.ts';
import { lookupIn, nameOf, outermost, sameBytes } from '../files/walk.ts';
import { linkedDependencies } from '../messages/sandbox.ts';
import { dependencyFolderOf, type View } from '../working-copy/view.ts';

/** Paths with what a command left there, `null` for nothing. Parents come first. */
export type Touched = ReadonlyMap<string, Stats | null>;

type Lookup = (path: string) => Stats | undefined;

export interface Sorted {
  /** For the changeset. */
  readonly judged: Touched;
  readonly outputs: Touched;
  /** Caches and the like, each by its outermost folder if that is new. */
  readonly dropped: readonly string[];
}

/** New folders that ignore themselves, as the caches of pytest, ruff and mypy do. git has not seen them yet. */
function selfIgnoringFolders(touched: Touched, files: string): Set<string> {
  const folders = new Set<string>();
  for (const [path, stats] of touched) {
    if (nameOf(path) !== '.gitignore' || !stats?.isFile() || stats.size > 1000) continue;
    const lines = readFileSync(join(files, path), 'utf8').split(/\r?\n/);
    const rules = lines.filter((line) => line && !line.startsWith('#'));
    if (rules.join() === '*') folders.add(parentOf(path));
  }
  return folders;
}

/**
 * Tells whether an ignored file is one that the changeset removes elsewhere. Were it dropped, the file would be at
 * neither end. It has the same content, or the same name as one that was tracked in spite of an ignore rule.
 * All empty files have the same content, so those need the same name too.
 */
function moveDetector(judged: Touched, files: string, tree: Tree, real: Lookup, isIgnored: (path: string) => boolean) {
  const names = new Set<string>();
  const emptyNames = new Set<string>();
  const bySize = new Map<number, string[]>();
  for (const [path, stats] of judged) {
    const before = real(path);
    if (stats || !before || before.isDirectory()) continue;
    if (isIgnored(path) || !before.isFile()) names.add(nameOf(path));
    if (before.size === 0) emptyNames.add(nameOf(path));
    else if (before.isFile()) bySize.set(before.size, [...(bySize.get(before.size) ?? []), path]);
  }
  return (path: string, stats: Stats) =>
    names.has(nameOf(path)) ||
    (stats.size === 0 && emptyNames.has(nameOf(path))) ||
    (stats.isFile() && (bySize.get(stats.size) ?? []).some((old) => sameBytes(placeIn(tree, old), join(files, path))));
}

/** Decides for each touched path whether it is part of the changeset, build output, or to be dropped. */
export function sortTouched(touched: Touched, files: string, view: View, real: Lookup): Sorted {
  const judged = new Map<string, Stats | null>();
  const outputs = new Map<string, Stats | null>();
  const dropped = new Set<string>();
  /** Each with the cache or dependency folder that it lies in. */
  const ignoredFiles = new Map<string, string | undefined>();
  const { rules, git, draft } = view;

  const selfIgnoring = selfIgnoringFolders(touched, files);
  const isCache = (folder: string) => nameOf(folder) === '__pycache__' || (selfIgnoring.has(folder) && !real(folder));
  const cacheOf = (path: string) => dependencyFolderOf(path) ?? outermost(path, isCache);
  // git refuses to answer for a path beyond a link, so the link answers for all that replaced it.
  const beneath = draft ? lookupIn(view.root) : real;
  const spelledForGit = (path: string) => {
    const link = outermost(path, (at) => [real(at), beneath(at)].some((stats) => stats?.isSymbolicLink()));
    return link ?? ((touched.get(path) ?? real(path))?.isDirectory() ? `${path}/` : path);
  };
  const asked = [...touched.keys()].filter((path) => !cacheOf(path)).map(spelledForGit);
  const matched = git.matching(asked);
  // A draft's rules can ignore more. They cannot ignore less, or an unreviewed edit would show what the person hid.
  if (draft && [...draft.edited].some((path) => nameOf(path) === '.gitignore')) {
    for (const path of git.matchingIn(draft.folder, asked)) matched.add(path);
  }
  const isIgnored = (path: string) => cacheOf(path) !== undefined || matched.has(spelledForGit(path));
  let tracked: Set<string> | undefined;
  const isTracked = (path: string) => {
    if (!real(path)) return false;
    tracked ??= git.tracked();
    return tracked.has(path);
  };

  for (const [path, stats] of touched) {
    const standIn = outermost(path, (at) => view.standIns.has(at));
    const isFolder = (stats ?? real(path))?.isDirectory() ?? false;
    const special = stats && !stats.isFile() && !stats.isDirectory() && !stats.isSymbolicLink();
    if (standIn && view.standIns.get(standIn)?.linkedTo && rules.output(path, isFolder)) {
      throw new Problem('linked_dependencies', linkedDependencies(standIn));
    }
    const cache = cacheOf(path);
    const ignored = isIgnored(path) && !rules.claimed(path) && !isTracked(path);

    if (standIn || special) dropped.add(standIn ?? path);
    else if (!ignored) judged.set(path, stats);
    else if (rules.output(path, isFolder)) outputs.set(path, stats);
    else if (!isFolder) ignoredFiles.set(path, cache);
  }

  // An ignored folder that held a tracked file goes with it.
  for (const path of judged.keys()) {
    const folder = parentOf(path);
    if (touched.get(folder) === null && !outputs.has(folder)) judged.set(folder, null);
  }
  const wasMovedHere = moveDetector(judged, files, view, real, isIgnored);
  for (const [path, cache] of ignoredFiles) {
    const stats = touched.get(path);
    if (stats && wasMovedHere(path, stats)) judged.set(path, stats);
    else dropped.add(cache && !real(cache) ? cache : path);
  }
  return { judged: new Map([...judged].sort(([a], [b]) => (a < b ? -1 : 1))), outputs, dropped: [...dropped].sort() };
}
