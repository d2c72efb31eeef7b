import { LIMITS } from '../base/limits.ts';
import type { Text } from '../base/text.ts';
import type { Changeset } from '../files/change.ts';
import { readEntry } from '../files/entries.ts';
import { gitProblems } from '../messages/git-problems.ts';
import { changesetOf } from './blobs.ts';
import { createCommits, passHooks, reflogEntry } from './create-commit.ts';
import { moveRef } from './head.ts';
import { type Performing, runHook } from './hooks.ts';
import { hasConflictMarkers, mergeTrees, mergeUnderWay } from './merge.ts';
import { nestedChanges } from './nested.ts';
import { changesBetween, type RawChange, treeOf } from './raw-diff.ts';
import {
  filtersOf,
  type Head,
  isAmong,
  type PathTest,
  projectPath,
  type Repository,
  requireNothingUnfinished,
  requireSameHead,
} from './repository.ts';
import { git, splitAtNul, tryGit } from './run.ts';
import { isTooLarge, withScratchTree, withStagedTree } from './staged-tree.ts';
import { indexLines, removalLine, requireIndexFree, updateIndex } from './staging-area.ts';
import { isInConflict, isNestedRepository, type StatusEntry, separable, statusEntries } from './status.ts';

export interface CommitPlan {
  readonly head: Head;
  /** Names what `changes` start from: `HEAD`, or git's own merge, with its conflict markers. */
  readonly base: string;
  /** Names the exact content: the commit is made only if the files still give this tree. */
  readonly tree: string;
  readonly changes: Changeset;
  readonly raw: readonly RawChange[];
  /** Lists the changed files that it does not take. */
  readonly rest: readonly StatusEntry[];
  /** Lists changed files inside submodules and nested repositories. */
  readonly nested: readonly string[];
  /** Describes the merge that it finishes. */
  readonly merge?: { readonly theirs: string; readonly conflicts: readonly string[] };
}

export interface CommitRules {
  readonly mayCommit: PathTest;
  readonly mayFinishMerge?: boolean;
  /** Says what to add to the refusal of a commit that would be empty. */
  explain?(plan: CommitPlan): Text[];
}

const MOST_FILES = LIMITS.changesetFiles;

/** Reads the merge under way. The index holds what it brought, so only what differs from git's result is changed. */
async function mergeToFinish(repository: Repository, head: Head, entries: readonly StatusEntry[]) {
  const theirs = await mergeUnderWay(repository);
  if (!theirs || !head.commit) return undefined;
  const { tree, conflicts } = await mergeTrees(repository, head.commit, theirs);
  const staged = splitAtNul(await git(repository, ['diff-index', '--cached', '--name-only', '-z', tree, '--']));
  const onDisk = entries.filter(({ code }) => code[1] !== ' ');
  const others = [...conflicts, ...staged.flatMap((fromTop) => projectPath(repository, fromTop) ?? [])];
  return { tree, theirs, conflicts, entries: [...onDisk, ...others.map((path) => ({ path, code: 'M ' }))] };
}

