import { fileKeys, remember } from '../approvals/refusals.ts';
import { Problem } from '../base/problem.ts';
import type { Answer } from '../base/question.ts';
import { lines, someOf, type Text } from '../base/text.ts';
import { conflictIn, requireResolved } from '../draft/conflicts.ts';
import { type Conflict, mergeOnto } from '../draft/merge.ts';
import { moveAgent, takeOut } from '../draft/records.ts';
import { byPath, type Changeset, changedFiles, changesForLog, plainChange } from '../files/change.ts';
import { pairMoves } from '../files/moves.ts';
import { parentOf } from '../files/paths.ts';
import type { PrepareContext } from '../gate/action.ts';
import type { Step } from '../gate/tool.ts';
import { hasConflictMarkers } from '../git/merge.ts';
import { notPushedYet, partNotPushed } from '../messages/git-drafts.ts';
import { gitProblems } from '../messages/git-problems.ts';
import { savedBeside } from '../messages/recovery.ts';
import * as say from '../messages/reviews.ts';
import type { Project } from '../project/project.ts';
import { bookkeeping } from '../steps/bookkeeping.ts';
import { changesetEffects, pathsOf } from '../steps/changeset.ts';
import { deleteAccess } from '../store/access.ts';
import { keepChanges } from '../store/changesets.ts';
import { draftGit } from '../store/draft-git.ts';
import {
  type DraftEdit,
  draftEdits,
  draftNotes,
  draftPaths,
  draftVersion,
  pin,
  saveDraftNotes,
  updateDraft,
} from '../store/drafts.ts';
import { requestRow } from '../store/requests.ts';
import { forgetOlderLooks, type ReviewRow, reviewTerms, saveReviewOutcome } from '../store/reviews.ts';
import type { Store } from '../store/store.ts';
import { clearTaskFiles } from '../store/task-files.ts';
import { findTask } from '../store/tasks.ts';
import { installsFor } from '../workspace/installs.ts';
import { keepDrops } from './choices.ts';
import { makeCommits, planLandingCommits } from './commit.ts';
import type { CommitPlan } from './commit-plan.ts';
import { forgetShown } from './ground.ts';
import { type Division, divide } from './selection.ts';

interface Plan extends Division {
  /** Holds `landing`, merged with the person's files as they are now. */
  readonly changes: Changeset;
  /** Holds those that are the agent's, and not from real commits that land with them. */
  readonly own: Changeset;
  readonly conflicts: readonly Conflict[];
  /** Lists the paths that leave the draft, or are replaced in it. */
  readonly settled: readonly string[];
  /** Keeps the agent's files as they are when it stays on another branch. */
  readonly pins: readonly DraftEdit[];
  readonly commits?: CommitPlan;
  /** Says that the review asked for a push, which only a whole yes makes. */
  readonly push?: 'due' | 'skipped';
  readonly onBranch: boolean;
  /** Says that the person has left or dropped all that the commits hold, so that none is made. */
  readonly makesNoCommit: boolean;
  readonly installs: readonly string[];
  readonly rememberFor: number;
}

/** Holds what a landing tells, and the installs that the person's dependencies need after it. */
export interface Landed {
  readonly text: Text;
  readonly installs: readonly string[];
  readonly toPush?: { readonly branch: string; readonly commit: string };
}

async function planLanding(review: ReviewRow, answer: Answer, context: PrepareContext) {
  const { workspace, store, auth } = context;
  const { draft, serial } = review;
  const terms = reviewTerms(store, serial);
  const { version, branch, commitFacts } = terms;
  if (draftVersion(store, draft) !== version) throw new Problem('stale', say.changedAfterAnswer);
  const edits = draftEdits(store, draft);
  const division = divide(edits, terms, answer.parts);
  requireResolved(division.landing);
  const isMarked = ({ before, after }: DraftEdit) => hasConflictMarkers(after) && !hasConflictMarkers(before);
  const marked = draftGit(store, draft).unfinished ? division.landing.filter(isMarked) : [];
  if (marked.length > 0) throw gitProblems.markersLeft(pathsOf(marked));
  const isPartial = division.left.length + division.dropped.length > 0;
  const planContext = commitFacts && { store, auth, draft, repository: await workspace.repository() };
  const commits =
    planContext && (await planLandingCommits(planContext, requestRow(store, serial)?.id ?? '', terms, division));
  const incoming = (commits?.plan.incoming ?? []).map((change) => ({ ...change, role: '' }));
  // On a branch, the person's files are not in the way.
  const onBranch = branch !== undefined;
  const merge = onBranch
    ? { edits: commits ? division.landing : [], conflicts: [] }
    : await mergeOnto(workspace.beneath, [...(commits?.plan.edits ?? division.landing), ...incoming].sort(byPath));
  // What real commits bring needs no rule, and the agent is not told of it.
  const own = merge.edits.filter(({ path }) => !incoming.some((change) => change.path === path));

  // As outside a draft, a file that may be written brings along the new folders on its way.
  const parents = new Set(merge.edits.map(({ path }) => parentOf(path)));
  const steps = [own, ...(commits?.plan.commits.map(({ changes }) => changes) ?? [])];
  const effects = steps.flatMap((among) =>
    among.flatMap((edit) => {
      const { path, before, after, role } = edit;
      if (!before && after?.type === 'folder' && parents.has(path)) return [];
      const options = { marks: new Map([[path, edit]]), among };
      return changesetEffects(workspace, [edit], options).map((effect) => ({ ...effect, role: role || undefined }));
    }),
  );
  // A branch takes only what is committed, and the rest must not be lost.
  const uncommitted = onBranch ? (commits?.plan.uncommitted ?? division.landing) : [];
  const stays = new Map(division.left.map((edit) => [edit.path, edit]));
  for (const edit of uncommitted) stays.set(edit.path, { ...edit, after: (stays.get(edit.path) ?? edit).after });
  const left = [...stays.values()];
  const landed = new Map(division.landing.map(({ path, after }) => [path, after]));
  const changes = pairMoves(merge.edits.map(plainChange));
  const plan: Plan = {
    ...{ ...division, left, changes, onBranch },
    makesNoCommit: commitFacts !== undefined && !commits,
    own: pairMoves(own.map(plainChange)),
    commits: commits?.plan,
    push: terms.push ? (isPartial ? 'skipped' : 'due') : undefined,
    conflicts: merge.conflicts,
    settled: left.length > 0 || onBranch ? edits.map(({ path }) => path) : draftPaths(store, draft),
    pins: onBranch
      ? edits.map(({ path, before }) => pin(path, landed.has(path) ? (landed.get(path) ?? null) : before))
      : [],
    installs: onBranch ? [] : installsFor(workspace.tree.root, changes),
    rememberFor: auth.policy.settings.approval.remember_denials,
  };
  return { plan, effects: [...effects, ...(commits?.effects ?? [])] };
}

