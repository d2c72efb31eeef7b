import {
  chmodSync,
  linkSync,
  mkdirSync,
  renameSync,
  rmSync,
  symlinkSync,
  unlinkSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { pacer } from '../base/pacing.ts';
import { type Entry, type PathChange, sameEntry } from '../files/change.ts';
import { defaultMode } from '../files/entries.ts';
import { parentOf, statOrNothing } from '../files/paths.ts';
import type { DraftedKind, DraftLayer } from '../files/tree.ts';
import { stage } from './staging.ts';

type Content = PathChange['after'];

/** What the draft has at one path. */
export interface Drafted {
  readonly after: Content;
  readonly isOutput: boolean;
}

const same = (a: Content, b: Content) =>
  a?.type === 'stamp' || b?.type === 'stamp'
    ? JSON.stringify(a) === JSON.stringify(b)
    : sameEntry(a as Entry, b as Entry);

/**
 * A draft's files, laid out in a folder for tools and commands to read. The store is the draft; this is one
 * process's copy of it, so it needs no flush and no recovery.
 */
export class LaidOutDraft implements DraftLayer {
  readonly paths = new Map<string, DraftedKind>();
  readonly edited = new Set<string>();
  version = 0;
  private staged = 0;
  private readonly held = new Map<string, Content>();
  /** How many held paths lie directly or indirectly in each folder. */
  private readonly below = new Map<string, number>();
  private readonly listeners = new Set<(paths: readonly string[]) => void>();
  readonly folder: string;

  constructor(
    private readonly root: string,
    private readonly scratch: string,
  ) {
    this.folder = join(scratch, 'files');
    mkdirSync(this.folder, { recursive: true });
  }

  onChange(listener: (paths: readonly string[]) => void): () => void {
    this.listeners.add(listener);
    return () => void this.listeners.delete(listener);
  }

  /** Makes it hold exactly `wanted`. */
  replace(wanted: ReadonlyMap<string, Drafted>): Promise<void> {
    const gone = [...this.held.keys()].filter((path) => !wanted.has(path));
    return this.update(new Map([...gone.map((path) => [path, undefined] as const), ...wanted]));
  }

  /** `undefined` lets the project's own show again. */
  async update(changes: ReadonlyMap<string, Drafted | undefined>): Promise<void> {
    const differs = (path: string, held = this.held.get(path), wanted = changes.get(path)?.after) =>
      held === undefined || wanted === undefined ? held !== wanted : !same(held, wanted);
    const paths = [...changes.keys()].filter((path) => differs(path)).sort();
    if (paths.length === 0) return;
    const pause = pacer();
    for (const path of paths.toReversed()) {
      const [held, wanted] = [this.held.get(path), changes.get(path)?.after];
      const isReplacedInOneStep = held && wanted && held.type !== 'folder' && wanted.type !== 'folder';
      if (held !== undefined && !isReplacedInOneStep) this.forget(path);
      await pause();
    }
    // Removals first: where case is ignored, one could take away what was just renamed.
    const isRemoval = (path: string) => Number(changes.get(path)?.after === null);
    for (const path of paths.toSorted((a, b) => isRemoval(b) - isRemoval(a))) {
      const drafted = changes.get(path);
      try {
        if (drafted) await this.hold(path, drafted);
      } catch (error) {
        // As on a full disk. Were it still noted as held, no later try would lay it out.
        this.forget(path);
        this.announce(paths);
        throw error;
      }
      await pause();
    }
    this.announce(paths);
  }

  private announce(paths: readonly string[]): void {
    this.version += 1;
    for (const listener of this.listeners) listener(paths);
  }

  private async hold(path: string, { after, isOutput }: Drafted): Promise<void> {
    // Below what is gone or is a file, there is nothing to lay out.
    const hasPlace = this.makeWay(parentOf(path), this.held.has(path) ? 0 : 1);
    this.held.set(path, after);
    this.paths.set(path, after === null || !hasPlace ? 'gone' : after.type === 'folder' ? 'folder' : 'file');
    if (isOutput || this.paths.get(path) !== 'file') this.edited.delete(path);
    else this.edited.add(path);
    if (!hasPlace) return;

    const place = join(this.folder, path);
    if (after?.type === 'folder') return this.makeFolder(path, after.mode);
    if (this.below.get(path)) rmSync(place, { recursive: true, force: true });
    if (!after) return;
    // As a new file, since a command may be reading the old one.
    const staged = join(this.scratch, `staged-${this.staged++}`);
    if (after.type === 'stamp') await linkOrCopy(after, staged);
    else if (after.type === 'symlink') symlinkSync(after.target, staged);
    else {
      writeFileSync(staged, after.bytes);
      chmodSync(staged, after.mode);
      // Git takes two files of the same size and second for the same.
      const now = Date.now() / 1000;
      const saved = (statOrNothing(join(this.root, path))?.mtimeMs ?? 0) / 1000;
      if (Math.abs(now - saved) < 1) utimesSync(staged, now + 1, now + 1);
    }
    // Renaming over a file would make ext4 write the new one out at once.
    if (statOrNothing(place)) unlinkSync(place);
    renameSync(staged, place);
  }

  private forget(path: string): void {
    const wasLaidOut = this.paths.get(path) !== 'gone';
    const staysAsParent = Boolean(this.below.get(path));
    if (wasLaidOut && !(staysAsParent && this.paths.get(path) === 'folder')) {
      rmSync(join(this.folder, path), { recursive: true, force: true });
    }
    this.held.delete(path);
    this.edited.delete(path);
    this.paths.delete(path);
    if (staysAsParent) this.makeWay(path, 0);
    for (let folder = parentOf(path); folder !== ''; folder = parentOf(folder)) {
      const left = (this.below.get(folder) ?? 1) - 1;
      this.below.set(folder, left);
      if (left > 0 || this.held.has(folder)) continue;
      if (this.paths.get(folder) === 'parent') rmSync(join(this.folder, folder), { recursive: true, force: true });
      this.paths.delete(folder);
    }
  }

  /** Counts `more` paths below `folder`, and makes the folders down to it. False if the draft has no folder there. */
  private makeWay(folder: string, more: number): boolean {
    if (folder === '') return true;
    const isOpen = this.makeWay(parentOf(folder), more);
    this.below.set(folder, (this.below.get(folder) ?? 0) + more);
    const kind = this.paths.get(folder);
    if (kind || !isOpen) return isOpen && (kind === 'folder' || kind === 'parent');
    const real = statOrNothing(join(this.root, folder));
    this.paths.set(folder, 'parent');
    // On an overlay, a folder shows the mode of its topmost layer.
    this.makeFolder(folder, real?.isDirectory() ? real.mode & 0o7777 : defaultMode('folder'));
    return true;
  }

  /** Its owner can always get in. The mode that the draft gives it takes effect when it lands. */
  private makeFolder(path: string, mode: number): void {
    mkdirSync(join(this.folder, path), { recursive: true });
    chmodSync(join(this.folder, path), mode | 0o700);
  }
}

async function linkOrCopy(file: Extract<Content, { type: 'stamp' }>, place: string): Promise<void> {
  try {
    linkSync(file.source ?? '', place);
  } catch {
    // Another file system, as on macOS.
    await stage(place, file);
  }
}
