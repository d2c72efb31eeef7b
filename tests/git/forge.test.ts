import { delimiter } from 'node:path';
import { afterEach, beforeEach, describe, expect, test, vi } from 'vitest';
import { ciResults } from '../../src/git/forge/ci.ts';
import { locateForge } from '../../src/git/forge/locate.ts';
import { openPullRequest } from '../../src/git/forge/pull-request.ts';
import { openRepository } from '../../src/git/repository.ts';
import { scratch } from '../support/scratch.ts';
import { GITHUB_TOKEN, startGitHub, startServer } from './github.ts';
import { GIT_ENV, plainGit, writeScript } from './repository.ts';

function setEnvironment(variables) {
  for (const [name, value] of Object.entries(variables)) vi.stubEnv(name, value);
}

beforeEach(() => {
  for (const name of Object.keys(process.env)) if (/^(GH|GITHUB|GITEA)_/.test(name)) vi.stubEnv(name, undefined);
  const bin = scratch();
  // Like the real gh, it prefers a token in its environment, whatever the host.
  const gh = '[ -n "$GH_ENTERPRISE_TOKEN" ] && echo "$GH_ENTERPRISE_TOKEN" && exit';
  writeScript(bin, 'gh', `${gh}\ncase "$3" in *=github.com|*=login.example) echo from-gh;; *) exit 1;; esac`);
  writeScript(bin, 'ssh', '[ "$3" = work ] && echo "hostname github.com" || echo "hostname $3"');
  setEnvironment({ ...GIT_ENV, PATH: bin + delimiter + process.env.PATH });
});
afterEach(() => vi.unstubAllEnvs());

function projectAt(remote) {
  const root = scratch();
  plainGit(root, 'init', '--quiet');
  plainGit(root, 'remote', 'add', 'origin', remote);
  return root;
}

const forgeAt = async (remote) => locateForge(await openRepository(projectAt(remote)), 'origin');

describe('which token belongs to which server (nothing is contacted)', () => {
  const tokens = { GITHUB_TOKEN: 'cloud', GH_ENTERPRISE_TOKEN: 'enterprise', GITEA_TOKEN: 'tea' };
  const named = { ...tokens, GH_HOST: 'hub.example', GITEA_URL: 'https://tea.example/git/' };

  test.each([
    ['https://me:secret@github.com/acme/shop.git', named, 'https://api.github.com', 'cloud'],
    ['git@github.com:acme/shop', { ...named, GH_TOKEN: 'first' }, 'https://api.github.com', 'first'],
    ['ssh://git@ssh.github.com:443/acme/shop.git', {}, 'https://api.github.com', 'from-gh'],
    ['work:acme/shop.git', named, 'https://api.github.com', 'cloud'],
    ['https://acme.ghe.com/acme/shop/', named, 'https://api.acme.ghe.com', 'cloud'],
    ['git@hub.example:acme/shop.git', named, 'https://hub.example/api/v3', 'enterprise'],
    [
      'https://hub.example/acme/shop',
      { GH_HOST: 'hub.example', GITHUB_TOKEN: 'cloud' },
      'https://hub.example/api/v3',
      undefined,
    ],
    ['https://login.example/acme/shop', named, 'https://login.example/api/v3', 'from-gh'],
    ['http://login.example/acme/shop', named, 'https://login.example/api/v3', 'from-gh'],
    [
      'https://github.com/acme/shop',
      { ...tokens, GITHUB_SERVER_URL: 'https://hub.example' },
      'https://api.github.com',
      'from-gh',
    ],
    ['ssh://git@tea.example:2222/acme/shop.git', named, 'https://tea.example/git/api/v1', 'tea'],
  ])('%s', async (remote, variables, api, token) => {
    setEnvironment(variables);
    const forge = await forgeAt(remote);
    expect({ ...forge, token: forge.token() }).toMatchObject({ api, token, owner: 'acme', repo: 'shop' });
  });

  test.each([
    'https://github.com.other.example/acme/shop',
    'https://github.com@other.example/acme/shop',
    'https://tea.example:8443/acme/shop',
    'http://tea.example/acme/shop',
    'git@other.example:acme/shop.git',
    '/srv/acme/shop.git',
  ])('%s gets none', async (remote) => {
    setEnvironment(named);
    await expect(forgeAt(remote)).rejects.toMatchObject({ code: 'unknown_forge' });
  });

  test('nor does a server on this machine that is not Gitea', async () => {
    setEnvironment(tokens);
    const other = await startServer(() => [404, {}]);
    await expect(forgeAt(`${other.url}/acme/shop`)).rejects.toMatchObject({ code: 'unknown_forge' });
    expect(other.requests.map((request) => request.authorization)).toEqual([undefined]);
  });
});

