import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { brief, edit, move, read, snapshot, write } from '../core/support.ts';
import { startGitHub } from '../git/github.ts';
import {
  addBareRemote,
  commitFiles,
  commitOnBranch,
  GIT_ENV,
  plainGit,
  startRepository,
  writeScript,
} from '../git/repository.ts';
import { noSandbox } from '../sandbox/gated.ts';
import { findProgram } from '../support/programs.ts';
import { choose, project } from '../support/project.ts';
import { scratch } from '../support/scratch.ts';
import { draftRepository, TEN } from './git-support.ts';
import { reviewed, submit } from './support.ts';

const filesOf = (home, commit) => home.own('show', '--format=', '--name-status', commit);
/** All that is the person's: their files, their index and where they stand. */
const desk = (home) => [
  snapshot(home.root, 'src'),
  readFileSync(home.path('.git/index')).toString('hex'),
  plainGit(home.root, 'rev-parse', '--symbolic-full-name', 'HEAD', 'HEAD^0'),
];

test('git shows the draft on top, and points to the submit that commits exactly what lands', async () => {
  const files = { 'src/a.js': TEN, 'src/crlf.js': 'x\r\n', 'src/b.js': 'b\n', '.gitignore': '*.log\n' };
  const home = await draftRepository({ ...files, '.gitattributes': 'crlf.js text eol=crlf\n' });
  home.write({ 'src/a.js': TEN.replace('line 1\n', 'mine\n'), 'src/mine.js': 'mine\n' });
  home.own('add', 'src/mine.js');
  const { agent, git } = home;
  for (const call of [
    edit('src/a.js', 'line 9', 'fixed'),
    edit('src/crlf.js', 'x', 'y'),
    move('src/b.js', 'src/lib/b.js'),
    write('src/debug.log'),
  ])
    expect(brief(await agent.call(...call))).toBe('done');

  const status = (await git('status')).text;
  expect(status).toContain(' M src/a.js\n D src/b.js\n M src/crlf.js\n?? src/lib/b.js\nA  src/mine.js\n');
  expect((await git('diff')).text).toMatch(/\+mine.*\+fixed.*-x\n\+y\n.*rename to src\/lib\/b\.js/s);

  const pointed = await git('commit', { message: 'Fix it' });
  expect(pointed).toMatchObject({ code: 'use_submit', text: expect.stringContaining('"message":"Fix it"') });
  expect(await reviewed(home, agent, { message: 'Fix it' })).toMatchObject({
    status: 'denied',
    code: 'protected_branch',
  });
  expect(brief(await home.asked(git('branch', { branch: 'work' })))).toBe('done');
  const args = JSON.parse(/\{.*\}/.exec((await git('commit', { message: 'Fix it' })).text)[0]);
  expect(await reviewed(home, agent, args)).toMatchObject({
    status: 'done',
    text: expect.stringMatching(/debug\.log/),
  });

  expect(home.own('log', '--format=%s %an')).toBe('Fix it Hana\nStart Hana');
  expect(filesOf(home, 'HEAD')).toBe('M\tsrc/a.js\nM\tsrc/crlf.js\nR100\tsrc/b.js\tsrc/lib/b.js');
  expect(home.own('show', 'HEAD:src/a.js')).toBe(TEN.replace('line 9', 'fixed').trim());
  expect(home.own('status', '--porcelain')).toBe(' M src/a.js\nA  src/mine.js');
  expect([home.read('src/a.js'), home.read('src/crlf.js')]).toEqual([expect.stringMatching(/mine.*fixed/s), 'y\r\n']);

  // What landed without a message can still be committed.
  await agent.call(...write('src/later.js'));
  await reviewed(home, agent);
  expect(brief(await home.asked(git('commit', { message: 'Later', paths: ['src/later.js'] })))).toBe('done');
});

