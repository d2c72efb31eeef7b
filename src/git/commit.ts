import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { LIMITS } from '../base/limits.ts';
import type { Changeset } from '../files/change.ts';
import { gitProblems } from '../messages/git-problems.ts';
import { changesetOf } from './blobs.ts';
import { type Performing, runHook } from './hooks.ts';
import { changesBetween, type RawChange, treeOf } from './raw-diff.ts';
import {
  filtersOf,
  type Head,
  isAmong,
  type PathTest,
  type Repository,
  requireNothingUnfinished,
  requireSameHead,
} from './repository.ts';
import { type GitOptions, git, gitLookup } from './run.ts';
import { isTooLarge, withSnapshot } from './snapshot.ts';
import { indexLines, requireIndexFree, updateIndex } from './staging-area.ts';
import { isInConflict, isNestedRepository, separable, statusEntries } from './status.ts';

export interface CommitPlan {
  readonly head: Head;
  /** Names the exact content: the commit is made only if the files still give this tree. */
  readonly tree: string;
  readonly changes: Changeset;
  readonly raw: readonly RawChange[];
  /** Changed files that were asked for, and that the role may not commit. */
  readonly leftOut: readonly string[];
  /** Changed files that go with the agent's work, asked for or not, but that only the person may commit. */
  readonly forPerson: readonly string[];
}

export interface CommitRules {
  readonly mayCommit: PathTest;
  readonly isForPerson: PathTest;
}

const MOST_FILES = LIMITS.changesetFiles;

/** Works out a commit of the changed files among `chosen` that pass `mayCommit`. It changes nothing. */
export async function planCommit(
  repository: Repository,
  head: Head,
  chosen: readonly string[],
  { mayCommit, isForPerson }: CommitRules,
): Promise<CommitPlan> {
  await requireNothingUnfinished(repository);
  const entries = (await statusEntries(repository)).filter((entry) => !isNestedRepository(entry));
  const changed = entries.map(({ path }) => path);
  const wanted = separable(changed, (path) => isAmong(path, chosen) && mayCommit(path));
  const isWanted = new Set(wanted);
  const forPerson = [...new Set(changed)].filter(isForPerson);
  const unmatched = chosen.find((each) => !wanted.some((path) => isAmong(path, [each])));
  if (unmatched) throw gitProblems.nothingToCommitAt(unmatched);
  if (wanted.length > MOST_FILES) throw gitProblems.tooManyFiles(wanted.length, MOST_FILES);
  const conflict = entries.find((entry) => isInConflict(entry) && isWanted.has(entry.path));
  if (conflict) throw gitProblems.conflict(conflict.path);
  const tooLarge = wanted.find((path) => isTooLarge(repository, path));
  if (tooLarge) throw gitProblems.tooLarge(tooLarge);
  const [filtered] = await filtersOf(repository, wanted);
  if (filtered) throw gitProblems.filtered(...filtered);

  const base = await treeOf(repository, head.commit);
  return withSnapshot(repository, { base, paths: wanted }, async (snapshot) => {
    const raw = await changesBetween(repository, base, snapshot.tree, snapshot.options);
    if (raw.length === 0) throw gitProblems.nothingToCommit(forPerson);
    return {
      head,
      tree: snapshot.tree,
      changes: await changesetOf(repository, raw, snapshot.options),
      raw,
      leftOut: [...new Set(changed)].filter((path) => isAmong(path, chosen) && !isWanted.has(path)),
      forPerson,
    };
  });
}

export interface Committed {
  readonly commit: string;
  /** False when another git held the index for so long that it could not be told of the commit. */
  readonly indexUpdated: boolean;
}

export async function makeCommit(
  repository: Repository,
  plan: CommitPlan,
  message: string,
  { hooks, signal }: Performing,
): Promise<Committed> {
  const { branch, commit: parent } = plan.head;
  await requireNothingUnfinished(repository);
  await requireSameHead(repository, plan.head);
  await requireIndexFree(repository);

  const base = await treeOf(repository, parent);
  const paths = plan.changes.map(({ path }) => path);
  const finalMessage = await withSnapshot(repository, { base, paths, keep: true }, async ({ tree, options }) => {
    if (tree !== plan.tree) throw gitProblems.stale();
    const whole = `${message.trim()}\n`;
    if (!hooks) return whole;
    const passed = await passHooks(repository, whole, { ...options, signal });
    if (passed.tree !== tree) throw gitProblems.hookChangedFiles();
    return passed.message;
  });
  const parents = parent ? [parent] : [];
  const commit = await createCommit(repository, { tree: plan.tree, parents, message: finalMessage, signal });

  // A hook or a signature can take long. Naming the old value makes git refuse if the branch has moved.
  await requireSameHead(repository, plan.head);
  const reason = reflogEntry('commit', finalMessage);
  await git(repository, ['update-ref', '-m', reason, `refs/heads/${branch}`, commit, parent ?? '']);
  const indexUpdated = await updateIndex(repository, indexLines(plan.raw));
  // As in git itself, this hook cannot take the commit back.
  if (hooks) await runHook(repository, 'post-commit', [], { signal }).catch(() => {});
  return { commit, indexUpdated };
}

export const reflogEntry = (operation: string, message: string) =>
  `${operation}: ${message.split('\n', 1)[0]?.slice(0, 200)}`;

/** Throws, in git's own words, if it does not know who the person is. */
export async function requireIdentity(repository: Repository): Promise<void> {
  await git(repository, ['var', 'GIT_COMMITTER_IDENT']);
}

/** Writes a commit that no branch has yet, signed if the person signs theirs. */
export async function createCommit(
  repository: Repository,
  made: { tree: string; parents: readonly string[]; message: string; signal?: AbortSignal },
): Promise<string> {
  const { tree, parents, message, signal } = made;
  const signed = (await gitLookup(repository, ['config', '--bool', 'commit.gpgsign'])) === 'true';
  const args = ['commit-tree', ...(signed ? ['-S'] : []), ...parents.flatMap((parent) => ['-p', parent]), tree];
  return git(repository, args, { input: message, signal, settings: ['i18n.commitEncoding=UTF-8'] });
}

/** Hooks may refuse the commit or add to its message. Their `tree` must still be the one that the person saw. */
export async function passHooks(repository: Repository, message: string, options: GitOptions) {
  const file = join(repository.gitDir, 'COMMIT_EDITMSG');
  await runHook(repository, 'pre-commit', [], options);
  await writeFile(file, message);
  await runHook(repository, 'prepare-commit-msg', [file, 'message'], options);
  await runHook(repository, 'commit-msg', [file], options);
  return { tree: await git(repository, ['write-tree'], options), message: await readFile(file, 'utf8') };
}
