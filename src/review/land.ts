import { fileKeys, remember } from '../approvals/refusals.ts';
import { Problem } from '../base/problem.ts';
import type { Answer } from '../base/question.ts';
import { lines, someOf, type Text } from '../base/text.ts';
import { conflictIn } from '../draft/conflicts.ts';
import { mergeOnto } from '../draft/merge.ts';
import { outputCopies } from '../draft/whole.ts';
import { type BranchSwitch, type Changeset, changedFiles, changesForLog, type PathChange } from '../files/change.ts';
import { pairMoves } from '../files/moves.ts';
import { parentOf } from '../files/paths.ts';
import type { PrepareContext } from '../gate/action.ts';
import type { Step } from '../gate/tool.ts';
import * as say from '../messages/drafts.ts';
import { draftProblems } from '../messages/git-drafts.ts';
import { savedBeside } from '../messages/recovery.ts';
import { decide } from '../policy/decide.ts';
import type { AuthContext, Effect } from '../policy/effects.ts';
import { isProtected } from '../policy/protected.ts';
import { mayQuote } from '../policy/visibility.ts';
import { bookkeeping } from '../steps/bookkeeping.ts';
import { changesetEffects, outputsForLog } from '../steps/changeset.ts';
import { keepChanges } from '../store/changesets.ts';
import { type Author, type DraftEdit, draftEdits, draftOutputs, draftVersion, updateDraft } from '../store/drafts.ts';
import { draftMerge, saveDraftMerge } from '../store/git-state.ts';
import { forgetOlderLooks, type ReviewRow, reviewTerms, saveReviewOutcome } from '../store/reviews.ts';
import { type LandingCommit, makeDraftCommit, planLandingCommit } from './commit.ts';
import { type Division, divide } from './selection.ts';

interface Plan extends Division {
  /** `landing`, merged with the person's files as they are now. */
  readonly changes: Changeset;
  readonly copies: readonly PathChange[];
  readonly conflicts: readonly DraftEdit[];
  /** The paths that leave the draft, or are replaced in it. */
  readonly settled: readonly string[];
  readonly outputStays: boolean;
  readonly commit?: LandingCommit;
  readonly rememberFor: number;
}

/** A planner's draft holds the work of other roles, and each is judged by its own rules. */
interface Roles {
  /** Who is told how it ended. */
  readonly submitter: string;
  authOf(role: string): AuthContext;
}

const names = (edits: Changeset) => {
  const files = changedFiles(edits);
  return (files.length > 0 ? files : edits).map(({ path }) => path);
};

async function planLanding(review: ReviewRow, answer: Answer, context: PrepareContext, roles: Roles) {
  const { workspace, store, session, auth } = context;
  const { draft, serial } = review;
  const terms = reviewTerms(store, serial);
  const { version, message, branch } = terms;
  if (draftVersion(store, draft) !== version) throw new Problem('stale', say.changedAfterAnswer);
  const [edits, outputs] = [draftEdits(store, draft), draftOutputs(store, draft)];
  const division = divide(edits, terms, answer.parts);
  // On a branch, the person's files are not in the way.
  const merge =
    branch === undefined ? await mergeOnto(workspace, division.landing) : { edits: division.landing, conflicts: [] };
  const isWhole = division.left.length + division.dropped.length === 0;
  const held = draftMerge(store, draft);
  if (held && (!isWhole || message === undefined)) throw draftProblems.mergeLandsWhole(held.ref, draft);
  const copies = isWhole && branch === undefined ? outputCopies(workspace, merge.edits, outputs) : [];

  const authors = new Map<string, Author>([...outputs, ...edits].map((row) => [row.path, row]));
  const offered = edits.flatMap((edit) => (edit.offered ? edit.path : []));
  const effectsOf = (change: PathChange, isOutput: boolean): Effect[] => {
    const { role = session.role, byCommand, byMerge } = authors.get(change.path) ?? {};
    // Its commit exists already. The merge is judged with the draft's commit.
    if (held && byMerge && !isProtected(auth.protectedPlaces, 'write', change.path)) return [];
    const place = {
      real: change.path,
      label: change.path,
      isFolder: (change.after ?? change.before)?.type === 'folder',
    };
    const effects: Effect[] = isOutput
      ? [{ kind: 'output', place, byCommand }]
      : changesetEffects(workspace, merge.edits, { byCommand, offered, only: change as DraftEdit });
    if (role === session.role) return effects;
    const verdict = decide(roles.authOf(role), effects);
    if (verdict.verdict === 'deny') throw new Problem(verdict.code ?? 'not_allowed', verdict.reason);
    return [];
  };
  // As outside a draft, a file that may be written brings along the new folders on its way.
  const parents = new Set([...merge.edits, ...copies].map(({ path }) => parentOf(path)));
  const isOnTheWay = ({ path, before, after }: PathChange) => !before && after?.type === 'folder' && parents.has(path);
  const effects = [
    ...merge.edits.flatMap((edit) => (isOnTheWay(edit) ? [] : effectsOf(edit, false))),
    ...copies.flatMap((copy) => effectsOf(copy, true)),
  ];
  const commits = message !== undefined && merge.conflicts.length === 0;
  const commit = commits ? await planLandingCommit(context, review, terms, merge.edits) : undefined;
  // A branch takes only what git does, and the rest must not be lost.
  const untaken = branch === undefined ? [] : edits.filter(({ path }) => commit?.skipped.includes(path));
  const plan: Plan = {
    ...division,
    left: [...division.left, ...untaken],
    changes: pairMoves(merge.edits.map(({ path, before, after }) => ({ path, before, after }))),
    copies,
    conflicts: merge.conflicts,
    settled: [...edits, ...(isWhole ? outputs : [])].map(({ path }) => path),
    outputStays: !isWhole && outputs.length > 0,
    commit,
    rememberFor: auth.policy.settings.approval.remember_denials,
  };
  return { plan, effects: [...effects, ...(commit?.effects ?? [])], onBranch: branch !== undefined };
}

