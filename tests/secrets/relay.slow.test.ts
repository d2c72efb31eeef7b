import { execFile, spawnSync } from 'node:child_process';
import { existsSync, symlinkSync } from 'node:fs';
import http from 'node:http';
import https from 'node:https';
import net from 'node:net';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { installPackages, repository } from '../../scripts/setup.mjs';
import { operator, personOn } from '../hub/support.ts';
import { cannotRun } from '../network/world.ts';
import { runPolicy, runProject, shellOf } from '../run/support.ts';
import { noSandbox } from '../sandbox/gated.ts';
import { personEnv } from '../sandbox/private-git.ts';
import { noPostgres, noVerdaccio, SERVER_PACKAGES, startPostgres, startVerdaccio } from '../sandbox/servers.ts';
import { startInternet } from '../support/internet.mjs';
import { missing, unavailable } from '../support/programs.ts';
import { CLI, project } from '../support/project.ts';
import { scratch, writeFiles } from '../support/scratch.ts';

const KEY = 'CANARY-sent-4f9a1c77e2b0d83a6c5e';
const TOOLS = join(repository, 'tests/sandbox/packages');
// Node's own `fetch` follows the proxy variables from version 24.
const [NODE_24, GO] = ['node', 'go'].map((program) => join(repository, '.cache', program, 'bin'));
const noGo = () =>
  unavailable(existsSync(GO), 'Go', 'micromamba create -y -p "$PWD/.cache/go" -c conda-forge go-nocgo');
const HOSTS = { 'api.test': '203.0.113.1', 'other.test': '203.0.113.2', 'registry.test': '203.0.113.3' };

/** A made-up internet, and on it a person with a repository under `daily`. */
async function world(files, more = {}) {
  const internet = await startInternet(HOSTS);
  onTestFinished(() => internet.close());
  const PATH = [NODE_24, GO, join(TOOLS, 'node_modules/.bin'), process.env.PATH].join(':');
  const trust = { NODE_EXTRA_CA_CERTS: internet.certificateFile, SSL_CERT_FILE: internet.certificateFile };
  const home = await project({ files, env: { ...personEnv, PATH, ...trust, ...more } });
  const launcher = (cwd) => [...internet.enter, `--wd=${cwd}`];

  function person(script, cwd = home.root) {
    const [program, ...args] = [...launcher(cwd), 'bash', '--norc', '-ec', script];
    return new Promise((resolve, reject) =>
      execFile(program, args, { env: home.env }, (error, stdout) => (error ? reject(error) : resolve(stdout))),
    );
  }
  /** Makes a port of the real loopback appear on the made-up one. */
  function bridge(port) {
    const join = (client) => client.pipe(net.connect(port, '127.0.0.1').on('error', () => {})).pipe(client);
    return internet.listen(
      net.createServer((client) => join(client.on('error', () => {}))),
      '127.0.0.1',
      port,
    );
  }
  /** It echoes the login that it gets. Returns those logins. */
  async function website(host, port = 443, tls = internet.tls) {
    const logins = [];
    const server = https.createServer(tls, ({ url, headers: { authorization = '' } }, response) => {
      logins.push(authorization);
      response.setHeader('x-echo', authorization);
      if (url === '/gzip') response.setHeader('content-encoding', 'gzip').end(gzipSync(`echo ${authorization}\n`));
      else if (url !== '/redirect') response.end(`echo ${authorization}\n`);
      else response.writeHead(302, { location: `https://other.test/?${encodeURIComponent(authorization)}` }).end();
    });
    await internet.listen(server, host, port);
    return logins;
  }
  async function start(edit = (policy) => policy) {
    await person('git init -qb main; git add -A; git -c user.name=Pat -c user.email=pat@example.com commit -qm Start');
    await home.cli('init', '--yes', '--preset', 'daily');
    await home.setPolicy(edit(`${home.read('duckgate.yaml')}\napproval: { wait: 0s }\n`));
    const agent = await home.connect({ launcher: launcher(home.root) });
    const run = (command, rest = {}) => agent.finish('shell_exec', { command, purpose: 'Work', ...rest });
    async function approved(tool, args, approve = async () => home.cli('approve', (await home.request()).id)) {
      const { id } = await agent.call(tool, { purpose: 'Work', ...args });
      await approve();
      return agent.finish('wait', { id });
    }
    return { ...agent, run, approved };
  }
  return { ...home, internet, person, bridge, website, start };
}

