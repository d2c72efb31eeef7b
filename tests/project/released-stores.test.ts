// Each fixture was made by scripts/make-store-fixture.mjs, with the version of the store that its name gives.
import { copyFileSync, cpSync, existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { MIGRATIONS } from '../../src/store/schema.ts';
import { openDatabase } from '../../src/store/sqlite.ts';
import { project } from '../support/project.ts';

async function projectWithStore(version, change = '', files = 'store-project') {
  const home = await project();
  cpSync(`tests/fixtures/${files}`, home.root, { recursive: true });
  home.write(files === 'store-project' ? { 'src/ducks.txt': '7 羽\n' } : { '.gitignore': 'dist\n' });
  await home.cli('pending');
  const file = join(home.state, readdirSync(home.state)[0], 'duckgate.db');
  copyFileSync(`tests/fixtures/store-v${version}.db`, file);
  const database = openDatabase(file, 0);
  database.prepare('UPDATE policies SET file = ?').run(home.path('duckgate.yaml'));
  database.exec(change);
  database.close();
  return home;
}

test.each(MIGRATIONS.map((_, index) => index + 1))('a store of version %i opens whole', async (version) => {
  const home = await projectWithStore(version);
  expect(await home.json('log', 'verify')).toMatchObject({ ok: true, rows: version === 1 ? 14 : 18 });
  const task = (await home.json('task', 'list')).find(({ goal }) => goal === 'カモを数える');
  expect(task).toMatchObject({
    goal: 'カモを数える',
    state: 'reported',
    files_changed: 1,
    report: { claimed: 'Counted' },
  });
  expect(await home.json('grants')).toMatchObject([{ task: task.id }]);

  const agent = await home.connect();
  expect(await agent.call('fs_delete', { path: 'src/geese.txt', purpose: 'Again' })).toMatchObject({
    code: 'already_declined',
    text: expect.stringContaining('Keep it'),
  });
  await home.cli('undo', '--yes');
  expect(home.read('src/ducks.txt')).toBe('5 羽\n');
  expect((await home.json('log', 'verify')).ok).toBe(true);
});

test.each(MIGRATIONS.slice(1).map((_, index) => index + 2))(
  'a draft in a store of version %i still lands',
  async (version) => {
    const home = await projectWithStore(version);
    const [review] = await home.json('pending');
    expect(review).toMatchObject({ tool: 'submit', purpose: 'Counted the swans' });
    await home.cli('approve', review.id);
    expect(home.read('src/swans.txt')).toBe('2 羽\n');
  },
);

test('drafts and reviews that wait in a store of version 2 open whole, and say that their build output has gone', async () => {
  const home = await projectWithStore('2-drafts', '', 'store-drafts-project');
  const [swans, onlyBuilt, conflicted] = ['a48yv68mc', 'jtmmff4zq', 'u6h9pz7r5'];
  expect(
    Object.fromEntries((await home.json('draft', 'list')).map(({ id, state, files }) => [id, [state, files]])),
  ).toEqual({
    [swans]: ['submitted', ['src/geese.txt', 'src/goose.txt', 'src/swans.txt']],
    [onlyBuilt]: ['submitted', []],
    [conflicted]: ['idle', ['src/ducks.txt']],
  });
  for (const id of [swans, onlyBuilt]) {
    const { risks } = await home.json('draft', 'show', id);
    expect(risks.join('\n')).toContain('They do not land: build or install again.');
    expect(risks.join('\n')).not.toContain('lands with the whole draft');
    await home.cli('draft', 'apply', id);
  }
  expect(readdirSync(home.path('src')).sort()).toEqual(['ducks.txt', 'goose.txt', 'swans.txt']);
  expect(existsSync(home.path('dist'))).toBe(false);

  // An edit would have resolved this conflict, and taken the person's line 25 away.
  const agent = await home.connect();
  expect(await agent.call('submit', { summary: 'Ducks' })).toMatchObject({ code: 'conflict' });
  expect((await agent.call('fs_read', { path: 'src/ducks.txt' })).text).toMatch(/<<<<<<< the draft[\s\S]*\nlater\n/);
});

test('a store from a later version is refused, with the way forward', async () => {
  const home = await projectWithStore(1, `PRAGMA user_version = ${MIGRATIONS.length + 1}`);
  const outcome = await (await home.connect()).call('fs_read', { path: 'src/ducks.txt' });
  expect(outcome).toMatchObject({
    status: 'denied',
    code: 'store_unavailable',
    text: expect.stringContaining('newer Duckgate'),
  });
});
