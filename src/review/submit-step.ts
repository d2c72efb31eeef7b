import { Problem } from '../base/problem.ts';
import { lines, type Text } from '../base/text.ts';
import { draftsBeneath } from '../draft/records.ts';
import { includeReverts } from '../draft/whole.ts';
import { isAtOrBelow } from '../files/paths.ts';
import type { Step } from '../gate/tool.ts';
import * as say from '../messages/drafts.ts';
import { goOnFromBranch } from '../messages/git-drafts.ts';
import type { Project } from '../project/project.ts';
import { bookkeeping } from '../steps/bookkeeping.ts';
import { snapshotForReview } from '../steps/shell/snapshot.ts';
import { commitOfCall } from '../store/commits.ts';
import { draftPaths, holdsWork } from '../store/drafts.ts';
import { draftMerge } from '../store/git-state.ts';
import { reviewOutcome } from './carry-out.ts';
import { runChecks } from './checks.ts';
import { commitEffects } from './commit.ts';
import { showingInstall } from './install.ts';
import { draftKey, openReview, type Submission } from './review.ts';

interface Wish {
  readonly summary: string;
  readonly message?: string;
  readonly branch?: string;
  readonly include?: readonly string[];
  readonly despite_checks?: boolean;
}

/** Opens the review, and waits with it. It changes no file itself: the answer is carried out as a step of its own. */
export function submitStep(
  project: Project,
  { summary, message: given, branch, include = [], despite_checks }: Wish,
): Step<Omit<Submission, 'id'>> {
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
      // A merge lands only as a commit.
      const message = given ?? draftMerge(store, draft)?.message;
      if (branch !== undefined && message === undefined) throw new Problem('invalid_arguments', say.branchNeedsMessage);
      if (draftsBeneath(store, draft).length > 0) throw new Problem('task_state', say.subtaskReports);
      if (!holdsWork(store, draft)) throw new Problem('no_change', say.nothingToSubmit);
      const commit = message === undefined ? undefined : { draft, message, branch, hooks: auth.policy.runsHooks };
      // So that the person is not asked about a commit that would be denied.
      if (commit) await commitEffects(context, commit);
      const plan = { role, draft, summary, commit, approval: auth.policy.settings.approval };
      return { ...bookkeeping(`draft ${draft}`, plan), denialKeys: [draftKey(store, draft, commit)], takesLong: true };
    },

    async perform({ plan, id }, run) {
      const { store, session, mayQuote, waitForAnswer, progress, language } = run;
      await runChecks(project, plan.draft, run, despite_checks);
      const request = await openReview(project, { ...plan, id, agent: session.agent }, mayQuote);
      await waitForAnswer(request);
      const show = (text: Text, seconds: number) => progress({ progress: seconds, message: text[language] });
      const outcome = await showingInstall(store, reviewOutcome(project, request.serial), show, request.serial);
      if (!outcome) return { status: 'failed', code: 'cancelled', text: say.stillInInbox(plan.draft), isLogged: true };
      // The person reads the outcome too, so what only the agent needs is added here.
      const wayOn =
        branch !== undefined && outcome.status === 'done' && commitOfCall(store, id) && goOnFromBranch(branch);
      return { ...outcome, text: lines(outcome.text, wayOn || undefined), isLogged: true };
    },
  };
}
