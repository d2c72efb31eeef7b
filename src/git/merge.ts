import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Entry, Update } from '../files/change.ts';
import { gitProblems } from '../messages/git-problems.ts';
import { type Checkout, checkOut } from './checkout.ts';
import { createCommits } from './create-commit.ts';
import { changesBetween } from './raw-diff.ts';
import {
  type Head,
  isAncestor,
  projectPath,
  type Repository,
  requireNothingUnfinished,
  requireSameHead,
} from './repository.ts';
import { git, splitAtNul, tryGit } from './run.ts';

export const MERGE_NEEDS_GIT = '2.38';
const USAGE_ERROR = 129;

export interface MergedTree {
  /** Names the merged tree, with git's markers in it where there are conflicts. */
  readonly tree: string;
  readonly conflicts: readonly string[];
  /** Holds the index entries of the conflicts' sides, as `git update-index --index-info` takes them. */
  readonly stages: readonly string[];
}

/** Merges two commits as git does. It touches neither the files nor the index. */
export async function mergeTrees(
  repository: Repository,
  ours: string,
  theirs: string,
  ...flags: string[]
): Promise<MergedTree> {
  const args = ['merge-tree', '--write-tree', '-z', '--no-messages', ...flags, ours, theirs];
  const { exitCode, stdout, stderr } = await tryGit(repository, args);
  if (exitCode === USAGE_ERROR) throw gitProblems.tooOld('merge', MERGE_NEEDS_GIT);
  const [tree, ...stages] = splitAtNul(stdout.toString());
  if (!tree || (exitCode !== 0 && exitCode !== 1)) throw gitProblems.failed('merge-tree', stderr);
  const fromTop = new Set(stages.map((line) => line.slice(line.indexOf('\t') + 1)));
  const outside = [...fromTop].filter((path) => !path.startsWith(repository.prefix));
  // Git can also see a conflict in how folders were moved, which belongs to no file.
  if (outside.length > 0 || (exitCode === 1 && fromTop.size === 0)) throw gitProblems.conflictOutOfReach();
  return { tree, stages, conflicts: [...fromTop].map((path) => path.slice(repository.prefix.length)) };
}

/**
 * Finds files that one side added or changed, and whose content the merge put elsewhere, after the other's rename. One
 * outside the project is `undefined`.
 */
export async function carriedAway(repository: Repository, sides: readonly [string, string], tree: string) {
  const bases = (await git(repository, ['merge-base', '--all', ...sides])).split('\n');
  const carried: string[] = [];
  for (const side of sides) {
    const sinceBases = await Promise.all(bases.map((base) => changesBetween(repository, base, side)));
    const written = new Set(sinceBases.flat().map(({ fromTop }) => fromTop));
    for (const { letter, fromTop } of await changesBetween(repository, side, tree))
      if (letter === 'D' && written.has(fromTop)) carried.push(fromTop);
  }
  return carried.map((fromTop) => projectPath(repository, fromTop));
}

export const hasConflictMarkers = (entry: Entry | null | undefined) =>
  entry?.type === 'file' && /^(<{7,}|>{7,}) /m.test(entry.bytes.toString('latin1'));

/** Returns the commit that is being merged in, if a merge of just one is under way. `MERGE_HEAD` is always a file. */
export async function mergeUnderWay({ gitDir }: Repository): Promise<string | undefined> {
  const content = await readFile(join(gitDir, 'MERGE_HEAD'), 'utf8').catch(() => '');
  return /^([0-9a-f]+)\n?$/.exec(content)?.[1];
}

export interface MergePlan extends MergedTree, Checkout {
  readonly head: Required<Head>;
  /** Holds the ref as the agent named it. */
  readonly ref: string;
  readonly theirs: string;
  readonly message: string;
}

/** Refuses a merge over staged work, as git does: `git merge --abort` would throw it away. */
export async function requireNothingStaged(repository: Repository): Promise<void> {
  if (await git(repository, ['diff-index', '--cached', '--name-only', 'HEAD', '--'])) throw gitProblems.stagedWork();
}

/** Leaves the repository as `git merge` would. Returns the commit that the branch has moved to, if it has. */
export async function makeMerge(
  repository: Repository,
  plan: MergePlan,
  apply: (update: Update) => Promise<string[]>,
  signal: AbortSignal,
): Promise<{ saved: string[]; commit?: string; isNew: boolean }> {
  const { head, ref, theirs, message, stages } = plan;
  await requireNothingUnfinished(repository);
  await requireSameHead(repository, head);
  // The plan's objects were thrown away.
  const { tree } = await mergeTrees(repository, head.commit, theirs);
  if (tree !== plan.tree) throw gitProblems.stale();
  const isClean = stages.length === 0;
  if (!isClean) await requireNothingStaged(repository);
  const isNew = isClean && !(await isAncestor(repository, head.commit, theirs));
  const parents = [head.commit, theirs];
  const [commit = theirs] = isNew
    ? await createCommits(repository, parents, [{ tree, message: `${message}\n` }], { signal })
    : [];
  const move = isClean ? { to: commit, reason: `merge ${ref}` } : { to: tree, conflict: { theirs, message, stages } };
  const branch = { name: head.branch, from: head.commit, ...move };
  const paths = plan.changes.map(({ path }) => path);
  const saved = await checkOut(repository, { name: ref, tree, paths }, (copies) =>
    apply({ changes: [], copies, branch }),
  );
  return { saved, commit: isClean ? commit : undefined, isNew };
}
