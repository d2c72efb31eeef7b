import { execFile, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as pause } from 'node:timers/promises';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { onTestFinished } from 'vitest';
import { stringify } from 'yaml';
import { Problem } from '../../src/base/problem.ts';
import { apply, show } from '../../src/cli/commands/draft.ts';
import { draftEdits } from '../../src/store/drafts.ts';
import { listDrafts } from '../../src/tasks/drafts.ts';
import { gateFor } from '../../src/tools/index.ts';
import { repositoryFolder } from '../../src/working-copy/repositories.ts';
import { openProject } from '../core/support.ts';
import { personEnv } from '../sandbox/private-git.ts';
import { snapshot } from '../sandbox/world.ts';
import { CLI, connectClient } from '../support/project.ts';
import { scratch } from '../support/scratch.ts';

// Whoever writes puts a token that has never been used into one slot of a file. So each token has one author, and can
// be followed through saves, drafts, reviews and merges.

export const FILES = ['src/f0', 'src/f1'];
export const SLOTS = [0, 1, 2];
export const tokensIn = (text = '') => new Set(text.match(/\b[PAS]\d+\b/g));
export const slotLine = (slot) => new RegExp(`^slot ${slot}: .*$`, 'm');

const POLICY = {
  mode: 'draft',
  approval: { wait: '0s' },
  deny_paths: ['*.pem'],
  allowed_tools: [
    { name: 'fs_read', paths: ['src/**'] },
    { name: 'fs_write', paths: ['src/**'] },
    { name: 'shell_exec', allowed_commands: ['*'], read_project: true, git_history: true, output_paths: ['dist/**'] },
    { name: 'git', allowed_operations: ['branch', 'commit', 'merge'], protected_branches: ['release'] },
  ],
};

function startingFiles() {
  const filler = (slot) => [1, 2, 3, 4].map((line) => `filler ${slot}.${line}\n`).join('');
  const textOf = (file) => SLOTS.map((slot) => `slot ${slot}: S${file}${slot}\n${filler(slot)}`).join('');
  return {
    ...Object.fromEntries(FILES.map((path, index) => [path, textOf(index)])),
    '.gitignore': 'dist\nnode_modules\n',
    'dist/config.json': 'S90\n',
    'node_modules/dep/index.js': 'S91\n',
    'duckgate.yaml': stringify(POLICY),
  };
}

/** A repository with a remote, its person, and their agent. With `isReal`, that runs in a process which can be killed. */
export function world(isReal) {
  const [root, state, origin] = [scratch(startingFiles()), scratch(), scratch()];
  const env = { ...personEnv, HOME: scratch(), LANG: 'C.UTF-8', DUCKGATE_STATE_DIR: state };
  const shell = (script, input = '') =>
    spawnSync('bash', ['--norc', '-c', script], { cwd: root, env, input, encoding: 'utf8' });
  shell(
    `git init -qb main && git config user.name Pat && git config user.email pat@example.com && git add -A && git commit -qm Start && git branch other && git clone -q . ${origin}`,
  );
  if (isReal) spawnSync(process.execPath, [CLI, 'policy', 'accept', '--yes'], { cwd: root, env });
  const opened = openProject({ root, state }, { trustPolicy: !isReal });
  const read = (path) => (existsSync(join(root, path)) ? readFileSync(join(root, path), 'utf8') : '');

  /** Runs the real command line, and kills it after `lifetime` if that is given. */
  async function cli(args, lifetime = undefined) {
    let child;
    const ended = new Promise((resolve) => {
      child = execFile(process.execPath, [CLI, ...args], { cwd: root, env }, (error, stdout) =>
        resolve({ ok: !error, stdout }),
      );
    });
    if (lifetime !== undefined) await Promise.race([ended, pause(lifetime)]).then(() => child.kill('SIGKILL'));
    return ended;
  }

  /** `duckgate draft show` or `apply`, without the cost of a process. Gives its JSON or its exit status. */
  async function draftCommand(name, id) {
    let printed;
    const invocation = { project: opened, args: [id], options: { json: true }, language: 'en', say() {} };
    const status = await { apply, show }[name]({ ...invocation, json: (value) => (printed = value) }).catch((error) => {
      if (!(error instanceof Problem)) throw error;
      return 1;
    });
    return printed ?? status;
  }

  async function connect() {
    if (!isReal) {
      const gate = gateFor(opened);
      onTestFinished(() => gate.close());
      return { call: (tool, args, wait = 60_000) => gate.call(tool, args, { wait }), end: () => gate.close() };
    }
    const server = { command: process.execPath, args: [CLI, 'serve'], cwd: root, env, stderr: 'ignore' };
    const { call, finish, transport } = await connectClient(new StdioClientTransport(server));
    return {
      call: (tool, args, wait = undefined) => (wait === undefined ? finish : call)(tool, args),
      async end() {
        const ended = once(transport._process, 'exit');
        process.kill(transport.pid, 'SIGKILL');
        await ended;
      },
    };
  }

  return {
    ...{ root, origin, opened, shell, read, cli, draftCommand, connect },
    /** The person's tokens, each with its file. */
    tokens: () =>
      new Map(
        readdirSync(join(root, 'src')).flatMap((name) =>
          [...tokensIn(read(`src/${name}`))].map((token) => [token, `src/${name}`]),
        ),
      ),
    /** All of theirs that no landing may change. */
    rest: () => snapshot(root, (path) => /^(src|\.git\/(objects|hooks))$/.test(path)),
    /** The tokens in what these git commands name. */
    tokensAt: (names) => tokensIn(shell(`git grep -h . $(${names}) -- src`).stdout),
    /** The tokens on the branches and in the stashes of a draft's own repository. */
    parked(id) {
      const own = `GIT_DIR=${repositoryFolder(opened.store.folder, id)}/git GIT_ALTERNATE_OBJECT_DIRECTORIES=${root}/.git/objects`;
      const tips = "git for-each-ref --format='%(objectname)' refs/heads; git log -g --format=%H refs/stash --";
      return tokensIn(shell(`export ${own}; git grep -h . $(${tips}) -- src`).stdout);
    },
    branch: () => read('.git/HEAD'),
    isMerging: () => existsSync(join(root, '.git/MERGE_HEAD')),
    drafts: () => listDrafts(opened.store),
    /** The tokens that a draft would write, each with its file. */
    drafted: (id) =>
      new Map(
        draftEdits(opened.store, id).flatMap(({ path, after }) =>
          [...tokensIn(after?.bytes?.toString())].map((token) => [token, path]),
        ),
      ),
  };
}
