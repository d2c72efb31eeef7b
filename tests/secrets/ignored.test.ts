import { execFileSync } from 'node:child_process';
import { mkdirSync, rmdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { IgnoreRules } from '../../src/git/ignore-rules.ts';
import { IgnoredPaths } from '../../src/working-copy/ignored.ts';
import { scratch, writeFiles } from '../support/scratch.ts';

function repository() {
  const [root, state] = [scratch({ '.gitignore': '*.key\n' }), scratch()];
  execFileSync('git', ['init', '-q', root]);
  return { root, state, list: () => new IgnoredPaths(root, state) };
}

test('two lists of one project keep what the other has saved', async () => {
  const { root, list } = repository();
  const [one, other, later] = [list(), list(), list()];
  await Promise.all([one.refresh(), other.refresh()]);
  writeFiles(root, { 'a.key': '', 'b.key': '' });
  await one.learn(['a.key']);
  await other.learn(['b.key']);
  writeFiles(root, { '.gitignore': '' });
  await later.refresh();
  expect(later.paths.sort()).toEqual(['a.key', 'b.key']);
});

test('while the list cannot be kept, nothing is answered, and afterwards nothing has been forgotten', async () => {
  const { root, state, list } = repository();
  const ignored = list();
  await ignored.refresh();
  writeFiles(root, { 'a.key': '', plain: '' });
  rmSync(join(state, 'ignored.json'), { force: true });
  mkdirSync(join(state, 'ignored.json'));
  await expect(ignored.learn(['a.key'])).rejects.toThrow('ignored.json');
  await expect(ignored.lookUp(['plain'])).rejects.toThrow('ignored.json');
  rmdirSync(join(state, 'ignored.json'));
  writeFiles(root, { '.gitignore': '' });
  await ignored.lookUp(['plain']);
  const later = list();
  await later.refresh();
  expect(later.paths).toEqual(['a.key']);
});

test('when a hidden folder loses its rule and gains a tracked file, the rest of it stays hidden', async () => {
  const { root, list } = repository();
  writeFiles(root, { '.gitignore': 'private/\n', 'private/token': '', 'private/docs/notes': '', 'private/old/a': '' });
  await list().refresh();
  writeFiles(root, { '.gitignore': '', 'private/docs/README': '' });
  execFileSync('git', ['add', 'private/docs/README'], { cwd: root });
  const later = list();
  await later.refresh();
  expect(later.paths.sort()).toEqual(['private/docs/notes', 'private/old', 'private/token']);
});

test('without git, a project that has a .gitignore is refused rather than shown whole', async () => {
  // No program is taken from inside the project, so one that spans the machine finds no git.
  const withoutGit = (files) => new IgnoreRules(scratch(files), '/').enter('');
  await expect(withoutGit({ '.gitignore': '*.key\n', 'a.key': '' })).rejects.toMatchObject({ code: 'git_missing' });
  expect(await withoutGit({ 'a.txt': '' })).toEqual([]);
  const nested = new IgnoreRules(scratch({ 'api/.gitignore': 'key.json\n', 'api/key.json': '' }), '/');
  await expect(nested.ignoredAt(['api/key.json'])).rejects.toMatchObject({ code: 'git_missing' });
});
