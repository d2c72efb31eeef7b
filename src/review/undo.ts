import type { Text } from '../base/text.ts';
import { moveAgent } from '../draft/records.ts';
import type { Changeset } from '../files/change.ts';
import { takesBackCommits } from '../messages/git-drafts.ts';
import type { Project } from '../project/project.ts';
import { leftovers } from '../records/leftovers.ts';
import { draftGit } from '../store/draft-git.ts';
import { draftEdits, holdsWork } from '../store/drafts.ts';
import { planUndo, type UndoPlan, type UndoTarget, undo } from '../workspace/undo.ts';
import { discardToUndo, undoDiscard } from './discard.ts';

/** Holds an undo as the page and the terminal show it, before the person agrees. */
export interface OfferedUndo {
  /** Lists the calls that it takes back, and their changesets. */
  readonly ids: readonly string[];
  readonly serials: readonly number[];
  readonly changes: Changeset;
  /** Lists the files that it leaves, as they were changed since. */
  readonly skipped: readonly string[];
  /** Says what it takes back besides files. */
  readonly commits?: Text;
  /** Says what it will not take back. */
  readonly stays: readonly Text[];
  /** Is set if it undoes a discard. The changes then go back into this draft. */
  readonly draft?: string;
  /** Returns the names of any saves of the person's that had to be set aside. */
  carryOut(): Promise<string[]>;
}

/** Returns an agent to where the person is, if its branch's commits were taken back and it has done nothing more. */
async function leaveUndoneBranch({ store }: Project, { branch, task }: UndoPlan): Promise<void> {
  const isOnIt = () => task && branch && draftGit(store, task).head?.commit === branch.from && !holdsWork(store, task);
  if (isOnIt()) await store.transactionWhenFree(() => isOnIt() && moveAgent(store, task ?? ''));
}

/** Plans the undo of a change to the project, or of a discard. It changes nothing. */
export async function offerUndo(project: Project, target: UndoTarget, skipChanged?: boolean): Promise<OfferedUndo> {
  const discard = target.task === undefined ? discardToUndo(project.store, target.id) : undefined;
  if (discard) {
    const { id, draft, bin } = discard;
    const carryOut = () => undoDiscard(project, discard).then(() => []);
    return { ids: [id], serials: [], changes: draftEdits(project.store, bin), skipped: [], stays: [], draft, carryOut };
  }
  const plan = await planUndo(project, target, { skipChanged });
  return {
    ids: [...new Set(plan.rows.map(({ id }) => id))],
    serials: plan.rows.map(({ serial }) => serial),
    changes: plan.changes,
    skipped: plan.skipped,
    commits: plan.branch && takesBackCommits(plan.branch.name, plan.branch.to),
    stays: await leftovers(project, target, plan),
    carryOut: () => undo(project, plan).then((saved) => leaveUndoneBranch(project, plan).then(() => saved)),
  };
}
