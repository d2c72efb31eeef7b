import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdtempSync, rmSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir, userInfo } from 'node:os';
import { delimiter, dirname, join, resolve } from 'node:path';
import { vi } from 'vitest';
import { findProgram, unavailable } from '../support/programs.ts';
import { writeFiles } from '../support/scratch.ts';
import { plainGit } from './repository.ts';

const cached = resolve('.cache/gitea/bin/gitea');
const program = existsSync(cached) ? cached : findProgram('gitea');

export const giteaMissing = () =>
  unavailable(program, 'Gitea', 'micromamba create -y -p "$PWD/.cache/gitea" -c conda-forge gitea');

async function freePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await new Promise((done) => server.close(done));
  return port;
}

/** Loopback only, and with everything off that would reach out. Pages are tiny, so that paging is tested. */
const settings = (folder, port) => `
RUN_USER = ${userInfo().username}
I_AM_BEING_UNSAFE_RUNNING_AS_ROOT = true
WORK_PATH = ${folder}
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = ${port}
ROOT_URL = http://127.0.0.1:${port}/
OFFLINE_MODE = true
DISABLE_SSH = true
[database]
DB_TYPE = sqlite3
PATH = ${folder}/gitea.db
SQLITE_JOURNAL_MODE = WAL
SQLITE_TIMEOUT = 20000
[security]
INSTALL_LOCK = true
PASSWORD_HASH_ALGO = pbkdf2_v1
[api]
MAX_RESPONSE_ITEMS = 2
[picture]
DISABLE_GRAVATAR = true
ENABLE_FEDERATED_AVATAR = false
[cron]
ENABLED = false
[cron.update_checker]
ENABLED = false
[actions]
ENABLED = false
[oauth2]
ENABLED = false
[indexer]
ISSUE_INDEXER_TYPE = db
[log]
LEVEL = Error
`;

/** A real Gitea with one user, `hana`. */
export async function startGitea() {
  const folder = mkdtempSync(join(tmpdir(), 'duckgate-gitea-'));
  const port = await freePort();
  const url = `http://127.0.0.1:${port}`;
  writeFiles(folder, { 'app.ini': settings(folder, port) });
  const env = { HOME: folder, USER: userInfo().username, PATH: dirname(program) + delimiter + process.env.PATH };
  const config = ['--config', join(folder, 'app.ini')];
  const gitea = (...args) => execFileSync(program, [...config, ...args], { cwd: folder, env, encoding: 'utf8' });
  gitea('migrate');
  const user = ['--username=hana', '--email=hana@example.com', '--random-password', '--must-change-password=false'];
  const [token] = /\b[0-9a-f]{40}\b/.exec(gitea('admin', 'user', 'create', ...user, '--access-token'));

  const server = spawn(program, [...config, 'web'], { cwd: folder, env, stdio: 'ignore' });
  const exited = once(server, 'exit');
  const stop = async () => {
    server.kill('SIGKILL');
    await exited;
    rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
  };
  const api = async (path, body?) => {
    const headers = { authorization: `token ${token}`, 'content-type': 'application/json' };
    const reply = await fetch(`${url}/api/v1${path}`, {
      method: body ? 'POST' : 'GET',
      headers,
      body: JSON.stringify(body),
    });
    if (!reply.ok) throw new Error(`${path}: ${reply.status} ${await reply.text()}`);
    return reply.json();
  };
  await vi
    .waitFor(() => api('/user'), { timeout: 90_000, interval: 100 })
    .catch(async (error) => {
      await stop();
      throw error;
    });

  /** Gitea takes in a push a moment after git has returned. */
  const untilBranchAt = (name, branch, commit) =>
    vi.waitUntil(
      async () => (await api(`/repos/hana/${name}/branches/${branch}`).catch(() => undefined))?.commit.id === commit,
      { timeout: 30_000, interval: 100 },
    );

  /** Makes a private repository, and pushes `main` of the one in `root` to it. */
  const host = async (root, name) => {
    await api('/user/repos', { name, private: true, default_branch: 'main' });
    plainGit(root, 'remote', 'add', 'origin', `http://hana:${token}@127.0.0.1:${port}/hana/${name}.git`);
    plainGit(root, 'push', '--quiet', 'origin', 'main');
    await untilBranchAt(name, 'main', plainGit(root, 'rev-parse', 'main'));
  };
  return { url, token, api, host, stop };
}
