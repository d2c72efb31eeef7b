import * as fs from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { pacer } from '../base/pacing.ts';
import { errorCode } from '../base/problem.ts';
import { byPath, isFolder, type PathChange, pathsOf } from '../files/change.ts';
import { holds, isReachable, requireOpenWay, statsInside } from '../files/freshness.ts';
import { tellingApart } from '../files/letter-case.ts';
import { childOf, parentOf, statOrNothing } from '../files/paths.ts';
import type { Tree } from '../files/tree.ts';
import { fileFault, stale } from '../messages/files.ts';
import { savedName, sideFolderName } from '../policy/protected.ts';
import { flushFolder, stage } from './staging.ts';

/** Describes one path's change, with three names of its own in a side folder. All paths are from the root. */
interface Swap extends PathChange {
  /** Holds the new file, until it is put in place. */
  readonly staged: string;
  /** Holds the file that it displaced. */
  readonly displaced: string;
  /** Holds the new file, after a roll-back has taken it out again. */
  readonly withdrawn: string;
}

type Content = PathChange['before'];
const isFile = (content: Content): content is NonNullable<Content> => content !== null && !isFolder(content);

/**
 * Changes a project's files, as no other code does. It never overwrites or deletes one: it moves the file into a side
 * folder and checks it there, so a save that comes at any moment is found and kept. A roll-back only moves files back,
 * so it needs no free space, and every step of it can be repeated after a crash.
 */
export class Writer {
  /** Lists the swaps, parents first. */
  private readonly swaps: readonly Swap[];
  /** Serves for looking; `root` is for changing. */
  private readonly tree: Tree;
  private readonly sideFolders = new Set<string>();
  private readonly pause = pacer();

  /** Lays out the side folders. The same changes and `tag` give the same ones, which is how recovery finds them. */
  constructor(
    private readonly root: string,
    changes: readonly PathChange[],
    private readonly tag: string,
  ) {
    const changed = new Set(pathsOf(changes));
    this.tree = tellingApart({ root }, changed);
    this.swaps = changes.toSorted(byPath).map((change, index) => {
      // The side folder lies above every folder that changes: it is there throughout, and on the same file system.
      let top = change.path;
      for (let folder = parentOf(top); folder !== ''; folder = parentOf(folder)) if (changed.has(folder)) top = folder;
      const side = childOf(parentOf(top), sideFolderName(tag));
      if (isFile(change.before) || isFile(change.after)) this.sideFolders.add(side);
      const name = `${side}/${index}`;
      return { ...change, staged: `${name}.new`, displaced: `${name}.old`, withdrawn: `${name}.undone` };
    });
  }

  /** Throws `stale` at the first path that is not as expected. Whatever it throws, `rollBack` is then owed. */
  async write(): Promise<void> {
    this.makeSideFolders();
    await this.each(this.swaps, async ({ path, after, staged }) => {
      if (isFile(after)) await stage(this.at(staged), after, statsInside(this.tree, path));
    });
    await this.each(this.swaps, ({ path, before }) => isFolder(before) && this.open(path));
    await this.each(this.swaps.toReversed(), ({ path, before, after, displaced }) => {
      if (!before || (after && isFolder(before) === isFolder(after))) return;
      const isDone = isFolder(before)
        ? this.removeFolder(path)
        : this.take(path, displaced) && this.is(displaced, before);
      if (!isDone) throw stale(path);
    });
    await this.each(this.swaps, ({ path, before, after, staged, displaced }) => {
      if (isFolder(after) && !this.makeFolder(path)) throw stale(path);
      if (!isFile(after)) return;
      // The old file is compared last, so that the path is empty for no longer than two system calls.
      const isDone = isFile(before)
        ? this.take(path, displaced) && this.put(staged, path) && this.is(displaced, before)
        : this.put(staged, path);
      if (!isDone) throw stale(path);
    });
    await this.finish('after');
  }

