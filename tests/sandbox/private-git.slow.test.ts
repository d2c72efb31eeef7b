import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { scratch, writeFiles } from '../support/scratch.ts';
import { noSandbox } from './gated.ts';
import { commitSecrets, GIT_LEAKS } from './git-accidents.ts';
import { bare, COMMIT, personEnv, repositoryWith, rulesDenying, taskIn } from './private-git.ts';

const FILES = { 'src/a.js': 'one\n', 'src/b.js': 'b\n', '.env': 'SECRET\n', '.gitignore': 'dist\n' };
const STATUS = 'git status --porcelain';
const EVERY_OBJECT = 'git cat-file --batch-all-objects --batch';
const changesFiles = true;

function secretRepository() {
  const root = repositoryWith({});
  commitSecrets(root, personEnv);
  return root;
}

describe.skipIf(noSandbox())('the private git repository', () => {
  test('each of the leaks happens in the real repository', () => {
    const cwd = secretRepository();
    const env = { ...personEnv, TMPDIR: scratch() };
    const leaks = (script) => spawnSync('bash', ['-c', script], { cwd, env }).stdout.includes('SECRET');
    expect(Object.entries(GIT_LEAKS).filter(([, script]) => !leaks(script))).toEqual([]);
  });

  describe.each([
    ['by default', false],
    ['with history', true],
  ])('%s', (_, history) => {
    test('no git command shows denied content', async () => {
      const task = taskIn(secretRepository(), { history });
      expect(await task.output('git rev-list --count HEAD')).toBe(history ? '6\n' : '1\n');
      for (const [name, script] of Object.entries(GIT_LEAKS)) {
        expect(await task.output(script), name).not.toContain('SECRET');
      }
    });

    test('starts clean, and shows an edit of the same size at once', async () => {
      const root = repositoryWith({ ...FILES, 'src/日本語 "x".js': 'x\n' });
      const task = taskIn(root, { history });
      expect(await task.output(`${STATUS}; git rev-parse --show-toplevel --abbrev-ref HEAD`)).toBe(`${root}\nmain\n`);
      writeFiles(root, { 'src/a.js': 'two\n' });
      expect(await task.output(`${STATUS}; git diff | tail -2`)).toBe(' M src/a.js\n-one\n+two\n');
      bare(root, COMMIT);
      expect(await task.output(STATUS)).toBe('');
    });

    test('content that new rules deny is gone from the next command, and comes back with the old ones', async () => {
      const task = taskIn(repositoryWith({ ...FILES, 'src/b.js': 'PRIVATE\n' }), { history });
      // The stash keeps the repository, and the repacking gives it a copy of each object.
      expect(await task.output(`echo two >> src/a.js; git stash -q; git repack -adq; ${EVERY_OBJECT}`)).toContain(
        'PRIVATE',
      );
      const stricter = await task.output(`${EVERY_OBJECT}; ${STATUS}`, { rules: rulesDenying(/\.env|b\.js/) });
      expect(stricter).toContain('one\n');
      expect(stricter).not.toMatch(/PRIVATE|D src/);
      expect(await task.output(EVERY_OBJECT)).toContain('PRIVATE');
      expect(readdirSync(join(task.folder, 'git/stores'))).toHaveLength(1);
    });

    test('runs nothing that the real repository configures, and writes nothing there', async () => {
      const root = repositoryWith({ ...FILES, '.gitattributes': 'b.js filter=x\n' });
      const trace = join(scratch(), 'ran');
      bare(root, `for key in filter.x.clean core.fsmonitor diff.external; do git config $key 'touch ${trace}'; done`);
      bare(root, `printf '#!/bin/sh\\ntouch ${trace}' > .git/hooks/post-index-change; chmod +x .git/hooks/*`);
      writeFiles(root, { 'src/b.js': 'what the filter gives\n' });
      const listing = () => bare(root, 'find .git -printf "%p %C@\\n"');
      const before = listing();
      expect(await taskIn(root, { history }).output(STATUS)).toBe('');
      expect(listing()).toBe(before);
      expect(existsSync(trace)).toBe(false);
    });

    test('a command that wrecks its .git, or leaves links in it, spoils nothing', async () => {
      const outside = scratch({ 'refs/stash': `${'a'.repeat(40)} ${'b'.repeat(40)} SECRET\n`, index: 'DIRC SECRET' });
      writeFiles(outside, { [`ab/${'c'.repeat(38)}`]: 'mine' });
      const task = taskIn(repositoryWith(FILES), { history });
      const links = `cd .git; rm -rf *; ln -s ${outside} logs; ln -s ${outside} objects; ln -s ${outside}/index index`;
      const wrecks = [links, 'echo broken > .git/index', 'git config core.bare true', 'chmod -R 0 .git'];
      for (const script of [...wrecks, 'git update-index --split-index']) {
        await task.run(script);
        expect(await task.output(`${STATUS}; git stash list; git show HEAD:src/a.js`), script).toBe('one\n');
      }
      expect(await task.output('touch "$(head -1 .git/objects/info/alternates)/a"')).toContain('Read-only');
      expect(readdirSync(join(outside, 'ab'))).toHaveLength(1);
    });

    test('what is ignored by a rule that commands cannot see stays ignored', async () => {
      const root = repositoryWith(FILES);
      bare(root, 'echo node_modules >> .git/info/exclude');
      writeFiles(root, { 'node_modules/dep/index.js': '' });
      expect(await taskIn(root, { history }).output(`ls node_modules; ${STATUS}`)).toBe('dep\n');
    });

    test('works below the top of a repository, and shows no content from outside the project', async () => {
      const top = repositoryWith({
        'packages/app/a.js': 'one\n',
        'packages/app/.env': 'SECRET',
        'other.js': 'SECRET!',
      });
      const task = taskIn(join(top, 'packages/app'), { history });
      expect(await task.output(`${STATUS}; git ls-files '*.js'; git rev-parse --show-prefix`)).toBe(
        'a.js\npackages/app/\n',
      );
      expect(await task.output(EVERY_OBJECT)).not.toContain('SECRET');
    });

    test('works in a linked worktree, with SHA-256, a submodule and a nested repository', async () => {
      const main = repositoryWith(FILES, '--object-format=sha256');
      const library = repositoryWith({ 'lib.js': '' }, '--object-format=sha256');
      bare(main, `git -c protocol.file.allow=always submodule -q add ${library} lib; ${COMMIT}`);
      const linked = join(scratch(), 'linked');
      bare(main, `git worktree add -q -b side ${linked}; git clone -q ${library} nested`);
      const script = `${STATUS}; git branch --show-current; git log -p > /dev/null; git ls-files lib`;
      expect(await taskIn(main, { history }).output(script)).toBe('?? nested/\nmain\nlib\n');
      expect(await taskIn(linked, { history }).output(script)).toBe('side\nlib\n');
    });

    test('a project that is no repository gets none, until it becomes one', async () => {
      const root = scratch(FILES);
      const task = taskIn(root, { history });
      expect(await task.run('true')).toMatchObject({ binds: [], notes: '' });
      bare(root, 'git init -q -b new');
      expect(await task.output('git branch --show-current; git ls-files -co src')).toBe('new\nsrc/a.js\nsrc/b.js\n');
    });

    test('nor does one that a repository further up ignores', async () => {
      const home = repositoryWith({ '.gitignore': 'app\n', 'app/a.js': '' });
      expect((await taskIn(join(home, 'app'), { history }).run('true')).binds).toEqual([]);
    });
  });

  describe('by default', () => {
    test('lists the files that have been added and not those removed, and no hidden name', async () => {
      const root = repositoryWith(FILES);
      const task = taskIn(root);
      expect(await task.output('git ls-files')).toBe('.gitignore\nsrc/a.js\nsrc/b.js\n');
      bare(root, 'rm src/b.js; mkdir src/b.js dist; touch src/b.js/new.js src/key.pem dist/out.js');
      expect(await task.output('git ls-files')).toBe('.gitignore\nsrc/a.js\nsrc/b.js/new.js\n');
      expect(await task.output(EVERY_OBJECT)).not.toMatch(/\.env|key\.pem|out\.js/);
    });

    test('leaves out a file that is too large, and says so', async () => {
      const root = repositoryWith({ 'a.js': '', 'big.bin': 'x'.repeat(200) });
      const { output, notes } = await taskIn(root, { limits: { fileBytes: 100 } }).run('git ls-files');
      expect(output).toBe('a.js\n');
      expect(notes).toContain('big.bin');
    });
  });

  describe('with history', () => {
    const history = true;

    test('git answers as in the real repository', async () => {
      const root = secretRepository();
      const task = taskIn(root, { history });
      const same = `git log --graph --format='%H %an %s' main topic; git branch -v; git describe; git blame src/a.js
        git log -p -- src/a.js; git show HEAD:src/numbers.txt; git ls-tree -r HEAD; git grep two HEAD; git diff v1 src/a.js`;
      expect(await task.output(same)).toBe(bare(root, same));
      const unscoped = ['log --all -m -p', 'log --stat', 'show v1', 'diff v1', 'log -S two', 'archive HEAD'];
      const quietly = unscoped.map((command) => `git ${command} > /dev/null || echo failed`).join('; ');
      expect(await task.run(`${quietly}; ${STATUS}; git diff HEAD`)).toMatchObject({ output: '', notes: '' });
      expect(await task.output('git diff v1 HEAD -- .env')).toContain('does not show this content');
    });

    test('follows new commits, tags and a switch, in the same store', async () => {
      const root = repositoryWith(FILES);
      const task = taskIn(root, { history });
      const script = `git log --all --format='%H %D'; git branch --show-current; ${STATUS}`;
      await task.run(script);
      const stores = readdirSync(join(task.folder, 'git/stores'));
      const steps = [`git switch -qc a/b; echo SECRET 2 > .env; echo 2 > src/c.js; ${COMMIT}`, 'git tag v2'];
      for (const step of [
        ...steps,
        'git switch -q main',
        'git pack-refs --all',
        'git tag -d v2',
        'git switch -qd a/b',
      ]) {
        bare(root, step);
        expect(await task.output(script), step).toBe(bare(root, script));
        expect(readdirSync(join(task.folder, 'git/stores'))).toEqual(stores);
      }
      expect(await task.output(EVERY_OBJECT)).not.toContain('SECRET');
    });

    test('a file that is moved to a denied path is hidden from then on', async () => {
      const root = repositoryWith({ ...FILES, 'src/b.js': 'PRIVATE\n' });
      const task = taskIn(root, { history });
      expect(await task.output(EVERY_OBJECT)).toContain('PRIVATE');
      bare(root, `git mv src/b.js src/b.pem; ${COMMIT}`);
      expect(await task.output(EVERY_OBJECT)).not.toContain('PRIVATE');
    });

    test('shows content that a readable file has too', async () => {
      const root = repositoryWith({ '.env': 'A=1\n', '.env.example': 'A=1\n', 'secrets/.keep': '' });
      const task = taskIn(root, { history });
      expect(await task.output('git show HEAD:.env.example; git cat-file -s HEAD:secrets/.keep')).toBe('A=1\n0\n');
      writeFiles(root, { '.env.example': 'A=2\n', 'new.js': '' });
      expect(await task.output('git diff | tail -2')).toBe('-A=1\n+A=2\n');
    });

    test('where only some paths are listed, the others are hidden in history too', async () => {
      const root = repositoryWith({ 'src/old.js': 'old', Makefile: 'make', 'docs/a': 'SECRET', 'gone/b': 'SECRET!' });
      bare(root, `touch src/new.js; rm -r gone src/old.js; ${COMMIT}; rm Makefile`);
      const listed = (path) => /^src(\/|$)/.test(path);
      const rules = rulesDenying(undefined, { wholeProject: false, readable: listed, mayHold: listed });
      const task = taskIn(root, { history, rules });
      expect(await task.output(`${STATUS}; git show HEAD~:src/old.js HEAD:Makefile`)).toBe(' D Makefile\noldmake');
      expect(await task.output(EVERY_OBJECT)).not.toContain('SECRET');
    });

    test('a stash outlasts a refused pop, a new commit and new rules', async () => {
      const root = repositoryWith(FILES);
      const task = taskIn(root, { history });
      writeFiles(root, { 'src/a.js': 'my work\n', 'src/new.js': 'new\n' });
      expect((await task.run('git stash -u', { changesFiles })).notes).toContain('git stash pop');
      expect(bare(root, `${STATUS}; git stash list`)).toBe('');
      expect(task.repository.state.stashes).toHaveLength(1);
      expect((await task.run('git stash pop', { refused: true })).status).toBe(0);
      expect(await task.output('git stash list', { fresh: true })).toBe('');
      bare(root, `echo more >> src/b.js; ${COMMIT}`);
      const rules = rulesDenying(/\.env|b\.js/);
      expect((await task.run('git stash pop', { changesFiles, rules })).status).toBe(0);
      expect(readFileSync(join(root, 'src/a.js'), 'utf8')).toBe('my work\n');
      expect(await task.output(`${STATUS}; git stash list`)).toBe(' M src/a.js\n?? src/new.js\n');
      expect(task.repository.state.stashes).toEqual([]);
    });

    test('what is staged lasts until the real HEAD moves, and a commit does not last', async () => {
      const root = repositoryWith(FILES);
      const task = taskIn(root, { history });
      writeFiles(root, { 'src/new.js': 'new\n', 'src/a.js': 'spoiled\n' });
      await task.run('git add src/new.js; git mv src/b.js src/c.js; git restore src/a.js', { changesFiles });
      expect(await task.output(STATUS)).toBe('R  src/b.js -> src/c.js\nA  src/new.js\n');
      bare(root, 'git commit -q --allow-empty -m moved');
      expect(await task.output(STATUS)).toBe(' D src/b.js\n?? src/c.js\n?? src/new.js\n');
      const { notes } = await task.run('git add -A; git -c user.name=a -c user.email=a@example.com commit -m inside');
      expect([notes, await task.output('git log -1 --format=%s')]).toEqual([
        expect.stringContaining('does not last'),
        'moved\n',
      ]);
    });

    test('where nothing can be mounted, a subfolder gets one commit instead, and is told', async () => {
      const root = join(repositoryWith(FILES), 'src');
      const task = taskIn(root, { history, mounts: false });
      const { output, notes, binds } = await task.run(`${STATUS}; git ls-files --full-name`);
      expect(output).toBe('a.js\nb.js\n');
      expect(notes).toContain('subfolder');
      expect(binds.flatMap(({ source, target }) => (source === target ? [] : target))).toEqual([join(root, '.git')]);
    });

    function longRepository() {
      const commitOnDay = `export GIT_COMMITTER_DATE=2090-01-0$day''T12:00:00; head -c 9000 /dev/urandom > src/data; ${COMMIT}`;
      const root = repositoryWith(FILES);
      bare(root, `git tag old; for day in 1 2 3 4 5 6 7; do ${commitOnDay}; done`);
      return root;
    }

    test.each([
      [{ commits: 3 }, 3, 'only the newest 3 commits'],
      [{ bytes: 30_000 }, 2, 'only the newest 2 commits'],
      [{ bytes: 5_000 }, 1, 'has no history'],
    ])('is cut at %j, and says so', async (limits, count, note) => {
      const task = taskIn(longRepository(), { history, limits });
      const { output, notes } = await task.run('git log -p > /dev/null; git rev-list --count --all; git tag');
      expect(output).toBe(`${count}\n`);
      expect(notes).toContain(note);
      expect(await task.output(EVERY_OBJECT)).not.toContain('SECRET');
    });

    test.each([
      ['--depth 2', 2, /^$/],
      ['--sparse', 8, /^$/],
      ['--filter=blob:none', 8, /partial clone/],
      ['--filter=tree:0', 1, /could not be read/],
    ])('a clone made with %s works, and nothing is fetched', async (option, count, note) => {
      const origin = longRepository();
      const root = scratch();
      bare(root, `git -C ${origin} config uploadpack.allowFilter true; git clone -q ${option} file://${origin} .`);
      const before = bare(root, 'find .git/objects');
      const script = `git log -p > /dev/null; git rev-list --count HEAD; ${STATUS}`;
      const { output, notes } = await taskIn(root, { history }).run(script);
      expect(output).toBe(`${count}\n`);
      expect(notes).toMatch(note);
      expect(bare(root, 'find .git/objects')).toBe(before);
    });
  });
});
