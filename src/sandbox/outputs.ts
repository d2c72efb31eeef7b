import { randomUUID } from 'node:crypto';
import {
  chmodSync,
  constants,
  copyFileSync,
  mkdirSync,
  readdirSync,
  readlinkSync,
  renameSync,
  rmdirSync,
  rmSync,
  type Stats,
  symlinkSync,
  utimesSync,
} from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { Problem } from '../base/problem.ts';
import { parentOf } from '../files/paths.ts';
import * as say from '../messages/sandbox.ts';
import type { Layer } from './layer.ts';
import { replacePath } from './runtime.ts';
import type { Touched } from './sort.ts';
import { changedSince } from './stale.ts';
import type { Machine } from './toolchains.ts';
import { lookupIn, outermost, permissions, statsAt, within } from './tree.ts';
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

  get written(): string[] {
    return this.paths.filter((path) => this.entries.get(path));
  }

  /** Each by its outermost folder. */
  get removed(): string[] {
    const isGone = (path: string) => this.entries.get(path) === null;
    return this.paths.filter((path) => isGone(path) && !isGone(parentOf(path)));
  }

  /** Throws unless all of it can be kept. Changes nothing. */
  check(): void {
    const stale = changedSince(this.view, this.startedAt, this.paths);
    if (stale.length > 0) throw new Problem('stale', say.changedMeanwhile(stale));

    const real = lookupIn(this.view.root);
    const blocksTheWay = (folder: string) => real(folder)?.isDirectory() === false && !this.entries.has(folder);
    for (const [path, stats] of this.entries) {
      const obstacle = outermost(parentOf(path), blocksTheWay);
      if (obstacle) throw new Problem('unsafe_output', say.cannotReplace(obstacle));
      if (stats?.isSymbolicLink() && !this.isHarmlessLink(path)) {
        throw new Problem('unsafe_output', say.outputLinksOut(path));
      }
    }
  }

  keep(): void {
    this.check();
    const { root } = this.view;
    const real = lookupIn(root);
    for (const [path, stats] of [...this.entries].reverse()) {
      const before = real(path);
      const place = join(root, path);
      if (!before?.isDirectory()) {
        if (before && (!stats || stats.isDirectory())) rmSync(place);
      } else if (!stats?.isDirectory() && readdirSync(place).length === 0) rmdirSync(place);
    }
    for (const [path, stats] of this.entries) {
      if (!stats) continue;
      this.makeFolder(stats.isDirectory() ? path : parentOf(path));
      if (!stats.isDirectory()) this.place(path, stats);
    }
  }

  private makeFolder(folder: string): void {
    if (folder === '') return;
    this.makeFolder(parentOf(folder));
    const place = join(this.view.root, folder);
    const made = this.entries.get(folder);
    // A private folder stays private. We still have to fill it, and to clear it after the next build.
    const mode = made ? permissions(made) | 0o700 : undefined;
    // Whatever else stands there, a link included, makes this fail.
    if (!statsAt(place)?.isDirectory()) mkdirSync(place, { mode });
  }

  /** A rename replaces the name alone, so nothing is written through a link, soft or hard. */
  private place(path: string, stats: Stats): void {
    const place = join(this.view.root, path);
    const temporary = join(dirname(place), `.duckgate-${randomUUID()}`);
    try {
      if (stats.isSymbolicLink()) symlinkSync(this.targetOf(path), temporary);
      else {
        copyFileSync(join(this.layer.files, path), temporary, constants.COPYFILE_EXCL | constants.COPYFILE_FICLONE);
        chmodSync(temporary, permissions(stats));
        utimesSync(temporary, stats.atimeMs / 1000, stats.mtimeMs / 1000);
      }
      renameSync(temporary, place);
    } catch (error) {
      rmSync(temporary, { force: true });
      throw error;
    }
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
      if ((isNew ? this.entries.get(inner) : statsAt(next))?.isSymbolicLink()) {
        const target = isNew ? this.targetOf(inner) : readlinkSync(next);
        ahead.unshift(...target.split('/'));
        if (target.startsWith('/')) reached = '/';
        hops += 1;
      } else reached = next;
    }
    return undefined;
  }
}
