import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';

export const GITHUB_TOKEN = 'dummy-token-for-the-stand-in';

/** A server on loopback that keeps every request, and answers with `[status, body, headers]`. */
export async function startServer(answer) {
  const requests = [];
  const server = createServer(async (incoming, response) => {
    const url = new URL(incoming.url, `http://${incoming.headers.host}`);
    const body = JSON.parse((await text(incoming)) || 'null');
    const request = { method: incoming.method, url, body, authorization: incoming.headers.authorization };
    requests.push(request);
    const [status, data, headers] = answer(request);
    response.writeHead(status, { 'content-type': 'application/json; charset=utf-8', ...headers });
    response.end(typeof data === 'string' ? data : JSON.stringify(data));
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => {
    server.closeAllConnections();
    server.close();
  });
  return { url: `http://127.0.0.1:${server.address().port}`, requests };
}

const notFound = [404, { message: 'Not Found' }];
const invalid = (detail) => [422, { message: 'Validation Failed', errors: [{ resource: 'PullRequest', ...detail }] }];

function paged(url, items, wrap) {
  const size = Math.min(Number(url.searchParams.get('per_page') ?? 30), 100);
  const page = Number(url.searchParams.get('page') ?? 1);
  const next = new URL(url);
  next.searchParams.set('page', `${page + 1}`);
  const headers = page * size < items.length ? { link: `<${next}>; rel="next"` } : {};
  return [200, wrap(items.slice((page - 1) * size, page * size)), headers];
}

function createPull(state, { title, head, base, body, draft = false }, origin) {
  if (!title) return invalid({ field: 'title', code: 'missing_field' });
  if (!state.branches[head]) return invalid({ field: 'head', code: 'invalid' });
  if (!state.branches[base]) return invalid({ field: 'base', code: 'invalid' });
  if (state.branches[head] === state.branches[base]) {
    return invalid({ code: 'custom', message: `No commits between ${base} and ${head}` });
  }
  if (state.pulls.some((pull) => pull.head.ref === head && pull.base.ref === base)) {
    return invalid({ code: 'custom', message: `A pull request already exists for acme:${head}.` });
  }
  const number = state.pulls.length + 1;
  const side = (ref) => ({ ref, sha: state.branches[ref], repo: { full_name: 'acme/shop' } });
  const html_url = `${origin}/acme/shop/pull/${number}`;
  state.pulls.push({ number, html_url, title, body, draft, state: 'open', head: side(head), base: side(base) });
  return [201, state.pulls.at(-1)];
}

function commitReply(state, url, sha, kind) {
  const commit = state.commits[sha];
  if (kind === 'check-runs') {
    if (!commit) return [422, { message: `No commit found for SHA: ${sha}` }];
    const runs = (commit.checks ?? []).map((conclusion) => ({
      status: conclusion ? 'completed' : 'queued',
      conclusion,
    }));
    return paged(url, runs, (check_runs) => ({ total_count: runs.length, check_runs }));
  }
  if (!commit) return notFound;
  const states = commit.statuses ?? [];
  const unfinished = states.length === 0 || states.includes('pending');
  const combined = states.some((each) => /error|failure/.test(each)) ? 'failure' : unfinished ? 'pending' : 'success';
  const all = states.map((each, index) => ({ state: each, context: `job-${index}` }));
  return paged(url, all, (statuses) => ({ state: combined, sha, total_count: all.length, statuses }));
}

/**
 * A stand-in for a GitHub Enterprise Server that holds the private repository acme/shop. Its routes, parameters and
 * replies follow GitHub's OpenAPI description. `state.interrupt` answers in its place when it returns something.
 */
export async function startGitHub() {
  const state = { branches: {}, pulls: [], commits: {}, interrupt: (_request) => undefined };
  const server = await startServer((request) => {
    const { method, url, body, authorization } = request;
    const interruption = state.interrupt(request);
    if (interruption) return interruption;
    if (authorization && authorization.split(' ')[1] !== GITHUB_TOKEN) return [401, { message: 'Bad credentials' }];
    const route = /^\/api\/v3\/repos\/acme\/shop(.*)$/.exec(url.pathname)?.[1];
    if (!authorization || route === undefined) return notFound;
    if (route === '') return [200, { full_name: 'acme/shop', default_branch: 'main' }];
    if (route === '/pulls' && method === 'POST') return createPull(state, body, url.origin);
    if (route === '/pulls') {
      const matching = state.pulls.filter((pull) => `acme:${pull.head.ref}` === url.searchParams.get('head'));
      return paged(url, matching, (pulls) => pulls);
    }
    const name = decodeURIComponent(/^\/branches\/(.+)$/.exec(route)?.[1] ?? '');
    if (state.branches[name]) return [200, { name, commit: { sha: state.branches[name] } }];
    if (route === '/actions/runs') {
      const runs = state.commits[url.searchParams.get('head_sha')]?.runs ?? [];
      const all = runs.map(([workflow_id, conclusion]) => ({ workflow_id, event: 'push', conclusion }));
      return paged(url, all, (workflow_runs) => ({ total_count: all.length, workflow_runs }));
    }
    const [, sha, kind] = /^\/commits\/(\w+)\/(status|check-runs)$/.exec(route) ?? [];
    return sha ? commitReply(state, url, sha, kind) : notFound;
  });
  return {
    ...server,
    state,
    remote: `${server.url}/acme/shop.git`,
    env: { GITHUB_SERVER_URL: server.url, GITHUB_TOKEN },
  };
}
