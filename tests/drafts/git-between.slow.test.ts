import { describe, expect, test } from 'vitest';
import { commit, gitDay, set } from './git-day.ts';

// These are about what happens between two of the agent's commands.

const REBASE = 'GIT_SEQUENCE_EDITOR="sed -i 1s/pick/edit/" git rebase -qi';
const STAGED = 'git diff --cached --name-status';
const MOVE = 'R100\tsrc/a\tsrc/c';
const RESET = 'your index was reset';

describe('a branch that another worktree has left for a while', () => {
  async function landedOnce() {
    const day = gitDay();
    await day.run(`git switch -qc f && ${commit('a', 2, 'One')}`);
    await day.land();
    return day;
  }

  test.for([
    ['rebase', `${REBASE} HEAD~`, 'git rebase --abort'],
    ['bisect', 'git bisect start; git checkout -q HEAD~', 'git bisect reset'],
    [
      'rebase of a stack',
      `git switch -qc g; ${commit('b', 2, 'Mine')}; ${REBASE} --update-refs work`,
      'git rebase --abort',
    ],
  ])('takes no commit until its %s is over', async ([, begin, end]) => {
    const day = await landedOnce();
    await day.run(commit('a', 9, 'Two'));
    day.person(`git worktree add -q ~/w f; cd ~/w; ${begin}`);
    const { status, text } = await day.submit();
    expect([status, day.log('f')]).toEqual(['failed', ['One', 'Start']]);
    expect(text).toContain('rebasing or bisecting');
    day.person(`cd ~/w; ${end}; git switch -qc other; ${REBASE} HEAD~`);
    await day.land();
    expect(day.log('f')).toEqual(['Two', 'One', 'Start']);
  });

  test('takes none by a yes to an earlier question', async () => {
    const day = await landedOnce();
    await day.run(commit('a', 9, 'Two'));
    const { status } = await day.submit({}, () => {
      day.person(`git worktree add -q ~/w f; cd ~/w; ${REBASE} HEAD~`);
      return { choice: 'yes' };
    });
    expect([status === 'done', day.log('f'), day.drafts().length]).toEqual([false, ['One', 'Start'], 1]);
  });
});

describe('what the agent has staged', () => {
  const EVENTS = {
    'a commit': (day) => day.person(commit('b', 2, 'Mine')),
    'an amend': (day) => day.person(`${set('b', 2, 'Mine')}; git commit -qa --amend -m Again`),
    'a switch': (day) => day.person('git switch -qc other'),
    'a restart': (day) => day.restart(),
    'a restart and a commit': (day) => day.restart().then(() => day.person(commit('b', 2, 'Mine'))),
  };

  test.for(Object.keys(EVENTS))('outlasts %s', async (event) => {
    const day = gitDay();
    await day.run('git mv src/a src/c');
    await EVENTS[event](day);
    expect((await day.tryRun('git commit -qam Rename')).text).not.toContain(RESET);
    await day.land();
    expect(day.person('git show --format= --name-status')).toBe(MOVE);
  });

  test('outlasts a commit of hidden files, which stay hidden and unchanged', async () => {
    const day = gitDay();
    await day.run('git mv src/a src/c');
    day.person('echo SECRET 2 > key.pem; echo SECRET 3 > new.pem; git add -A; git commit -qm Keys');
    expect(await day.run('git add -A; git status --porcelain')).toBe('R  src/a -> src/c');
    expect(await day.run('git cat-file --batch-all-objects --batch | grep -ac SECRET || true')).toBe('0');
  });

  test.for([
    ['a commit to the same file', (day) => day.person(commit('a', 20, 'Mine'))],
    ['a restart and an amend', (day) => day.restart().then(() => EVENTS['an amend'](day))],
  ])('is unstaged by %s, and the agent is told once', async ([, event]) => {
    const day = gitDay({ prepare: commit('b', 9, 'Earlier') });
    await day.run(`${set('a', 2, 'A longer line')} && git add src/a`);
    await event(day);
    expect((await day.tryRun('true')).text).toContain(RESET);
    expect((await day.tryRun('true')).text).not.toContain(RESET);
    expect(await day.run('git status --porcelain')).toBe(' M src/a');
  });

  test('is gone once its file is denied', async () => {
    const day = gitDay();
    await day.run(`echo PRIVATE > src/n && ${set('a', 2, 'One')} && git add src`);
    day.person(`sed -i 's|^deny_paths:|&\\n  - src/n|' duckgate.yaml`);
    await day.restart();
    const { text } = await day.tryRun('git cat-file --batch-all-objects --batch | grep -a PRIVAT. || true');
    expect(text).toContain(RESET);
    expect(text).not.toContain('PRIVATE');
  });

  test.for([
    [{ message: 'Rename' }, false],
    [{}, true],
  ])('is reported as unstaged by a landing only if that left it uncommitted: %j', async ([args, isTold]) => {
    const day = gitDay();
    await day.run(`${commit('b', 2, 'One')} && git mv src/a src/c`);
    await day.land(args);
    expect((await day.tryRun('true')).text.includes(RESET)).toBe(isTold);
    expect(await day.run(STAGED)).toBe('');
  });

  test('is not mentioned if there is none', async () => {
    const day = gitDay();
    await day.run(set('a', 2, 'One'));
    for (const event of ['a commit', 'a restart', 'an amend']) await EVENTS[event](day);
    expect((await day.tryRun('true')).text).not.toContain(RESET);
    expect(await day.run('git status --porcelain')).toBe(' M src/a');
  });
});

test.for(['true', 'git switch -qc f'])('the person moves on by a commit, and not by a landing: %s', async (first) => {
  const day = gitDay();
  await day.run(`${first} && ${commit('a', 2, 'One')}`);
  await day.land();
  expect((await day.tryRun(commit('b', 2, 'Two'))).text).not.toContain('moved on');
  day.person(commit('a', 20, 'Mine'));
  expect((await day.tryRun('true')).text).toContain('moved on');
});

describe('`git status`', () => {
  test("shows an edit of the same size and second as what is staged, after the person's commit", async () => {
    const day = gitDay();
    const sameSecond = 'touch -d 2020-01-01 src/a .git/index';
    await day.run(`${set('a', 2, 'LINE 2')}; ${sameSecond}; git add src/a; ${set('a', 3, 'LINE 3')}; ${sameSecond}`);
    day.person(commit('b', 2, 'Mine'));
    expect(await day.run('git status --porcelain')).toBe('MM src/a');
  });

  test('leaves out an untouched file whose line endings come from a rule that commands do not see', async () => {
    const day = gitDay({
      files: { '.gitattributes': 'src/a text eol=crlf\n' },
      prepare: `rm src/a; git restore .; touch -d '1 hour ago' src/a
        sed -i 's/^deny_paths:/&\\n  - .gitattributes/' duckgate.yaml; git commit -qam Deny`,
    });
    expect(await day.run('test ! -e .gitattributes && git status --porcelain')).toBe('');
  });
});
