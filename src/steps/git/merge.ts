import { Problem } from '../../base/problem.ts';
import type { Description } from '../../base/question.ts';
import { lines, type Text } from '../../base/text.ts';
import { visibleLine } from '../../base/visible.ts';
import { changesToMatch } from '../../draft/git-merge.ts';
import { draftsBeneath } from '../../draft/records.ts';
import type { Changeset } from '../../files/change.ts';
import type { PrepareContext, Result } from '../../gate/action.ts';
import type { PerformContext, Step } from '../../gate/tool.ts';
import { planCheckout } from '../../git/checkout.ts';
import { requireIdentity, scratchCommit } from '../../git/create-commit.ts';
import { installedHooks, runHook } from '../../git/hooks.ts';
import { listCommits } from '../../git/log.ts';
import { carriedAway, type MergePlan, makeMerge, mergeTrees, requireNothingStaged } from '../../git/merge.ts';
import { plainName, requireCommit } from '../../git/names.ts';
import type { Overlay } from '../../git/overlay.ts';
import { changesBetween } from '../../git/raw-diff.ts';
import {
  type Head,
  isAncestor,
  type Repository,
  readHead,
  requireNothingUnfinished,
  requireSameHead,
} from '../../git/repository.ts';
import { type Snapshot, withSnapshot } from '../../git/snapshot.ts';
import * as gitSay from '../../messages/git.ts';
import { callSubmit, draftProblems } from '../../messages/git-drafts.ts';
import * as say from '../../messages/git-merge.ts';
import { gitProblems } from '../../messages/git-problems.ts';
import { savedBeside } from '../../messages/recovery.ts';
import type { AuthContext } from '../../policy/effects.ts';
import { someCommandMayWrite } from '../../policy/visibility.ts';
import { type DraftMerge, draftMerge, saveDraftMerge } from '../../store/git-state.ts';
import {
  denialKeyOf,
  hookRisks,
  inRepository,
  onBranch,
  requireSafeConfig,
  runsHookAfter,
  shortId,
  stopIfDenied,
  tryToRecord,
} from './common.ts';
import { branchForSubmit, draftOverlay } from './draft.ts';
import { bringsDenied, describeIncoming, leftAloneNotice, maySee, mayTouch, withoutHiddenNames } from './incoming.ts';
import { noteSeenBranch, requireSeenBranch } from './seen-branch.ts';

const COMMITS_LISTED = 50;

interface Plan extends MergePlan {
  readonly hooks: boolean;
  /** What the reply says of files that it does not write. */
  readonly notice?: Text;
  /** In a draft, the merge is of the draft's own files too, and all of it stays there until `submit`. */
  readonly inDraft?: {
    readonly changes: Changeset;
    readonly byMerge: readonly string[];
    readonly merge: DraftMerge;
    readonly nextCall: Text;
  };
}

/** Merges `theirs` into `HEAD` with `overlay` on top. Unless `keep` is set, the result lasts only during `use`. */
function withMerged<Value>(
  repository: Repository,
  { head, theirs, overlay, keep }: { head: Required<Head>; theirs: string; overlay: Overlay; keep?: boolean },
  use: (merged: Awaited<ReturnType<typeof mergeTrees>>, ours: Snapshot) => Promise<Value>,
): Promise<Value> {
  return withSnapshot(repository, { base: head.commit, overlay, keep }, async (snapshot) => {
    const ours = overlay.size > 0 ? await scratchCommit(repository, snapshot, head.commit) : head.commit;
    return use(await mergeTrees(repository, ours, theirs, snapshot.options), snapshot);
  });
}

/** A merge is not begun if it needs the agent's hand in a file that the agent may not write. */
function requireResolvable(auth: AuthContext, repository: Repository, conflicts: readonly string[]): void {
  if (!conflicts.every((path) => maySee(auth, path) && mayTouch(auth, repository)(path)))
    throw gitProblems.conflictOutOfReach();
  for (const path of conflicts.filter((each) => !someCommandMayWrite(auth, each)))
    stopIfDenied(auth, [{ kind: 'write', place: { real: path, label: path } }]);
}

