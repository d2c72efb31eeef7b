import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { beforeAll, describe, expect, test } from 'vitest';
import { installPackages, repository } from '../../scripts/setup.mjs';
import { missing } from '../support/programs.ts';
import { scratch, writeFiles } from '../support/scratch.ts';
import { anyCommand, gated, noSandbox, project } from './gated.ts';
import { NPM_PROJECT, PNPM_WORKSPACE, PYTHON_PROJECT } from './projects.ts';
import { accountFor, USERS } from './users.ts';
import { BACKENDS, git, snapshot } from './world.ts';

const TOOLS = fileURLToPath(new URL('packages', import.meta.url));
const copy = (from, to) => execFileSync('cp', ['-a', from, to]);

const RUNS = USERS.flatMap((user) => BACKENDS.map((backend) => ({ user, backend })));

describe.skipIf(noSandbox() || missing('python3'))('real work', () => {
  beforeAll(() => installPackages(TOOLS));

  describe.each(RUNS)('as $user on the $backend back end', ({ user, backend }) => {
    async function start(root, account) {
      account.own(root);
      const gate = await gated(root, { backend, account });
      /** Runs it under the gate first, so that the bare run leaves nothing there for it to lean on. */
      const sameAsBare = async (command, exitCode, printed) => {
        const reply = await gate.run(command);
        expect(reply, reply.text).toMatchObject({ status: 'done', exit_code: exitCode });
        expect(reply.text).toMatch(printed);
        const bare = account.run(root, command);
        expect(bare.status, bare.output).toBe(exitCode);
        expect(bare.output).toMatch(printed);
      };
      return { ...gate, sameAsBare };
    }

    test('an npm project: tests, a planted lint error, and a formatter', async () => {
      const root = project(NPM_PROJECT, anyCommand());
      copy(join(TOOLS, 'node_modules'), root);
      const gate = await start(root, accountFor(user));
      await gate.sameAsBare('npm test', 0, /2 passed/);
      await gate.sameAsBare('npm run lint', 1, /scripts\/planted\.js.*noDebugger/);
      expect(git(root, 'status', '--porcelain')).toBe('');

      expect((await gate.run('npm run format')).status).toBe('done');
      expect(git(root, 'status', '--porcelain')).toBe(' M src/sum.js\n');
      expect(gate.read('src/sum.js')).toBe('export const sum = (a, b) => a + b;\n');
    });

    test('a pnpm workspace whose packages need each other built, with pnpm under the home folder', async () => {
      const account = accountFor(user, (home) => {
        writeFiles(home, { '.npm-global/lib/node_modules/.keep': '', '.npm-global/bin/.keep': '' });
        copy(join(TOOLS, 'node_modules/pnpm'), join(home, '.npm-global/lib/node_modules'));
        execFileSync('ln', ['-s', '../lib/node_modules/pnpm/bin/pnpm.cjs', join(home, '.npm-global/bin/pnpm')]);
        return [join(home, '.npm-global/bin')];
      });
      const root = project(PNPM_WORKSPACE, anyCommand({ output_paths: ['packages/*/dist/**'] }));
      const gate = await start(root, account);
      expect(account.run(root, 'pnpm install --offline --no-lockfile').status).toBe(0);

      await gate.sameAsBare('pnpm -r test', 1, /ERR_MODULE_NOT_FOUND/);
      expect(await gate.run('pnpm -r build')).toMatchObject({ status: 'done', exit_code: 0 });
      await gate.sameAsBare('pnpm -r test', 0, /the answer is 42/);
      expect(git(root, 'status', '--porcelain')).toBe('');
    });

    test('a Python project in a venv: tests and a planted lint error', async () => {
      const account = accountFor(user);
      const root = project(PYTHON_PROJECT, anyCommand());
      const gate = await start(root, account);
      expect(account.run(root, 'python3 -m venv --without-pip .venv').status).toBe(0);
      await gate.sameAsBare('.venv/bin/python -m unittest', 0, /Ran 2 tests/);
      await gate.sameAsBare('.venv/bin/python -W error -m compileall -q src tools', 1, /planted\.py/);
      expect(git(root, 'status', '--porcelain')).toBe('');
    });
  });

  test.for(BACKENDS)('npm install changes manifest, lock file and node_modules together on %s', async (backend) => {
    const rule = { command: 'npm install *', write_paths: ['package*.json'], output_paths: ['node_modules/**'] };
    const files = {
      '.gitignore': 'node_modules\n',
      'package.json': '{ "name": "app" }\n',
      'libs/one/package.json': '{ "name": "one", "version": "1.0.0" }',
      'libs/two/package.json': '{ "name": "two", "version": "1.0.0" }',
      'libs/bad/package.json': '{ "name": "bad", "version": "1.0.0", "scripts": { "install": "exit 1" } }',
    };
    const root = project(files, anyCommand({ allowed_commands: [rule] }, { mode: 'standard' }));
    const gate = await gated(root, { backend });
    const state = () => snapshot(root, (path) => path === '.git');
    const before = state();

    expect((await gate.runAnswering('npm install ./libs/one', ['y', 'n'])).status).toBe('declined');
    expect((await gate.runAnswering('npm install ./libs/bad', ['y'])).exit_code).not.toBe(0);
    expect(state()).toEqual(before);

    expect((await gate.runAnswering('npm install ./libs/two', ['y', 'y'])).status).toBe('done');
    expect(gate.read('package.json')).toContain('file:libs/two');
    expect(gate.read('package-lock.json')).toContain('node_modules/two');
    expect(gate.read('node_modules/two/package.json')).toContain('"two"');
    expect(existsSync(join(root, 'node_modules/one'))).toBe(false);
  });

  test.runIf(USERS.includes('root'))("root can work on another user's project", async () => {
    const root = project({ 'src/a.txt': 'a\n' }, anyCommand());
    accountFor('an ordinary user').own(root);
    const gate = await gated(root);
    expect(await gate.run('echo b >> src/a.txt')).toMatchObject({ status: 'done', exit_code: 0 });
    expect(gate.read('src/a.txt')).toBe('a\nb\n');
  });

  test.for(BACKENDS)('folders that a command locks do not hold up the next one on %s', async (backend) => {
    const account = accountFor(USERS.at(-1));
    const root = project({ '.gitignore': 'cache\n', 'src/a.txt': 'a\n' }, anyCommand());
    account.own(root);
    const gate = await gated(root, { backend, account });
    const locking = await gate.run('mkdir -p cache/in; touch cache/in/x; chmod 0 cache/in/x cache/in cache');
    expect(locking, locking.text).toMatchObject({ status: 'done', exit_code: 0 });
    expect(await gate.run('test -e cache && cat src/a.txt')).toMatchObject({ status: 'done', exit_code: 0 });
    await gate.client.close();
    const next = await gated(root, { backend, account, state: gate.state });
    expect(await next.run('test ! -e cache && cat src/a.txt')).toMatchObject({ status: 'done', exit_code: 0 });
  });

  test('a new copy has every file with its mode and time, in read-only folders too', async () => {
    const account = accountFor(USERS.at(-1));
    const paths = Array.from({ length: 600 }, (_, index) => `src/${['open', 'shut', 'shut/open'][index % 3]}/${index}`);
    const root = project(Object.fromEntries(paths.map((path) => [path, path])), anyCommand());
    account.own(root);
    account.run(root, 'chmod 555 src/shut src/*/1*; touch -d 2020-01-01 src/*/*0');
    const listing = "(find src -type f -printf '%p %m %TY\\n'; grep -r . src) | LC_ALL=C sort | cksum";
    const reply = await (await gated(root, { account })).run(listing);
    const { output } = account.run(root, `${listing}; chmod u+w src/shut`);
    expect([reply.status, reply.text.split('Output:\n')[1]]).toEqual(['done', output]);
  });

  test("this repository's own lint and type check give the same answers as bare", async () => {
    const policy = join(scratch({ 'duckgate.yaml': anyCommand() }), 'duckgate.yaml');
    const gate = await gated(repository, { policy });
    for (const command of ['npm run lint', 'npm run typecheck']) {
      const bare = spawnSync(`${command} 2>&1`, { cwd: repository, shell: true, encoding: 'utf8' });
      const reply = await gate.run(command);
      expect(reply, reply.text).toMatchObject({ status: 'done', exit_code: bare.status });
      // A linter that saw fewer files would pass too.
      if (command === 'npm run lint') expect(reply.text).toContain(/Checked \d+ files/.exec(bare.stdout)[0]);
    }
  });
});
