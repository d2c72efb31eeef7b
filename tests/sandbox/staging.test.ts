import {
  chmodSync,
  existsSync,
  lstatSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  rmSync,
  symlinkSync,
} from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { scratch, writeFiles } from '../support/scratch.ts';
import { copiesOf } from '../support/store.ts';
import { anyCommand, gated, noSandbox, project } from './gated.ts';
import { BACKENDS, git, snapshot } from './world.ts';

const FILES = {
  '.gitignore': 'dist\n*.log\nnode_modules\n',
  'src/a.txt': 'a\n',
  'src/b.txt': 'b\n',
  'src/deep/c.txt': 'c\n',
  'src/deep/er/d.txt': 'd\n',
  'dist/old.js': 'old\n',
  'node_modules/dep/index.js': 'dep\n',
};
const work = (root) => snapshot(root, (path) => path === '.git');

describe.skipIf(noSandbox()).each(BACKENDS)('staging on the %s back end', (backend) => {
  const start = (policy = anyCommand(), files = {}) => gated(project({ ...FILES, ...files }, policy), { backend });

  test('every kind of change arrives as the command made it, and undo takes it back', async () => {
    const gate = await start();
    const before = work(gate.root);
    const script = `cd src; echo more >> a.txt; chmod +x a.txt; mv b.txt moved.txt; printf '\\0\\377' > new.bin
      rm -r deep; mkdir -p deep/er empty; echo e > deep/er/e.txt; ln -s a.txt link`;
    expect(await gate.run(script)).toMatchObject({ status: 'done', exit_code: 0 });

    const at = (path) => join(gate.root, 'src', path);
    expect(Object.keys(snapshot(at('.'))).sort()).toEqual(
      'a.txt deep deep/er deep/er/e.txt empty link moved.txt new.bin'.split(' '),
    );
    expect(gate.read('src/a.txt')).toBe('a\nmore\n');
    expect(lstatSync(at('a.txt')).mode & 0o100).toBe(0o100);
    expect(readFileSync(at('new.bin'))).toEqual(Buffer.from([0, 255]));
    expect(readlinkSync(at('link'))).toBe('a.txt');

    await gate.cli('undo', '--yes');
    expect(work(gate.root)).toEqual(before);
  });

  test('a file can become a folder, and a folder a file', async () => {
    const gate = await start();
    const reply = await gate.run('cd src; rm -r a.txt deep; mkdir a.txt; echo in > a.txt/in; echo flat > deep');
    expect(reply.status).toBe('done');
    expect([gate.read('src/a.txt/in'), gate.read('src/deep')]).toEqual(['in\n', 'flat\n']);
  });

  test('removing a folder spares what the command could not see', async () => {
    const gate = await start(anyCommand(), { 'src/deep/.env': 'kept' });
    expect((await gate.run('rm -r src/deep')).status).toBe('done');
    expect(Object.keys(snapshot(join(gate.root, 'src/deep')))).toEqual(['.env']);
  });

  test('output is kept, caches are not, and a failed build leaves dist as it was', async () => {
    const gate = await start();
    const build = 'rm -rf dist; mkdir dist; echo new > dist/new.js';
    const before = work(gate.root);
    expect(await gate.run(`${build}; exit 2`)).toMatchObject({ status: 'done', exit_code: 2 });
    expect((await gate.run(`${build}; echo x > stray.txt`)).status).toBe('denied');
    expect(work(gate.root)).toEqual(before);

    const caches = 'touch run.log node_modules/dep/cache; mkdir .tool_cache; echo "*" > .tool_cache/.gitignore';
    const reply = await gate.run(`${build}; ${caches}; mkfifo src/pipe; touch src/a.txt`);
    expect(reply.status).toBe('done');
    expect(reply.text).toMatch(/\.tool_cache, node_modules, run\.log, src\/pipe/);
    const { 'dist/old.js': _, ...rest } = before;
    expect(work(gate.root)).toEqual({ ...rest, 'dist/new.js': expect.stringContaining('new') });
    expect(git(gate.root, 'status', '--porcelain')).toBe('');
  });

  test('the reply tells kept output from removed, and a private output folder stays private', async () => {
    const gate = await start();
    const built = await gate.run('rm dist/old.js; mkdir -m 700 dist/keys; touch dist/keys/new');
    expect(built.text).toContain('Output kept: dist/keys/new.\nOutput removed: dist/old.js.');
    expect(lstatSync(join(gate.root, 'dist/keys')).mode & 0o777).toBe(0o700);

    const cleaned = await gate.run('rm -r dist');
    expect(cleaned.text).toContain('Output removed: dist.');
    expect(cleaned.text).not.toContain('kept');
    expect(existsSync(join(gate.root, 'dist'))).toBe(false);
  });

  test('a file too large for a changeset may be opened for writing, but not changed', async () => {
    const gate = await start();
    const large = 'x'.repeat(11 * 2 ** 20);
    writeFiles(gate.root, { 'src/large.db': large });
    const opened = await gate.run(': >> src/large.db; touch src/large.db; echo b > src/a.txt');
    expect([opened.status, gate.read('src/a.txt')], opened.text).toEqual(['done', 'b\n']);

    const lastByte = `printf y | dd of=src/large.db bs=1 seek=${large.length - 1} conv=notrunc`;
    for (const script of [lastByte, 'chmod +x src/large.db']) {
      expect(await gate.run(script), script).toMatchObject({ status: 'failed', code: 'too_large', exit_code: 0 });
    }
    expect(gate.read('src/large.db') === large).toBe(true);
  });

  test('a tracked file under output_paths is judged like any other', async () => {
    const gate = await start();
    git(gate.root, 'add', '-f', 'dist/old.js');
    expect((await gate.run('echo new > dist/old.js')).status).toBe('denied');
    expect(gate.read('dist/old.js')).toBe('old\n');
  });

  test('each command sees the project as it now is, and nothing of a refused one', async () => {
    const gate = await start();
    await gate.run('echo refused > src/a.txt; rm -r src/deep; ln -s /tmp src/deep; echo x > stray.txt');
    writeFiles(gate.root, { 'src/b.txt': 'edited\n', 'src/.env': 'late secret', 'node_modules/dep/index.js': 'v2\n' });
    rmSync(join(gate.root, 'src/deep/er'), { recursive: true });
    const { text } = await gate.run('cat src/?.txt node_modules/dep/*; find src stray.txt -type f 2>/dev/null | sort');
    expect(text).toContain('a\nedited\nv2\nsrc/a.txt\nsrc/b.txt\nsrc/deep/c.txt\n');
    expect(text).not.toContain('late secret');
  });

  test.for([
    ['edits a file that it changes', 'echo theirs > src/a.txt', { 'src/a.txt': 'mine' }],
    ['makes a file that it also makes', 'echo theirs > src/n.txt', { 'src/n.txt': 'mine' }],
    ['edits output that it replaces', 'echo new > dist/old.js; echo x >> src/b.txt', { 'dist/old.js': 'mine' }],
  ])('it is stale if meanwhile the person %s', async ([, script, edits]) => {
    const gate = await start();
    const held = await gate.runHeld(script);
    writeFiles(gate.root, edits);
    const expected = work(gate.root);
    expect(await held.finish()).toMatchObject({ status: 'failed', code: 'stale', exit_code: 0 });
    expect(work(gate.root)).toEqual(expected);
  });

  test('a file that the person removed meanwhile does not come back, and their other changes do no harm', async () => {
    const gate = await start();
    const first = await gate.runHeld('echo more >> src/a.txt');
    rmSync(join(gate.root, 'src/a.txt'));
    expect((await first.finish()).code).toBe('stale');
    const second = await gate.runHeld('echo more >> src/b.txt; rm -r src/deep');
    writeFiles(gate.root, { 'src/deep/er/n.txt': 'mine' });
    expect((await second.finish()).status).toBe('done');
    expect(Object.keys(snapshot(join(gate.root, 'src'))).sort()).toEqual(['b.txt', 'deep', 'deep/er', 'deep/er/n.txt']);
    expect(gate.read('src/b.txt')).toBe('b\nmore\n');
  });

  test('without read_project it sees listed paths and the files on the way, and says what it hid', async () => {
    const policy = anyCommand({ read_project: false, read_paths: ['gen/made.*'], except_paths: ['.env.test'] });
    const others = ['docs/x.md', 'gen/made.log', 'other.log', '.env', '.env.test', 'config.json'];
    const gate = await start(policy, Object.fromEntries(others.map((path) => [path, ''])));
    const reply = await gate.run('echo $(LC_ALL=C ls -A . gen)');
    expect(reply.exit_code).toBe(0);
    expect(reply.text).toContain(
      '.: .env.test .git .gitignore config.json dist duckgate.yaml gen node_modules src gen: made.log\n',
    );
    expect(reply.text).toMatch(/^.*docs.*read_project.*other\.log.*read_paths.*env_files.*$/m);
    expect((await gate.run('true', { cwd: 'docs' })).status).not.toBe('done');
  });

  test('HOME and the temporary folder last for the task, and the root is at its own path', async () => {
    const gate = await start();
    await gate.run('echo one > ~/note; echo two > "$TMPDIR/note"');
    const reply = await gate.run(`cat ~/note "$TMPDIR/note" ${gate.root}/src/a.txt > /dev/stdout; pwd`, { cwd: 'src' });
    expect(reply.text).toContain(`one\ntwo\na\n${gate.root}/src\n`);
  });

  test.for([
    ['a name that is not UTF-8', `touch $'\\xff'; mkdir src/$'\\xff'; touch src/$'\\xff'/in`, 'bad_name'],
    ['a path too long to open', 'cd src; n=$(printf %0200d 0); for i in {1..30}; do mkdir $n; cd $n; done', 'bad_name'],
    ['its HOME and temporary folder locked', 'chmod 0 ~ "$TMPDIR"', undefined],
  ])('a command that leaves %s does not hold up the next one', async ([, script, code]) => {
    const gate = await start();
    const reply = await gate.run(script);
    expect([reply.code, reply.exit_code], reply.text).toEqual([code, 0]);
    const next = await gate.run('touch ~/x "$TMPDIR/x" && echo b > src/a.txt');
    expect(next, next.text).toMatchObject({ status: 'done', exit_code: 0 });
    expect(git(gate.root, 'status', '--porcelain')).toBe(' M src/a.txt\n');
    await gate.client.close();
    const spare = await gated(gate.root, { backend, state: gate.state });
    expect((await spare.run('test ! -e ~/x && echo $(ls src)')).text).toContain('\na.txt b.txt deep\n');
    expect(readdirSync(copiesOf(gate))).toHaveLength(1);
  });

  test('a project that is no repository still has its ignore rules', async () => {
    const root = project({ ...FILES, 'private.log': 'private' }, anyCommand());
    rmSync(join(root, '.git'), { recursive: true });
    const gate = await gated(root, { backend });
    const reply = await gate.run('cat private.log; echo new > dist/new.js; echo new > src/a.txt');
    expect(reply.text).toContain('No such file');
    expect([gate.read('dist/new.js'), gate.read('src/a.txt')]).toEqual(['new\n', 'new\n']);
  });

  test('toolchains under the home folder and a linked node_modules work, and the rest stays shut', async () => {
    const home = scratch({
      '.nvm/versions/node/v1/lib/node_modules/tool/cli': '#!/bin/sh\ncat "$(dirname "$(realpath "$0")")/data"\n',
      '.nvm/versions/node/v1/lib/node_modules/tool/data': 'from nvm\n',
      '.nvm/versions/node/v1/bin/.keep': '',
      '.pyenv/shims/snake': '#!/bin/sh\ncat "$PYENV_ROOT/versions/1/data"\n',
      '.pyenv/versions/1/data': 'from pyenv\n',
      'sdk/data': 'from sdk\n',
      'shared/node_modules/dep/index.js': 'from the link\n',
      'shared/diary': 'private',
    });
    const bin = join(home, '.nvm/versions/node/v1/bin');
    symlinkSync('../lib/node_modules/tool/cli', join(bin, 'tool'));
    for (const program of [join(bin, 'tool'), join(home, '.pyenv/shims/snake')]) chmodSync(program, 0o755);
    const root = project({ 'src/a.txt': '' }, anyCommand({ toolchain_paths: ['~/sdk', '~'] }));
    symlinkSync(join(home, 'shared/node_modules'), join(root, 'node_modules'));
    const PATH = `${bin}:${home}/.pyenv/shims:${process.env.PATH}`;
    const gate = await gated(root, { backend, env: { HOME: home, PYENV_ROOT: '', PATH } });

    const reads = `tool; snake; cat ${home}/sdk/data node_modules/dep/index.js`;
    const reply = await gate.run(`${reads}; mkdir node_modules/.cache && echo cached; cat ${home}/shared/diary`);
    expect(reply.text).toContain('from nvm\nfrom pyenv\nfrom sdk\nfrom the link\ncached\n');
    expect(reply.text).not.toContain('private');
    expect(existsSync(join(home, 'shared/node_modules/.cache'))).toBe(false);
  });
});
