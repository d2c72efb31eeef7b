import { lines, type Text } from '../base/text.ts';
import { conflictIn, type MayQuote } from '../draft/conflicts.ts';
import { mergeOnto } from '../draft/merge.ts';
import type { BranchSwitch } from '../files/change.ts';
import type { PerformContext } from '../gate/tool.ts';
import { reflogEntry, requireIdentity } from '../git/create-commit.ts';
import { isAncestor, openRepository, readHead, requireNothingUnfinished } from '../git/repository.ts';
import { commitSeries } from '../git/series.ts';
import * as say from '../messages/git-drafts.ts';
import { decide } from '../policy/decide.ts';
import type { AuthContext, Effect } from '../policy/effects.ts';
import type { Project } from '../project/project.ts';
import { onBranch, requireSafeConfig, shortId, stopIfDenied } from '../steps/git/common.ts';
import { commitsOfCall, recordCommit } from '../store/commits.ts';
import { draftCommits, draftGit, hasAdvanced, heldMessage, holdsMerge } from '../store/draft-git.ts';
import { draftEdits } from '../store/drafts.ts';
import type { CommitWish, ReviewTerms } from '../store/reviews.ts';
import type { StoreReader } from '../store/store.ts';
import { AgentSession } from '../tasks/agent-session.ts';
import { treeOf } from '../workspace/parts.ts';
import { type CommitPlan, type PlanContext, planCommits, seriesFiles } from './commit-plan.ts';
import { describeCommits, factsOf, unshown } from './describe-commits.ts';
import { type Destination, destinationOf, freeBranchName } from './destination.ts';
import { describePublishing, publishEffects } from './publish.ts';
import type { Division } from './selection.ts';

// This file takes commits from review to landing. They are made first, and their branch moves with the files.

const { draftProblems } = say;
const COMMIT = { kind: 'git', operation: 'commit' } as const;

/** Tests whether the draft has something for git, unasked. A role that may not commit lands only files. */
export function hasCommits(store: StoreReader, draft: string, auth: AuthContext): boolean {
  const git = draftGit(store, draft);
  const hasSome =
    heldMessage(store, draft) !== undefined ||
    git.merging !== undefined ||
    hasAdvanced(git) ||
    draftCommits(store, draft).length > 0;
  return hasSome && decide(auth, [COMMIT]).verdict !== 'deny';
}

/** Lists what the policy has to allow, besides the files. It throws if that is denied, or git could not commit. */
export async function commitEffects(
  context: PlanContext,
  destination: Destination,
  wish: CommitWish,
): Promise<Effect[]> {
  const { repository, store, draft, auth } = context;
  const { head, branch, tip, bases } = destination;
  // A fast-forward brings in commits just as a merge does.
  const merges = holdsMerge(store, draft) || (tip !== undefined && bases.some((base) => base !== tip));
  const onIt = await onBranch(repository, 'commit', branch);
  if (decide(auth, [onIt]).code === 'protected_branch') throw draftProblems.needsNewBranch(branch);
  const effects: Effect[] = [
    onIt,
    ...(branch === head.branch ? [] : [{ kind: 'git', operation: 'branch' } as const]),
    ...(merges ? [{ kind: 'git', operation: 'merge' } as const] : []),
    ...(await publishEffects(context, destination, wish)),
  ];
  stopIfDenied(auth, effects);
  requireSafeConfig(repository, auth);
  await Promise.all([requireNothingUnfinished(repository), requireIdentity(repository)]);
  return effects;
}

async function planContext(project: Project, draft: string, role: string): Promise<PlanContext> {
  const auth = new AgentSession(project, { role, onDraft: draft }).auth();
  return { repository: await openRepository(project.root), store: project.store, draft, auth };
}

/** Decides where an unsubmitted draft's commits go. If their branch cannot take them, a new one does. */
export async function wishOfUnsubmitted(
  project: Project,
  draft: string,
  role: string,
): Promise<CommitWish | undefined> {
  const { store } = project;
  const { head, unfinished } = draftGit(store, draft);
  const context = head && !unfinished && (await planContext(project, draft, role));
  if (!context || !hasCommits(store, draft, context.auth)) return undefined;
  const fits = await destinationOf(context.repository, store, draft)
    .then((destination) => commitEffects(context, destination, {}))
    .catch(() => undefined);
  return { branch: fits ? undefined : await freeBranchName(context.repository, `duckgate/${draft}`) };
}

