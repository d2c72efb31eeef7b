import { fileKeys, remember } from '../approvals/refusals.ts';
import { Problem } from '../base/problem.ts';
import type { Answer } from '../base/question.ts';
import { lines, someOf, type Text } from '../base/text.ts';
import { conflictIn, requireResolved } from '../draft/conflicts.ts';
import { type Conflict, mergeOnto } from '../draft/merge.ts';
import {
  type BranchSwitch,
  type Changeset,
  changedFiles,
  changesForLog,
  type PathChange,
  plainChange,
} from '../files/change.ts';
import { pairMoves } from '../files/moves.ts';
import { parentOf } from '../files/paths.ts';
import type { PrepareContext } from '../gate/action.ts';
import type { Step } from '../gate/tool.ts';
import * as say from '../messages/drafts.ts';
import { draftProblems } from '../messages/git-drafts.ts';
import { savedBeside } from '../messages/recovery.ts';
import { isProtected } from '../policy/protected.ts';
import type { Project } from '../project/project.ts';
import { bookkeeping } from '../steps/bookkeeping.ts';
import { changesetEffects } from '../steps/changeset.ts';
import { deleteAccess } from '../store/access.ts';
import { keepChanges } from '../store/changesets.ts';
import { draftEdits, draftPaths, draftVersion, saveDraftNotes, updateDraft } from '../store/drafts.ts';
import { draftMerge, saveDraftMerge } from '../store/git-state.ts';
import { forgetOlderLooks, type ReviewRow, reviewTerms, saveReviewOutcome } from '../store/reviews.ts';
import type { Store } from '../store/store.ts';
import { clearTaskFiles } from '../store/task-files.ts';
import { findTask } from '../store/tasks.ts';
import { installsFor } from '../workspace/installs.ts';
import { keepDrops } from './choices.ts';
import { type LandingCommit, makeDraftCommit, planLandingCommit } from './commit.ts';
import { forgetShown } from './ground.ts';
import { type Division, divide } from './selection.ts';

interface Plan extends Division {
  /** `landing`, merged with the person's files as they are now. */
  readonly changes: Changeset;
  readonly conflicts: readonly Conflict[];
  /** The paths that leave the draft, or are replaced in it. */
  readonly settled: readonly string[];
  readonly commit?: LandingCommit;
  readonly onBranch: boolean;
  readonly installs: readonly string[];
  readonly rememberFor: number;
}

/** What a landing tells, in both languages, and the installs that the person's dependencies need after it. */
export interface Landed {
  readonly text: Text;
  readonly installs: readonly string[];
}

const names = (edits: Changeset) => {
  const files = changedFiles(edits);
  return (files.length > 0 ? files : edits).map(({ path }) => path);
};

async function planLanding(review: ReviewRow, answer: Answer, context: PrepareContext) {
  const { workspace, store, auth } = context;
  const { draft, serial } = review;
  const terms = reviewTerms(store, serial);
  const { version, message, branch } = terms;
  if (draftVersion(store, draft) !== version) throw new Problem('stale', say.changedAfterAnswer);
  const edits = draftEdits(store, draft);
  const division = divide(edits, terms, answer.parts);
  requireResolved(division.landing);
  // On a branch, the person's files are not in the way.
  const onBranch = branch !== undefined;
  const merge = onBranch
    ? { edits: division.landing, conflicts: [] }
    : await mergeOnto(workspace.beneath, division.landing);
  const isWhole = division.left.length + division.dropped.length === 0;
  const held = draftMerge(store, draft);
  if (held && (!isWhole || message === undefined)) throw draftProblems.mergeLandsWhole(held.ref, draft);

  // As outside a draft, a file that may be written brings along the new folders on its way.
  const parents = new Set(merge.edits.map(({ path }) => parentOf(path)));
  const effects = merge.edits.flatMap((edit) => {
    const { path, before, after, role, byMerge } = edit;
    if (!before && after?.type === 'folder' && parents.has(path)) return [];
    // Its commit exists already. The merge is judged with the draft's commit.
    if (held && byMerge && !isProtected(auth.protectedPlaces, 'write', path)) return [];
    const options = { marks: new Map([[path, edit]]), among: merge.edits };
    return changesetEffects(workspace, [edit], options).map((effect) => ({ ...effect, role }));
  });
  const commits = message !== undefined && merge.conflicts.length === 0;
  const commit = commits ? await planLandingCommit(context, review, terms, merge.edits) : undefined;
  // A branch takes only what git does, and the rest must not be lost.
  const untaken = branch === undefined ? [] : edits.filter(({ path }) => commit?.skipped.includes(path));
  const left = [...division.left, ...untaken];
  const changes = pairMoves(merge.edits.map(plainChange));
  const plan: Plan = {
    ...{ ...division, left, changes, commit, onBranch },
    conflicts: merge.conflicts,
    settled: left.length > 0 ? edits.map(({ path }) => path) : draftPaths(store, draft),
    installs: onBranch ? [] : installsFor(workspace.tree.root, changes),
    rememberFor: auth.policy.settings.approval.remember_denials,
  };
  return { plan, effects: [...effects, ...(commit?.effects ?? [])] };
}

