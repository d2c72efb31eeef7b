import { randomUUID } from 'node:crypto';
import { chmodSync, lstatSync, renameSync, type Stats, statSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as pause } from 'node:timers/promises';
import { Problem } from '../base/problem.ts';
import { holding, removeIn } from '../files/held.ts';
import { childOf, parentOf } from '../files/paths.ts';
import { layerOf, namesIn, placeIn, type Tree } from '../files/tree.ts';
import {
  breathe,
  CLOCK_TICK_MS,
  ifReadable,
  nameOf,
  outermost,
  permissions,
  statsAt,
  type Weigh,
} from '../files/walk.ts';
import * as say from '../messages/sandbox.ts';
import { dependencyFolderOf, type View, Viewer } from '../working-copy/view.ts';
import { bubblewrapLaunch } from './bubblewrap.ts';
import { CopyLayer, canCopy, copyEntry, fingerprint, shownEntries } from './copy.ts';
import { Follower } from './follower.ts';
import type { LaunchSpec, Writes } from './launch.ts';
import { DependencyOverlays } from './mirror-dependencies.ts';
import type { Launch } from './process.ts';
import type { Machine } from './toolchains.ts';

/** A rename moves the change time. If more than that differs, the job has been at it already. */
function isStillAsMade(now: Stats, made: Stats): boolean {
  if (made.isDirectory()) return now.isDirectory();
  return now.ino === made.ino && now.mtimeMs === made.mtimeMs && now.size === made.size && now.mode === made.mode;
}

/**
 * A job's layer: a copy of the view that follows the project while the job runs.
 * The job can change this tree at any instant, so once it runs, every write goes through `holding`.
 */
export class Mirror extends CopyLayer {
  private readonly viewer: Viewer;
  private readonly follower: Follower;
  private readonly overlays: DependencyOverlays;
  /** Paths that both the job and someone else changed, and whether the mirror could take the other's version. */
  private readonly conflicts = new Map<string, boolean>();
  private view!: View;
  private machine: Machine | undefined;

  constructor(
    folder: string,
    private readonly tree: Tree,
    private readonly canMount: boolean,
  ) {
    super(folder, tree.root);
    this.viewer = new Viewer(tree, folder);
    this.overlays = new DependencyOverlays(tree, folder);
    this.follower = new Follower(tree, { update: (paths) => this.update(paths), sweep: () => this.differences() });
  }

  /** Fires with the cause if the mirror can no longer follow. */
  get signal(): AbortSignal {
    return this.follower.signal;
  }

  override async prepare(view: View): Promise<void> {
    this.view = view;
    for (const folder of [...view.folders.keys(), ...view.dependencies]) {
      this.follower.watch(folder);
      await breathe();
    }
    if (this.canMount) await this.overlays.add(this.files, view.dependencies);
    await super.prepare(this.copiedPart());
    await this.follower.start();
  }

  override launch(spec: LaunchSpec): Launch {
    this.machine = spec.machine;
    const { before, onChannel } = this.overlays.launcher();
    return { ...bubblewrapLaunch(spec, { before, args: ['--bind', this.files, spec.root] }), onChannel };
  }

  override async size(weigh: Weigh): Promise<number> {
    return (await super.size(weigh)) + (await this.overlays.size(weigh));
  }

  /** Catches up for the last time. The job then counts as a command that started just now, on the view returned. */
  async settle(): Promise<{ view: View; startedAt: number }> {
    const startedAt = Date.now() + 1;
    await pause(CLOCK_TICK_MS);
    await this.follower.finish();
    return { view: this.view, startedAt };
  }

  override async takeWrites(view: View, into: string): Promise<Writes> {
    // In a cache or in build output, the later version simply stands.
    const taken = [...this.conflicts].flatMap(([path, wasTaken]) => (wasTaken ? path : []));
    const ignored = view.git.matching(taken.filter((path) => !dependencyFolderOf(path)));
    const harmless = new Set(taken.filter((path) => dependencyFolderOf(path) || ignored.has(path)));
    const stale = [...this.conflicts.keys()].filter((path) => !harmless.has(path));
    if (stale.length > 0) throw new Problem('stale', say.changedMeanwhile(stale));

    const own = await super.takeWrites(view, into);
    const below = await this.overlays.takeWrites(view, into, this.machine);
    return { written: new Map([...own.written, ...below.written]), removed: [...own.removed, ...below.removed] };
  }

  /** Stops following the project. */
  stop(): Promise<void> {
    return this.follower.stop();
  }

  private copiedPart(): View {
    return { ...this.view, dependencies: this.view.dependencies.filter((path) => !this.overlays.has(path)) };
  }

  private look(): void {
    const seen = this.viewer.look(this.view.rules);
    this.view = { ...seen, standIns: new Map([...seen.standIns, ...this.view.standIns]) };
  }

  /** What stands at `path` in the project, if the mirror should hold it. */
  private wanted(path: string): Stats | undefined {
    const { folders, dependencies, hidden, standIns } = this.view;
    const stats = ifReadable(() => statsAt(placeIn(this.tree, path)));
    if (!stats || !canCopy(stats) || hidden.has(path) || standIns.has(path)) return undefined;
    const outer = dependencyFolderOf(parentOf(path));
    if (outer) return dependencies.includes(outer) && !this.overlays.has(outer) ? stats : undefined;
    const listed = folders.get(parentOf(path))?.children.has(nameOf(path));
    // A file and a folder of one name are judged differently.
    return listed && stats.isDirectory() === (folders.has(path) || dependencies.includes(path)) ? stats : undefined;
  }

