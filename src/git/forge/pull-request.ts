import { z } from 'zod';
import { forgeProblems } from '../../messages/forge.ts';
import { allPages, bodyOf, call, complaintOf, repositoryReply, withoutToken } from './api.ts';
import type { Forge } from './locate.ts';

export interface Proposal {
  readonly title: string;
  readonly body: string;
  readonly draft: boolean;
  readonly branch: string;
  /** Names what the forge's branch must hold: the person approved these commits, and no others. */
  readonly commit: string;
  /** Names the branch to merge into. The default is the forge's. */
  readonly base?: string;
}

export interface PullRequest {
  readonly number: number;
  readonly url: string;
  readonly base: string;
  readonly existed: boolean;
}

const Side = z.object({ ref: z.string(), repo: z.object({ full_name: z.string() }).nullish() });
const Pull = z.object({ number: z.number(), html_url: z.string(), head: Side, base: Side });
// GitHub calls it `sha`, Gitea `id`.
const Branch = z.object({
  name: z.string(),
  commit: z.object({ sha: z.string().optional(), id: z.string().optional() }),
});

async function tipOf(forge: Forge, branch: string): Promise<string | undefined> {
  const reply = await call(forge, 'GET', '/branches/{branch}', { branch });
  if (reply.status === 404) return undefined;
  const { name, commit } = bodyOf(forge, reply, Branch);
  return name === branch ? (commit.sha ?? commit.id) : undefined;
}

function summarise(forge: Forge, pull: z.infer<typeof Pull>, existed: boolean): PullRequest {
  return { number: pull.number, url: withoutToken(forge, pull.html_url), base: pull.base.ref, existed };
}

async function findOpen(forge: Forge, branch: string, base: string): Promise<PullRequest | undefined> {
  const filter = forge.kind === 'github' ? { head: `${forge.owner}:${branch}`, base } : {};
  const pulls = await allPages(forge, '/pulls', { state: 'open', ...filter }, (reply) =>
    bodyOf(forge, reply, z.array(Pull)),
  );
  // A fork's branch may have the same name.
  const found = pulls.find(
    (pull) =>
      pull.head.ref === branch && pull.base.ref === base && pull.head.repo?.full_name === pull.base.repo?.full_name,
  );
  return found && summarise(forge, found, true);
}

/** Opens the pull request, or finds the one that is open already. */
export async function openPullRequest(forge: Forge, proposal: Proposal): Promise<PullRequest> {
  const { title, body, draft, branch, commit } = proposal;
  const repository = bodyOf(forge, await repositoryReply(forge), z.object({ default_branch: z.string() }));
  const base = proposal.base ?? repository.default_branch;
  if (base === branch) throw forgeProblems.sameBranch(branch);
  const tip = await tipOf(forge, branch);
  if (tip === undefined) throw forgeProblems.notPushed(branch);
  if (tip !== commit) throw forgeProblems.differsFromRemote(branch);
  if (proposal.base !== undefined && !(await tipOf(forge, base))) throw forgeProblems.noSuchBase(base);

  // Gitea has no draft field: it goes by the title.
  const marked = draft && !/^(WIP:|\[WIP\])/i.test(title) ? `WIP: ${title}` : title;
  const fields = forge.kind === 'gitea' ? { title: marked } : { title, draft };
  const reply = await call(forge, 'POST', '/pulls', { ...fields, body, head: branch, base });
  const exists = reply.status >= 400 && /already exists/i.test(complaintOf(forge, reply));
  const existing = exists ? await findOpen(forge, branch, base) : undefined;
  return existing ?? summarise(forge, bodyOf(forge, reply, Pull), false);
}
