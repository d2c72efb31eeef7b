import { readlinkSync } from 'node:fs';
import { join, relative } from 'node:path';
import { Problem } from '../base/problem.ts';
import type { PathChange } from '../files/change.ts';
import { copiesFrom } from '../files/copies.ts';
import { parentOf } from '../files/paths.ts';
import { placeIn } from '../files/tree.ts';
import { lookupIn, outermost, statsAt, within } from '../files/walk.ts';
import * as say from '../messages/sandbox.ts';
import type { Layer } from '../sandbox/launch.ts';
import { replacePath } from '../sandbox/relocate.ts';
import type { Touched } from '../sandbox/sort.ts';
import { changedSince } from '../sandbox/stale.ts';
import type { Machine } from '../sandbox/toolchains.ts';
import { dependencyFolderOf, type View } from './view.ts';

const MOST_HOPS = 40;

/** Build output that waits on a layer. It goes into the project unasked, so each path is checked here once more. */
export class Outputs {
  constructor(
    private readonly entries: Touched,
    private readonly layer: Layer,
    private readonly view: View,
    private readonly machine: Machine,
    private readonly startedAt: number,
  ) {}

  get paths(): string[] {
    return [...this.entries].flatMap(([path, stats]) => (stats?.isDirectory() ? [] : path));
  }

  /** Throws unless all of it can be kept. Changes nothing. */
  check(): void {
    const stale = changedSince(this.view, this.startedAt, this.paths);
    if (stale.length > 0) throw new Problem('stale', say.changedMeanwhile(stale));

    const real = lookupIn(this.view);
    const blocksTheWay = (folder: string) => real(folder)?.isDirectory() === false && !this.entries.has(folder);
    for (const [path, stats] of this.entries) {
      const obstacle = outermost(parentOf(path), blocksTheWay);
      if (obstacle) throw new Problem('unsafe_output', say.cannotReplace(obstacle));
      if (stats?.isSymbolicLink() && !this.isHarmlessLink(path)) {
        throw new Problem('unsafe_output', say.outputLinksOut(path));
      }
    }
  }

  /** For the update that also holds the command's changeset. */
  copies(): PathChange[] {
    this.check();
    return copiesFrom(this.view, this.layer.files, this.entries).map((copy) =>
      copy.after?.type === 'symlink' ? { ...copy, after: { ...copy.after, target: this.targetOf(copy.path) } } : copy,
    );
  }

  private targetOf(path: string): string {
    const target = readlinkSync(join(this.layer.files, path));
    return this.layer.alias ? replacePath(target, this.layer.alias, this.view.root) : target;
  }

  /** Whoever later serves or packs the output follows its links, so they lead only to what the command could see. */
  private isHarmlessLink(path: string): boolean {
    const { root, hidden, standIns } = this.view;
    const place = this.destinationOf(join(root, path));
    if (!place) return false;
    const inDependencies = dependencyFolderOf(path) !== undefined;
    if (!within(root, place)) return inDependencies && this.machine.mounts.some((mount) => within(mount, place));

    const inner = relative(root, place);
    const absent = (at: string) => hidden.has(at) || standIns.has(at);
    if (outermost(inner, absent)) return false;
    // A workspace links its packages' whole folders. Anywhere else, that would be a way to the hidden files in them.
    return inDependencies || ![...hidden.keys(), ...standIns.keys()].some((at) => within(place, join(root, at)));
  }

  /** Where a path will lead once the output is in place, or nothing if its links go round in circles. */
  private destinationOf(path: string): string | undefined {
    const ahead = path.split('/');
    let reached = '/';
    for (let hops = 0; hops < MOST_HOPS; ) {
      const name = ahead.shift();
      if (name === undefined) return reached;
      const next = join(reached, name);
      const inner = relative(this.view.root, next);
      const isNew = this.entries.has(inner);
      const place = within(this.view.root, next) ? placeIn(this.view, inner) : next;
      if ((isNew ? this.entries.get(inner) : statsAt(place))?.isSymbolicLink()) {
        const target = isNew ? this.targetOf(inner) : readlinkSync(place);
        ahead.unshift(...target.split('/'));
        if (target.startsWith('/')) reached = '/';
        hops += 1;
      } else reached = next;
    }
    return undefined;
  }
}
