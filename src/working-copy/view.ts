import { type Dirent, existsSync, readdirSync, type Stats } from 'node:fs';
import { basename } from 'node:path';
import { errorCode } from '../base/problem.ts';
import { childOf, parentOf, realOrNothing, statOrNothing } from '../files/paths.ts';
import { entriesIn, placeIn, type Tree } from '../files/tree.ts';
import { nameOf, outermost, permissions, SETTLING_MS, statsAt, touchedAfter, within } from '../files/walk.ts';
import { GitKnowledge } from '../git/ignore-rules.ts';
import type { CommandView } from '../policy/command-view.ts';
import { DEPENDENCY_FOLDERS } from '../policy/names.ts';

/** What the policy says about each path. */
export type ViewRules = Omit<CommandView, 'patternsHiding'>;

export type HiddenBecause = 'denied' | 'ignored' | 'unlisted';

interface Child {
  readonly path: string;
  readonly kind: 'file' | 'symlink' | 'folder' | 'special' | 'git' | 'dependencies';
  readonly denied: boolean;
  readonly readable: boolean;
  readonly alsoShown: boolean;
}

export interface Listing {
  readonly stats: Stats;
  readonly children: ReadonlyMap<string, Child>;
  /** Names that are not UTF-8. No pattern can be trusted to match them, so they are always hidden. */
  readonly unspellable: readonly Buffer[];
}

/** The project as one command sees it, and as it stood when that command started. */
export interface View extends Tree {
  readonly rules: ViewRules;
  readonly git: GitKnowledge;
  /** Every shown folder but the dependency folders, which are shown whole and never read. Parents come last. */
  readonly folders: ReadonlyMap<string, Listing>;
  readonly dependencies: readonly string[];
  /** The outermost paths that are absent. */
  readonly hidden: ReadonlyMap<string, HiddenBecause>;
  /** Folders made up in place of the real entry: an empty `.git`, or one of links into a linked dependency folder. */
  readonly standIns: ReadonlyMap<string, { readonly linkedTo?: string }>;
}

// git's settings can come from more places than we watch, so no view is used for longer than this.
const VIEW_LASTS_MS = 60_000;

export function dependencyFolderOf(path: string): string | undefined {
  return outermost(path, (folder) => DEPENDENCY_FOLDERS.has(nameOf(folder)));
}

function kindOf(entry: Dirent): Child['kind'] {
  if (entry.name.toLowerCase() === '.git') return 'git';
  if (entry.isDirectory()) return DEPENDENCY_FOLDERS.has(entry.name) ? 'dependencies' : 'folder';
  if (entry.isSymbolicLink()) return 'symlink';
  return entry.isFile() ? 'file' : 'special';
}

/** A link called `node_modules` could lead anywhere, so its target must be a dependency folder in its own right. */
function linkedDependencies(root: string, path: string): string | undefined {
  if (!DEPENDENCY_FOLDERS.has(nameOf(path))) return undefined;
  const target = realOrNothing(`${root}/${path}`);
  if (!target || within(root, target) || within(target, root) || !statsAt(target)?.isDirectory()) return undefined;
  return basename(target) === 'node_modules' || existsSync(`${target}/pyvenv.cfg`) ? target : undefined;
}

/** Works out views of one project. A folder is read and judged again only when it has changed. */
export class Viewer {
  private settled = new Map<string, Listing>();
  private last:
    | { view: View; at: number; version?: number; restsOn: readonly string[]; gitSources?: readonly string[] }
    | undefined;

  constructor(
    private readonly tree: Tree,
    private readonly scratch: string,
  ) {}

  look(rules: ViewRules): View {
    if (rules.key !== this.last?.view.rules.key) this.settled = new Map();
    else if (this.lastStillHolds()) return this.last.view;
    this.last = undefined;
    const at = Date.now();
    const restsOn: string[] = [];
    const view = this.survey(rules, restsOn);
    this.last = { view, at, version: this.tree.draft?.version, restsOn };
    return view;
  }

  /** Asking git is the dearest part of starting a command, and most commands follow one that changed nothing. */
  private lastStillHolds(): boolean {
    const { last } = this;
    if (!last || last.version !== this.tree.draft?.version || Math.abs(Date.now() - last.at) > VIEW_LASTS_MS)
      return false;
    // What has gone shows in the folder that held it.
    const unchanged = (path: string) => {
      const stats = statOrNothing(path);
      return !stats || !touchedAfter(stats, last.at - SETTLING_MS);
    };
    if (!last.restsOn.every((path) => unchanged(`${this.tree.root}/${path}`))) return false;
    last.gitSources ??= last.view.git.sources();
    return last.gitSources.every(unchanged);
  }

