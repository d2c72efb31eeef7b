import type { Changeset, Entry } from '../files/change.ts';
import { gitProblems } from '../messages/git-problems.ts';
import type { RawChange, Version } from './raw-diff.ts';
import type { Repository } from './repository.ts';
import { type GitOptions, type GitPlace, gitBytes } from './run.ts';

const SYMLINK_MODE = '120000';

export async function readBlobs(repository: GitPlace, versions: readonly Version[], options?: GitOptions) {
  const ids = [...new Set(versions.filter(({ mode }) => Number(mode) !== 0).map(({ id }) => id))];
  const blobs = new Map<string, Buffer>();
  if (ids.length === 0) return blobs;
  const input = `${ids.join('\n')}\n`;
  const output = await gitBytes(repository, ['cat-file', '--batch=%(objectsize)'], { ...options, input });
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

/**
 * Changes inside the project, with their content. Previews are made from this and not from git's own diff,
 * which a line in `.gitattributes` can silence.
 */
export async function changesetOf(
  repository: Repository,
  raw: readonly RawChange[],
  options?: GitOptions,
): Promise<Changeset> {
  const versions = raw.flatMap(({ before, after }) => [before, after]);
  const blobs = await readBlobs(repository, versions, options);
  const entryOf = ({ mode, id }: Version): Entry | null => {
    const bytes = blobs.get(id);
    if (!bytes) return null;
    if (mode === SYMLINK_MODE) return { type: 'symlink', target: bytes.toString() };
    return { type: 'file', bytes, mode: Number.parseInt(mode, 8) & 0o777 };
  };
  return raw.map(({ fromTop, before, after }) => ({
    path: fromTop.slice(repository.prefix.length),
    before: entryOf(before),
    after: entryOf(after),
  }));
}
