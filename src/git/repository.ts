import { existsSync } from 'node:fs';
import { mkdir, writeFile } from 'node:fs/promises';
import { join, relative, resolve, sep } from 'node:path';
import { inScratch } from '../files/scratch.ts';
import { within } from '../files/walk.ts';
import { gitProblems } from '../messages/git-problems.ts';
import { type GitPlace, git, gitLookup, joinWithNul, splitAtNul, tryGit } from './run.ts';

/** Describes the person's repository. Paths "from the top" are git's own; all others here are from the project root. */
export interface Repository extends GitPlace {
  /** Holds the way from the top to the project root: empty, or ending in `/`. */
  readonly prefix: string;
  readonly gitDir: string;
  readonly objectsDir: string;
  readonly hooksDir: string;
  readonly config: ReadonlyMap<string, string>;
  /** Lists the files of the project that git reads settings from, through `include.path`. */
  readonly includedConfig: readonly string[];
}

export interface Head {
  /** Is missing when `HEAD` is detached. */
  readonly branch?: string;
  /** Is missing before the first commit. */
  readonly commit?: string;
}

export type PathTest = (path: string) => boolean;

const WHERE = [
  '--show-toplevel',
  '--show-prefix',
  '--absolute-git-dir',
  '--git-path',
  'objects',
  '--git-path',
  'hooks',
];

const FILTER_OFF = ['clean=', 'smudge=', 'process=', 'required=false'];
const PLAIN_MERGE = 'git merge-file --marker-size=%L -L ours -L base -L theirs %A %O %B';

/** Opens the repository that holds the project, and finds which of its programs must be switched off. */
export async function openRepository(root: string, outermost = root): Promise<Repository> {
  const place = { root, outermost, top: root };
  // Neither command runs a hook, and both must see where the hooks really are.
  const [where, listed] = await Promise.all([
    tryGit(place, ['rev-parse', ...WHERE], { hooks: true }),
    tryGit(place, ['config', '--list', '--show-origin', '-z'], { hooks: true }),
  ]);
  if (/not a git repository|bare repository|work tree/i.test(where.stderr)) throw gitProblems.notARepository();
  if (where.exitCode !== 0 || listed.exitCode !== 0)
    throw gitProblems.failed('rev-parse', where.stderr || listed.stderr);
  const [top = '', prefix = '', gitDir = '', objects = '', hooks = ''] = where.stdout.toString().split('\n');
  // Git before 2.38 does not know `safe.bareRepository`.
  if (within(gitDir, root)) throw gitProblems.notARepository();

  const { config, files } = parseConfig(listed.stdout.toString());
  return {
    root,
    outermost,
    top,
    prefix,
    gitDir,
    objectsDir: resolve(root, objects),
    hooksDir: resolve(root, hooks),
    config,
    includedConfig: files
      .map((file) => resolve(top, file))
      .filter((file) => within(root, file))
      .map((file) => relative(root, file).replaceAll(sep, '/'))
      .filter((path) => !path.startsWith('.git/')),
    // The agent may write `.gitattributes`, and a filter or a merge driver often runs a script of the project.
    programsOff: [
      ...sectionNames(config, 'filter').flatMap((name) => FILTER_OFF.map((setting) => `filter.${name}.${setting}`)),
      ...sectionNames(config, 'merge').map((name) => `merge.${name}.driver=${PLAIN_MERGE}`),
      ...sectionNames(config, 'hook').map((name) => `hook.${name}.enabled=false`),
    ],
  };
}

function parseConfig(output: string): { config: Map<string, string>; files: string[] } {
  const config = new Map<string, string>();
  const files = new Set<string>();
  for (const [, origin = '', key = '', value = 'true'] of output.matchAll(/([^\0]*)\0([^\0\n]*)(?:\n([^\0]*))?\0/g)) {
    config.set(key, value);
    if (origin.startsWith('file:')) files.add(origin.slice('file:'.length));
  }
  return { config, files: [...files] };
}

/** Lists the NAME of every `[section "NAME"]`. */
export function sectionNames(config: Repository['config'], section: string): string[] {
  const keys = [...config.keys()].filter((key) => key.startsWith(`${section}.`));
  return [...new Set(keys.map((key) => key.slice(section.length + 1, key.lastIndexOf('.'))))].filter(Boolean);
}

/** Returns the project's name for one of git's paths, unless it lies outside the project or is not valid UTF-8. */
export function projectPath(repository: Pick<Repository, 'prefix'>, fromTop: string): string | undefined {
  const belongs = fromTop.startsWith(repository.prefix) && !fromTop.includes('\uFFFD');
  return belongs ? fromTop.slice(repository.prefix.length) : undefined;
}