  private isCurrent(path: string, stats: Stats | undefined): boolean {
    const known = this.copied.get(path);
    if (!stats) return known?.source === undefined;
    return known?.source === fingerprint(stats) && (!stats.isDirectory() || known.mode === permissions(stats));
  }

  private async differences(): Promise<string[]> {
    this.look();
    this.overlays.refresh();
    const wanted = await shownEntries(this.copiedPart());
    return [...new Set([...wanted.keys(), ...this.copied.keys()])].filter(
      (path) => !this.isCurrent(path, wanted.get(path)),
    );
  }

  private async update(batch: ReadonlyMap<string, boolean>): Promise<void> {
    const paths = [...batch.keys()].filter((path) => !outermost(path, (at) => this.view.standIns.has(at))).sort();
    const inDependencies = paths.flatMap((path) => dependencyFolderOf(parentOf(path)) ?? []);
    const mounted = [...new Set(inDependencies)].filter((folder) => this.overlays.has(folder));
    if (mounted.length > 0) this.overlays.refresh();
    for (const folder of mounted) if (this.tree.draft?.paths.has(folder)) this.follower.add(folder);

    // Saves to files that are shown already go first, as judging a new name means asking git.
    const others: string[] = [];
    for (const path of paths) {
      const stats = this.copied.has(path) ? this.wanted(path) : undefined;
      if (stats && !stats.isDirectory()) await this.bring(path, stats, batch.get(path));
      else others.push(path);
    }
    const isNew = (path: string) =>
      !this.view.hidden.has(path) &&
      !dependencyFolderOf(parentOf(path)) &&
      ifReadable(() => statsAt(placeIn(this.tree, path)));
    const rulesChanged = paths.some((path) => nameOf(path) === '.gitignore' && batch.get(path));
    if (rulesChanged) for (const path of await this.differences()) this.follower.add(path);
    else if (others.some(isNew)) this.look();

    for (const path of others) {
      const stats = this.wanted(path);
      const replaced = this.overlays.dropIfReplaced(path, stats);
      if (replaced || !stats) await this.remove(path);
      if (stats) await this.bring(path, stats, batch.get(path));
      await breathe();
    }
  }

  /** An event is believed over the fingerprint, which misses a second change within one tick of the clock. */
  private async bring(path: string, stats: Stats, named = false): Promise<void> {
    if (this.isCurrent(path, stats) && !named) return;
    if (!stats.isDirectory()) {
      if (this.copied.get(path)?.source === 'folder') await this.remove(path);
      return this.install(path, stats);
    }
    if (!this.isCurrent(path, stats)) await this.install(path, stats);
    if (!dependencyFolderOf(parentOf(path))) this.follower.watch(path);
    if (this.overlays.has(path)) return;
    // What it got before the watch began made no event.
    for (const name of ifReadable(() => namesIn(this.tree, path)) ?? []) this.follower.add(childOf(path, name));
    if (named) for (const inner of this.copiedBelow(path)) this.follower.add(inner);
  }

  /** Makes the entry where the job cannot reach it, and renames it into place. A rename follows no link. */
  private async install(path: string, stats: Stats): Promise<void> {
    const staged = join(this.folder, randomUUID());
    const layer = layerOf(this.tree, path);
    // The real one too may have become a link since it was judged, and lead to a denied file.
    const copied = stats.isFile()
      ? await holding(layer, path, 'file', (file) => statSync(file).isFile() && copyEntry(file, staged, stats))
      : await holding(layer, parentOf(path), 'folder', (at) => copyEntry(`${at}/${nameOf(path)}`, staged, stats));
    if (!copied) return;
    const made = lstatSync(staged);

    const placed = await holding(this.files, parentOf(path), 'folder', async (folder) => {
      const place = `${folder}/${nameOf(path)}`;
      const present = statsAt(place);
      const bothFolders = present?.isDirectory() && stats.isDirectory();
      if (!bothFolders) {
        if (present ? !this.isAsCopied(path, present) : this.copied.has(path)) this.conflicts.set(path, true);
        if (present?.isDirectory() || stats.isDirectory()) await removeIn(folder, nameOf(path));
        renameSync(staged, place);
      }
      if (stats.isDirectory())
        await holding(folder, nameOf(path), 'folder', (held) => chmodSync(held, permissions(stats)));
      const now = statsAt(place);
      this.remember(path, now && isStillAsMade(now, made) ? now : made, stats);
      return true;
    });
    if (statsAt(staged)) await removeIn(this.folder, nameOf(staged));
    if (placed) return;
    this.conflicts.set(path, false);
    this.copied.set(path, { copy: 'none', mode: permissions(stats), source: fingerprint(stats) });
  }

  /** A folder that holds files of the job's own stays, and is the job's from then on. */
  private async remove(top: string): Promise<void> {
    if (this.copied.get(top)?.source === undefined) return;
    for (const path of [top, ...this.copiedBelow(top)].sort().reverse()) {
      await holding(this.files, parentOf(path), 'folder', async (folder) => {
        const present = statsAt(`${folder}/${nameOf(path)}`);
        if (present && fingerprint(present) !== this.copied.get(path)?.copy) this.conflicts.set(path, true);
        await removeIn(folder, nameOf(path));
      });
      this.copied.delete(path);
      this.follower.unwatch(path);
      this.overlays.dropIfReplaced(path, undefined);
      await breathe();
    }
  }

  private copiedBelow(folder: string): string[] {
    if (this.copied.get(folder)?.source !== 'folder') return [];
    return [...this.copied.keys()].filter((path) => path.startsWith(`${folder}/`));
  }
}
