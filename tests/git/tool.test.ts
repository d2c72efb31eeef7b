import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { stringify } from 'yaml';
import { project } from '../support/project.ts';
import { scratch, writeFiles } from '../support/scratch.ts';
import { GITHUB_TOKEN, startGitHub } from './github.ts';
import { addBareRemote, commitFiles, GIT_ENV, plainGit, startRepository, writeScript } from './repository.ts';
import { gitCalls, gitPolicy, workplace } from './workplace.ts';

const trusted = (settings = {}) => gitPolicy({ mode: 'trusted', ...settings });

describe('what the policy allows', () => {
  test('G10: only allowed operations work, a denial wins, and nothing else can be spelled', async () => {
    const git = {
      allowed_operations: ['status', 'diff', 'branch', 'push'],
      deny_operations: ['push', 'push --force', 'rebase'],
    };
    const place = await workplace({ policy: trusted({ git }) });
    expect(await place.git('status')).toMatchObject({
      status: 'done',
      text: expect.stringContaining('On branch main'),
    });
    expect(await place.git('log')).toMatchObject({ status: 'denied', code: 'not_allowed' });
    expect(await place.git('push')).toMatchObject({ status: 'denied', code: 'not_allowed' });
    expect(await place.git('rebase')).toMatchObject({ code: 'invalid_arguments' });
    expect(await place.git('branch', { branch: 'x', force: true })).toMatchObject({ code: 'invalid_arguments' });
    expect(await place.git('branch', { branch: 'x', ref: 'HEAD~1' })).toMatchObject({ code: 'invalid_arguments' });
    for (const branch of ['-D', '+main', 'a:main', 'refs/heads/main', '@{-1}', 'Main', 'a b']) {
      expect(await place.git('branch', { branch }), branch).toMatchObject({ status: 'denied', code: 'bad_branch' });
    }
    const blob = place.own('rev-parse', 'HEAD:src/a.ts');
    for (const ref of ['--output=x', 'HEAD:src/a.ts', blob, 'HEAD^{tree}', 'HEAD..HEAD']) {
      expect(await place.git('diff', { ref }), ref).toMatchObject({ status: 'denied', code: 'bad_ref' });
    }
    expect(place.own('branch', '--format=%(refname:short)')).toBe('main');
  });

  test('G10: a protected branch takes no commit and no push, even one that only the remote knows as its default', async () => {
    const place = await workplace({ policy: trusted() });
    const remote = addBareRemote(place.root, 'trunk');
    const refs = plainGit(remote, 'for-each-ref');
    const refused = { status: 'denied', code: 'protected_branch' };
    place.write({ 'src/a.ts': 'two\n' });
    expect(await place.git('commit', { message: 'Fix' })).toMatchObject(refused);
    expect(await place.git('push')).toMatchObject(refused);

    await place.git('branch', { branch: 'trunk' });
    commitFiles(place.root, {});
    expect(await place.git('push')).toMatchObject(refused);
    await place.git('branch', { branch: 'work' });
    expect(await place.git('push', { branch: 'main' })).toMatchObject(refused);
    expect(await place.git('push', { remote })).toMatchObject({ status: 'failed', code: 'unknown_remote' });
    await place.setPolicy(trusted({ git: { protected_branches: ['wo*'] } }));
    expect(await place.git('push')).toMatchObject(refused);
    expect(plainGit(remote, 'for-each-ref')).toBe(refs);
  });

  test.each([
    [undefined, "main, master, the remote's default"],
    [['release/*'], 'release/*'],
    [[], undefined],
  ])(
    "with protected_branches %j, the tool's description names only branches that are protected",
    async (listed, named) => {
      const place = await project({ policy: trusted({ git: { protected_branches: listed } }) });
      const { tools } = await (await place.connect()).client.listTools();
      const { description } = tools.find(({ name }) => name === 'git');
      expect(/Protected branches: (.*)\.$/.exec(description)?.[1]).toBe(named);
    },
  );

  test('G10: a denied file is never shown and never committed, even when the person has staged it', async () => {
    const place = await workplace({ policy: trusted(), files: { 'src/a.ts': 'one\n', 'src/key.pem': 'SECRET 1\n' } });
    commitFiles(place.root, { 'src/key.pem': 'SECRET 2\n' }, 'Rotate the SECRET');
    await place.git('branch', { branch: 'work' });
    place.write({
      'src/a.ts': 'two\n',
      'src/key.pem': 'SECRET 3\n',
      'src/.env': 'SECRET',
      'notes.txt': 'SECRET',
      'docs/a.md': '#',
    });
    place.own('add', 'src/key.pem');

    const seen = [
      await place.git('status'),
      await place.git('diff'),
      await place.git('diff', { ref: 'HEAD~1', paths: ['src'] }),
      await place.git('log'),
    ];
    expect(seen.map(({ text }) => text.includes('src/a.ts'))).toEqual([true, true, true, true]);
    expect(await place.git('diff', { paths: ['src/key.pem'] })).toMatchObject({ status: 'denied' });
    expect(await place.git('commit', { message: 'Fix', paths: ['src/key.pem'] })).toMatchObject({ status: 'denied' });
    seen.push(await place.git('commit', { message: 'Fix', paths: ['.'] }));
    expect(seen.at(-1).text).toMatch(/Committed .*src\/a.ts.*Left for the person.*docs\/a.md/);
    seen.push(await place.git('branch', { branch: 'main' }));
    expect(JSON.stringify(seen)).not.toMatch(/SECRET|pem|\.env|notes/);
    expect(place.own('show', '--format=', '--name-only', 'work')).toBe('src/a.ts');
    expect(place.own('diff', '--cached', '--name-only')).toBe('src/key.pem');
  });

  test('G10: a switch needs no rule for its files, but a denied one takes a person', async () => {
    const place = await workplace({ policy: trusted({ write: { max_files: 1 } }) });
    const branches = {
      secret: { 'src/key.pem': '1' },
      docs: { 'docs/a.md': '1' },
      big: { 'src/b.ts': '1', 'src/c.ts': '1' },
      small: { 'src/a.ts': 'two\n' },
    };
    for (const [branch, files] of Object.entries(branches)) {
      place.own('switch', '--create', branch);
      commitFiles(place.root, files);
      place.own('switch', 'main');
    }
    const secret = await place.git('branch', { branch: 'secret' });
    expect(secret).toMatchObject({ status: 'denied', text: expect.not.stringContaining('key.pem') });
    expect(await place.git('branch', { branch: 'docs' })).toMatchObject({ status: 'done' });
    expect(await place.git('branch', { branch: 'big' })).toMatchObject({ status: 'done' });
    expect(await place.git('branch', { branch: 'small' })).toMatchObject({ status: 'done' });
    expect(place.read('src/a.ts')).toBe('two\n');
  });

  test('git writes wait while the role may write a file that configures git', async () => {
    const place = await workplace({ policy: trusted(), files: { 'src/shared.gitconfig': '[core]\nabbrev = 9\n' } });
    place.own('config', 'include.path', '../src/shared.gitconfig');
    expect(await place.git('branch', { branch: 'work' })).toMatchObject({
      status: 'denied',
      code: 'git_config_writable',
    });
  });
});

