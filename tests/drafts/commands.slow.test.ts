import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { brief, edit, remove, write } from '../core/support.ts';
import { anyCommand, gated, noSandbox, project } from '../sandbox/gated.ts';
import { accountFor, USERS } from '../sandbox/users.ts';
import { BACKENDS, snapshot } from '../sandbox/world.ts';

const FILES = {
  'src/a.txt': 'one\n',
  'src/gone.txt': 'gone\n',
  'src/theirs.txt': 'theirs\n',
  'src/.env': 'TOKEN=1\n',
  '.gitignore': 'dist\nnode_modules\nsrc/private\n',
  'src/private/notes': 'not for commands\n',
  'dist/old.js': 'old\n',
  'node_modules/kept/index.js': 'kept\n',
  'node_modules/dropped/index.js': 'dropped\n',
};
const INSTALL = { command: 'bash src/install.sh', output_paths: ['node_modules/**'] };

async function start(backend, user = USERS[0], shell = {}) {
  const root = project(FILES, anyCommand({ allowed_commands: ['*', INSTALL], ...shell }, { mode: 'draft' }));
  const account = user === USERS[0] ? undefined : accountFor(user);
  account?.own(root);
  const gate = await gated(root, { backend, account });
  const files = () => snapshot(root, (path) => path === '.git');
  async function land() {
    let outcome = await gate.call('submit', { summary: 'Done' });
    while (outcome.status === 'pending') outcome = await gate.call('wait', { id: outcome.id });
    return outcome;
  }
  return { ...gate, files, land };
}

const SETTINGS = [...BACKENDS.map((backend) => [backend, USERS[0]]), ...USERS.slice(1).map((user) => ['copy', user])];