function planMerge(repository: Repository, context: PrepareContext, start: Pick<Plan, 'head' | 'ref' | 'theirs'>) {
  const { auth, workspace } = context;
  const { head, ref, theirs } = start;
  const overlay = draftOverlay(context);
  return withMerged(repository, { ...start, overlay }, async (merged, { tree: from, options }): Promise<Plan> => {
    const { tree, conflicts } = merged;
    // Only a commit can finish these.
    if (conflicts.length > 0 || workspace.draft !== undefined)
      stopIfDenied(auth, [{ kind: 'git', operation: 'commit' }]);
    requireResolvable(auth, repository, conflicts);
    const carried = await carriedAway(repository, [head.commit, theirs], tree, options);
    if (carried.some((path) => path === undefined || !maySee(auth, path))) throw gitProblems.carriesHidden();
    const rules = { name: ref, mayTouch: mayTouch(auth, repository), isDrafted: (path: string) => overlay.has(path) };
    const checkout = await planCheckout(repository, { from, to: tree, options }, rules).catch(withoutHiddenNames(auth));
    if (conflicts.some((path) => checkout.leftAlone.includes(path))) throw gitProblems.conflictOutOfReach();
    const message = `Merge ${ref}`;
    const plan = { ...start, ...merged, ...checkout, message, notice: leftAloneNotice(auth, checkout) };
    if (workspace.draft === undefined) {
      if (conflicts.length > 0) await requireNothingStaged(repository);
      return { ...plan, hooks: runsHookAfter(auth, repository, 'merge') };
    }

    const files = checkout.raw.map(({ fromTop, after }) => {
      const path = fromTop.slice(repository.prefix.length);
      const written = checkout.leftAlone.includes(path) ? 'never' : maySee(auth, path) ? 'draft' : 'landing';
      return { path, after, written } as const;
    });
    // The merge can carry the draft's edits to other paths, after a rename. Those are still the agent's edits.
    const plain = overlay.size > 0 ? await mergeTrees(repository, head.commit, theirs, options) : merged;
    const differing = await changesBetween(repository, plain.tree, tree, options);
    const own = new Set(differing.map(({ fromTop }) => fromTop.slice(repository.prefix.length)));
    requireResolvable(
      auth,
      repository,
      files.flatMap(({ path }) => (own.has(path) && !overlay.has(path) ? path : [])),
    );
    const paths = files.filter(({ written }) => written === 'draft').map(({ path }) => path);
    const changes = await changesToMatch(workspace, repository, { tree, paths, options });
    const byMerge = changes.map(({ path }) => path).filter((path) => !own.has(path));
    const nextCall = callSubmit({ message, branch: await branchForSubmit(repository, auth, head.branch) });
    const merge = { ref, ours: head.commit, theirs, message, conflicts, files };
    return { ...plan, hooks: false, inDraft: { changes, byMerge, merge, nextCall } };
  });
}

async function describe(repository: Repository, auth: AuthContext, plan: Plan): Promise<Description> {
  const { head, ref, theirs, conflicts, inDraft } = plan;
  const commits = await listCommits(repository, [
    `--max-count=${COMMITS_LISTED + 1}`,
    `${head.commit}..${theirs}`,
    '--',
  ]);
  const listed = commits.map(({ id, author, message }, index) =>
    index < COMMITS_LISTED ? visibleLine(`${shortId(id)} ${author}: ${message.split('\n', 1)[0]}`) : '…',
  );
  const { risks, previews } = describeIncoming(auth, plan);
  const skipped = installedHooks(repository, 'mergeCommit');
  const inProject = [
    ...hookRisks(repository, 'merge', plan.hooks),
    ...(skipped.length > 0 && conflicts.length === 0 ? [gitSay.riskHooks(skipped, false)] : []),
    conflicts.length > 0 ? say.riskStopsHalfway : gitSay.riskHistory,
  ];
  return {
    summary: inDraft ? say.askMergeIntoDraft(ref) : say.askMerge(ref, head.branch),
    risks: [
      ...(conflicts.length > 0 ? [say.riskConflicts(conflicts)] : []),
      ...risks,
      ...(inDraft ? [say.riskRunsInDraft] : inProject),
    ],
    scope: say.mergeScope(plan.changes.length, inDraft !== undefined),
    previews: [{ kind: 'text', title: ref, note: say.noteCommits, body: listed.join('\n') }, ...previews],
  };
}

