import { join } from 'node:path';
import { fingerprint } from '../approvals/refusals.ts';
import { Problem } from '../base/problem.ts';
import type { Preview } from '../base/question.ts';
import { holdsSecret } from '../base/secrets.ts';
import { lines, sentences, type Text } from '../base/text.ts';
import { visibleLine } from '../base/visible.ts';
import { type CommitContent, commitContent } from '../draft/commit-content.ts';
import type { BranchSwitch, Changeset, PathChange } from '../files/change.ts';
import { previewsOf } from '../files/diff.ts';
import type { PrepareContext } from '../gate/action.ts';
import type { PerformContext } from '../gate/tool.ts';
import { checkedOutAt, requireNoTwin } from '../git/branch.ts';
import { checkOut } from '../git/checkout.ts';
import { createCommit, passHooks, reflogEntry, requireIdentity } from '../git/create-commit.ts';
import { inHookCheckout } from '../git/hook-checkout.ts';
import { installedHooks, runHook } from '../git/hooks.ts';
import { requireBranchName } from '../git/names.ts';
import { changesBetween, treeOf } from '../git/raw-diff.ts';
import {
  findCommit,
  type Head,
  isAncestor,
  type Repository,
  readHead,
  requireNothingUnfinished,
} from '../git/repository.ts';
import { git } from '../git/run.ts';
import { withSnapshot } from '../git/snapshot.ts';
import { riskSecret } from '../messages/changes.ts';
import * as gitSay from '../messages/git.ts';
import * as say from '../messages/git-drafts.ts';
import { decide } from '../policy/decide.ts';
import type { Effect } from '../policy/effects.ts';
import { filesAddingSecrets } from '../steps/describe-changes.ts';
import { hookRisks, inRepository, onBranch, requireSafeConfig, shortId, stopIfDenied } from '../steps/git/common.ts';
import { withoutNames } from '../steps/git/incoming.ts';
import { requireSeenBranch } from '../steps/git/seen-branch.ts';
import { commitOfCall, recordCommit, taskOfCommit } from '../store/commits.ts';
import { draftEdits } from '../store/drafts.ts';
import { type DraftMerge, draftMerge } from '../store/git-state.ts';
import { requestRow } from '../store/requests.ts';
import type { ReviewRow, ReviewTerms } from '../store/reviews.ts';
import type { StoreReader } from '../store/store.ts';
import { filesOf, requireFinishable, risksOfMerge, storedBy } from './held-merge.ts';

// The commit that `submit { message }` asks for. It is made before anything lands, and its branch moves with the files.

const { draftProblems } = say;

export interface CommitWish {
  readonly draft: string;
  readonly message: string;
  readonly branch?: string;
}

interface Destination {
  readonly head: Head;
  readonly branch: string;
  /** Where the branch stands, if it exists. */
  readonly tip?: string;
  readonly parent?: string;
}

interface DraftCommit extends Destination {
  readonly message: string;
  readonly hooks: boolean;
  readonly content: CommitContent;
  /** The merge that it finishes. */
  readonly merge?: DraftMerge;
}

async function destinationOf(repository: Repository, store: StoreReader, wish: CommitWish): Promise<Destination> {
  const { draft, branch, message } = wish;
  await requireNothingUnfinished(repository);
  const head = await readHead(repository);
  if (branch === undefined) {
    if (head.branch === undefined) throw draftProblems.needsNewBranch(undefined, message);
    return { head, branch: head.branch, tip: head.commit, parent: head.commit };
  }
  if (branch === head.branch) throw draftProblems.isCurrentBranch(branch);
  await requireNoTwin(repository, branch);
  const tip = await findCommit(repository, `refs/heads/${branch}`);
  if (tip && (taskOfCommit(store, tip) !== draft || (await checkedOutAt(repository, branch))))
    throw draftProblems.branchExists(branch);
  return { head, branch, tip, parent: tip ?? head.commit };
}