  /** Takes back whatever part was written. A path that somebody has changed since is left as it is. */
  async rollBack(): Promise<void> {
    await this.openFolders();
    await this.each(this.swaps.toReversed(), (swap) => {
      const { path, before, after } = swap;
      if (isFolder(after) && !isFolder(before)) this.removeFolder(path);
      if (!isFile(before)) this.withdraw(swap);
    });
    await this.each(this.swaps, (swap) => {
      const { path, before, displaced } = swap;
      if (isFolder(before)) this.makeFolder(path);
      if (!this.exists(displaced)) return;
      this.withdraw(swap);
      this.put(displaced, path);
    });
    await this.finish('before');
  }

  /** Removes the side folders. What they hold of somebody's work is saved beside its path; returns those names. */
  async clearUp(outcome: 'written' | 'rolled_back'): Promise<string[]> {
    const saved: string[] = [];
    await this.each(this.swaps, ({ path, before, after, displaced, withdrawn }) => {
      // After a crash the person may have put the old content back by hand. A build or git can make a stamp again.
      const isUnwanted = () => outcome === 'written' || before?.type === 'stamp' || this.is(path, before);
      const isSpare = () => (this.is(displaced, before) && isUnwanted()) || this.isSameFile(displaced, path);
      if (this.exists(displaced) && !isSpare()) saved.push(this.saveBeside(path, displaced));
      if (this.exists(withdrawn) && !this.is(withdrawn, after)) saved.push(this.saveBeside(path, withdrawn));
    });
    for (const side of this.sideFolders) {
      const files = this.exists(side) ? fs.readdirSync(this.at(side)).map((name) => ({ path: `${side}/${name}` })) : [];
      await this.each(files, ({ path }) => fs.unlinkSync(this.at(path)));
      this.removeFolder(side);
    }
    return saved;
  }

  /**
   * Remakes from the journal, before a crash's `rollBack`, each old file that is missing from its side folder. The
   * person may have cleared that folder away, and store version 1 had none.
   */
  async restoreSideFolders(): Promise<void> {
    await this.openFolders();
    await this.each(this.swaps, async ({ path, before, after, staged, displaced }) => {
      const side = parentOf(staged);
      requireOpenWay(this.tree, side);
      // Version 1 gave this name to a half-written file.
      const leftover = childOf(parentOf(path), sideFolderName(this.tag));
      if (statsInside(this.tree, leftover)?.isDirectory() === false) fs.unlinkSync(this.at(leftover));

      if (this.exists(staged) || this.exists(displaced) || !isReachable(this.tree, side)) return;
      const isGone = isFile(before) && (!this.exists(path) || (isFolder(after) && this.isFolder(path)));
      if (!isGone && !(isFile(after) && this.is(path, after))) return;
      this.makeFolder(side);
      if (!isFile(before) || before.type === 'stamp') return;
      const partial = this.at(`${displaced}.part`);
      fs.rmSync(partial, { force: true });
      await stage(partial, before);
      fs.renameSync(partial, this.at(displaced));
    });
  }

  private async each<Item extends { path: string }>(items: readonly Item[], step: (item: Item) => unknown) {
    for (const item of items) {
      try {
        await step(item);
      } catch (error) {
        throw fileFault(item.path, error);
      }
      await this.pause();
    }
  }

  /** Flushes the folders, and gives them their modes last and deepest first, as a mode can shut us out. */
  private async finish(side: 'before' | 'after'): Promise<void> {
    const flushed = this.swaps.filter(({ before, after }) => (after ?? before)?.type !== 'stamp');
    const folders = [...new Set(flushed.map(({ path }) => parentOf(path)))].map((path) => ({ path }));
    await this.each(folders, ({ path }) => flushFolder(this.at(path)));
    await this.each(this.swaps.toReversed(), ({ path, [side]: wanted, before }) => {
      const stats = statsInside(this.tree, path);
      if (wanted?.type !== 'folder' || !stats?.isDirectory()) return;
      // A new folder inherits the set-group bit from its parent, and that is the person's to keep.
      fs.chmodSync(this.at(path), wanted.mode | (isFolder(before) ? 0 : stats.mode & 0o2000));
    });
  }

  private makeSideFolders(): void {
    for (const side of this.sideFolders) {
      try {
        if (!this.isFolder(side)) fs.mkdirSync(this.at(side), 0o700);
      } catch (error) {
        throw fileFault(parentOf(side) || '.', error);
      }
    }
  }

