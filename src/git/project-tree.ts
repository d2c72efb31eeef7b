import { type Dirent, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { attempt } from '../base/problem.ts';
import { childOf, statOrNothing } from '../files/paths.ts';
import { IgnoreRules } from './ignore-rules.ts';

const MOST_FILES = 200_000;
const MOST_IGNORED = 20_000;
const LARGEST_MANIFEST = 2 ** 20;
const NEVER_ENTERED = new Set(['.git', 'node_modules', '.venv', '__pycache__']);

/** Lists a project's files, looked at once. No link is followed and nothing of the project is run. */
export class ProjectTree {
  /** Lists all that git does not ignore, shallowest first. */
  readonly files: string[] = [];
  readonly ignoredFiles: string[] = [];
  readonly ignoredFolders: string[] = [];
  readonly folders: string[] = [''];

  static async read(root: string): Promise<ProjectTree> {
    const rules = new IgnoreRules(root);
    return new ProjectTree(root, rules, new Set(await rules.enter('')));
  }

  private constructor(
    private readonly root: string,
    private readonly rules: IgnoreRules,
    ignored: ReadonlySet<string>,
  ) {
    for (const folder of this.folders) {
      if (this.files.length > MOST_FILES) break;
      for (const entry of this.list(folder)) {
        const path = childOf(folder, entry.name);
        if (entry.isFile()) (ignored.has(path) ? this.ignoredFiles : this.files).push(path);
        if (!entry.isDirectory() || NEVER_ENTERED.has(entry.name)) continue;
        (ignored.has(path) ? this.ignoredFolders : this.folders).push(path);
      }
    }
  }

  has(path: string): boolean {
    return statOrNothing(join(this.root, path)) !== undefined;
  }

  /** Reads a small file's text, or nothing. */
  read(path: string): string {
    const stats = statOrNothing(join(this.root, path));
    if (!stats?.isFile() || stats.size > LARGEST_MANIFEST) return '';
    return attempt(() => readFileSync(join(this.root, path), 'utf8').replace(/^\uFEFF/, '')) ?? '';
  }

  /** Lists what the ignored folders hold, shallowest first. Build output can be vast, so it is only the start. */
  insideIgnored(): { path: string; isFolder: boolean }[] {
    const found = this.ignoredFolders.map((path) => ({ path, isFolder: true }));
    for (const { path, isFolder } of found) {
      if (found.length > MOST_IGNORED) break;
      for (const entry of isFolder ? this.list(path) : []) {
        if (!NEVER_ENTERED.has(entry.name))
          found.push({ path: childOf(path, entry.name), isFolder: entry.isDirectory() });
      }
    }
    return found;
  }

  async tracked(): Promise<string[]> {
    return [...(await this.rules.tracked())];
  }

  /** Picks those of `folders` that git would ignore. They need not exist. */
  async ignoredAmong(folders: readonly string[]): Promise<string[]> {
    // git refuses to answer for a path beyond a link.
    const real = folders.filter((folder) => statOrNothing(join(this.root, folder))?.isDirectory() !== false);
    const matched = await this.rules.matching(real.map((folder) => `${folder}/`));
    return real.filter((folder) => matched.has(`${folder}/`));
  }

  private list(folder: string): Dirent[] {
    const entries = attempt(() => readdirSync(join(this.root, folder), { withFileTypes: true })) ?? [];
    return entries.sort((a, b) => (a.name < b.name ? -1 : 1));
  }
}
