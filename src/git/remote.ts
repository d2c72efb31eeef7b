import { gitProblems } from '../messages/git-problems.ts';
import { findCommit, type Repository, sectionNames } from './repository.ts';
import { git, gitLookup } from './run.ts';

function remoteNames({ config }: Repository): string[] {
  return sectionNames(config, 'remote').filter((name) => config.has(`remote.${name}.url`) && !name.startsWith('-'));
}

/** Names the remote that plain `git push` would use on `branch`. */
export function usualRemote(repository: Repository, branch: string | undefined): string | undefined {
  const names = remoteNames(repository);
  const keys = [`branch.${branch}.pushremote`, 'remote.pushdefault', `branch.${branch}.remote`];
  const preferred = [...keys.map((key) => repository.config.get(key)), 'origin'];
  return preferred.find((name) => name && names.includes(name)) ?? (names.length === 1 ? names[0] : undefined);
}

/** Picks a remote that the person configured, as an address of the agent's choosing could be anyone's. */
export function requireRemote(repository: Repository, branch: string | undefined, asked?: string): string {
  const names = remoteNames(repository);
  const name = asked ?? usualRemote(repository, branch);
  if (name === undefined || !names.includes(name)) throw gitProblems.unknownRemote(asked, names);
  return name;
}

/** Lists a remote's addresses. They may hold a password: show them only through `withoutCredentials`. */
export async function remoteUrls(repository: Repository, remote: string, use: 'push' | 'fetch'): Promise<string[]> {
  const flags = use === 'push' ? ['--push', '--all'] : [];
  return (await git(repository, ['remote', 'get-url', ...flags, '--', remote])).split('\n');
}

/** Names the remote's default branch as last fetched. A repository that was not cloned often does not know it. */
export async function knownDefaultBranch(repository: Repository, remote: string | undefined) {
  if (remote === undefined) return undefined;
  const folder = `refs/remotes/${remote}/`;
  const ref = await gitLookup(repository, ['symbolic-ref', '--quiet', `${folder}HEAD`]);
  return ref?.startsWith(folder) ? ref.slice(folder.length) : undefined;
}

/**
 * Tests whether the local records say that the remote lacks the branch as it is here. A single-branch clone keeps no
 * record of other branches, so it cannot say.
 */
export async function isKnownToLag(repository: Repository, remote: string, branch: string): Promise<boolean> {
  const [local, tracked] = await Promise.all([
    findCommit(repository, `refs/heads/${branch}`),
    findCommit(repository, `refs/remotes/${remote}/${branch}`),
  ]);
  const tracksAll = repository.config.get(`remote.${remote}.fetch`) === `+refs/heads/*:refs/remotes/${remote}/*`;
  return tracksAll && tracked !== local;
}
