// Starts gate-side.mjs in a made-up internet, and runs real programs on either side of its networks.
import { execFile, execFileSync, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, cpSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { buildSync } from 'esbuild';

const NOBODY = 65534;
const locate = (program) => execFileSync('sh', ['-c', 'command -v "$0"', program], { encoding: 'utf8' }).trim();

/** `ordinary` has root drop to an ordinary user. `variables` are the gate's own. */
export function startGate(internet, { ordinary = false, variables = {} } = {}) {
  // Somewhere that anyone can read: this checkout, and Node itself, may lie in root's home.
  const folder = mkdtempSync(join(tmpdir(), 'duckgate-network-'));
  chmodSync(folder, 0o755);
  const outfile = join(folder, 'gate.cjs');
  const entryPoints = [fileURLToPath(new URL('gate-side.mjs', import.meta.url))];
  buildSync({ entryPoints, outfile, bundle: true, platform: 'node' });
  const reachable = !ordinary || spawnSync(process.execPath, ['-v'], { uid: NOBODY, cwd: '/' }).status === 0;
  const node = reachable ? process.execPath : join(folder, 'node');
  if (!reachable) cpSync(process.execPath, node);

  const become = ordinary ? ['setpriv', `--reuid=${NOBODY}`, `--regid=${NOBODY}`, '--clear-groups'] : [];
  const prefix = [...internet.enter.slice(1), ...become];
  const programs = { bwrap: locate('bwrap'), nsenter: locate('nsenter') };
  const env = {
    PATH: `${dirname(node)}:/usr/local/bin:/usr/bin:/bin`,
    HOME: '/dev/shm',
    ...Object.fromEntries(
      ['CURL_CA_BUNDLE', 'NODE_EXTRA_CA_CERTS', 'GIT_SSL_CAINFO', 'npm_config_cafile'].map((name) => [
        name,
        internet.certificateFile,
      ]),
    ),
  };
  const gate = spawn(programs.nsenter, [...prefix, node, outfile], {
    env: { ...env, ...variables },
    stdio: ['ignore', 'inherit', 'inherit', 'ipc'],
  });
  const ended = once(gate, 'exit');

  const waiting = [];
  gate.on('message', ({ id, ...reply }) => waiting[id](reply));
  async function call(name, ...args) {
    const replied = new Promise((resolve) => gate.send({ id: waiting.push(resolve) - 1, name, args }));
    const { result, error } = await Promise.race([
      replied,
      ended.then(() => ({ error: { message: 'The gate died.' } })),
    ]);
    if (error) throw Object.assign(new Error(error.message), error);
    return result;
  }

  const running = new Set();
  /** Runs a shell script. The promise also has `firstOutput`, for a server that says when it is up. */
  function run(launcher, script, more = {}) {
    let child;
    const result = new Promise((resolve) => {
      const args = [...prefix, ...launcher, 'sh', '-c', `exec 2>&1; ${script}`];
      child = execFile(programs.nsenter, args, { env: { ...env, ...more } }, (error, stdout, stderr) =>
        resolve({ status: error?.code ?? 0, output: stdout + stderr }),
      );
    });
    running.add(child);
    return Object.assign(result, { firstOutput: once(child.stdout, 'data').then(String) });
  }

  // Whoever made the internet is root in it.
  const uid = String(ordinary ? NOBODY : 0);
  const sandbox = [
    ...[programs.bwrap, '--unshare-all', '--unshare-user', '--uid', uid, '--share-net', '--cap-drop', 'ALL'],
    ...['--die-with-parent', '--ro-bind', '/', '/', '--dev', '/dev', '--proc', '/proc'],
  ];
  return {
    call,
    programs,
    outside: (script, more) => run([], script, more),
    async openNetwork() {
      const { id, enter } = await call('open', programs);
      return { id, enter, inside: (script, more) => run([...enter, ...sandbox], script, more) };
    },
    async stop() {
      for (const child of [...running, gate]) child.kill('SIGKILL');
      await ended;
      rmSync(folder, { recursive: true, force: true });
    },
  };
}