/** Tests whether `path` is one of `chosen` or lies below one. Choosing nothing means everything. */
export function isAmong(path: string, chosen: readonly string[]): boolean {
  const below = `${path.normalize()}/`;
  return chosen.length === 0 || chosen.some((each) => each === '' || below.startsWith(`${each.normalize()}/`));
}

export function pathspecs(repository: Repository, paths: readonly string[]): string[] {
  const spellings = paths.flatMap((path) => [path, path.normalize('NFC'), path.normalize('NFD')]);
  return [...new Set(paths.length > 0 ? spellings : [''])].map((path) => repository.prefix + path || '.');
}

export function findCommit(repository: Repository, ref: string): Promise<string | undefined> {
  return gitLookup(repository, ['rev-parse', '--quiet', '--verify', `${ref}^{commit}`]);
}

export async function readHead(repository: Repository): Promise<Head> {
  const [ref, commit] = await Promise.all([
    gitLookup(repository, ['symbolic-ref', '--quiet', 'HEAD']),
    findCommit(repository, 'HEAD'),
  ]);
  return { branch: ref?.startsWith('refs/heads/') ? ref.slice('refs/heads/'.length) : undefined, commit };
}

export async function requireSameHead(repository: Repository, previewed: Head): Promise<void> {
  const now = await readHead(repository);
  if (now.branch !== previewed.branch || now.commit !== previewed.commit) throw gitProblems.stale();
}

export const isAncestor = async (repository: Repository, commit: string, of: string) =>
  (await gitLookup(repository, ['merge-base', '--is-ancestor', commit, of])) !== undefined;

// These are files in every repository. The others are refs, which a reftable keeps out of sight.
const UNFINISHED_FILES = {
  'rebase-merge': 'rebase',
  'rebase-apply': 'rebase',
  BISECT_START: 'bisect',
  MERGE_HEAD: 'merge',
};
const UNFINISHED_REFS = { CHERRY_PICK_HEAD: 'cherry-pick', REVERT_HEAD: 'revert' };
/** Lists the names in a git directory that stand for an operation in progress. */
export const UNFINISHED = { ...UNFINISHED_REFS, ...UNFINISHED_FILES };

/** Names the operation that the person is in the middle of. */
export async function unfinishedIn(repository: Repository, except?: 'merge'): Promise<string | undefined> {
  for (const [file, operation] of Object.entries(UNFINISHED_FILES)) {
    if (operation !== except && existsSync(join(repository.gitDir, file))) return operation;
  }
  for (const [ref, operation] of Object.entries(UNFINISHED_REFS))
    if (await findCommit(repository, ref)) return operation;
  return undefined;
}

/** Refuses to go on in the middle of the person's merge or rebase, which a commit or a switch would spoil. */
export async function requireNothingUnfinished(repository: Repository, except?: 'merge'): Promise<void> {
  const operation = await unfinishedIn(repository, except);
  if (operation) throw gitProblems.unfinished(operation);
}

/**
 * Names the filter that git would pass each of `paths` through, for those that have one. With `--cached`, the
 * attributes are those in the index, not those on disk.
 */
export async function filtersOf(
  repository: Repository,
  paths: readonly string[],
  ...flags: '--cached'[]
): Promise<Map<string, string>> {
  const configured = sectionNames(repository.config, 'filter');
  const filters = new Map<string, string>();
  if (configured.length === 0 || paths.length === 0) return filters;
  const input = joinWithNul(paths.map((path) => repository.prefix + path));
  const args = ['check-attr', ...flags, '-z', '--stdin', 'filter'];
  const fields = splitAtNul(await git(repository, args, { input }));
  paths.forEach((path, at) => {
    const filter = fields[at * 3 + 2] ?? '';
    if (configured.includes(filter)) filters.set(path, filter);
  });
  return filters;
}

/** Gives `use` the repository with a scratch folder for new objects. They are thrown away, unless `use` admits them. */
export function inQuarantine<Result>(repository: Repository, use: (quarantine: Repository) => Promise<Result>) {
  return inScratch(async (objectsDir) => {
    await mkdir(join(objectsDir, 'info'));
    await writeFile(join(objectsDir, 'info/alternates'), `${repository.objectsDir}\n`);
    return use({ ...repository, objectsDir, variables: { ...repository.variables, GIT_OBJECT_DIRECTORY: objectsDir } });
  });
}