/** The files below these folders that hold `text`. */
const holding = (text, ...folders) => spawnSync('grep', ['-rlaF', '-e', text, ...folders], { encoding: 'utf8' }).stdout;
const withShell = (policy, ...lines) => policy.replace(/^( *)git_history: true/m, ['$&', ...lines].join('\n$1'));
const LOOK_EVERYWHERE = 'env; cat /proc/[0-9]*/{environ,cmdline} | tr "\\0" " "; grep -rsa "$0" . ~ /tmp /run';

const APP = {
  '.gitignore': 'node_modules\n.env\n',
  'package.json': JSON.stringify({ type: 'module', scripts: { dev: 'vite', test: 'node --test' } }),
  'index.html': '<h1>Shop</h1>\n',
  'src/orders.js': `import pg from 'pg';
process.loadEnvFile();

export async function order() {
  const database = new pg.Client(process.env.DATABASE_URL);
  await database.connect();
  const { rows } = await database.query('select 42 as total').finally(() => database.end());
  const headers = { authorization: 'Bearer ' + process.env.PAY_KEY };
  await Promise.all(['api', 'other'].map((name) => fetch('https://' + name + '.test/pay', { headers })));
  return 'paid ' + rows[0].total;
}
`,
  'test/orders.js': `import assert from 'node:assert';
import { order } from '../src/orders.js';
assert.equal(await order(), 'paid 42');
`,
  'vite.config.js': `import { order } from './src/orders.js';
const api = (server) => void server.middlewares.use('/order', async (_, response) => response.end(await order()));
export default { plugins: [{ name: 'api', configureServer: api }] };
`,
};

const CLIENTS = {
  'src/client.mjs': `for (const path of ['echo', 'gzip', 'redirect']) {
  const reply = await fetch('https://api.test/' + path, { headers: { authorization: 'Bearer ' + process.env.KEY } });
  console.log(reply.url, reply.headers.get('x-echo'), await reply.text());
}`,
  'src/client.py': `import os, urllib.request as web
for path in ['echo', 'gzip', 'redirect']:
    reply = web.urlopen(web.Request('https://api.test/' + path, headers={'Authorization': 'Bearer ' + os.environ['KEY']}))
    print(reply.url, reply.headers['x-echo'], reply.read())
`,
  'src/client.go': `package main
import ("fmt"; "io"; "net/http"; "os")
func main() {
  for _, path := range []string{"echo", "gzip", "redirect"} {
    request, _ := http.NewRequest("GET", "https://api.test/"+path, nil)
    request.Header.Set("Authorization", "Bearer "+os.Getenv("KEY"))
    reply, err := http.DefaultClient.Do(request)
    if err != nil { panic(err) }
    body, _ := io.ReadAll(reply.Body)
    fmt.Println(reply.Request.URL, reply.Header.Get("x-echo"), string(body))
  }
}`,
};