describe('GitHub', () => {
  async function start() {
    const github = await startGitHub();
    setEnvironment(github.env);
    github.state.branches = { main: 'a1', 'fix/価格#1': 'b2' };
    const proposal = { title: 'Fix {owner}', body: '', draft: true, branch: 'fix/価格#1', commit: 'b2' };
    const open = async (changes = {}) => openPullRequest(await forgeAt(github.remote), { ...proposal, ...changes });
    return { ...github, open };
  }

  test('opens a draft into the default branch, and finds it the second time', async () => {
    const { open, state, url } = await start();
    const expected = { number: 1, url: `${url}/acme/shop/pull/1`, base: 'main' };
    expect(await open()).toEqual({ ...expected, existed: false });
    expect(await open()).toEqual({ ...expected, existed: true });
    expect(state.pulls).toMatchObject([{ title: 'Fix {owner}', draft: true }]);
  });

  test('says what is wrong with the branches', async () => {
    const { open, state } = await start();
    await expect(open({ branch: 'local' })).rejects.toThrow('not on the remote yet');
    await expect(open({ commit: 'c3' })).rejects.toThrow('not at the same commit');
    await expect(open({ base: 'nowhere' })).rejects.toThrow('no branch "nowhere"');
    await expect(open({ branch: 'main' })).rejects.toMatchObject({ code: 'same_branch' });
    state.branches.main = 'b2';
    await expect(open()).rejects.toThrow('No commits between');
    expect(state.pulls).toEqual([]);
  });

  const spent = { 'x-ratelimit-remaining': '0', 'x-ratelimit-reset': `${Math.floor(Date.now() / 1000) + 36_000}` };
  test.each([
    ['a spent rate limit', [403, { message: 'Slow down' }, spent], /again in (59\d|600) minutes/],
    ['a secondary rate limit', [429, {}, { 'retry-after': '120' }], /again in 2 minutes/],
    ['a rate limit with no header', [403, { message: 'Over a secondary rate limit' }], /again in 1 minute/],
    ['an expired token', [401, { message: 'Bad credentials' }], /new one in GH_TOKEN/],
    ['a hidden repository', [404, {}], /no repository acme\/shop/],
    ['an echoed token', [403, { message: `No access for ${GITHUB_TOKEN}` }], /No access for \*\*\*$/],
    ['an empty reply', [204, ''], /could not make sense/],
    ['a login page', [200, '<html>', { 'content-type': 'text/html' }], /could not make sense/],
    ['a server error', [502, ''], /HTTP 502/],
  ])('explains %s', async (_, reply, message) => {
    const { open, state } = await start();
    state.interrupt = () => reply;
    await expect(open()).rejects.toThrow(message);
  });

  test('follows neither a redirect nor a Link to another server', async () => {
    const { open, state, remote } = await start();
    const elsewhere = await startServer(() => [200, {}]);
    state.interrupt = () => [307, {}, { location: elsewhere.url }];
    await expect(open()).rejects.toMatchObject({ code: 'forge_moved' });

    state.commits = { a1: { checks: [] } };
    const firstPage = [200, { check_runs: [{ conclusion: 'success' }] }, { link: `<${elsewhere.url}>; rel="next"` }];
    state.interrupt = ({ url }) =>
      url.pathname.endsWith('check-runs') && url.searchParams.get('page') === '1' && firstPage;
    expect((await ciResults(projectAt(remote), ['a1'])).get('a1')).toBe('passed');
    expect(elsewhere.requests).toEqual([]);
  });

  test('G12: CI results join check runs and commit statuses, over all their pages', async () => {
    const { state, remote } = await start();
    const many = Array(120).fill('success');
    state.commits = {
      checksOnly: { checks: ['success', 'skipped', 'neutral'] },
      statusesOnly: { statuses: ['success'] },
      lateCheck: { checks: [...many, 'timed_out'], statuses: ['success'] },
      lateStatus: { checks: ['success'], statuses: [...many, 'error'] },
      running: { checks: ['success', null] },
      cancelled: { checks: ['success', 'cancelled'] },
      allSkipped: { checks: ['skipped'] },
      noCi: {},
    };
    const results = await ciResults(projectAt(remote), [...Object.keys(state.commits), 'notPushed']);
    expect(Object.fromEntries(results)).toEqual({
      checksOnly: 'passed',
      statusesOnly: 'passed',
      lateCheck: 'failed',
      lateStatus: 'failed',
      running: 'pending',
      cancelled: 'none',
      allSkipped: 'none',
      noCi: 'none',
      notPushed: 'none',
    });
  });

  test('with a fine-grained token, workflow runs count in place of check runs, beside the statuses', async () => {
    const { state, remote } = await start();
    const forbidding =
      (route) =>
      ({ url }) =>
        route.test(url.pathname) && [403, { message: 'Resource not accessible by personal access token' }];
    state.interrupt = forbidding(/check-runs$/);
    state.commits = {
      runsOnly: {
        runs: [
          [1, 'success'],
          [2, 'skipped'],
        ],
      },
      statusesOnly: { statuses: ['success'] },
      failedRun: { runs: [[1, 'failure']], statuses: ['success'] },
      failedStatus: { runs: [[1, 'success']], statuses: ['failure'] },
      runAgain: {
        runs: [
          [1, 'success'],
          [1, 'cancelled'],
        ],
      },
      running: { runs: [[1, null]] },
    };
    const results = await ciResults(projectAt(remote), [...Object.keys(state.commits), 'notPushed']);
    expect([...results.values()]).toEqual(['passed', 'passed', 'failed', 'failed', 'passed', 'pending', 'none']);

    // Statuses alone would pass a commit whose workflows failed.
    state.interrupt = forbidding(/runs$/);
    await expect(ciResults(projectAt(remote), ['failedRun'])).rejects.toThrow(/Actions and Commit statuses/);
  });

  test('a token that cannot see the repository is not mistaken for a lack of CI', async () => {
    const { remote } = await start();
    vi.stubEnv('GITHUB_TOKEN', undefined);
    await expect(ciResults(projectAt(remote), ['a1'])).rejects.toMatchObject({ code: 'forge_not_found' });
  });
});
