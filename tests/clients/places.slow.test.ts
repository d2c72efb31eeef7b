import { execFileSync, spawnSync } from 'node:child_process';
import { cpSync, lstatSync, readdirSync, readFileSync, renameSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { GATE_VARIABLES } from '../../src/base/variables.ts';
import { TOOLCHAIN_VARIABLES } from '../../src/toolchains/table.ts';
import { startRepository } from '../git/repository.ts';
import { project } from '../support/project.ts';
import { scratch, writeFiles } from '../support/scratch.ts';

const policy = 'allow_paths: ["src/**"]\n';
const files = { 'src/deep/a.txt': 'a' };

test('A6.1: in a subfolder doctor fails, until the user hook guards it; elsewhere that hook is silent', async () => {
  const here = await project({ policy, files });
  const dotfiles = scratch({ 'gemini.json': '{\n  // Mine\n  "ui": {}\n}\n' });
  const settings = join(here.env.HOME, '.gemini/settings.json');
  writeFiles(here.env.HOME, { '.gemini/trustedFolders.json': '{}' });
  symlinkSync(join(dotfiles, 'gemini.json'), settings);
  const below = here.path('src/deep');

  expect(await here.cli('init', '--yes', '--client', 'gemini')).toContain('--user-hook');
  expect(readFileSync(settings, 'utf8')).not.toContain('hook');
  expect((await here.run(['doctor'])).status).toBe(0);
  expect(await here.run(['doctor'], { cwd: below })).toMatchObject({
    status: 1,
    stdout: expect.stringContaining('keeps its own tools'),
  });

  await here.cli('init', '--yes', '--client', 'gemini', '--user-hook');
  expect((await here.run(['doctor'], { cwd: below })).status).toBe(0);
  expect(lstatSync(settings).isSymbolicLink()).toBe(true);
  const { command } = JSON.parse(readFileSync(settings, 'utf8').replace('// Mine', '')).hooks.BeforeTool[0].hooks[0];
  const hook = (cwd, line = command) =>
    spawnSync('sh', ['-c', line], { cwd, env: here.env, input: '{"tool_name":"write_file"}', encoding: 'utf8' });
  expect(JSON.parse(hook(below).stdout)).toEqual({ decision: 'deny', reason: expect.stringContaining(here.root) });
  const uninstalled = command.replace('cli.js', 'gone.js');
  expect(hook(below, uninstalled).status).toBe(2);
  expect(hook(scratch(), uninstalled)).toMatchObject({ status: 0, stdout: '', stderr: '' });

  await here.cli('disconnect', 'gemini', '--yes');
  expect(hook(below)).toMatchObject({ status: 0, stdout: '' });
  await here.cli('disconnect', 'gemini', '--yes', '--user-hook');
  expect(readFileSync(settings, 'utf8')).toContain('// Mine');
  expect(readFileSync(settings, 'utf8')).not.toContain('duckgate');
});

test("a linked worktree shares its repository's acceptance of the same text, and no other folder does", async () => {
  const here = await project({ policy, files });
  startRepository(here.root);
  const beside = scratch();
  const git = (...args) => execFileSync('git', args, { cwd: here.root, stdio: 'ignore' });
  for (const name of ['same', 'wider']) git('worktree', 'add', join(beside, name));
  cpSync(join(beside, 'same'), join(beside, 'copy'), { recursive: true });
  writeFiles(beside, { 'wider/duckgate.yaml': 'allow_paths: ["**"]\n' });
  const read = async (name) =>
    (await here.connect({ cwd: join(beside, name) })).call('fs_read', { path: 'src/deep/a.txt' });

  expect(await read('same')).toMatchObject({ status: 'done' });
  expect(await read('wider')).toMatchObject({ code: 'policy_unaccepted' });
  expect(await read('copy')).toMatchObject({ code: 'policy_unaccepted' });
  // It is the worktree's own from then on, and its log says where it came from.
  renameSync(here.path('.git'), here.path('.gone'));
  expect(await read('same')).toMatchObject({ status: 'done' });
  expect(await here.cli('log', '--json', '--root', join(beside, 'same'))).toContain(`"accepted_in":"${here.root}"`);
});

test('on native Windows init and serve stop, and the hook answers no', async () => {
  const preload = join(
    scratch({ 'windows.cjs': "Object.defineProperty(process, 'platform', { value: 'win32' });" }),
    'windows.cjs',
  );
  const here = await project({ env: { NODE_OPTIONS: `--require ${preload}` } });
  for (const args of [['init', '--yes'], ['serve']]) {
    expect(await here.run(args)).toMatchObject({ status: 1, stderr: expect.stringContaining('WSL 2') });
  }
  expect(readdirSync(here.root)).toEqual([]);
  const { status, stdout } = await here.run(['hook', 'codex'], { input: 'not a call' });
  expect([status, JSON.parse(stdout).hookSpecificOutput.permissionDecision]).toEqual([0, 'deny']);
});

test('Codex is told to pass on every variable that a gate reads', async () => {
  // Faces that a client does not start read their own.
  const ofGate = readdirSync('src', { recursive: true }).filter((file) =>
    /^(?!(cli|chat|run|clients|terminal|messages|setup|hub\/commands)\/).*\.ts$/.test(file),
  );
  const reads = /process\.env\.\w+|\{[\w, ]+\} = process\.env|variable: '[A-Z_]+'|'DUCKGATE_\w+'/g;
  const read = ofGate
    .flatMap((file) => readFileSync(join('src', file), 'utf8').match(reads) ?? [])
    .flatMap((code) => code.match(/\w*_\w+|\b[A-Z]+\b/g) ?? []);
  expect(read).toEqual(expect.arrayContaining(['DUCKGATE_SANDBOX']));
  const passed = [...GATE_VARIABLES, ...TOOLCHAIN_VARIABLES, 'PATH', 'HOME'];
  expect(
    read.filter((name) => !passed.includes(name)),
    'Add these to src/base/variables.ts',
  ).toEqual([]);

  const here = await project({ policy });
  await here.cli('init', '--yes', '--client', 'codex');
  for (const name of [
    'HTTPS_PROXY',
    'no_proxy',
    'SSL_CERT_FILE',
    'PYENV_ROOT',
    'CARGO_HOME',
    'PIP_INDEX_URL',
    'DUCKGATE_SANDBOX',
  ]) {
    expect(here.read('.codex/config.toml')).toContain(`"${name}"`);
  }
});
