import { Problem } from '../base/problem.ts';
import { lines, type Text } from '../base/text.ts';
import { draftsBeneath } from '../draft/records.ts';
import { includeReverts } from '../draft/whole.ts';
import { statsInside } from '../files/freshness.ts';
import { isAtOrBelow } from '../files/paths.ts';
import type { PrepareContext } from '../gate/action.ts';
import type { Step } from '../gate/tool.ts';
import { readHead } from '../git/repository.ts';
import * as say from '../messages/drafts.ts';
import { draftProblems, goOnFromBranch, staysBehind, untrackedInIndex } from '../messages/git-drafts.ts';
import { stillInInbox } from '../messages/reviews.ts';
import { decide } from '../policy/decide.ts';
import type { Project } from '../project/project.ts';
import { bookkeeping } from '../steps/bookkeeping.ts';
import { inRepository } from '../steps/git/common.ts';
import { requireSeenBranch } from '../steps/git/seen-branch.ts';
import { snapshotForReview } from '../steps/shell/snapshot.ts';
import { agentsBranch, draftGit, heldMessage } from '../store/draft-git.ts';
import { draftEdits, draftPaths } from '../store/drafts.ts';
import { type CommitWish, reviewTerms } from '../store/reviews.ts';
import { reviewOutcome } from './carry-out.ts';
import { runChecks } from './checks.ts';
import { commitEffects, hasCommits } from './commit.ts';
import { destinationOf } from './destination.ts';
import { passHooks } from './hooks.ts';
import { showingInstall } from './install.ts';
import { draftKey, openReview, type Submission } from './review.ts';

interface Wish {
  readonly summary: string;
  readonly message?: string;
  readonly branch?: string;
  readonly include?: readonly string[];
  readonly despite_checks?: boolean;
  readonly push?: boolean;
  readonly pull_request?: CommitWish['pullRequest'];
}

/** Works out what becomes of the draft in git. It throws if that is denied, so that the person is not asked. */
async function commitWishOf(context: PrepareContext, { message, branch, pull_request: pullRequest, ...given }: Wish) {
  const { store, auth } = context;
  const draft = context.session.draftId;
  const git = draftGit(store, draft);
  if (git.unfinished && !git.merging) throw draftProblems.unfinished(git.unfinished);
  const push = given.push || pullRequest !== undefined || undefined;
  if (git.merging && message === undefined) throw draftProblems.unfinished('merge');
  if (message === undefined && !hasCommits(store, draft, auth)) {
    if (branch !== undefined || push) throw new Problem('invalid_arguments', say.branchNeedsMessage);
    const own = agentsBranch(git);
    const isElsewhere =
      own &&
      decide(auth, [{ kind: 'git', operation: 'commit' }]).verdict !== 'deny' &&
      own !== (await readHead(await context.workspace.repository())).branch;
    if (isElsewhere) throw draftProblems.nothingCommitted(own);
    return undefined;
  }
  const wish = { message, branch, push, pullRequest };
  await inRepository(context, [{ kind: 'git', operation: 'commit' }], async (repository) => {
    const destination = await destinationOf(repository, store, draft, branch);
    if (!git.head && branch === undefined) requireSeenBranch(context, destination.branch);
    await commitEffects({ repository, store, auth, draft }, destination, wish);
  });
  return wish;
}

/** Throws after `git rm --cached`, which a commit of the draft's files would silently undo. */
async function requireNothingUntracked({ workspace }: PrepareContext): Promise<void> {
  const copy = workspace.copy();
  if (!copy?.repository) return;
  const isThere = (path: string) => statsInside({ root: copy.files }, path)?.isDirectory() === false;
  const kept = (await copy.repository.stagedRemovals()).filter(isThere);
  if (kept.length > 0) throw new Problem('git_unfinished', untrackedInIndex(kept));
}

/** Opens the review, and waits with it. It changes no file itself: the answer is carried out as a step of its own. */
export function submitStep(project: Project, asked: Wish): Step<Omit<Submission, 'id'>> {
  const { summary, include = [], despite_checks } = asked;
  return {
    async first(context) {
      const { workspace, store, session } = context;
      const paths = include.map((path) => workspace.resolve(path, { followLast: false }).real ?? path);
      const news = await snapshotForReview(context, paths);
      if (paths.length === 0) return news;
      await includeReverts(project, session.draftId, paths);
      const drafted = draftPaths(store, session.draftId);
      const stray = paths.find((top) => !drafted.some((path) => isAtOrBelow(top, path)));
      if (stray !== undefined) throw new Problem('not_found', lines(news, say.includeUnknown(stray)));
      return news;
    },

    async prepare(context) {
      const { store, session, auth } = context;
      const { role, draftId: draft } = session;
      if (draftsBeneath(store, draft).length > 0) throw new Problem('task_state', say.subtaskReports);
      const hasEdits = draftEdits(store, draft).length > 0;
      const git = draftGit(store, draft);
      if ((asked.message ?? heldMessage(store, draft)) !== undefined) await requireNothingUntracked(context);
      if (!hasEdits && !git.unfinished && !hasCommits(store, draft, auth))
        throw new Problem('no_change', lines(say.nothingToSubmit, staysBehind(git)));
      const wish = await commitWishOf(context, asked);
      const plan = { role, draft, summary, wish, approval: auth.policy.settings.approval };
      return { ...bookkeeping(`draft ${draft}`, plan), denialKeys: [draftKey(store, draft, wish)], takesLong: true };
    },

    async perform({ plan, id }, run) {
      const { store, session, mayQuote, waitForAnswer, progress, language } = run;
      // Hooks come first, as a formatter's changes would outdate the checks.
      const wish = plan.wish && (await passHooks(plan.draft, plan.wish, run));
      await runChecks(project, plan.draft, run, despite_checks);
      const submission = { ...plan, wish, askedWith: plan.wish, id, agent: session.agent };
      const request = await openReview(project, submission, mayQuote);
      await waitForAnswer(request);
      const show = (text: Text, seconds: number) => progress({ progress: seconds, message: text[language] });
      const outcome = await showingInstall(store, reviewOutcome(project, request.serial), show, request.serial);
      if (!outcome) return { status: 'failed', code: 'cancelled', text: stillInInbox(plan.draft), isLogged: true };
      // The person reads the outcome too, so what only the agent needs is added here.
      const { branch } = reviewTerms(store, request.serial);
      const hasLanded = outcome.status === 'done';
      const git = draftGit(store, plan.draft);
      const notes = [branch !== undefined && branch === agentsBranch(git) && goOnFromBranch(branch), staysBehind(git)];
      return { ...outcome, text: lines(outcome.text, ...(hasLanded ? notes : [])), isLogged: true };
    },
  };
}
