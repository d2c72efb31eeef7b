import { request } from 'node:http';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { startWebServer } from '../../src/cli/web.ts';
import { Project } from '../../src/project/project.ts';
import { missing } from '../support/programs.ts';
import { choose, project, REVISIONS } from '../support/project.ts';
import { terminal } from '../support/terminal.ts';
import { connectOverHttp, up } from '../support/up.ts';

const read = { name: 'fs_read', paths: ['src/**'] };
const policy = { allowed_tools: [read, { name: 'fs_write', paths: ['src/**'] }] };
const write = (name) => ({ path: `src/${name}`, content: `${name}\n`, purpose: 'Add a file' });
const initialize = JSON.stringify({
  jsonrpc: '2.0',
  id: 1,
  method: 'initialize',
  params: { protocolVersion: REVISIONS[0], capabilities: {}, clientInfo: { name: 'raw', version: '1' } },
});

/** `fetch` would not send a Host or a length of our choosing. */
function post(url, headers, body = initialize) {
  const usual = { 'content-type': 'application/json', accept: 'application/json, text/event-stream' };
  return new Promise((resolve, reject) => {
    request(url, { method: 'POST', agent: false, headers: { ...usual, ...headers } }, (reply) =>
      resolve(reply.resume()),
    )
      .on('error', reject)
      .end(body);
  });
}

describe.each(REVISIONS)('over HTTP, in revision %s', (revision) => {
  test('G1 A2.5 a client answers its own question, and the token picks the role', async () => {
    const home = await project({ policy });
    const server = await up(home);
    const agent = await server.connect({ revision, elicit: () => choose('yes') });
    expect(await agent.call('fs_write', write('a.js'))).toMatchObject({ status: 'done' });
    expect(agent.questions[0].message).toMatch(/^May I create src\/a\.js\?/);
    expect(home.read('src/a.js')).toBe('a.js\n');

    const planner = await server.connect({ revision, role: 'sub_planner' });
    expect(await planner.tools()).not.toContain('fs_write');
    expect(await planner.call('fs_write', write('b.js'))).toMatchObject({ isError: true });

    const cancel = new AbortController();
    const silent = await server.connect({ revision });
    const call = silent.call('fs_write', write('c.js'), { signal: cancel.signal }).catch(() => 'cancelled');
    await home.request();
    cancel.abort();
    expect(await call).toBe('cancelled');
    await expect.poll(() => home.json('pending')).toEqual([]);
    expect(await server.stop()).toBe(0);
    expect(server.errors()).toBe('');
  });

  test('A6.1 with `channels: [inbox]` the client is not asked, and a dialog left open yields to the inbox', async () => {
    const home = await project({ policy: { ...policy, approval: { channels: ['inbox'], wait: '1s' } } });
    const server = await up(home);
    const agent = await server.connect({ revision, elicit: () => choose('yes') });
    const { status, id, text } = await agent.call('fs_write', write('a.js'));
    expect([status, agent.questions]).toEqual(['pending', []]);
    expect(text).not.toContain(server.key);
    await home.cli('approve', id);
    expect(await agent.finish('wait', { id })).toMatchObject({ status: 'done' });

    await home.setPolicy({ ...policy, approval: { wait: '1s' } });
    const never = revision === REVISIONS[0] ? new Promise(() => {}) : { action: 'cancel' };
    const away = await server.connect({ revision, elicit: () => never });
    const later = await away.call('fs_write', write('b.js'));
    await home.cli('approve', later.id);
    expect(await away.finish('wait', { id: later.id })).toMatchObject({ status: 'done' });
    expect(server.errors()).toBe('');
  });
});

