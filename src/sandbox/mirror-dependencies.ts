import { execFile } from 'node:child_process';
import { chmodSync, mkdirSync, renameSync, type Stats } from 'node:fs';
import { join } from 'node:path';
import type { Writable } from 'node:stream';
import { childOf, parentOf } from '../files/paths.ts';
import { quoted } from '../files/programs.ts';
import type { Tree } from '../files/tree.ts';
import { removeTree, sizeOf, statsAt, type Weigh } from '../files/walk.ts';
import type { View } from '../working-copy/view.ts';
import type { Writes } from './launch.ts';
import { mountProgram, type Overlay, withOverlays } from './overlay-mount.ts';
import { overlayWrites } from './overlay-writes.ts';
import { changedSince } from './stale.ts';
import type { Machine } from './toolchains.ts';

type Mounted = Required<Overlay> & { readonly inode: number | undefined };

/** A mirror's dependency folders, each an overlay of the real one: writable, and not copied. */
export class DependencyOverlays {
  private readonly mounted = new Map<string, Mounted>();
  private readonly startedAt = Date.now();
  private channel: Writable | undefined;

  constructor(
    private readonly tree: Tree,
    private readonly folder: string,
  ) {}

  /** Takes on those of `paths` that can be mounted in the mirror at `files`. The rest are for the mirror to copy. */
  async add(files: string, paths: readonly string[]): Promise<void> {
    for (const [index, path] of paths.entries()) {
      if (this.isDrafted(path)) continue;
      const real = join(this.tree.root, path);
      const writable = { upper: join(this.folder, `upper-${index}`), work: join(this.folder, `work-${index}`) };
      for (const folder of Object.values(writable)) mkdirSync(folder, { recursive: true });
      const overlay = { lower: [real], writable, target: join(files, path), inode: statsAt(real)?.ino };
      const [program = '', ...args] = withOverlays(this.tree.root, [{ ...overlay, target: real }], 'exit');
      const failure = await new Promise((done) => execFile(program, args, { env: {} }, done));
      if (!failure) this.mounted.set(path, overlay);
    }
  }

  has(path: string): boolean {
    return this.mounted.has(path);
  }

  /** Forgets an overlay whose real folder was removed or replaced, or changed in the draft, as it shows the old one for good. */
  dropIfReplaced(path: string, real: Stats | undefined): boolean {
    return (this.mounted.get(path)?.inode !== real?.ino || this.isDrafted(path)) && this.mounted.delete(path);
  }

  private isDrafted(path: string): boolean {
    return this.tree.draft?.paths.has(path) === true;
  }

  /** Mounts them, and leaves a shell outside the sandbox that `refresh` talks to. */
  launcher(): { before?: string[]; onChannel?: (channel: Writable) => void } {
    if (this.mounted.size === 0) return {};
    // By descriptor, as the job can put a link where a path led.
    const overlays = [...this.mounted.values()];
    const hold = overlays.map(({ target }, index) => `${10 + index}<${quoted(target)}`);
    const remount = overlays.map(
      (_, index) => `${mountProgram(this.tree.root)} -o remount overlay /proc/self/fd/${10 + index}`,
    );
    const listener = `(set +e; while read -ru 6; do ${remount.join('; ')}; done) ${hold.join(' ')} >&- 2>&- 3>&- 4<&- 5<&- &`;
    return {
      before: withOverlays(this.tree.root, overlays, `${listener}\nexec 6<&-`),
      onChannel: (channel) => {
        this.channel = channel;
      },
    };
  }

  /** An overlay remembers each name that it has looked up, found or not. A remount makes it look again. */
  refresh(): void {
    if (this.channel?.writable) this.channel.write('\n');
  }

  async size(weigh: Weigh): Promise<number> {
    let bytes = 0;
    for (const [base, { writable }] of this.mounted) {
      bytes += await sizeOf(writable.upper, (path, stats) => weigh(childOf(base, path), stats));
    }
    return bytes;
  }

  /** Where someone else changed the same file, theirs stands: these are caches and installs, not anyone's work. */
  async takeWrites(view: View, into: string, machine: Machine | undefined): Promise<Writes> {
    const written = new Map<string, Stats>();
    const removed: string[] = [];
    for (const [base, { lower, writable }] of this.mounted) {
      const place = join(into, base);
      // The job moved a folder above it, or put something else there.
      if (!canHold(into, parentOf(base))) continue;
      mkdirSync(join(into, parentOf(base)), { recursive: true });
      removeTree(place);
      chmodSync(writable.upper, 0o700);
      renameSync(writable.upper, place);
      const own = await overlayWrites(view, base, [...lower, place], machine);
      const theirs = new Set(changedSince(view, this.startedAt, [...own.written.keys(), ...own.removed]));
      for (const [path, stats] of own.written) if (!theirs.has(path)) written.set(path, stats);
      for (const path of own.removed) if (!theirs.has(path)) removed.push(path);
    }
    return { written, removed };
  }
}

/** Whether nothing but folders stands on the way to `folder`. */
function canHold(root: string, folder: string): boolean {
  return folder === '' || (canHold(root, parentOf(folder)) && statsAt(join(root, folder))?.isDirectory() !== false);
}
