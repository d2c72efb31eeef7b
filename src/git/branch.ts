import { readdirSync, realpathSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { attempt } from '../base/problem.ts';
import type { Update } from '../files/change.ts';
import { gitProblems } from '../messages/git-problems.ts';
import { folded } from '../policy/patterns.ts';
import { type Checkout, checkOut, planCheckout } from './checkout.ts';
import { requireBranchName } from './names.ts';
import { treeOf } from './raw-diff.ts';
import {
  findCommit,
  type Head,
  type PathTest,
  type Repository,
  readHead,
  requireNothingUnfinished,
  requireSameHead,
} from './repository.ts';
import { git, tryGit } from './run.ts';
import { branchesHeldIn } from './standing.ts';

export interface BranchPlan extends Checkout {
  readonly name: string;
  readonly head: Head;
  /** Says where the branch stands, if it exists. */
  readonly target?: string;
}

export async function localBranches(repository: Repository): Promise<string[]> {
  const output = await git(repository, ['for-each-ref', '--format=%(refname:lstrip=2)', 'refs/heads/']);
  return output.split('\n').filter(Boolean);
}

/** Refuses a name that differs from a branch's only by case: on some file systems, `Main` would be `main`. */
export async function requireNoTwin(repository: Repository, name: string): Promise<void> {
  const branches = await localBranches(repository);
  const twin = !branches.includes(name) && branches.find((branch) => folded(branch) === folded(name));
  if (twin) throw gitProblems.twinBranch(name, twin);
}

/** Tests whether a worktree is on this branch, or another than the project's has left it for a rebase or a bisect. */
export async function isInUse(repository: Repository, name: string): Promise<boolean> {
  if (await git(repository, ['for-each-ref', '--format=%(worktreepath)', `refs/heads/${name}`])) return true;
  const common = realpathSync(resolve(repository.top, await git(repository, ['rev-parse', '--git-common-dir'])));
  const linked = (attempt(() => readdirSync(join(common, 'worktrees'))) ?? []).map((id) =>
    join(common, 'worktrees', id),
  );
  return [common, ...linked].some((gitDir) => gitDir !== repository.gitDir && branchesHeldIn(gitDir).includes(name));
}

/** Works out what creating the branch `name`, or switching to it, would do. It changes nothing. */
export async function planBranch(repository: Repository, name: string, mayTouch: PathTest): Promise<BranchPlan> {
  await requireBranchName(repository, name);
  await requireNothingUnfinished(repository);
  await requireNoTwin(repository, name);
  const [head, target] = await Promise.all([readHead(repository), findCommit(repository, `refs/heads/${name}`)]);
  if (!target) return { name, head, changes: [], leftAlone: [] };
  if (name !== head.branch && (await isInUse(repository, name)))
    throw gitProblems.failed('switch', `'${name}' is in use in another worktree`);
  const from = await treeOf(repository, head.commit);
  return { name, head, target, ...(await planCheckout(repository, { from, to: target }, { name, mayTouch })) };
}

/** Switches branch through the journal's `apply`, which writes the files and then moves `HEAD`, all or nothing. */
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
  const branch = { name, from: head.commit ?? '', to: target };
  const paths = plan.changes.map(({ path }) => path);
  return checkOut(repository, { name, tree: target, paths }, (copies) => apply({ changes: [], copies, branch }));
}

/** Runs `post-checkout`. As in git, the switch stands whatever this hook says. */
export async function runPostCheckout(repository: Repository, { name, head, target }: BranchPlan, signal: AbortSignal) {
  if (!head.commit || name === head.branch) return;
  const hook = ['hook', 'run', '--ignore-missing', 'post-checkout', '--', head.commit, target ?? head.commit, '1'];
  await tryGit(repository, hook, { hooks: true, signal });
}