/** Puts the commits and their push in words. With `mayQuote`, a conflict with the person's files goes to the agent. */
export async function describeWish(
  project: Project,
  draft: string,
  role: string,
  wish: CommitWish,
  mayQuote?: MayQuote,
) {
  const context = await planContext(project, draft, role);
  const edits = draftEdits(project.store, draft);
  const destination = await destinationOf(context.repository, project.store, draft, wish.branch);
  await commitEffects(context, destination, wish);
  const plan = await planCommits(context, destination, wish, { edits });
  const isCurrent = plan.branch === plan.head.branch;
  if (plan.commits.length === 0 && plan.bases[0] === (plan.tip ?? plan.head.commit))
    throw draftProblems.nothingToCommit();
  const { conflicts } = isCurrent ? await mergeOnto(treeOf(project.root), plan.edits) : { conflicts: [] };
  if (mayQuote && conflicts.length > 0) throw await conflictIn(project, draft, conflicts, mayQuote);
  const [commits, published] = [
    await describeCommits(context, plan, wish, edits),
    await describePublishing(context, plan, wish),
  ];
  return {
    risks: [...commits.risks, ...published.risks],
    previews: [...commits.previews, ...published.previews],
    facts: [...commits.facts, ...published.facts],
    wish: { ...wish, branch: isCurrent ? undefined : plan.branch, rewrites: plan.rewrites },
    incoming: plan.incoming,
  };
}

/**
 * Plans the commits that a yes lands, for the call `id`, or nothing if it accepts none of their work. It throws `stale`
 * if they exceed what the review showed.
 */
export async function planLandingCommits(
  context: PlanContext,
  id: string,
  { commitFacts = [], ...wish }: ReviewTerms,
  { landing: edits, left, dropped }: Division,
): Promise<{ effects: readonly Effect[]; plan: CommitPlan } | undefined> {
  const { repository, store, draft } = context;
  const refused = [...left, ...dropped];
  const isPartial = refused.length > 0;
  if (isPartial && holdsMerge(store, draft)) throw draftProblems.mergeLandsWhole(draft);
  if (isPartial && edits.length === 0) return undefined;
  const work = new Set(isPartial ? seriesFiles(context) : []);
  const isWork = ({ path }: { path: string }) => work.has(path);
  const squashed = refused.some(isWork) ? work : undefined;
  const made = commitsOfCall(store, id).at(-1);
  const head = await readHead(repository);
  const branch = wish.branch ?? head.branch;
  if (made && branch && (await isAncestor(repository, made, `refs/heads/${branch}`))) {
    const destination = { head, branch, tip: made, bases: [made] };
    return { effects: [], plan: await planCommits(context, destination, wish, { edits, squashed, isMade: true }) };
  }
  const destination = await destinationOf(repository, store, draft, branch);
  const effects = await commitEffects(context, destination, isPartial ? {} : wish);
  const plan = await planCommits(context, destination, wish, { edits, squashed });
  if (squashed && !plan.commits.some(({ changes }) => changes.some(isWork))) return undefined;
  const published = await describePublishing(context, plan, isPartial ? {} : wish);
  const facts = [...factsOf(plan, unshown(plan, edits)), ...published.facts];
  if (plan.branch !== branch || !facts.every((fact) => commitFacts.includes(fact))) throw draftProblems.commitDiffers();
  return { effects, plan: { ...plan, rewrites: wish.rewrites } };
}

/** Makes the commits. Gives the move of their branch, which the journal applies together with the files. */
export async function makeCommits(plan: CommitPlan, id: string, { workspace, store, signal }: PerformContext) {
  const { head, branch, tip, bases, commits, leftOut, rewrites } = plan;
  const series = commits.length > 0 ? await commitSeries(await workspace.repository(), commits, signal) : undefined;
  const ids = series?.ids ?? [];
  // They are recorded before the branch moves, so that whoever carries on after a crash finds them.
  const record = () => ids.map((sha) => recordCommit(store, { sha, id }));
  await store.transactionWhenFree(record, { durable: true });
  const commit = series?.last ?? bases[0] ?? '';
  const isElsewhere = branch !== head.branch;
  const reason = reflogEntry('commit', commits.at(-1)?.message ?? '');
  const move: BranchSwitch = { name: branch, from: tip ?? '', to: commit, reason, isElsewhere, canUndo: true };
  const text: Text = lines(
    say.branchIsAt(branch, shortId(commit), ids.length),
    rewrites !== undefined && say.rewritten(rewrites, branch),
    leftOut.length > 0 && say.leftOutOfCommits(leftOut),
    isElsewhere && say.onlyOnBranch(branch, id),
  );
  return { text, commit, branch, move: move.from === commit ? undefined : move };
}
