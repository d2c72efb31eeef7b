import { foldersAbove } from '../files/paths.ts';
import { caseRenames } from './letter-case.ts';
import { unchangedLfsFiles } from './lfs.ts';
import { type PathTest, pathspecs, projectPath, type Repository } from './repository.ts';
import { git, splitAtNul } from './run.ts';

export interface StatusEntry {
  /** Names the file. A nested repository or an ignored folder ends in `/`. */
  readonly path: string;
  /** Holds git's two letters: the index, then the work tree. */
  readonly code: string;
  /** Names the other end of a rename of letter case alone. A commit takes both ends, or it would hold two names. */
  readonly twin?: string;
}

const MOST_PATHSPECS = 200;

/** Lists what differs from `HEAD` in the project. Given `paths`, it may report others too. */
export async function statusEntries(
  repository: Repository,
  paths: readonly string[] = [],
  { ignored = false } = {},
): Promise<StatusEntry[]> {
  const output = await git(repository, [
    'status',
    '--porcelain',
    '-z',
    // A rename would carry a second name, which may be a denied one.
    '--no-renames',
    '--untracked-files=all',
    '--ignore-submodules=all',
    `--ignored=${ignored ? 'matching' : 'no'}`,
    '--',
    ...pathspecs(repository, paths.length > MOST_PATHSPECS ? [] : paths),
  ]);
  const entries = splitAtNul(output).flatMap((line) => {
    const path = projectPath(repository, line.slice(3));
    return path ? [{ path, code: line.slice(0, 2) }] : [];
  });
  const modified = entries.filter(({ code }) => code[1] === 'M').map(({ path }) => path);
  const [unchanged, renames] = await Promise.all([unchangedLfsFiles(repository, modified), caseRenames(repository)]);
  const renamed = new Set([...renames].flat());
  return [
    ...entries
      .map(({ path, code }) => ({ path, code: unchanged.has(path) ? `${code[0]} ` : code }))
      .filter(({ path, code }) => code !== '  ' && !renamed.has(path)),
    ...[...renames].flatMap(([from, to]) => [
      { path: from, code: ' D', twin: to },
      { path: to, code: '??', twin: from },
    ]),
  ];
}

export const isNestedRepository = (entry: StatusEntry): boolean => entry.path.endsWith('/');
export const isInConflict = (entry: StatusEntry): boolean => /U|AA|DD/.test(entry.code);

/** Picks those of the changed paths that pass `test`, and do not take the place of one that fails it. */
export function separable(changed: readonly string[], test: PathTest): string[] {
  const others = new Set(changed.filter((path) => !test(path)));
  const foldersOfOthers = new Set([...others].flatMap(foldersAbove));
  return [...new Set(changed)].filter(
    (path) => !others.has(path) && !foldersOfOthers.has(path) && !foldersAbove(path).some((each) => others.has(each)),
  );
}

/** Says how the branch stands to its upstream, such as `origin/main [ahead 1]`. It is empty without one. */
export async function upstreamOf(repository: Repository, branch: string): Promise<string> {
  const format = '--format=%(upstream:short) %(upstream:track)';
  return (await git(repository, ['for-each-ref', '--count=1', format, `refs/heads/${branch}`])).trim();
}
