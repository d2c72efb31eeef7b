import { createHash } from 'node:crypto';
import { createReadStream, lstatSync } from 'node:fs';
import { join } from 'node:path';
import { readBlobs } from './blobs.ts';
import { parseRaw, RAW_FORMAT } from './raw-diff.ts';
import { filtersOf, type Repository } from './repository.ts';
import { git } from './run.ts';

const POINTER = /^oid sha256:([0-9a-f]{64})\nsize (\d+)$/m;

async function isPointedTo(file: string, pointer: Buffer | undefined): Promise<boolean> {
  const [, oid, size] = POINTER.exec(pointer?.toString('latin1', 0, 1024) ?? '') ?? [];
  const stats = lstatSync(file, { throwIfNoEntry: false });
  if (!stats?.isFile() || stats.size !== Number(size)) return false;
  const hash = createHash('sha256');
  for await (const chunk of createReadStream(file)) hash.update(chunk);
  return hash.digest('hex') === oid;
}

/** Finds the LFS files that have not changed, though git with filters off says so once their time has moved. */
export async function unchangedLfsFiles(repository: Repository, modified: readonly string[]): Promise<Set<string>> {
  const filters = await filtersOf(repository, modified);
  const unchanged = new Set<string>();
  if (![...filters.values()].includes('lfs')) return unchanged;
  const suspects = parseRaw(await git(repository, ['diff-files', ...RAW_FORMAT, '--ignore-submodules=all']))
    .map((change) => ({ ...change, path: change.fromTop.slice(repository.prefix.length) }))
    .filter(({ fromTop, path }) => fromTop.startsWith(repository.prefix) && filters.get(path) === 'lfs')
    .filter(({ before, after }) => before.mode === after.mode);
  const pointers = await readBlobs(
    repository,
    suspects.map(({ before }) => before),
  );
  for (const { path, before } of suspects) {
    if (await isPointedTo(join(repository.root, path), pointers.get(before.id))) unchanged.add(path);
  }
  return unchanged;
}
