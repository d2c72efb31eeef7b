import { spawnSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { Problem } from '../base/problem.ts';
import { childOf, parentOf, realOrNothing } from '../files/paths.ts';
import { findProgram } from '../files/programs.ts';
import { ignoreRulesUnreadable } from '../messages/sandbox.ts';

// These only read the index and the ignore files. All by which a repository could start a program is off.
const INERT = ['core.fsmonitor=false', 'core.hooksPath=/dev/null', 'safe.directory=*'].flatMap((set) => ['-c', set]);
const LIST_IGNORED = ['ls-files', '-z', '--others', '--ignored', '--exclude-standard', '--directory'];
// git gets no locale from us, so it says this in English. It says the last deep inside a folder that a repository
// further up ignores.
const NO_REPOSITORY = /not a git repository|gitfile|must be run in a work tree|directory entry not superset of prefix/i;

/** What git ignores and tracks in the project, nested repositories included. Without git, nothing is either. */
export class GitKnowledge {
  /** The folder of each repository met, with the options that make git answer for it. */
  private readonly repositories = new Map<string, readonly string[]>();

  constructor(
    private readonly root: string,
    private readonly scratch: string,
    private readonly git = findProgram('git', root),
  ) {}

  /** The outermost ignored, untracked paths of the repository at `folder`. */
  enter(folder: string): string[] {
    if (!this.git) return [];
    this.repositories.set(folder, []);
    let listed = this.attempt(folder, LIST_IGNORED);
    // A damaged repository has rules of its own, and going on without them would show what they hide.
    if (!Array.isArray(listed) && !NO_REPOSITORY.test(listed.failure)) {
      throw new Problem('sandbox_failed', ignoreRulesUnreadable(listed.failure));
    }
    if (!Array.isArray(listed) || listed.includes('./')) {
      // No repository, or one further up that ignores the whole project: the `.gitignore` files still count.
      this.repositories.set(folder, [`--git-dir=${this.emptyRepository()}`, '--work-tree=.']);
      listed = this.ask(folder, LIST_IGNORED);
    }
    return listed.map((path) => childOf(folder, path.replace(/\/$/, '')));
  }

  /** The files, apart from the project's own `.gitignore`s, that these answers rest on. They need not exist. */
  sources(): string[] {
    const configHome = process.env.XDG_CONFIG_HOME || join(homedir(), '.config');
    const files = [join(homedir(), '.gitconfig'), join(configHome, 'git/config'), join(configHome, 'git/ignore')];
    for (let above = this.root; above !== dirname(above); above = dirname(above)) {
      files.push(join(dirname(above), '.gitignore'));
    }
    for (const folder of this.repositories.keys()) {
      const own = ['index', 'config', 'info/exclude'].flatMap((name) => ['--git-path', name]);
      const named = [
        ...this.ask(folder, ['rev-parse', ...own]).flatMap((lines) => lines.trimEnd().split('\n')),
        ...this.ask(folder, ['config', '-z', '--path', 'core.excludesFile']),
      ];
      files.push(...named.map((path) => resolve(this.root, folder, path)));
    }
    return files.map((file) => realOrNothing(file) ?? file);
  }

  tracked(): Set<string> {
    const folders = [...this.repositories.keys()];
    return new Set(folders.flatMap((folder) => this.ask(folder, ['ls-files', '-z']).map((at) => childOf(folder, at))));
  }

  /** Those of `paths` that an ignore rule matches. They need not exist; a folder ends in `/`. */
  matching(paths: readonly string[]): Set<string> {
    const matched = new Set<string>();
    for (const folder of this.repositories.keys()) {
      const own = paths.filter((path) => this.repositoryOf(path) === folder);
      if (own.length === 0) continue;
      // `./` keeps a leading colon from being read as pathspec magic.
      const input = own.map((path) => `./${path.slice(folder ? folder.length + 1 : 0)}\0`).join('');
      for (const path of this.ask(folder, ['check-ignore', '--no-index', '--stdin', '-z'], input)) {
        matched.add(childOf(folder, path.slice(2)));
      }
    }
    return matched;
  }

  /** Those of `paths` that the `.gitignore` files in another folder would match, were that the project. */
  matchingIn(folder: string, paths: readonly string[]): Set<string> {
    const other = new GitKnowledge(folder, this.scratch, this.git);
    if (this.git) other.repositories.set('', [`--git-dir=${this.emptyRepository()}`, '--work-tree=.']);
    return other.matching(paths);
  }

  private repositoryOf(path: string): string {
    let folder = parentOf(path.replace(/\/$/, ''));
    while (folder && !this.repositories.has(folder)) folder = parentOf(folder);
    return folder;
  }

  private emptyRepository(): string {
    const folder = join(this.scratch, 'empty.git');
    for (const name of ['objects', 'refs']) mkdirSync(join(folder, name), { recursive: true });
    writeFileSync(join(folder, 'HEAD'), 'ref: refs/heads/main\n');
    return folder;
  }

  private ask(folder: string, args: readonly string[], input?: string): string[] {
    const answer = this.attempt(folder, args, input);
    if (Array.isArray(answer)) return answer;
    throw new Problem('sandbox_failed', ignoreRulesUnreadable(answer.failure));
  }

  private attempt(folder: string, args: readonly string[], input?: string): string[] | { failure: string } {
    const { HOME, XDG_CONFIG_HOME, GIT_CONFIG_GLOBAL } = process.env;
    const result = spawnSync(this.git ?? 'git', [...INERT, ...(this.repositories.get(folder) ?? []), ...args], {
      cwd: join(this.root, folder),
      env: { HOME, XDG_CONFIG_HOME, GIT_CONFIG_GLOBAL, GIT_ALLOW_PROTOCOL: '', GIT_NO_LAZY_FETCH: '1' },
      input,
      encoding: 'utf8',
      maxBuffer: 2 ** 29,
      timeout: 60_000,
    });
    // `check-ignore` exits 1 when nothing matches.
    if (result.status === 0 || result.status === 1) return result.stdout.split('\0').filter(Boolean);
    return { failure: result.error?.message ?? result.stderr.trim() };
  }
}
