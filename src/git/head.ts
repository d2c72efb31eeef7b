import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { BranchSwitch } from '../files/change.ts';
import { gitProblems } from '../messages/git-problems.ts';
import { isInUse } from './branch.ts';
import { mergeUnderWay } from './merge.ts';
import { changesBetween, treeOf } from './raw-diff.ts';
import { findCommit, isAncestor, openRepository, type Repository, readHead } from './repository.ts';
import { git } from './run.ts';
import { changedInIndex, withStagedWork } from './staged-work.ts';
import { indexLines, removalLine, updateIndex } from './staging-area.ts';

// This file does git's half of an update, once the journal has written the files. Git writes its index, and then the
// one thing that completes it: `HEAD` for a switch, the branch for a commit, `MERGE_HEAD` for a conflicted merge.

const isSwitch = ({ reason, conflict }: BranchSwitch) => reason === undefined && conflict === undefined;

const treesOf = (repository: Repository, { from, to }: BranchSwitch) =>
  Promise.all([treeOf(repository, from || undefined), treeOf(repository, to || undefined)]);

/** Moves the index, and keeps what the person has staged. Repeating it changes nothing. */
async function moveIndex(repository: Repository, move: BranchSwitch): Promise<void> {
  const [from, to] = await treesOf(repository, move);
  if (isSwitch(move)) return void (await git(repository, ['read-tree', '-m', '-i', from, to]));
  const stages = move.conflict?.stages ?? [];
  const lines = [
    ...indexLines(await withStagedWork(repository, from, to)),
    ...stages.map((line) => removalLine(line.slice(line.indexOf('\t') + 1), to)),
    ...stages,
  ];
  if (!(await updateIndex(repository, lines))) throw gitProblems.busy();
}

/** Moves a branch. Naming the old value makes git refuse if someone else has moved it. */
export async function moveRef(repository: Repository, { name, from, to, reason = '' }: BranchSwitch): Promise<void> {
  const ref = `refs/heads/${name}`;
  await git(repository, ['update-ref', '-m', reason, ...(to ? [ref, to, from] : ['-d', ref, from])]);
}

/** Completes an update in git: it moves the index and then the ref, unless the person has moved on meanwhile. */
export async function moveHead(root: string, move: BranchSwitch): Promise<void> {
  const { name, from, reason, conflict, isElsewhere } = move;
  const repository = await openRepository(root);
  if (isElsewhere && (await isInUse(repository, name))) throw gitProblems.stale();
  if (isElsewhere) return moveRef(repository, move);
  const { branch = from, commit = '' } = await readHead(repository);
  // The person has committed or switched while the files were being written.
  if (commit !== from || (!isSwitch(move) && branch !== name)) throw gitProblems.stale();
  await moveIndex(repository, move);
  if (conflict) {
    await writeFile(join(repository.gitDir, 'MERGE_MSG'), `${conflict.message}\n`);
    await writeFile(join(repository.gitDir, 'MERGE_HEAD'), `${conflict.theirs}\n`);
  } else if (reason !== undefined) await moveRef(repository, move);
  // The entry uses git's own words, as `git switch -` reads them from the reflog.
  else
    await git(repository, [
      'symbolic-ref',
      '-m',
      `checkout: moving from ${branch} to ${name}`,
      'HEAD',
      `refs/heads/${name}`,
    ]);
}

async function isComplete(repository: Repository, move: BranchSwitch): Promise<boolean> {
  const { name, from, to, conflict } = move;
  if (conflict) return (await mergeUnderWay(repository)) === conflict.theirs;
  if (isSwitch(move)) return (await readHead(repository)).branch === name;
  const tip = (await findCommit(repository, `refs/heads/${name}`)) ?? '';
  // An undo moves the branch back, so `to` is an ancestor before it too.
  return tip !== from && (tip === to || (await isAncestor(repository, to, tip)));
}

/** Settles git after an update that was cut short. If that is not complete, the index is put back too. */
export async function settleHead(root: string, move: BranchSwitch): Promise<'moved' | 'stayed'> {
  const repository = await openRepository(root);
  if (await isComplete(repository, move)) return 'moved';
  // A commit that the person has made since is theirs, and so is its index.
  if (move.isElsewhere || ((await readHead(repository)).commit ?? '') !== move.from) return 'stayed';
  const [from, to] = await treesOf(repository, move);
  // This is asked first, as it needs no lock: a lock that made the update fail must not fail the roll-back too.
  const [staged, changes] = await Promise.all([changedInIndex(repository, from), changesBetween(repository, from, to)]);
  if (move.conflict) {
    // Nothing was staged when it began.
    if (await git(repository, ['ls-files', '--unmerged'])) await git(repository, ['read-tree', '--reset', from]);
  } else if (
    staged.some(({ fromTop, after }) =>
      changes.some((change) => change.fromTop === fromTop && change.after.id === after.id),
    )
  )
    await moveIndex(repository, { ...move, from: move.to, to: move.from });
  return 'stayed';
}
