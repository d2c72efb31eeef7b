import { readdir, readFile } from 'node:fs/promises';
import { join, relative, resolve } from 'node:path';
import { SETTLING_MS, statsAt, touchedAfter, within } from '../../files/walk.ts';
import { SUBMODULE_MODE } from '../raw-diff.ts';
import { projectPath } from '../repository.ts';
import { ANY_OWNER, joinWithNul, linesOf, git as runGit, splitAtNul } from '../run.ts';
import { type Git, gitAt, unquote } from './run.ts';

export interface Ref {
  readonly name: string;
  readonly id: string;
  /** Equals `id`, except for an annotated tag. */
  readonly commit: string;
}

export interface HeadRef {
  /** Holds the full name of the branch. It is empty when `HEAD` is detached. */
  readonly branch: string;
  /** Is empty before the first commit. */
  readonly commit: string;
}

/** Describes a file or submodule that git tracks or would add. */
export interface ListedFile {
  /** Names it from the top, as git quotes it. */
  readonly spelled: string;
  /** Holds the commit of a submodule. */
  readonly submodule?: string;
}

export const SHARED_REFS = ['refs/heads', 'refs/tags', 'refs/remotes'];
// Without these, files that the person's git calls unchanged would show as modified. Each value is a plain word.
const FILE_SETTINGS = '^core\\.(autocrlf|eol|filemode|symlinks|ignorecase|precomposeunicode)$';

function stampOf(path: string): string {
  const stats = statsAt(path);
  return stats ? `${stats.ino} ${stats.ctimeMs}` : '';
}

async function foldersFrom(folder: string): Promise<string[]> {
  const entries = await readdir(folder, { withFileTypes: true }).catch(() => []);
  const below = entries.filter((entry) => entry.isDirectory()).map(({ name }) => foldersFrom(join(folder, name)));
  return [folder, ...(await Promise.all(below)).flat()];
}

/** Reads the person's repository. Only commands that read, and that start no filter or hook, are run in it. */
export class RealRepository {
  /** Holds the way from the top to the project root: empty, or ending in `/`. */
  readonly prefix: string;

  private constructor(
    private readonly git: Git,
    readonly root: string,
    readonly top: string,
    private readonly gitDir: string,
    readonly commonDir: string,
    readonly objectFormat: string,
    readonly hooksDir: string,
    /** Says that the project root stands in for the real top, so the paths in real commits do not fit. */
    readonly hasTopMoved: boolean,
  ) {
    this.prefix = top === root ? '' : `${relative(top, root)}/`;
  }

  /** Finds the repository, unless there is no git, no repository, or one further up that ignores the whole project. */
  static async find(root: string, reachesAbove: boolean): Promise<RealRepository | undefined> {
    const git = gitAt(root, root);
    const where = ['--show-toplevel', '--absolute-git-dir', '--git-common-dir', '--show-object-format'];
    // This runs no hook, and must see where the hooks really are.
    const options = { hooks: true, settings: [ANY_OWNER] };
    const found = await runGit({ root, top: root }, ['rev-parse', ...where, '--git-path', 'hooks'], options).catch(
      () => '',
    );
    const [top, gitDir, common, format, hooks] = linesOf(found);
    if (!top || !gitDir || !common || !format || !hooks || !within(top, root) || within(gitDir, root)) return undefined;
    if (top !== root && (await git(['check-ignore', root]))) return undefined;
    const moved = top !== root && !reachesAbove;
    return new RealRepository(
      git,
      root,
      moved ? root : top,
      gitDir,
      resolve(root, common),
      format,
      resolve(root, hooks),
      moved,
    );
  }

  /** Returns a cheap test of whether `HEAD` and the refs are still as they are now. Call it before reading them. */
  async watchRefs(): Promise<() => boolean> {
    const since = Date.now() - SETTLING_MS;
    const folders = await Promise.all(SHARED_REFS.map((refs) => foldersFrom(join(this.commonDir, refs))));
    const paths = [
      ...['HEAD', 'reftable'].map((name) => join(this.gitDir, name)),
      ...['packed-refs', 'shallow', 'reftable'].map((name) => join(this.commonDir, name)),
      // Git renames a ref's new file into place, which touches its folder.
      ...folders.flat(),
    ];
    const stamps = paths.map(stampOf);
    const settled = paths.map(statsAt).every((stats) => !stats || !touchedAfter(stats, since));
    return () => settled && paths.every((path, index) => stampOf(path) === stamps[index]);
  }

  async head(): Promise<HeadRef> {
    const [branch, commit] = await Promise.all([
      this.git(['symbolic-ref', '--quiet', 'HEAD']),
      this.git(['rev-parse', '--quiet', '--verify', 'HEAD']),
    ]);
    return { branch: branch.trim(), commit: commit.trim() };
  }

  /** Lists branches and tags. A tag of a blob or a tree is left out, as no path says who may see that. */
  async refs(): Promise<Ref[]> {
    const format = '--format=%(refname) %(objectname) %(objecttype) %(*objectname) %(*objecttype)';
    return linesOf(await this.git(['for-each-ref', format, ...SHARED_REFS])).flatMap((line) => {
      const [name = '', id = '', type, target, targetType] = line.split(' ');
      return (targetType || type) === 'commit' ? { name, id, commit: target || id } : [];
    });
  }

  /** Lists the commits at which a shallow clone ends. */
  async shallowCommits(): Promise<string[]> {
    const file = join(this.commonDir, 'shallow');
    return statsAt(file) ? linesOf(await readFile(file, 'utf8')) : [];
  }

  /** Returns lines for the `[core]` section of a configuration. */
  async fileSettings(): Promise<string[]> {
    const found = linesOf(await this.git(['config', '--get-regexp', FILE_SETTINGS]));
    return found.filter((line) => /^core\.\w+ \w+$/.test(line)).map((line) => line.slice(5).replace(' ', ' = '));
  }

  async tracked(): Promise<ListedFile[]> {
    return (await this.listFiles(['--stage'])).map((line) => {
      const spelled = line.slice(line.indexOf('\t') + 1);
      const submodule = line.startsWith(SUBMODULE_MODE) ? line.split(' ')[1] : undefined;
      return { spelled, submodule };
    });
  }

  /** Lists the files that are flagged `skip-worktree`, as in a sparse checkout. */
  async skipped(): Promise<string[]> {
    return (await this.git(['ls-files', '--full-name', '-t'])).match(/(?<=^S ).+/gm) ?? [];
  }

  async untracked(): Promise<ListedFile[]> {
    const listed = await this.listFiles(['--others', '--exclude-standard']);
    return listed.map((spelled) => ({ spelled }));
  }

  private async listFiles(options: readonly string[]): Promise<string[]> {
    return linesOf(await this.git(['ls-files', ...(this.prefix ? ['--full-name'] : []), ...options]));
  }

  /** Picks those of `paths`, from the project root, that an ignore rule matches. They need not exist. */
  async ignoredAmong(paths: readonly string[]): Promise<string[]> {
    if (paths.length === 0) return [];
    // `./` keeps a leading colon from being read as pathspec magic.
    const input = joinWithNul(paths.map((path) => `./${path}`));
    const matched = await this.git(['check-ignore', '--no-index', '--stdin', '-z'], input);
    return splitAtNul(matched).map((path) => path.slice(2));
  }

  /** Returns the project's name for one of git's paths, unless it lies outside the project or is not valid UTF-8. */
  projectPath(spelled: string): string | undefined {
    return projectPath(this, unquote(spelled));
  }
}
