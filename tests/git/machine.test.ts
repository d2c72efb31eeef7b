import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, symlinkSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { afterEach, beforeEach, describe, expect, onTestFinished, test, vi } from 'vitest';
import { planBranch, switchBranch } from '../../src/git/branch.ts';
import { makeCommit, planCommit } from '../../src/git/commit.ts';
import { readDiff } from '../../src/git/diff.ts';
import { readLog } from '../../src/git/log.ts';
import { runProgram } from '../../src/git/program.ts';
import { liveDefaultBranches, planPush, push } from '../../src/git/push.ts';
import { openRepository, readHead } from '../../src/git/repository.ts';
import { Project } from '../../src/project/project.ts';
import { apply } from '../../src/workspace/journal.ts';
import { scratch, writeFiles } from '../support/scratch.ts';
import { startServer } from './github.ts';
import { addBareRemote, commitFiles, GIT_ENV, plainGit, startRepository, writeScript } from './repository.ts';

beforeEach(() => {
  for (const [name, value] of Object.entries(GIT_ENV)) vi.stubEnv(name, value);
});
afterEach(() => vi.unstubAllEnvs());

const mayRead = (path) => !path.endsWith('.pem');
const noHooks = { hooks: false };
const diff = async (root, more = {}) => readDiff(await openRepository(root), { paths: [], mayRead, ...more });

async function plan(root, paths = []) {
  const repository = await openRepository(root);
  const planned = await planCommit(repository, await readHead(repository), paths, { mayCommit: mayRead });
  return { ...planned, make: (options = noHooks) => makeCommit(repository, planned, 'Work', options) };
}
const commit = async (root, options = noHooks) => (await plan(root)).make(options);

/** A switch writes its files through the journal. */
function journalOf(root) {
  vi.stubEnv('DUCKGATE_STATE_DIR', scratch());
  const project = new Project({ root });
  onTestFinished(() => project.close());
  return (update) => apply(project, { id: 'switch', task: null }, update);
}

async function switchTo(root, name) {
  const repository = await openRepository(root);
  await switchBranch(repository, await planBranch(repository, name, mayRead), journalOf(root));
}

describe('nothing that the agent can write makes git run a program', () => {
  test('hooks, filters, diff drivers, the monitor, the pager and a git on the project’s PATH', async () => {
    const root = startRepository(scratch(), { 'a.txt': '1\n', 'b.dat': '1\n' });
    addBareRemote(root);
    const traces = scratch();
    const trap = (path) => writeScript(root, path, `touch ${traces}/$(basename $0); cat`);
    const hooks = [
      'pre-commit',
      'post-commit',
      'post-checkout',
      'pre-push',
      'reference-transaction',
      'post-index-change',
    ];
    for (const hook of hooks) trap(`hooks/${hook}`);
    const programs = ['core.fsmonitor', 'core.pager', 'diff.external', 'diff.mine.textconv', 'filter.mine.clean'];
    for (const key of [...programs, 'filter.mine.smudge', 'hook.mine.command'])
      plainGit(root, 'config', key, trap(`tools/${key}`));
    plainGit(root, 'config', 'hook.mine.event', 'reference-transaction');
    plainGit(root, 'config', 'core.hooksPath', 'hooks');
    writeFiles(root, { '.gitattributes': '*.txt diff=mine\n*.dat filter=mine\n', 'a.txt': '2\n', 'b.dat': '2\n' });
    trap('bin/git');
    const usualPath = process.env.PATH;
    const linked = join(scratch(), 'bin');
    symlinkSync(join(root, 'bin'), linked);
    vi.stubEnv('PATH', ['bin', join(root, 'bin'), linked, usualPath].join(delimiter));

    expect(await diff(root)).toMatchObject({ patch: expect.stringContaining('-1\n+2'), notShown: ['b.dat'] });
    await expect(plan(root)).rejects.toMatchObject({ code: 'git_filter' });
    await switchTo(root, 'work');
    await (await plan(root, ['a.txt'])).make();
    const repository = await openRepository(root);
    await push(repository, await planPush(repository, 'origin', 'work'), noHooks);
    await switchTo(root, 'main');
    expect(readdirSync(traces)).toEqual([]);

    vi.stubEnv('PATH', usualPath);
    plainGit(root, 'diff');
    expect(readdirSync(traces)).toContain('filter.mine.clean');
  });

  test('a project made to look like a bare repository is not taken for one', async () => {
    const root = scratch();
    plainGit(root, 'init', '--quiet', '--bare');
    writeFiles(root, { config: `[core]\nrepositoryformatversion = 0\nbare = false\nworktree = ${root}\n` });
    await expect(openRepository(root)).rejects.toMatchObject({ code: 'not_a_repository' });
  });

  test('inherited variables do not point git at another repository', async () => {
    const root = startRepository(scratch(), { 'a.txt': '1\n' });
    const other = startRepository(scratch(), { 'other.txt': '1\n' });
    writeFiles(root, { 'a.txt': '2\n' });
    vi.stubEnv('GIT_DIR', join(other, '.git'));
    vi.stubEnv('GIT_INDEX_FILE', join(other, '.git/index'));
    await commit(root);
    expect(plainGit(root, 'show', 'HEAD:a.txt')).toBe('2');
    expect(plainGit(other, 'status', '--porcelain')).toBe('');
  });
});

