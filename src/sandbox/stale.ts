import { parentOf } from '../files/paths.ts';
import { lookupIn, nameOf, outermost, touchedAfter } from '../files/walk.ts';
import type { View } from '../working-copy/view.ts';

/** Those of `paths` that someone made, changed, removed or swapped in the real project since `view` was taken. */
export function changedSince(view: View, startedAt: number, paths: readonly string[]): string[] {
  const real = lookupIn(view);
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
