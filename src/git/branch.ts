import { mkdirSync, type Stats } from 'node:fs';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { LIMITS } from '../base/limits.ts';
import type { Changeset, Update } from '../files/change.ts';
import { copiesFrom } from '../files/copies.ts';
import { statsInside } from '../files/freshness.ts';
import { parentOf } from '../files/paths.ts';
import { gitProblems } from '../messages/git-problems.ts';
import { changesetOf } from './blobs.ts';
import { requireBranchName } from './names.ts';
import { changesBetween, type RawChange, touchesSubmodule, treeOf } from './raw-diff.ts';
import {
  filtersOf,
  findCommit,
  type Head,
  type PathTest,
  projectPath,
  type Repository,
  readHead,
  requireNothingUnfinished,
  requireSameHead,
} from './repository.ts';
import { git, joinWithNul, splitAtNul, tryGit } from './run.ts';
import { statusEntries } from './status.ts';

export interface BranchPlan {
  readonly name: string;
  readonly head: Head;
  /** Where the branch stands, if it exists. */
  readonly target?: string;
  readonly changes: Changeset;
}

const MOST_FILES = LIMITS.changesetFiles;

export async function localBranches(repository: Repository): Promise<string[]> {
  const output = await git(repository, ['for-each-ref', '--format=%(refname:lstrip=2)', 'refs/heads/']);
  return output.split('\n').filter(Boolean);
}

/** Where the file system ignores case, `Main` would be `main` under another name. */
export async function requireNoTwin(repository: Repository, name: string): Promise<void> {
  const branches = await localBranches(repository);
  const folded = (branch: string) => branch.normalize().toLowerCase();
  const twin = !branches.includes(name) && branches.find((branch) => folded(branch) === folded(name));
  if (twin) throw gitProblems.twinBranch(name, twin);
}

/** The worktree that is on this branch, or an empty string. */
export const checkedOutAt = (repository: Repository, name: string) =>
  git(repository, ['for-each-ref', '--format=%(worktreepath)', `refs/heads/${name}`]);

/** Works out what creating the branch `name`, or switching to it, would do. It changes nothing. */
export async function planBranch(repository: Repository, name: string, mayRead: PathTest): Promise<BranchPlan> {
  await requireBranchName(repository, name);
  await requireNothingUnfinished(repository);
  await requireNoTwin(repository, name);
  const [head, target] = await Promise.all([readHead(repository), findCommit(repository, `refs/heads/${name}`)]);
  if (!target) return { name, head, changes: [] };
  if (name !== head.branch && (await checkedOutAt(repository, name)))
    throw gitProblems.failed('switch', `'${name}' is checked out in another worktree`);
  const raw = await changesBetween(repository, await treeOf(repository, head.commit), target);
  return { name, head, target, changes: await checkedChanges(repository, name, raw, mayRead) };
}

async function checkedChanges(repository: Repository, name: string, raw: readonly RawChange[], mayRead: PathTest) {
  const paths = raw.flatMap((change) => {
    const path = projectPath(repository, change.fromTop);
    return path && mayRead(path) && !touchesSubmodule(change) ? [path] : [];
  });
  // This comes before any refusal that names a file.
  if (paths.length < raw.length) throw gitProblems.switchOutOfReach(name, raw.length - paths.length);
  if (paths.length > MOST_FILES) throw gitProblems.tooManyFiles(paths.length, MOST_FILES);
  const [filtered] = await filtersOf(repository, paths);
  if (filtered) throw gitProblems.filtered(...filtered);
  await requireNothingInTheWay(repository, name, paths);

  return changesetOf(repository, raw);
}

/** Throws if a switch would lose work in one of `paths`. */
async function requireNothingInTheWay(repository: Repository, name: string, paths: readonly string[]): Promise<void> {
  const present = new Set(paths.filter((path) => statsInside(repository.root, path)?.isDirectory() === false));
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
  if (inTheWay.length > 0) throw gitProblems.switchWouldOverwrite(name, inTheWay);
}

/** The target's files as git would write them, in `scratch`: line endings and modes depend on the target's attributes. */
async function checkOutInto(scratch: string, repository: Repository, target: string, paths: readonly string[]) {
  const env = { GIT_INDEX_FILE: join(scratch, 'index') };
  const source = join(scratch, 'files', repository.prefix);
  mkdirSync(source, { recursive: true });
  await git(repository, ['read-tree', target], { env, settings: ['core.splitIndex=false'] });
  // The plan knew only this branch's attributes. With filters off, git would write an LFS pointer for the file.
  const [filtered] = await filtersOf(repository, paths, env.GIT_INDEX_FILE);
  if (filtered) throw gitProblems.filtered(...filtered);
  const input = joinWithNul(paths.map((path) => repository.prefix + path));
  await git(repository, ['checkout-index', `--prefix=${join(scratch, 'files')}/`, '-z', '--stdin'], { env, input });
  return source;
}

async function updateFor(scratch: string, repository: Repository, plan: BranchPlan, to: string): Promise<Update> {
  const { name, head, changes } = plan;
  const written = changes.filter(({ after }) => after).map(({ path }) => path);
  const source = await checkOutInto(scratch, repository, to, written);
  // With the folders on the way: git makes those that it needs, and removes those that it leaves empty.
  const wanted = new Map<string, Stats | null>();
  for (const change of changes) {
    for (let path = change.path; path !== ''; path = parentOf(path))
      wanted.set(path, statsInside(source, path) ?? null);
  }
  const copies = copiesFrom(repository.root, source, wanted);
  // After the files were stamped, so that a save is caught either here or by the writer.
  const displaced = copies.filter(({ before }) => before).map(({ path }) => path);
  await requireNothingInTheWay(repository, name, displaced);
  return { changes: [], copies, branch: { name, from: await treeOf(repository, head.commit), to } };
}

/** `apply` is the journal's: it writes the files and then moves `HEAD`, all or nothing. */
export async function switchBranch(
  repository: Repository,
  plan: BranchPlan,
  apply: (update: Update) => Promise<string[]>,
): Promise<string[]> {
  const { name, head, target } = plan;
  await requireSameHead(repository, head);
  if (name === head.branch) return [];
  if ((await findCommit(repository, `refs/heads/${name}`)) !== target) throw gitProblems.stale();
  if (!target) {
    await git(repository, ['switch', '--quiet', '--no-track', '--create', name]);
    return [];
  }
  const scratch = await mkdtemp(join(tmpdir(), 'duckgate-switch-'));
  try {
    const saved = await apply(await updateFor(scratch, repository, plan, target));
    // The switch stands without these. The index learns the new files' times, and a sparse checkout stays sparse.
    await tryGit(repository, ['update-index', '-q', '--refresh']);
    if (repository.config.get('core.sparsecheckout') === 'true')
      await tryGit(repository, ['sparse-checkout', 'reapply']);
    return saved;
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
}

/** As in git, the switch stands whatever this hook says. */
export async function runPostCheckout(repository: Repository, { name, head, target }: BranchPlan, signal: AbortSignal) {
  if (!head.commit || name === head.branch) return;
  const hook = ['hook', 'run', '--ignore-missing', 'post-checkout', '--', head.commit, target ?? head.commit, '1'];
  await tryGit(repository, hook, { hooks: true, signal });
}