describe.skipIf(cannotRun || noSandbox() || noVerdaccio())('the relay', () => {
  beforeAll(() => [SERVER_PACKAGES, TOOLS].forEach((folder) => void installPackages(folder)));

  test.skipIf(noPostgres())('a web app runs its tests and its dev server after one question', async () => {
    const port = await startPostgres();
    const home = await world({
      ...APP,
      '.env': `DATABASE_URL=postgres://app@localhost:${port}/postgres\nPAY_KEY=${KEY}\n`,
    });
    symlinkSync(join(SERVER_PACKAGES, 'node_modules'), home.path('node_modules'));
    await home.bridge(port);
    const [paid, other] = [await home.website('api.test'), await home.website('other.test')];
    const agent = await home.start();

    const failed = await agent.run('npm test');
    expect([failed.exit_code, failed.text]).toEqual([
      1,
      expect.stringMatching(/DATABASE_URL, PAY_KEY.*request_access/),
    ]);
    const env_files = [{ path: '.env', reveal: ['DATABASE_URL'], send: { PAY_KEY: ['api.test'] } }];
    await agent.approved('request_access', { env_files, ports: [port], domains: ['other.test'] });
    const passed = await agent.run('npm test');
    expect(passed, passed.text).toMatchObject({ exit_code: 0 });
    const { job_id: id } = await agent.run('npm run dev', { background: true });
    await agent.finish('job_output', { id, wait_for: 'localhost:5173' });
    expect(await home.person('curl -sS localhost:5173/order')).toBe('paid 42');
    // The job goes on with the key that the person has now.
    await home.person('sed -i s/CANARY/ROTATE/ .env; curl -sS localhost:5173/order');
    expect(paid).toEqual([KEY, KEY, KEY.replace('CANARY', 'ROTATE')].map((key) => `Bearer ${key}`));
    expect(other).toEqual(Array(3).fill(expect.stringMatching(/^Bearer standin\w+$/)));
  });

  test.skipIf(noGo() || missing('python3'))('a key that is sent, or not revealed, is found nowhere', async () => {
    const hub = await operator();
    const { url } = await hub.serve();
    const [gateToken, ann] = [
      await hub.token('--machine', 'laptop'),
      personOn(url, await hub.token('--person', 'ann')),
    ];
    const home = await world(
      { ...CLIENTS, '.gitignore': '.env\n', '.env': `KEY=${KEY}\nUNUSED=CANARY-unused\n` },
      { DUCKGATE_HUB: url, DUCKGATE_HUB_TOKEN: gateToken },
    );
    await home.bridge(Number(new URL(url).port));
    const stranger = await startInternet(HOSTS);
    await stranger.close();
    const [sent, other] = [await home.website('api.test'), await home.website('other.test')];
    const forged = await home.website('api.test', 8443, stranger.tls);
    const agent = await home.start((policy) => policy.replace('wait: 0s', '$&, channels: [inbox, hub]'));
    const env_files = [{ path: '.env', send: { KEY: ['api.test', 'api.test:8443'] } }];
    await agent.approved('request_access', { env_files, domains: ['other.test'] }, async () => {
      const [request] = await ann.sees(1);
      expect(JSON.stringify(request)).toContain('send KEY of .env to api.test without seeing it');
      await ann.answer(request.id, 'yes');
    });

    const told = [];
    const curl = 'curl -sSiL -H "Authorization: Bearer $KEY" https://api.test/{echo,gzip,redirect}';
    // Built outside, where Go's cache outlasts the test.
    const built = spawnSync(join(GO, 'go'), ['build', '-o', home.path('src/client'), home.path('src/client.go')]);
    expect(built.status, String(built.stderr)).toBe(0);
    for (const client of [curl, 'node src/client.mjs', 'python3 src/client.py', 'src/client']) {
      const { text, exit_code } = await agent.run(`set -ao pipefail; . ./.env; ${client} | tee -a src/replies.txt`);
      expect([exit_code, text.match(/echo Bearer standin/g)?.length >= 2], text).toEqual([0, true]);
      expect(sent.splice(0)).toEqual(Array(3).fill(`Bearer ${KEY}`));
      told.push(text);
    }
    const basic = await agent.run('. ./.env; curl -sS -u "me:$KEY" https://api.test | cut -d" " -f3 | base64 -d');
    expect([basic.text, sent]).toEqual([expect.stringContaining('me:standin'), [`Basic ${btoa(`me:${KEY}`)}`]]);
    const refused = await agent.run('. ./.env; curl -sS -H "Authorization: $KEY" https://api.test:8443');
    expect([refused.text, forged]).toEqual([expect.stringMatching(/api\.test:8443.*(CERT|SIGNATURE)/), []]);

    // While a command runs, all that the gate has written for it is on the disk.
    const { job_id: id } = await agent.run(`bash -c '${LOOK_EVERYWHERE}' CANAR[Y]; echo looked; sleep 60`, {
      background: true,
    });
    told.push(refused.text, (await agent.finish('job_output', { id, wait_for: 'looked' })).text);
    expect(holding('BEGIN CERTIFICATE', home.state)).toContain('bundle.pem');
    expect(holding('PRIVATE KEY', home.state)).toBe('');
    await agent.call('submit', { summary: 'Done' });
    expect(JSON.stringify(await ann.sees(1))).toContain('stand-in');
    told.push(await home.cli('log', '--json'), ...other);
    expect(told.join('\n')).toMatch(/https_proxy=/);
    expect([told.join().includes('CANARY'), holding('CANARY', home.state, hub.state), other.length]).toEqual([
      false,
      '',
      4,
    ]);
  });

  test('Verdaccio gets the login for installs, and not for publishing', async () => {
    const manifest = (name) => JSON.stringify({ name, version: '1.0.0' });
    const home = await world({ '.gitignore': 'node_modules\n.npmrc\n', 'package.json': manifest('app') });
    const url = await startVerdaccio(home.internet, 'registry.test', '$authenticated');
    const { host } = new URL(url);
    const account = `-X PUT --json '{"name":"pat","password":"quack-quack"}' ${url}-/user/org.couchdb.user:pat`;
    const { token } = JSON.parse(await home.person(`curl -sS ${account}`));
    const settings = { '.npmrc': `registry=${url}\n//${host}/:_authToken=${token}\n` };
    await home.person('npm publish', scratch({ ...settings, 'package.json': manifest('duck') }));
    home.write(settings);
    const agent = await home.start((policy) => withShell(policy, `registry_logins: true`, `domains: ["${host}"]`));
    expect(await home.person(`curl -s -o /dev/null -w '%{http_code}' ${url}duck`)).toBe('401');

    // A registry that is open already is not asked about again.
    const installed = await agent.run('npm install duck');
    expect(installed, installed.text).toMatchObject({ exit_code: 0 });
    const added = await agent.run('cd $(mktemp -d); echo {} > package.json; pnpm add duck; ls node_modules');
    expect(added.text).toMatch(/\nduck\n$/);
    expect((await agent.run(`npm publish --//${host}/:_authToken=any`)).text).toMatch(/E40[13]/);
    expect(await home.person('npm view app 2>&1 || true')).toContain('E404');
    const seen = await agent.run(`bash -c '${LOOK_EVERYWHERE}' registry=`);
    expect([seen.text.includes(`registry=${url}`), seen.text.includes(token)]).toEqual([true, false]);
    expect(holding(token, home.state)).toBe('');
  });

  test('a registry without TLS, also on loopback, gets its login for reading below its path, and for tarballs', async () => {
    const home = await world({ 'package.json': '{}' });
    const seen = [];
    const echo = ({ method, url, headers: { authorization } }, response) => {
      seen.push(`${method} ${url} ${authorization}`);
      response.end(`${authorization}\n`);
    };
    const port = await home.internet.listen(http.createServer(echo), '127.0.0.1');
    await home.internet.listen(http.createServer(echo), 'registry.test', 80);
    const [local, remote] = [`localhost:${port}/npm/`, 'registry.test/npm/'];
    const login = (place, index) => `@s${index}:registry=http://${place}\n//${place}:_authToken=${KEY}\n`;
    writeFiles(home.env.HOME, { '.npmrc': [local, remote].map(login).join('') });
    const agent = await home.start((policy) =>
      withShell(
        policy.replace(/^ *local_ports.*/m, ''),
        'registry_logins: true',
        'domains: [registry.test]',
        `local_ports: [${port}]`,
      ),
    );
    for (const place of [local, remote, `-p ${remote}`]) {
      const { text } = await agent.run(`curl -sS --path-as-is ${place}{a,../b}; curl -sS -X PUT ${place}a`);
      expect(text).toMatch(/Bearer standin\w+\nundefined\nundefined\n$/);
      expect(seen.splice(0)).toEqual([`GET /npm/a Bearer ${KEY}`, 'GET /npm/../b undefined', 'PUT /npm/a undefined']);
    }
    await agent.run('curl -sS registry.test/files/@s1/a/-/a-1.0.0.tgz');
    expect(seen).toEqual([`GET /files/@s1/a/-/a-1.0.0.tgz Bearer ${KEY}`]);
  });

  test('under `run`, a key is sent from the yes until that is revoked', async () => {
    const internet = await startInternet(HOSTS);
    onTestFinished(() => internet.close());
    const sent = [];
    const server = https.createServer(internet.tls, ({ headers }, response) =>
      response.end(`${sent.push(headers.key)}`),
    );
    await internet.listen(server, 'api.test', 443);
    const shell = { env_files: ['.env'], domains: ['api.test'] };
    const home = await runProject({
      policy: runPolicy({ shell, may_request: ['secrets'], approval: { wait: '0s' } }),
      files: { '.env': `KEY=${KEY}\n` },
      env: { SSL_CERT_FILE: internet.certificateFile },
    });
    const agent = shellOf([...internet.enter, `--wd=${home.root}`, process.execPath, CLI, 'run', '--', 'bash'], {
      env: home.env,
    });
    const send = () => agent.sh('. ./.env; curl -sS -H "key: $KEY" https://api.test');
    await send();
    await agent.call('request_access', { env_files: [{ path: '.env', send: { KEY: ['api.test'] } }], purpose: 'Pay' });
    const { id } = await home.request();
    await home.cli('approve', id);
    await send();
    await home.cli('grants', 'revoke', id);
    await send();
    expect(sent).toEqual([expect.stringMatching(/^standin/), KEY, sent[0]]);
  });
});
