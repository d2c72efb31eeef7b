import type { BranchSwitch } from '../files/change.ts';
import { isInUse } from '../git/branch.ts';
import { findCommit, openRepository, readHead, unfinishedIn } from '../git/repository.ts';
import { git } from '../git/run.ts';
import type { Project } from '../project/project.ts';
import { branchMovedBy, type JournalRow } from '../store/changesets.ts';
import { commitsOfCall } from '../store/commits.ts';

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
  const holders = made.length > 0 ? await git(repository, ['for-each-ref', '--format=%(refname)', ...made]) : ref;
  // Its files go back with it only where they came with it.
  const isInPlace = isElsewhere ? !(await isInUse(repository, name)) : (await readHead(repository)).branch === name;
  const isUntouched =
    holders === ref && (await findCommit(repository, ref)) === last.to && !(await unfinishedIn(repository));
  return isInPlace && isUntouched
    ? { name, isElsewhere, from: last.to, to: first.from, reason: 'duckgate undo' }
    : undefined;
}
