import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { foldersAbove } from '../files/paths.ts';
import { readBlobs } from './blobs.ts';
import { git, NO_FETCH, splitAtNul } from './run.ts';

const MOST_PATHSPECS = 200;

/**
 * Gives the content that each of `paths` has in a commit of the person's, or `null` where it has none.
 * A path is left out if git cannot tell: there is no such commit, or another repository has the file.
 */
export async function committedVersions(root: string, revision: string, paths: readonly string[]) {
  const place = { root, top: root, variables: NO_FETCH };
  const own = paths.filter((path) => !foldersAbove(path).some((folder) => existsSync(join(root, folder, '.git'))));
  const list = async (...args: string[]) => splitAtNul(await git(place, ['ls-tree', '-z', ...args]));
  try {
    const listed =
      own.length === 0 ? [] : await list('-r', revision, '--', ...(own.length > MOST_PATHSPECS ? [] : own));
    // A repository further up may hold nothing of the project at all.
    if (listed.length === 0 && (own.length === 0 || (await list(revision)).length === 0))
      return new Map<string, null>();
    const wanted = new Set(own);
    const versions = listed.flatMap((line) => {
      const [, mode = '', id = '', path = ''] = /^(\d+) blob (\w+)\t(.*)$/s.exec(line) ?? [];
      return wanted.has(path) ? { mode, id, path } : [];
    });
    const blobs = await readBlobs(place, versions);
    const contents = new Map(versions.map(({ path, id }) => [path, blobs.get(id)]));
    return new Map<string, Buffer | null>(own.map((path) => [path, contents.get(path) ?? null]));
  } catch {
    return new Map<string, null>();
  }
}