/** Ends a piece of work. What comes next in an implicit task is other work, with a budget and access of its own. */
function startAfresh(store: Store, draft: string): void {
  // What was last shown stays, or `draft apply` would take the next work for what the person has read.
  saveDraftNotes(store, draft, { seen: draftNotes(store, draft).seen });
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
      const action = bookkeeping(plan.own.length > 0 ? someOf(pathsOf(plan.own)).en : `draft ${draft}`, plan);
      return { ...action, effects: [...action.effects, ...effects], answeredBy: serial, logged: { draft } };
    },

    async perform({ plan, id }, context) {
      const { store, apply, mayQuote } = context;
      const { changes, own, left, dropped, commits, onBranch, installs, push } = plan;
      if (plan.conflicts.length > 0) {
        // This comes first, so that what was dropped is not among what the agent is given to resolve.
        await keepDrops(project, review);
        throw await conflictIn(project, draft, plan.conflicts, mayQuote);
      }
      const notLanded = [
        dropped.length > 0 && say.dropped(pathsOf(dropped)),
        left.length > 0 && say.left(pathsOf(left)),
      ];
      // An answer that lands nothing makes no branch, and what it leaves keeps its commits or their messages.
      if (plan.makesNoCommit && (onBranch || plan.landing.length === 0)) {
        await keepDrops(project, review);
        const text = lines(...notLanded, say.nothingApplied);
        onLanded({ text, installs });
        return { text };
      }
      const committed = commits && (await makeCommits(commits, id, context));
      const complete = () => {
        // Commits that are left stay in the draft, and the agent on them.
        const staysPut = plan.makesNoCommit && left.length > 0;
        if (staysPut || dropped.length > 0) takeOut(store, draft, dropped, left, plan.landing);
        if (!staysPut) {
          updateDraft(store, draft, { settled: plan.settled, edits: [...plan.pins, ...left] });
          moveAgent(store, draft, onBranch ? committed : undefined);
        }
        if (onBranch) keepChanges(store, id, draft, 'branched', changes);
        const keys = fileKeys(changedFiles(dropped));
        remember(store, { id, task: draft, comment: answer.comment ?? null }, keys, plan.rememberFor);
        forgetOlderLooks(store, draft, left.length > 0 ? serial : serial + 1);
        forgetShown(store, draft, [...plan.landing, ...dropped]);
        if (left.length === 0) startAfresh(store, draft);
        // The outcome is saved now, so that no other process lands it again should this one die before it says so.
        const toDo = [installs.length > 0 && say.installYourself(installs), push && notPushedYet];
        saveReviewOutcome(store, serial, { status: 'done', text: lines(say.landedBeforeCrash, ...toDo) });
      };

      const writesFiles = !onBranch && changes.length > 0;
      const update = { changes: writesFiles ? changes : [], copies: [], branch: committed?.move };
      const saved = writesFiles || update.branch ? await apply(update, { complete }) : [];
      if (!writesFiles && !update.branch) await store.transactionWhenFree(complete, { durable: true });
      const text = lines(
        writesFiles && own.length > 0 && say.landed(pathsOf(own), id),
        committed?.text,
        saved.length > 0 && savedBeside(saved),
        ...notLanded,
        !writesFiles && !committed && say.nothingApplied,
        push === 'skipped' && partNotPushed,
      );
      onLanded({ text, installs, toPush: push === 'due' ? committed : undefined });
      return {
        text,
        logged: {
          draft,
          left: left.length,
          files: changedFiles(own).length,
          ...changesForLog(own),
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
