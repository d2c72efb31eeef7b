import type { z } from 'zod';
import { errorMessage } from '../../base/problem.ts';
import { forgeProblems } from '../../messages/forge.ts';
import { fetchOut } from '../../network/way-out.ts';
import type { Forge } from './locate.ts';

export interface ForgeResponse {
  readonly status: number;
  readonly headers: Readonly<Record<string, string | number | undefined>>;
  readonly data: unknown;
}

type Parameters = Readonly<Record<string, unknown>>;

const TIMEOUT_MS = 30_000;
// This is Gitea's default limit, and within GitHub's.
const PAGE_SIZE = 50;
const MOST_PAGES = 40;

/** Takes the token out of a server's words: they are shown to the agent, and a server may echo what it was sent. */
export function withoutToken(forge: Forge, words: string): string {
  const token = forge.token();
  return token ? words.replaceAll(token, '***') : words;
}

/** Reads what the forge said was wrong. */
export function complaintOf(forge: Forge, { data, status }: ForgeResponse): string {
  type Detail = string | { message?: string; field?: string; code?: string } | null;
  const { message, errors } = (data ?? {}) as { message?: unknown; errors?: unknown };
  const details = (Array.isArray(errors) ? errors : []).map((detail: Detail) =>
    typeof detail === 'string' ? detail : (detail?.message ?? `${detail?.field} ${detail?.code}`),
  );
  return withoutToken(forge, [typeof message === 'string' ? message : `HTTP ${status}`, ...details].join(': '));
}

/** Reads how many seconds the forge wants to be left alone, if this reply is a rate limit. */
function rateLimitWait(forge: Forge, reply: ForgeResponse): number | undefined {
  const { status, headers } = reply;
  if (status !== 403 && status !== 429) return undefined;
  if (Number(headers['retry-after']) > 0) return Number(headers['retry-after']);
  const untilReset = Number(headers['x-ratelimit-reset']) - Date.now() / 1000;
  if (headers['x-ratelimit-remaining'] === '0') return untilReset > 0 ? untilReset : 60;
  return status === 429 || /rate limit/i.test(complaintOf(forge, reply)) ? 60 : undefined;
}

async function send(forge: Forge, method: string, path: string, parameters: Parameters): Promise<ForgeResponse> {
  const { request } = await import('@octokit/request');
  const token = forge.token();
  try {
    return await request(`${method} /repos/{owner}/{repo}${path}`, {
      ...parameters,
      baseUrl: forge.api,
      owner: forge.owner,
      repo: forge.repo,
      headers: { 'user-agent': 'duckgate', ...(token ? { authorization: `token ${token}` } : {}) },
      request: { fetch: fetchOut, redirect: 'manual', signal: AbortSignal.timeout(TIMEOUT_MS) },
    });
  } catch (error) {
    const { response } = error as { response?: ForgeResponse };
    if (response) return response;
    throw forgeProblems.unreachable(forge.host, withoutToken(forge, errorMessage(error)));
  }
}

/** Calls `path` under the repository. Throws for what any call can meet; the caller looks at the other statuses. */
export async function call(forge: Forge, method: 'GET' | 'POST', path: string, parameters: Parameters = {}) {
  const reply = await send(forge, method, path, parameters);
  const wait = rateLimitWait(forge, reply);
  if (wait !== undefined) throw forgeProblems.rateLimited(forge.host, Math.ceil(wait / 60));
  if (reply.status >= 300 && reply.status < 400) throw forgeProblems.moved(forge.host);
  if (reply.status === 401) throw forgeProblems.badToken(forge.host, forge.tokenVariable);
  if (reply.status === 403) throw forgeProblems.forbidden(forge.host, complaintOf(forge, reply));
  return reply;
}

export function bodyOf<Body>(forge: Forge, reply: ForgeResponse, shape: z.ZodType<Body>): Body {
  if (reply.status >= 400) throw forgeProblems.refused(forge.host, complaintOf(forge, reply));
  const parsed = shape.safeParse(reply.data);
  if (!parsed.success) throw forgeProblems.oddReply(forge.host);
  return parsed.data;
}

/** Reads every item of a paged list. It asks for pages by number: the address in a `Link` could lead anywhere. */
export async function allPages<Item>(
  forge: Forge,
  path: string,
  parameters: Parameters,
  itemsOf: (reply: ForgeResponse) => readonly Item[],
): Promise<Item[]> {
  const size = forge.kind === 'gitea' ? { limit: PAGE_SIZE } : { per_page: PAGE_SIZE };
  const all: Item[] = [];
  for (let page = 1; page <= MOST_PAGES; page++) {
    const reply = await call(forge, 'GET', path, { ...parameters, ...size, page });
    const items = itemsOf(reply);
    all.push(...items);
    // Gitea's administrator may cap pages below our size, and not every list of Gitea's has a `Link`.
    const mayGoOn = forge.kind === 'gitea' || items.length >= PAGE_SIZE || /rel="next"/.test(`${reply.headers.link}`);
    if (items.length === 0 || !mayGoOn) return all;
  }
  throw forgeProblems.oddReply(forge.host);
}

/** Reads the repository's own record. A forge hides a private repository from a token that cannot see it. */
export async function repositoryReply(forge: Forge): Promise<ForgeResponse> {
  const reply = await call(forge, 'GET', '');
  if (reply.status === 404)
    throw forgeProblems.notFound(forge.host, `${forge.owner}/${forge.repo}`, forge.tokenVariable);
  return reply;
}
