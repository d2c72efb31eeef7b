// The person has uncommitted work, and the agent's commands take it away and bring it back.
import { describe, expect, test } from 'vitest';
import { edit } from '../core/support.ts';
import { noSandbox } from '../sandbox/gated.ts';
import { commit, gitDay, set, TEXT } from './git-day.ts';

const changed = { prepare: set('a', 25, 'mine') };
const added = { prepare: "sed -i '25a mine' src/a" };

describe.skipIf(noSandbox())("the person's uncommitted line", () => {
  test.for([
    ['leave it', 'true', 'mine'],
    ['take it back', 'git restore .', 'line 25'],
    ['change it', set('a', 25, 'later'), 'later'],
  ])('is still theirs after a stash and a pop, if they %s', async ([, next, line]) => {
    const day = gitDay(changed);
    for (const command of [set('a', 2, 'x'), 'git stash -q', 'git stash pop -q']) await day.run(command);
    day.person(next);
    await day.land({ message: 'Fix' });
    const fixed = TEXT.replace('line 2\n', 'x\n');
    expect([day.person('git show HEAD:src/a'), day.read('src/a')]).toEqual([
      fixed.trim(),
      fixed.replace('line 25', line),
    ]);
  });

  test('in an untracked file meets no conflict after a stash and a pop', async () => {
    const day = gitDay({ prepare: 'cp src/a src/new' });
    for (const command of ['echo x >> src/new', 'git stash -qu', 'git stash pop -q']) await day.run(command);
    await day.land();
    expect(day.read('src/new')).toBe(`${TEXT}x\n`);
  });

  test('in an untracked file is not replaced by a like file that the agent makes after a stash', async () => {
    const day = gitDay({ prepare: 'cp src/a src/new; echo mine >> src/new' });
    for (const command of ['git stash -qu', 'cp src/b src/new']) await day.run(command);
    expect((await day.submit()).code).toBe('conflict');
  });

  test.for([
    ['git stash -q', changed],
    ['git restore .', added],
    ['git checkout src/a', added],
    ['git checkout -qf -B work', added],
    ['git stash -q && git stash drop -q', added],
    ['git -C src restore --staged --worktree a', added],
    ["bash -c 'git restore .'", added],
    ['sh tidy.sh', { ...added, files: { 'tidy.sh': 'git stash -q\n' } }],
    ['git checkout -q .', { ...added, files: { 'src/a': TEXT.replace('line 15', 'line 15\r') } }],
    ['git reset -q --hard', { prepare: `git config core.autocrlf true; rm src/a; git restore .; ${changed.prepare}` }],
  ])('outlasts `%s` and an edit in one command', async ([first, start]) => {
    const day = gitDay(start);
    const { text } = await day.tryRun(`${first} && ${commit('a', 2, 'One')}`);
    expect(text).toMatch(/changed src\/a.*uncommitted work in src\/a/s);
    expect((await day.tryRun(set('a', 9, 'more'))).text).not.toContain('uncommitted');
    await day.land();
    expect(day.read('src/a')).toMatch(/One.*more.*mine/s);
    expect(day.person('git show HEAD:src/a')).not.toContain('mine');
  });

  test('outlasts a stash, an edit, and a pop that fails', async () => {
    const day = gitDay(added);
    await day.run(`git stash -q && ${set('a', 2, 'x')}; ! git stash pop -q`);
    await day.land();
    expect(day.read('src/a')).toMatch(/^x$.*mine/ms);
  });

  test("is the agent's too, if it writes the same after a stash", async () => {
    const day = gitDay(added);
    await day.run('git stash -q');
    await day.call(...edit('src/a', 'line 25\n', 'line 25\nmine\n'));
    await day.call(...edit('src/a', 'line 2\n', 'x\n'));
    await day.land({ message: 'Fix', branch: 'fix' });
    expect(day.person('git show fix:src/a')).toMatch(/^x$.*mine/ms);
  });

  test.for([
    ['git restore src/a', ''],
    [`git restore src/a && ${set('a', 9, 'more')}`, ''],
    ['git show HEAD:src/a | sed "s/$/\\r/" > src/a', '\\r'],
  ])('outlasts `%s` after a conflict was resolved', async ([command, cr]) => {
    const crlf = { files: { '.gitattributes': 'src/a text eol=crlf\n' }, prepare: 'rm src/a; git restore .' };
    const day = gitDay(cr ? crlf : {});
    await day.run(`${set('a', 2, `One${cr}`)} && git commit -qm One src/a`);
    day.person(`${set('a', 25, `mine${cr}`)}; ${set('a', 2, `theirs${cr}`)}`);
    expect((await day.submit()).code).toBe('conflict');
    await day.run("sed -i '/^[<=>|]/d; /^theirs/d; /^line 2\\r\\?$/d; s/One/Both/' src/a");
    expect((await day.tryRun(command)).text).toContain('uncommitted work in src/a');
    expect((await day.submit()).code).toBe('conflict');
    expect(day.read('src/a')).toMatch(/theirs.*mine/s);
  });

  test('goes with such a command by `include`', async () => {
    const day = gitDay(added);
    await day.run(`git restore . && ${set('a', 2, 'x')}`);
    await day.land({ include: ['src/a'] });
    expect(day.read('src/a')).toBe(TEXT.replace('line 2\n', 'x\n'));
  });

  test.for([
    ['edited', "sed -i 's/mine/ours/' src/a", ['line 25\n', 'line 25\nours\n']],
    ['moved', "git restore src/b; sed -i '/mine/d; 5a mine' src/a", ['line 5\n', 'line 5\nmine\n']],
    ['moved and formatted', "sed -i '/mine/d; 5a mine;' src/a", ['line 5\n', 'line 5\nmine;\n']],
    ['removed after a pop', "git stash -q; git stash pop -q; sed -i '/mine/d; 2s/.*/x/' src/a", ['line 2\n', 'x\n']],
    ['removed', "git stash list; git restore --staged .; sed -i '/mine/d; 2s/.*/x/' src/a", ['line 2\n', 'x\n']],
  ])('can be %s by a command', async ([, command, [old, now]]) => {
    const day = gitDay(added);
    await day.run(command);
    await day.land();
    expect(day.read('src/a')).toBe(TEXT.replace(old, now));
  });

  test('can be removed by a command while an older stash is kept', async () => {
    const day = gitDay(added);
    await day.run('echo y >> src/b; git stash -q -- src/b');
    await day.run("sed -i '/mine/d; 2s/.*/x/' src/a");
    await day.land();
    expect(day.read('src/a')).toBe(TEXT.replace('line 2\n', 'x\n'));
  });

  test('outlasts a restore after a conflict, in a repository with no commit', async () => {
    const day = gitDay({ prepare: 'git update-ref -d HEAD; git branch -qD main; git rm -rq --cached .' });
    await day.run(`${set('a', 2, 'One')} && git add src && git commit -qm One`);
    day.person(`${set('a', 25, 'mine')}; ${set('a', 2, 'theirs')}`);
    expect((await day.submit()).code).toBe('conflict');
    await day.run("sed -i '/^[<=>|]/d; /^theirs/d; /^line 2$/d; s/One/Both/' src/a");
    await day.run('git restore src/a');
    expect((await day.submit()).code).toBe('conflict');
  });

  test('stays removed by a file tool, whatever command comes next', async () => {
    const day = gitDay(added);
    await day.call(...edit('src/a', 'mine\n', ''));
    await day.run(`git restore src/b; ${set('a', 2, 'x')}`);
    await day.land();
    expect(day.read('src/a')).toBe(TEXT.replace('line 2\n', 'x\n'));
  });

  test('can be removed by a command once a conflict beside it is resolved', async () => {
    const day = gitDay();
    await day.run(commit('a', 2, 'One'));
    day.person(`${added.prepare}; ${set('a', 2, 'theirs')}`);
    expect((await day.submit()).code).toBe('conflict');
    await day.run("sed -i '/^[<=>|]/d; /^theirs/d; /^line 2$/d; s/One/Both/' src/a");
    await day.run("sed -i '/mine/d' src/a");
    await day.land();
    expect(day.read('src/a')).toBe(TEXT.replace('line 2\n', 'Both\n'));
  });
});
