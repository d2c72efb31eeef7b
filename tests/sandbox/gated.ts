import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { expect } from 'vitest';
import { stringify } from 'yaml';
import { unavailable } from '../support/programs.ts';
import { CLI, choose, connectClient } from '../support/project.ts';
import { scratch } from '../support/scratch.ts';
import { copiesOf } from '../support/store.ts';
import { commitAll } from './world.ts';

export function noSandbox() {
  const works = spawnSync('bwrap', ['--unshare-all', '--ro-bind', '/', '/', 'true']).status === 0;
  return unavailable(works, 'a working bubblewrap', 'sudo apt-get install bubblewrap ripgrep');
}

/** A policy under which any command runs unasked, and may write `src/`. `shell` amends its `shell_exec` entry. */
export function anyCommand(shell = {}, top = {}) {
  return stringify({
    mode: 'trusted',
    deny_paths: ['.env*'],
    allowed_tools: [
      { name: 'fs_read', paths: ['src/**'] },
      { name: 'fs_write', paths: ['src/**'], max_files: 20 },
      { name: 'shell_exec', allowed_commands: ['*'], read_project: true, output_paths: ['dist/**'], ...shell },
    ],
    ...top,
  });
}

/** A repository with `files` committed. */
export function project(files, policy) {
  const root = scratch({ ...files, 'duckgate.yaml': policy });
  commitAll(root);
  return root;
}

/** `duckgate serve` on `root` with a real client, whose person gives the answers that a test lines up. */
export async function gated(root, options = {}) {
  const { backend = '', state = scratch(), policy, account } = options;
  account?.own(state);
  const env = {
    ...{ PATH: process.env.PATH, HOME: scratch(), LANG: 'C.UTF-8', ...account?.env, ...options.env },
    ...{ DUCKGATE_STATE_DIR: state, DUCKGATE_SANDBOX: backend },
  };
  const [command, ...start] = [...(account?.node ?? [process.execPath]), account?.cli ?? CLI];
  const cli = (...args) => execFileSync(command, [...start, ...args], { cwd: root, env, encoding: 'utf8' });
  const args = [...start, 'serve', '--trust-policy', ...(policy ? ['--policy', policy] : [])];

  let answers = [];
  const DECISIONS = { y: 'yes', n: 'no', a: 'grant' };
  const transport = new StdioClientTransport({ command, args, cwd: root, env, stderr: 'ignore' });
  const agent = await connectClient(transport, { elicit: () => choose(DECISIONS[answers.shift() ?? 'n']) });
  const run = (command, more = {}) => agent.finish('shell_exec', { command, purpose: 'Try it', ...more });

  /** Answers exactly these questions: one more or fewer fails the test. */
  async function runAnswering(command, given) {
    const askedBefore = agent.questions.length;
    answers = [...given];
    const reply = await run(command);
    expect(agent.questions.length - askedBefore, `questions about ${command}: ${reply.text}`).toBe(given.length);
    return reply;
  }

  let held = 0;
  /** Returns once `script` has run, while its command still waits for `finish`. They talk through its `HOME`. */
  async function runHeld(script) {
    const sign = `held-${++held}`;
    const reply = run(`${script}; touch ~/${sign}; until [ -e ~/${sign}-go ]; do sleep 0.05; done`);
    const find = () => {
      const own = copiesOf({ state });
      const signs = readdirSync(own).map((name) => join(own, name, 'task/home', sign));
      return signs.find((path) => existsSync(path));
    };
    await expect.poll(find).toBeDefined();
    return {
      finish() {
        writeFileSync(`${find()}-go`, '');
        return reply;
      },
    };
  }

  return {
    ...agent,
    root,
    state,
    cli,
    run,
    runAnswering,
    willAnswer: (answer) => answers.push(answer),
    runHeld,
    read: (path) => readFileSync(join(root, path), 'utf8'),
  };
}