/** Works out a commit of the changed files among `chosen` that pass `mayCommit`. It changes no file, index or ref. */
export async function planCommit(
  repository: Repository,
  head: Head,
  chosen: readonly string[],
  { mayCommit, mayFinishMerge, explain = () => [] }: CommitRules,
): Promise<CommitPlan> {
  const status = await statusEntries(repository);
  const merge = mayFinishMerge ? await mergeToFinish(repository, head, status) : undefined;
  await requireNothingUnfinished(repository, merge && 'merge');
  const conflicts = merge?.conflicts ?? [];
  const entries: StatusEntry[] = (merge?.entries ?? status).filter((entry) => !isNestedRepository(entry));
  const twins = new Map(entries.map(({ path, twin = path }) => [path, twin]));
  const isWanted = (path: string) => {
    const names = [path, twins.get(path) ?? path];
    return (conflicts.includes(path) || names.some((name) => isAmong(name, chosen))) && names.every(mayCommit);
  };
  const wanted = separable([...twins.keys()], isWanted);
  const taken = new Set(wanted);
  if (wanted.length > MOST_FILES) throw gitProblems.tooManyFiles(wanted.length, MOST_FILES);
  if (!conflicts.every((path) => taken.has(path))) throw gitProblems.conflictNotYours();
  const marked = conflicts.filter((path) => hasConflictMarkers(readEntry(repository.root, path)));
  if (marked.length > 0) throw gitProblems.markersLeft(marked);
  const foreign = entries.find(
    (entry) => isInConflict(entry) && taken.has(entry.path) && !conflicts.includes(entry.path),
  );
  if (foreign) throw gitProblems.conflict(foreign.path);
  const tooLarge = wanted.find((path) => isTooLarge(repository, path));
  if (tooLarge) throw gitProblems.tooLarge(tooLarge);
  const [filtered] = await filtersOf(repository, wanted);
  if (filtered) throw gitProblems.filtered(...filtered);

  const base = merge?.tree ?? (await treeOf(repository, head.commit));
  const nested = await nestedChanges(repository, status);
  const plan = await withScratchTree(repository, { base, paths: wanted }, async ({ tree, staging }) => {
    const raw = await changesBetween(staging, base, tree);
    return {
      ...{ head, base, tree, raw, nested },
      changes: await changesetOf(staging, raw),
      rest: entries.filter(({ path }) => !taken.has(path)),
      merge: merge && { theirs: merge.theirs, conflicts },
    };
  });
  if (merge) return plan;
  const unmatched = chosen.find((each) => !wanted.some((path) => isAmong(path, [each])));
  if (unmatched) throw gitProblems.nothingToCommitAt(unmatched, explain(plan));
  if (plan.changes.length === 0) throw gitProblems.nothingToCommit(explain(plan));
  return plan;
}

export interface Committed {
  readonly commit: string;
  /** Is false when another git held the index for so long that it could not be told of the commit. */
  readonly indexUpdated: boolean;
}

/** Makes the index lines that mark each conflict as resolved, with what `tree` has there. */
async function resolutions(repository: Repository, tree: string, conflicts: readonly string[]): Promise<string[]> {
  if (conflicts.length === 0) return [];
  const fromTop = conflicts.map((path) => repository.prefix + path);
  const entries = splitAtNul(await git(repository, ['ls-tree', '-z', tree, '--', ...fromTop]));
  return [...fromTop.map((path) => removalLine(path, tree)), ...entries.filter((line) => !line.startsWith('040000'))];
}

export async function makeCommit(
  repository: Repository,
  plan: CommitPlan,
  message: string,
  { hooks, signal }: Performing,
): Promise<Committed> {
  const { head, base, merge } = plan;
  if (merge && (await mergeUnderWay(repository)) !== merge.theirs) throw gitProblems.stale();
  await requireNothingUnfinished(repository, merge && 'merge');
  await requireSameHead(repository, head);
  await requireIndexFree(repository);

  const paths = plan.changes.map(({ path }) => path);
  const finalMessage = await withStagedTree(repository, { base, paths }, async ({ tree, staging }) => {
    if (tree !== plan.tree) throw gitProblems.stale();
    const whole = `${message.trim()}\n`;
    if (!hooks) return whole;
    const passed = await passHooks(staging, whole, { signal });
    if (passed.tree !== tree) throw gitProblems.hookChangedFiles();
    return passed.message;
  });
  const parents = [head.commit, merge?.theirs].flatMap((parent) => parent ?? []);
  const [commit = ''] = await createCommits(repository, parents, [{ tree: plan.tree, message: finalMessage }], {
    signal,
  });
  const resolved = await resolutions(repository, plan.tree, merge?.conflicts ?? []);

  // A hook or a signature can take long.
  await requireSameHead(repository, head);
  const reason = reflogEntry('commit', finalMessage);
  await moveRef(repository, { name: head.branch ?? '', from: head.commit ?? '', to: commit, reason });
  if (merge) await tryGit(repository, ['merge', '--quit']);
  const indexUpdated = await updateIndex(repository, [...resolved, ...indexLines(plan.raw)]);
  // As in git itself, this hook cannot take the commit back.
  if (hooks) await runHook(repository, 'post-commit', [], { signal }).catch(() => {});
  return { commit, indexUpdated };
}
