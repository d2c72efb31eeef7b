import { chmodSync, copyFileSync, cpSync, existsSync, lstatSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { sha256 } from '../../src/base/ids.ts';
import { unfinishedChangesets } from '../../src/store/changesets.ts';
import { readLog } from '../../src/store/log.ts';
import { openDatabase } from '../../src/store/sqlite.ts';
import { recover } from '../../src/workspace/journal.ts';
import { planUndo, undo } from '../../src/workspace/undo.ts';
import { batch, brief, openProject, personAt, policyWith, read, remove, snapshot, write } from '../core/support.ts';
import { anyCommand, gated, noSandbox, project as repository } from '../sandbox/gated.ts';
import { accountFor } from '../sandbox/users.ts';
import { project } from '../support/project.ts';
import { storeFile, storeFolder } from '../support/store.ts';
import { doomed } from './doomed.ts';

describe.skipIf(noSandbox())('as an ordinary user', () => {
  test('a change applies whole and can be undone, whatever modes it leaves', async () => {
    const account = accountFor(process.getuid() === 0 ? 'an ordinary user' : 'this user');
    const root = repository({ 'src/a.ts': '1\n', 'src/ro/b': 'b\n', 'src/open/c': 'c\n' }, anyCommand());
    chmodSync(join(root, 'src/ro'), 0o555);
    account.own(root);
    const gate = await gated(root, { account });
    const before = snapshot(root, 'src');
    const cases = [
      ['echo 2 >> a.ts; mkdir l; echo x > l/f; chmod 000 l', 'l', 0],
      ['mkdir -p l/m; echo x > l/m/f; chmod 000 l/m/f; chmod 500 l/m; chmod 100 l', 'l', 0o100],
      ['echo 2 >> a.ts; chmod 000 a.ts', 'a.ts', 0],
      ['echo 2 >> open/c; chmod 000 open', 'open', 0],
      ['chmod 755 ro; echo 2 >> ro/b; echo n > ro/new; chmod 500 ro', 'ro', 0o500],
      ['chmod 755 ro; rm -r ro; echo flat > ro; chmod 200 ro', 'ro', 0o200],
    ];
    for (const [script, path, mode] of cases) {
      const reply = await gate.run(`cd src; ${script}`);
      expect(brief(reply), `${script}: ${reply.text}`).toBe('done');
      expect(lstatSync(join(root, 'src', path)).mode & 0o777, script).toBe(mode);
      expect(brief(await gate.call('fs_list', { path: 'src' }))).toBe('done');
      gate.cli('undo', '--yes');
      expect(snapshot(root, 'src'), script).toEqual(before);
    }

    // What the person has since removed or closed.
    await gate.run('cd src; echo 2 >> a.ts; mkdir l; echo x | tee l/f f g; chmod 000 l f');
    account.run(root, 'cd src; chmod 700 l; rm -rf l f; chmod 000 g');
    gate.cli('undo', '--yes', '--skip-changed');
    rmSync(join(root, 'src/g'));
    expect(snapshot(root, 'src')).toEqual(before);
    await gate.run('echo x > src/open/f');
    account.run(root, 'chmod 000 src/open');
    expect(() => gate.cli('undo', '--yes')).toThrow(/could not get at src\/open/);
    account.run(root, 'chmod 755 src/open');
    gate.cli('undo', '--yes');

    // A folder that the change leaves read-only is respected.
    const refused = await gate.call(...batch(write('src/a.ts'), write('src/ro/b')));
    expect(brief(refused)).toBe('failed/io_error');
    expect(snapshot(root, 'src')).toEqual(before);
    chmodSync(join(root, 'src/ro'), 0o755);
  });
});

test('if a recovery cannot finish, reads go on, and doctor gives a way out that works', async () => {
  const home = await project({ policy: policyWith({ mode: 'trusted' }), files: { 'src/a': 'a\n', 'src/b': 'b\n' } });
  const change = batch(write('src/a'), write('src/b'));
  for (let step = 1; home.read('src/a') === 'a\n'; step += 3) {
    await doomed(home, ['serve'], { DIE_AT_STEP: String(step) }, change);
    // Each run starts with nothing to recover, or that would use up some of its steps.
    if (!home.exists('src/a') || home.read('src/a') === 'a\n') await home.cli('recover');
  }
  const { store, log } = personAt(home);
  store.run("UPDATE blobs SET bytes = x'00'");

  const agent = await home.connect();
  expect(await agent.call(...read('src/a'))).toMatchObject({ status: 'done', text: 'new\n' });
  const refused = await agent.call(...write('src/c'));
  expect([brief(refused), refused.text]).toEqual([
    'denied/recovery_failed',
    expect.stringContaining('duckgate doctor'),
  ]);
  expect(readFileSync(join(storeFolder(home), 'diagnostics.log'), 'utf8')).toMatch(/recovering: .* damaged/);
  const { findings } = JSON.parse((await home.run(['doctor', '--json'])).stdout);
  expect(findings).toContainEqual(
    expect.objectContaining({
      level: 'fail',
      code: 'recovery_failed',
      fix: expect.stringContaining('recover --as-is'),
    }),
  );

  expect((await home.run(['recover'])).status).toBe(1);
  const [side] = /\.duckgate-\S+\.tmp/.exec(await home.cli('recover', '--as-is', '--yes'));
  expect(home.read(`src/${side}/0.old`)).toBe('a\n');
  expect(brief(await agent.call(...write('src/c', 'c\n')))).toBe('done');
  expect(log()).toContainEqual(expect.objectContaining({ role: 'person', tool: 'recover' }));
});

test('a change that store version 1 left half written is taken back after the upgrade', async () => {
  const home = await project();
  cpSync('tests/fixtures/store-project', home.root, { recursive: true });
  await home.cli('pending');
  for (const name of readdirSync(storeFolder(home))) rmSync(join(storeFolder(home), name), { recursive: true });
  copyFileSync('tests/fixtures/store-v1.db', storeFile(home));
  const before = snapshot(home.root);

  const database = openDatabase(storeFile(home), 0);
  const file = (content) => {
    database.prepare('INSERT OR IGNORE INTO blobs VALUES (?, ?)').run(sha256(content), Buffer.from(content));
    return { type: 'file', blob: sha256(content), mode: lstatSync(home.path('src/geese.txt')).mode & 0o777 };
  };
  const changes = [
    { path: 'src/added.txt', before: null, after: file('added\n') },
    { path: 'src/ducks.txt', before: file(home.read('src/ducks.txt')), after: file('9\n') },
    { path: 'src/geese.txt', before: file(home.read('src/geese.txt')), after: null },
    { path: 'src/late.txt', before: null, after: file('late\n') },
  ];
  database.prepare("INSERT INTO changesets VALUES (7, 'old', NULL, 'applying', 0, 0, ?)").run(JSON.stringify(changes));
  database.close();
  rmSync(home.path('src/geese.txt'));
  home.write({ 'src/added.txt': 'added\n', 'src/ducks.txt': '9\n', 'src/.duckgate-old-7.tmp': 'la' });

  await home.cli('recover');
  expect(snapshot(home.root)).toEqual(before);
  expect(existsSync(join(storeFolder(home), 'diagnostics.log'))).toBe(false);
});

test.skipIf(noSandbox())('a folder that moves to an ignored name keeps its empty files', async () => {
  const root = repository({ '.gitignore': 'logs/\n', 'src/d/a': 'a\n', 'src/d/empty': '' }, anyCommand());
  expect(brief(await (await gated(root)).run('mv src/d src/logs'))).toBe('done');
  expect(readdirSync(join(root, 'src/logs'))).toEqual(['a', 'empty']);
});

describe('after a kill', () => {
  const files = { 'src/a': 'a\n', 'src/gone/b': 'b\n', 'src/z': 'z\n' };
  const change = batch(write('src/a'), remove('src/gone'), write('src/new'), write('src/z'));

  test('at any step, a change is whole or absent and logged as such, though the person cleared its side folder away', async () => {
    const home = await project({ policy: policyWith({ mode: 'trusted' }), files });
    const opened = openProject(home);
    const before = snapshot(home.root, 'src');
    const endings = new Set();
    for (let step = 1, killed = true; killed; step += endings.size > 0 ? 2 : 4) {
      ({ killed } = await doomed(home, ['serve'], { DIE_AT_STEP: String(step) }, change));
      const [row] = unfinishedChangesets(opened.store);
      if (row) {
        rmSync(home.path(`src/.duckgate-${row.id}-${row.serial}.tmp`), { recursive: true, force: true });
        await recover(opened);
        const [ending] = readLog(opened.store, { id: row.id, endings: true, limit: 1 });
        endings.add(ending?.status);
        if (ending?.status === 'done') await undo(opened, await planUndo(opened, { id: row.id }));
        expect(snapshot(home.root, 'src'), `step ${step}`).toEqual(before);
      }
      if (endings.has('done')) break;
    }
    expect(endings).toEqual(new Set(['failed', 'done']));
  });
});
