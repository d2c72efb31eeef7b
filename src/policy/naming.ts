import { remembered } from '../base/remembered.ts';
import { dependencyFolderOf } from './names.ts';
import { type PatternSet, patternSet } from './patterns.ts';
import type { Permissions } from './permissions.ts';

// What git ignores is often private, so it is hidden unless a pattern names it: `src/generated/**` does, `src/**` does not.

/** Matches ignored names that are in every folder, and would keep it from being moved. */
const HARMLESS = /(^|\/)(__pycache__|\.DS_Store)$/;

/** Gives the ignored file or folder in `path` another name. It keeps its extension, so `*.json` names nothing. */
const disguised = (path: string, ignoredAt: string) =>
  ignoredAt.replace(/[^/]+?(\.[^./]+)?$/, '\u0001$1') + path.slice(ignoredAt.length);

/** Tests whether a pattern matches `path` for the name of `ignoredAt`, the ignored path that it is or lies in. */
export function namesIgnored(patterns: PatternSet, path: string, ignoredAt: string, isFolder = false): boolean {
  const anyway = patterns.matching(disguised(path, ignoredAt), isFolder);
  return patterns.matching(path, isFolder).some((pattern) => !anyway.includes(pattern));
}

const patternsOf = remembered((permissions: Permissions) => {
  const { read, write, sandbox, commands } = permissions;
  const written = [sandbox, ...commands].flatMap(({ outputPaths }) => outputPaths);
  const listed = [
    ...read.allowedPatterns,
    ...write.allowedPatterns,
    ...sandbox.readPaths,
    ...written,
    ...commands.flatMap(({ writePaths }) => writePaths),
  ];
  const exceptions = permissions.entries('fs_read').flatMap(({ except_paths = [] }) => except_paths);
  return {
    each: listed.map((pattern) => patternSet('allow', [pattern])),
    sets: [patternSet('allow', listed), patternSet('deny', exceptions)],
  };
});

/** Tests whether git's ignoring `ignoredAt` keeps `path` from the role. */
export function hidesIgnored(permissions: Permissions, path: string, ignoredAt: string, isFolder = false): boolean {
  if (HARMLESS.test(ignoredAt) || dependencyFolderOf(path)) return false;
  if (isFolder && mayNameInside(permissions, path, ignoredAt)) return false;
  return !patternsOf(permissions).sets.some((patterns) => namesIgnored(patterns, path, ignoredAt, isFolder));
}

/** Tests whether a pattern could name something in an ignored folder. */
export function mayNameInside(permissions: Permissions, folder: string, ignoredAt: string): boolean {
  const other = disguised(folder, ignoredAt);
  return patternsOf(permissions).each.some((pattern) => pattern.reachesInto(folder) && !pattern.reachesInto(other));
}
