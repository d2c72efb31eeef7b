import { mkdirSync, type Stats } from 'node:fs';
import { join } from 'node:path';
import { LIMITS } from '../base/limits.ts';
import { attempt } from '../base/problem.ts';
import type { Changeset, Entry, PathChange } from '../files/change.ts';
import { copiesFrom } from '../files/copies.ts';
import { readEntry } from '../files/entries.ts';
import { statsInside } from '../files/freshness.ts';
import { tellingApart } from '../files/letter-case.ts';
import { foldersAbove } from '../files/paths.ts';
import { inScratch } from '../files/scratch.ts';
import { gitProblems } from '../messages/git-problems.ts';
import { changesetOf } from './blobs.ts';
import { changesBetween, isSubmoduleUpdate, type RawChange, touchesSubmodule } from './raw-diff.ts';
import { filtersOf, type PathTest, projectPath, type Repository } from './repository.ts';
import { git, joinWithNul, splitAtNul, tryGit } from './run.ts';
import { statusEntries } from './status.ts';

// This file brings another commit's files into the project, for a switch or a merge. Git writes them into a scratch
// folder, and the journal puts them in their place.

export interface Checkout {
  /** Holds the files that get written, as git stores them. */
  readonly changes: Changeset;
  /** Lists what differs too, but stays as it is on disk: what may not be touched, and submodules. */
  readonly leftAlone: readonly string[];
}

export interface CheckoutRules {
  /** Names the branch or the ref, for errors. */
  readonly name: string;
  readonly mayTouch: PathTest;
  /** Picks the files that a draft has, so that what is on disk there does not matter. */
  readonly isDrafted?: PathTest;
}

/** Returns the repository with an index in `scratch` that holds `tree`. */
async function withIndexOf(repository: Repository, tree: string, scratch: string): Promise<Repository> {
  const staging = { ...repository, variables: { ...repository.variables, GIT_INDEX_FILE: join(scratch, 'index') } };
  await git(staging, ['read-tree', tree], { settings: ['core.splitIndex=false', 'core.sparseCheckout=false'] });
  return staging;
}

/** Works out what going from one tree to another would do to the files. It changes nothing. */
export async function planCheckout(
  repository: Repository,
  { from, to }: { from: string; to: string },
  { name, mayTouch, isDrafted }: CheckoutRules,
): Promise<Checkout> {
  const raw = await changesBetween(repository, from, to);
  const pathOf = ({ fromTop }: RawChange) => fromTop.slice(repository.prefix.length);
  const beyond = raw.filter(
    (change) => !projectPath(repository, change.fromTop) || (touchesSubmodule(change) && !isSubmoduleUpdate(change)),
  );
  if (beyond.length > 0) throw gitProblems.outOfReach(name, beyond.length);
  if (raw.length > LIMITS.changesetFiles) throw gitProblems.tooManyFiles(raw.length, LIMITS.changesetFiles);
  const isWritten = (change: RawChange) => !touchesSubmodule(change) && mayTouch(pathOf(change));
  const written = raw.filter(isWritten);
  const paths = written.map(pathOf);

  // This goes by the attributes on both sides. With filters off, git would write an LFS pointer in place of the file.
  const [filtered] = [
    ...(await filtersOf(repository, paths)),
    ...(await inScratch(async (scratch) => filtersOf(await withIndexOf(repository, to, scratch), paths, '--cached'))),
  ];
  if (filtered) throw gitProblems.filtered(...filtered);
  await requireNothingInTheWay(
    repository,
    name,
    paths.filter((path) => !isDrafted?.(path)),
  );
  const leftAlone = raw.filter((change) => !isWritten(change)).map(pathOf);
  return { changes: await changesetOf(repository, written), leftAlone };
}

