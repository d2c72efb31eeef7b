import type { BranchSwitch } from '../files/change.ts';
import { gitProblems } from '../messages/git-problems.ts';
import { changesBetween } from './raw-diff.ts';
import { isAncestor, openRepository, type Repository, readHead } from './repository.ts';
import { git } from './run.ts';
import { indexLines, updateIndex } from './staging-area.ts';

// Git's half of an update. The journal has written the files by now, so git writes only its index and then one ref.

/** What the person has staged on other paths stays. Repeating it changes nothing. */
async function moveIndex(repository: Repository, from: string, to: string, isSwitch: boolean): Promise<void> {
  if (isSwitch) return void (await git(repository, ['read-tree', '-m', '-i', from, to]));
  // A commit takes the place of what was staged on its own paths.
  const lines = indexLines(await changesBetween(repository, from, to));
  if (!(await updateIndex(repository, lines))) throw gitProblems.busy();
}

export async function moveHead(root: string, { name, from, to, reason }: BranchSwitch): Promise<void> {
  const repository = await openRepository(root);
  const { branch = from, commit } = await readHead(repository);
  // The person has committed or switched while the files were being written.
  if ((commit ?? from) !== from || (reason !== undefined && branch !== name)) throw gitProblems.stale();
  await moveIndex(repository, from, to, reason === undefined);
  const ref = `refs/heads/${name}`;
  if (reason !== undefined) await git(repository, ['update-ref', '-m', reason, ref, to, commit ?? '']);
  // In git's own words, as `git switch -` reads them from the reflog.
  else await git(repository, ['symbolic-ref', '-m', `checkout: moving from ${branch} to ${name}`, 'HEAD', ref]);
}

/** After an update that was cut short. If the ref has not moved, the index is put back too. */
export async function settleHead(root: string, { name, from, to, reason }: BranchSwitch): Promise<'moved' | 'stayed'> {
  const repository = await openRepository(root);
  const head = await readHead(repository);
  if (reason === undefined ? head.branch === name : await isAncestor(repository, to, `refs/heads/${name}`))
    return 'moved';
  // Asked first, as it needs no lock: a lock that made the update fail must not make the roll-back fail too.
  const stagedAgainst = async (tree: string) =>
    new Set((await git(repository, ['diff-index', '--cached', '--name-only', '-z', tree, '--'])).split('\0'));
  const [offOld, offNew] = await Promise.all([stagedAgainst(from), stagedAgainst(to)]);
  const indexMoved = [...offOld].some((path) => !offNew.has(path));
  // A commit that the person has made since is theirs, and so is its index.
  if (indexMoved && (head.commit ?? from) === from) await moveIndex(repository, to, from, reason === undefined);
  return 'stayed';
}
