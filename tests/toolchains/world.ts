import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { expect, onTestFinished } from 'vitest';
import { installPackages } from '../../scripts/setup.mjs';
import { accountFor, USERS } from '../sandbox/users.ts';
import { unavailable } from '../support/programs.ts';
import { CLI, choose, connectClient } from '../support/project.ts';
import { scratch, writeFiles } from '../support/scratch.ts';
import { CONDA, PACKAGES, personsVariables } from './cases.mjs';
import { startRegistries } from './registry.mjs';

export const noToolchains = () =>
  unavailable(
    ['uv', 'poetry', 'gradle', 'cargo', 'mise'].every((program) => existsSync(join(CONDA, program))),
    'uv, Poetry, Gradle, cargo and mise',
    'micromamba create -y -p "$PWD/.cache/toolchains" -c conda-forge uv poetry gradle rust mise',
  );

/** An ordinary user who has worked on the case's project, and has then run `init --preset daily` there. */
export async function workplace(example, { env: more = {} } = {}) {
  installPackages(PACKAGES);
  const registries = await startRegistries();
  onTestFinished(registries.close);
  const account = accountFor(USERS.at(-1));
  const home = account.env.HOME;
  const [path, text] = example.source;
  const root = scratch({ ...example.files, [path]: text('quack', ['one']) });
  const state = scratch();
  writeFiles(home, example.home(registries.port));
  const env = { ...personsVariables(example, home, registries.port), DUCKGATE_STATE_DIR: state };
  Object.assign(env, more, { PATH: [more.PATH ?? [], env.PATH].flat().join(':') });
  for (const folder of [home, root, state]) account.own(folder);

  const become = account.node.slice(0, -1);
  /** Runs a script as the person. It must succeed. */
  const bare = (script) =>
    new Promise((resolve, reject) => {
      const [program, ...args] = [...become, 'bash', '--norc', '-ec', `exec 2>&1; ${script}`];
      execFile(program, args, { cwd: root, env }, (error, output) => (error ? reject(Error(output)) : resolve(output)));
    });
  const duckgate = `node ${account.cli ?? CLI}`;
  expect(await bare(`${example.setUp ?? 'true'}; ${example.test}`)).toContain('quack one');
  await bare(`git init -qb work; git config user.name Pat; git config user.email pat@example.com
    git add -A; git commit -qm Start; ${duckgate} init --yes --preset daily; git add -A; git commit -qm Duckgate`);

  /** `elicit` is the person at the client's dialog. */
  async function connect({ elicit = () => choose('yes'), variables = {}, ...options } = {}) {
    const [command, ...args] = [...account.node, account.cli ?? CLI, 'serve'];
    const server = { command, args, cwd: root, env: { ...env, ...variables }, stderr: 'ignore' };
    const agent = await connectClient(new StdioClientTransport(server), { elicit, ...options });
    const run = (command) => agent.finish('shell_exec', { command, purpose: 'Work' });
    async function succeeds(tool, args) {
      const reply = await agent.finish(tool, args);
      expect([reply.status, reply.exit_code ?? 0], reply.text).toEqual(['done', 0]);
      return reply.text;
    }
    return { ...agent, run, succeeds, passes: (command) => succeeds('shell_exec', { command, purpose: 'Work' }) };
  }
  return { root, home, bare, duckgate, connect };
}
