import { readFileSync, type Stats } from 'node:fs';
import { join } from 'node:path';
import { Problem } from '../base/problem.ts';
import { parentOf } from '../files/paths.ts';
import { linkedDependencies } from '../messages/sandbox.ts';
import { nameOf, outermost } from './tree.ts';
import { dependencyFolderOf, type View } from './view.ts';

/** Paths with what a command left there, `null` for nothing. Parents come first. */
export type Touched = ReadonlyMap<string, Stats | null>;

export interface Sorted {
  /** For the changeset. */
  readonly judged: Touched;
  readonly outputs: Touched;
  /** Caches and the like, each by its outermost folder. */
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

/** Decides for each touched path whether it is part of the changeset, build output, or to be dropped. */
export function sortTouched(
  touched: Touched,
  files: string,
  view: View,
  real: (path: string) => Stats | undefined,
): Sorted {
  const judged = new Map<string, Stats | null>();
  const outputs = new Map<string, Stats | null>();
  const dropped = new Set<string>();
  const { rules, git } = view;

  const selfIgnoring = selfIgnoringFolders(touched, files);
  const isCache = (folder: string) => nameOf(folder) === '__pycache__' || (selfIgnoring.has(folder) && !real(folder));
  const cacheOf = (path: string) => dependencyFolderOf(path) ?? outermost(path, isCache);
  // git refuses to answer for a path beyond a link, so the link answers for all that replaced it.
  const spelledForGit = (path: string) => {
    const link = outermost(path, (at) => real(at)?.isSymbolicLink() === true);
    return link ?? ((touched.get(path) ?? real(path))?.isDirectory() ? `${path}/` : path);
  };
  const matched = git.matching([...touched.keys()].filter((path) => !cacheOf(path)).map(spelledForGit));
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
    const ignored = (cache || matched.has(spelledForGit(path))) && !rules.claimed(path) && !isTracked(path);

    if (standIn || special) dropped.add(standIn ?? path);
    else if (!ignored) judged.set(path, stats);
    else if (rules.output(path, isFolder)) outputs.set(path, stats);
    else if (!isFolder) dropped.add(cache ?? path);
  }
  return { judged, outputs, dropped: [...dropped] };
}
