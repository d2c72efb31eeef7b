import { readlinkSync, type Stats } from 'node:fs';
import { join } from 'node:path';
import { isFolder, type PathChange } from './change.ts';
import { sparingOccupiedFolders, statsInside } from './freshness.ts';
import { tellingApart } from './letter-case.ts';

/** Returns what stands at a place, with a file by its size and time. */
function describe(absolute: string, stats: Stats | null | undefined, modeBits: number): PathChange['before'] {
  if (!stats) return null;
  if (stats.isSymbolicLink()) return { type: 'symlink', target: readlinkSync(absolute) };
  const mode = stats.mode & modeBits;
  return stats.isDirectory()
    ? { type: 'folder', mode }
    : { type: 'stamp', size: stats.size, modified: stats.mtimeMs, mode };
}

/** Plans how to copy `wanted` from the folder `source` into the project. A `null` asks for a removal. */
export function copiesFrom(root: string, source: string, wanted: ReadonlyMap<string, Stats | null>): PathChange[] {
  const tree = tellingApart({ root }, wanted.keys());
  const copies = [...wanted].flatMap(([path, stats]): PathChange[] => {
    const before = describe(join(root, path), statsInside(tree, path), 0o7777);
    const after = describe(join(source, path), stats, 0o777);
    if (before === after || (isFolder(before) && isFolder(after))) return [];
    // A private folder stays private. Its owner must still be able to clear it after the next build.
    if (after?.type === 'folder') return [{ path, before, after: { ...after, mode: after.mode | 0o700 } }];
    return [{ path, before, after: after?.type === 'stamp' ? { ...after, source: join(source, path) } : after }];
  });
  return sparingOccupiedFolders(tree, copies);
}
