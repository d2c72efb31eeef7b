import { readdirSync, type Stats } from 'node:fs';
import { attempt } from '../base/problem.ts';
import type { Entry } from '../files/change.ts';
import { statsInside } from '../files/freshness.ts';
import { holding } from '../files/held.ts';
import { childOf, nameOf, parentOf } from '../files/paths.ts';
import { entryIn } from '../files/tree.ts';
import { breathe, LONGEST_FOLDER_BYTES, permissions, sameBytes, statsAt } from '../files/walk.ts';
import { dependencyFolderOf } from '../policy/names.ts';
import { type Ledger, stampOf } from './ledger.ts';
import { isUnspellable, type View } from './view.ts';
import type { Watch } from './watch.ts';

/** Holds one round of finding what commands have done to a working copy. */
export interface Scan {
  readonly files: string;
  readonly ledger: Ledger;
  readonly view: View;
  readonly copyWatch: Watch;
  /** Says how much more of the person's files it may read, to know what was replaced. */
  bytesLeft: number;
  /** Picks the folders that it need not enter. */
  skips?(folder: string): boolean;
}

/** Tests whether nothing in `folder` could be opened by its path in the project. */
export const isTooDeep = (root: string, folder: string) => Buffer.byteLength(root + folder) >= LONGEST_FOLDER_BYTES;

/** Reads what the gate placed at `path` from its source, or gives `undefined` if that has changed since. */
export function baseOf({ ledger, view }: Pick<Scan, 'ledger' | 'view'>, path: string): Entry | null | undefined {
  const source = ledger.placed.get(path)?.source;
  if (typeof source !== 'string') return source ?? null;
  const entry = attempt(() => entryIn(view.tree, path));
  // This comes after the reading, so that a save between the two is caught as well.
  return stampOf(statsInside(view.tree, path)) === source ? entry : undefined;
}

/** Tests whether the copy's file, which has these `stats`, is just like the person's. */
export async function isAsPersons({ files, view }: Pick<Scan, 'files' | 'view'>, path: string, stats: Stats | null) {
  const real = stats?.isFile() ? statsInside({ root: view.root }, path) : undefined;
  if (!stats || !real?.isFile() || real.size !== stats.size || permissions(real) !== permissions(stats)) return false;
  return (await holding(files, path, 'read', (held) => sameBytes(held, `${view.root}/${path}`))) === true;
}

/** Brings the ledger's touches up to date for these paths, each with all that it holds. */
export async function scanPaths(scan: Scan, paths: readonly string[]): Promise<void> {
  if (paths.includes('')) return scanFolder(scan, '');
  const all = new Set(paths);
  const isCovered = (folder: string): boolean => folder !== '' && (all.has(folder) || isCovered(parentOf(folder)));
  const byFolder = new Map<string, string[]>();
  for (const path of paths.filter((each) => !isCovered(parentOf(each)))) {
    if (!byFolder.get(parentOf(path))?.push(nameOf(path))) byFolder.set(parentOf(path), [nameOf(path)]);
  }
  for (const [folder, names] of byFolder) await scanFolder(scan, folder, names.some(isUnspellable) ? undefined : names);
}

async function scanFolder(scan: Scan, folder: string, named?: readonly string[], isGone = false): Promise<void> {
  const { files, ledger, view, copyWatch } = scan;
  const found = new Map<string, Stats>();
  // Where case is ignored, its name may still lead to a folder that is spelled otherwise now.
  if (!isGone)
    await holding(files, folder, 'list', async (held) => {
      if (!named) copyWatch.add(folder, held);
      for (const name of named ?? readdirSync(held)) {
        const isStray = isUnspellable(name) || isTooDeep(view.root, folder);
        const stats = isStray ? undefined : statsAt(`${held}/${name}`);
        if (isStray) ledger.strays.add(folder);
        if (stats) found.set(name, stats);
        await breathe();
      }
    });
  const [placed, touched] = [ledger.placed.at(folder), ledger.touched.at(folder)];
  for (const name of named ??
    new Set([...found.keys(), ...ledger.placed.namesIn(folder), ...ledger.touched.namesIn(folder)])) {
    const [path, stats] = [childOf(folder, name), found.get(name)];
    const stamp = stampOf(stats);
    const touch = touched?.get(name);
    if (stamp === placed?.get(name)?.copy) {
      if (touch) ledger.touched.delete(path);
    } else if (!touch || stampOf(touch.stats) !== stamp) {
      ledger.touched.set(path, {
        stats: stats ?? null,
        base: touch ? touch.base : earlyBase(scan, path),
        at: ledger.clock,
      });
    }
    // What a folder held has gone with it.
    const heldSome = ledger.placed.namesIn(path).length + ledger.touched.namesIn(path).length > 0;
    if (stats?.isDirectory() ? !scan.skips?.(path) : heldSome)
      await scanFolder(scan, path, undefined, !stats?.isDirectory());
  }
}

/** Reads what a command has replaced while the person's file still holds it, as a merge needs that. */
function earlyBase(scan: Scan, path: string): Entry | null | undefined {
  if (!scan.ledger.placed.get(path)) return null;
  if (scan.bytesLeft < 0 || scan.view.ignored.at(path) || dependencyFolderOf(path)) return undefined;
  const base = baseOf(scan, path);
  if (base?.type === 'file') scan.bytesLeft -= base.bytes.length;
  return base;
}