/** The work is done. What comes next in an implicit task is other work, with a budget and access of its own. */
function startAfresh(store: Store, draft: string): void {
  saveDraftNotes(store, draft, {});
  if (findTask(store, draft)?.sender !== null) return;
  deleteAccess(store, draft);
  clearTaskFiles(store, draft);
}

/** Carries out a yes. It is decided again like any change, and the recorded answer stands in for the question. */
export function landStep(
  project: Project,
  review: ReviewRow,
  answer: Answer,
  onLanded: (landed: Landed) => void,
): Step<Plan> {
  const { draft, serial } = review;
  return {
    writes: true,
    async prepare(context) {
      const { plan, effects } = await planLanding(review, answer, context);
      const action = bookkeeping(plan.changes.length > 0 ? someOf(names(plan.changes)).en : `draft ${draft}`, plan);
      return { ...action, effects: [...action.effects, ...effects], answeredBy: serial, logged: { draft } };
    },

    async perform({ plan, id }, context) {
      const { store, apply, mayQuote } = context;
      const { changes, left, dropped, commit, onBranch, installs } = plan;
      if (plan.conflicts.length > 0) {
        // First, so that what was dropped is not among what the agent is given to resolve.
        await keepDrops(project, review);
        throw await conflictIn(project, draft, plan.conflicts, mayQuote);
      }
      const complete = () => {
        updateDraft(store, draft, { settled: plan.settled, edits: left });
        saveDraftMerge(store, draft, undefined);
        if (onBranch) keepChanges(store, id, draft, 'branched', changes);
        const keys = fileKeys(changedFiles(dropped));
        remember(store, { id, task: draft, comment: answer.comment ?? null }, keys, plan.rememberFor);
        forgetOlderLooks(store, draft, left.length > 0 ? serial : serial + 1);
        forgetShown(store, draft, [...plan.landing, ...dropped]);
        if (left.length === 0) startAfresh(store, draft);
        // So that no other process lands it again, should this one die before it has said how it went.
        saveReviewOutcome(store, serial, {
          status: 'done',
          text: lines(say.landedBeforeCrash, installs.length > 0 && say.installYourself(installs)),
        });
      };

      const writesFiles = !onBranch && changes.length > 0;
      let saved: string[] = [];
      const land = async (branch?: BranchSwitch, copies: readonly PathChange[] = []) => {
        if (writesFiles || branch) saved = await apply({ changes, copies, branch }, { complete });
        else await store.transactionWhenFree(complete, { durable: true });
      };
      const committed = commit?.toMake ? await makeDraftCommit(commit.toMake, id, context, land) : commit?.made;
      if (!commit?.toMake) await land();
      const text = lines(
        writesFiles && say.landed(names(changes), id),
        committed?.text,
        saved.length > 0 && savedBeside(saved),
        dropped.length > 0 && say.dropped(names(dropped)),
        left.length > 0 && say.left(names(left)),
        !writesFiles && !committed && say.nothingApplied,
      );
      onLanded({ text, installs });
      return {
        text,
        logged: {
          draft,
          left: left.length,
          files: changedFiles(changes).length,
          ...changesForLog(changes),
          dropped: changedFiles(dropped).length || undefined,
          dropped_paths: changesForLog(dropped).changed,
          left_paths: changesForLog(left).changed,
          commit: committed?.commit,
          branch: committed?.branch,
        },
      };
    },
  };
}
