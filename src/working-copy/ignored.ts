import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { PathMap } from '../files/path-map.ts';
import { statOrNothing } from '../files/paths.ts';
import { SETTLING_MS, touchedAfter } from '../files/walk.ts';
import { IgnoreRules } from '../git/ignore-rules.ts';

// git's settings can come from more places than we watch, so no list is used for longer than this.
const LIST_LASTS_MS = 60_000;

/** Keeps track of which of the person's files git ignores, asking git as little as it can. */
export class IgnoredPaths {
  rules: IgnoreRules;
  /** Rises when the list changes. */
  version = 0;
  private outermost = new PathMap<string>();
  private listedAt = 0;
  private sources: readonly string[] = [];

  constructor(private readonly root: string) {
    this.rules = new IgnoreRules(root);
  }

  get paths(): string[] {
    return this.outermost.entries().map(([path]) => path);
  }

  /** The ignored path that `path` is, or lies in. */
  at(path: string): string | undefined {
    return this.outermost.along(path)[0];
  }

  /** Whether the index or git's settings may have changed since the list was made. */
  get isOld(): boolean {
    const hasChanged = (file: string) => {
      const stats = statOrNothing(file);
      return stats !== undefined && touchedAfter(stats, this.listedAt - SETTLING_MS);
    };
    return Math.abs(Date.now() - this.listedAt) > LIST_LASTS_MS || this.sources.some(hasChanged);
  }

  /** Makes the whole list anew. Returns whether it has changed. */
  async refresh(): Promise<boolean> {
    const [before, startedAt] = [this.paths, Date.now()];
    const nested = this.rules.folders.filter(
      (folder) => folder !== '' && statOrNothing(join(this.root, folder, '.git')),
    );
    const rules = new IgnoreRules(this.root);
    const listed = (await Promise.all(['', ...nested].map((folder) => rules.enter(folder)))).flat();
    this.sources = await rules.sources();
    [this.rules, this.listedAt, this.outermost] = [rules, startedAt, new PathMap()];
    for (const path of listed) this.outermost.set(path, path);
    const hasChanged = !isDeepStrictEqual(new Set(before), new Set(listed));
    if (hasChanged) this.version += 1;
    return hasChanged;
  }

  /** Takes in the repository at `folder`, which has rules of its own. */
  async enter(folder: string): Promise<void> {
    if (this.rules.folders.includes(folder)) return;
    this.add(await this.rules.enter(folder));
    this.sources = await this.rules.sources();
  }

  /** Asks about paths that have come or changed since the list was made. */
  async learn(paths: readonly string[]): Promise<void> {
    const unknown = paths.filter((path) => this.at(path) === undefined);
    if (unknown.length > 0) this.add(await this.rules.ignoredAt(unknown));
  }

  private add(paths: readonly string[]): void {
    for (const path of paths.filter((each) => this.at(each) === undefined)) {
      this.outermost.set(path, path);
      this.version += 1;
    }
  }
}
