import { join } from 'node:path';
import { expect, test } from 'vitest';
import { uncommittedPaths } from '../../src/git/uncommitted.ts';
import { scratch, writeFiles } from '../support/scratch.ts';
import { plainGit, startRepository } from './repository.ts';

test('finds edited, staged, untracked and ignored files, in a project that is a subfolder', async () => {
  const top = startRepository(scratch(), {
    '.gitignore': 'out/\n*.log\n',
    'app/clean.ts': '1',
    'app/編集.ts': '1',
    'app/staged.ts': '1',
  });
  const root = join(top, 'app');
  const dirty = { '編集.ts': '2', 'staged.ts': '2', 'new/[id].ts': '2', 'out/deep/a.js': '2', 'run.log': '2' };
  writeFiles(root, { ...dirty, 'not-asked.ts': '2' });
  plainGit(root, 'add', 'staged.ts');

  const found = await uncommittedPaths(root, ['clean.ts', 'out/missing.js', ...Object.keys(dirty)]);

  expect([...found]).toEqual(Object.keys(dirty));
});

test('finds nothing outside a repository', async () => {
  expect(await uncommittedPaths(scratch({ 'a.ts': '1' }), ['a.ts'])).toEqual(new Set());
});
