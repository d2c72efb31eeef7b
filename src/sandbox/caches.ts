import { spawnSync } from 'node:child_process';
import { existsSync, linkSync, lstatSync, mkdirSync, readdirSync, renameSync } from 'node:fs';
import { basename, join } from 'node:path';
import { newId, sha256 } from '../base/ids.ts';
import { attempt } from '../base/problem.ts';
import { Turns } from '../base/turns.ts';
import { CAN_HOLD, holding } from '../files/held.ts';
import { realOrNothing, statOrNothing } from '../files/paths.ts';
import { requireProgram } from '../files/programs.ts';
import { breathe, clearTree, regainAccess, within } from '../files/walk.ts';
import type { Bind } from './launch.ts';
import type { Machine } from './machine.ts';
import { inHome } from './persons.ts';
import type { SandboxPlan } from './plan.ts';
import type { PlannedCache } from './toolchains.ts';

/** Describes a cache as one command gets it. */
export interface MountedCache extends PlannedCache {
  readonly bind: Bind;
  /** Names the path by which the command reaches it. */
  readonly seenAt: string;
}

const isFilled = (folder: string) => Boolean(attempt(() => readdirSync(folder))?.length);

/** Links into `target` what only `source` has. A command may be changing `source`, so no link in it is followed. */
function linkMissing(source: string, target: string): Promise<unknown> {
  return holding(source, '', 'list', async (place) => {
    for (const entry of readdirSync(place, { withFileTypes: true })) {
      const [from, to] = [join(place, entry.name), join(target, entry.name)];
      attempt(() => (entry.isDirectory() ? mkdirSync(to) : (CAN_HOLD || entry.isFile()) && linkSync(from, to)));
      await (entry.isDirectory() && statOrNothing(to)?.isDirectory() ? linkMissing(from, to) : breathe());
    }
  });
}

/** Keeps one task's caches. Each is a layer over the person's, at the same path, so theirs is never written. */
export class Caches {
  /** Holds what the task's commands have added to each. */
  private readonly folder: string;
  private readonly turns = new Turns();
  private hasOverlays: boolean | undefined;

  constructor(
    private readonly root: string,
    task: string,
  ) {
    this.folder = join(task, 'caches');
  }

  /** Picks the layers' folder. A command with extras gets fresh ones, so that no other command can steer it. */
  folderFor({ fresh }: SandboxPlan, scratch: string): string {
    return fresh ? join(scratch, 'caches') : this.folder;
  }

  /** Plans each cache's mount. sandbox-runtime mounts nothing, so there each is seen where it lies. */
  mount(plan: SandboxPlan, machine: Machine, scratch: string): MountedCache[] {
    const { fresh } = plan;
    const mounts = plan.backend !== 'srt';
    return plan.toolchains.caches.flatMap((each) => {
      const { cache, path, isOpen } = each;
      const name = sha256(inHome(cache)).slice(0, 12);
      const [own, tasks] = [join(this.folderFor(plan, scratch), name), join(this.folder, name)];
      const isUsed = each.isUsed || isFilled(tasks);
      const real = each.isPersons ? realOrNothing(path) : undefined;
      const persons = real && machine.mayShow(real) && isFilled(real) ? real : undefined;
      // Every command gets the person's downloads, as a script may start any compiler, and what `HOME` links to by now.
      const isWanted = isUsed || (persons && cache.kind === 'downloads') || existsSync(tasks);
      const target = mounts ? this.mountPointOf(each, machine) : undefined;
      // One that lies in the project serves as it is.
      if (!isWanted || within(this.root, path) || (mounts && !target)) return [];
      const seen = (source: string, more: Omit<Bind, 'source' | 'target'>) => [
        { ...each, bind: { source, target: target ?? source, ...more }, seenAt: target ? path : source },
      ];

      const lower = isUsed && mounts && persons && this.canOverlay(scratch) ? persons : undefined;
      const needsOwn = fresh || cache.kind === 'locked' || (cache.kind === 'downloads' && isOpen) || isFilled(own);
      if (persons && !lower && !needsOwn) return seen(persons, { writable: false });
      const work = join(scratch, `work-${name}`);
      for (const folder of lower ? [own, work] : [own]) mkdirSync(folder, { recursive: true });
      regainAccess(own, lstatSync(own));
      return seen(own, { writable: true, overlay: lower ? { lower, work } : undefined });
    });
  }

  /** Gives the task what an install has fetched. The layers that this replaces stay while another command may use them. */
  adopt(caches: readonly MountedCache[], scratch: string, hasCompany: () => boolean): Promise<void> {
    return this.turns.run(() => this.swapIn(caches, scratch, hasCompany));
  }

  private async swapIn(caches: readonly MountedCache[], scratch: string, hasCompany: () => boolean): Promise<void> {
    for (const { cache, bind } of caches) {
      const fetched = bind.source;
      if (!within(scratch, fetched) || !isFilled(fetched)) continue;
      const [place, replaced] = [join(this.folder, basename(fetched)), join(this.folder, `replaced-${newId()}`)];
      // An install builds an environment whole, and an older one would bring back what it removed.
      if (cache.kind !== 'environment' && (CAN_HOLD || !hasCompany())) await linkMissing(place, fetched);
      mkdirSync(place, { recursive: true });
      renameSync(place, replaced);
      renameSync(fetched, place);
      if (!hasCompany()) await clearTree(replaced).catch(() => {});
    }
  }

  /** Finds where to mount a cache, unless a mount at that path would fail or cover something. */
  private mountPointOf({ path, isPersons }: PlannedCache, machine: Machine): string | undefined {
    const point = [...machine.links.keys()].some((link) => within(link, path)) ? realOrNothing(path) : path;
    const overlaps = (at: string) => !point || within(at, point) || within(point, at);
    if (!point || point === '/tmp' || ['/proc', '/dev', '/run/duckgate', this.root].some(overlaps)) return undefined;
    // An environment that is on `PATH` is shown already. Only the person's own cache shows it too.
    if (!isPersons && machine.mounts.some((mount) => mount !== point && within(point, mount))) return undefined;
    return machine.mounts.some((mount) => within(mount, point)) && realOrNothing(point) !== point ? undefined : point;
  }

  /** Tests whether overlays work. It takes bubblewrap 0.11, Linux 5.11 and a disk that can hold a layer. */
  private canOverlay(scratch: string): boolean {
    if (this.hasOverlays !== undefined) return this.hasOverlays;
    const [lower = '', upper = '', work = ''] = ['lower', 'upper', 'work'].map((name) => join(scratch, name));
    for (const folder of [lower, upper, work]) mkdirSync(folder);
    const trial = ['--unshare-all', '--ro-bind', '/', '/', '--overlay-src', lower, '--overlay', upper, work, lower];
    const [bwrap = '', succeed = ''] = ['bwrap', 'true'].map((name) => requireProgram(name, this.root));
    this.hasOverlays = spawnSync(bwrap, [...trial, succeed], { env: {}, stdio: 'ignore' }).status === 0;
    return this.hasOverlays;
  }
}