describe('never hangs', () => {
  test('on a remote that wants a password, which also stays out of the message', async () => {
    const server = await startServer(() => [401, '', { 'www-authenticate': 'Basic realm="git"' }]);
    const root = startRepository(scratch());
    plainGit(root, 'remote', 'add', 'origin', `${server.url.replace('//', '//a-token@')}/acme/shop.git`);
    vi.stubEnv('GIT_ASKPASS', writeScript(scratch(), 'ask', 'sleep 300'));
    const repository = await openRepository(root);
    const planned = await planPush(repository, 'origin', 'main');
    const error = await liveDefaultBranches(repository, planned).catch((problem) => problem);
    expect(error.code).toBe('push_failed');
    expect(error.message + JSON.stringify(planned)).not.toContain('a-token');
  });

  test('on a program that ignores the request to stop', async () => {
    const options = { cwd: scratch(), env: process.env, timeoutMs: 200 };
    expect(await runProgram('sh', ['-c', 'trap "" TERM; sleep 300 | cat'], options)).toMatchObject({
      stopped: 'timeout',
    });
  });
});

describe('reading', () => {
  test('a move to or from a denied name, or a folder in a file’s place, shows nothing of the denied file', async () => {
    const root = startRepository(scratch(), { 'moved.txt': 'NOW-SECRET\n', 'old.pem': 'open\n', certs: 'a file\n' });
    renameSync(join(root, 'moved.txt'), join(root, 'moved.pem'));
    renameSync(join(root, 'old.pem'), join(root, 'new.txt'));
    rmSync(join(root, 'certs'));
    writeFiles(root, { 'certs/key.pem': 'SECRET\n' });
    commitFiles(root, {});
    const { patch } = await diff(root, { ref: 'HEAD~1' });
    const log = await readLog(await openRepository(root), { paths: [], mayRead }, 5);
    expect(patch).toMatch(/moved.txt\ndeleted file.*new.txt/s);
    expect(patch + JSON.stringify(log)).not.toMatch(/SECRET|pem/);
  });

  test('a symlink shows where it points, never what is there', async () => {
    const outside = scratch({ 'a.txt': 'SECRET\n' });
    const root = startRepository(scratch(), { 'folder/a.txt': '1\n' });
    rmSync(join(root, 'folder'), { recursive: true });
    symlinkSync(outside, join(root, 'folder'));
    symlinkSync(join(outside, 'a.txt'), join(root, 'link'));
    expect((await diff(root)).patch).not.toContain('SECRET');
    await commit(root);
    expect(plainGit(root, 'ls-tree', '-r', 'HEAD')).toMatch(/^120000 .*folder\n120000 .*link$/);
  });

  test('a diff and a preview leave the repository untouched', async () => {
    const root = startRepository(scratch(), { 'a.txt': '1\n' });
    writeFiles(root, { 'a.txt': '2\n', 'b.txt': 'new\n' });
    const state = () => [readdirSync(join(root, '.git'), { recursive: true }), readFileSync(join(root, '.git/index'))];
    const before = state();
    await diff(root);
    await plan(root);
    expect(state()).toEqual(before);
  });
});

