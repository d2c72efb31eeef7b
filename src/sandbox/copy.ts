import { execFile } from 'node:child_process';
import {
  chmodSync,
  chownSync,
  constants,
  copyFileSync,
  lstatSync,
  mkdirSync,
  readlinkSync,
  renameSync,
  type Stats,
  symlinkSync,
  utimesSync,
} from 'node:fs';
import { copyFile } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { errorCode } from '../base/problem.ts';
import { parentOf } from '../files/paths.ts';
import { requireProgram } from '../files/programs.ts';
import { placeIn } from '../files/tree.ts';
import {
  below,
  breathe,
  clearTree,
  ifReadable,
  LARGE_BYTES,
  permissions,
  regainAccess,
  removeTree,
  SETTLING_MS,
  sizeOf,
  statsAt,
  touchedAfter,
  type Weigh,
  walk,
  walkLarge,
} from '../files/walk.ts';
import { dependencyFolderOf, unspellableNames, type View } from '../working-copy/view.ts';
import { bubblewrapLaunch } from './bubblewrap.ts';
import { type LaunchSpec, type LiveLayer, makeStandIn, type Writes, walkWritten } from './launch.ts';
import type { Launch } from './process.ts';

/** Changes whenever the entry does. A folder's own time moves with its contents, which are compared one by one. */
export function fingerprint(stats: Stats): string {
  return stats.isDirectory() ? 'folder' : `${stats.ino} ${stats.ctimeMs} ${stats.size} ${stats.mode}`;
}

export const canCopy = (stats: Stats): boolean => stats.isFile() || stats.isDirectory() || stats.isSymbolicLink();

/** Every real entry in the view, parents first. */
export async function shownEntries(view: View): Promise<Map<string, Stats>> {
  const entries = new Map<string, Stats>();
  const add = (path: string, stats: Stats | undefined) => {
    if (stats && canCopy(stats)) entries.set(path, stats);
  };
  for (const [folder, { children }] of [...view.folders].reverse()) {
    if (folder && !entries.get(folder)?.isDirectory()) continue;
    for (const { path } of children.values()) {
      if (view.hidden.has(path) || view.standIns.has(path)) continue;
      add(
        path,
        ifReadable(() => statsAt(placeIn(view, path))),
      );
      await breathe();
    }
  }
  for (const folder of view.dependencies) {
    if (entries.get(folder)?.isDirectory()) await walkLarge(view, folder, add);
  }
  return entries;
}

/** Copies a file or a link, or makes an empty folder. Returns `false` if `from` has gone or is closed to us. */
export async function copyEntry(from: string, to: string, stats: Stats): Promise<boolean> {
  try {
    if (stats.isDirectory()) mkdirSync(to);
    else if (stats.isSymbolicLink()) symlinkSync(readlinkSync(from), to);
    else {
      const copy = stats.size > LARGE_BYTES ? copyFile : copyFileSync;
      await copy(from, to, constants.COPYFILE_FICLONE | constants.COPYFILE_EXCL);
      // Under root, newer Nodes copy the owner too. A command has none of root's powers, and could not write it.
      if (process.getuid?.() === 0 && stats.uid !== 0) chownSync(to, 0, 0);
      // Build tools compare these times.
      utimesSync(to, stats.atimeMs / 1000, stats.mtimeMs / 1000);
    }
    return true;
  } catch (error) {
    // The command could not have read it either.
    if (errorCode(error) === 'ENOENT' || errorCode(error) === 'EACCES') return false;
    throw error;
  }
}

// Node's own copy never clones on macOS.
const CLONING = process.platform === 'darwin' ? ['-cRPp'] : ['-RP', '--reflink=auto', '--preserve=mode,timestamps'];

/** Copies a whole folder of the project, sharing its blocks where the file system can. If it fails, it leaves nothing. */
async function cloneFolder(root: string, path: string, to: string): Promise<boolean> {
  const args = [...CLONING, join(root, path), to];
  const failure = await new Promise((done) => execFile(requireProgram('cp', root), args, { env: {} }, done));
  if (failure) await clearTree(to);
  return !failure;
}

/** A walk cannot see names that are not UTF-8, and they would fail every command. */
async function clearUnspellable(folder: string): Promise<void> {
  for (const name of unspellableNames(folder)) await clearTree(below(folder, name));
}

/** An entry as we left it in the copy, and the real one that it was made from. A stand-in has no `source`. */
interface Copied {
  readonly copy: string;
  readonly mode: number;
  readonly source?: string;
  /** The real one was so new that it could have changed again with the same fingerprint. */
  readonly unsettled?: boolean;
}

