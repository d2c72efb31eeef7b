import { lstatSync, writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { moveHead } from '../../src/git/head.ts';
import { brief, snapshot, write } from '../core/support.ts';
import { scratch } from '../support/scratch.ts';
import { commitFiles, writeScript } from './repository.ts';
import { gitPolicy, workplace } from './workplace.ts';

async function withBranch(files, write = {}) {
  const place = await workplace({ policy: gitPolicy({ mode: 'trusted', write }) });
  place.own('switch', '--quiet', '--create', 'other');
  writeScript(place.root, 'src/run', 'true');
  commitFiles(place.root, files);
  place.own('switch', '--quiet', 'main');
  return place;
}

test('a switch spends no budget, writes what git would, and is not what undo takes back', async () => {
  const place = await withBranch({ 'src/a.ts': 'two\n', 'src/.gitattributes': '*.ts eol=crlf\n' }, { max_files: 2 });
  expect(brief(await place.git('branch', { branch: 'other' }))).toBe('done');
  expect(place.read('src/a.ts')).toBe('two\r\n');
  expect(lstatSync(place.path('src/run')).mode & 0o100).toBe(0o100);
  expect(place.own('status', '--porcelain', '--branch')).toBe('## other');
  expect(place.own('rev-parse', '--abbrev-ref', '@{-1}')).toBe('main');
  expect((await place.run(['undo', '--yes'])).stderr).toContain('nothing to undo');
  expect(brief(await place.agent.call(...write('src/next.ts')))).toBe('done');
});

test('a switch that git refuses, or that would overwrite a change hidden from git, changes nothing', async () => {
  const place = await withBranch({ 'src/a.ts': 'two\n' });
  const state = () => [
    snapshot(place.root, 'src'),
    place.own('--no-optional-locks', 'status', '--porcelain', '--branch'),
  ];
  async function refused(code) {
    const before = state();
    expect(brief(await place.git('branch', { branch: 'other' }))).toMatch(code);
    expect(state()).toEqual(before);
  }
  const elsewhere = `${scratch()}/tree`;
  place.own('worktree', 'add', '--quiet', elsewhere, 'other');
  await refused(/git_failed/);
  place.own('worktree', 'remove', elsewhere);

  place.own('update-index', '--assume-unchanged', 'src/a.ts');
  place.write({ 'src/a.ts': 'my local settings\n' });
  await refused(/uncommitted_work/);
  place.write({ 'src/a.ts': 'one\n' });
  place.own('update-index', '--no-assume-unchanged', 'src/a.ts');

  writeFileSync(place.path('.git/index.lock'), '');
  await refused(/git_busy|git_failed/);
  expect(brief(await place.agent.call(...write('src/next.ts')))).toBe('done');
});

test('a sparse checkout stays sparse', async () => {
  const place = await withBranch({ 'src/far/b.ts': 'b\n', 'src/near/c.ts': 'c\n' });
  place.own('sparse-checkout', 'set', 'src/near');
  expect(brief(await place.git('branch', { branch: 'other' }))).toBe('done');
  expect(['src/near/c.ts', 'src/far'].map(place.exists)).toEqual([true, false]);
  expect(place.own('status', '--porcelain', '--branch')).toBe('## other');
});

test('a file that only the other branch stores through a filter is left for the person to check out', async () => {
  const place = await withBranch({ 'src/.gitattributes': '*.bin filter=big\n', 'src/a.bin': 'pointer\n' });
  place.own('config', 'filter.big.smudge', 'echo content');
  const { status, text } = await place.git('branch', { branch: 'other' });
  expect([status, text]).toEqual(['failed', expect.stringContaining('src/a.bin')]);
  expect(place.own('status', '--porcelain', '--branch')).toBe('## main');
});

test('HEAD does not move if the person has committed while the files were being written', async () => {
  const place = await withBranch({ 'src/a.ts': 'two\n' });
  const [from, to] = [place.own('rev-parse', 'main'), place.own('rev-parse', 'other')];
  commitFiles(place.root, { 'src/mine.ts': 'mine\n' });
  await expect(moveHead(place.root, { name: 'other', from, to })).rejects.toMatchObject({ code: 'stale' });
  expect(place.own('status', '--porcelain', '--branch')).toBe('## main');
});

test('a switch across a rename that changes only letter case leaves one name', async () => {
  const place = await workplace({ policy: gitPolicy({ mode: 'trusted' }), files: { 'src/lib/a.ts': 'one\n' } });
  place.own('switch', '--quiet', '--create', 'other');
  place.own('mv', 'src/lib/a.ts', 'src/lib/A.ts');
  commitFiles(place.root, {});
  expect(brief(await place.git('branch', { branch: 'main' }))).toBe('done');
  expect([Object.keys(snapshot(place.root, 'src/lib')), place.own('status', '--porcelain')]).toEqual([
    ['src/lib/a.ts'],
    '',
  ]);
});
