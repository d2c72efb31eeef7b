import type { Preview } from '../base/question.ts';
import { holdsSecret } from '../base/secrets.ts';
import { lines, type Text, verbatim } from '../base/text.ts';
import type { Send } from '../gate/for-person.ts';
import type { Step } from '../gate/tool.ts';
import { locateForge } from '../git/forge/locate.ts';
import { planPush } from '../git/push.ts';
import { requireRemote } from '../git/remote.ts';
import { forgeProblems } from '../messages/forge.ts';
import * as gitSay from '../messages/git.ts';
import * as say from '../messages/git-drafts.ts';
import { gitProblems } from '../messages/git-problems.ts';
import type { Effect } from '../policy/effects.ts';
import { onBranch } from '../steps/git/common.ts';
import { performPullRequest, preparePullRequest } from '../steps/git/pull-request.ts';
import { describePush, pushStep } from '../steps/git/push.ts';
import type { CommitWish } from '../store/reviews.ts';
import type { PlanContext } from './commit-plan.ts';
import type { Destination } from './destination.ts';

// This file makes the push and the pull request that a review's yes covers. Each is a step under its own rules.

export async function publishEffects(
  { repository }: PlanContext,
  { branch }: Destination,
  wish: CommitWish,
): Promise<Effect[]> {
  if (!wish.push) return [];
  return [await onBranch(repository, 'push', branch), ...(wish.pullRequest ? [{ kind: 'pull_request' } as const] : [])];
}

/** Says what leaves the machine besides the draft's commits, and where it goes. */
export async function describePublishing(
  context: PlanContext,
  { branch, bases }: Destination,
  { push, pullRequest }: CommitWish,
) {
  if (!push) return { risks: [], previews: [], facts: [] };
  const { repository, auth } = context;
  const plan = await planPush(repository, requireRemote(repository, branch), branch, bases);
  const hooks = auth.policy.runsHooks;
  if (plan.lfsFiles.length > 0 && !hooks) throw gitProblems.needsLfsHook();
  const described = describePush(context, repository, { ...plan, hooks, warnings: [] });
  const forge = pullRequest && (await locateForge(repository, plan.remote));
  if (forge && !forge.token()) throw forgeProblems.noToken(forge.host, forge.tokenVariable);
  const place = forge && `${forge.host}/${forge.owner}/${forge.repo}`;
  const risks = [
    say.riskPushes(branch, plan.urls, plan.count),
    ...described.risks,
    place && say.riskOpensPullRequest(place),
    place && gitSay.riskInYourName,
    pullRequest && (await holdsSecret(`${pullRequest.title}\n${pullRequest.body}`)) && gitSay.riskSecretInText,
  ];
  const proposal: Preview[] = pullRequest
    ? [{ kind: 'text', title: `pull request: ${pullRequest.title}`, body: pullRequest.body }]
    : [];
  const destinations = [...plan.urls, place, plan.count, `hooks ${hooks}`, ...plan.commits.map(({ id }) => id)];
  return {
    risks: risks.flatMap((risk) => risk || []),
    previews: [...proposal, ...(plan.count > 0 ? described.previews : [])],
    facts: destinations.map((each) => `push ${each}`),
  };
}

/** Pushes the commit that has just landed, and opens its pull request. `serial` is the review whose yes stands in for the question. */
export async function publish(
  send: Send,
  serial: number,
  { pullRequest }: CommitWish,
  landed: { branch: string; commit: string },
): Promise<Text> {
  const { branch, commit } = landed;
  const answered = <Plan>(step: Step<Plan>, commitOf: (plan: Plan) => string): Step<Plan> => ({
    ...step,
    async prepare(context) {
      const action = await step.prepare(context);
      if (commitOf(action.plan) !== commit) throw gitProblems.stale();
      return { ...action, answeredBy: serial };
    },
  });
  const pushed = await send(
    'git',
    answered(pushStep({ branch }), (plan) => plan.commit),
  );
  if (pushed.status !== 'done') return lines(say.notPushed, verbatim(pushed.text));
  if (!pullRequest) return verbatim(pushed.text);
  const step = answered(
    { prepare: (context) => preparePullRequest({ ...pullRequest, branch }, context), perform: performPullRequest },
    ({ proposal }) => proposal.commit,
  );
  const opened = await send('pr_create', step);
  return lines(verbatim(pushed.text), opened.status !== 'done' && say.notOpened, verbatim(opened.text));
}