describe.skipIf(noSandbox())('commands in a draft', () => {
  test.for(SETTINGS)(
    'on %s, as %s: they see it, write to it, and their output stays in it',
    async ([backend, user]) => {
      const gate = await start(backend, user);
      const before = gate.files();
      await gate.call(...edit('src/a.txt', 'one', 'two'));
      await gate.call(...remove('src/gone.txt'));
      await gate.call(...write('src/new/b.txt', 'b\n'));
      expect((await gate.run('ls -A src | xargs; cat src/a.txt src/new/b.txt')).text).toContain(
        'a.txt new theirs.txt\ntwo\nb',
      );

      const built = await gate.run('rm dist/old.js; cat src/a.txt > dist/new.js; echo three >> src/a.txt');
      expect(built).toMatchObject({ status: 'done', exit_code: 0, text: expect.stringContaining('changed src/a.txt') });
      expect((await gate.run('ls dist; cat dist/new.js; rm dist/new.js; echo x > dist/last.js')).text).toMatch(
        /\nnew.js\ntwo/,
      );
      expect(brief(await gate.run('echo x > README.md'))).toBe('denied/not_allowed');
      expect(gate.questions).toEqual([]);
      expect(gate.files()).toEqual(before);

      // A file that the draft has not changed is the person's current one.
      writeFileSync(join(gate.root, 'src/theirs.txt'), 'saved since\n');
      expect((await gate.run('cat src/theirs.txt')).text).toContain('saved since');

      await gate.call(
        ...write(
          'src/install.sh',
          'rm -r node_modules/dropped; mkdir node_modules/added; echo added > node_modules/added/index.js',
        ),
      );
      expect(await gate.runAnswering('bash src/install.sh', ['y'])).toMatchObject({ status: 'done', exit_code: 0 });
      expect((await gate.run('cat node_modules/*/index.js | xargs')).text).toMatch(/\nadded kept\s*$/);
      expect(existsSync(join(gate.root, 'node_modules/added'))).toBe(false);

      gate.willAnswer('y');
      expect(await gate.land()).toMatchObject({ status: 'done' });
      const after = gate.files();
      expect(after['src/a.txt']).toBe('644 two\nthree\n');
      expect(
        Object.keys(after)
          .filter((path) => /^(dist|node_modules)\//.test(path))
          .sort(),
      ).toEqual(
        Object.keys(before)
          .filter((path) => /^(dist|node_modules)\//.test(path))
          .sort(),
      );
      expect((await gate.run('ls src dist | xargs')).text).toContain(
        'dist: last.js src: a.txt install.sh new theirs.txt',
      );
    },
  );

  test('git inside shows the draft as uncommitted changes', async () => {
    const gate = await start('', USERS[0], { git_history: true });
    await gate.call(...edit('src/a.txt', 'one', 'two'));
    await gate.call(...remove('src/gone.txt'));
    await gate.call(...write('src/b.txt'));
    expect((await gate.run('git status --short')).text).toContain(' M src/a.txt\n D src/gone.txt\n?? src/b.txt');
    expect(await gate.run('git restore src/a.txt')).toMatchObject({ status: 'done', exit_code: 0 });
    expect((await gate.run('git status --short')).text).not.toContain('a.txt');
  });

  test("a draft's ignore rules keep scratch files out of it, and show nothing that the person's rules hide", async () => {
    const policy = anyCommand({}, { mode: 'draft' }).replaceAll('- src/**', '- src/*.txt\n      - .gitignore');
    const gate = await gated(project(FILES, policy));
    expect(brief(await gate.run('mkdir coverage; echo x > coverage/a'))).toBe('denied/not_allowed');
    expect((await gate.call(...write('.gitignore', 'coverage\n'))).status).toBe('done');
    expect(await gate.run('mkdir coverage; echo x > coverage/a')).toMatchObject({ status: 'done', exit_code: 0 });
    expect((await gate.run('cat src/private/notes')).exit_code).toBe(1);
  });

  test('an edit made while a command runs is not overwritten by it', async () => {
    const gate = await start('');
    const held = await gate.runHeld('echo command > src/a.txt');
    await gate.call(...write('src/a.txt', 'edit\n'));
    expect(brief(await held.finish())).toBe('done');
    expect((await gate.call('fs_read', { path: 'src/a.txt' })).text).toContain('edit');
  });

  test('a job follows the draft, and its own changes end up there', async () => {
    const gate = await start('copy');
    const before = gate.files();
    await gate.call(...write('src/install.sh', 'echo new > node_modules/kept/index.js'));
    await gate.call(...edit('src/a.txt', 'one', 'two'));
    const watch =
      'echo made > src/by-job.txt; while :; do echo "saw" $(cat src/[ag]*.txt src/x/y node_modules/kept/*) "."; sleep 0.1; done 2>&-';
    const { job_id: id } = await gate.run(watch, { background: true });
    const sees = async (text) =>
      expect((await gate.finish('job_output', { id, wait_for: `saw ${text} .` })).text).toContain(`saw ${text} .`);
    await sees('two gone kept');
    await gate.call(...remove('src/gone.txt'));
    await gate.call(...write('src/x/y', 'deep\n'));
    await gate.call(...edit('src/a.txt', 'two', 'three'));
    await sees('three deep kept');
    await gate.runAnswering('bash src/install.sh', ['y']);
    await sees('three deep new');

    expect(await gate.finish('job_stop', { id })).toMatchObject({ status: 'done' });
    expect((await gate.call('fs_read', { path: 'src/by-job.txt' })).text).toContain('made');
    expect(gate.files()).toEqual(before);
  });

  test("a job's refused port gives the call to ask for it, and the review tells of long commands by both ends", async () => {
    const gate = await gated(project(FILES, anyCommand({}, { mode: 'draft', may_request: ['ports'] })));
    const { job_id: id } = await gate.run('echo connect ECONNREFUSED 127.0.0.1:5432; sleep 60', { background: true });
    expect((await gate.finish('job_output', { id, wait_for: '5432' })).text).toMatch(
      /request_access.*"ports":\[5432\]/,
    );
    await gate.run(`echo ${'long '.repeat(60)} > src/a.txt; false || true`);
    expect(gate.cli('draft', 'show', JSON.parse(gate.cli('draft', 'list', '--json'))[0].id)).toMatch(
      /….*false\s+\|\|\s+true\n/s,
    );
  });

  test('without a sandbox a command is denied, and edits go on', async () => {
    const gate = await gated(
      project(FILES, anyCommand({ allowed_commands: ['touch src/x'] }, { mode: 'draft', sandbox: 'off' })),
    );
    expect(brief(await gate.run('touch src/x'))).toBe('denied/no_sandbox');
    expect((await gate.call(...write('src/x'))).status).toBe('done');
    expect(existsSync(join(gate.root, 'src/x'))).toBe(false);
  });
});