test("two independent agents land on two branches, push and open a pull request, and the person's desk never changes", async () => {
  const github = await startGitHub();
  const home = await draftRepository({ 'src/a.js': TEN }, { env: github.env });
  const remote = addBareRemote(home.root);
  home.own('branch', 'theirs');
  home.write({ 'src/a.js': TEN.replace('line 5', 'mine') });
  const before = desk(home);
  const [one, two] = [home.agent, await home.connect()];
  await one.call(...edit('src/a.js', 'line 1\n', 'one\n'));
  await two.call(...edit('src/a.js', 'line 9', 'two'));

  for (const [branch, code] of Object.entries({
    theirs: 'already_exists',
    master: 'protected_branch',
    '-x': 'bad_branch',
  }))
    expect(await one.finish(...submit({ message: 'One', branch }))).toMatchObject({ code });
  expect(brief(await reviewed(home, one, { message: 'One', branch: 'one' }))).toBe('done');
  expect(await two.finish(...submit({ message: 'Two', branch: 'one' }))).toMatchObject({ code: 'already_exists' });
  expect(brief(await reviewed(home, two, { message: 'Two', branch: 'two' }))).toBe('done');
  expect(home.own('show', 'one:src/a.js')).toBe(TEN.replace('line 1\n', 'one\n').trim());
  expect(home.own('show', 'two:src/a.js')).toBe(TEN.replace('line 9', 'two').trim());

  expect(await home.git('push', { branch: 'theirs' })).toMatchObject({ code: 'not_current_branch' });
  expect(brief(await home.asked(home.git('push', { branch: 'one' })))).toBe('done');
  const commit = home.own('rev-parse', 'one');
  expect(plainGit(remote, 'rev-parse', 'one')).toBe(commit);
  home.own('remote', 'set-url', 'origin', github.remote);
  github.state.branches = { main: 'a1', one: commit };
  const opened = await home.asked(
    one.finish('pr_create', { title: 'One', body: '', branch: 'one', purpose: 'Review' }),
  );
  expect(opened).toMatchObject({ status: 'done', shown: expect.stringContaining('from one into') });
  expect(desk(home)).toEqual(before);
});

test("the person's uncommitted edits go into a commit only as the review showed them", async () => {
  const home = await draftRepository({ 'src/a.js': TEN, 'src/b.js': 'b\n' });
  home.write({ 'src/a.js': TEN.replace('line 5', 'my secret plan'), 'src/b.js': 'b\nmy note\n' });
  await home.agent.call(...edit('src/a.js', 'plan', 'scheme'));
  await home.agent.call(...move('src/b.js', 'src/c.js'));
  const submitting = () =>
    home.agent.finish(
      ...submit({ message: `Rename, with ghp_${'wWPw5k4aXcaT4fNP0UcnZwJUVFk6LO0pINUx'}`, branch: 'work' }),
    );

  const later = TEN.replace('line 5', 'my secret plan');
  const moved = await home.asked(submitting(), { meanwhile: () => commitFiles(home.root, { 'src/b.js': 'other\n' }) });
  expect(moved.shown).toMatch(/hold more than the diff in src\/a\.js, src\/b\.js, src\/c\.js.*-line 5.*\+my note/);
  expect(moved.shown).toContain('seems to hold a secret');
  expect([brief(moved), home.own('branch', '--list', 'work')]).toEqual(['failed/stale', '']);

  home.own('reset', '--quiet', 'HEAD~1');
  home.write({ 'src/a.js': later, 'src/b.js': 'b\nmy note\n' });
  expect(brief(await home.asked(submitting()))).toBe('done');
  expect(home.own('show', 'work:src/c.js')).toBe('b\nmy note');
});

test('a partial landing commits just that part, and the rest can follow on the same branch', async () => {
  const home = await draftRepository({ 'src/a.js': TEN });
  await home.agent.call(...edit('src/a.js', 'line 1\n', 'first\n'));
  await home.agent.call(...edit('src/a.js', 'line 10', 'last'));
  await home.agent.call(...write('src/b.js'));
  const first = home.agent.finish(...submit({ message: 'First', branch: 'work' }));
  await home.answerInPart({ 'src/a.js': ['land', 'leave'] });
  expect(brief(await first)).toBe('done');
  expect(home.own('diff', '--numstat', 'main', 'work')).toBe('1\t1\tsrc/a.js');

  expect(brief(await reviewed(home, home.agent, { message: 'Rest', branch: 'work' }))).toBe('done');
  expect(home.own('log', '--format=%s', 'work')).toBe('Rest\nFirst\nStart');
  expect(home.own('diff', '--numstat', 'main', 'work')).toBe('2\t2\tsrc/a.js\n1\t0\tsrc/b.js');
  expect(home.own('status', '--porcelain')).toBe('');
});

