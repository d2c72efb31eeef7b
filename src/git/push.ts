import { gitProblems } from '../messages/git-problems.ts';
import type { Performing } from './hooks.ts';
import { type Commit, listCommits } from './log.ts';
import { remoteUrls } from './remote.ts';
import { filtersOf, findCommit, projectPath, type Repository } from './repository.ts';
import { git, tryGit, withoutCredentials } from './run.ts';

export interface PushPlan {
  readonly remote: string;
  /** Lists the remote's addresses, without passwords. */
  readonly urls: readonly string[];
  readonly branch: string;
  readonly commit: string;
  readonly isNewBranch: boolean;
  /** Lists those that the remote is not known to have, newest first. `count` is exact even if the list is cut. */
  readonly commits: readonly Commit[];
  readonly count: number;
  /** Lists files that Git LFS uploads from its pre-push hook. Without hooks, the remote would get bare pointers. */
  readonly lfsFiles: readonly string[];
}

const MOST_COMMITS_LISTED = 1_000;

/** Works out what a push of the branch would send, or of one that builds on `tips`. It does not contact the remote. */
export async function planPush(
  repository: Repository,
  remote: string,
  branch: string,
  tips?: readonly string[],
): Promise<PushPlan> {
  const commit = tips ? (tips[0] ?? '') : await findCommit(repository, `refs/heads/${branch}`);
  if (commit === undefined) throw gitProblems.noCommitYet();
  const outgoing = [...(tips ?? [commit]), '--not', `--remotes=${remote}`, '--'];
  const [urls, tracked, commits, count] = await Promise.all([
    remoteUrls(repository, remote, 'push'),
    findCommit(repository, `refs/remotes/${remote}/${branch}`),
    listCommits(repository, [`--max-count=${MOST_COMMITS_LISTED}`, ...outgoing]),
    git(repository, ['rev-list', '--count', ...outgoing]),
  ]);
  const written = commits.flatMap(({ changes }) => changes).filter(({ letter }) => letter !== 'D');
  const paths = new Set(written.flatMap(({ fromTop }) => projectPath(repository, fromTop) ?? []));
  const filters = await filtersOf(repository, [...paths]);
  return {
    remote,
    urls: urls.map(withoutCredentials),
    branch,
    commit,
    isNewBranch: tracked === undefined,
    commits,
    count: Number(count),
    lfsFiles: [...filters.keys()].filter((path) => filters.get(path) === 'lfs'),
  };
}

/** Asks the remote itself for its default branch: the local record of it may be missing or old. */
export async function liveDefaultBranches(repository: Repository, plan: PushPlan, signal?: AbortSignal) {
  const pushUrls = await remoteUrls(repository, plan.remote, 'push');
  if (pushUrls.map(withoutCredentials).join('\n') !== plan.urls.join('\n')) throw gitProblems.stale();
  const [fetchUrl] = await remoteUrls(repository, plan.remote, 'fetch');
  const branches: string[] = [];
  for (const url of pushUrls) {
    // By name where possible: the remote's own settings then apply, and no password shows in the process list.
    const args = ['ls-remote', '--symref', '--', url === fetchUrl ? plan.remote : url, 'HEAD'];
    const { exitCode, stdout, stderr } = await tryGit(repository, args, { network: true, signal });
    if (exitCode !== 0) throw gitProblems.remoteFailed(plan.remote, stderr);
    const branch = /^ref: refs\/heads\/(.+)\tHEAD$/m.exec(stdout.toString())?.[1];
    if (branch) branches.push(branch);
  }
  return branches;
}

/** Sends the previewed commit, and none made since. Returns whether the remote lacked it. */
export async function push(repository: Repository, plan: PushPlan, performing: Performing): Promise<boolean> {
  const { remote, branch, commit } = plan;
  const flags = ['--porcelain', '--no-follow-tags', '--recurse-submodules=no'];
  const args = ['push', ...flags, '--', remote, `${commit}:refs/heads/${branch}`];
  const options = { ...performing, network: true, settings: [`remote.${remote}.mirror=false`] };
  const { exitCode, stdout, stderr } = await tryGit(repository, args, options);
  const report = withoutCredentials(stdout.toString());
  if (/^!\t.*\[rejected\] \((fetch first|non-fast-forward)\)/m.test(report)) throw gitProblems.behind(remote, branch);
  if (exitCode !== 0) throw gitProblems.remoteFailed(remote, `${stderr}\n${/^!\t.*\t(.*)/m.exec(report)?.[1] ?? ''}`);

  // This tells the person's own `git pull` and `git status` where the branch went. The push stands either way.
  if (!repository.config.has(`branch.${branch}.remote`)) {
    await tryGit(repository, ['config', `branch.${branch}.remote`, remote]);
    await tryGit(repository, ['config', `branch.${branch}.merge`, `refs/heads/${branch}`]);
  }
  return /^[ *]\t/m.test(report);
}
