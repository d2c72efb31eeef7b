import { execFile } from 'node:child_process';
import { createServer } from 'node:https';
import { join } from 'node:path';
import { beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { installPackages, repository } from '../../scripts/setup.mjs';
import { personAt, snapshot } from '../core/support.ts';
import { cannotRun } from '../network/world.ts';
import { startInternet } from '../support/internet.mjs';
import { scratch, writeFiles } from '../support/scratch.ts';
import { anyCommand, gated, noSandbox, project } from './gated.ts';
import { noVerdaccio, SERVER_PACKAGES, startVerdaccio } from './servers.ts';
import { git } from './world.ts';

const TOOLS = join(repository, 'tests/sandbox/packages');
const APP = { '.gitignore': 'node_modules\n', 'package.json': '{ "name": "app" }\n' };
const DONE = { status: 'done', exit_code: 0 };

/** A made-up internet, and a person on it who has pnpm and trusts its certificate. */
async function world() {
  const hosts = {
    'registry.test': '203.0.113.1',
    'tracker.test': '203.0.113.2',
    'self.test': '203.0.113.3',
    'rebound.test': '127.0.0.1',
  };
  const internet = await startInternet(hosts);
  onTestFinished(() => internet.close());
  const HOME = scratch({ 'authority.pem': internet.tls.cert });
  const authority = join(HOME, 'authority.pem');
  const PATH = `${join(TOOLS, 'node_modules/.bin')}:${process.env.PATH}`;
  const env = { HOME, PATH, CURL_CA_BUNDLE: internet.certificateFile };

  /** The person runs it, and it must succeed. Gives its output. */
  function bare(cwd, command) {
    const [program, ...args] = [...internet.enter, `--wd=${cwd}`, 'sh', '-ec', command];
    return new Promise((resolve, reject) =>
      execFile(program, args, { env }, (error, stdout) => (error ? reject(Error(error + stdout)) : resolve(stdout))),
    );
  }

  /** Gives its address, and the paths that it is asked for. */
  async function website(host) {
    const visits = [];
    const server = createServer(internet.tls, ({ url }, response) => response.end(`visit ${visits.push(url)}\n`));
    return { address: `${host}:${await internet.listen(server, host)}`, visits };
  }

  /** Starts Verdaccio with these packages, and names it in the person's own npm settings. Gives its address. */
  async function registry(packages) {
    const { href, host } = new URL(await startVerdaccio(internet, 'registry.test'));
    writeFiles(HOME, { '.npmrc': `registry=${href}\ncafile=${authority}\n//${host}/:_authToken=hunter2\n` });
    const sources = scratch({ 'package.json': '{ "workspaces": ["*"] }' });
    for (const [name, manifest] of Object.entries(packages)) {
      writeFiles(join(sources, name), {
        'package.json': JSON.stringify({ name, version: '1.0.0', ...manifest }),
        'index.js': `module.exports = '${name}';`,
      });
    }
    await bare(sources, 'npm publish --workspaces');
    return host;
  }

  function gateOn(root, backend = '') {
    return gated(root, {
      backend,
      account: { env, own() {}, node: [...internet.enter, `--wd=${root}`, process.execPath] },
    });
  }
  return { HOME, bare, website, registry, gateOn };
}

function installRule(command, address) {
  const write_paths = ['package.json', 'package-lock.json', 'pnpm-lock.yaml'];
  const rule = { command, domains: [address], write_paths, output_paths: ['node_modules/**'] };
  return anyCommand({ allowed_commands: [rule, '*'] });
}

/** The last word of the log on each destination. */
function connections(gate) {
  const rows = personAt(gate).log();
  return Object.fromEntries(rows.filter(({ tool }) => tool === 'connect').map((row) => [row.subject, row.status]));
}

describe.skipIf(noSandbox() || cannotRun || noVerdaccio())('domains', () => {
  beforeAll(() => {
    for (const folder of [TOOLS, SERVER_PACKAGES]) installPackages(folder);
  });

  test("npm installs from the person's registry, and an install script's call elsewhere is refused", async () => {
    const { bare, website, registry, gateOn } = await world();
    const tracker = await website('tracker.test');
    const postinstall = `curl -sS https://${tracker.address}/installed || true`;
    const address = await registry({ quiet: {}, chatty: { dependencies: { quiet: '1' }, scripts: { postinstall } } });
    const gate = await gateOn(project(APP, installRule('npm install *', address)));

    const reply = await gate.run('npm install chatty');
    expect(reply, reply.text).toMatchObject(DONE);
    expect(reply.text).toContain(`I refused its connections to ${tracker.address};`);
    expect(connections(gate)).toEqual({ [address]: 'done', [tracker.address]: 'denied' });
    expect(await bare(gate.root, `node -p "require('chatty') + require('quiet')"`)).toBe('chattyquiet\n');
    expect(git(gate.root, 'status', '--porcelain')).toBe(' M package.json\n?? package-lock.json\n');
    expect((await gate.run('npm install; env; cat ~/.npmrc')).text).not.toContain('hunter2');
    expect(tracker.visits).toEqual([]);

    await bare(gate.root, 'npm ci');
    expect(tracker.visits).toEqual(['/installed']);
  });

  test("pnpm adds to what the person installed, and leaves the person's store alone", async () => {
    const { HOME, bare, registry, gateOn } = await world();
    const address = await registry({ one: {}, two: {}, three: {}, four: {} });
    const gate = await gateOn(project(APP, installRule('pnpm add *', address)));
    await bare(gate.root, 'pnpm add one');
    const store = () => snapshot(join(HOME, '.local/share/pnpm/store'));
    const before = store();

    for (const command of ['pnpm add -D two', 'pnpm add three 2>&1 | tail -5']) {
      const reply = await gate.run(command);
      expect(reply, reply.text).toMatchObject(DONE);
    }
    expect(JSON.parse(gate.read('package.json'))).toMatchObject({
      dependencies: { one: '^1.0.0', three: '^1.0.0' },
      devDependencies: { two: '^1.0.0' },
    });
    expect(connections(gate)).toEqual({ [address]: 'done' });
    expect(store()).toEqual(before);

    const all = `node -p "['one', 'two', 'three', 'four'].map(require).join()"`;
    expect(await bare(gate.root, `pnpm add four && ${all}`)).toContain('one,two,three,four');
    expect((await gate.run(all)).text).toContain('one,two,three,four');
  });

  test("the person's registry is passed on without its login, and with its path only where domains cover it", async () => {
    const HOME = scratch({ '.npmrc': 'registry = "https://me:hunter2@mirror.test/npm/"\n' });
    async function registryIn(files, domains) {
      const gate = await gated(project({ ...APP, ...files }, anyCommand({ domains })), { env: { HOME } });
      return /<(.*)>/.exec((await gate.run('echo "<$(npm config get registry)>"')).text)[1];
    }
    expect(await registryIn({}, ['mirror.test'])).toBe('https://mirror.test/npm/');
    expect(await registryIn({}, ['api.test'])).toBe('https://mirror.test');
    expect(await registryIn({ '.npmrc': 'registry=https://own.test/\n' }, ['mirror.test'])).toBe('https://own.test/');
  });

  test('sandbox-runtime reaches an allowed name, and neither another nor one that leads back to this machine', async () => {
    const { bare, website, gateOn } = await world();
    const sites = [];
    for (const name of ['registry', 'tracker', 'rebound', 'self']) sites.push(await website(`${name}.test`));
    // It tells this machine's addresses from others', so the registry's is taken off the interface.
    await bare('/', 'ip address del 203.0.113.1/32 dev lo; ip route add local 203.0.113.1 dev lo');
    const [allowed, other, loopback, self] = sites.map(({ address }) => address);
    const byAddress = self.replace('self.test', '203.0.113.3');
    const gate = await gateOn(project(APP, anyCommand({ domains: [allowed, loopback, self, byAddress] })), 'srt');
    const command = sites.map(({ address }) => `curl -sS https://${address}/`).join('; ');

    const { text } = await gate.run(command);
    expect(
      sites.map(({ visits }) => visits.length),
      text,
    ).toEqual([1, 0, 0, 0]);
    expect(text).toContain(`I refused its connections to ${other};`);
    for (const address of [loopback, self]) expect(text).toContain(`No connection to ${address}:`);
    expect(connections(gate)).toEqual({ [allowed]: 'done', [other]: 'denied', [loopback]: 'denied', [self]: 'denied' });

    expect(await bare(gate.root, command)).toBe('visit 2\nvisit 1\nvisit 1\nvisit 1\n');
    // The way that the refusal advises.
    expect((await gate.run(`curl -sSk https://${byAddress}/`)).text).toContain('visit 2');
  });
});
