import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { Problem } from '../base/problem.ts';
import { childOf, foldersAbove, parentOf, realOrNothing } from '../files/paths.ts';
import { findProgram } from '../files/programs.ts';
import { inScratch } from '../files/scratch.ts';
import { gitProblems } from '../messages/git-problems.ts';
import { ignoreRulesUnreadable } from '../messages/sandbox.ts';
import { ANY_OWNER, NO_FETCH, tryGit } from './run.ts';

const LIST_IGNORED = ['ls-files', '-z', '--others', '--ignored', '--exclude-standard', '--directory'];
// Git is always run in English. It says the last deep inside a folder that a repository
// further up ignores.
const NO_REPOSITORY = /not a git repository|gitfile|must be run in a work tree|directory entry not superset of prefix/i;
const MOST_PATHSPECS = 200;

/** Tells what git ignores and tracks in a project, nested repositories included. */
export class IgnoreRules {
  /** Holds the folder of each repository met. `false` is one that only has `.gitignore` files. */
  private readonly repositories = new Map<string, boolean>();
  /** Holds what `matching` has found, as each build writes the same files again. Changed rules get a new instance. */
  private readonly matched = new Set<string>();
  private readonly git: string | undefined;

  constructor(
    private readonly root: string,
    private readonly project = root,
  ) {
    this.git = findProgram('git', project);
  }

  /** Picks the `paths` that these `.gitignore` files, each by its folder, would match in the project at `root`. */
  static matchingUnder(
    root: string,
    files: ReadonlyMap<string, Buffer>,
    paths: readonly string[],
  ): Promise<Set<string>> {
    return inScratch((scratch) => {
      for (const [folder, bytes] of files) {
        mkdirSync(join(scratch, folder), { recursive: true });
        writeFileSync(join(scratch, folder, '.gitignore'), bytes);
      }
      const rules = new IgnoreRules(scratch, root);
      if (rules.git) rules.repositories.set('', false);
      return rules.matching(paths);
    });
  }

  get folders(): string[] {
    return [...this.repositories.keys()];
  }

  /** Lists the outermost ignored, untracked paths of the repository at `folder`. */
  async enter(folder: string): Promise<string[]> {
    this.requireGitFor([folder]);
    if (!this.git) return [];
    this.repositories.set(folder, true);
    const listed = await this.attempt(folder, LIST_IGNORED);
    if (Array.isArray(listed) && !listed.includes('./')) return outermostOf(folder, listed);
    // A damaged repository has rules of its own, and going on without them would show what they hide.
    if (!Array.isArray(listed) && !NO_REPOSITORY.test(listed.failure)) throw unreadable(listed.failure);
    // With no repository, or one further up that ignores the whole project, the `.gitignore` files still count.
    this.repositories.set(folder, false);
    return outermostOf(folder, await this.ask(folder, LIST_IGNORED));
  }

  /** Lists what is ignored at or below `paths`, none of which lies in an ignored folder. It may give others too. */
  async ignoredAt(paths: readonly string[]): Promise<string[]> {
    this.requireGitFor(paths.flatMap(foldersAbove));
    return this.inEachRepository(paths, async (folder, own) => {
      const pathspecs = own.length > MOST_PATHSPECS ? [] : own.map((path) => `:(literal)${path}`);
      return outermostOf(folder, await this.ask(folder, [...LIST_IGNORED, '--', ...pathspecs]));
    });
  }

  /** Picks those of `paths` that an ignore rule matches. They need not exist; a folder ends in `/`. */
  async matching(paths: readonly string[]): Promise<Set<string>> {
    const unknown = paths.filter((path) => !this.matched.has(path));
    const found = await this.inEachRepository(unknown, async (folder, own) => {
      // `./` keeps a leading colon from being read as pathspec magic.
      const input = own.map((path) => `./${path}\0`).join('');
      const listed = await this.ask(folder, ['check-ignore', '--no-index', '--stdin', '-z'], input);
      return listed.map((path) => childOf(folder, path.slice(2)));
    });
    for (const path of found) this.matched.add(path);
    return new Set(paths.filter((path) => this.matched.has(path)));
  }

  async tracked(): Promise<Set<string>> {
    const listing = async (folder: string) =>
      (await this.ask(folder, ['ls-files', '-z'])).map((at) => childOf(folder, at));
    return new Set((await Promise.all(this.folders.map(listing))).flat());
  }