test.each([{}, { branch: 'new' }])('a kill just before or after the branch moves commits once: %o', async (where) => {
  const home = await draftRepository({ 'src/a.js': 'a\n' });
  home.own('switch', '--quiet', '--create', 'work');
  await home.agent.call(...write('src/a.js', 'b\n'));
  const { id } = await home.agent.call(...submit({ message: 'Once', ...where }));
  await home.request();
  await home.agent.client.close();

  // A git that kills the process which is carrying out the answer.
  const [bin, real] = [scratch(), findProgram('git')];
  const killing = (step) => {
    writeScript(
      bin,
      'git',
      `case "$*" in *update-ref*) ${step}; touch ${bin}/killed; kill -9 $PPID; exit;; esac\nexec ${real} "$@"`,
    );
    return { env: { PATH: `${bin}:${process.env.PATH}` } };
  };
  await home.run(['approve', id], killing('true'));
  expect([existsSync(join(bin, 'killed')), home.own('log', '--all', '--format=%s')]).toEqual([true, 'Start']);
  const carryOn = async (options) => (await home.connect(options)).call('task_status');
  await expect(carryOn(killing(`${real} "$@"`))).rejects.toThrow();
  await carryOn({});

  expect(home.own('log', '--all', '--format=%s')).toBe('Once\nStart');
  expect([home.read('src/a.js'), home.own('status', '--porcelain')]).toEqual([where.branch ? 'a\n' : 'b\n', '']);
  expect((await home.jsonLines('log')).findLast((row) => row.tool === 'submit')).toMatchObject({ status: 'done' });
  expect(await (await home.connect()).call(...submit())).toMatchObject({ code: 'no_change' });
});

test('a draft without a sandbox says what a merge takes, and that no hook has run', async () => {
  const home = await draftRepository({ 'src/a.js': TEN }, { sandbox: 'off' });
  commitOnBranch(home.root, 'other', { 'src/b.js': 'b\n' });
  expect((await home.git('merge', { ref: 'other' })).text).toContain('`git_history: true`');
  writeScript(home.root, '.git/hooks/pre-commit', 'false');
  await home.agent.call(...write('src/a.js'));
  const { shown } = await home.asked(home.agent.finish(...submit({ message: 'Fix', branch: 'fix' })));
  expect(shown).toContain('Skips git hooks (pre-commit)');
});

test('a switch goes beneath the draft, and a push says what is still in it', async () => {
  const home = await draftRepository({ 'src/a.js': TEN });
  addBareRemote(home.root);
  commitOnBranch(home.root, 'other', { 'src/a.js': TEN.replace('line 1\n', 'theirs\n'), 'src/b.js': 'b\n' });
  await home.agent.call(...edit('src/a.js', 'line 9', 'ours'));
  expect((await home.asked(home.git('branch', { branch: 'other' }))).text).toMatch(/stays on top.*src\/a\.js/);
  expect([brief(await home.agent.call(...read('src/b.js'))), home.own('status', '--porcelain')]).toEqual(['done', '']);
  const pushed = await home.asked(home.git('push'));
  for (const words of [pushed.shown, pushed.text]) expect(words).toContain('src/a.js are still in its draft');
  expect(brief(await reviewed(home, home.agent, { message: 'Ours' }))).toBe('done');
  expect(home.own('show', 'other:src/a.js')).toMatch(/^theirs.*ours/s);
});

test.skipIf(noSandbox())(
  'under daily, a fix that needs blame and a merge with a conflict takes one question',
  async () => {
    const app = (price) => `${TEN}price = ${price}\n`;
    const upstream = startRepository(scratch(), {
      'pyproject.toml': '[project]\nname = "shop"\n',
      'src/app.py': app(1),
      'tox.ini': '',
    });
    const home = await project({ env: GIT_ENV });
    plainGit(home.root, 'clone', '--quiet', upstream, '.');
    commitFiles(upstream, { 'src/app.py': app(2), 'tox.ini': '[tox]\n' }, 'Raise the price');
    await home.cli('init', '--yes', '--preset', 'daily');
    const before = desk(home);
    const agent = await home.connect({ elicit: () => choose('yes') });
    const run = async (command) => (await agent.finish('shell_exec', { command, purpose: 'Look' })).text;
    const callsIn = (text) => text.match(/\{".*?"\}/g).map((call) => JSON.parse(call));

    expect(await run('git blame src/app.py')).toMatch(/Hana.*price = 1/);
    await agent.finish(...edit('src/app.py', 'price = 1', 'price = 1 + tax'));
    await run('git commit -qam "Add the tax"');
    const [fetched, merged] = callsIn(await run('git pull'));
    expect(brief(await agent.finish('git', fetched))).toBe('done');
    expect((await agent.finish('git', merged)).text).toContain('CONFLICT');
    expect(await run('cat tox.ini src/app.py')).toMatch(/\[tox\].*<<<<<<</s);
    await agent.finish(...read('src/app.py'));
    await agent.finish(...write('src/app.py', app('2 + tax')));
    expect(brief(await agent.finish(...submit({ message: 'Merge', branch: 'tax', despite_checks: true })))).toBe(
      'done',
    );

    expect([agent.questions.length, desk(home)]).toEqual([1, before]);
    expect(plainGit(home.root, 'log', '--format=%s', '--topo-order', 'tax')).toBe(
      'Merge\nRaise the price\nAdd the tax\nStart',
    );
    expect(plainGit(home.root, 'diff', '--name-only', 'origin/main', 'tax')).toBe('src/app.py');
  },
);