/** Throws if writing one of `paths` would lose work. */
async function requireNothingInTheWay(repository: Repository, name: string, paths: readonly string[]): Promise<void> {
  const files = tellingApart({ root: repository.root }, paths);
  const present = new Set(paths.filter((path) => statsInside(files, path)?.isDirectory() === false));
  if (present.size === 0) return;
  const [changed, index] = await Promise.all([
    statusEntries(repository, [...present], { ignored: true }),
    git(repository, ['ls-files', '-v', '-z']),
  ]);
  // `H` is an ordinary tracked file. Git does not look at one that is marked `assume-unchanged` or `skip-worktree`.
  const tracked = new Set(
    splitAtNul(index).flatMap((line) => (line.startsWith('H ') ? line.slice(2).normalize() : [])),
  );
  const dirty = new Set(changed.map(({ path }) => path.normalize()));
  const inTheWay = [...present].filter(
    (path) => dirty.has(path.normalize()) || !tracked.has((repository.prefix + path).normalize()),
  );
  if (inTheWay.length > 0) throw gitProblems.wouldOverwrite(name, inTheWay);
}

/** Adds the folders on the way to `paths`: git makes those that it needs, and removes those that it leaves empty. */
const withFoldersAbove = (paths: readonly string[]) => [...new Set([...paths, ...paths.flatMap(foldersAbove)])];

/** Gives `use` a folder with these files of `tree` as git would write them: its attributes set their line endings. */
function withFilesOf<Result>(
  repository: Repository,
  { tree, paths }: { tree: string; paths: readonly string[] },
  use: (source: string) => Result | Promise<Result>,
): Promise<Result> {
  return inScratch(async (scratch) => {
    const top = join(scratch, 'files');
    const source = join(top, repository.prefix);
    mkdirSync(source, { recursive: true });
    const staging = await withIndexOf(repository, tree, scratch);
    const held = new Set(splitAtNul(await git(staging, ['ls-files', '-z'])));
    const input = joinWithNul(paths.map((path) => repository.prefix + path).filter((path) => held.has(path)));
    await git(staging, ['checkout-index', `--prefix=${top}/`, '-z', '--stdin'], { input });
    return use(source);
  });
}

/** Gives these paths of `tree` as git would write them, with the folders on their way. One that is too large is left out. */
export async function filesOf(repository: Repository, tree: string, paths: readonly string[]) {
  if (paths.length === 0) return new Map<string, Entry | null>();
  return withFilesOf(repository, { tree, paths }, (source) => {
    const written = tellingApart({ root: source }, paths);
    const read = (path: string) => (statsInside(written, path) ? attempt(() => readEntry(source, path)) : null);
    const entries = withFoldersAbove(paths).map((path) => [path, read(path)] as const);
    return new Map(entries.flatMap(([path, entry]) => (entry === undefined ? [] : [[path, entry] as const])));
  });
}

/** Gives `apply` what it takes to make `paths` on disk as they are in `tree`. `apply` is the journal's. */
export async function checkOut<Result>(
  repository: Repository,
  { name, tree, paths }: { name: string; tree: string; paths: readonly string[] },
  apply: (copies: PathChange[]) => Promise<Result>,
): Promise<Result> {
  if (paths.length === 0) return apply([]);
  const result = await withFilesOf(repository, { tree, paths }, async (source) => {
    const wanted = new Map<string, Stats | null>();
    const written = tellingApart({ root: source }, paths);
    for (const path of withFoldersAbove(paths)) wanted.set(path, statsInside(written, path) ?? null);
    const copies = copiesFrom(repository.root, source, wanted);
    // This comes after the files were stamped, so that a save is caught either here or by the writer.
    const displaced = copies.filter(({ before }) => before).map(({ path }) => path);
    await requireNothingInTheWay(repository, name, displaced);
    return apply(copies);
  });
  // The update stands without these. The index learns the new files' times, and a sparse checkout stays sparse.
  await tryGit(repository, ['update-index', '-q', '--refresh']);
  if (repository.config.get('core.sparsecheckout') === 'true') await tryGit(repository, ['sparse-checkout', 'reapply']);
  return result;
}