  /** Adds to `restsOn` each path whose change could change the view. */
  private survey(rules: ViewRules, restsOn: string[]): View {
    const { root, draft } = this.tree;
    const git = new GitKnowledge(root, this.scratch);
    const ignoredPaths = new Set<string>();
    const folders = new Map<string, Listing>();
    const dependencies: string[] = [];
    const hidden = new Map<string, HiddenBecause>();
    const standIns = new Map<string, { linkedTo?: string }>();

    /** Returns whether the folder is shown, and whether it is on the way to something readable. */
    const visit = (self: Child, inIgnored: boolean): { shown: boolean; onTheWay: boolean } => {
      const listing = this.list(self.path, rules);
      restsOn.push(self.path);
      if (!listing) return { shown: false, onTheWay: false };
      if (listing.children.has('.gitignore')) restsOn.push(childOf(self.path, '.gitignore'));
      if (self.path === '' || listing.children.has('.git')) {
        for (const path of git.enter(self.path)) ignoredPaths.add(path);
      }
      const isIgnored = (child: Child) => inIgnored || ignoredPaths.has(child.path);
      const absent: Child[] = [];
      const fixtures: Child[] = [];
      let onTheWay = self.path === '' || (self.readable && !self.denied);
      let shown = !self.denied && (self.alsoShown || (rules.wholeProject && !inIgnored));

      for (const child of listing.children.values()) {
        if (child.kind === 'folder') {
          const ignored = isIgnored(child);
          const worthEntering =
            (rules.wholeProject && !ignored) || child.readable || child.alsoShown || rules.mayHold(child.path);
          const found = worthEntering ? visit(child, ignored) : undefined;
          if (found?.shown) shown = true;
          else absent.push(child);
          if (found?.onTheWay) onTheWay = true;
        } else if (child.kind === 'git' || child.kind === 'dependencies') fixtures.push(child);
        else if (child.kind === 'symlink' && DEPENDENCY_FOLDERS.has(nameOf(child.path))) fixtures.push(child);
        else if (child.denied || child.kind === 'special') absent.push(child);
        else if (child.readable) onTheWay = true;
        else if (child.alsoShown) shown = true;
        else if (!rules.wholeProject || isIgnored(child)) absent.push(child);
      }
      if (!shown && !onTheWay) return { shown: false, onTheWay: false };

      folders.set(self.path, listing);
      const open = !self.denied && (onTheWay || self.alsoShown || (rules.wholeProject && !inIgnored));
      for (const child of fixtures) {
        // Only a link of the person's own may lead out of the project.
        const isOwnLink = child.kind === 'symlink' && !draft?.paths.has(child.path);
        const linkedTo = open && isOwnLink ? linkedDependencies(root, child.path) : undefined;
        if (child.kind === 'git' || linkedTo) standIns.set(child.path, { linkedTo });
        else if (!open) hidden.set(child.path, self.denied ? 'denied' : 'unlisted');
        else if (child.kind === 'dependencies') dependencies.push(child.path);
      }
      for (const child of absent) {
        const isPlain = child.kind === 'file' || child.kind === 'symlink';
        if (child.denied || child.kind === 'special') hidden.set(child.path, 'denied');
        else if (isIgnored(child)) hidden.set(child.path, 'ignored');
        // Manifests and configs stand directly in the folders on the way, and tools look for them there.
        else if (!(isPlain && onTheWay)) hidden.set(child.path, 'unlisted');
      }
      return { shown: true, onTheWay };
    };

    visit({ path: '', kind: 'folder', denied: false, readable: false, alsoShown: false }, false);
    if (!folders.has('')) throw new Error(`Cannot read ${root}`);
    // A folder also counts as ignored for as long as all in it is, and git then lists what it holds too.
    for (const folder of new Set([...ignoredPaths].map(parentOf))) restsOn.push(folder, childOf(folder, '.gitignore'));
    return { root, draft, rules, git, folders, dependencies, hidden, standIns };
  }

  private list(folder: string, rules: ViewRules): Listing | undefined {
    const absolute = placeIn(this.tree, folder);
    // A folder's time says nothing of what a draft has in it.
    const { draft } = this.tree;
    const isDrafted = draft !== undefined && (folder === '' || draft.paths.has(folder));
    try {
      const stats = statsAt(absolute);
      if (!stats?.isDirectory()) return undefined;
      const known = isDrafted ? undefined : this.settled.get(folder);
      if (known?.stats.ctimeMs === stats.ctimeMs && known.stats.ino === stats.ino) return known;

      const children = new Map<string, Child>();
      let allSpelled = true;
      for (const entry of entriesIn(this.tree, folder)) {
        if (entry.name.includes('\ufffd')) {
          allSpelled = false;
          continue;
        }
        const path = childOf(folder, entry.name);
        const denied = rules.denied(path, entry.isDirectory());
        const readable = rules.readable(path, entry.isDirectory());
        const alsoShown = rules.alsoShown(path, entry.isDirectory());
        children.set(entry.name, { path, kind: kindOf(entry), denied, readable, alsoShown });
      }
      const unspellable = allSpelled ? [] : unspellableNames(`${this.tree.root}/${folder}`);
      const listing = { stats, children, unspellable };
      if (!isDrafted && !touchedAfter(stats, Date.now() - SETTLING_MS)) this.settled.set(folder, listing);
      return listing;
    } catch (error) {
      // What cannot be listed cannot be judged, so it is hidden.
      if (['EACCES', 'EPERM', 'ENOENT'].includes(errorCode(error) ?? '')) return undefined;
      throw error;
    }
  }
}

export function unspellableNames(folder: string): Buffer[] {
  return readdirSync(folder, { encoding: 'buffer' }).filter((name) => name.toString().includes('\ufffd'));
}

export function folderMode(view: View, folder: string): number {
  const stats = view.folders.get(folder)?.stats ?? statOrNothing(placeIn(view, folder));
  return stats?.isDirectory() ? permissions(stats) : 0o755;
}