/** What the policy has to allow. Its files are judged as they land. Throws if it does not, or git could not commit. */
export function commitEffects(context: PrepareContext, wish: CommitWish): Promise<Effect[]> {
  const { auth } = context;
  const operations: Effect[] = [{ kind: 'git', operation: 'commit' }];
  if (wish.branch !== undefined) operations.push({ kind: 'git', operation: 'branch' });
  if (draftMerge(context.store, wish.draft)) operations.push({ kind: 'git', operation: 'merge' });
  return inRepository(context, operations, async (repository) => {
    requireSafeConfig(repository, auth);
    if (wish.branch !== undefined) await requireBranchName(repository, wish.branch);
    const { branch: current } = await readHead(repository);
    const effect = await onBranch(repository, 'commit', wish.branch ?? current);
    if (decide(auth, [effect]).code === 'protected_branch')
      throw draftProblems.needsNewBranch(effect.branch, wish.message);
    stopIfDenied(auth, [effect]);
    if (wish.branch === undefined) requireSeenBranch(context, current);
    await requireIdentity(repository);
    return [...operations, effect];
  });
}

/** `edits` start from the person's files as they are now. It changes nothing. */
async function planDraftCommit(
  repository: Repository,
  store: StoreReader,
  wish: CommitWish & { hooks: boolean },
  edits: Changeset,
): Promise<DraftCommit> {
  const destination = await destinationOf(repository, store, wish);
  const base = await treeOf(repository, destination.parent);
  const merge = draftMerge(store, wish.draft);
  if (merge) await requireFinishable(repository, merge, base, edits);
  const content = await commitContent(repository, base, edits, merge && storedBy(repository, merge, edits));
  const hooks = wish.hooks && installedHooks(repository, 'commit').length > 0;
  return { ...destination, message: wish.message, hooks, content, merge };
}

const isEmpty = ({ content, merge }: DraftCommit) => content.paths.length === 0 && !merge;

/** What a review says of the commit beyond the draft itself. A yes holds for a commit that needs no more than these. */
const factsOf = ({ head, hooks, content }: DraftCommit): string[] => [
  `from ${head.branch ?? head.commit}`,
  `hooks ${hooks}`,
  ...content.differences.map(fingerprint),
];

/** For the review of a draft that has just been merged with the person's files. */
export async function describeDraftCommit(
  repository: Repository,
  store: StoreReader,
  wish: CommitWish & { hooks: boolean },
) {
  const edits = draftEdits(store, wish.draft);
  const plan = await planDraftCommit(repository, store, wish, edits);
  if (isEmpty(plan)) throw draftProblems.nothingToCommit();
  const { head, branch, tip, message, hooks, content } = plan;
  const entangled = previewsOf(content.entangled);
  const secrets = await filesAddingSecrets(entangled);
  const start = head.branch ?? shortId(head.commit ?? '');
  const elsewhere = tip ? say.riskAddsTo(branch) : say.riskStartsFrom(branch, start);
  const risks = [
    secrets.length > 0 && riskSecret(secrets),
    (await holdsSecret(message)) && gitSay.riskSecretInText,
    entangled.length > 0 && say.riskEntangled(entangled.map(({ title }) => title)),
    ...(plan.merge ? risksOfMerge(plan.merge, edits) : []),
    content.skipped.length > 0 && say.notAdded(content.skipped),
    ...hookRisks(repository, 'commit', hooks),
    branch === head.branch ? say.riskCommitsTo(branch) : elsewhere,
  ];
  const previews: Preview[] = [
    { kind: 'text', title: `git commit ${branch}`, note: gitSay.noteMessage, body: message },
    // Under a title of their own, as they are no part of the draft that can be answered.
    ...entangled.map(({ title, body }) => ({
      kind: 'diff' as const,
      title: `git commit: ${title}`,
      note: say.noteEntangled,
      body,
    })),
  ];
  return { risks: risks.flatMap((risk) => risk || []), previews, facts: factsOf(plan) };
}

/** The reply, if the call `id` has made its commit already: its process died before it could say so. */
async function madeAlready(repository: Repository, store: StoreReader, id: string, wish: CommitWish) {
  const commit = commitOfCall(store, id);
  const branch = wish.branch ?? (await readHead(repository)).branch;
  if (!commit || !branch || !(await isAncestor(repository, commit, `refs/heads/${branch}`))) return undefined;
  const text = lines(
    gitSay.committed(shortId(commit), branch, []),
    wish.branch !== undefined && say.onlyOnBranch(branch),
  );
  return { commit, branch, text };
}

interface MadeCommit {
  readonly text: Text;
  readonly commit: string;
  readonly branch: string;
}

