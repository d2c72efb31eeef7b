import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { BranchSwitch } from '../files/change.ts';
import { gitProblems } from '../messages/git-problems.ts';
import { mergeUnderWay } from './merge.ts';
import { changesBetween } from './raw-diff.ts';
import { isAncestor, openRepository, type Repository, readHead } from './repository.ts';
import { git } from './run.ts';
import { indexLines, removalLine, updateIndex } from './staging-area.ts';

// Git's half of an update. The journal has written the files by now, so git writes only its index, and then the one
// thing that completes it: `HEAD` for a switch, the branch for a commit, `MERGE_HEAD` for a merge with conflicts.

const isSwitch = ({ reason, conflict }: BranchSwitch) => reason === undefined && conflict === undefined;

/** What the person has staged on other paths stays. Repeating it changes nothing. */
async function moveIndex(repository: Repository, move: BranchSwitch): Promise<void> {
  const { from, to, conflict } = move;
  if (isSwitch(move)) return void (await git(repository, ['read-tree', '-m', '-i', from, to]));
  const stages = conflict?.stages ?? [];
  const lines = [
    ...indexLines(await changesBetween(repository, from, to)),
    ...stages.map((line) => removalLine(line.slice(line.indexOf('\t') + 1), to)),
    ...stages,
  ];
  if (!(await updateIndex(repository, lines))) throw gitProblems.busy();
}

export async function moveHead(root: string, move: BranchSwitch): Promise<void> {
  const { name, from, to, reason, conflict } = move;
  const repository = await openRepository(root);
  const { branch = from, commit } = await readHead(repository);
  // The person has committed or switched while the files were being written.
  if ((commit ?? from) !== from || (!isSwitch(move) && branch !== name)) throw gitProblems.stale();
  await moveIndex(repository, move);
  const ref = `refs/heads/${name}`;
  if (conflict) {
    await writeFile(join(repository.gitDir, 'MERGE_MSG'), `${conflict.message}\n`);
    await writeFile(join(repository.gitDir, 'MERGE_HEAD'), `${conflict.theirs}\n`);
  } else if (reason !== undefined) await git(repository, ['update-ref', '-m', reason, ref, to, commit ?? '']);
  // In git's own words, as `git switch -` reads them from the reflog.
  else await git(repository, ['symbolic-ref', '-m', `checkout: moving from ${branch} to ${name}`, 'HEAD', ref]);
}

async function isComplete(repository: Repository, move: BranchSwitch): Promise<boolean> {
  if (move.conflict) return (await mergeUnderWay(repository)) === move.conflict.theirs;
  if (isSwitch(move)) return (await readHead(repository)).branch === move.name;
  return isAncestor(repository, move.to, `refs/heads/${move.name}`);
}

/** After an update that was cut short. If it is not complete, the index is put back too. */
export async function settleHead(root: string, move: BranchSwitch): Promise<'moved' | 'stayed'> {
  const { from, to, conflict } = move;
  const repository = await openRepository(root);
  if (await isComplete(repository, move)) return 'moved';
  // A commit that the person has made since is theirs, and so is its index.
  if (((await readHead(repository)).commit ?? from) !== from) return 'stayed';
  // Asked first, as it needs no lock: a lock that made the update fail must not make the roll-back fail too.
  const stagedAgainst = async (tree: string) =>
    new Set((await git(repository, ['diff-index', '--cached', '--name-only', '-z', tree, '--'])).split('\0'));
  const [offOld, offNew] = await Promise.all([stagedAgainst(from), stagedAgainst(to)]);
  if (conflict) {
    // Nothing was staged when it began.
    if (await git(repository, ['ls-files', '--unmerged'])) await git(repository, ['read-tree', '--reset', from]);
  } else if ([...offOld].some((path) => !offNew.has(path)))
    await moveIndex(repository, { ...move, from: to, to: from });
  return 'stayed';
}
