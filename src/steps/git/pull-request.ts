import type { Description } from '../../base/question.ts';
import { holdsSecret } from '../../base/secrets.ts';
import { visibleLine } from '../../base/visible.ts';
import type { Action, PrepareContext, Result } from '../../gate/action.ts';
import type { Permit } from '../../gate/permit.ts';
import { type Forge, locateForge } from '../../git/forge/locate.ts';
import { openPullRequest, type Proposal } from '../../git/forge/pull-request.ts';
import { requireBranchName } from '../../git/names.ts';
import { isKnownToLag, knownDefaultBranch, requireRemote } from '../../git/remote.ts';
import { forgeProblems } from '../../messages/forge.ts';
import * as say from '../../messages/git.ts';
import { gitProblems } from '../../messages/git-problems.ts';
import { branchToSend, denialKeyOf, inRepository, requireSafeConfig, shortId } from './common.ts';

interface Plan {
  readonly forge: Forge;
  readonly proposal: Proposal;
}

interface Wish {
  readonly title: string;
  readonly body: string;
  readonly base?: string;
  readonly branch?: string;
  readonly draft?: boolean;
}

async function describe({ forge, proposal }: Plan): Promise<Description> {
  const { title, body, branch, base, draft, commit } = proposal;
  return {
    summary: say.askPullRequest(branch, base, draft),
    risks: [...((await holdsSecret(`${title}\n${body}`)) ? [say.riskSecretInText] : []), say.riskInYourName],
    scope: say.pullRequestScope(`${forge.host}/${forge.owner}/${forge.repo}`, shortId(commit)),
    previews: [{ kind: 'text', title, body }],
  };
}

/** Prepares a pull request. No token is sent before the yes, so what only the forge knows is checked afterwards. */
export function preparePullRequest(
  { title, body, base, branch: asked, draft = false }: Wish,
  context: PrepareContext,
): Promise<Action<Plan>> {
  const effects = [{ kind: 'pull_request' }] as const;
  return inRepository(context, effects, async (repository) => {
    requireSafeConfig(repository, context.auth);
    if (base) await requireBranchName(repository, base);
    if (asked) await requireBranchName(repository, asked);
    const { branch, commit } = await branchToSend(repository, context, asked || undefined);
    if (commit === undefined) throw gitProblems.noCommitYet();
    const remote = requireRemote(repository, branch);
    if (branch === (base || (await knownDefaultBranch(repository, remote)))) throw forgeProblems.sameBranch(branch);
    if (await isKnownToLag(repository, remote, branch)) throw forgeProblems.differsFromRemote(branch);
    const forge = await locateForge(repository, remote);
    if (!forge.token()) throw forgeProblems.noToken(forge.host, forge.tokenVariable);
    const plan = { forge, proposal: { title, body, base: base || undefined, draft, branch, commit } };
    const subject = `pull request ${branch}`;
    return { effects, plan, subject, denialKeys: denialKeyOf(subject, plan.proposal), describe: () => describe(plan) };
  });
}

export async function performPullRequest({ plan }: Permit<Plan>): Promise<Result> {
  const { number, url, existed } = await openPullRequest(plan.forge, plan.proposal);
  return { text: say.pullRequestOpen(number, visibleLine(url), existed), logged: { url } };
}