/** A copy of the view, for where no overlay works. It is made once, and brought up to date before each command. */
export class CopyLayer implements LiveLayer {
  protected readonly files: string;
  protected readonly copied = new Map<string, Copied>();

  /** `place` is the copy's path within `folder`. Some tools name things after the folder that they run in. */
  constructor(
    protected readonly folder: string,
    root: string,
    place = basename(root),
  ) {
    this.files = join(folder, 'copy', place);
  }

  async prepare(view: View): Promise<void> {
    const wanted = await shownEntries(view);
    await this.clearOutdated(wanted);
    const cloned = new Set<string>();
    for (const [path, stats] of wanted) {
      await breathe();
      if (this.copied.has(path)) continue;
      const to = join(this.files, path);
      const unsettled = !stats.isDirectory() && touchedAfter(stats, Date.now() - SETTLING_MS);
      const isWhole = stats.isDirectory() && view.dependencies.includes(path) && !view.draft?.paths.has(path);
      if (isWhole && (await cloneFolder(view.root, path, to))) cloned.add(path);
      const isThere = cloned.has(dependencyFolderOf(path) ?? '') || (await copyEntry(placeIn(view, path), to, stats));
      const copy = isThere ? ifReadable(() => statsAt(to)) : undefined;
      if (copy) this.remember(path, copy, stats, unsettled);
    }
    // What came between our look and the clone is none of the command's doing.
    for (const folder of cloned) {
      await clearUnspellable(join(this.files, folder));
      await walkLarge(this.files, folder, async (path, stats) => {
        if (!this.copied.has(path)) return clearTree(join(this.files, path));
        if (stats.isDirectory()) await clearUnspellable(join(this.files, path));
      });
    }
    for (const [path, { linkedTo }] of view.standIns) {
      makeStandIn(join(this.files, path), linkedTo);
      this.remember(path, lstatSync(join(this.files, path)));
      walk(this.files, path, (inner, stats) => this.remember(inner, stats));
    }
    // Last and from the inside out, because a closed folder could not have been filled.
    for (const [path, stats] of [...wanted].reverse()) {
      if (!stats.isDirectory() || this.copied.get(path)?.mode === permissions(stats)) continue;
      chmodSync(join(this.files, path), permissions(stats));
      this.copied.set(path, { copy: 'folder', source: 'folder', mode: permissions(stats) });
    }
  }

  launch(spec: LaunchSpec): Launch | Promise<Launch> {
    return bubblewrapLaunch(spec, { args: ['--bind', this.files, spec.root] });
  }

  size(weigh: Weigh): Promise<number> {
    return sizeOf(this.files, (path, stats) => (this.isAsCopied(path, stats) ? 0 : weigh(path, stats)));
  }

  async takeWrites(_view: View, into: string): Promise<Writes> {
    const written = new Map<string, Stats>();
    const present = new Map<string, Stats>();
    this.openUp();
    await walkWritten(this.files, (path, stats) => {
      present.set(path, stats);
      if (!this.isAsCopied(path, stats)) written.set(path, stats);
    });
    const stillStands = (folder: string) => folder === '' || present.get(folder)?.isDirectory();
    const removed = [...this.copied.keys()].filter((path) => !present.has(path) && stillStands(parentOf(path)));

    mkdirSync(into);
    for (const [path, stats] of written) {
      mkdirSync(join(into, stats.isDirectory() ? path : parentOf(path)), { recursive: true });
      if (!stats.isDirectory()) renameSync(join(this.files, path), join(into, path));
      await breathe();
    }
    return { written, removed };
  }

  protected isAsCopied(path: string, stats: Stats): boolean {
    const before = this.copied.get(path);
    return before?.copy === fingerprint(stats) && before.mode === permissions(stats);
  }

  protected remember(path: string, copy: Stats, source?: Stats, unsettled?: boolean): void {
    const mode = permissions(copy);
    this.copied.set(path, { copy: fingerprint(copy), mode, source: source && fingerprint(source), unsettled });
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
  private async clearOutdated(wanted: ReadonlyMap<string, Stats>): Promise<void> {
    const previous = new Map(this.copied);
    this.copied.clear();
    this.openUp();
    await clearUnspellable(this.files);
    await walkLarge(this.files, '', async (path, stats) => {
      const source = wanted.get(path);
      const before = previous.get(path);
      if (!source || before?.source !== fingerprint(source) || before.unsettled || before.copy !== fingerprint(stats)) {
        await clearTree(join(this.files, path));
        return false;
      }
      if (stats.isDirectory()) {
        regainAccess(join(this.files, path), stats);
        await clearUnspellable(join(this.files, path));
      }
      this.copied.set(path, stats.isDirectory() ? { ...before, mode: permissions(stats) | 0o700 } : before);
      return true;
    });
  }
}
