import { execFileSync } from 'node:child_process';
import { chmodSync, linkSync, mkdirSync, readdirSync, type Stats } from 'node:fs';
import { join } from 'node:path';
import { childOf, parentOf } from '../files/paths.ts';
import { bubblewrapLaunch, isolationArgs } from './bubblewrap.ts';
import { type LaunchSpec, type Layer, makeStandIn, type Writes, walkWritten } from './layer.ts';
import type { Launch } from './process.ts';
import { requireProgram } from './programs.ts';
import type { Machine } from './toolchains.ts';
import { lookupIn, removeTree, statsAt } from './tree.ts';
import { dependencyFolderOf, folderMode, type View } from './view.ts';

// File systems limit how many names one file can have.
const LINKS_PER_WHITEOUT = 30_000;
const PRINT_MISSING = `while IFS= read -r -d '' p; do [[ -e $0/$p || -L $0/$p ]] || printf '%s\\0' "$p"; done`;

/**
 * The project itself is the lowest layer, so nothing is copied. Above it lie a layer of whiteouts,
 * which make hidden paths absent, a layer of stand-ins, and the layer that takes the command's writes.
 */
export class OverlayLayer implements Layer {
  readonly files: string;
  private readonly work: string;
  private readonly whiteouts: string;
  private readonly standIns: string;
  private layersKey: string | undefined;
  private machine: Machine | undefined;

  constructor(private readonly folder: string) {
    this.files = join(folder, 'upper');
    this.work = join(folder, 'work');
    this.whiteouts = join(folder, 'whiteouts');
    this.standIns = join(folder, 'stand-ins');
  }

  prepare(view: View): number {
    this.renew(this.files);
    this.renew(this.work);
    chmodSync(this.files, folderMode(view, ''));

    const absent: [string, Buffer][] = [...view.hidden.keys(), ...view.standIns.keys()].map((path) => [
      parentOf(path),
      Buffer.from(path),
    ]);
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
      this.buildLayers(view, absent, modes);
      this.layersKey = key;
    }
    return 0;
  }

  launch(spec: LaunchSpec): Launch {
    const { root } = spec;
    this.machine = spec.machine;
    return bubblewrapLaunch(spec, [...this.lowerLayers(root), '--overlay', this.files, this.work, root]);
  }

  writes(view: View): Writes {
    const written = new Map<string, Stats>();
    const removed = new Set<string>();
    chmodSync(this.files, 0o700);
    walkWritten(this.files, (path, stats) => {
      if (stats.isCharacterDevice()) removed.add(path);
      else written.set(path, stats);
    });

    // A folder that was removed and made again is marked only by an attribute that Node cannot read.
    // So we mount the layers once more, and ask which of the things that it held are gone.
    const real = lookupIn(view.root);
    const heldBefore = (folder: string): Iterable<string> => {
      const unlisted = dependencyFolderOf(folder) && real(folder)?.isDirectory();
      return unlisted ? readdirSync(join(view.root, folder)) : (view.folders.get(folder)?.children.keys() ?? []);
    };
    const doubtful = [...written]
      .flatMap(([folder, stats]) => (stats.isDirectory() ? [...heldBefore(folder)].map((n) => childOf(folder, n)) : []))
      .filter((path) => !written.has(path) && !removed.has(path) && !view.hidden.has(path));
    // What the person removed meanwhile is missing too, but not by the command's doing.
    const gone = this.missingAmong(view.root, doubtful).filter((path) => statsAt(join(view.root, path)));
    return { written, removed: [...removed, ...gone] };
  }

  private lowerLayers(root: string): string[] {
    return [root, this.whiteouts, this.standIns].flatMap((layer) => ['--overlay-src', layer]);
  }

  private missingAmong(root: string, paths: readonly string[]): string[] {
    if (paths.length === 0 || !this.machine) return [];
    const mount = [...this.lowerLayers(root), '--overlay-src', this.files, '--ro-overlay', root];
    const shell = [requireProgram('bash', root), '--norc', '-c', PRINT_MISSING, root];
    const answer = execFileSync(requireProgram('bwrap', root), [...isolationArgs(this.machine), ...mount, ...shell], {
      env: {},
      input: paths.map((path) => `${path}\0`).join(''),
      stdio: 'pipe',
      encoding: 'utf8',
      maxBuffer: 2 ** 29,
    });
    return answer.split('\0').filter(Boolean);
  }

  private buildLayers(view: View, absent: readonly [string, Buffer][], modes: ReadonlyMap<string, number>): void {
    this.renew(this.whiteouts);
    this.renew(this.standIns);
    for (const folder of modes.keys()) mkdirSync(join(this.whiteouts, folder), { recursive: true });
    const whiteout = join(this.folder, 'whiteout');
    absent.forEach(([, path], index) => {
      if (index % LINKS_PER_WHITEOUT === 0) {
        removeTree(whiteout);
        execFileSync(requireProgram('mknod', view.root), [whiteout, 'c', '0', '0'], { env: {}, stdio: 'pipe' });
      }
      linkSync(whiteout, Buffer.concat([Buffer.from(`${this.whiteouts}/`), path]));
    });
    for (const [path, { linkedTo }] of view.standIns) makeStandIn(join(this.standIns, path), linkedTo);
    for (const [folder, mode] of modes) {
      for (const place of [join(this.whiteouts, folder), join(this.standIns, folder)]) {
        if (statsAt(place)) chmodSync(place, mode);
      }
    }
  }

  private renew(folder: string): void {
    removeTree(folder);
    mkdirSync(folder, { recursive: true });
  }
}
