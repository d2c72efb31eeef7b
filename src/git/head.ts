import type { BranchSwitch } from '../files/change.ts';
import { gitProblems } from '../messages/git-problems.ts';
import { openRepository, type Repository, readHead } from './repository.ts';
import { git } from './run.ts';

// Git's half of a branch switch. The journal has written the files by now, so git writes only its index and `HEAD`.

/** What the person has staged on other paths stays. Repeating it changes nothing. */
const moveIndex = (repository: Repository, from: string, to: string) =>
  git(repository, ['read-tree', '-m', '-i', from, to]);

export async function moveHead(root: string, { name, from, to }: BranchSwitch): Promise<void> {
  const repository = await openRepository(root);
  const { branch = from, commit = from } = await readHead(repository);
  // The person has committed or switched while the files were being written.
  if (commit !== from) throw gitProblems.stale();
  await moveIndex(repository, from, to);
  // In git's own words, as `git switch -` reads them from the reflog.
  await git(repository, [
    'symbolic-ref',
    '-m',
    `checkout: moving from ${branch} to ${name}`,
    'HEAD',
    `refs/heads/${name}`,
  ]);
}

/** After a switch that was cut short. If `HEAD` has not moved, the index is put back too. */
export async function settleHead(root: string, { name, from, to }: BranchSwitch): Promise<'moved' | 'stayed'> {
  const repository = await openRepository(root);
  const head = await readHead(repository);
  if (head.branch === name) return 'moved';
  // Asked first, as it needs no lock: a lock that made the switch fail must not make the roll-back fail too.
  const stagedAgainst = async (tree: string) =>
    new Set((await git(repository, ['diff-index', '--cached', '--name-only', '-z', tree, '--'])).split('\0'));
  const [offOld, offNew] = await Promise.all([stagedAgainst(from), stagedAgainst(to)]);
  const indexMoved = [...offOld].some((path) => !offNew.has(path));
  // A commit that the person has made since is theirs, and so is its index.
  if (indexMoved && (head.commit ?? from) === from) await moveIndex(repository, to, from);
  return 'stayed';
}
