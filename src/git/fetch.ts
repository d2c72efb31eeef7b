import { gitProblems } from '../messages/git-problems.ts';
import type { Repository } from './repository.ts';
import { git, gitLookup, tryGit } from './run.ts';

/** Lists each branch of the remote as last fetched, such as `origin/main`, with its commit. */
async function remoteBranches(repository: Repository, remote: string): Promise<Map<string, string>> {
  const format = '--format=%(if)%(symref)%(then)%(else)%(refname:lstrip=2) %(objectname)%(end)';
  const output = await git(repository, ['for-each-ref', '--sort=-committerdate', format, `refs/remotes/${remote}/`]);
  return new Map([...output.matchAll(/^(\S+) (\S+)$/gm)].map(([, name = '', commit = '']) => [name, commit]));
}

/** Updates the record of the remote's branches, and no other ref, whatever the configuration says. */
export async function fetchRemote(repository: Repository, remote: string, signal: AbortSignal) {
  const configured =
    (await gitLookup(repository, ['config', '--get-all', `remote.${remote}.fetch`]))?.split('\n') ?? [];
  // A single-branch clone stays one.
  const own = configured.filter((refspec) => refspec.includes(`:refs/remotes/${remote}/`));
  const refspecs = own.length > 0 ? own : [`+refs/heads/*:refs/remotes/${remote}/*`];
  const excluded = configured.filter((refspec) => refspec.startsWith('^'));
  const flags = ['--quiet', '--refmap=', '--no-tags', '--no-prune', '--no-recurse-submodules', '--no-write-fetch-head'];
  const before = await remoteBranches(repository, remote);
  const args = ['fetch', ...flags, '--', remote, ...refspecs, ...excluded];
  const { exitCode, stderr } = await tryGit(repository, args, { network: true, signal });
  if (exitCode !== 0) throw gitProblems.fetchFailed(remote, stderr);
  const after = await remoteBranches(repository, remote);
  const all = [...after.keys()];
  return { all, moved: all.filter((name) => after.get(name) !== before.get(name)) };
}
