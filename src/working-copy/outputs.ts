import { mkdirSync, readFileSync, readlinkSync, type Stats, symlinkSync } from 'node:fs';
import { join, relative } from 'node:path';
import { Problem } from '../base/problem.ts';
import type { PathChange } from '../files/change.ts';
import { copiesFrom } from '../files/copies.ts';
import { statsInside } from '../files/freshness.ts';
import { tellingApart } from '../files/letter-case.ts';
import { nameOf, parentOf } from '../files/paths.ts';
import { breathe, outermost, statsAt, within } from '../files/walk.ts';
import { riskStandIn } from '../messages/secrets.ts';
import * as say from '../messages/working-copy.ts';
import { dependencyFolderOf } from '../policy/names.ts';
import type { Machine } from '../sandbox/machine.ts';
import { holdsStandIn } from '../secrets/stand-in.ts';
import { stampOf } from './ledger.ts';
import { isAsPersons } from './scan.ts';
import type { Touches } from './sort.ts';
import { isGit } from './view.ts';
import type { WorkingCopy } from './working-copy.ts';

const MOST_HOPS = 40;
const LARGEST_SEARCHED = 256 * 2 ** 20;

/** Brings build output into the person's files. Nobody is asked about it, so each path is checked here once more. */
export class Outputs {
  /** Holds the stamps of the person's files that it replaces. */
  private readonly followed: ReadonlyMap<string, unknown>;
  private readonly staged = new Map<string, Stats | null>();

  /** Takes as `staging` a new folder that no command can reach. */
  constructor(
    private readonly copy: WorkingCopy,
    private readonly touches: Touches,
    private readonly machine: Machine,
    private readonly staging: string,
  ) {
    this.followed = new Map(this.paths.map((path) => [path, copy.ledger.placed.get(path)?.source]));
  }

  get paths(): string[] {
    return [...this.touches].flatMap(([path, { stats }]) => (stats?.isDirectory() ? [] : path));
  }

  /** Takes it out of a job's reach, and gives what it takes to apply it. Throws as `check` does. */
  async copies(): Promise<PathChange[]> {
    const { copy, staging } = this;
    for (const [path, { stats }] of this.touches) {
      const link = outermost(path, (at) => copy.view.linked.has(at));
      if (link) throw new Problem('linked_dependencies', say.linkedDependencies(link));
      // An install writes thousands of files again as they were.
      if (dependencyFolderOf(path) && (await isAsPersons(copy, path, stats))) continue;
      const place = join(staging, path);
      // Below a link that was staged just now, as a job can arrange, it would be written to wherever that leads.
      const isBlocked = outermost(parentOf(path), (at) => this.staged.get(at)?.isDirectory() === false);
      if (stats && isBlocked) continue;
      if (stats) mkdirSync(stats.isDirectory() ? place : join(staging, parentOf(path)), { recursive: true });
      const entry = stats?.isSymbolicLink() ? copy.read(path) : undefined;
      if (entry?.type === 'symlink') symlinkSync(entry.target, place);
      if (stats?.isFile()) await copy.save(path, place);
      const made = stats && (stats.isDirectory() ? stats : statsAt(place));
      const isSearched = copy.view.generated.paths.length > 0 && !dependencyFolderOf(path);
      if (isSearched && made?.isFile() && made.size <= LARGEST_SEARCHED && holdsStandIn(readFileSync(place, 'latin1')))
        throw new Problem('unsafe_output', riskStandIn([path]));
      if (made !== undefined) this.staged.set(path, made);
      await breathe();
    }
    this.check();
    return copiesFrom(copy.root, staging, this.staged);
  }

  /** Throws unless all of it can be kept. Changes nothing. */
  check(): void {
    const { root } = this.copy;
    const files = tellingApart({ root }, this.touches.keys());
    const isAsFollowed = (path: string) => stampOf(statsInside(files, path)) === this.followed.get(path);
    const stale = this.paths.filter((path) => !isAsFollowed(path));
    if (stale.length > 0) throw new Problem('stale', say.changedMeanwhile(stale));

    const blocksTheWay = (folder: string) =>
      statsInside({ root }, folder)?.isDirectory() === false && !this.staged.has(folder);
    for (const [path, stats] of this.staged) {
      const obstacle = outermost(parentOf(path), blocksTheWay);
      if (obstacle) throw new Problem('unsafe_output', say.cannotReplace(obstacle));
      if (stats?.isSymbolicLink() && !this.isHarmlessLink(path))
        throw new Problem('unsafe_output', say.outputLinksOut(path));
    }
  }

  /** Tests that a link leads only to what the command could see: whoever serves or packs the output follows it. */
  private isHarmlessLink(path: string): boolean {
    const { root, view, ledger } = this.copy;
    const place = this.destinationOf(join(root, path));
    if (!place) return false;
    const inDependencies = dependencyFolderOf(path) !== undefined;
    if (!within(root, place)) return inDependencies && this.machine.mounts.some((mount) => within(mount, place));

    const inner = relative(root, place);
    if (view.isHidden(inner) || inner.split('/').some(isGit)) return false;
    // A workspace links its packages' whole folders. Anywhere else, that would be a way to the hidden files in them.
    const holdsGit = () => ledger.placed.entries(inner).some(([at]) => isGit(nameOf(at)));
    return inDependencies || !(view.hidden.entries(inner).length > 0 || holdsGit());
  }

  /** Finds where a path will lead once the output is in place, or nothing if its links go round in circles. */
  private destinationOf(path: string): string | undefined {
    const ahead = path.split('/');
    let reached = '/';
    for (let hops = 0; hops < MOST_HOPS; ) {
      const name = ahead.shift();
      if (name === undefined) return reached;
      const next = join(reached, name);
      const inner = relative(this.copy.root, next);
      const isNew = this.staged.has(inner);
      if ((isNew ? this.staged.get(inner) : statsAt(next))?.isSymbolicLink()) {
        const target = readlinkSync(isNew ? join(this.staging, inner) : next);
        ahead.unshift(...target.split('/'));
        if (target.startsWith('/')) reached = '/';
        hops += 1;
      } else reached = next;
    }
    return undefined;
  }
}
