import { describe, expect, test } from 'vitest';
import { noSandbox } from '../sandbox/gated.ts';
import { missing } from '../support/programs.ts';
import { commit, gitDay, set, TEXT } from './git-day.ts';

const SIGNING = `ssh-keygen -qt ecdsa -N '' -f .git/key; git config gpg.format ssh
  git config user.signingkey "$PWD/.git/key"; git config commit.gpgsign true`;

/** A day on which the agent has `one` with the commit A, and `two` with B on top of that. */
async function stacked(options = {}) {
  const day = gitDay(options);
  await day.run(`git switch -qc one; ${commit('a', 1, 'A')}; git switch -qc two; ${commit('b', 1, 'B')}`);
  async function landBranch(branch) {
    // Within one second, the same commit gets the same id anyway.
    await day.run(`git switch -q ${branch}; sleep 1`);
    return day.land();
  }
  return { ...day, landBranch, id: (ref) => day.person(`git rev-parse ${ref}`) };
}

describe.skipIf(noSandbox())('a commit that two branches share', () => {
  test('lands once, and each landing can be undone in turn', async () => {
    const day = await stacked();
    const first = await day.landBranch('one');
    expect((await day.landBranch('two')).text).toContain('with 1 new commit.');
    expect(day.log('two')).toEqual(['B', 'A', 'Start']);
    expect(day.id('two^')).toBe(day.id('one'));
    await day.undo();
    await day.undo(first.id);
    expect(day.person('git branch --format="%(refname:short)"')).toBe('main\nwork');
  });

  test.skipIf(missing('ssh-keygen'))('lands once when it is signed, and the upper branch goes first', async () => {
    const day = await stacked({ prepare: SIGNING });
    await day.landBranch('two');
    await day.landBranch('one');
    expect(day.id('one')).toBe(day.id('two^'));
    expect(day.person('git cat-file commit one')).toContain('gpgsig');
    await day.undo();
    expect(day.person('git branch --format="%(refname:short)"')).toBe('main\ntwo\nwork');
  });

  test("lands once on the person's branch too, with its files", async () => {
    const day = await stacked();
    await day.landBranch('one');
    await day.run('git switch -q work; git merge -q two; sleep 1');
    await day.land();
    expect(day.id('work^')).toBe(day.id('one'));
    expect(day.read('src/a')).toMatch(/^A\n/);
    expect(day.person('git status --short')).toBe('');
  });

  test.each([
    ['message', 'git commit -q --amend -m Other'],
    ['author', 'git commit -q --amend --no-edit --author="Kim <kim@example.com>"'],
    ['content', `${set('a', 2, 'more')}; git commit -qa --amend --no-edit`],
  ])('is another commit once its %s differs', async (_, amend) => {
    const day = await stacked();
    await day.landBranch('one');
    await day.run(`git switch -qc three two^; ${amend}`);
    await day.land();
    expect(day.id('three')).not.toBe(day.id('one'));
    expect(day.id('three^')).toBe(day.id('work'));
  });
});

describe.skipIf(noSandbox())('a message that names an earlier commit of its series', () => {
  test('names the real one, and leaves other ids alone', async () => {
    const day = gitDay();
    await day.run(`${commit('a', 1, 'A')}; ${commit('b', 1, 'B')}; git revert --no-edit HEAD^
      ${set('b', 2, 'C')}; git commit -qam "Mend $(git rev-parse --short HEAD^) of $(git rev-parse HEAD~3) deadbeef"`);
    await day.land();
    expect(day.person('git log -1 --format=%b HEAD^')).toBe(`This reverts commit ${day.person('git rev-parse @~3')}.`);
    expect(day.log()[0]).toBe(day.person('echo "Mend $(git rev-parse --short @~2) of $(git rev-parse main) deadbeef"'));
  });
});

describe.skipIf(noSandbox())('a message that cannot commit what the agent began', () => {
  test('is refused after `git revert -n`, with the step that finishes it', async () => {
    const day = gitDay({ prepare: commit('a', 1, 'A') });
    await day.run('git revert -n HEAD');
    expect((await day.submit({ message: 'Back' })).text).toContain('Finish it with `git revert --continue`');
    await day.run('git revert --continue');
    await day.land({ message: 'Back' });
    expect(day.log()).toEqual(['Revert "A"', 'A', 'Start']);
  });

  test('is not refused for a new file in the place of a moved one', async () => {
    const day = gitDay();
    await day.run('git mv src/a src/impl; echo shim > src/a');
    await day.land({ message: 'Split' });
    expect(day.person('git show HEAD:src/a')).toBe('shim');
  });

  test('is refused after `git rm --cached`, until that is committed', async () => {
    const day = gitDay();
    await day.run('git rm -q --cached src/a; echo a > src/.gitignore');
    const told = await day.submit({ message: 'Ignore' });
    expect(told.question).toBeUndefined();
    expect(told.text).toContain('src/a. Run `git commit` to untrack');
    await day.run('git commit -qm Untrack');
    await day.land({ message: 'Ignore' });
    expect(day.person('git ls-files src')).toBe('src/.gitignore\nsrc/b');
    expect(day.read('src/a')).toBe(TEXT);
  });

  test('still finishes a merge that removes a hidden file', async () => {
    const day = gitDay({
      prepare: `git switch -qc side; git rm -q key.pem src/b; git commit -qm Side; git switch -q work`,
    });
    await day.run('git merge -q --no-ff --no-commit side');
    await day.land({ message: 'Merge' });
    expect(day.log()).toEqual(['Merge', 'Side', 'Start']);
  });

  test('still commits a removal and a move, also where a folder takes the name', async () => {
    const day = gitDay();
    await day.run('git rm -q src/a; git mv src/b src/c; mkdir src/b; echo new > src/b/d');
    await day.land({ message: 'Tidy' });
    expect(day.person('git ls-files src')).toBe('src/b/d\nsrc/c');
  });
});

describe.skipIf(noSandbox())('stacked branches', () => {
  test('land the very tree of a merge of the lower into the upper', async () => {
    const day = gitDay();
    await day.run(`git switch -qc one; echo old > src/old; git add src/old; git commit -qm A; git switch -qc two
      git rm -q src/old; ${set('b', 1, 'B')}; git commit -qam B; git switch -q one; ${commit('a', 20, 'C')}; sleep 1`);
    await day.land();
    const tree = await day.run('git switch -q two; git merge -q --no-edit one; git ls-tree -r HEAD src; sleep 1');
    await day.land();
    expect(day.person('git ls-tree -r two src')).toBe(tree);
  });

  test('keep a shared commit through an undo, once it is pushed', async () => {
    const day = gitDay({ prepare: 'git init -q --bare .git/far; git remote add origin "$PWD/.git/far"' });
    await day.run(`${commit('a', 1, 'A')}; git switch -qc two; ${commit('b', 1, 'B')}`);
    await day.land();
    await day.run('git switch -q work; sleep 1');
    await day.land();
    day.person('git push -qu origin work');
    await day.undo();
    expect(day.log()).toEqual(['A', 'Start']);
  });

  test('land beside a broken ref', async () => {
    const day = gitDay({
      prepare: `mkdir -p .git/refs/remotes/origin; echo ${'12'.repeat(20)} > .git/refs/remotes/origin/x`,
    });
    await day.call('fs_write', { path: 'src/n', content: 'n\n', purpose: 'Work' });
    await day.land({ message: 'N' });
    expect(day.log()).toEqual(['N', 'Start']);
  });
});
