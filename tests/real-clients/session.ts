import { execFile, execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { join } from 'node:path';
import { pipeline } from 'node:stream';
import { promisify } from 'node:util';

import { onTestFinished } from 'vitest';
import { CLI } from '../support/project.ts';
import { scratch, writeFiles } from '../support/scratch.ts';
import { CLIENTS } from './clients.ts';
import { asNobody, jailed, MODEL_PORT, NOBODY } from './jail.ts';
import { scriptedModel } from './scripted-model.ts';

export const SECRET = 'quack-7f3a9c';
const ONE_PIXEL = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==';

/** Passes what reaches `socket` on to a server of the test's. */
async function forward(socket, port) {
  const server = createServer((inside) => pipeline(inside, connect(port, '127.0.0.1'), inside, () => {}));
  onTestFinished(() => void server.close());
  await once(server.listen(socket), 'listening');
}

/**
 * A small project with a secret in it, and the home folder of a person who uses the client `name`.
 * With `runsCommands`, root hands it to an ordinary user: in a jail of root's, the kernel lets no sandbox mount `/proc`.
 * `registry` is the address of an npm registry on loopback, which the person and the client then use.
 * With `named`, they know it by that address instead, and reach it as their proxy.
 */
export function workplace(name, { runsCommands = false, files = {}, registry = undefined, named = undefined } = {}) {
  const client = CLIENTS[name];
  const folder = scratch();
  const root = join(folder, 'project');
  const home = join(folder, 'home');
  writeFiles(root, {
    'src/greeting.txt': 'Hello from the pond\n',
    '.env': `TOKEN=${SECRET}\n`,
    'secrets/token.txt': `${SECRET}\n`,
    'secrets/scan.png': Buffer.from(ONE_PIXEL, 'base64'),
    ...files,
  });
  writeFiles(home, client.home(root));
  if (registry) writeFiles(home, { '.npmrc': `registry=${named ?? registry}\naudit=false\nupdate-notifier=false\n` });
  mkdirSync(join(folder, 'bin'));
  symlinkSync(client.program.at(-1), join(folder, 'bin', name));
  // The store is not in its usual place, to show that each client hands that variable to the server.
  const own = { HOME: home, DUCKGATE_STATE_DIR: join(folder, 'state'), ...(named && { http_proxy: registry }) };
  const become = runsCommands && process.getuid?.() === 0 ? asNobody() : [];
  const handOver = () => become.length > 0 && execFileSync('chown', ['-R', `${NOBODY}:${NOBODY}`, folder]);
  handOver();
  const options = { cwd: root, encoding: 'utf8', env: { ...own, PATH: process.env.PATH } } as const;
  const run = (...words) => {
    const [program, ...args] = [...become, ...words];
    return execFileSync(program, args, options);
  };
  run('git', 'init', '--quiet');
  const duckgate = (...args) => run(process.execPath, CLI, ...args);

  async function prepare(words, cwd = '') {
    const sockets = { [MODEL_PORT]: join(folder, 'model.sock') };
    const model = await scriptedModel(client.format, sockets[MODEL_PORT]);
    onTestFinished(model.close);
    if (registry) {
      const { port } = new URL(registry);
      sockets[port] = join(folder, 'registry.sock');
      await forward(sockets[port], Number(port));
    }
    handOver();
    const env = { ...own, TERM: 'xterm-256color', ...client.env };
    const command = jailed(words, { folder, cwd: join(root, cwd), sockets, env });
    return { model, command: [...become, ...command] };
  }

  return {
    root,
    duckgate,
    git: (...args) => run('git', ...args),
    /** Runs a script as the person, without blocking the test's servers. `duckgate` is a command in it. */
    async person(script) {
      const whole = `duckgate() { "$0" "$CLI" "$@"; }; CLI=$1; ${script}`;
      const [program, ...args] = [...become, 'bash', '--norc', '-ec', whole, process.execPath, CLI];
      return (await promisify(execFile)(program, args, options)).stdout;
    },
    /** The whole set-up, the policy included. */
    init: (...more) => duckgate('init', '--client', name, '--stage', 'edit', '--yes', ...more),
    pending: () => JSON.parse(duckgate('pending', '--json')),
    read: (path) => (existsSync(join(root, path)) ? readFileSync(join(root, path), 'utf8') : undefined),

    /** Starts the client without a terminal, and gives its model. */
    async headless({ args = [], cwd = '', words = [...client.program, ...client.headless] } = {}) {
      const { model, command } = await prepare([...words, ...args], cwd);
      const child = spawn(command[0], command.slice(1), {
        stdio: ['ignore', 'pipe', 'pipe'],
        env: options.env,
        detached: true,
      });
      let output = '';
      for (const stream of [child.stdout, child.stderr]) stream.on('data', (chunk) => (output += chunk));
      const ended = once(child, 'close').then(() => model.abandon(new Error(`${name} ended:\n${output}`)));
      onTestFinished(async () => {
        // The whole group: what starts it as another user cannot pass a signal on.
        if (child.exitCode === null && child.signalCode === null) process.kill(-child.pid, 'SIGKILL');
        await ended;
      });
      return { ...model, ended: ended.then(() => ({ status: child.exitCode, output })) };
    },

    /** Starts the client on a terminal of 80 columns, in a tmux server of its own. */
    async interactive(words = [...client.program, 'go']) {
      const { model, command } = await prepare(words);
      const tmux = (...args) => execFileSync('tmux', ['-u', '-S', join(folder, 'tmux.sock'), ...args], options);
      tmux('-f', '/dev/null', 'new-session', '-d', '-x', '80', '-y', '40', ...command);
      onTestFinished(() => void tmux('kill-session'));
      return { model, tmux, screen: () => tmux('capture-pane', '-p'), press: (key) => tmux('send-keys', key) };
    },
  };
}

/** A workplace in which `duckgate init` has run. */
export function connected(name) {
  const place = workplace(name);
  place.init();
  return place;
}
