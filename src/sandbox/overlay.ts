import { execFileSync } from 'node:child_process';
import { chmodSync, linkSync, mkdirSync, readdirSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { childOf, parentOf } from '../files/paths.ts';
import { requireProgram } from '../files/programs.ts';
import { breathe, clearTree, lookupIn, removeTree, sizeOf, statsAt, type Weigh } from '../files/walk.ts';
import { dependencyFolderOf, folderMode, type View } from '../working-copy/view.ts';
import { bubblewrapLaunch } from './bubblewrap.ts';
import { type LaunchSpec, type LiveLayer, makeStandIn, type Writes } from './launch.ts';
import { mountOverlay } from './overlay-mount.ts';
import { overlayWrites } from './overlay-writes.ts';
import type { Launch } from './process.ts';
import type { Machine } from './toolchains.ts';

// File systems limit how many names one file can have.
const LINKS_PER_WHITEOUT = 30_000;

/** The outermost paths that the draft has removed from the folders that are shown. */
function removedByDraft(view: View): string[] {
  const [shown, beneath] = [lookupIn(view), lookupIn(view.root)];
  const isInSight = (folder: string) =>
    view.folders.has(folder) ||
    (view.dependencies.includes(dependencyFolderOf(folder) ?? '') && shown(folder)?.isDirectory());
  return [...(view.draft?.paths ?? [])].flatMap(([path, kind]) =>
    kind === 'gone' && isInSight(parentOf(path)) && beneath(path) ? path : [],
  );
}

/**
 * The project itself is the lowest layer, so nothing is copied. Above it lie the draft, if there is one, a layer of
 * whiteouts, which make absent what is hidden or what the draft removed, a layer of stand-ins, and the layer that takes the command's writes.
 */
export class OverlayLayer implements LiveLayer {
  private readonly upper: string;
  private readonly work: string;
  private readonly whiteouts: string;
  private readonly standIns: string;
  private lower: readonly string[] = [];
  private layersKey: string | undefined;
  private machine: Machine | undefined;

  constructor(private readonly folder: string) {
    this.upper = join(folder, 'upper');
    this.work = join(folder, 'work');
    this.whiteouts = join(folder, 'whiteouts');
    this.standIns = join(folder, 'stand-ins');
  }

  async prepare(view: View): Promise<void> {
    await this.renew(this.upper);
    await this.renew(this.work);
    chmodSync(this.upper, folderMode(view, ''));
    this.lower = [view.root, ...(view.draft ? [view.draft.folder] : []), this.whiteouts, this.standIns];

    const absent: [string, Buffer][] = [
      ...new Set([...view.hidden.keys(), ...view.standIns.keys(), ...removedByDraft(view)]),
    ].map((path) => [parentOf(path), Buffer.from(path)]);
    for (const [folder, { unspellable }] of view.folders) {
      for (const name of unspellable) absent.push([folder, Buffer.concat([Buffer.from(childOf(folder, '')), name])]);
    }
    // A folder shows the mode of its topmost layer, so ours must carry the real ones.
    const modes = new Map<string, number>();
    for (const [parent] of absent) {
      for (let folder = parent; folder && !modes.has(folder); folder = parentOf(folder)) {
        modes.set(folder, folderMode(view, folder));
      }
    }
    const linked = [...view.standIns].map(([path, { linkedTo }]) => [
      path,
      linkedTo,
      linkedTo && readdirSync(linkedTo),
    ]);
    const key = JSON.stringify([absent.map(([, path]) => path.toString('latin1')), [...modes], linked]);
    if (key !== this.layersKey) {
      this.layersKey = undefined;
      await this.buildLayers(view, absent, modes);
      this.layersKey = key;
    }
  }

  launch(spec: LaunchSpec): Launch {
    const { root } = spec;
    this.machine = spec.machine;
    const writable = { upper: this.upper, work: this.work };
    return bubblewrapLaunch(spec, mountOverlay(root, { lower: this.lower, writable, target: root }));
  }

  size(weigh: Weigh): Promise<number> {
    return sizeOf(this.upper, weigh);
  }

  async takeWrites(view: View, into: string): Promise<Writes> {
    chmodSync(this.upper, 0o700);
    renameSync(this.upper, into);
    return overlayWrites(view, '', [...this.lower, into], this.machine);
  }

  private async buildLayers(
    view: View,
    absent: readonly [string, Buffer][],
    modes: ReadonlyMap<string, number>,
  ): Promise<void> {
    await this.renew(this.whiteouts);
    await this.renew(this.standIns);
    for (const folder of modes.keys()) mkdirSync(join(this.whiteouts, folder), { recursive: true });
    const whiteout = join(this.folder, 'whiteout');
    for (const [index, [, path]] of absent.entries()) {
      if (index % LINKS_PER_WHITEOUT === 0) {
        removeTree(whiteout);
        execFileSync(requireProgram('mknod', view.root), [whiteout, 'c', '0', '0'], { env: {}, stdio: 'pipe' });
      }
      linkSync(whiteout, Buffer.concat([Buffer.from(`${this.whiteouts}/`), path]));
      await breathe();
    }
    for (const [path, { linkedTo }] of view.standIns) makeStandIn(join(this.standIns, path), linkedTo);
    for (const [folder, mode] of modes) {
      for (const place of [join(this.whiteouts, folder), join(this.standIns, folder)]) {
        if (statsAt(place)) chmodSync(place, mode);
      }
    }
  }

  private async renew(folder: string): Promise<void> {
    await clearTree(folder);
    mkdirSync(folder, { recursive: true });
  }
}
