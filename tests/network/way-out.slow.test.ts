import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { connect, createServer as createTcpServer } from 'node:net';
import { join } from 'node:path';
import { pipeline } from 'node:stream';
import { createServer as createTlsServer } from 'node:tls';
import { Server as ProxyServer } from 'proxy-chain';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { call as callForge } from '../../src/git/forge/api.ts';
import { scriptedModel } from '../chat/scripted-model.ts';
import { brief, NO_WAIT, policyWith, write } from '../core/support.ts';
import { GITHUB_TOKEN, startGitHub } from '../git/github.ts';
import { CLIENT } from '../hub/provider.ts';
import { caller, joinedProject, operator, outcomeOf, personOn } from '../hub/support.ts';
import { freePort } from '../sandbox/servers.ts';
import { missing } from '../support/programs.ts';
import { project } from '../support/project.ts';
import { scratch } from '../support/scratch.ts';
import { guarding, lowRisk } from '../upstream/fixture.ts';
import { hostedServer, onLoopback } from '../upstream/hosted.ts';
import { listener } from '../upstream/listener.ts';

// Only the proxy can look this name up, so whatever arrives under it has come that way.
const HOST = 'far.test';

async function listening(server) {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  return server.address().port;
}

/** A real proxy that wants a login. `seen` has each `host:port` that it let through. */
async function office() {
  const seen = [];
  const dnsLookup = (_name, { all }, found) =>
    all ? found(null, [{ address: '127.0.0.1', family: 4 }]) : found(null, '127.0.0.1', 4);
  const proxy = new ProxyServer({
    host: '127.0.0.1',
    port: 0,
    prepareRequestFunction({ username, password, hostname, port }) {
      if (username !== 'me' || password !== 'p@ss') return { requestAuthentication: true };
      seen.push(`${hostname}:${port}`);
      return { dnsLookup };
    },
  });
  await proxy.listen();
  onTestFinished(() => proxy.close(true));

  const folder = scratch();
  const request = `req -x509 -newkey ed25519 -nodes -keyout key -out cert -subj /CN=Far -addext subjectAltName=DNS:${HOST}`;
  execFileSync('openssl', request.split(' '), { cwd: folder, stdio: 'ignore' });
  const [key, cert] = ['key', 'cert'].map((name) => readFileSync(join(folder, name)));

  /** Puts TLS in front of a server on loopback, and gives its address under the far name. */
  async function far(url) {
    const { port, pathname } = new URL(url);
    const relay = (client) => pipeline(client, connect(port, '127.0.0.1'), client, () => {});
    return `https://${HOST}:${await listening(createTlsServer({ key, cert }, relay))}${pathname.replace(/\/$/, '')}`;
  }
  const url = `http://me:p%40ss@127.0.0.1:${proxy.port}`;
  return { url, seen, far, env: { HTTPS_PROXY: url, NODE_EXTRA_CA_CERTS: join(folder, 'cert') } };
}

const plainlyFar = (url) => url.replace('127.0.0.1', HOST);
const hubFinding = async (home, env) =>
  JSON.parse((await home.run(['doctor', '--json'], { env })).stdout).findings.find(({ area }) => area === 'hub');

