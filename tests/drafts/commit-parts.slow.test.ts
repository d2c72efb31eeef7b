import { readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { commit, gitDay, set, TEXT } from './git-day.ts';

const STATUS = 'git status --porcelain';
const LOG = 'git log --format=%s';
const TWO_COMMITS = `${commit('a', 2, 'One')} && ${commit('b', 2, 'Two')}`;
const choosing = (parts) => () => ({ choice: 'yes', parts });
const write = (day, path, content = '{}\n') => day.call('fs_write', { path, content, purpose: 'Work' });
const filesIn = (day, ref) => day.person(`git show --format= --name-only ${ref}`);

describe('ignore rules', () => {
  const files = { 'src/local.json': '{}\n', 'src/.gitignore': 'gen.js\n' };

  test.each(['fix', 'work'])('a file that a commit on %s untracks and ignores is no work', async (branch) => {
    const day = gitDay({ files });
    await day.run(`git checkout -qB ${branch}; echo local.json >> src/.gitignore
      git rm -q --cached src/local.json; git commit -qam Untrack`);
    const { text, shown } = await day.land();
    expect(text + shown).not.toMatch(/Still in the draft|Not committed/);
    expect([day.drafts(), day.read('src/local.json')]).toEqual([[], '{}\n']);
    // On the person's branch it is their ignored file now, which commands are not shown.
    if (branch === 'fix') expect(await day.run('cat src/local.json')).toBe('{}');
    await day.run(set('a', 2, 'more'));
    await day.land({ message: 'More' });
    expect(filesIn(day, branch)).toBe('src/a');
  });

  test('a file that is untracked but not ignored is named as not committed, and stays on disk', async () => {
    const day = gitDay({ files });
    await day.run('git rm -q --cached src/local.json; git commit -qm Untrack');
    expect((await day.land()).shown).toContain('Not committed: src/local.json');
    expect(day.person(STATUS)).toBe('?? src/local.json');
  });

  test("the rules of the agent's branch count, and so do the person's", async () => {
    const day = gitDay({ files: { 'src/.gitignore': 'gen.js\n' } });
    await day.run(`git switch -qc fix; echo local.json > src/.gitignore; echo '*.bat text' > src/.gitattributes
      git add -A; git commit -qm Rules`);
    await day.land();
    for (const path of ['src/local.json', 'src/gen.js', 'src/x.bat']) await write(day, path, 'one\r\n');
    expect((await day.land({ message: 'More' })).text).toMatch(/Left out.*gen\.js.*local\.json/);
    expect([filesIn(day, 'fix'), day.person('git cat-file -s fix:src/x.bat')]).toEqual(['src/x.bat', '4']);
  });

  test('a rule that the person has removed, and not yet committed, does not count', async () => {
    const day = gitDay({ files, prepare: ': > src/.gitignore' });
    await write(day, 'src/gen.js');
    await day.land({ message: 'Add' });
    expect(filesIn(day, 'HEAD')).toBe('src/gen.js');
  });
});

describe('a partial yes', () => {
  test('commits no file that was shown as not committed', async () => {
    const day = gitDay();
    await day.run(`${commit('a', 2, 'One')} && ${set('b', 20, 'debug')}`);
    const { shown } = await day.land({}, choosing({ 'src/a': 'leave', 'src/b': 'land' }));
    expect(shown).toContain('Not committed: src/b. That goes only into your files.');
    expect([day.log(), day.person(STATUS)]).toEqual([['Start'], ' M src/b']);
  });

  test.each(['work', 'fix'])('on %s commits what it takes of a committed file, as the review says', async (branch) => {
    const day = gitDay();
    await day.run(`git checkout -qB ${branch}; ${set('a', 14, 'left')}; ${commit('a', 2, 'One')}
      ${set('a', 28, 'debug')}; echo s > src/tmp`);
    const { shown } = await day.land({}, choosing({ 'src/a': ['land', 'leave', 'land'], 'src/tmp': 'land' }));
    expect(shown).toMatch(/a change to src\/a, you get one commit .* committed or not/);
    expect([filesIn(day, branch), day.person(`git show ${branch}:src/a | grep -v line`)]).toEqual([
      'src/a',
      'One\ndebug',
    ]);
    expect([day.person(STATUS), await day.run('cat src/tmp')]).toEqual([branch === 'work' ? '?? src/tmp' : '', 's']);
    expect(await day.run('grep -v line src/a')).toBe('One\nleft\ndebug');
    await day.land({ message: 'Rest' });
    expect(day.person(`git show ${branch}:src/a`)).toContain('left');
  });

  test.each(['drop', ['drop', 'land']])('leaves nothing staged of what it drops: %j', async (choice) => {
    const day = gitDay();
    await day.run(`${set('a', 2, 'good')}; ${set('b', 2, 'refused')}; git add -A; ${set('b', 28, 'later')}`);
    await day.land({ message: 'First' }, choosing({ 'src/a': 'land', 'src/b': choice }));
    expect(await day.run(STATUS)).toBe('');
  });

  test('that only drops leaves nothing of that staged', async () => {
    const day = gitDay();
    await day.run(`${set('a', 2, 'good')}; ${set('b', 2, 'refused')}; git add src/b`);
    await day.land({ message: 'First' }, choosing({ 'src/a': 'leave', 'src/b': 'drop' }));
    expect(await day.run(STATUS)).toBe(' M src/a');
  });

  test.each([{}, { message: 'Rest' }])('that leaves all that is committed keeps the commits: %j', async (args) => {
    const day = gitDay();
    await day.run(`${TWO_COMMITS} && echo n > src/n`);
    await day.land(args, choosing({ 'src/a': 'leave', 'src/b': 'leave', 'src/n': 'land' }));
    expect([day.log(), day.person(STATUS)]).toEqual([['Start'], '?? src/n']);
    expect(await day.run(`${LOG}; ${STATUS}`)).toBe('Two\nOne\nStart\n?? src/n');
    await day.land({ summary: 'Again' });
    expect([day.log(), day.person(STATUS)]).toEqual([['Two', 'One', 'Start'], '?? src/n']);
  });

  test.each([
    ['file', 'echo refused > src/x; git add src/x; git commit -qm X; git mv src/x src/y'],
    ['line', `${commit('a', 9, 'refused')}; ${set('a', 9, 'line 9')}; echo refused > src/y`],
  ])('commits no dropped %s from where it was committed before', async (_, command) => {
    const day = gitDay();
    await day.run(`${commit('a', 2, 'One')}; ${command}`);
    await day.land({}, choosing({ 'src/a': 'land', 'src/y': 'drop' }));
    expect([day.log(), day.person(`git log --oneline -Srefused; ${STATUS}`)]).toEqual([['One', 'Start'], '']);
  });

  test.each(['work', 'fix'])('on %s commits both ends of a move that is half committed', async (branch) => {
    const day = gitDay({ files: { 'src/m': 'moved\n' } });
    await day.run(`git checkout -qB ${branch}; ${commit('b', 2, 'One')}
      git mv src/m src/c; git commit -qm Move; git mv src/c src/d`);
    await day.land({}, choosing({ 'src/d': 'land', 'src/b': 'drop' }));
    expect(day.person(`git show --format= --name-status ${branch}; ${STATUS}`)).toBe('R100\tsrc/m\tsrc/d');
  });

  test.each(['work', 'fix'])('on %s commits a hunk beside a dropped one that was edited again', async (branch) => {
    const day = gitDay();
    await day.run(
      `git checkout -qB ${branch}; ${commit('a', 2, 'One')}; ${commit('a', 28, 'Two')}; ${set('a', 28, 'Three')}`,
    );
    await day.land({}, choosing({ 'src/a': ['land', 'drop'] }));
    expect(day.person(`git show ${branch}:src/a | grep -v line; ${STATUS}`)).toBe('One');
  });

  test('that makes no branch does not send the agent there', async () => {
    const day = gitDay();
    await day.run(`${commit('a', 2, 'One')} && echo n > src/n`);
    const { text } = await day.land({ branch: 'fix' }, choosing({ 'src/a': 'leave', 'src/n': 'land' }));
    expect(text).toMatch(/Still in the draft.*src\/a.*src\/n/);
    expect(text).not.toContain('You are on');
  });

  test('to nothing that is committed makes no branch', async () => {
    const day = gitDay();
    await day.run(`git switch -qc fix && ${commit('a', 2, 'One')} && ${set('b', 20, 'debug')}`);
    await day.land({}, choosing({ 'src/a': 'leave', 'src/b': 'land' }));
    expect([day.person('git branch --list fix'), await day.run(`${LOG}; ${STATUS}`)]).toEqual([
      '',
      'One\nStart\n M src/b',
    ]);
  });

  test.each([
    ['work', 'leave', '?? src/tmp'],
    ['fix', 'leave', '?? src/tmp'],
    ['fix', 'drop', ''],
  ])('on %s keeps the commits, with `%s` for a file that none holds', async (branch, choice, status) => {
    const day = gitDay();
    await day.run(`git checkout -qB ${branch} && ${TWO_COMMITS} && echo s > src/tmp`);
    await day.land({}, choosing({ 'src/a': 'land', 'src/b': 'land', 'src/tmp': choice }));
    expect([day.log(branch), day.read('src/tmp')]).toEqual([['Two', 'One', 'Start'], undefined]);
    expect(await day.run(STATUS)).toBe(status);
  });

  test('that drops a loose file keeps the commits, though a renamed one has some of its lines', async () => {
    const day = gitDay();
    await day.run(`printf 'f() {\\n  go;\\n}\\n' > src/x; git add src/x; git commit -qm X; git mv src/x src/y; git commit -qm Y
      printf 'g() {\\n  go;\\n}\\n' > src/scratch`);
    await day.land({}, choosing({ 'src/y': 'land', 'src/scratch': 'drop' }));
    expect(day.log()).toEqual(['Y', 'X', 'Start']);
  });

  test('with a message commits all that was accepted, under every message', async () => {
    const day = gitDay();
    await day.run(`${TWO_COMMITS} && echo n > src/n`);
    await day.land({ message: 'Rest' }, choosing({ 'src/a': 'land', 'src/b': 'drop', 'src/n': 'land' }));
    expect(day.person('git show --format=%B --name-only')).toBe('One\n\nTwo\n\nRest\n\n\nsrc/a\nsrc/n');
  });

  test('that drops the last of the commits gives their message to no other work', async () => {
    const day = gitDay();
    await day.run(`${set('a', 2, 'x')}; ${set('b', 2, 'x')}; git commit -qam One`);
    await day.land({}, choosing({ 'src/a': 'drop', 'src/b': 'leave' }));
    await day.land({ summary: 'Again' }, choosing({ 'src/b': 'drop' }));
    await day.run('echo n > src/n');
    await day.land();
    expect([day.log(), day.person(STATUS)]).toEqual([['Start'], '?? src/n']);
  });
});

describe('a partial discard', () => {
  async function withoutB() {
    const day = gitDay();
    await day.run(TWO_COMMITS);
    await day.draft('discard', { only: ['src/b'] });
    return day;
  }

  test('of a file that no commit holds leaves the commits, and unstages it', async () => {
    const day = gitDay();
    await day.run(`${TWO_COMMITS} && echo s > src/tmp && git add src/tmp`);
    await day.draft('discard', { only: ['src/tmp'] });
    expect(await day.run(`${LOG}; ${STATUS}`)).toBe('Two\nOne\nStart');
    await day.land();
    expect(day.log()).toEqual(['Two', 'One', 'Start']);
  });

  test('of all that is committed gives the message to no other file', async () => {
    const day = gitDay();
    await day.run(`${commit('a', 2, 'One')} && echo s > src/tmp`);
    await day.draft('discard', { only: ['src/a'] });
    await day.land();
    expect([day.log(), day.person(STATUS)]).toEqual([['Start'], '?? src/tmp']);
  });

  test.each(['at once', 'after a restart'])('is undone with its commits, %s', async (when) => {
    const day = await withoutB();
    if (when !== 'at once')
      await day
        .run(LOG)
        .then(day.restart)
        .then(() => day.run(LOG));
    await day.undo();
    expect(await day.run(`${LOG}; ${STATUS}`)).toBe('Two\nOne\nStart');
    await day.land();
    expect([day.log(), day.person(STATUS)]).toEqual([['Two', 'One', 'Start'], '']);
  });

  test('of a file that was committed under another name takes it out of the commits', async () => {
    const day = gitDay();
    await day.run(`${commit('a', 2, 'One')}; echo x > src/x; git add src/x; git commit -qm X; git mv src/x src/y`);
    await day.draft('discard', { only: ['src/y'] });
    await day.land();
    expect([day.log(), filesIn(day, 'HEAD'), day.person(STATUS)]).toEqual([['One', 'Start'], 'src/a', '']);
  });

  test('during a review keeps every message', async () => {
    const day = gitDay();
    await day.run(`${TWO_COMMITS} && echo n > src/n`);
    const submitted = day.call('submit', { summary: 'Done', message: 'Rest' });
    await expect.poll(() => day.drafts()[0].state, { timeout: 60_000 }).toBe('submitted');
    await day.draft('discard', { only: ['src/b'] });
    await submitted;
    await day.draft('show');
    await day.draft('apply');
    expect(day.person('git show --format=%B --name-only')).toBe('One\n\nTwo\n\nRest\n\n\nsrc/a\nsrc/n');
  });

  test("leaves messages that the agent's own replaces", async () => {
    const day = await withoutB();
    await day.land({ message: 'Only a' });
    expect(day.person('git log -1 --format=%B')).toBe('Only a');
  });

  test('of a loose file leaves the branch and the commit that a running command has made', async () => {
    const day = gitDay();
    await day.run('echo s > src/tmp');
    const running = day.tryRun(
      `git switch -qc fix; ${commit('a', 2, 'One')}; touch ~/made; until [ -e ~/finish ]; do sleep 0.05; done`,
    );
    const copies = join(day.opened.store.folder, 'copies');
    const home = join(copies, readdirSync(copies)[0], 'task/home');
    await expect.poll(() => readdirSync(home), { timeout: 60_000 }).toContain('made');
    await day.draft('discard', { only: ['src/tmp'] });
    writeFileSync(join(home, 'finish'), '');
    await running;
    expect(await day.run('git log --format=%s; git status -sb')).toBe('One\nStart\n## fix');
  });

  test('leaves messages that a yes to other files does not use up', async () => {
    const day = await withoutB();
    await day.run('echo n > src/n');
    await day.land({}, choosing({ 'src/a': 'leave', 'src/n': 'land' }));
    await day.land({ summary: 'Again' });
    expect([day.log(), filesIn(day, 'HEAD'), day.person(STATUS)]).toEqual([['One', 'Start'], 'src/a', '?? src/n']);
  });

  test('leaves messages that outlast a stash', async () => {
    const day = await withoutB();
    await day.run('git stash -q');
    await day.run('git stash pop -q');
    await day.land();
    expect(day.log()).toEqual(['One', 'Start']);
  });

  test('leaves no message, and a copy that follows, once the rest is given up', async () => {
    const day = await withoutB();
    await day.run('git restore src/a');
    day.person('echo two > README.md');
    expect(await day.run('cat README.md; echo n > src/n')).toBe('two');
    await day.land();
    expect([day.log(), day.read('src/a'), day.read('src/n')]).toEqual([['Start'], TEXT, 'n\n']);
  });

  test.each([
    ['with its commit', 'true', 'One\nStart'],
    ['without its commit if the person has moved on', 'git commit -qm Mine --allow-empty', 'Mine\nStart\n M src/a'],
  ])('of the only file is undone %s', async (_, meanwhile, state) => {
    const day = gitDay();
    await day.run(commit('a', 2, 'One'));
    await day.draft('discard', { only: ['src/a'] });
    await day.run(STATUS);
    day.person(meanwhile);
    await day.undo();
    expect(await day.run(`${LOG}; ${STATUS}`)).toBe(state);
  });

  test('is undone to a sound HEAD in a repository that was built anew', async () => {
    const day = await withoutB();
    await day.restart();
    rmSync(join(day.opened.store.folder, 'repositories'), { recursive: true });
    await day.run(STATUS);
    await day.undo();
    expect(await day.run(`${LOG}; ${STATUS}`)).toBe('Start\n M src/a\n M src/b');
  });

  test('is undone without its commits once the agent has made another', async () => {
    const day = await withoutB();
    await day.run('git commit -qam Three');
    await day.undo();
    expect(await day.run(`${LOG}; ${STATUS}`)).toBe('Three\nStart\n M src/b');
  });

  test('leaves a rest that is still committed once the agent commits more', async () => {
    const day = await withoutB();
    await day.run('echo n > src/n && git add src/n && git commit -qm Three');
    await day.land();
    expect([day.log(), day.person(STATUS)]).toEqual([['One', 'Three', 'Start'], '']);
  });

  test.each([
    ['committed', 'git commit -qam Three'],
    ['given up', 'git restore src/a; echo n > src/n; git add src/n; git commit -qm Three'],
  ])('leaves no message once the agent has %s the rest', async (_, command) => {
    const day = await withoutB();
    await day.run('echo s > src/tmp');
    await day.run(command);
    await day.land();
    expect([day.log(), day.person(STATUS)]).toEqual([['Three', 'Start'], '?? src/tmp']);
  });
});
