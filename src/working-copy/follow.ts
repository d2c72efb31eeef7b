import * as fs from 'node:fs';
import { copyFile } from 'node:fs/promises';
import { errorCode } from '../base/problem.ts';
import { sameEntry } from '../files/change.ts';
import { holding, isOutOfReach } from '../files/held.ts';
import { childOf, nameOf, parentOf, statOrNothing } from '../files/paths.ts';
import { breathe, LARGE_BYTES, outlastTick, permissions, statsAt } from '../files/walk.ts';
import { dependencyFolderOf } from '../policy/names.ts';
import { DEPENDENCY_FILES } from '../toolchains/table.ts';
import { kindOf, type Ledger, type Placed, stampOf } from './ledger.ts';
import { isAsPersons } from './scan.ts';
import type { Original, View } from './view.ts';
import type { Watch } from './watch.ts';

/** Holds one round of bringing the person's files, and the draft's, into a working copy. */
export interface Round {
  /** Names the copy's top folder. */
  readonly files: string;
  /** Holds a name that no command can reach, on the copy's file system. */
  readonly staged: string;
  readonly ledger: Ledger;
  readonly view: View;
  readonly copyWatch: Watch;
  /** Says that no command has run in the copy for this task yet, so nothing was built from what it holds. */
  readonly isUnused: boolean;
  onCopied(): void;
  /** Hears of a path that the person changed while the copy stands still, and says whether it stays as it is. */
  keeps?(path: string): boolean;
}

const sourceOf = ({ stats, entry }: Original) => (entry && entry.type !== 'folder' ? entry : stampOf(stats));

function isCurrent(placed: Placed | undefined, original: Original | undefined): boolean {
  if (!placed || !original) return !placed && !original;
  const [old, now] = [placed.source, sourceOf(original)];
  return typeof old === 'string' || typeof now === 'string' ? old === now : sameEntry(old, now);
}

/** Brings these paths of the copy up to date, each with all that it holds. What a command has changed is left alone. */
export async function bringPaths(round: Round, paths: readonly string[]): Promise<void> {
  const { ledger, view } = round;
  if (paths.includes('')) return bring(round, '');
  const isPlacedFolder = (folder: string) => folder === '' || kindOf(ledger.placed.get(folder)) === 'folder';
  const byFolder = new Map<string, Set<string>>();
  for (let path of paths) {
    // Something that is shown brings the hidden folders on its way.
    if (!isPlacedFolder(parentOf(path)) && !view.wouldShow(path)) continue;
    while (!isPlacedFolder(parentOf(path))) path = parentOf(path);
    byFolder.set(parentOf(path), (byFolder.get(parentOf(path)) ?? new Set<string>()).add(nameOf(path)));
  }
  for (const [folder, names] of byFolder) if (isPlacedFolder(folder)) await bring(round, folder, [...names]);
}

async function bring(round: Round, folder: string, named?: readonly string[]): Promise<void> {
  const { files, ledger, view } = round;
  const placed = ledger.placed.at(folder);
  const shown = await view.shownIn(folder, named, (path) => placed?.get(nameOf(path)) !== undefined);
  const names = named ?? [...new Set([...shown.keys(), ...ledger.placed.namesIn(folder)])];
  const outdated = names.filter((name) => !isCurrent(placed?.get(name), shown.get(name)) || !shown.has(name));

  // Removals come first: where case is ignored, one could take away what was just renamed.
  for (const name of outdated) {
    const isFolder = shown.get(name)?.stats.isDirectory();
    const goes = isFolder === undefined || isFolder !== (kindOf(placed?.get(name)) === 'folder');
    if (goes && placed?.at(name)) await remove(round, childOf(folder, name));
  }
  // The plain path is quicker, and is safe until a command has run.
  if (outdated.length > 0)
    await holding(files, folder, 'change', async (held) => {
      for (const name of outdated) {
        const original = shown.get(name);
        if (original)
          await put(
            round,
            childOf(folder, name),
            `${round.isUnused ? `${files}/${folder}` : held}/${name}`,
            original,
          ).catch(skipIfOutOfReach);
        await breathe();
      }
    });
  // It is watched only now, so that filling it makes no events. No command can have put a link on the way yet.
  if (round.isUnused) round.copyWatch.add(folder, `${files}/${folder}`);
  for (const [name, { stats }] of shown) {
    const path = childOf(folder, name);
    if (stats.isDirectory() && kindOf(ledger.placed.get(path)) === 'folder') await bring(round, path);
  }
  await breathe();
}

/** Passes over a file that has gone or is closed to us, or where a command has put something in the way. */
function skipIfOutOfReach(error: unknown): void {
  if (!isOutOfReach(error)) throw error;
}

/** Tests whether the gate may replace a path. A command's version stands, but for three cases no review settles. */
function mayReplace({ ledger, view }: Round, path: string, present: fs.Stats | undefined, isRemoval = false): boolean {
  if (stampOf(present) === ledger.placed.get(path)?.copy) return true;
  if (view.generated.has(path)) return !present?.isDirectory();
  const folder = dependencyFolderOf(path);
  // Among dependencies the later version stands, unless the draft asks for others than the person has.
  if (folder)
    return !DEPENDENCY_FILES.some((name) => view.isDrafted(name) || view.isDrafted(childOf(parentOf(folder), name)));
  if (isRemoval) return false;
  // It counted as ignored, and git tracks the person's file by now.
  return (
    ledger.touched.get(path)?.ignoredAt !== undefined &&
    view.ignored.at(path) === undefined &&
    !view.isDrafted(path) &&
    !present?.isDirectory()
  );
}

