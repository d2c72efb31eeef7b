import { splitAtNul, tryGit } from './run.ts';

// This file gives git's own view of what is ignored. Paths are from the root, and only those under `path` count.

async function listIgnored(root: string, path: string, which: readonly string[]): Promise<string[]> {
  const args = ['ls-files', '-z', '--ignored', '--exclude-standard', ...which, '--', path || '.'];
  // Where git is missing or cannot read the repository, a search still goes by the ignore files.
  const listed = await tryGit({ root, top: root }, args).catch(() => undefined);
  return listed?.exitCode === 0 ? splitAtNul(listed.stdout.toString()) : [];
}

/** Lists the files that an ignore rule matches, but that git tracks, and so does not ignore. */
export const trackedDespiteRules = (root: string, path: string) => listIgnored(root, path, ['--cached']);

/** Lists the outermost ignored paths. A folder ends in `/`. */
export const ignoredPaths = (root: string, path: string) => listIgnored(root, path, ['--others', '--directory']);
