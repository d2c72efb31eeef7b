import type { Changeset, Entry } from '../files/change.ts';
import { gitProblems } from '../messages/git-problems.ts';
import { type RawChange, SUBMODULE_MODE, type Version } from './raw-diff.ts';
import { projectPath, type Repository } from './repository.ts';
import { asLines, type GitPlace, git, gitBytes, splitAtNul } from './run.ts';

const SYMLINK_MODE = '120000';

const idsOf = (versions: readonly Version[]) => [
  ...new Set(versions.filter(({ mode }) => Number(mode) !== 0 && mode !== SUBMODULE_MODE).map(({ id }) => id)),
];

/** Runs git with this input, and gives what it printed. */
export type GitBytes = (args: readonly string[], input: string) => Promise<Buffer>;

/** Reads each version's content, from a repository or through another way to run git. */
export async function readBlobs(from: GitPlace | GitBytes, versions: readonly Version[]) {
  const ids = idsOf(versions);
  const blobs = new Map<string, Buffer>();
  if (ids.length === 0) return blobs;
  const [args, input] = [['cat-file', '--batch=%(objectsize)'], asLines(ids)];
  const output = await (typeof from === 'function' ? from(args, input) : gitBytes(from, args, { input }));
  let position = 0;
  for (const id of ids) {
    const start = output.indexOf('\n', position) + 1;
    const header = output.toString('latin1', position, start - 1);
    if (!/^\d+$/.test(header)) throw gitProblems.failed('cat-file', header);
    const end = start + Number(header);
    blobs.set(id, output.subarray(start, end));
    position = end + 1;
  }
  return blobs;
}

export function entryOf(blobs: ReadonlyMap<string, Buffer>, { mode, id }: Version): Entry | null {
  const bytes = blobs.get(id);
  if (!bytes) return null;
  if (mode === SYMLINK_MODE) return { type: 'symlink', target: bytes.toString() };
  return { type: 'file', bytes, mode: Number.parseInt(mode, 8) & 0o777 };
}

/**
 * Reads changes inside the project, with their content. Previews are made from this and not from git's own diff, which
 * a line in `.gitattributes` can silence.
 */
export async function changesetOf(repository: Repository, raw: readonly RawChange[]): Promise<Changeset> {
  const blobs = await readBlobs(
    repository,
    raw.flatMap(({ before, after }) => [before, after]),
  );
  return raw.map(({ fromTop, before, after }) => ({
    path: fromTop.slice(repository.prefix.length),
    before: entryOf(blobs, before),
    after: entryOf(blobs, after),
  }));
}

/** Reads those of `paths` that are files in a tree, as git stores them. */
export async function storedFiles(repository: Repository, tree: string, paths: ReadonlySet<string>) {
  const listed = splitAtNul(await git(repository, ['ls-tree', '-r', '-z', tree])).flatMap((line) => {
    const [, mode = '', id = '', fromTop = ''] = /^(\d+) blob (\w+)\t(.*)$/s.exec(line) ?? [];
    const path = projectPath(repository, fromTop);
    return path !== undefined && paths.has(path) ? { path, mode, id } : [];
  });
  const blobs = await readBlobs(repository, listed);
  return new Map(listed.map((version) => [version.path, entryOf(blobs, version)]));
}
