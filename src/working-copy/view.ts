import { existsSync, readdirSync, Stats } from 'node:fs';
import { basename, join } from 'node:path';
import type { Entry } from '../files/change.ts';
import { defaultMode } from '../files/entries.ts';
import { statsInside } from '../files/freshness.ts';
import { PathMap } from '../files/path-map.ts';
import { childOf, isAtOrBelow, isInside, nameOf, parentOf, realOrNothing, statOrNothing } from '../files/paths.ts';
import { entriesIn, type Layer, statsOf, type Tree } from '../files/tree.ts';
import { ifReadable, SETTLING_MS, touchedAfter, within } from '../files/walk.ts';
import type { CommandView } from '../policy/command-view.ts';
import { DEPENDENCY_FOLDERS, dependencyFolderOf } from '../policy/names.ts';
import { GeneratedFiles } from './generated.ts';
import { IgnoredPaths } from './ignored.ts';

/** Holds what the policy says about each path. */
export type ViewRules = Omit<CommandView, 'patternsHiding'>;

export type HiddenBecause = 'denied' | 'ignored' | 'unlisted' | 'generated';

/** Says what a working copy is to hold at a path: a file of the person's, or an `entry` that is held in memory. */
export interface Original {
  readonly stats: Stats;
  readonly entry?: Entry;
}

/** Holds a draft's changes, as a layer. */
export interface DraftLayer extends Layer {
  /** Holds each changed path. One that `isNew` holds nothing of the person's. */
  readonly paths: PathMap<{ readonly stats: Stats | null; readonly entry: Entry | null; readonly isNew: boolean }>;
  /** Keeps these paths as they are for the agent, whatever the person's files have there. */
  pin?(entries: ReadonlyMap<string, Entry | null>): Promise<void>;
}

/** Says what a folder is to commands: nothing, a place for something shown, or the way to something readable. */
type Standing = 'none' | 'shown' | 'on the way';

// Tools write these, so they must not be links into a read-only folder.
const DEPENDENCY_CACHES = new Set(['.cache', '.tmp', '.vite', '.vite-temp']);

export const isGit = (name: string) => name.toLowerCase() === '.git';
export const canCopy = (stats: Stats) => stats.isFile() || stats.isDirectory() || stats.isSymbolicLink();
/** Tests for a name that is not UTF-8, which no pattern can be trusted to match. */
export const isUnspellable = (name: string) => name.includes('\ufffd');

const madeUp = (entry: Entry): Original => ({ stats: statsOf(entry), entry });

/** Decides which of the person's files, and of the draft's, a role's commands see. */
export class View {
  /** Lists the outermost paths that are absent. */
  readonly hidden = new PathMap<HiddenBecause>();
  /** Maps each dependency folder that links out of the project to its target. The copy gets a folder of links. */
  readonly linked = new Map<string, string>();
  /** Lists the dependency folders that it has shown. */
  readonly dependencies = new Set<string>();
  readonly ignored: IgnoredPaths;
  /** Holds what stands in for the person's `.env` files. Those count as hidden, and the copy's never land. */
  readonly generated: GeneratedFiles;
  /** Shows the person's files with the draft on top. */
  readonly tree: Tree;
  /** Rises when what is hidden changes. */
  version = 0;
  /** Names the project's folder of git hooks. It is shown though git ignores it, as husky's does. */
  hooks: string | undefined;
  private standings = new Map<string, Standing>();
  private startedAt = 0;

  /** Tells `onList` of each folder before it is listed. */
  constructor(
    readonly root: string,
    private readonly draft: DraftLayer | undefined,
    public rules: ViewRules,
    private readonly onList: (folder: string) => void,
    stateFolder: string,
  ) {
    this.ignored = new IgnoredPaths(root, stateFolder);
    this.generated = new GeneratedFiles(root, this.ignored, () => this.rules.envFiles);
    this.tree = { root, layers: draft ? [draft] : [] };
  }

  /** Forgets what it worked out for the last round of questions. */
  begin(rules: ViewRules): void {
    if (rules.key !== this.rules.key) this.version += 1;
    [this.rules, this.standings, this.startedAt] = [rules, new Map(), Date.now()];
  }

