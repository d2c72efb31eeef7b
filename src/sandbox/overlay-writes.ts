import { execFile } from 'node:child_process';
import type { Stats } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { childOf } from '../files/paths.ts';
import { requireProgram } from '../files/programs.ts';
import { namesIn, placeIn } from '../files/tree.ts';
import { breathe, ifReadable, lookupIn, statsAt } from '../files/walk.ts';
import { dependencyFolderOf, type View } from '../working-copy/view.ts';
import { bareSandbox } from './bubblewrap.ts';
import { type Writes, walkWritten } from './launch.ts';
import { mountOverlay } from './overlay-mount.ts';
import type { Machine } from './toolchains.ts';

const PRINT_MISSING = `while IFS= read -r -d '' p; do [[ -e $0/$p || -L $0/$p ]] || printf '%s\\0' "$p"; done`;

/** What was written to an overlay of the project's folder `base`. The last of `layers` took the writes. */
export async function overlayWrites(
  view: View,
  base: string,
  layers: readonly string[],
  machine: Machine | undefined,
): Promise<Writes> {
  const { root } = view;
  const written = new Map<string, Stats>();
  const removed = new Set<string>();
  await walkWritten(layers.at(-1) as string, (path, stats) => {
    if (stats.isCharacterDevice()) removed.add(childOf(base, path));
    else written.set(childOf(base, path), stats);
  });

  // A folder that was removed and made again is marked only by an attribute that Node cannot read.
  // So we mount the layers once more, and ask which of the things that it held are gone.
  const real = lookupIn(view);
  const heldBefore = (folder: string): Iterable<string> | undefined =>
    dependencyFolderOf(folder)
      ? ifReadable(() => (real(folder)?.isDirectory() ? namesIn(view, folder) : []))
      : view.folders.get(folder)?.children.keys();
  const doubtful: string[] = [];
  for (const [folder, stats] of written) {
    for (const name of (stats.isDirectory() && heldBefore(folder)) || []) {
      const path = childOf(folder, name);
      if (!written.has(path) && !removed.has(path) && !view.hidden.has(path)) doubtful.push(path);
    }
    await breathe();
  }
  if (doubtful.length === 0 || !machine) return { written, removed: [...removed] };

  const mounting = mountOverlay(root, { lower: layers, target: join(root, base) });
  const [program = '', ...args] = bareSandbox(root, machine, mounting);
  const shell = [requireProgram('bash', root), '--norc', '-c', PRINT_MISSING, root];
  const asking = promisify(execFile)(program, [...args, ...shell], { env: {}, maxBuffer: 2 ** 29 });
  // If it ends without reading, `asking` tells why.
  asking.child.stdin?.on('error', () => {}).end(doubtful.map((path) => `${path}\0`).join(''));
  const missing = (await asking).stdout.split('\0').filter(Boolean);
  // What the person removed meanwhile is missing too, but not by the command's doing.
  return { written, removed: [...removed, ...missing.filter((path) => statsAt(placeIn(view, path)))] };
}
