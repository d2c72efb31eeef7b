import { z } from 'zod';
import { Problem } from '../../base/problem.ts';
import { requireRemote } from '../remote.ts';
import { openRepository, readHead } from '../repository.ts';
import { allPages, bodyOf, type ForgeResponse, repositoryReply } from './api.ts';
import { type Forge, locateForge } from './locate.ts';

/** Says how CI went. With `none`, the commit is not on the forge, nothing ran on it, or its run was cancelled. */
export type CiResult = 'passed' | 'failed' | 'pending' | 'none';

// Gitea sends null for an empty list.
const Statuses = z.object({
  statuses: z.array(z.object({ state: z.string() }).or(z.object({ status: z.string() }))).nullable(),
});
const CheckRuns = z.object({ check_runs: z.array(z.object({ conclusion: z.string().nullable() })) });
const WorkflowRuns = z.object({
  workflow_runs: z.array(z.object({ workflow_id: z.number(), event: z.string(), conclusion: z.string().nullable() })),
});

const WITHOUT_VERDICT = ['neutral', 'skipped'];
const CALLED_OFF = ['cancelled', 'stale'];
const UNFINISHED = ['pending', 'action_required'];
const AT_ONCE = 4;

function overall(states: readonly string[]): CiResult {
  const counted = states.filter((state) => !WITHOUT_VERDICT.includes(state));
  // A state that we do not know is no evidence of success.
  if (counted.some((state) => !['success', ...CALLED_OFF, ...UNFINISHED].includes(state))) return 'failed';
  if (counted.some((state) => UNFINISHED.includes(state))) return 'pending';
  return counted.length > 0 && counted.every((state) => state === 'success') ? 'passed' : 'none';
}

const isUnknownCommit = ({ status }: ForgeResponse) => status === 404 || status === 422;

// The reply's own `state` is no use: it says "pending" for a commit with no statuses at all.
function statusStates(forge: Forge, ref: string): Promise<string[]> {
  return allPages(forge, '/commits/{ref}/status', { ref }, (reply) => {
    const statuses = isUnknownCommit(reply) ? [] : (bodyOf(forge, reply, Statuses).statuses ?? []);
    return statuses.map((each) => ('state' in each ? each.state : each.status));
  });
}

function checkRunStates(forge: Forge, ref: string): Promise<string[]> {
  return allPages(forge, '/commits/{ref}/check-runs', { ref, filter: 'latest' }, (reply) => {
    const runs = isUnknownCommit(reply) ? [] : bodyOf(forge, reply, CheckRuns).check_runs;
    return runs.map(({ conclusion }) => conclusion ?? 'pending');
  });
}

async function workflowRunStates(forge: Forge, head_sha: string): Promise<string[]> {
  const runsIn = (reply: ForgeResponse) => bodyOf(forge, reply, WorkflowRuns).workflow_runs;
  const runs = await allPages(forge, '/actions/runs', { head_sha }, runsIn);
  // The newest come first. As with check runs, only the latest of each kind counts.
  const latest = new Map(runs.toReversed().map((run) => [`${run.workflow_id} ${run.event}`, run.conclusion]));
  return [...latest.values()].map((conclusion) => conclusion ?? 'pending');
}

/** Reads check runs, or those of GitHub Actions where a fine-grained token cannot read a private repository's. */
async function runStates(forge: Forge, commit: string): Promise<string[]> {
  if (forge.kind === 'gitea') return [];
  return checkRunStates(forge, commit).catch((error) => {
    if (error instanceof Problem && error.code === 'forge_forbidden') return workflowRunStates(forge, commit);
    throw error;
  });
}

/** Asks what the forge's CI made of each commit. If it cannot be asked, this throws a `Problem` that says why. */
export async function ciResults(root: string, commits: readonly string[]): Promise<Map<string, CiResult>> {
  const results = new Map<string, CiResult>(commits.map((commit) => [commit, 'none']));
  if (commits.length === 0) return results;
  const repository = await openRepository(root);
  const forge = await locateForge(repository, requireRemote(repository, (await readHead(repository)).branch));
  // Otherwise a token that cannot see the repository would look like commits that were never pushed.
  await repositoryReply(forge);
  const look = async (commit: string) => {
    results.set(commit, overall([...(await statusStates(forge, commit)), ...(await runStates(forge, commit))]));
  };
  for (let start = 0; start < commits.length; start += AT_ONCE) {
    await Promise.all(commits.slice(start, start + AT_ONCE).map(look));
  }
  return results;
}
