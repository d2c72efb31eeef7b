// Each fixture was made by scripts/make-store-fixture.mjs, with the version of the store that its name gives.

import { copyFileSync, cpSync, existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { sha256 } from '../../src/base/ids.ts';
import { MIGRATIONS } from '../../src/store/schema.ts';
import { openDatabase } from '../../src/store/sqlite.ts';
import { bare, COMMIT } from '../sandbox/private-git.ts';
import { project } from '../support/project.ts';

async function projectWithStore(version, change: unknown = '', files = 'store-project') {
  const home = await project();
  cpSync(`tests/fixtures/${files}`, home.root, { recursive: true });
  home.write(files === 'store-project' ? { 'src/ducks.txt': '7 羽\n' } : { '.gitignore': 'dist\n' });
  await home.cli('pending');
  const file = join(home.state, readdirSync(home.state)[0], 'duckgate.db');
  copyFileSync(`tests/fixtures/store-v${version}.db`, file);
  const database = openDatabase(file, 0);
  database.prepare('UPDATE policies SET file = ?').run(home.path('duckgate.yaml'));
  database.exec(typeof change === 'string' ? change : change(home));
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

test('a merge that waits for review in a store of version 2 lands as a merge', async () => {
  const [draft, content] = ['jtmmff4zq', 'theirs\n'];
  const home = await projectWithStore(
    '2-drafts',
    ({ root }) => {
      bare(
        root,
        `git init -qb work; git config user.name Pat; git config user.email pat@example.com; ${COMMIT}
        git switch -qc other; echo theirs > src/new.txt; ${COMMIT}; git switch -q work; git commit -qm Ours --allow-empty`,
      );
      const [ours, theirs] = bare(root, 'git rev-parse work other').split('\n');
      const merge = { ref: 'other', ours, theirs, message: 'Merge other', conflicts: [], files: [] };
      const after = { type: 'file', blob: sha256(content), mode: 0o644 };
      const edit = { path: 'src/new.txt', before: null, after, role: 'worker', byMerge: true };
      return `INSERT INTO draft_merges VALUES ('${draft}', '${JSON.stringify(merge)}');
        INSERT INTO seen_branches VALUES ('${draft}', 'work');
        INSERT INTO blobs VALUES ('${after.blob}', CAST('${content}' AS BLOB), NULL);
        INSERT INTO draft_files VALUES ('${draft}', 'src/new.txt', 0, '${JSON.stringify(edit)}');
        UPDATE reviews SET terms = json_set(terms, '$.message', 'Merge other', '$.commitFacts', json('["from work"]'))
          WHERE draft = '${draft}'`;
    },
    'store-drafts-project',
  );
  await home.setPolicy(`${home.read('duckgate.yaml')}  - { name: git, allowed_operations: [commit, merge] }\n`);
  await home.cli('draft', 'apply', draft);
  expect(bare(home.root, 'git log -1 --format=%s; git log -1 --format=%s HEAD^2; git status --porcelain src')).toBe(
    'Merge other\nwork\n',
  );
  expect(home.read('src/new.txt')).toBe(content);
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