export interface LandingCommit {
  readonly effects: readonly Effect[];
  readonly toMake?: DraftCommit;
  readonly made?: MadeCommit;
  /** The paths that no commit takes. */
  readonly skipped: readonly string[];
}

/** The commit of what a yes lands. Throws `stale` if it would be more than the review showed. */
export async function planLandingCommit(
  context: PrepareContext,
  { draft, serial }: ReviewRow,
  { message = '', branch, commitFacts = [] }: ReviewTerms,
  edits: Changeset,
): Promise<LandingCommit> {
  const { store, workspace, auth } = context;
  const wish = { draft, message, branch, hooks: auth.policy.runsHooks };
  const repository = await workspace.repository();
  const made = await madeAlready(repository, store, requestRow(store, serial)?.id ?? '', wish);
  if (made) return { effects: [], made, skipped: (await commitContent(repository, made.commit, edits)).skipped };
  const effects = await commitEffects(context, wish);
  const plan = await planDraftCommit(repository, store, wish, edits);
  if (!factsOf(plan).every((fact) => commitFacts.includes(fact))) throw draftProblems.commitDiffers();
  return { effects, toMake: isEmpty(plan) ? undefined : plan, skipped: plan.content.skipped };
}

async function checkedMessage(repository: Repository, plan: DraftCommit, tree: string, context: PerformContext) {
  const { parent, hooks } = plan;
  const message = `${plan.message.trim()}\n`;
  if (!hooks) return message;
  const folder = join(context.store.folder, 'hook-checkout');
  return inHookCheckout(repository, { folder, parent: parent ?? 'HEAD', tree }, async (checkout) => {
    const passed = await passHooks(checkout, message, { signal: context.signal });
    if (passed.tree === tree) return passed.message;
    const changes = await changesBetween(repository, tree, passed.tree);
    const own = plan.content.paths.filter((path) =>
      changes.some(({ fromTop }) => fromTop === repository.prefix + path),
    );
    throw draftProblems.hookChangedFiles(own.length > 0 ? own : ['…']);
  });
}

/**
 * Makes the commit. `land` is called once it exists: with the move of the current branch, which it applies together
 * with the files, or with nothing once another branch has the commit.
 */
export async function makeDraftCommit(
  plan: DraftCommit,
  id: string,
  context: PerformContext,
  land: (move?: BranchSwitch, copies?: readonly PathChange[]) => Promise<void>,
): Promise<MadeCommit> {
  const { workspace, store, signal } = context;
  const { head, branch, tip, parent, content, merge } = plan;
  const repository = await workspace.repository();
  const base = await treeOf(repository, parent);
  const tree = await withSnapshot(
    repository,
    { base, overlay: content.overlay, stored: content.stored, keep: true },
    async (made) => made.tree,
  );
  const create = async (message: string) => ({
    reason: reflogEntry('commit', message),
    commit: await createCommit(repository, {
      tree,
      parents: [parent, merge?.theirs].flatMap((each) => each ?? []),
      message,
      signal,
    }),
  });
  const { commit, reason } = await checkedMessage(repository, plan, tree, context)
    .then(create)
    .catch((error) => {
      throw error instanceof Problem ? new Problem(error.code, lines(error.text, say.draftIsKept)) : error;
    });
  // Before the branch moves, so that whoever carries on after a crash finds it.
  await store.transactionWhenFree(() => recordCommit(store, { sha: commit, id }), { durable: true });

  const isCurrent = branch === head.branch;
  if (isCurrent) {
    const move = { name: branch, from: base, to: commit, reason };
    const unseen = { name: merge?.ref ?? '', tree, paths: merge ? filesOf(merge, 'landing') : [] };
    await checkOut(repository, unseen, (copies) => land(move, copies)).catch(withoutNames);
  } else {
    await git(repository, ['update-ref', '-m', reason, `refs/heads/${branch}`, commit, tip ?? '']);
    await land();
  }
  // It would take the person's `HEAD` for the new commit. As in git, it cannot take the commit back.
  if (plan.hooks && isCurrent) await runHook(repository, 'post-commit', [], { signal }).catch(() => {});
  const text = sentences(
    gitSay.committed(shortId(commit), branch, content.paths.map(visibleLine)),
    content.skipped.length > 0 && say.notAdded(content.skipped),
    !isCurrent && say.onlyOnBranch(branch),
  );
  return { text, commit, branch };
}
