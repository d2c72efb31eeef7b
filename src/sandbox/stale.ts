import type { Stats } from 'node:fs';
import { parentOf } from '../files/paths.ts';
import { lookupIn, nameOf, outermost } from './tree.ts';
import type { View } from './view.ts';

/** The change time, which no program can set back. Some file systems keep only whole seconds. */
function touchedAfter(stats: Stats, time: number): boolean {
  return stats.ctimeMs % 1000 === 0 ? stats.ctimeMs > time - 1000 : stats.ctimeMs > time;
}

/** Those of `paths` that someone made, changed, removed or swapped in the real project since `view` was taken. */
export function changedSince(view: View, startedAt: number, paths: readonly string[]): string[] {
  const real = lookupIn(view.root);
  const wasSwapped = (folder: string) => {
    const before = view.folders.get(folder);
    return before !== undefined && before.stats.ino !== real(folder)?.ino;
  };
  return paths.filter((path) => {
    const now = real(path);
    const listed = view.folders.get(parentOf(path))?.children.has(nameOf(path));
    if (listed !== undefined && listed !== Boolean(now)) return true;
    if (outermost(path, wasSwapped)) return true;
    return now !== undefined && !now.isDirectory() && touchedAfter(now, startedAt);
  });
}
