import { realpathSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { parse, stringify } from 'yaml';
import { scratch, writeFiles } from '../support/scratch.ts';
import { anyCommand, gated, noSandbox, project } from './gated.ts';
import { BACKENDS } from './world.ts';

describe.skipIf(noSandbox())('what stays hidden from a command', () => {
  test('nothing runs while git cannot say what it ignores', async () => {
    const root = project({ 'src/a.txt': '' }, anyCommand());
    writeFiles(root, { '.git/info/exclude': 'diary.txt\n', 'diary.txt': 'dear diary' });
    const gate = await gated(root);
    expect((await gate.run('cat diary.txt')).text).toContain('No such file');

    writeFileSync(join(root, '.git/index'), 'damaged');
    const reply = await gate.run('cat diary.txt');
    expect(reply.text).not.toContain('dear diary');
    expect(reply).toMatchObject({ status: 'failed', code: 'sandbox_failed' });
    expect(reply.text).toContain('git status');
  });

  test('a .git that is no repository stops nothing', async () => {
    const root = project({ 'src/a.txt': 'shown' }, anyCommand());
    writeFiles(root, { 'junk/.git': 'junk', 'moved/.git': 'gitdir: ../gone', 'hollow/.git/note': '' });
    expect((await (await gated(root)).run('cat src/a.txt')).text).toContain('shown');
  });

  test('a project deep in a folder that an outer repository ignores keeps its own ignore rules', async () => {
    const outer = project({ '.gitignore': 'work/\n' }, '');
    const root = join(outer, 'work/app');
    const files = { 'src/a.txt': 'shown', '.gitignore': 'diary.txt\n', 'diary.txt': 'dear diary' };
    writeFiles(root, { ...files, 'duckgate.yaml': anyCommand() });
    const { text } = await (await gated(root)).run('cat src/a.txt diary.txt');
    expect(text).toContain('showncat: diary.txt: No such file');
  });

  test('a file whose every read is asked about is absent, unless except_paths names it', async () => {
    const policy = parse(anyCommand({ except_paths: ['src/people/sample.csv'] }));
    policy.allowed_tools.push({ name: 'fs_read', paths: ['src/people/**'], ask: 'always' });
    const files = { 'src/a.txt': 'code\n', 'src/people/real.csv': 'Hanako\n', 'src/people/sample.csv': 'made up\n' };
    const gate = await gated(project(files, stringify(policy)));
    const { text } = await gate.run('cat src/a.txt src/people/*');
    expect(text).not.toContain('Hanako');
    expect(text).toContain('code\nmade up\n');
    expect(text).toMatch(/src\/people\/\*\*.*except_paths/);
  });

  test.for(BACKENDS)('a file that the client left open for the server is closed to a command (%s)', async (backend) => {
    const diary = join(scratch({ diary: 'dear diary' }), 'diary');
    // Node closes only the low descriptors that it inherits.
    const node = ['bash', '-c', 'exec "$@" 200< "$0"', diary, process.execPath];
    const gate = await gated(project({}, anyCommand()), { backend, account: { node, own() {} } });
    const { text } = await gate.run(`node -p "fs.readFileSync(200, 'utf8')"`);
    expect(text).not.toContain('dear diary');
    expect(text).toMatch(/EBADF/);
  });

  test.for(BACKENDS)('a toolchain folder around the project does not open the real one (%s)', async (backend) => {
    const around = scratch({
      'data.txt': 'from the toolchain\n',
      'work/app/.env': 'the secret',
      'work/app/duckgate.yaml': anyCommand({ toolchain_paths: ['../..'] }),
    });
    const gate = await gated(realpathSync(join(around, 'work/app')), { backend });
    const { text } = await gate.run(`cat ${around}/data.txt ${around}/work/*/.env`);
    expect(text).toContain('from the toolchain');
    expect(text).not.toContain('the secret');
  });
});