describe.skipIf(missing('openssl'))('behind a proxy', () => {
  test('a question goes to the hub, and its answer comes back', async () => {
    const [{ far, env }, admin] = await Promise.all([office(), operator()]);
    const { url } = await admin.serve();
    const ann = personOn(url, await admin.token('--person', 'ann'));
    const home = await joinedProject(await far(url), await admin.token('--machine', 'laptop'), { env });
    const agent = await home.connect();
    const asked = await agent.call(...write('src/a.js'));
    await ann.answer((await ann.sees(1))[0].id, 'yes');
    expect(brief(await outcomeOf(agent, asked))).toBe('done');
  });

  test('a proxy that fails is named, with no password, and is never gone around', async () => {
    const [{ far, env, url: proxy, seen }, admin] = await Promise.all([office(), operator()]);
    const [{ url }, token] = [await admin.serve(), await admin.token('--machine', 'laptop')];
    const home = await joinedProject(await far(url), token, { env });
    for (const [variables, cause] of [
      [{ HTTPS_PROXY: proxy.replace('p%40ss', 'medlar') }, 'own proxy answered 407'],
      [{ HTTPS_PROXY: `me:medlar@127.0.0.1:${await freePort()}` }, "could not reach this machine's own proxy"],
      [{ HTTPS_PROXY: 'socks5://me:medlar@127.0.0.1:1' }, 'in its own HTTPS_PROXY'],
      [{ NODE_EXTRA_CA_CERTS: '' }, 'certificate'],
    ]) {
      const { code, message } = await hubFinding(home, variables);
      expect([code, message, message.includes('medlar')]).toEqual([
        'hub_unusable',
        expect.stringContaining(cause),
        false,
      ]);
    }
    expect((await hubFinding(home, { HTTPS_PROXY: '', all_proxy: proxy })).code).toBe('hub_connected');

    // This address leads to this machine without being loopback by name.
    const own = (await far(url)).replace(HOST, '[::ffff:127.0.0.1]');
    seen.length = 0;
    expect((await hubFinding(home, { DUCKGATE_HUB: url, HTTP_PROXY: proxy })).code).toBe('hub_connected');
    const { message } = await hubFinding(home, { DUCKGATE_HUB: own, NO_PROXY: 'example.com, ::ffff:0:0/96' });
    expect([message, seen]).toEqual([expect.stringContaining('certificate'), []]);
  });

  test('a proxy that never answers does not keep a command from ending', async () => {
    const silent = await listening(createTcpServer((socket) => socket.on('error', () => {}).resume()));
    const env = { HTTPS_PROXY: `127.0.0.1:${silent}` };
    const home = await joinedProject(`https://${HOST}`, `duckgate_${'A'.repeat(43)}`, { env });
    expect(await home.json('pending')).toEqual([]);
  });

  test.each(['https', 'http'])('another MCP server answers over %s', async (scheme) => {
    const [{ far, env, url: proxy }, server] = await Promise.all([office(), hostedServer()]);
    const url = scheme === 'https' ? await far(server.settings.url) : plainlyFar(server.settings.url);
    const options = { server, settings: { url }, env: scheme === 'https' ? env : { http_proxy: proxy } };
    const { home } = await guarding([lowRisk(['whoami'])], options);
    expect((await (await home.connect()).finish('fx__whoami')).text).toBe('you sent null');
  });

  test('a notification, the exported log and the chat get out', async () => {
    const [{ far, env }, phone, collector, model] = await Promise.all([
      office(),
      listener(),
      listener(),
      scriptedModel(['Quack']),
    ]);
    const approval = { ...NO_WAIT, notify: { url: await far(phone.url), after: '0s' } };
    const home = await project({ policy: policyWith({ approval }), env });
    await (await home.connect()).call(...write('src/a.js'));
    await expect.poll(() => phone.posts[0]?.body.text).toContain('src/a.js');

    await home.cli('log', 'export', '--endpoint', (await far(collector.url)).replace('//', '//duck:se%20cret@'));
    expect(collector.posts[0].headers.authorization).toBe(`Basic ${btoa('duck:se cret')}`);
    const chat = [
      'chat',
      '--provider',
      'openai',
      '--model',
      'scripted',
      '--base-url',
      await far(model.url),
      '-p',
      'Hi',
    ];
    expect(await home.cli(...chat)).toContain('Quack');
    const { stdout, stderr } = await home.run(chat, { env: { HTTPS_PROXY: env.HTTPS_PROXY.replace('me:', 'you:') } });
    expect(stdout + stderr).toContain('own proxy answered 407');
  });

  test("the hub finds its provider, and a login finds its server's", async () => {
    const { far, env } = await office();
    const asked = [];
    const { origin } = await onLoopback((request, response) => {
      asked.push(request.url);
      const found = request.url === '/.well-known/openid-configuration';
      response.writeHead(found ? 200 : 404, { 'content-type': 'application/json' });
      response.end(JSON.stringify({ issuer, authorization_endpoint: `${issuer}/authorize` }));
    });
    const issuer = await far(origin);
    const { url } = await (await operator({ env })).serve('--oidc-issuer', issuer, '--oidc-client', CLIENT.id);
    expect((await caller(url, '')('sign-in/start', {})).body.url).toContain(`${issuer}/authorize?`);

    const { home } = await guarding([lowRisk(['whoami'])], { server: { settings: { url: `${issuer}/mcp` } }, env });
    await home.run(['login', 'fx']);
    expect(asked).toEqual(expect.arrayContaining(['/mcp', '/.well-known/oauth-authorization-server']));
  });

  test('the forge is called', async () => {
    const [{ url: proxy }, github] = await Promise.all([office(), startGitHub()]);
    onTestFinished(() => void vi.unstubAllEnvs());
    vi.stubEnv('http_proxy', proxy);
    const api = `${plainlyFar(github.url)}/api/v3`;
    const forge = { kind: 'github', host: HOST, api, owner: 'acme', repo: 'shop', token: () => GITHUB_TOKEN };
    expect((await callForge(forge, 'GET', '')).data).toMatchObject({ full_name: 'acme/shop' });
  });
});