describe('commit', () => {
  test('takes names literally, and leaves nested repositories alone', async () => {
    const root = startRepository(scratch());
    writeFiles(root, { 'app/[id].ts': '1', 'app/i.ts': '1', ':(top)*': '1', '-f': '1', 'line\nbreak': '1' });
    mkdirSync(join(root, 'vendor'));
    startRepository(join(root, 'vendor'), { 'lib.ts': '1' });
    expect((await plan(root, ['app/[id].ts', ':(top)*'])).changes.map(({ path }) => path)).toEqual([
      ':(top)*',
      'app/[id].ts',
    ]);
    await expect(plan(root, ['vendor/lib.ts'])).rejects.toThrow('nested repositories');
    await commit(root);
    expect(plainGit(root, 'status', '--porcelain')).toBe('?? vendor/');
  });

  test('waits for the end of the person’s merge', async () => {
    const root = startRepository(scratch(), { 'a.txt': '1\n' });
    plainGit(root, 'switch', '--quiet', '--create', 'other');
    commitFiles(root, { 'b.txt': '1\n' });
    plainGit(root, 'switch', '--quiet', 'main');
    plainGit(root, 'merge', '--no-ff', '--no-commit', 'other');
    await expect(plan(root)).rejects.toMatchObject({ code: 'git_unfinished' });
  });

  test('is stale once the branch has moved', async () => {
    const root = startRepository(scratch());
    writeFiles(root, { 'a.txt': '1\n' });
    const planned = await plan(root);
    plainGit(root, 'commit', '--allow-empty', '--message=Theirs');
    await expect(planned.make()).rejects.toMatchObject({ code: 'stale' });
    expect(plainGit(root, 'log', '-1', '--format=%s')).toBe('Theirs');
  });

  test('is signed when the person signs their commits', async () => {
    const root = startRepository(scratch());
    const signer = 'cat >/dev/null; printf "\\n[GNUPG:] SIG_CREATED \\n" >&2; echo a-signature';
    plainGit(root, 'config', 'gpg.program', writeScript(scratch(), 'gpg', signer));
    plainGit(root, 'config', 'commit.gpgSign', 'yes');
    writeFiles(root, { 'a.txt': '1\n' });
    await commit(root);
    expect(plainGit(root, 'cat-file', 'commit', 'HEAD')).toContain('gpgsig a-signature');
  });

  test('a hook may refuse or add to the message, but cannot add a file or see a token', async () => {
    const root = startRepository(scratch());
    vi.stubEnv('GH_TOKEN', 'dummy');
    vi.stubEnv('DUCKGATE_HUB_TOKEN', 'dummy');
    writeFiles(root, { 'a.txt': '1\n', 'key.pem': 'SECRET\n' });
    writeScript(root, '.git/hooks/pre-commit', 'echo lint failed; exit 1');
    await expect(commit(root, { hooks: true })).rejects.toThrow('lint failed');
    writeScript(root, '.git/hooks/pre-commit', 'git add --all');
    await expect(commit(root, { hooks: true })).rejects.toThrow('A hook changed');
    writeScript(root, '.git/hooks/pre-commit', 'git diff --cached --name-only -- "*.txt" | grep a.txt');
    writeScript(root, '.git/hooks/commit-msg', 'printf "\\nToken: [$GH_TOKEN$DUCKGATE_HUB_TOKEN]\\n" >> "$1"');
    await commit(root, { hooks: true });
    expect(plainGit(root, 'show', '--format=%B', '--name-only')).toMatch(/^Work\n\nToken: \[\]\s+a.txt$/);
  });
});

describe('switching', () => {
  test('never overwrites uncommitted or ignored work, even work done after the preview', async () => {
    const root = startRepository(scratch(), { 'a.txt': '1\n' });
    plainGit(root, 'switch', '--quiet', '--create', 'other');
    commitFiles(root, { 'local.txt': 'theirs\n' });
    plainGit(root, 'switch', '--quiet', 'main');
    const repository = await openRepository(root);
    const planned = await planBranch(repository, 'other', mayRead);
    writeFiles(root, { '.git/info/exclude': 'local.txt\n', 'local.txt': 'mine\n' });
    await expect(switchBranch(repository, planned, journalOf(root))).rejects.toThrow('would be overwritten');
    await expect(switchTo(root, 'other')).rejects.toMatchObject({ code: 'uncommitted_work' });
    expect(readFileSync(join(root, 'local.txt'), 'utf8')).toBe('mine\n');
  });
});

describe('push', () => {
  test('sends one branch whatever the configuration says, and never forces', async () => {
    const root = startRepository(scratch());
    const remote = addBareRemote(root);
    await switchTo(root, 'work');
    commitFiles(root, { 'a.txt': '1\n' });
    plainGit(root, 'tag', '--annotate', '--message=v1', 'v1');
    const settings = {
      'push.followTags': 'true',
      'remote.origin.mirror': 'true',
      'remote.origin.push': '+refs/heads/work:refs/heads/main',
    };
    for (const setting of Object.entries(settings)) plainGit(root, 'config', ...setting);
    const repository = await openRepository(root);
    const send = async () => push(repository, await planPush(repository, 'origin', 'work'), noHooks);

    expect([await send(), await send()]).toEqual([true, false]);
    plainGit(root, 'commit', '--amend', '--message=Rewritten');
    await expect(send()).rejects.toMatchObject({ code: 'push_rejected' });
    expect(plainGit(remote, 'for-each-ref', '--format=%(refname:short) %(subject)')).toBe('main Start\nwork Work');
    expect(existsSync(join(root, '.git/refs/remotes/origin/work'))).toBe(true);
  });
});