  isHidden(path: string): boolean {
    return this.hidden.along(path).length > 0;
  }

  /** Tests whether the draft has a change at or below `path`. */
  isDrafted(path: string): boolean {
    return this.draft?.paths.at(path) !== undefined;
  }

  /** Tests whether the draft has a change at that very path. */
  hasDrafted(path: string): boolean {
    return this.draft?.paths.get(path) !== undefined;
  }

  isOnTheWay(folder: string): boolean {
    return folder === '' || this.standingOf(folder) === 'on the way';
  }

  /**
   * Lists what commands see in a shown folder, by name: all of it, or just those `named`. `isKnown` tells the files
   * that were shown before, about which git need not be asked again.
   */
  async shownIn(folder: string, named: readonly string[] | undefined, isKnown: (path: string) => boolean) {
    const target = this.linked.get(folder);
    if (target) return linksInto(target);
    if (isGit(nameOf(folder))) return new Map<string, Original>();
    const found = this.originalsIn(folder, named);
    if (dependencyFolderOf(folder)) return new Map([...found].filter(([, { stats }]) => canCopy(stats)));

    if (found.has('.git')) await this.ignored.enter(folder);
    const mayBeIgnored = ([name, { stats, entry }]: [string, Original]) => {
      const path = childOf(folder, name);
      // What came after git was last asked is not in its answer.
      if (!named && !touchedAfter(stats, this.startedAt - SETTLING_MS)) return false;
      if (entry && !statOrNothing(join(this.root, path))) return false;
      return !isGit(name) && (!isKnown(path) || (named !== undefined && stats.isDirectory()));
    };
    await this.ignored.learn([...found].filter(mayBeIgnored).map(([name]) => childOf(folder, name)));

    const shown = new Map<string, Original>();
    for (const name of named ?? new Set([...found.keys(), ...this.hidden.namesIn(folder)])) {
      const [path, original] = [childOf(folder, name), found.get(name)];
      const because = original && this.hiddenBecause(path, original.stats);
      if (because !== this.hidden.get(path)) this.version += 1;
      this.hidden.delete(path, { below: because !== undefined || !original?.stats.isDirectory() });
      this.linked.delete(path);
      if (original && !because && DEPENDENCY_FOLDERS.has(name)) this.dependencies.add(path);
      if (because) this.hidden.set(path, because);
      else if (original) shown.set(name, this.replacementFor(path, original) ?? original);
      const generated = because === 'generated' && (await this.generated.make(path));
      if (generated) shown.set(name, madeUp(generated));
    }
    return shown;
  }

  /** Tests whether something at `path` would be shown, were its folder. */
  wouldShow(path: string): boolean {
    const stats = statsInside(this.tree, path);
    return stats !== undefined && (this.generated.has(path) || !this.hiddenBecause(path, stats));
  }

  private originalsIn(folder: string, named?: readonly string[]): Map<string, Original> {
    if (!named) this.onList(folder);
    const listed = named?.map((name) => [name, statsInside(this.tree, childOf(folder, name))] as const);
    const drafted = this.draft?.paths.at(folder);
    const originals = new Map<string, Original>();
    // What cannot be listed cannot be judged, so it is absent.
    for (const [name, found] of listed ?? ifReadable(() => entriesIn(this.tree, folder)) ?? []) {
      const stats = !found || found instanceof Stats ? found : statOrNothing(`${this.root}/${childOf(folder, name)}`);
      if (stats && !isUnspellable(name)) originals.set(name, { stats, entry: drafted?.get(name)?.entry ?? undefined });
    }
    return originals;
  }

  /** Replaces the real `.git`, and a link named like a dependency folder, so that neither's content gets in. */
  private replacementFor(path: string, { stats, entry }: Original): Original | undefined {
    // Only a link of the person's own may lead out of the project.
    const target = stats.isSymbolicLink() && !entry ? linkedDependencies(this.root, path) : undefined;
    if (target) this.linked.set(path, target);
    return target || isGit(nameOf(path)) ? madeUp({ type: 'folder', mode: defaultMode('folder') }) : undefined;
  }