test('it refuses a wrong token, Host or Origin, a body too large, and the session of another token', async () => {
  const server = await up(await project({ policy }));
  const authorization = `Bearer ${server.tokens.worker}`;
  const status = async (headers, body?) => (await post(server.mcp_url, { authorization, ...headers }, body)).statusCode;
  const { port } = new URL(server.origin);

  expect(await status({ origin: server.origin })).toBe(200);
  expect(await status({ host: `localhost:${port}` })).toBe(200);
  for (const wrong of ['', 'Bearer', 'Bearer x', `Bearer ${server.key}`])
    expect(await status({ authorization: wrong })).toBe(401);
  for (const host of [`example.test:${port}`, '127.0.0.1:1']) expect(await status({ host })).toBe(403);
  for (const origin of ['null', 'http://example.test', 'http://127.0.0.1:1', `https://127.0.0.1:${port}`])
    expect(await status({ origin })).toBe(403);
  expect(await status({ 'content-length': 100_000_000 })).toBe(413);
  expect(await status({}, '{"jsonrpc"')).toBe(400);

  const session = { 'mcp-session-id': (await post(server.mcp_url, { authorization })).headers['mcp-session-id'] };
  const ping = JSON.stringify({ jsonrpc: '2.0', id: 2, method: 'ping' });
  expect(await status(session, ping)).toBe(200);
  expect(await status({ ...session, authorization: `Bearer ${server.tokens.sub_planner}` }, ping)).toBe(404);
});

test('tokens outlive a restart and the page key does not; a bad or taken port is explained', async () => {
  const home = await project({ policy: { ...policy, roles: { reviewer: { allowed_tools: [read] } } } });
  const first = await up(home);
  expect(Object.keys(first.tokens)).toEqual(['root_planner', 'sub_planner', 'worker', 'reviewer']);
  expect(new Set(Object.values(first.tokens)).size).toBe(4);
  const taken = await home.run(['up', '--new-tokens', '--port', new URL(first.origin).port]);
  expect(taken).toMatchObject({ status: 1, stderr: expect.stringContaining('is in use') });
  expect((await home.run(['up', '--port', '70000'])).stderr).toContain('is not a port');

  const second = await up(home);
  expect(second.tokens).toEqual(first.tokens);
  expect(second.key).not.toBe(first.key);
  expect((await up(home, ['--new-tokens'])).tokens.worker).not.toBe(first.tokens.worker);
});

test('A4.4 --mode and --trust-policy hold for HTTP too', async () => {
  const home = await project({ policy, accept: false });
  const agent = await (await up(home, ['--mode', 'trusted', '--trust-policy'])).connect();
  expect(await agent.call('fs_write', write('a.js'))).toMatchObject({ status: 'done' });
});

test('an idle token starts a new task, without its grants, in the same session', async () => {
  const home = await project({ policy });
  vi.stubEnv('DUCKGATE_STATE_DIR', home.state);
  const opened = new Project({ root: home.root });
  vi.useFakeTimers({ toFake: ['Date', 'setInterval', 'clearInterval'] });
  const server = await startWebServer(opened, { port: 0 });
  onTestFinished(async () => {
    await server.close();
    opened.close();
    vi.useRealTimers();
    vi.unstubAllEnvs();
  });
  const agent = await connectOverHttp(server.mcpUrl, server.tokens.get('worker'), { elicit: () => choose('grant') });
  const askedAfter = async (minutes, name) => {
    vi.advanceTimersByTime(minutes * 60_000);
    expect(await agent.call('fs_write', write(name))).toMatchObject({ status: 'done' });
    return agent.questions.length;
  };
  expect(await askedAfter(0, 'a.js')).toBe(1);
  expect(await askedAfter(29, 'b.js')).toBe(1);
  expect(await askedAfter(29, 'c.js')).toBe(1);
  expect(await askedAfter(31, 'd.js')).toBe(2);
});

describe.skipIf(missing('tmux'))('in a terminal', () => {
  test('A7.2 it prints its addresses, puts questions to the person, and leaves on Ctrl-C', async () => {
    const home = await project({ policy });
    const screen = terminal(home, ['up', '--port', '0'], { columns: 120 });
    await screen.shows("I'm watching");
    const [, url, token] = /(http\S+\/mcp)[\s\S]* worker +(\S+)/.exec(screen.screen());
    const outcome = (await connectOverHttp(url, token)).finish('fs_write', write('a.js'));
    await screen.shows('Your answer');
    screen.enter('y');
    expect(await outcome).toMatchObject({ status: 'done' });
    await screen.shows('Thanks');
    screen.press('C-c');
    await screen.shows('[exit 0]');
  });
});
