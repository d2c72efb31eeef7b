import { execFile, execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync, statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { promisify } from 'node:util';
import { expect, onTestFinished, test } from 'vitest';
import { isOwnPort } from '../../src/store/own-ports.ts';
import { brief, NO_WAIT, policyWith, write } from '../core/support.ts';
import { freePort } from '../sandbox/servers.ts';
import { missing, unavailable } from '../support/programs.ts';
import { project } from '../support/project.ts';
import { scratch } from '../support/scratch.ts';
import { joinedProject, operator, outcomeOf, personOn, WITH_HUB } from './support.ts';

const NTFY = resolve('.cache/ntfy/bin/ntfy');
const hubFinding = async (home, env = {}) =>
  JSON.parse((await home.run(['doctor', '--json'], { env })).stdout).findings.find(({ area }) => area === 'hub');

test('a mistake on the command line names its cause', async () => {
  const admin = await operator();
  for (const [line, cause] of [
    ['serve --port 0 --listen 0.0.0.0', '--tls-cert and --tls-key, or --public-url'],
    ['serve --port 0 --public-url http://hub.example.com', 'https://HOST'],
    ['serve --port 0 --tls-cert cert.pem', '--tls-cert needs --tls-key'],
    ['serve --port 0 --oidc-issuer http://id.example.com --oidc-client hub', "provider's https://"],
    ['serve --database mysql://db', 'postgres://'],
    ['token --person ann --machine laptop', 'either --person'],
    ['token --machine laptop --reviewer ann', '--reviewer needs --owner'],
    ['revoke --token 0123 --person ann', 'one of --person'],
    ['allow ann@example.com --account 00u1', 'ISSUER#SUBJECT'],
    ['join http://hub.example.com', 'https://HOST'],
  ])
    expect(await admin.run(['hub', ...line.split(' ')]), line).toMatchObject({
      status: 1,
      stderr: expect.stringContaining(cause),
    });
  expect(await admin.json('hub', 'list')).toEqual({ people: [], machines: [], accounts: [], tokens: [] });
});

test('a machine joins and leaves, and a policy may have no channel but the hub', async () => {
  const admin = await operator();
  const { url } = await admin.serve();
  expect(isOwnPort(join(admin.state, 'a-project'), Number(new URL(url).port))).toBe(true);
  const key = await admin.token('--person', 'ann');
  const ann = personOn(url, key);
  const home = await project({ policy: policyWith({ approval: { ...NO_WAIT, channels: ['hub'] } }) });
  const agent = await home.connect();
  expect(brief(await agent.finish(...write('src/a.js')))).toBe('denied/approval_failed');
  expect(await hubFinding(home)).toMatchObject({ level: 'warn', code: 'hub_not_joined' });

  const file = join(home.state, 'hub.json');
  expect((await home.run(['hub', 'join', url], { input: key })).stderr).toContain("does not take this as a machine's");
  expect(existsSync(file)).toBe(false);
  const input = await admin.cli('hub', 'token', '--machine', 'laptop');
  expect((await home.run(['hub', 'join', url], { input })).stdout).toContain('as laptop');
  expect(statSync(file).mode & 0o777).toBe(0o600);
  expect(await hubFinding(home)).toMatchObject({ level: 'ok', code: 'hub_connected' });

  // The server that was already running takes it up.
  const asked = await agent.call(...write('src/a.js'));
  expect(asked.text).toContain('at their Duckgate hub');
  await ann.answer((await ann.sees(1))[0].id, 'yes');
  expect(brief(await outcomeOf(agent, asked))).toBe('done');

  await agent.call(...write('src/b.js'));
  await ann.sees(1);
  await home.cli('hub', 'leave');
  expect([await ann.open(), existsSync(file)]).toEqual([[], false]);
});

test("a program's own agent is answered at the hub, and the program can then end", async () => {
  const admin = await operator();
  const { url } = await admin.serve();
  const ann = personOn(url, await admin.token('--person', 'ann'));
  const home = await joinedProject(url, await admin.token('--machine', 'runner'));
  const program = `
    import { openGate } from ${JSON.stringify(resolve('dist/index.mjs'))};
    const gate = openGate();
    const { status } = await gate.call('fs_write', { path: 'src/a', content: '', purpose: 'Add' }, { wait: Infinity });
    await gate.close();
    console.log(status);`;
  const ran = promisify(execFile)(process.execPath, ['--input-type=module', '-e', program], {
    cwd: home.root,
    env: home.env,
  });
  onTestFinished(() => void ran.child.kill());
  await ann.answer((await ann.sees(1))[0].id, 'grant');
  expect((await ran).stdout).toBe('done\n');
  expect(await ann.history()).toMatchObject([{ choice: 'grant', ending: { taken: true } }]);
});

test('behind a proxy, sign-ins are counted by the address that the proxy gives', async () => {
  const { listening } = await (await operator()).serve('--public-url', 'https://hub.example.com');
  const attempt = async (from) =>
    (await fetch(`${listening}/api/sign-in/start`, { method: 'POST', headers: { 'x-forwarded-for': from } })).status;
  // The caller writes all of the header but its last entry.
  const statuses = await Promise.all(Array.from({ length: 70 }, (_, index) => attempt(`claim${index}, 192.0.2.1`)));
  expect([statuses.includes(429), await attempt('192.0.2.2')]).toEqual([true, 404]);
});

test.skipIf(missing('openssl'))('a hub serves TLS, and a machine checks its certificate', async () => {
  const admin = await operator();
  const subject = '-subj /CN=Hub -addext subjectAltName=IP:127.0.0.1';
  const request = `req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -keyout key.pem -out cert.pem ${subject}`;
  execFileSync('openssl', request.split(' '), { cwd: admin.root, stdio: 'ignore' });
  const { url } = await admin.serve('--tls-cert', 'cert.pem', '--tls-key', 'key.pem');
  expect(url).toMatch(/^https:/);
  const home = await joinedProject(url, await admin.token('--machine', 'laptop'));
  expect(await hubFinding(home)).toMatchObject({
    code: 'hub_unusable',
    message: expect.stringContaining('certificate'),
  });
  expect(await hubFinding(home, { NODE_EXTRA_CA_CERTS: admin.path('cert.pem') })).toMatchObject({
    code: 'hub_connected',
  });
});

test.skipIf(unavailable(existsSync(NTFY), 'ntfy', 'micromamba create -y -p "$PWD/.cache/ntfy" -c conda-forge ntfy'))(
  'a notification through ntfy links to the request, and holds no key',
  async () => {
    const address = `127.0.0.1:${await freePort()}`;
    const settings = join(scratch({ 'server.yml': `listen-http: ${address}\n` }), 'server.yml');
    const ntfy = spawn(NTFY, ['serve', '--config', settings], { env: {}, stdio: 'ignore' });
    const exited = once(ntfy, 'exit');
    onTestFinished(async () => void (await (ntfy.kill() && exited)));
    await expect.poll(async () => (await fetch(`http://${address}/v1/health`)).status).toBe(200);

    const admin = await operator();
    const { url } = await admin.serve();
    const headers = { 'X-Template': 'yes', 'X-Message': '{{.text}}' };
    const approval = { ...WITH_HUB, notify: { url: `http://${address}/ducks`, headers, after: '0s' } };
    const home = await joinedProject(url, await admin.token('--machine', 'laptop'), { approval });
    await (await home.connect()).call(...write('src/a.js'));
    const received = async () => (await fetch(`http://${address}/ducks/json?poll=1`)).text();
    await expect.poll(received).not.toBe('');
    const link = `${url}/#inbox?request=${(await home.request()).request}`;
    const { message, click } = JSON.parse(await received());
    expect(click).toBe(link);
    expect(message).toMatch(/^Duckgate: worker .*src\/a\.js/);
    expect(message.endsWith(` ${link}`)).toBe(true);
    expect(await received()).not.toContain('duckgate_');
  },
);

test('`serve` holds none of the hub itself', () => {
  const packagesIn = (bundle) =>
    ['pg', 'kysely', 'openid-client', 'uqr'].filter((name) =>
      readFileSync(`dist/${bundle}.bundle`, 'utf8').includes(`node_modules/${name}/`),
    );
  expect([packagesIn('program').length, packagesIn('serve'), packagesIn('hook')]).toEqual([4, [], []]);
});