  private hiddenBecause(path: string, stats: Stats): HiddenBecause | undefined {
    const { rules } = this;
    const [folder, name] = [parentOf(path), nameOf(path)];
    if (isGit(name)) return undefined;
    if (!stats.isDirectory() && this.generated.has(path)) return 'generated';
    if (DEPENDENCY_FOLDERS.has(name) && (stats.isDirectory() || stats.isSymbolicLink())) {
      if (folder !== '' && rules.denied(folder, true)) return 'denied';
      return this.isShownWhole(folder) || rules.alsoShown(folder, true) || this.isOnTheWay(folder)
        ? undefined
        : 'unlisted';
    }
    const isDenied = !canCopy(stats) || rules.denied(path, stats.isDirectory());
    if (!isDenied && this.isShownWhole(path)) return undefined;
    const standing = stats.isDirectory() ? this.standingOf(path) : isDenied ? 'none' : this.standingOfFile(path);
    if (standing !== 'none') return undefined;
    if (isDenied) return 'denied';
    if (this.ignored.at(path)) return 'ignored';
    // Manifests and configs stand directly in the folders on the way, and tools look for them there.
    return !stats.isDirectory() && this.isOnTheWay(folder) ? undefined : 'unlisted';
  }

  private isShownWhole(path: string): boolean {
    return this.rules.wholeProject && this.ignored.at(path) === undefined;
  }

  private standingOfFile(path: string): Standing {
    if (this.rules.readable(path, false, this.ignored.at(path))) return 'on the way';
    const isAgents = this.draft?.paths.get(path)?.isNew && !statOrNothing(join(this.root, path));
    return isAgents || parentOf(path) === this.hooks || this.rules.alsoShown(path, false) ? 'shown' : 'none';
  }

  private standingOf(folder: string): Standing {
    const standing = this.standings.get(folder) ?? this.survey(folder);
    this.standings.set(folder, standing);
    return standing;
  }

  /** Looks into a folder until it is known to lead to something readable. */
  private survey(folder: string): Standing {
    const { rules } = this;
    const isDenied = rules.denied(folder, true);
    if (!isDenied && rules.readable(folder, true, this.ignored.at(folder))) return 'on the way';
    const leadsToHooks = this.hooks !== undefined && isAtOrBelow(folder, this.hooks);
    const isNamed = leadsToHooks || rules.alsoShown(folder, true) || this.draft?.paths.get(folder)?.isNew;
    let standing: Standing = isNamed && !isDenied ? 'shown' : 'none';
    if (this.generated.paths.some((path) => isInside(folder, path))) standing = 'shown';
    const isWorthEntering =
      isNamed || this.isShownWhole(folder) || rules.mayHold(folder, this.ignored.at(folder)) || this.isDrafted(folder);
    for (const [name, { stats }] of isWorthEntering ? this.originalsIn(folder) : []) {
      const path = childOf(folder, name);
      if (isGit(name) || DEPENDENCY_FOLDERS.has(name) || !canCopy(stats)) continue;
      const inner = stats.isDirectory()
        ? this.standingOf(path)
        : rules.denied(path, false)
          ? 'none'
          : this.standingOfFile(path);
      if (inner === 'on the way') return inner;
      if (inner === 'shown') standing = inner;
    }
    return standing;
  }
}

/** Finds where a link like `node_modules` leads. That could be anywhere, so it must be a dependency folder too. */
function linkedDependencies(root: string, path: string): string | undefined {
  if (!DEPENDENCY_FOLDERS.has(nameOf(path))) return undefined;
  const target = realOrNothing(`${root}/${path}`);
  if (!target || within(root, target) || within(target, root) || !statOrNothing(target)?.isDirectory())
    return undefined;
  return basename(target) === 'node_modules' || existsSync(`${target}/pyvenv.cfg`) ? target : undefined;
}

function linksInto(folder: string): Map<string, Original> {
  const names = (ifReadable(() => readdirSync(folder)) ?? []).filter((name) => !DEPENDENCY_CACHES.has(name));
  return new Map(names.map((name) => [name, madeUp({ type: 'symlink', target: join(folder, name) })]));
}
