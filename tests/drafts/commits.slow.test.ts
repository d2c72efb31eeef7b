import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { checkup } from '../../src/clients/checkup.ts';
import { edit, read } from '../core/support.ts';
import { writeScript } from '../git/repository.ts';
import { noSandbox } from '../sandbox/gated.ts';
import { findProgram } from '../support/programs.ts';
import { scratch } from '../support/scratch.ts';
import { commit, gitDay, set, TEXT } from './git-day.ts';

const STATUS = 'git status --porcelain';
const no = () => ({ choice: 'no' });

describe.skipIf(noSandbox())('commits in a draft', () => {
  test("land on top of the person's, with the rest in their files and their index as they left it", async () => {
    const day = gitDay();
    await day.run(`${commit('a', 2, 'One')} && ${commit('a', 8, 'Two')} && ${set('b', 2, 'rest')}`);
    day.person(`${commit('a', 15, 'Mine')}; ${set('a', 22, 'staged')}; git add -u; ${set('a', 29, 'saved')}`);
    day.person('git update-index --skip-worktree README.md; echo new > src/mine');
    const moved = await day.tryRun(`${STATUS}; ls src; grep -c line src/a`);
    expect(moved.text).toMatch(/person\/work.*Output:\n M src\/b\na\nb\n28\n/s);
    expect((await day.call(...read('src/a'))).text).not.toContain('Mine');

    const start = day.person('git rev-parse HEAD');
    const { shown, id } = await day.land();
    expect(shown).toMatch(/adds 2 commits to your branch work.*Not committed: src\/b.*1\/2 src\/a\nOne.*2\/2/s);
    expect(day.person('git log -3 --format="%s %an %cn"')).toBe('Two Pat Pat\nOne Pat Pat\nMine Pat Pat');
    expect(day.read('src/a')).toMatch(/One.*Two.*Mine.*staged.*saved/s);
    expect(day.person('git diff --cached -U0 | grep "^[-+][a-z]"; git ls-files -t README.md')).toBe(
      '-line 22\n+staged\nS README.md',
    );
    expect([day.read('src/b'), day.person('git fsck --strict --no-dangling 2>&1')]).toEqual([
      expect.stringContaining('rest'),
      '',
    ]);
    expect(await day.run('git rev-parse HEAD; cat src/mine')).toBe(`${day.person('git rev-parse HEAD')}\nnew`);
    expect(day.drafts()).toEqual([]);

    await day.undo(id);
    expect(day.person('git rev-parse HEAD; git diff --cached -U0 | grep "^[-+][a-z]"')).toBe(
      `${start}\n-line 22\n+staged`,
    );
    expect(day.read('src/a')).not.toMatch(/One|Two/);
  });

  test('keep their messages and authors as they are, whatever a shell would make of them', async () => {
    const message = `-n it's "$(touch ran)" \`touch ran\` %s \\n 日本語\n\n'; touch ran; echo '\n\\`;
    const author = "O'Brien $(touch ran) <o'b@example.com>";
    const day = gitDay({ files: { 'src/message': message, 'src/author': author } });
    const picked = 'git commit -qa --cleanup=verbatim -F src/message --author "$(cat src/author)"';
    await day.run(`${set('a', 2, 'One')} && ${picked} && ${commit('a', 8, 'Two')} && ${set('b', 2, 'rest')}`);
    expect((await day.submit({ message: 'cut\0short' })).text).toContain('NUL');
    await day.land({ message });
    const logged = day.person('git log -3 --format="%an <%ae>%n%B%x00"').split('\0');
    expect(logged.map((commit) => commit.trim())).toEqual([
      `Pat <pat@example.com>\n${message}`,
      'Pat <pat@example.com>\nTwo',
      `${author}\n${message}`,
      '',
    ]);
    expect(day.person(STATUS)).toBe('');
  });

  test('the rest is committed by the rules of git that the agent has committed', async () => {
    const day = gitDay({ files: { 'src/.gitignore': 'gen.js\n', 'src/.gitattributes': '' } });
    await day.run("echo local.json > src/.gitignore; echo '*.bat text' > src/.gitattributes; git commit -qam Rules");
    const files = { 'src/local.json': '{}', 'src/gen.js': 'one\n', 'src/x.bat': 'one\r\n' };
    for (const [path, content] of Object.entries(files)) await day.call('fs_write', { path, content, purpose: 'Work' });
    expect((await day.land({ message: 'Rest' })).text).toMatch(/Left out.*local\.json/);
    expect(day.person('git show --format= --name-only; git cat-file -s :src/x.bat')).toBe('src/gen.js\nsrc/x.bat\n4');
  });

  test.each([
    ['in a later command', (...commands) => commands],
    ['in the same command', (...commands) => [commands.join(' && ')]],
  ])('a file that is put back %s is uncommitted work like any other', async (_, asCommands) => {
    const day = gitDay();
    const first = `git switch -qc fix; touch src/new; git add src/new; ${commit('a', 2, 'One')} src/new`;
    const commands = asCommands(first, 'git restore --source=HEAD~ src');
    for (const command of commands) await day.run(command);
    expect((await day.land()).shown).toContain('Not committed: src/a, src/new');
    expect(day.log('fix')).toEqual(['One', 'Start']);
    await day.land({ message: 'Back' });
    expect([day.log('fix'), day.person('git diff work fix')]).toEqual([['Back', 'One', 'Start'], '']);
  });

  test("a file that is restored and edited after a conflict leaves the person's other lines", async () => {
    const day = gitDay();
    await day.run(commit('a', 2, 'One'));
    day.person(`${set('a', 2, 'theirs')}; ${set('a', 25, 'also theirs')}`);
    expect((await day.submit()).code).toBe('conflict');
    await day.run(`git restore src/a && ${set('a', 10, 'more')}`);
    expect((await day.submit()).code).toBe('conflict');
    await day.run("sed -i '/^[<=>|]/d; /^theirs/d; /^line 2$/d' src/a");
    await day.land();
    expect(day.read('src/a')).toMatch(/^line 1\nOne\nline 3.*more.*also theirs/s);
  });

  test('whose every change was dropped give no message to the next work', async () => {
    const day = gitDay();
    await day.run(commit('a', 2, 'One'));
    await day.land({}, () => ({ choice: 'yes', parts: { 'src/a': 'drop' } }));
    await day.run(set('b', 2, 'other'));
    await day.land();
    expect([day.log(), day.person(STATUS)]).toEqual([['Start'], ' M src/b']);
  });

  test.each([true, false])(
    'on another branch only that moves, and the agent goes on there (history: %s)',
    async (history) => {
      const day = gitDay({ shell: { git_history: history }, files: { '.gitignore': 'node_modules\n' } });
      await day.run(`${set('a', 2, 'two')}; ${set('a', 20, 'twenty')}; mkdir node_modules; touch node_modules/dep`);
      await day.land({ message: 'First', branch: 'fix' });
      day.person(set('b', 1, 'saved'));
      await day.call(...edit('src/a', 'two', 'mended'));
      const { shown, id } = await day.land({ message: 'Second', branch: 'fix' });
      expect(shown).not.toContain('twenty');
      expect(day.log('fix')).toEqual(['Second', 'First', 'Start']);
      expect(day.person('git show fix:src/a')).toMatch(/mended.*twenty/s);
      expect([day.read('src/a'), day.log(), await day.run('ls node_modules')]).toEqual([TEXT, ['Start'], 'dep']);
      if (history)
        expect(await day.run(`git log --format='%s %D' -1; ${STATUS}`)).toBe('Second HEAD -> fix, person/fix');

      day.person('git branch built-on fix');
      await expect(day.undo(id)).rejects.toThrow(/built on/);
      day.person('git branch -qD built-on');
      await day.undo(id);
      expect(day.log('fix')).toEqual(['First', 'Start']);
      await day.restart();
      expect(await day.run('cat src/a')).toBe(TEXT.trimEnd());
    },
  );

  test("the git tool works there unasked, and leaves the person's edits out", async () => {
    const day = gitDay({ prepare: set('b', 1, 'mine') });
    const git = (operation, more = {}) => day.call('git', { operation, ...more });
    await day.call(...edit('src/a', 'line 2\n', 'two\n'));
    expect((await git('branch', { branch: 'fix' })).status).toBe('done');
    expect((await day.submit()).code).toBe('nothing_to_commit');
    expect((await git('commit', { message: 'Fix' })).status).toBe('done');
    expect((await git('log')).text).toMatch(/Fix\s+M\tsrc\/a.*Start/s);
    expect((await git('status')).text).toContain('## fix\n M src/b');
    expect(await git('push', { purpose: 'Share' })).toMatchObject({ code: 'use_submit' });
    await day.land();
    expect(day.person('git show --format=%s --name-only fix')).toBe('Fix\n\nsrc/a');
    expect((await git('branch', { branch: 'work' })).status).toBe('done');
    day.person(commit('a', 9, 'Later'));
    expect(await day.run('git log -1 --format=%s; grep -c line src/a')).toBe('Later\n29');
  });

  test('a bisect, and a merge of commits that the role could not have written, are neither judged nor reviewed', async () => {
    const steps = [1, 2, 3, 4, 5].map(
      (n) =>
        `echo ${n} > README.md; echo SECRET ${n} > key.pem; mkdir -p d${n}; touch d${n}/f; git add -A; git commit -qm c${n} --allow-empty`,
    );
    const theirs = `git switch -qc theirs; echo SECRET 9 > key.pem; git rm -rq d1; ${set('a', 2, 'theirs')}; git commit -qam Theirs; git switch -q work`;
    const day = gitDay({ prepare: `${steps.join(';')}; ${theirs}` });
    expect(await day.run('git bisect start HEAD main -- > /dev/null; cat README.md; ls | grep -c ^d.$')).toMatch(
      /^([23])\n\1$/,
    );
    expect((await day.call(...read('README.md'))).text).toMatch(/^[23]\n/);
    expect((await day.submit()).code).toBe('git_unfinished');
    expect(
      await day.run(
        `git bisect run test ! -d d4 2>&1 | grep -A6 'first bad' | grep ' c[0-9]'; git bisect reset &> /dev/null; ${STATUS}`,
      ),
    ).toBe('    c4');
    expect([day.drafts(), await day.run(`ls; ${STATUS}`)]).toEqual([[], expect.not.stringContaining('key.pem')]);

    await day.run(commit('a', 2, 'Ours'));
    expect(await day.call('git', { operation: 'merge', ref: 'theirs' })).toMatchObject({
      text: expect.stringContaining('CONFLICT'),
    });
    expect((await day.submit({ message: 'Merge' })).text).toContain('markers');
    await day.run(`sed -i '/^[<=>]\\{7\\}/d' src/a && git commit -qam Merge`);
    const start = day.person('git rev-parse HEAD');
    const { question, shown, text, id } = await day.land();
    expect(question.review.files.map(({ path }) => path)).toEqual(['src/a']);
    expect(shown).toMatch(/also change .*key\.pem.*Pat: Theirs/s);
    expect(shown + text).not.toContain('SECRET');
    expect(day.person('git log -1 --format=%P').split(' ')[1]).toBe(day.person('git rev-parse theirs'));
    expect([day.person(STATUS), day.read('key.pem'), day.read('d1/f')]).toEqual(['', 'SECRET 9\n', undefined]);
    expect(day.read('src/a')).toContain('Ours\ntheirs\n');
    await day.undo(id);
    expect([day.person(`git rev-parse HEAD; ${STATUS}`), day.read('key.pem')]).toEqual([start, 'SECRET 5\n']);
  });

  test("a commit that conflicts with the person's is rebased by the agent", async () => {
    const day = gitDay();
    await day.run(`${commit('a', 2, 'Ours')} && ${commit('b', 2, 'More')}`);
    day.person(`echo two > README.md; git add -u; ${set('a', 2, 'Theirs')}; git commit -qam Theirs`);
    expect(await day.submit()).toMatchObject({ code: 'conflict', text: expect.stringContaining('Rebase') });
    expect((await day.tryRun('git rebase person/work')).text).toContain('CONFLICT');
    await day.restart();
    await day.run(`sed -i '/^[<=>]\\{7\\}/d' src/a && git add -u && GIT_EDITOR=true git rebase --continue`);
    const { question } = await day.land();
    expect(question.previews.find(({ title }) => title === 'src/a').body).toContain(' Theirs\n+Ours\n');
    expect([day.log(), day.person(STATUS)]).toEqual([['More', 'Ours', 'Theirs', 'Start'], '']);
  });

  test('a commit that the person drops does not come back, and what is only in their index is not overwritten', async () => {
    const day = gitDay({ prepare: commit('b', 2, 'Dropped') });
    await day.run(commit('a', 2, 'One'));
    day.person(`${set('a', 3, 'staged')}; git add -u; ${set('a', 3, 'line 3')}`);
    expect(await day.submit()).toMatchObject({ code: 'uncommitted_work', text: expect.stringContaining('index') });
    day.person('git reset -q');
    await day.land({}, () => {
      day.person('git reset -q --hard HEAD~');
      return { choice: 'yes' };
    });
    expect([day.log(), day.read('src/b')]).toEqual([['One', 'Start'], TEXT]);

    await day.run(`git switch -qc fix && ${commit('a', 9, 'Undone')}`);
    const { id } = await day.land();
    await day.run(commit('b', 9, 'Later'));
    await day.undo(id);
    const [, advice] = /undone or dropped.*`(git rebase .*)`/.exec((await day.submit()).text);
    await day.run(advice.replace('BRANCH', 'work'));
    await day.land();
    expect(day.person('git log --format=%s fix')).toMatch(/^Later\nOne\nStart/);
  });

  test("a fast-forward needs `merge`, and git's markers never reach the person", async () => {
    const day = gitDay({
      git: { allowed_operations: ['commit'] },
      prepare: `git switch -qc theirs; ${commit('a', 2, 'Theirs')}; git switch -q work`,
    });
    await day.run('git reset -q --hard theirs');
    expect(await day.submit()).toMatchObject({ code: 'not_allowed', text: expect.stringContaining('merge') });
    await day.tryRun(`git reset -q --hard main && ${commit('a', 2, 'Ours')} && git rebase theirs`);
    expect(await day.draft('show', { json: true })).toContain('middle of a rebase');
    expect([await day.draft('apply'), day.read('src/a')]).toEqual([expect.stringContaining('Nothing landed'), TEXT]);
    await day.tryRun('git rebase --abort && git cherry-pick theirs');
    await day.draft('show', { json: true });
    expect([await day.draft('apply'), day.read('src/a')]).toEqual([expect.stringContaining('markers'), TEXT]);
  });

  test('a look at work that has since landed is no yes to the next work', async () => {
    const day = gitDay();
    await day.run(set('a', 2, 'first'));
    await day.draft('show', { json: true });
    await day.land();
    await day.run(set('b', 2, 'unread'));
    expect([await day.draft('apply'), day.read('src/b')]).toEqual([expect.stringContaining('draft show'), TEXT]);
    await day.draft('show', { json: true });
    await day.draft('apply');
    expect(day.read('src/b')).toContain('unread');
  });

  test('a stash and a commit outlast their server, and submit names the stash', async () => {
    const day = gitDay();
    await day.run(`${commit('a', 2, 'One')} && ${set('b', 2, 'work')}`);
    await day.tryRun('git stash -m half && false && git stash pop');
    await day.restart();
    day.person('git commit -q --amend -m Reworded; git branch -qD main');
    const { shown, text } = await day.land();
    for (const words of [shown, text]) expect(words).toContain('stash "On work: half"');
    await day.restart();
    await day.run('git stash pop');
    await day.land();
    expect([day.log(), day.read('src/b'), day.drafts()]).toEqual([
      ['One', 'Reworded'],
      expect.stringContaining('work'),
      [],
    ]);
  });

  test("a conflicted file that goes back to the agent's commit takes none of the person's other lines with it", async () => {
    const day = gitDay();
    await day.run(commit('a', 2, 'Agents'));
    day.person(`${set('a', 2, 'mine')}; ${set('a', 25, 'saved')}`);
    expect((await day.submit()).code).toBe('conflict');
    await day.run('git restore src/a');
    expect((await day.submit()).code).toBe('conflict');
    await day.run("sed -i '/^<<<<<<</d; /^=======/,/^>>>>>>>/d' src/a");
    await day.land();
    expect(day.read('src/a')).toMatch(/Agents.*saved/s);
  });

  test('they also outlast a time when the history cannot be read', async () => {
    const day = gitDay();
    await day.run(`${commit('a', 2, 'One')} && ${set('b', 2, 'work')} && git stash -q`);
    await day.restart();
    const tree = day.person('git rev-parse HEAD:src').replace(/^../, '.git/objects/$&/');
    day.person(`mv ${tree} .git/aside`);
    expect((await day.tryRun('git status')).text).toContain('could not be made');
    day.person(`mv .git/aside ${tree}`);
    expect(await day.run(`git stash pop -q; git log --format=%s; ${STATUS}`)).toBe('One\nStart\n M src/b');
  });

  test('a mended message is asked about, and the same one is not', async () => {
    const day = gitDay();
    await day.run(commit('a', 2, 'Wrong'));
    expect((await day.submit({}, no)).status).toBe('declined');
    expect((await day.submit()).code).toBe('already_declined');
    await day.run('git commit -q --amend -m Right');
    await day.land();
    expect(day.log()).toEqual(['Right', 'Start']);
  });

  test('a partial yes, or a discard of one file, makes one commit at the same destination', async () => {
    const day = gitDay();
    await day.run(`git switch -qc fix && ${commit('a', 2, 'One')} && ${commit('b', 2, 'Two')}`);
    const { shown } = await day.land({}, () => ({ choice: 'yes', parts: { 'src/a': 'land', 'src/b': 'leave' } }));
    expect(shown).toContain('one commit in place of these');
    expect(day.person('git log --format=%B --name-only work..fix')).toBe('One\n\nTwo\n\n\nsrc/a');
    expect(await day.run(STATUS)).toBe(' M src/b');

    await day.run(`git commit -qam Three && ${commit('a', 9, 'Four')}`);
    await day.draft('discard', { only: ['src/a'] });
    await day.run('ls');
    expect(await day.draft('apply')).toContain('fix is now at');
    expect(day.person('git show --format= --name-only fix; git status --porcelain')).toBe('src/b');
    expect(await day.run(`${STATUS}; grep -c line src/a`)).toBe('29');
  });

  test('an answer that lands no part makes no branch, and what it leaves can still land', async () => {
    const day = gitDay();
    await day.run(`git switch -qc fix && ${commit('a', 2, 'One')} && ${commit('b', 2, 'Two')}`);
    const answering = (b) => () => ({ choice: 'yes', parts: { 'src/a': 'leave', 'src/b': b } });
    expect((await day.land({}, answering('leave'))).text).not.toContain('is now at');
    expect(await day.run('git log --format=%s')).toBe('Two\nOne\nStart');
    await day.land({ summary: 'Again' }, answering('drop'));
    expect([day.person('git branch --list fix'), await day.run(STATUS)]).toEqual(['', ' M src/a']);
    await day.land({ summary: 'What is left' });
    expect(day.person('git log --format=%B --name-only work..fix')).toBe('One\n\nTwo\n\n\nsrc/a');
  });

  test('a whole discard takes commits and stashes, and its undo brings them back', async () => {
    const day = gitDay();
    await day.run(`${commit('a', 2, 'One')} && ${set('b', 2, 'work')} && git stash -q`);
    await day.draft('discard');
    const standing = `git log --format=%s; git stash list | wc -l; ${STATUS}`;
    expect([day.drafts(), await day.run(standing)]).toEqual([[], 'Start\n0']);
    await day.undo();
    expect(await day.run(standing)).toBe('One\nStart\n1');
  });

  test('on a protected branch, submit points to a branch, and the person can choose', async () => {
    const day = gitDay({ prepare: 'git switch -q main' });
    await day.run(commit('a', 2, 'One'));
    expect(await day.submit()).toMatchObject({ code: 'protected_branch', text: expect.stringContaining('"branch"') });
    expect(await day.draft('show', { json: true })).toMatch(/new branch duckgate\/.*--branch NAME.*--files/);
    await day.run('git commit -q --amend -m Unseen');
    expect(await day.draft('apply', { branch: 'mine' })).toContain('.git (commits)');
    await day.draft('show', { json: true });
    await day.draft('apply', { branch: 'mine' });
    expect([day.log('mine'), day.read('src/a')]).toEqual([['Unseen', 'Start'], TEXT]);

    await day.run(`git switch -q main && ${commit('b', 2, 'Two')}`);
    await day.draft('show', { json: true });
    await day.draft('apply', { files: true });
    expect([day.log(), day.person(STATUS), await day.run(STATUS)]).toEqual([['Start'], ' M src/b', ' M src/b']);
  });

  test('one yes lands and pushes, and a push is not undone', async () => {
    const remote = scratch();
    const day = gitDay({
      prepare: `git init -q --bare -b main ${remote}; git remote add origin ${remote}; git push -q origin main; ${commit('b', 1, 'Mine')}`,
    });
    await day.run(commit('a', 2, 'One'));
    const stale = await day.submit({ branch: 'fix', push: true }, () => {
      day.person(`git remote set-url origin ${scratch()}`);
      return { choice: 'yes' };
    });
    expect([stale.code, day.person('git branch --list fix')]).toEqual(['stale', '']);
    day.person(`git remote set-url origin ${remote}`);
    const { shown, id } = await day.land({ branch: 'fix', push: true });
    expect(shown).toMatch(/pushes fix to .*1 earlier commit.*cannot take it back.*Mine/s);
    expect(day.person(`git -C ${remote} log --format=%s fix`)).toBe('One\nMine\nStart');
    await expect(day.undo(id)).rejects.toThrow(/pushed/);
  });

  test('under a git that cannot merge, the reply and doctor name the version needed', async () => {
    const bin = scratch();
    writeScript(
      bin,
      'git',
      `case " $* " in *' version '*) echo git version 2.34.1;; *' merge-tree '*) echo usage >&2; exit 129;; *) exec ${findProgram('git')} "$@";; esac`,
    );
    const day = gitDay({ prepare: `git switch -qc other; ${commit('b', 2, 'Theirs')}; git switch -q work` });
    vi.stubEnv('PATH', `${bin}:${process.env.PATH}`);
    onTestFinished(() => void vi.unstubAllEnvs());
    await day.tryRun(`${commit('a', 2, 'Ours')} && git merge -q --no-edit other`);
    expect((await day.submit()).text).toContain('needs git 2.38');
    expect((await checkup(day.opened, false)).git).toMatchObject([{ code: 'git_old' }]);
  });

  test('deny_operations holds for commands, and what needs a remote points to the tool', async () => {
    const day = gitDay({ git: { deny_operations: ['rebase', 'commit --amend'] } });
    for (const command of ['git rebase main', 'git commit --amend -m x'])
      expect((await day.tryRun(command)).code).toBe('not_allowed');
    expect(await day.tryRun('git fetch')).toMatchObject({
      code: 'use_git_tool',
      text: expect.stringContaining('"fetch"'),
    });
    expect(await day.run('git archive HEAD src | tar t')).toBe('src/\nsrc/a\nsrc/b');
  });
});
