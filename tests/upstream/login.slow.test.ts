import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { brief } from '../core/support.ts';
import { CLI } from '../support/project.ts';
import { hostedServer, onLoopback } from './hosted.ts';
import { browse, protectedServer } from './protected.ts';

async function logIn(home, { args = [], agrees = true, env = {} } = {}) {
  const child = spawn(process.execPath, [CLI, 'login', 'fx', ...args], {
    cwd: home.root,
    env: { ...home.env, ...env },
  });
  onTestFinished(() => void child.kill());
  let output = '';
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (chunk) => (output += chunk));
  const closed = once(child, 'close');
  await expect.poll(() => output).toMatch(/^http.*\n/m);
  const url = new URL(/^http.*/m.exec(output)[0]);
  // A stray request to the port neither ends the wait nor passes for the answer.
  expect((await fetch(`${url.searchParams.get('redirect_uri')}?code=x&state=other`)).status).toBe(404);
  expect(await browse(url.href, agrees)).toContain('You can close this tab');
  const [status] = await closed;
  return { status, output };
}

test('one login serves running agents, is renewed once among them, never shows, and ends with logout', async () => {
  const { home, policy, issued, grants, flags, expire } = await protectedServer();
  const agents = [await home.connect(), await home.connect()];
  const call = (agent = agents[0]) => agent.finish('fx__whoami');
  expect(await call()).toMatchObject({ code: 'login_needed', text: expect.stringContaining('`duckgate login fx`') });
  expect(await logIn(home)).toEqual({ status: 0, output: expect.stringContaining('Logged in to "fx"') });
  for (const agent of agents) expect((await call(agent)).text).toBe('you sent Bearer [masked]');

  await expire();
  expect((await Promise.all(agents.map((agent) => call(agent)))).map(({ text }) => text)).toEqual(
    Array(2).fill('you sent Bearer [masked]'),
  );
  expect(grants).toEqual(['authorization_code', 'refresh_token']);

  await expire();
  flags.providerIsDown = true;
  expect(brief(await call())).toBe('failed/upstream_failed');
  flags.providerIsDown = false;
  const overheard = [];
  const stranger = await onLoopback((request, response) => {
    overheard.push(request.url);
    response.end();
  });
  flags.movedTo = stranger.origin;
  expect([brief(await call()), overheard]).toEqual(['failed/upstream_failed', []]);
  flags.movedTo = undefined;
  expect(brief(await call())).toBe('done');

  const holders = (folder) =>
    readdirSync(folder, { recursive: true })
      .map((name) => join(folder, name))
      .filter((file) => statSync(file).isFile() && issued.some(({ jti }) => readFileSync(file).includes(jti)));
  expect(holders(home.root)).toEqual([]);
  expect(holders(home.state).map((file) => statSync(file).mode & 0o777)).toEqual([0o600]);

  const elsewhere = await hostedServer();
  await home.setPolicy({ ...policy, servers: { fx: elsewhere.settings } });
  expect((await call()).text).toBe('you sent null');
  await home.setPolicy(policy);

  expect(await home.cli('logout', 'fx')).toBe('Logged out of "fx": its tokens are deleted here.\n');
  expect(holders(home.state)).toEqual([]);
  expect(await issued.at(-1).constructor.find(issued.at(-1).jti)).toBeUndefined();
  expect(brief(await call())).toBe('failed/login_needed');
  expect(await home.cli('logout', 'fx')).toContain('has no login');
});

test('a login that cannot be made says why, and a registered client can be named', async () => {
  const { home, policy, server, expire } = await protectedServer({ registration: false });
  const complaint = async (name) => (await home.run(['login', name])).stderr;
  expect(await complaint('xf')).toContain('It has: fx');
  expect(await complaint('fx')).toContain('--client-id');

  const known = { args: ['--client-id', 'known'], env: { DUCKGATE_CLIENT_SECRET: 'dummy-secret' } };
  expect(await logIn(home, { ...known, agrees: false })).toEqual({
    status: 1,
    output: expect.stringContaining('access_denied'),
  });
  expect(await logIn(home, known)).toEqual({
    status: 0,
    output: expect.stringContaining('log in again when it expires'),
  });
  const agent = await home.connect();
  expect(brief(await agent.finish('fx__whoami'))).toBe('done');
  await expire();
  expect(brief(await agent.finish('fx__whoami'))).toBe('failed/login_needed');

  const headers = { 'www-authenticate': 'Bearer error="insufficient_scope", scope="admin $(x)"' };
  server.state.interrupt = () => new Response('', { status: 403, headers });
  expect((await agent.finish('fx__whoami')).text).toContain('`duckgate login fx --scope "admin"`');

  await home.setPolicy({ ...policy, servers: { fx: { ...server.settings, headers: { Authorization: 'Bearer x' } } } });
  expect(await complaint('fx')).toContain('Remove that header');
});