  private openFolders(): Promise<void> {
    return this.each(this.swaps, ({ path, before, after }) => (isFolder(before) || isFolder(after)) && this.open(path));
  }

  /** Lets us work in a folder, whatever its mode. */
  private open(path: string): void {
    const stats = statsInside(this.tree, path);
    if (stats?.isDirectory() && (stats.mode & 0o700) !== 0o700) fs.chmodSync(this.at(path), stats.mode | 0o700);
  }

  /** Makes a folder, and returns false if something else is in the way. */
  private makeFolder(path: string): boolean {
    if (isReachable(this.tree, path) && !this.exists(path)) fs.mkdirSync(this.at(path), 0o700);
    return this.isFolder(path);
  }

  /** Removes a folder, and returns false if it is no folder, or not empty. */
  private removeFolder(path: string): boolean {
    try {
      if (!this.isFolder(path)) return false;
      fs.rmdirSync(this.at(path));
      return true;
    } catch (error) {
      if (errorCode(error) === 'ENOTEMPTY') return false;
      throw error;
    }
  }

  /** Moves the file at `path` aside. False if there is none. */
  private take(path: string, aside: string): boolean {
    if (statsInside(this.tree, path)?.isDirectory() !== false) return false;
    fs.renameSync(this.at(path), this.at(aside));
    return true;
  }

  /** Moves a file to `path`. False if something is there: unlike a rename, a link never replaces it. */
  private put(file: string, path: string): boolean {
    if (!isReachable(this.tree, path)) return false;
    const [from, to] = [this.at(file), this.at(path)];
    try {
      if (fs.lstatSync(from).isSymbolicLink()) fs.symlinkSync(fs.readlinkSync(from), to);
      else fs.linkSync(from, to);
    } catch (error) {
      if (errorCode(error) === 'EEXIST' || statOrNothing(to)) return false;
      // Some file systems have no hard links, and none links a file of another owner.
      fs.renameSync(from, to);
      return true;
    }
    fs.unlinkSync(from);
    return true;
  }

  /** Takes our new file out again, if it was put in place and is still as we wrote it. */
  private withdraw({ path, after, staged, withdrawn }: Swap): void {
    const wasPlaced = !this.exists(staged) || this.isSameFile(staged, path);
    if (isFile(after) && wasPlaced && this.exists(parentOf(staged)) && this.is(path, after)) this.take(path, withdrawn);
  }

  private saveBeside(path: string, file: string): string {
    const folder = isReachable(this.tree, path) ? parentOf(path) : dirname(dirname(file));
    const saved = join(folder, savedName(basename(path), `${this.tag}-${basename(file)}`));
    fs.renameSync(this.at(file), this.at(saved));
    return saved;
  }

  /** Tests as `holds` does, but can read a file whose mode says that its owner may not. */
  private is(path: string, expected: Content): boolean {
    if (expected?.type !== 'file' || expected.mode & 0o400) return holds(this.tree, path, expected);
    const stats = statsInside(this.tree, path);
    // The read bit may be our own, left by a crash just here.
    if (!stats?.isFile() || (stats.mode & 0o7377) !== expected.mode) return false;
    fs.chmodSync(this.at(path), expected.mode | 0o400);
    const isSame = holds(this.tree, path, { ...expected, mode: expected.mode | 0o400 });
    fs.chmodSync(this.at(path), expected.mode);
    return isSame;
  }

  /** Tests whether two names are one file, as they are after a crash in the middle of `put`. */
  private isSameFile(one: string, other: string): boolean {
    const [first, second] = [one, other].map((path) => statsInside(this.tree, path));
    if (!first?.isSymbolicLink() || !second?.isSymbolicLink()) return first?.ino === second?.ino;
    return fs.readlinkSync(this.at(one)) === fs.readlinkSync(this.at(other));
  }

  private exists(path: string): boolean {
    return statsInside(this.tree, path) !== undefined;
  }

  private isFolder(path: string): boolean {
    return statsInside(this.tree, path)?.isDirectory() === true;
  }

  private at(path: string): string {
    return join(this.root, path);
  }
}
