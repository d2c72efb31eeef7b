import {
  chmodSync,
  chownSync,
  constants,
  copyFileSync,
  lstatSync,
  mkdirSync,
  readlinkSync,
  type Stats,
  symlinkSync,
  utimesSync,
} from 'node:fs';
import { basename, join } from 'node:path';
import { errorCode } from '../base/problem.ts';
import { parentOf } from '../files/paths.ts';
import { bubblewrapLaunch } from './bubblewrap.ts';
import { type LaunchSpec, type Layer, makeStandIn, type Writes, walkWritten } from './layer.ts';
import type { Launch } from './process.ts';
import { below, permissions, regainAccess, removeTree, SETTLING_MS, statsAt, touchedAfter, walk } from './tree.ts';
import { unspellableNames, type View } from './view.ts';

/** Changes whenever the entry does. A folder's own time moves with its contents, which are compared one by one. */
function fingerprint(stats: Stats): string {
  return stats.isDirectory() ? 'folder' : `${stats.ino} ${stats.ctimeMs} ${stats.size} ${stats.mode}`;
}

/** Every real entry in the view, parents first. */
function shownEntries(view: View): Map<string, Stats> {
  const entries = new Map<string, Stats>();
  const add = (path: string, stats: Stats | undefined) => {
    if (stats?.isFile() || stats?.isDirectory() || stats?.isSymbolicLink()) entries.set(path, stats);
  };
  for (const [folder, { children }] of [...view.folders].reverse()) {
    if (folder && !entries.get(folder)?.isDirectory()) continue;
    for (const { path } of children.values()) {
      if (!view.hidden.has(path) && !view.standIns.has(path)) add(path, statsAt(join(view.root, path)));
    }
  }
  for (const folder of view.dependencies) {
    if (entries.get(folder)?.isDirectory()) walk(view.root, folder, add);
  }
  return entries;
}

/** A copy of the view, for where no overlay works. It is made once, and brought up to date before each command. */
export class CopyLayer implements Layer {
  readonly files: string;
  /** What the copy holds: each entry as we left it, and the real one that it was made from. */
  private readonly copied = new Map<string, { copy: string; mode: number; source?: string }>();

  constructor(folder: string, root: string) {
    // Some tools name things after the folder that they run in.
    this.files = join(folder, 'copy', basename(root));
  }

  prepare(view: View): number {
    const wanted = shownEntries(view);
    this.clearOutdated(wanted);
    let bytes = 0;
    for (const [path, stats] of wanted) {
      if (!this.copied.has(path)) this.copyEntry(view.root, path, stats);
      bytes += Math.max(stats.size, 4096);
    }
    for (const [path, { linkedTo }] of view.standIns) {
      makeStandIn(join(this.files, path), linkedTo);
      this.remember(path, lstatSync(join(this.files, path)));
      walk(this.files, path, (inner, stats) => this.remember(inner, stats));
    }
    // Last, because a read-only folder could not have been filled.
    for (const [path, stats] of wanted) {
      if (!stats.isDirectory() || this.copied.get(path)?.mode === permissions(stats)) continue;
      chmodSync(join(this.files, path), permissions(stats));
      this.copied.set(path, { copy: 'folder', source: 'folder', mode: permissions(stats) });
    }
    return bytes;
  }

  launch(spec: LaunchSpec): Launch | Promise<Launch> {
    return bubblewrapLaunch(spec, ['--bind', this.files, spec.root]);
  }

  writes(): Writes {
    const written = new Map<string, Stats>();
    const present = new Map<string, Stats>();
    this.openUp();
    walkWritten(this.files, (path, stats) => {
      present.set(path, stats);
      const before = this.copied.get(path);
      if (before?.copy !== fingerprint(stats) || before.mode !== permissions(stats)) written.set(path, stats);
    });
    const stillStands = (folder: string) => folder === '' || present.get(folder)?.isDirectory();
    const removed = [...this.copied.keys()].filter((path) => !present.has(path) && stillStands(parentOf(path)));
    return { written, removed };
  }

  /** Swaps a stand-in for a link, which does not count as written. */
  protected link(path: string, target: string): void {
    const place = join(this.files, path);
    removeTree(place);
    symlinkSync(target, place);
    this.remember(path, lstatSync(place));
  }

  private openUp(): void {
    const stats = statsAt(this.files);
    if (stats?.isDirectory()) regainAccess(this.files, stats);
    else removeTree(this.files);
    mkdirSync(this.files, { recursive: true });
  }

  /** Goes by what is really there, so no link that a command left is ever followed or survives. */
  private clearOutdated(wanted: ReadonlyMap<string, Stats>): void {
    const previous = new Map(this.copied);
    this.copied.clear();
    this.openUp();
    // A walk cannot see these, and they would fail every later command.
    const clearUnspellable = (folder: string) => {
      for (const name of unspellableNames(folder)) removeTree(below(folder, name));
    };
    clearUnspellable(this.files);
    walk(this.files, '', (path, stats) => {
      const source = wanted.get(path);
      const before = previous.get(path);
      if (!source || before?.source !== fingerprint(source) || before.copy !== fingerprint(stats)) {
        removeTree(join(this.files, path));
        return false;
      }
      if (stats.isDirectory()) {
        regainAccess(join(this.files, path), stats);
        clearUnspellable(join(this.files, path));
      }
      this.copied.set(path, stats.isDirectory() ? { ...before, mode: permissions(stats) | 0o700 } : before);
      return true;
    });
  }

  private copyEntry(root: string, path: string, stats: Stats): void {
    const from = join(root, path);
    const to = join(this.files, path);
    const settled = stats.isDirectory() || !touchedAfter(stats, Date.now() - SETTLING_MS);
    try {
      if (stats.isDirectory()) mkdirSync(to);
      else if (stats.isSymbolicLink()) symlinkSync(readlinkSync(from), to);
      else {
        copyFileSync(from, to, constants.COPYFILE_FICLONE | constants.COPYFILE_EXCL);
        // Under root, newer Nodes copy the owner too. A command has none of root's powers, and could not write it.
        if (process.getuid?.() === 0 && stats.uid !== 0) chownSync(to, 0, 0);
        // Build tools compare these times.
        utimesSync(to, stats.atimeMs / 1000, stats.mtimeMs / 1000);
      }
    } catch (error) {
      // Removed meanwhile, or closed to us: the command could not have read it either.
      if (errorCode(error) === 'ENOENT' || errorCode(error) === 'EACCES') return;
      throw error;
    }
    this.remember(path, lstatSync(to), settled ? fingerprint(stats) : undefined);
  }

  private remember(path: string, stats: Stats, source?: string): void {
    this.copied.set(path, { copy: fingerprint(stats), mode: permissions(stats), source });
  }
}