function record({ ledger, copyWatch, isUnused }: Round, path: string, placed: Placed | undefined): void {
  if (!placed || !ledger.placed.get(path)) ledger.namesVersion += 1;
  if (placed) ledger.placed.set(path, placed);
  else ledger.placed.delete(path);
  if (isUnused && !ledger.touched.get(path)) return;
  ledger.touched.delete(path);
  copyWatch.mark(path);
}

async function remove(round: Round, path: string): Promise<void> {
  const { files, ledger, view } = round;
  for (const name of ledger.placed.namesIn(path)) await remove(round, childOf(path, name));
  if (!ledger.placed.get(path) || round.keeps?.(path)) return;
  await holding(files, parentOf(path), 'change', (held) => {
    const place = `${held}/${nameOf(path)}`;
    const present = statsAt(place);
    if (present && !mayReplace(round, path, present, true) && !view.isHidden(path)) return;
    try {
      if (present) (present.isDirectory() ? fs.rmdirSync : fs.unlinkSync)(place);
    } catch (error) {
      // It holds something of a command's, and is the command's from now on.
      if (errorCode(error) !== 'ENOTEMPTY') throw error;
      round.copyWatch.mark(path);
    }
    round.copyWatch.unwatch(path);
    ledger.hasNarrowed ||= !round.isUnused && view.isHidden(path);
    record(round, path, undefined);
  });
  await breathe();
}

async function put(round: Round, path: string, place: string, original: Original): Promise<void> {
  const { files, ledger, staged, isUnused } = round;
  const { stats } = original;
  if (round.keeps?.(path)) return;
  // Until a command has run, the ledger is exact.
  const present = isUnused && !ledger.placed.get(path) ? undefined : statsAt(place);
  const isReplaceable = mayReplace(round, path, present);
  if (stats.isDirectory()) {
    if (!present?.isDirectory() && !isReplaceable) return;
    if (!present) fs.mkdirSync(place, permissions(stats));
    if (isReplaceable && stampOf(statsAt(place)) !== stampOf(stats))
      await holding(files, path, 'chmod', (held) => fs.chmodSync(held, permissions(stats)));
    return record(round, path, { copy: stampOf(stats), source: stampOf(stats) });
  }
  if (!isReplaceable) return;
  // A save within the same tick of the clock would otherwise have the stamp that is recorded here.
  if (!original.entry) await outlastTick(stats);
  const source = sourceOf(original);
  // The copy may have it already, as after a landing. Writing it again would make every watcher and build start over.
  if (present && !isUnused && (await holdsSame(round, path, present, original)))
    return record(round, path, { copy: stampOf(present), source });

  // Once a command may be running, the file is made where it cannot be reached. A rename follows no link.
  const made = isUnused && !present ? place : staged;
  if (made === staged) fs.rmSync(staged, { force: true });
  await make(round, path, made, original, present);
  if (made === staged && !mayReplace(round, path, statsAt(place))) return;
  if (made === staged) fs.renameSync(staged, place);
  record(round, path, { copy: stampOf(fs.lstatSync(place)), source });
  round.onCopied();
}

async function holdsSame(round: Round, path: string, present: fs.Stats, { stats, entry }: Original) {
  if (entry?.type !== 'file') return !entry && isAsPersons(round, path, present);
  if (!present.isFile() || present.size !== stats.size || permissions(present) !== permissions(stats)) return false;
  return holding(round.files, path, 'read', (held) => fs.readFileSync(held).equals(entry.bytes));
}

async function make(round: Round, path: string, place: string, { stats, entry }: Original, replaced?: fs.Stats) {
  const real = `${round.view.root}/${path}`;
  if (stats.isSymbolicLink())
    return fs.symlinkSync(entry?.type === 'symlink' ? entry.target : fs.readlinkSync(real), place);
  if (entry?.type === 'file') {
    fs.writeFileSync(place, entry.bytes, { flag: 'wx' });
    fs.chmodSync(place, permissions(stats));
    // Git takes two files of the same size and second for the same.
    const [saved, second] = [statOrNothing(real), Math.floor(Date.now() / 1000)];
    if (saved?.size === stats.size && Math.floor(saved.mtimeMs / 1000) === second)
      fs.utimesSync(place, second + 1, second + 1);
    return;
  }
  const flags = fs.constants.COPYFILE_FICLONE | fs.constants.COPYFILE_EXCL;
  // Build tools compare these times. An older file that replaces a newer one must count as changed.
  const goesBack = replaced && !round.isUnused && stats.mtimeMs < replaced.mtimeMs;
  const [accessed, modified] = goesBack ? [new Date(), new Date()] : [stats.atimeMs / 1000, stats.mtimeMs / 1000];
  if (stats.size > LARGE_BYTES) await copyFile(real, place, flags);
  else fs.copyFileSync(real, place, flags);
  // Under root, newer Nodes copy the owner too. A command has none of root's powers, and could not write it.
  if (stats.uid !== 0 && process.getuid?.() === 0) fs.chownSync(place, 0, 0);
  fs.utimesSync(place, accessed, modified);
}