/** Carries out a yes. It is decided again like any change, and the recorded answer stands in for the question. */
export function landStep(
  review: ReviewRow,
  answer: Answer,
  roles: Roles,
  onLanded: (account: Text) => void,
): Step<Plan & { onBranch: boolean }> {
  const { draft, serial } = review;
  return {
    writes: true,
    async prepare(context) {
      const { plan, effects, onBranch } = await planLanding(review, answer, context, roles);
      const action = bookkeeping(plan.changes.length > 0 ? someOf(names(plan.changes)).en : `draft ${draft}`, {
        ...plan,
        onBranch,
      });
      return {
        ...action,
        effects: [...action.effects, ...effects],
        answeredBy: serial,
        logged: { draft, ...outputsForLog(plan.copies) },
      };
    },

    async perform({ plan, id }, context) {
      const { store, apply } = context;
      const { changes, copies, left, dropped, commit, onBranch } = plan;
      const isQuotable = (path: string) => mayQuote(roles.authOf(roles.submitter), path);
      if (plan.conflicts.length > 0) throw await conflictIn(store, draft, plan.conflicts, isQuotable);
      const complete = () => {
        updateDraft(store, draft, { settled: plan.settled, edits: left });
        saveDraftMerge(store, draft, undefined);
        if (onBranch) keepChanges(store, id, draft, 'branched', changes);
        const keys = fileKeys(changedFiles(dropped));
        remember(store, { id, task: draft, comment: answer.comment ?? null }, keys, plan.rememberFor);
        forgetOlderLooks(store, draft, left.length > 0 ? serial : serial + 1);
        // So that no other process lands it again, should this one die before it has said how it went.
        saveReviewOutcome(store, serial, { status: 'done', text: say.landedBeforeCrash });
      };

      const writesFiles = !onBranch && changes.length + copies.length > 0;
      let saved: string[] = [];
      const land = async (branch?: BranchSwitch, merged: readonly PathChange[] = []) => {
        if (writesFiles || branch)
          saved = await apply({ changes, copies: [...copies, ...merged], branch }, { complete });
        else await store.transactionWhenFree(complete, { durable: true });
      };
      const committed = commit?.toMake ? await makeDraftCommit(commit.toMake, id, context, land) : commit?.made;
      if (!commit?.toMake) await land();
      const text = lines(
        writesFiles && changes.length > 0 && say.landed(names(changes), id),
        copies.length > 0 && say.outputLanded,
        committed?.text,
        saved.length > 0 && savedBeside(saved),
        dropped.length > 0 && say.dropped(names(dropped)),
        left.length > 0 && say.left(names(left)),
        plan.outputStays && say.outputStays,
        !writesFiles && !committed && say.nothingApplied,
      );
      onLanded(text);
      return {
        text,
        logged: {
          draft,
          left: left.length,
          files: changedFiles(changes).length,
          ...changesForLog(changes),
          dropped: changedFiles(dropped).length || undefined,
          commit: committed?.commit,
          branch: committed?.branch,
          ...outputsForLog(copies),
        },
      };
    },
  };
}
