import type { Changeset } from '../files/change.ts';
import { gitProblems } from '../messages/git-problems.ts';
import { LIMITS } from '../messages/limits.ts';
import { changesetOf } from './blobs.ts';
import type { Performing } from './hooks.ts';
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
import { git, tryGit } from './run.ts';
import { uncommittedPaths } from './uncommitted.ts';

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

/** Works out what creating the branch `name`, or switching to it, would do. It changes nothing. */
export async function planBranch(repository: Repository, name: string, mayRead: PathTest): Promise<BranchPlan> {
  await requireBranchName(repository, name);
  requireNothingUnfinished(repository);
  const [head, branches] = await Promise.all([readHead(repository), localBranches(repository)]);
  if (!branches.includes(name)) {
    // Where the file system ignores case, `Main` would be `main` under another name.
    const folded = (branch: string) => branch.normalize().toLowerCase();
    const twin = branches.find((branch) => folded(branch) === folded(name));
    if (twin) throw gitProblems.twinBranch(name, twin);
    return { name, head, changes: [] };
  }
  const target = await findCommit(repository, `refs/heads/${name}`);
  if (!target) throw gitProblems.notACommit(name);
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
  const inTheWay = await uncommittedPaths(repository.root, paths);
  if (inTheWay.size > 0) throw gitProblems.switchWouldOverwrite(name, [...inTheWay]);

  return changesetOf(repository, raw);
}

export async function switchBranch(repository: Repository, plan: BranchPlan, performing: Performing): Promise<void> {
  await requireSameHead(repository, plan.head);
  if (plan.name === plan.head.branch) return;
  if ((await findCommit(repository, `refs/heads/${plan.name}`)) !== plan.target) throw gitProblems.stale();
  const how = plan.target ? ['--no-guess', '--no-overwrite-ignore'] : ['--no-track', '--create'];
  const { exitCode, stderr } = await tryGit(repository, ['switch', '--quiet', ...how, plan.name], performing);
  // A failing post-checkout hook sets the exit code although the switch has happened.
  if (exitCode !== 0 && (await readHead(repository)).branch !== plan.name) throw gitProblems.failed('switch', stderr);
}
