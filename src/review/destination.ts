import { isInUse, localBranches, requireNoTwin } from '../git/branch.ts';
import { requireBranchName } from '../git/names.ts';
import { SHARED_REFS } from '../git/private/real-repository.ts';
import { findCommit, type Head, isAncestor, type Repository, readHead } from '../git/repository.ts';
import { git as runGit } from '../git/run.ts';
import { draftProblems } from '../messages/git-drafts.ts';
import { taskOfCommit } from '../store/commits.ts';
import { agentsBranch, draftGit, holdsMerge } from '../store/draft-git.ts';
import type { StoreReader } from '../store/store.ts';

/** Says where a draft's commits go. A real branch only ever moves forward. */
export interface Destination {
  /** Says where the person is. */
  readonly head: Head;
  readonly branch: string;
  /** Says where the branch stands, if it exists. */
  readonly tip?: string;
  /** Lists the real commits that the new ones build on. */
  readonly bases: readonly string[];
  /** Names the branch that the agent rewrote, so that its commits go to a new one. */
  readonly rewrites?: string;
}

/** Returns `name`, or the first like it that no branch has. */
export async function freeBranchName(repository: Repository, name: string): Promise<string> {
  const taken = await localBranches(repository);
  let free = name;
  for (let count = 2; taken.includes(free); count++) free = `${name}-${count}`;
  return free;
}

/** Works out where the commits go: to the branch that is `asked` for, or else to the one that the agent is on. */
export async function destinationOf(
  repository: Repository,
  store: StoreReader,
  draft: string,
  asked?: string,
): Promise<Destination> {
  const git = draftGit(store, draft);
  const [head, own] = [await readHead(repository), agentsBranch(git)];
  const branch = asked ?? own ?? head.branch;
  if (!branch) throw draftProblems.needsNewBranch(undefined);
  const isCurrent = branch === head.branch;
  if (!isCurrent) await Promise.all([requireBranchName(repository, branch), requireNoTwin(repository, branch)]);
  const tip = isCurrent ? head.commit : await findCommit(repository, `refs/heads/${branch}`);
  const isOthers = tip && branch !== own && taskOfCommit(store, tip) !== draft;
  if (!isCurrent && isOthers) throw draftProblems.branchExists(branch);
  if (!isCurrent && tip && (await isInUse(repository, branch))) throw draftProblems.branchInUse(branch);
  if (!git.head) return { head, branch, tip, bases: [tip ?? head.commit ?? []].flat() };

  const { bases } = git;
  const buildsOn = async (commit: string) =>
    (await Promise.all(bases.map((base) => isAncestor(repository, commit, base)))).includes(true);
  const start = git.starts[`refs/heads/${branch}`];
  const [base = ''] = bases;
  const isBehind = tip && bases.length === 1 && (base === start || (await isAncestor(repository, base, tip)));
  // The branch may have moved, on or back. A straight series goes on top of it, where the files follow.
  const isRewrite =
    tip && !(await buildsOn(tip)) && (start === undefined ? branch === own || !isBehind : !(await buildsOn(start)));
  if (tip && isCurrent && isBehind && !isRewrite && !holdsMerge(store, draft))
    return { head, branch, tip, bases: [tip] };

  for (const each of bases.filter((id) => id !== head.commit)) {
    const holders = await runGit(repository, ['for-each-ref', '--count=1', `--contains=${each}`, ...SHARED_REFS]);
    if (holders === '') throw draftProblems.baseDropped(each.slice(0, 10));
  }
  if (isRewrite)
    return { head, bases, branch: await freeBranchName(repository, `${branch}-rewritten`), rewrites: branch };
  if (tip && !(await buildsOn(tip))) throw draftProblems.branchMovedOn(branch);
  return { head, branch, tip, bases };
}
