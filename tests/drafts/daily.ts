import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { expect } from 'vitest';
import { numberedLines } from '../core/support.ts';
import { personEnv } from '../sandbox/private-git.ts';
import { project } from '../support/project.ts';
import { npmRegistry } from '../support/registry.ts';

export const TEXT = numberedLines(30);
export const withLines = (changes, text = TEXT) =>
  Object.entries(changes).reduce((all, [line, to]) => all.replace(`line ${line}.`, to), text);

const FILES = {
  '.gitignore': 'dist\nnode_modules\nsrc/generated\n*.db\n',
  'package.json': JSON.stringify({ name: 'pond', scripts: { test: 'node --test', build: 'node src/build.js' } }),
  'src/a.js': TEXT,
  'src/b.js': TEXT,
};

/** A repository under `init --preset daily`, its person, and a first agent. `prepare` is a script that runs before its first commit. */
export async function daily({ files = {}, prepare = 'true', mode = undefined, serve = {} } = {}) {
  const quiet = { npm_config_audit: 'false', npm_config_fund: 'false', npm_config_update_notifier: 'false' };
  const env = { ...personEnv, ...quiet, npm_config_registry: await npmRegistry(['1.0.0', '2.0.0']) };
  const home = await project({ files: { ...FILES, ...files }, env });
  /** Runs a script as the person. */
  const person = async (script) =>
    (await promisify(execFile)('bash', ['--norc', '-ec', script], { cwd: home.root, env: home.env })).stdout;
  await person(
    `git init -qb main; git config user.name Pat; git config user.email pat@example.com; ${prepare}; git add -A; git commit -qm Start`,
  );
  await home.cli('init', '--yes', '--preset', 'daily');
  await home.setPolicy(`${home.read('duckgate.yaml')}\napproval: { wait: 0s }\n`);
  await person('git add -A; git commit -qm Duckgate');

  async function connect(options = serve) {
    const agent = await home.connect({
      ...options,
      args: [...(options.args ?? []), ...(mode ? ['--mode', mode] : [])],
    });
    const run = (command, more = {}) => agent.finish('shell_exec', { command, purpose: 'Work', ...more });
    /** Makes a call that asks, and returns once it does. */
    async function asking(tool, args) {
      let outcome = await agent.call(tool, args);
      let request;
      while (outcome.status === 'pending' && !request) {
        request = (await home.json('pending')).find(({ id }) => id.startsWith(outcome.id));
        if (!request) outcome = await agent.call('wait', { id: outcome.id });
      }
      expect(request, outcome.text).toBeDefined();
      return { request, told: () => agent.finish('wait', { id: outcome.id }) };
    }
    async function approved(tool, args) {
      const { request, told } = await asking(tool, args);
      await home.cli('approve', request.id);
      return { ...(await told()), risks: request.risks.join('\n'), request };
    }
    return {
      ...{ ...agent, run, asking, approved },
      submit: (more = {}) => asking('submit', { summary: 'Done', ...more }),
      land: (more = {}) => approved('submit', { summary: 'Done', ...more }),
      async install(command) {
        const reply = await approved('shell_exec', { command, purpose: 'Install' });
        expect(reply, reply.text).toMatchObject({ status: 'done', exit_code: 0 });
      },
      text: async (path) => (await agent.finish('fs_read', { path })).text,
    };
  }
  const draftId = async () => (await home.json('draft', 'list'))[0].id;
  return { ...home, person, connect, draftId, agent: await connect() };
}
