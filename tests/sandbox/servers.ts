// Real servers for the tests of jobs, ports and domains. Each ends with its test.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { chownSync, existsSync, readdirSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { repository } from '../../scripts/setup.mjs';
import { unavailable } from '../support/programs.ts';
import { scratch } from '../support/scratch.ts';

export const SERVER_PACKAGES = join(repository, 'tests/sandbox/servers');
const NODE_24 = join(repository, '.cache/node/bin/node');
const NOBODY = 65534;

export async function freePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}

/** Starts a server, and gives the match of `ready` in its output, which also has `stop`. */
async function start([program, ...args], ready, options = {}) {
  const child = spawn(program, args, { stdio: ['ignore', 'pipe', 'pipe'], ...options });
  const ended = once(child, 'exit');
  async function stop(signal) {
    child.kill(signal);
    await ended;
  }
  onTestFinished(() => stop('SIGINT'));
  let output = '';
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (chunk) => (output += chunk));
  await expect.poll(() => ready.test(output) || child.exitCode !== null, { timeout: 60_000 }).toBe(true);
  expect(output).toMatch(ready);
  return Object.assign(ready.exec(output), { stop });
}

// Debian keeps the server's programs off PATH, in a folder for each version.
const POSTGRES = '/usr/lib/postgresql';
const postgresPrograms = (existsSync(POSTGRES) ? readdirSync(POSTGRES) : [])
  .map((version) => join(POSTGRES, version, 'bin'))
  .find((folder) => existsSync(join(folder, 'initdb')));

export const noPostgres = () => unavailable(postgresPrograms, 'PostgreSQL', 'sudo apt-get install postgresql');

/** Gives `{ port, stop, start }`. The user `app` needs no password. `files` go into its data folder. */
export async function runPostgres(files = {}) {
  const cwd = scratch();
  // It refuses to run as root.
  const user = process.getuid() === 0 ? { uid: NOBODY, gid: NOBODY } : {};
  if (user.uid) chownSync(cwd, NOBODY, NOBODY);
  const options = { cwd, env: {}, ...user };
  execFileSync(join(postgresPrograms, 'initdb'), ['-D', 'data', '-U', 'app', '-A', 'trust', '--no-sync'], options);
  for (const [name, content] of Object.entries(files)) {
    writeFileSync(join(cwd, 'data', name), content, { mode: 0o600 });
    if (user.uid) chownSync(join(cwd, 'data', name), NOBODY, NOBODY);
  }
  const port = await freePort();
  const args = ['-D', 'data', '-h', '127.0.0.1', '-p', String(port), '-k', '', '-F'];
  const server = {
    port,
    async start() {
      const command = [join(postgresPrograms, 'postgres'), ...args];
      server.stop = (await start(command, /ready to accept connections/, options)).stop;
    },
  };
  await server.start();
  return server;
}

export const startPostgres = async () => (await runPostgres()).port;

export const noVerdaccio = () =>
  unavailable(existsSync(NODE_24), 'Node 24', 'micromamba create -y -p "$PWD/.cache/node" -c conda-forge nodejs=24');

const VERDACCIO = `
const [config, host] = process.argv.slice(1);
const server = await (await import('verdaccio')).runServer(config);
server.listen(0, host, () => console.log('port', server.address().port));`;

/** Verdaccio over HTTPS, at `host` of a made-up internet. It has no uplinks, and by default anyone may publish. Gives its URL. */
export async function startVerdaccio(internet, host, who = '$all') {
  const folder = scratch({ 'key.pem': internet.tls.key, 'cert.pem': internet.tls.cert });
  const settings = {
    storage: join(folder, 'storage'),
    // Only its scheme counts.
    listen: `https://${host}:443`,
    https: { key: join(folder, 'key.pem'), cert: join(folder, 'cert.pem'), ca: join(folder, 'cert.pem') },
    uplinks: {},
    packages: { '**': { access: who, publish: who } },
    auth: { htpasswd: { file: join(folder, 'htpasswd') } },
    web: { enable: false },
    log: { type: 'stdout', level: 'error' },
  };
  const config = join(scratch({ 'config.yaml': JSON.stringify(settings) }), 'config.yaml');
  const command = [...internet.enter, `--wd=${SERVER_PACKAGES}`, NODE_24, '--input-type=module', '-e', VERDACCIO];
  const [, port] = await start([...command, config, host], /port (\d+)\n/, { env: { PATH: process.env.PATH } });
  return `https://${host}:${port}/`;
}
