import { execFileSync } from 'node:child_process';
import { existsSync, utimesSync } from 'node:fs';
import { dirname } from 'node:path';
import { fileURLToPath } from 'node:url';
import { describe, expect, test } from 'vitest';
import { brief, write } from '../core/support.ts';
import { missing, unavailable } from '../support/programs.ts';
import { project } from '../support/project.ts';
import { scratch } from '../support/scratch.ts';
import { commitFiles, commitOnBranch, GIT_ENV, plainGit, startRepository, writeScript } from './repository.ts';
import { gitCalls, gitPolicy, workplace } from './workplace.ts';

const trusted = (settings = {}) => gitPolicy({ mode: 'trusted', ...settings });
const touch = (file) => utimesSync(file, new Date(), new Date(Date.now() + 5_000));

describe.skipIf(missing('git-lfs'))('Git LFS', () => {
  const LFS = { '.gitattributes': '*.bin filter=lfs -text\n', 'src/logo.bin': 'the real picture\n' };
  async function withLfs() {
    const place = await workplace({ policy: trusted() });
    place.own('lfs', 'install', '--local');
    place.own('switch', '--quiet', '--create', 'work');
    return place;
  }

  test('a file whose time has moved is clean, and one whose content has changed is not', async () => {
    const place = await withLfs();
    commitFiles(place.root, LFS);
    touch(place.path('src/logo.bin'));
    await place.agent.call(...write('src/a.ts'));
    expect((await place.git('status')).text + (await place.git('diff')).text).not.toContain('logo');
    expect(brief(await place.git('commit', { message: 'Fix' }))).toBe('done');
    expect(place.own('show', '--format=', '--name-only')).toBe('src/a.ts');
    place.write({ 'src/logo.bin': 'the same lengths\n' });
    expect((await place.git('status')).text).toContain(' M src/logo.bin');
    await place.agent.call(...write('src/b.ts'));
    const refusal = await place.git('commit', { message: 'Logo' });
    expect([brief(refusal), refusal.text]).toEqual(['failed/git_filter', expect.stringContaining('"paths"')]);
    expect(brief(await place.git('commit', { message: 'The rest', paths: ['src/b.ts'] }))).toBe('done');
  });

  test('a switch or a merge that adds it is refused, and leaves no pointer', async () => {
    const place = await withLfs();
    commitOnBranch(place.root, 'art', LFS);
    expect(place.own('show', 'art:src/logo.bin')).toContain('oid sha256:');
    for (const outcome of [await place.git('branch', { branch: 'art' }), await place.git('merge', { ref: 'art' })])
      expect(outcome).toMatchObject({ code: 'git_filter', text: expect.stringContaining('src/logo.bin') });
    expect([place.exists('src/logo.bin'), place.own('status', '--porcelain', '--branch')]).toEqual([false, '## work']);
  });
});

test.skipIf(missing('git-crypt'))('a hook that stashes stores no plain text of a git-crypt file', async () => {
  const place = await workplace({ policy: trusted({ git: { hooks: 'run' } }) });
  place.own('crypt', 'init');
  place.own('switch', '--quiet', '--create', 'work');
  commitFiles(place.root, { '.gitattributes': 'vault.txt filter=git-crypt\n', 'vault.txt': 'PLAIN one\n' });
  const traces = scratch();
  writeScript(
    place.root,
    '.git/hooks/pre-commit',
    `git stash create > ${traces}/stash && git stash store $(cat ${traces}/stash)`,
  );
  place.write({ 'vault.txt': 'PLAIN two\n', 'src/a.ts': 'two\n' });
  expect(brief(await place.git('commit', { message: 'Fix' }))).toBe('done');
  expect(place.own('show', 'stash:vault.txt')).toContain('GITCRYPT');
  expect(place.own('cat-file', '--batch-all-objects', '--batch')).not.toContain('PLAIN');
});

test('status, diff and commit name an edit inside a submodule, and run none of its filters', async () => {
  const place = await workplace({ policy: trusted() });
  const library = startRepository(scratch(), {
    'lib.ts': 'one\n',
    'key.pem': 'one\n',
    '.gitattributes': '*.ts filter=own\n',
  });
  place.own('-c', 'protocol.file.allow=always', 'submodule', 'add', '--quiet', library, 'src/vendor');
  place.own('switch', '--quiet', '--create', 'work');
  commitFiles(place.root, {});
  const trace = `${scratch()}/ran`;
  plainGit(place.path('src/vendor'), 'config', 'filter.own.clean', `touch ${trace}; cat`);
  await place.agent.call(...write('src/vendor/lib.ts', 'two\n'));
  place.write({ 'src/vendor/key.pem': 'two\n' });
  for (const { text } of [
    await place.git('status'),
    await place.git('diff'),
    await place.git('commit', { message: 'Fix' }),
  ]) {
    expect(text).toMatch(/inside a submodule.*src\/vendor\/lib\.ts/);
    expect(text).not.toContain('pem');
  }
  expect(existsSync(trace)).toBe(false);
});

const NEW_GIT = fileURLToPath(new URL('../../.cache/git/bin/git', import.meta.url));
const noNewGit = () =>
  unavailable(
    existsSync(NEW_GIT),
    'a git with reftable',
    'micromamba create -y -p "$PWD/.cache/git" -c conda-forge git',
  );

test.skipIf(noNewGit())('a reftable repository takes a merge and a commit, but none during a cherry-pick', async () => {
  const env = { ...GIT_ENV, PATH: `${dirname(NEW_GIT)}:${process.env.PATH}` };
  const place = await project({ policy: trusted(), files: { 'src/a.ts': 'one\n' }, env });
  const own = (...args) =>
    execFileSync(NEW_GIT, args, { cwd: place.root, env, encoding: 'utf8', stdio: 'pipe' }).trim();
  const commit = (content) => {
    place.write({ 'src/a.ts': content });
    own('add', '--all');
    own('commit', '--message', content);
  };
  own('init', '--ref-format=reftable', '--initial-branch=other');
  commit('one\n');
  commit('theirs\n');
  own('switch', '--create', 'work', 'HEAD~1');
  commit('ours\n');
  const { git } = gitCalls(place, await place.connect());

  expect(() => own('cherry-pick', 'other')).toThrow();
  place.write({ 'src/a.ts': 'both\n' });
  own('add', '--all');
  expect(await git('commit', { message: 'Fix' })).toMatchObject({
    code: 'git_unfinished',
    text: expect.stringContaining('cherry-pick'),
  });
  own('cherry-pick', '--abort');

  expect(brief(await git('merge', { ref: 'other' }))).toBe('done');
  place.write({ 'src/a.ts': 'both\n' });
  expect(brief(await git('commit', { message: 'Merge' }))).toBe('done');
  expect([own('rev-parse', 'HEAD^2'), own('status', '--porcelain')]).toEqual([own('rev-parse', 'other'), '']);
});
