import { existsSync } from 'node:fs';
import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as pause } from 'node:timers/promises';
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
import { git, gitLookup, joinWithNul, tryGit } from './run.ts';
import { isTooLarge, type Snapshot, withSnapshot } from './snapshot.ts';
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
const INDEX_ATTEMPTS = 20;
const INDEX_PAUSE_MS = 100;

/** Works out a commit of the changed files among `chosen` that pass `mayCommit`. It changes nothing. */
export async function planCommit(
  repository: Repository,
  head: Head,
  chosen: readonly string[],
  { mayCommit, isForPerson }: CommitRules,
): Promise<CommitPlan> {
  requireNothingUnfinished(repository);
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
  requireNothingUnfinished(repository);
  await requireSameHead(repository, plan.head);
  if (!(await eventually(async () => !existsSync(join(repository.gitDir, 'index.lock'))))) throw gitProblems.busy();

  const base = await treeOf(repository, parent);
  const paths = plan.changes.map(({ path }) => path);
  const finalMessage = await withSnapshot(repository, { base, paths, keep: true }, async (snapshot) => {
    if (snapshot.tree !== plan.tree) throw gitProblems.stale();
    const whole = `${message.trim()}\n`;
    return hooks ? await passHooks(repository, snapshot, whole, signal) : whole;
  });
  const signed = (await gitLookup(repository, ['config', '--bool', 'commit.gpgsign'])) === 'true';
  const create = ['commit-tree', ...(signed ? ['-S'] : []), ...(parent ? ['-p', parent] : []), plan.tree];
  const commit = await git(repository, create, {
    input: finalMessage,
    signal,
    settings: ['i18n.commitEncoding=UTF-8'],
  });

  // A hook or a signature can take long. Naming the old value makes git refuse if the branch has moved.
  await requireSameHead(repository, plan.head);
  const reason = `commit: ${finalMessage.split('\n', 1)[0]?.slice(0, 200)}`;
  await git(repository, ['update-ref', '-m', reason, `refs/heads/${branch}`, commit, parent ?? '']);
  const indexUpdated = await updateIndex(repository, plan.raw);
  // As in git itself, this hook cannot take the commit back.
  if (hooks) await runHook(repository, 'post-commit', [], { signal }).catch(() => {});
  return { commit, indexUpdated };
}

/** Hooks may refuse the commit or add to its message, but not change the files that the person saw. */
async function passHooks(repository: Repository, snapshot: Snapshot, message: string, signal?: AbortSignal) {
  const options = { ...snapshot.options, signal };
  const file = join(repository.gitDir, 'COMMIT_EDITMSG');
  await runHook(repository, 'pre-commit', [], options);
  await writeFile(file, message);
  await runHook(repository, 'prepare-commit-msg', [file, 'message'], options);
  await runHook(repository, 'commit-msg', [file], options);
  if ((await git(repository, ['write-tree'], options)) !== snapshot.tree) throw gitProblems.hookChangedFiles();
  return readFile(file, 'utf8');
}

/** Touches only the committed paths, so whatever else was staged stays staged. */
function updateIndex(repository: Repository, changes: readonly RawChange[]): Promise<boolean> {
  const input = joinWithNul(changes.map(({ after, fromTop }) => `${after.mode} ${after.id}\t${fromTop}`));
  return eventually(
    async () => (await tryGit(repository, ['update-index', '-z', '--index-info'], { input })).exitCode === 0,
  );
}

/** Editors run git in the background, and hold its lock for a moment each time. */
async function eventually(attempt: () => Promise<boolean>): Promise<boolean> {
  for (let count = 0; count < INDEX_ATTEMPTS; count++) {
    if (await attempt()) return true;
    await pause(INDEX_PAUSE_MS);
  }
  return false;
}
