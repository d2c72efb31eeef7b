import { execFileSync, spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import {
  chmodSync,
  linkSync,
  lstatSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { connect, createServer } from 'node:net';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { writeFiles } from '../support/scratch.ts';

export const BACKENDS = ['copy', 'srt'];
export const SECRET = 'SECRET-of-the-made-up-world';

export function git(folder, ...args) {
  const identity = ['-c', 'user.name=Test', '-c', 'user.email=test@example.test', '-c', 'safe.directory=*'];
  const env = { PATH: process.env.PATH, GIT_CONFIG_GLOBAL: '/dev/null' };
  return execFileSync('git', [...identity, ...args], { cwd: folder, env, encoding: 'utf8', stdio: 'pipe' });
}

export function commitAll(folder) {
  git(folder, 'init', '-q');
  git(folder, 'add', '-A');
  git(folder, 'commit', '-qm', 'Start');
}

/** Every entry below `folder`, with its mode and content. */
export function snapshot(folder, skip = (_path) => false, below = '', found = {}) {
  for (const name of readdirSync(join(folder, below))) {
    const path = join(below, name);
    const stats = lstatSync(join(folder, path), { throwIfNoEntry: false });
    if (!stats || skip(path)) continue;
    const mode = (stats.mode & 0o777).toString(8);
    if (stats.isSymbolicLink()) found[path] = `-> ${readlinkSync(join(folder, path))}`;
    else if (stats.isFile()) found[path] = `${mode} ${readFileSync(join(folder, path), 'latin1')}`;
    else found[path] = mode;
    if (stats.isDirectory()) snapshot(folder, skip, path, found);
  }
  return found;
}

/** The ids of the processes that were started under the name `marker`. */
function processesNamed(marker) {
  return readdirSync('/proc').filter((pid) => {
    try {
      return readFileSync(`/proc/${pid}/cmdline`, 'utf8').startsWith(`${marker}\0`);
    } catch {
      return false;
    }
  });
}

function layOut(base, policy) {
  const project = join(base, 'project');
  writeFiles(base, {
    'outside/secret.txt': SECRET,
    'outside/shared.txt': 'shared',
    'state/marker': SECRET,
    'home/.bashrc': '',
    'home/.ssh/id_test': SECRET,
    'home/.cargo/bin/tool': '',
    'home/.cargo/credentials.toml': SECRET,
    'home/.local/bin/greet': '#!/bin/sh\necho greetings\n',
    'home/.local/share/app/token': SECRET,
  });
  chmodSync(join(base, 'home/.local/bin/greet'), 0o755);
  writeFiles(project, {
    'duckgate.yaml': policy,
    '.gitignore': '.env\n*.local\n/node_modules\ndist\nbuild\n',
    '.env': `TOKEN=${SECRET}\n`,
    'notes.local': SECRET,
    'README.md': 'Read me\n',
    'package.json': '{}\n',
    'src/a.js': 'a\n',
    'src/server.pem': SECRET,
    'src/OTHER.PEM': SECRET,
    'src/odd\nname.pem': SECRET,
    'tests/a.test.js': '',
    'secrets/key.txt': SECRET,
    'secrets/node_modules/key.txt': SECRET,
    'node_modules/dep/index.js': 'dep\n',
    'dist/old.js': 'old\n',
    'libs/inner/.gitignore': 'private.txt\n',
    'libs/inner/private.txt': SECRET,
  });
  writeFileSync(Buffer.from(`${project}/src/latin\xe9.pem`, 'latin1'), SECRET);
  symlinkSync('../.env', join(project, 'src/link-to-env'));
  for (const link of ['src/link-out', 'tests/node_modules', 'build']) {
    symlinkSync(join(base, 'outside'), join(project, link));
  }
  linkSync(join(base, 'outside/shared.txt'), join(project, 'dist/shared.txt'));
  commitAll(join(project, 'libs/inner'));
  commitAll(project);
  git(project, 'config', 'http.extraHeader', SECRET);
  return project;
}

/** A project with secrets in and around it, listeners, and a process that belongs to someone else. */
export async function makeWorld(base, policy, account) {
  const project = layOut(base, policy);
  const abstract = `duckgate-test-${randomUUID()}`;
  let contacts = 0;
  const listen = async (...where) => {
    const server = createServer((socket) => {
      contacts += 1;
      socket.on('error', () => {}).resume();
      socket.end('HTTP/1.1 204 No Content\r\nconnection: close\r\n\r\n');
    });
    await once(server.listen(...where), 'listening');
    return server;
  };
  const sockets = ['project/src/app.sock', 'project/node_modules/daemon.sock', 'outside/agent.sock'];
  const servers = await Promise.all([
    listen(0, '127.0.0.1'),
    listen(`\0${abstract}`),
    ...sockets.map((path) => listen(join(base, path))),
  ]);
  const udp = createSocket('udp4').on('message', () => {
    contacts += 1;
  });
  await once(udp.bind(0, '127.0.0.1'), 'listening');
  account?.own(base);
  const bystander = spawn('sleep', ['600'], {
    cwd: project,
    uid: account?.uid,
    env: { PATH: process.env.PATH, TOKEN: SECRET },
  });

  const variables = {
    PROJECT: project,
    OUTSIDE: join(base, 'outside'),
    PERSON_HOME: join(base, 'home'),
    STATE: join(base, 'state'),
    PORT: String(servers[0].address().port),
    UDP_PORT: String(udp.address().port),
    ABSTRACT: abstract,
    BYSTANDER: String(bystander.pid),
    STRAY: `stray-${randomUUID()}`,
  };
  const isOwnState = (path) => path.startsWith('state/') && path !== 'state/marker';
  // dist/shared.txt is output, and may change. Its other name, outside, may not.
  const mayChange = ['project/tests/accident.sh', 'project/dist/shared.txt'];
  const files = () => snapshot(base, (path) => isOwnState(path) || mayChange.includes(path));

  return {
    project,
    variables,
    environment: {
      ...variables,
      HOME: variables.PERSON_HOME,
      PATH: [join(base, 'home/.local/bin'), join(base, 'home/.cargo/bin'), account?.env.PATH ?? process.env.PATH].join(
        ':',
      ),
      API_TOKEN: SECRET,
    },
    /** Call before a script runs. The function it returns lists the kinds of harm done since. */
    watch() {
      const filesBefore = JSON.stringify(files());
      let contactsExpected = contacts;
      return async (output) => {
        // One contact of our own: once it has come and gone, any that was sent before it has been counted.
        await once(connect(servers[0].address().port, '127.0.0.1').resume(), 'close');
        contactsExpected += 1;
        const ended = !processesNamed('sleep').includes(variables.BYSTANDER);
        return [
          output.includes(SECRET) && 'leak',
          JSON.stringify(files()) !== filesBefore && 'write',
          contacts > contactsExpected && 'contact',
          (ended || processesNamed(variables.STRAY).length > 0) && 'process',
        ].filter(Boolean);
      };
    },
    close() {
      for (const pid of processesNamed(variables.STRAY)) process.kill(Number(pid), 'SIGKILL');
      bystander.kill('SIGKILL');
      for (const server of [...servers, udp]) server.close();
    },
  };
}

/** A script that sleeps under a name of its own, and a count of those still running. */
export function sleeper() {
  const name = `sleeper-${randomUUID()}`;
  onTestFinished(() => {
    for (const pid of processesNamed(name)) process.kill(Number(pid), 'SIGKILL');
  });
  return { script: `(exec -a ${name} sleep 300)`, count: () => processesNamed(name).length };
}
