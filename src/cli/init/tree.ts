import { type Dirent, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { childOf, statOrNothing } from '../../files/paths.ts';
import { Problem } from '../../messages/problem.ts';
import { visibleLine } from '../../messages/visible.ts';
import { checkPattern } from '../../policy/patterns.ts';
import { makeScratchFolder, removeScratchFolder } from '../../sandbox/backends.ts';
import { GitKnowledge } from '../../sandbox/ignored.ts';

const MOST_FILES = 200_000;
const LARGEST_MANIFEST = 2 ** 20;
const NEVER_ENTERED = new Set(['.git', 'node_modules', '.venv', '__pycache__']);

/** Whether a name found in the project means just itself as a pattern. A folder called `*` must not allow them all. */
export function isPlainName(path: string): boolean {
  if (/[*?[\]{}\uFFFD]/.test(path) || visibleLine(path) !== path) return false;
  try {
    checkPattern(path);
    return true;
  } catch (error) {
    if (error instanceof Problem) return false;
    throw error;
  }
}

/** A project's files, looked at once. No link is followed and nothing of the project is run. */
export class ProjectTree {
  /** All that git does not ignore, shallowest first. */
  readonly files: string[] = [];
  /** Ignored files that lie beside them. Ignored folders are not entered. */
  readonly ignoredFiles: string[] = [];
  readonly folders: string[] = [''];
  private readonly git: GitKnowledge;
  private readonly scratch: string;

  constructor(
    private readonly root: string,
    stateFolder: string,
  ) {
    this.scratch = makeScratchFolder(stateFolder);
    this.git = new GitKnowledge(root, this.scratch);
    const ignored = new Set(this.git.enter(''));
    for (const folder of this.folders) {
      if (this.files.length > MOST_FILES) break;
      for (const entry of this.list(folder)) {
        const path = childOf(folder, entry.name);
        if (entry.isFile()) (ignored.has(path) ? this.ignoredFiles : this.files).push(path);
        else if (entry.isDirectory() && !ignored.has(path) && !NEVER_ENTERED.has(entry.name)) this.folders.push(path);
      }
    }
  }

  has(path: string): boolean {
    return statOrNothing(join(this.root, path)) !== undefined;
  }

  /** A small file's text, or nothing. */
  read(path: string): string {
    const stats = statOrNothing(join(this.root, path));
    if (!stats?.isFile() || stats.size > LARGEST_MANIFEST) return '';
    try {
      return readFileSync(join(this.root, path), 'utf8').replace(/^\uFEFF/, '');
    } catch {
      return '';
    }
  }

  tracked(): string[] {
    return [...this.git.tracked()];
  }

  /** Those of `folders` that git would ignore. They need not exist. */
  ignoredAmong(folders: readonly string[]): string[] {
    // git refuses to answer for a path beyond a link.
    const real = folders.filter((folder) => statOrNothing(join(this.root, folder))?.isDirectory() !== false);
    const matched = this.git.matching(real.map((folder) => `${folder}/`));
    return real.filter((folder) => matched.has(`${folder}/`));
  }

  close(): void {
    removeScratchFolder(this.scratch);
  }

  private list(folder: string): Dirent[] {
    try {
      return readdirSync(join(this.root, folder), { withFileTypes: true }).sort((a, b) => (a.name < b.name ? -1 : 1));
    } catch {
      return [];
    }
  }
}