async function mergeIntoDraft(
  plan: Plan,
  { changes, byMerge, merge, nextCall }: NonNullable<Plan['inDraft']>,
  context: PerformContext,
) {
  const { workspace, store, session, apply } = context;
  const repository = await workspace.repository();
  await requireSameHead(repository, plan.head);
  // The commit takes some of its objects from here, so this time they are kept.
  const again = { ...plan, overlay: draftOverlay(context), keep: true };
  if ((await withMerged(repository, again, async ({ tree }) => tree)) !== plan.tree) throw gitProblems.stale();
  if (draftMerge(store, session.draftId)) throw draftProblems.holdsMerge(merge.ref);
  const marks = new Map(byMerge.map((path) => [path, { byMerge: true }]));
  await apply({ changes, copies: [] }, { marks, complete: () => saveDraftMerge(store, session.draftId, merge) });
  return lines(
    say.mergedIntoDraft(plan.ref),
    merge.files.some(({ written }) => written === 'landing') && say.someComeWithLanding,
    plan.notice,
    plan.conflicts.length > 0 && say.resolveConflicts(plan.conflicts),
    say.submitFinishesMerge,
    nextCall,
  );
}

async function mergeIntoProject(
  plan: Plan,
  id: string,
  { workspace, store, apply, signal }: PerformContext,
): Promise<Result> {
  const { ref, head, conflicts, message } = plan;
  const repository = await workspace.repository();
  const { saved, commit, isNew } = await makeMerge(repository, plan, apply, signal);
  if (commit && isNew) tryToRecord(store, commit, id);
  // As in git, the merge stands whatever this hook says.
  if (commit && plan.hooks) await runHook(repository, 'post-merge', ['0'], { signal }).catch(() => {});
  return {
    text: lines(
      commit ? say.merged(ref, head.branch, shortId(commit)) : say.mergeBegun(ref),
      plan.notice,
      saved.length > 0 && savedBeside(saved),
      !commit && lines(say.resolveConflicts(conflicts), say.commitFinishesMerge(message)),
    ),
    logged: { commit: isNew ? commit : undefined, branch: head.branch, saved: saved.length > 0 ? saved : undefined },
  };
}

export function mergeStep(given: string): Step<Plan> {
  return {
    writes: true,
    prepare(context) {
      const { auth, store, workspace } = context;
      const { draft } = workspace;
      const operation = { kind: 'git', operation: 'merge' } as const;
      return inRepository(context, [operation], async (repository) => {
        requireSafeConfig(repository, auth);
        const { branch, commit } = await readHead(repository);
        // A draft changes no branch. `submit` chooses one, and is judged for that.
        const effect = draft === undefined ? await onBranch(repository, 'merge', branch) : operation;
        stopIfDenied(auth, [effect]);
        if (branch === undefined) throw gitProblems.detached();
        if (commit === undefined) throw gitProblems.noCommitYet();
        requireSeenBranch(context, branch);
        if (draft !== undefined && draftsBeneath(store, draft).length > 0) throw draftProblems.mergeInSubtask();
        const held = draft !== undefined && draftMerge(store, draft);
        if (held) throw draftProblems.holdsMerge(held.ref);
        await requireNothingUnfinished(repository);
        const theirs = await requireCommit(repository, given);
        const ref = await plainName(repository, given);
        if (await isAncestor(repository, theirs, commit))
          throw new Problem('no_change', say.mergedAlready(ref, branch));
        await requireIdentity(repository);
        const plan = await planMerge(repository, context, { head: { branch, commit }, ref, theirs });
        return {
          effects: [{ ...effect, bringsDenied: bringsDenied(auth, plan) }],
          plan,
          subject: `git merge ${ref}`,
          denialKeys: denialKeyOf(`git merge into ${branch}`, theirs),
          describe: () => describe(repository, auth, plan),
        };
      });
    },

    async perform({ plan, id }, context) {
      const result = plan.inDraft
        ? { text: await mergeIntoDraft(plan, plan.inDraft, context) }
        : await mergeIntoProject(plan, id, context);
      await noteSeenBranch(context, plan.head.branch);
      return result;
    },
  };
}