describe('questions', () => {
  test('G10: a commit shows its content, whose changes they are and the skipped hooks, and holds just what was shown', async () => {
    const files = { 'src/a.ts': 'one\n', 'src/shared.ts': 'one\n', '.gitattributes': '* -diff\n' };
    const place = await workplace({ policy: gitPolicy({ write: { ask: 'never' } }), files });
    place.own('switch', '--create', 'a-fixes');
    writeScript(place.root, '.git/hooks/pre-commit', 'exit 1');
    place.write({ 'src/theirs.ts': 'mine\n', 'src/shared.ts': 'one\nmine\n' });
    for (const path of ['src/a.ts', 'src/shared.ts']) {
      await place.agent.finish('fs_edit', { path, old_text: 'one', new_text: 'surprise()', purpose: 'Fix' });
    }
    const commit = () => place.git('commit', { message: '--amend: stop using rm -rf' });

    const first = await place.asked(commit(), { meanwhile: () => place.write({ 'src/theirs.ts': 'later\n' }) });
    expect(first).toMatchObject({ status: 'failed', code: 'stale' });
    expect(first.question).toMatchObject({ summary: 'May I commit 3 files to a-fixes?', purpose: 'Ship the fix' });
    expect(first.shown).toContain('the agent did not make, in src/shared.ts, src/theirs.ts.');
    expect(first.shown).toMatch(
      /shared.ts.{0,30}also changed by someone else.*theirs.ts.{0,30}not changed by the agent/,
    );
    expect(first.shown).toContain('Skips git hooks (pre-commit)');
    expect(first.shown).toContain('+surprise()');

    expect(await place.asked(commit())).toMatchObject({ status: 'done' });
    expect(place.own('log', '--format=%s')).toBe('--amend: stop using rm -rf\nStart');
    expect(place.own('status', '--porcelain')).toBe('');
  });

  test('hooks run where the policy says so', async () => {
    const place = await workplace({ policy: gitPolicy({ git: { hooks: 'run' } }) });
    place.own('switch', '--create', 'work');
    writeScript(place.root, '.git/hooks/pre-commit', 'echo lint failed; exit 1');
    place.write({ 'src/a.ts': 'two\n' });
    const outcome = await place.asked(place.git('commit', { message: 'Fix' }));
    expect(outcome.shown).toContain('Runs git hooks (pre-commit) outside the sandbox');
    expect(outcome).toMatchObject({ status: 'failed', text: expect.stringContaining('lint failed') });
  });

  test('G10: a push lists its commits and sends no later one; a no holds for that commit under any branch name', async () => {
    const place = await workplace();
    const remote = addBareRemote(place.root);
    place.own('switch', '--create', 'work');
    commitFiles(place.root, { 'src/a.ts': 'two\n', '.env': 'x' }, 'Fix the price');

    const refusal = await place.asked(place.git('push'), { answer: 'deny' });
    expect(refusal.status).toBe('declined');
    expect(refusal.shown).toMatch(/push 1 commit on work to origin.*1 file that the agent may not read.*Fix the price/);
    place.own('switch', '--create', 'again');
    expect(await place.git('push')).toMatchObject({ status: 'declined', code: 'already_declined' });

    const shown = commitFiles(place.root, { 'src/a.ts': 'three\n' });
    const outcome = await place.asked(place.git('push'), { meanwhile: () => commitFiles(place.root, {}, 'Later') });
    expect(outcome.status).toBe('done');
    expect(plainGit(remote, 'rev-parse', 'again')).toBe(shown);
    expect((await place.git('status')).text).toContain('following origin/again [ahead 1]');
  });

  test('a pull request sends nothing before the yes, and its token reaches no reply and no log', async () => {
    const github = await startGitHub();
    const place = await workplace({ env: github.env });
    place.own('remote', 'add', 'origin', github.remote);
    place.own('switch', '--create', 'work');
    const commit = commitFiles(place.root, { 'src/a.ts': 'two\n' });
    const open = () =>
      place.agent.finish('pr_create', { title: 'Fix the price', body: 'It was off by one.', purpose: 'Review' });
    expect(await open()).toMatchObject({ status: 'failed', code: 'not_pushed' });

    place.own('update-ref', 'refs/remotes/origin/work', commit);
    github.state.branches = { main: 'a1', work: commit };
    const outcome = await place.asked(open(), { meanwhile: () => expect(github.requests).toEqual([]) });
    expect(outcome.shown).toMatch(/from work into the default branch.*acme\/shop.*It was off by one/);
    expect(outcome).toMatchObject({ status: 'done', text: `Opened pull request #1: ${github.url}/acme/shop/pull/1` });
    const stateFiles = readdirSync(place.state, { recursive: true, withFileTypes: true }).filter((entry) =>
      entry.isFile(),
    );
    const records = stateFiles.map(({ parentPath, name }) => readFileSync(join(parentPath, name), 'latin1')).join('');
    expect(records).toContain('acme/shop/pull/1');
    expect(records + JSON.stringify(outcome)).not.toContain(GITHUB_TOKEN);
  });
});

