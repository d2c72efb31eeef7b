import type { BranchSwitch } from '../files/change.ts';
import { isInUse } from '../git/branch.ts';
import { findCommit, openRepository, readHead, unfinishedIn } from '../git/repository.ts';
import { git } from '../git/run.ts';
import type { Project } from '../project/project.ts';
import { branchMovedBy, type JournalRow } from '../store/changesets.ts';
import { commitsOfCall, isGateCommit } from '../store/commits.ts';

/** Finds the move that takes back these landings' commits. There is none once they were pushed or built on. */
export async function moveBack(
  { root, store }: Project,
  rows: readonly JournalRow[],
): Promise<BranchSwitch | undefined> {
  const moves = rows.flatMap(({ serial }) => branchMovedBy(store, serial) ?? []);
  const [first, last] = [moves[0], moves.at(-1)];
  const isOneLine = moves.every(
    ({ name, from }, index) => name === first?.name && from === (moves[index - 1]?.to ?? from),
  );
  if (!first || !last || !isOneLine) return undefined;
  const { name, isElsewhere } = last;
  const repository = await openRepository(root);
  const ref = `refs/heads/${name}`;
  const made = rows.flatMap(({ id }) => commitsOfCall(store, id)).map((commit) => `--contains=${commit}`);
  // A landing may reuse commits that the gate made for another branch. Then only its own push holds it back.
  const reused = isGateCommit(store, last.to) ? [`--contains=${last.to}`, ref, `refs/remotes/*/${name}`] : [];
  const search = made.length > 0 ? made : reused;
  const holders = search.length > 0 ? await git(repository, ['for-each-ref', '--format=%(refname)', ...search]) : ref;
  // Its files go back with it only where they came with it.
  const isInPlace = isElsewhere ? !(await isInUse(repository, name)) : (await readHead(repository)).branch === name;
  const isUntouched =
    holders === ref && (await findCommit(repository, ref)) === last.to && !(await unfinishedIn(repository));
  return isInPlace && isUntouched
    ? { name, isElsewhere, from: last.to, to: first.from, reason: 'duckgate undo' }
    : undefined;
}
