import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { attempt, errorCode } from '../base/problem.ts';
import { Turns } from '../base/turns.ts';
import { PathMap } from '../files/path-map.ts';
import { childOf, foldersAbove, statOrNothing } from '../files/paths.ts';
import { replaceFile } from '../files/replace.ts';
import { SETTLING_MS, touchedAfter } from '../files/walk.ts';
import { IgnoreRules } from '../git/ignore-rules.ts';
import { fileFault } from '../messages/files.ts';

// git's settings can come from more places than we watch, so no list is used for longer than this.
const LIST_LASTS_MS = 60_000;

/** Keeps track of which of the person's files git ignores, asking git as little as it can. */
export class IgnoredPaths {
  rules: IgnoreRules;
  /** Rises when the list changes. */
  version = 0;
  private outermost = new PathMap<string>();
  private listedAt = 0;
  private lookedAt = Number.NEGATIVE_INFINITY;
  private sources: readonly string[] = [];
  /** Lists the paths that `lookUp` has asked about since the list was made. */
  private known = new Set<string>();
  private readonly turns = new Turns();
  private readonly file: string;

  /** Keeps the list in `stateFolder` too, for `stillHidden`. */
  constructor(
    private readonly root: string,
    stateFolder: string,
  ) {
    this.file = join(stateFolder, 'ignored.json');
    this.rules = new IgnoreRules(root);
  }

  get paths(): string[] {
    return this.outermost.entries().map(([path]) => path);
  }

  /** Finds the ignored path that `path` is, or lies in. */
  at(path: string): string | undefined {
    return this.outermost.along(path)[0];
  }

  /** Tests whether the index or git's settings may have changed since the list was made. */
  get isOld(): boolean {
    return Math.abs(Date.now() - this.listedAt) > LIST_LASTS_MS || this.sources.some((file) => this.hasChanged(file));
  }

  /** Tests whether `at` is sure to be right about these paths. */
  knows(paths: readonly string[]): boolean {
    return (
      paths.length === 0 ||
      (paths.every((path) => this.known.has(path) || !statOrNothing(join(this.root, path))) && !this.isOldFor(paths))
    );
  }

  /** Makes it so. Returns whether one of them has turned out to be ignored. */
  lookUp(paths: readonly string[], { anew = false } = {}): Promise<boolean> {
    return this.turns.run(async () => {
      const shown = paths.filter((path) => this.at(path) === undefined);
      if (anew || (paths.length > 0 && this.isOldFor(paths))) await this.refresh();
      const present = paths.filter(
        (path) => path !== '' && !this.known.has(path) && statOrNothing(join(this.root, path)),
      );
      for (const folder of [...new Set(present.flatMap(foldersAbove))].sort()) {
        if (this.at(folder) === undefined && statOrNothing(join(this.root, folder, '.git'))) await this.enter(folder);
      }
      await this.learn(present);
      for (const path of ['', ...present]) this.known.add(path);
      return shown.some((path) => this.at(path) !== undefined);
    });
  }

  /** Makes the whole list anew. Returns whether it has changed. */
  async refresh(): Promise<boolean> {
    const [before, saved, startedAt] = [this.paths, this.saved(), Date.now()];
    const nested = this.rules.folders.filter(
      (folder) => folder !== '' && statOrNothing(join(this.root, folder, '.git')),
    );
    const rules = new IgnoreRules(this.root);
    const ignored = (await Promise.all(['', ...nested].map((folder) => rules.enter(folder)))).flat();
    const earlier = [...new Set([...saved, ...this.paths])];
    const listed = [...ignored, ...(await this.stillHidden(rules, ignored, earlier))];
    this.sources = await rules.sources();
    [this.rules, this.listedAt, this.outermost, this.known] = [rules, startedAt, new PathMap(), new Set()];
    for (const path of listed) this.outermost.set(path, path);
    const hasChanged = !isDeepStrictEqual(new Set(before), new Set(listed));
    if (hasChanged) this.version += 1;
    this.save(listed, earlier);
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

  private hasChanged(file: string): boolean {
    const stats = statOrNothing(file);
    return stats !== undefined && touchedAfter(stats, this.listedAt - SETTLING_MS);
  }

  private isOldFor(paths: readonly string[]): boolean {
    // What makes a shown file ignored is mostly a `.gitignore`, so a burst of calls looks at the other sources once.
    const isBurst =
      this.listedAt > 0 &&
      performance.now() < this.lookedAt + SETTLING_MS &&
      paths.every((path) => this.at(path) === undefined);
    if (!isBurst && this.isOld) return true;
    if (!isBurst) this.lookedAt = performance.now();
    const folders = new Set(['', ...paths.flatMap(foldersAbove)]);
    return [...folders].some((folder) => this.hasChanged(`${this.root}/${childOf(folder, '.gitignore')}`));
  }

  /** Keeps a path hidden when its rule goes, as on a switch of branch, until it is removed or git tracks it. */
  private async stillHidden(rules: IgnoreRules, ignored: readonly string[], earlier: readonly string[]) {
    const now = new Set(ignored);
    const isLoosened = (path: string) =>
      ![...foldersAbove(path), path].some((at) => now.has(at)) && statOrNothing(join(this.root, path));
    const loosened = earlier.filter(isLoosened);
    const tracked = loosened.length > 0 ? await rules.tracked() : new Set<string>();
    const holders = new Set([...tracked].flatMap(foldersAbove));
    const untrackedAt = (path: string): string[] => {
      const names = holders.has(path) ? attempt(() => readdirSync(join(this.root, path))) : undefined;
      return tracked.has(path) ? [] : (names?.flatMap((name) => untrackedAt(childOf(path, name))) ?? [path]);
    };
    return loosened.flatMap(untrackedAt);
  }

  private saved(): string[] {
    try {
      return [...JSON.parse(readFileSync(this.file, 'utf8'))];
    } catch (error) {
      if (errorCode(error) === 'ENOENT') return [];
      throw fileFault(this.file, error);
    }
  }

  /** Saves only what this list has news of, as other lists of the project share the file. */
  private save(added: readonly string[], dropped: readonly string[] = []): void {
    const { listedAt } = this;
    // After a failure the list is old, so nothing goes on until it has been saved.
    this.listedAt = 0;
    const [saved, gone] = [new Set(this.saved()), new Set(dropped)];
    const next = new Set([...[...saved].filter((path) => !gone.has(path)), ...added]);
    try {
      if (!isDeepStrictEqual(next, saved)) replaceFile(this.file, JSON.stringify([...next]), 0o600);
    } catch (error) {
      // A project that has no state folder yet has hidden nothing from anyone.
      if (errorCode(error) !== 'ENOENT') throw fileFault(this.file, error);
    }
    this.listedAt = listedAt;
  }

  private add(paths: readonly string[]): void {
    const added = paths.filter((path) => this.at(path) === undefined);
    for (const path of added) this.outermost.set(path, path);
    this.version += added.length;
    if (added.length > 0) this.save(added);
  }
}