describe('G10: every shape of project', () => {
  const files = { 'duckgate.yaml': stringify(trusted()), 'src/古い.ts': 'old\n' };
  const shapes = {
    'a linked worktree'() {
      const root = join(scratch(), 'linked');
      plainGit(startRepository(scratch(), files), 'worktree', 'add', '--detach', root);
      return root;
    },
    'a subfolder of the repository'() {
      const top = scratch({ 'src/outside.ts': 'OUTSIDE 1\n' });
      writeFiles(join(top, 'パッケージ'), files);
      commitFiles(startRepository(top), { 'src/outside.ts': 'OUTSIDE 2\n' }, 'OUTSIDE');
      writeFiles(top, { 'src/outside.ts': 'OUTSIDE 3\n' });
      return join(top, 'パッケージ');
    },
    'a repository with no commit yet'() {
      const root = scratch(files);
      plainGit(root, 'init', '--initial-branch=main');
      return root;
    },
  };

  test.each(Object.keys(shapes))('%s, with Japanese names', async (shape) => {
    const root = shapes[shape]();
    const place = await project({ env: GIT_ENV });
    const { git } = gitCalls(place, await place.connect({ cwd: root, args: ['--trust-policy'] }));
    const decomposed = 'src/ガイド/データ.ts'.normalize('NFD');
    writeFiles(root, { 'src/価格 表.ts': '百円\n', [decomposed]: '1\n' });
    const remote = scratch();
    plainGit(remote, 'init', '--bare');
    plainGit(root, 'remote', 'add', 'origin', remote);

    const outcomes = [
      await git('log'),
      await git('status'),
      await git('diff'),
      await git('branch', { branch: '修正/価格' }),
      await git('commit', { message: '価格を直す', paths: ['src/価格 表.ts', decomposed.normalize('NFC')] }),
      await git('log', { paths: ['src'] }),
      await git('push'),
    ];
    expect(outcomes.filter(({ status }) => status !== 'done')).toEqual([]);
    expect(outcomes[1].text).toContain('?? src/価格 表.ts');
    expect(outcomes[2].text).toMatch(/\+\+\+ b\/src\/価格 表.ts.*\+百円/s);
    expect(outcomes[5].text).toMatch(/価格を直す.*A src\/価格 表.ts/s);
    expect(JSON.stringify(outcomes)).not.toMatch(/outside/i);
    const committed = plainGit(remote, 'show', '--format=', '--name-only', '修正/価格').replaceAll('パッケージ/', '');
    expect(committed.split('\n')).toEqual([decomposed, 'src/価格 表.ts']);
  });

  test('no repository: git says so, and the other tools work', async () => {
    const place = await project({ policy: trusted(), files: { 'src/a.ts': 'one\n' } });
    const agent = await place.connect();
    expect(await agent.call('git', { operation: 'status' })).toMatchObject({
      status: 'failed',
      code: 'not_a_repository',
    });
    expect(await agent.call('fs_read', { path: 'src/a.ts' })).toMatchObject({ status: 'done' });
  });

  test('long output comes back cut, with how to get the rest', async () => {
    const place = await workplace();
    place.write({ 'docs/long.md': 'a line\n'.repeat(50_000) });
    const { text } = await place.git('diff');
    expect(text.length).toBeLessThan(31_000);
    expect(text).toMatch(/narrower "paths"\.$/);
  });
});
