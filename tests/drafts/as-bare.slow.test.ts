import { readdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { describe, expect, test } from 'vitest';
import { brief, edit, read, remove, write } from '../core/support.ts';
import { noSandbox } from '../sandbox/gated.ts';
import { CLI, connectClient } from '../support/project.ts';
import { scratch } from '../support/scratch.ts';
import { copiesOf } from '../support/store.ts';
import { daily, TEXT } from './daily.ts';

const DONE = { status: 'done', exit_code: 0 };
const printed = ({ text }) => text.split('Output:\n')[1];

describe.skipIf(noSandbox()).each(['draft', 'trusted'])('commands go as they do bare, in %s mode', (mode) => {
  test('ignored files last, can be read, and stay out of the project', async () => {
    const { agent, ...home } = await daily({ mode, files: { 'src/generated/api.js': 'old\n', 'dev.db': 'PRIVATE' } });
    const generated = await agent.run(
      'echo new > src/generated/api.js; echo table >> dev.db; mkdir -p node_modules/.x',
    );
    expect(generated).toMatchObject({ ...DONE, text: expect.stringContaining('dev.db, node_modules, src/generated') });
    expect(printed(await agent.run('cat src/generated/api.js dev.db'))).toBe('new\ntable\n');
    expect([await agent.text('src/generated/api.js'), await agent.text('dev.db')]).toEqual(['new\n', 'table\n']);
    expect((await agent.finish('fs_search', { query: 'table', include_ignored: true })).text).toContain(
      'dev.db:1: table',
    );
    expect((await agent.finish('fs_list', {})).text).toContain('dev.db');
    await agent.finish(...edit('src/a.js', 'line 2.', 'agent'));
    if (mode === 'draft') await agent.land();
    expect([home.read('src/generated/api.js'), home.read('dev.db')]).toEqual(['old\n', 'PRIVATE']);
    expect(printed(await agent.run('cat dev.db'))).toBe('table\n');
  });

  test('a folder can be renamed, in the project and among its dependencies', async () => {
    const { agent, ...home } = await daily({
      mode,
      files: { 'src/lib/c.js': 'c\n', 'node_modules/.vite/deps/a.js': '' },
    });
    const rename = "fs.renameSync('node_modules/.vite/deps', 'node_modules/.vite/old')";
    expect(await agent.run(`git mv src/lib src/core && node -e "${rename}"`)).toMatchObject(DONE);
    if (mode === 'draft') await agent.land();
    expect([home.read('src/core/c.js'), home.exists('src/lib')]).toEqual(['c\n', false]);
  });

  test('a second build finds nothing to do, and an edit rebuilds only what it touches', async () => {
    const Makefile = 'all: src/a.db src/b.db\n%.db: %.js\n\tcp $< $@\n';
    const { agent, ...home } = await daily({ mode, files: { Makefile } });
    expect(printed(await agent.run('make'))).toBe('cp src/a.js src/a.db\ncp src/b.js src/b.db\n');
    expect(printed(await agent.run('make'))).toContain('Nothing to be done');
    await agent.finish(...edit('src/b.js', 'line 2.', 'agent'));
    expect(printed(await agent.run('make'))).toBe('cp src/b.js src/b.db\n');
    if (mode === 'draft') await agent.land();
    home.write({ 'src/a.js': 'saved\n' });
    expect(printed(await agent.run('make'))).toBe('cp src/a.js src/a.db\n');
  });

  test('a root that is a symlink can be spelled that way', async () => {
    const home = await daily({ mode });
    const link = join(scratch(), 'link');
    symlinkSync(home.root, link);
    const agent = await home.connect({ args: ['--root', link] });
    expect(await agent.run(`cd ${link}/src && echo new > c.js`)).toMatchObject(DONE);
    expect(await agent.text('src/c.js')).toBe('new\n');
  });
});

describe.skipIf(noSandbox())('the working copy of a draft', () => {
  test('an ignored file lands if a file tool wrote it or `include` names it, but never on a hidden one', async () => {
    const { agent, ...home } = await daily({
      files: { 'docs/.gitignore': 'private.md\n', 'docs/private.md': 'PRIVATE\n' },
    });
    await home.setPolicy(
      home
        .read('duckgate.yaml')
        .replace('"docs/**",', '')
        .replace(/\n +"docs\/\*\*",?\n/, '\n'),
    );
    await agent.run('mkdir src/generated; cd src/generated; echo 1 | tee edited named left removed');
    expect(brief(await agent.finish(...edit('src/generated/edited', '1', '2')))).toBe('done');
    expect(brief(await agent.finish(...remove('src/generated/removed')))).toBe('done');
    expect(printed(await agent.run('cd src/generated; echo 3 >> edited; ls | xargs'))).toBe('edited left named\n');
    await agent.land({ include: ['src/generated/named'] });
    expect(await home.person('cd src/generated; grep -r . * | xargs')).toBe('edited:2 edited:3 named:1\n');
    await home.cli('undo', '--yes');
    expect(home.exists('src/generated')).toBe(false);

    home.write({ 'hidden.db': 'PRIVATE' });
    await agent.run('echo agent > hidden.db; echo more >> src/a.js');
    expect(brief(await agent.finish('submit', { summary: 'Done', include: ['hidden.db'] }))).toBe('failed/not_found');
    expect(brief(await agent.finish(...edit('hidden.db', 'agent', 'edit')))).toBe('denied/not_allowed');
    await agent.land();
    expect(home.read('hidden.db')).toBe('PRIVATE');
  });

  test("the review names what only the draft's rules ignore", async () => {
    const { agent } = await daily();
    await agent.finish(...write('src/.gitignore', 'helper.js\n'));
    await agent.run('echo help > src/helper.js');
    expect((await agent.land()).risks).toContain("Only the draft's own .gitignore leaves out src/helper.js");
  });

  test('a lock file may come from any command, but not from a file tool', async () => {
    const { agent, ...home } = await daily({ prepare: 'npm i aa' });
    expect(await agent.run('echo | tee -a package-lock.json')).toMatchObject(DONE);
    expect(brief(await agent.finish(...write('package-lock.json')))).toBe('denied/denied_path');
    await agent.land();
    expect(home.read('package-lock.json')).toMatch(/\n\n$/);
  });

  test('a role that only reads and edits gets none, and a restart goes on in the same one', async () => {
    const { agent, ...home } = await daily();
    await agent.finish(...read('src/a.js'));
    await agent.finish(...edit('src/a.js', 'line 2.', 'agent'));
    expect(() => readdirSync(copiesOf(home))).toThrow('ENOENT');
    await agent.run('echo built > my.db; echo note > ~/note');
    await agent.client.close();
    await expect.poll(async () => (await home.json('draft', 'list'))[0].state).toBe('idle');
    const next = await home.connect();
    expect(printed(await next.run('cat my.db ~/note'))).toBe('built\nnote\n');
    expect(home.read('src/a.js')).toBe(TEXT);
  });

  test("its build can be listed beside the person's, and a file that they commit takes the place of an ignored one", async () => {
    const { agent, ...home } = await daily({ files: { 'dist/theirs.js': '' } });
    await agent.run('echo built > dist/mine.js; echo agent > src/seed.db');
    expect((await agent.finish('fs_list', { path: 'dist' })).text).toBe('dist/mine.js\ndist/theirs.js');
    await home.person('echo person > src/seed.db; git add -f src/seed.db');
    expect(printed(await agent.run('cat src/seed.db; chmod a-w .'))).toBe('person\n');
    await agent.client.close();
    expect(await (await home.connect()).run('mkdir my.db')).toMatchObject(DONE);
  });

  test('a full disk is named as the cause', async () => {
    const home = await daily({ files: { 'src/large.bin': Buffer.alloc(8 * 2 ** 20, 1) } });
    const small = scratch();
    const inside = ['--dev-bind', '/', '/', '--size', String(4 * 2 ** 20), '--tmpfs', small];
    const args = [...inside, process.execPath, CLI, 'serve', '--trust-policy'];
    const env = { ...home.env, DUCKGATE_STATE_DIR: small };
    const agent = await connectClient(
      new StdioClientTransport({ command: 'bwrap', args, cwd: home.root, env, stderr: 'ignore' }),
    );
    const reply = await agent.finish('shell_exec', { command: 'true', purpose: 'Work' });
    expect(reply.text).toMatch(/disk is full|no space/i);
    expect(`${reply.code} ${reply.text}`).not.toMatch(/no_sandbox|sandbox: off/);
  });
});
