import { chmodSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { project } from '../support/project.ts';
import { scratch, writeFiles } from '../support/scratch.ts';
import { addBareRemote, commitFiles, GIT_ENV, plainGit, startRepository } from './repository.ts';
import { gitCalls, gitPolicy, workplace } from './workplace.ts';

const files = {
  'duckgate.yaml': stringify(gitPolicy({ mode: 'trusted' })),
  '.gitattributes': '*.bat eol=crlf\n',
  'src/run.bat': 'one\r\n',
  'src/run.sh': 'one\n',
  'src/old.ts': 'moved\n',
  'src/was-file': '1',
  'src/was-folder/a.ts': '1',
  'docs/a.md': '#',
};

function cloned(...flags) {
  const root = scratch();
  plainGit(root, 'clone', ...flags, `file://${addBareRemote(startRepository(scratch(), files))}`, '.');
  return root;
}

const repositories = {
  'a shallow clone': () => cloned('--depth=1'),
  'a sparse checkout'() {
    const root = cloned();
    plainGit(root, 'sparse-checkout', 'set', '--cone', '--sparse-index', 'src');
    return root;
  },
  'a split index and SHA-256 names'() {
    const [root, remote] = [scratch(), scratch()];
    plainGit(root, 'init', '--object-format=sha256', '--initial-branch=main');
    plainGit(root, 'config', 'core.splitIndex', 'true');
    commitFiles(root, files);
    plainGit(remote, 'clone', '--bare', root, '.');
    plainGit(root, 'remote', 'add', 'origin', remote);
    return root;
  },
};

test.each(Object.keys(repositories))('every kind of change is committed as plain git would, in %s', async (kind) => {
  const root = repositories[kind]();
  const place = await project({ env: GIT_ENV });
  const { git } = gitCalls(place, await place.connect({ cwd: root, args: ['--trust-policy'] }));
  for (const path of ['src/was-file', 'src/was-folder']) rmSync(join(root, path), { recursive: true });
  renameSync(join(root, 'src/old.ts'), join(root, 'src/new.ts'));
  chmodSync(join(root, 'src/run.sh'), 0o755);
  writeFiles(root, {
    'src/run.bat': 'two\r\n',
    'src/was-file/a.ts': '2',
    'src/was-folder': '2',
    'src/empty': '',
    'src/a.png': '\0\x01',
  });

  const outcomes = [
    await git('diff'),
    await git('branch', { branch: 'work' }),
    await git('commit', { message: 'Mix' }),
    await git('push'),
  ];
  expect(plainGit(root, 'status', '--porcelain')).toBe('');
  outcomes.push(await git('log'), await git('branch', { branch: 'main' }), await git('diff', { ref: 'work' }));

  expect(outcomes.filter(({ status }) => status !== 'done')).toEqual([]);
  expect(plainGit(root, 'cat-file', '-s', 'work:src/run.bat')).toBe('4');
  expect(plainGit(root, 'diff', '--name-only', 'main', 'work', '--', ':!src')).toBe('');
  expect(plainGit(root, 'ls-remote', 'origin', 'work')).toContain(plainGit(root, 'rev-parse', 'work'));
  expect(plainGit(root, 'fsck', '--no-dangling')).toBe('');
});

test('commits that hold LFS files are not pushed without the hook that uploads them', async () => {
  const place = await workplace({ policy: gitPolicy({ mode: 'trusted' }) });
  addBareRemote(place.root);
  place.own('switch', '--create', 'work');
  commitFiles(place.root, { '.gitattributes': '*.psd filter=lfs\n', 'src/logo.psd': 'pointer' });
  place.own('config', 'filter.lfs.clean', 'cat');
  expect(await place.git('push')).toMatchObject({ status: 'failed', code: 'git_filter' });
});

test('A4.2: strict mode asks before a diff, here in Japanese', async () => {
  const place = await workplace({ policy: gitPolicy({ mode: 'strict', language: 'ja' }) });
  const outcome = await place.asked(place.git('diff'));
  expect(outcome.question.summary).toBe('git で差分を見てもいいですか？');
  expect(outcome).toMatchObject({ status: 'done', text: '読めるファイルに変更はありません。' });
});

test('G10: git as a command is denied, and the call that the denial names works', async () => {
  const policy = gitPolicy({ mode: 'trusted', sandbox: 'off' });
  policy.allowed_tools.push({ name: 'shell_exec', allowed_commands: ['npm test'] });
  const place = await workplace({ policy });
  place.write({ 'src/a.ts': 'two\n', 'src/b.ts': 'new\n', 'src/c.ts': 'later\n' });
  for (const command of ['git checkout -b work', 'git add src/a.ts && git add src/b.ts && git commit -m "Fix it"']) {
    const denial = await place.agent.call('shell_exec', { command, purpose: 'Save' });
    expect(denial).toMatchObject({ status: 'denied', code: 'use_git_tool' });
    expect(await place.agent.finish('git', JSON.parse(/{.*}/.exec(denial.text)[0]))).toMatchObject({ status: 'done' });
  }
  expect(place.own('show', '--format=%s', '--name-only', 'work')).toBe('Fix it\n\nsrc/a.ts\nsrc/b.ts');
});