  /** Lists the tracked files, with the folders that hold them. */
  async trackedWithFolders(): Promise<Set<string>> {
    return new Set([...(await this.tracked())].flatMap((path) => [path, ...foldersAbove(path)]));
  }

  /** Lists the files, besides the project's `.gitignore`s, that these answers rest on. They need not exist. */
  async sources(): Promise<string[]> {
    const configHome = process.env.XDG_CONFIG_HOME || join(homedir(), '.config');
    const files = [join(homedir(), '.gitconfig'), join(configHome, 'git/config'), join(configHome, 'git/ignore')];
    for (let above = this.root; above !== dirname(above); above = dirname(above)) {
      files.push(join(dirname(above), '.gitignore'));
    }
    const own = ['index', 'config', 'info/exclude'].flatMap((name) => ['--git-path', name]);
    for (const folder of this.folders) {
      const [[inRepository = ''], excludes] = await Promise.all([
        this.ask(folder, ['rev-parse', ...own]),
        this.ask(folder, ['config', '-z', '--path', 'core.excludesFile']),
      ]);
      files.push(
        ...[...inRepository.trimEnd().split('\n'), ...excludes].map((path) => resolve(this.root, folder, path)),
      );
    }
    return files.map((file) => realOrNothing(file) ?? file);
  }

  /** Throws if git is missing where these folders have rules, as what those hide would be shown. */
  requireGitFor(folders: readonly string[]): void {
    const hasRules = (folder: string) =>
      ['.gitignore', '.git'].some((name) => existsSync(join(this.root, folder, name)));
    if (!this.git && folders.some(hasRules)) throw gitProblems.notInstalled();
  }

  /** Asks each repository about those of `paths` that are its own, spelled from its folder. */
  private async inEachRepository(paths: readonly string[], ask: (folder: string, own: string[]) => Promise<string[]>) {
    const asking = this.folders.map((folder) => {
      const own = paths.filter((path) => this.repositoryOf(path) === folder);
      const start = folder === '' ? 0 : folder.length + 1;
      return own.length === 0
        ? []
        : ask(
            folder,
            own.map((path) => path.slice(start)),
          );
    });
    return (await Promise.all(asking)).flat();
  }

  private repositoryOf(path: string): string {
    let folder = parentOf(path.replace(/\/$/, ''));
    while (folder && !this.repositories.has(folder)) folder = parentOf(folder);
    return folder;
  }

  private async ask(folder: string, args: readonly string[], input?: string): Promise<string[]> {
    const answer = await this.attempt(folder, args, input);
    if (Array.isArray(answer)) return answer;
    throw unreadable(answer.failure);
  }

  private async attempt(
    folder: string,
    args: readonly string[],
    input?: string,
  ): Promise<string[] | { failure: string }> {
    const run = (variables = {}) =>
      tryGit({ root: this.project, top: join(this.root, folder) }, args, {
        input,
        settings: [ANY_OWNER],
        env: { ...NO_FETCH, GIT_LITERAL_PATHSPECS: '0', ...variables },
      });
    const inEmptyRepository = (scratch: string) => {
      for (const name of ['objects', 'refs']) mkdirSync(join(scratch, name));
      writeFileSync(join(scratch, 'HEAD'), 'ref: refs/heads/main\n');
      return run({ GIT_DIR: scratch, GIT_WORK_TREE: '.' });
    };
    const { exitCode, stdout, stderr } = await (this.repositories.get(folder) ? run() : inScratch(inEmptyRepository));
    // `check-ignore` exits 1 when nothing matches.
    if (exitCode === 0 || exitCode === 1) return stdout.toString().split('\0').filter(Boolean);
    return { failure: stderr };
  }
}

const unreadable = (cause: string) => new Problem('sandbox_failed', ignoreRulesUnreadable(cause));

/** Drops each folder that git lists merely for holding nothing but ignored files, as it lists those too. */
function outermostOf(folder: string, listed: readonly string[]): string[] {
  const paths = listed.map((path) => childOf(folder, path.replace(/\/$/, '')));
  const holders = new Set(paths.map(parentOf));
  return paths.filter((path) => !holders.has(path));
}
