import { readlinkSync, type Stats } from 'node:fs';
import { join } from 'node:path';
import { isFolder, type PathChange } from './change.ts';
import { sparingOccupiedFolders, statsInside } from './freshness.ts';
import { tellingApart } from './letter-case.ts';
import { type Files, rootOf } from './tree.ts';

function describe(absolute: string, stats: Stats | null | undefined, modeBits: number): PathChange['before'] {
  if (!stats) return null;
  if (stats.isSymbolicLink()) return { type: 'symlink', target: readlinkSync(absolute) };
  const mode = stats.mode & modeBits;
  return stats.isDirectory()
    ? { type: 'folder', mode }
    : { type: 'stamp', size: stats.size, modified: stats.mtimeMs, mode };
}

/** Returns what stands at `path`, with a file by its size and time. */
const stampAt = (files: Files, path: string) => describe(join(rootOf(files), path), statsInside(files, path), 0o7777);

/** Plans how to copy `wanted` from the folder `source` into the project. A `null` asks for a removal. */
export function copiesFrom(given: Files, source: string, wanted: ReadonlyMap<string, Stats | null>): PathChange[] {
  const files = tellingApart(given, wanted.keys());
  const copies = [...wanted].flatMap(([path, stats]): PathChange[] => {
    const before = stampAt(files, path);
    const after = describe(join(source, path), stats, 0o777);
    if (before === after || (isFolder(before) && isFolder(after))) return [];
    // A private folder stays private. Its owner must still be able to clear it after the next build.
    if (after?.type === 'folder') return [{ path, before, after: { ...after, mode: after.mode | 0o700 } }];
    return [{ path, before, after: after?.type === 'stamp' ? { ...after, source: join(source, path) } : after }];
  });
  return sparingOccupiedFolders(files, copies);
}
