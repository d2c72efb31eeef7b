import { execFileSync } from 'node:child_process';
import { chmodSync, mkdirSync, readdirSync, renameSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as pause } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { scratch, writeFiles } from '../support/scratch.ts';
import { directSandbox } from './direct.ts';
import { noSandbox, project } from './gated.ts';
import { bubblewraps } from './old-bubblewrap.ts';
import { snapshot } from './world.ts';

const FILES = {
  '.gitignore': 'node_modules\ndist\n*.log\n',
  '.env': 'SECRET',
  'src/a.txt': 'a\n',
  'src/b.txt': 'b\n',
  'src/deep/c.txt': 'c\n',
  'node_modules/dep/index.js': 'one\n',
  'node_modules/dep/other.js': 'other\n',
};
// The job runs each script that appears in its HOME, and leaves the output there.
const SERVE =
  'while :; do [ -e ~/ask ] && { mv ~/ask ~/doing; bash ~/doing > ~/out 2>&1; mv ~/out ~/answer; }; sleep 0.01; done';

describe.skipIf(noSandbox()).each(bubblewraps())('the working copy under a job, on bubblewrap %s', (bubblewrap) => {
  async function startJob() {
    const root = project(FILES, '');
    const sandbox = directSandbox(root, 'copy', bubblewrap);
    const job = sandbox.start(SERVE, { background: true });
    await job.started;
    const [owner] = readdirSync(join(sandbox.state, 'copies'));
    const home = join(sandbox.state, 'copies', owner, 'task/home');
    const inJob = async (script) => {
      rmSync(join(home, 'answer'), { force: true });
      writeFileSync(join(home, 'asking'), script);
      renameSync(join(home, 'asking'), join(home, 'ask'));
      await expect.poll(() => readdirSync(home), { interval: 10 }).toContain('answer');
      return execFileSync('cat', [join(home, 'answer')], { encoding: 'utf8' });
    };
    const sees = (script, output) => expect.poll(() => inJob(script)).toBe(output);
    return { ...sandbox, root, job, inJob, sees, write: (files) => writeFiles(root, files) };
  }

  test("follows every kind of change, and none of them counts as the job's", async () => {
    const { root, job, sees, write, written } = await startJob();
    write({ 'src/a.txt': 'saved\n', 'src/.b.tmp': 'renamed\n', 'src/new/er/d.txt': 'd\n' });
    renameSync(join(root, 'src/.b.tmp'), join(root, 'src/b.txt'));
    await sees('cat src/a.txt src/b.txt src/new/er/d.txt', 'saved\nrenamed\nd\n');

    rmSync(join(root, 'src/a.txt'));
    rmSync(join(root, 'src/deep'), { recursive: true });
    write({ 'src/deep': 'now a file\n', 'src/a.txt/e.txt': 'e\n' });
    renameSync(join(root, 'src/new'), join(root, 'src/moved'));
    symlinkSync('b.txt', join(root, 'src/link'));
    chmodSync(join(root, 'src/b.txt'), 0o755);
    const listing = "find src -mindepth 1 -printf '%p %y %m\\n' | sort";
    await sees(listing, execFileSync('bash', ['-c', listing], { cwd: root, encoding: 'utf8' }));
    write({ 'src/moved/er/d.txt': 'again\n' });
    await sees('cat src/moved/er/d.txt', 'again\n');

    expect((await job.stop()).exitCode).toBe(137);
    expect(await written()).toEqual({ changes: {}, ignored: [] });
  });

  test('never holds a denied or ignored file, however late it comes', async () => {
    const { root, state, sees, inJob, write } = await startJob();
    write({
      '.env.local': 'SECRET',
      'src/new/.env': 'SECRET',
      'src/new/a.log': 'SECRET',
      'src/new/seen.txt': 'seen\n',
    });
    renameSync(join(root, 'src/a.txt'), join(root, 'src/.env.a'));
    write({ 'src/.env.a': 'SECRET' });
    symlinkSync('../.env', join(root, 'src/link'));
    await sees('cat src/new/seen.txt; readlink src/link; ls src/a.txt 2>/dev/null', 'seen\n../.env\n');
    expect(await inJob('grep -Rs SECRET .')).toBe('');
    expect(JSON.stringify(snapshot(state, (path) => /work-|home/.test(path)))).not.toContain('SECRET');

    write({ '.gitignore': 'node_modules\nseen.txt\n*.log\n' });
    await sees('ls src/new/seen.txt 2>/dev/null', '');
  });

  test('follows dependency folders, which the job may write', async () => {
    const { root, sees, inJob, write, written } = await startJob();
    expect(await inJob('cat node_modules/dep/index.js; test -e node_modules/added || echo none')).toBe('one\nnone\n');

    rmSync(join(root, 'node_modules/dep/index.js'));
    write({ 'node_modules/dep/index.js': 'two\n', 'node_modules/added/index.js': 'added\n' });
    await sees('cat node_modules/{dep,added}/index.js', 'two\nadded\n');
    expect(await inJob('cd node_modules; mkdir .vite kept; echo x | tee .vite/x > kept/x')).toBe('');
    expect(await written()).toEqual({ changes: {}, ignored: ['node_modules'] });
  });

  test('follows a dependency folder that is installed afresh', async () => {
    const { root, sees, write, written } = await startJob();
    await sees('ls node_modules', 'dep\n');
    rmSync(join(root, 'node_modules'), { recursive: true });
    write({ 'node_modules/fresh/index.js': 'fresh\n' });
    await sees('ls node_modules; cat node_modules/fresh/index.js', 'fresh\nfresh\n');
    expect(await written()).toEqual({ changes: {}, ignored: [] });
  });

  test("the job's own changes come out, on top of the saves before them", async () => {
    const { sees, inJob, write, written } = await startJob();
    write({ 'src/a.txt': 'saved\n' });
    await sees('cat src/a.txt', 'saved\n');
    await inJob('echo job >> src/a.txt; echo made > src/made.txt; rm src/deep/c.txt');
    write({ 'src/b.txt': 'later\n', 'src/deep/mine.txt': 'mine\n' });
    expect((await written()).changes).toEqual({
      'src/a.txt': 'saved\njob\n',
      'src/made.txt': 'made\n',
      'src/deep/c.txt': null,
    });
  });

  test('a file that the job has changed is left alone when the person saves it', async () => {
    const { sees, inJob, write } = await startJob();
    await inJob('echo job > src/a.txt; rm src/b.txt; mkdir dist; echo job > dist/a.js');
    write({ 'src/a.txt': 'mine\n', 'src/b.txt': 'mine\n', 'dist/a.js': 'mine\n', 'src/last.txt': 'last\n' });
    await sees('cat src/*.txt dist/a.js', 'job\nlast\njob\n');
  });

  test('a link that the job leaves, or keeps swapping in, leads no write and no removal outside', async () => {
    const { root, sees, inJob, write } = await startJob();
    const outside = scratch({ 'c.txt': 'outside', 'b.txt': 'outside' });
    const before = snapshot(outside);
    await inJob(`ln -sf ${outside}/b.txt src/b.txt; ln -s ${outside} src/out; cd src
      perl -e 'while (1) { rename "deep", "x"; rename "out", "deep"; rename "deep", "out"; rename "x", "deep" }' &>/dev/null &`);
    for (let round = 0; round < 40; round++) {
      write({ 'src/a.txt': `${round}\n`, 'src/b.txt': `${round}\n`, [`src/deep/${round}.txt`]: 'new' });
      mkdirSync(join(root, `src/deep/folder${round}`));
      if (round % 2) write({ 'src/deep/c.txt': 'new' });
      else rmSync(join(root, 'src/deep/c.txt'));
      await pause(15);
    }
    await sees('cat src/a.txt', '39\n');
    expect(snapshot(outside)).toEqual(before);
  });

  test('other commands run beside it, on the same files and /tmp', async () => {
    const { run, sees } = await startJob();
    await run('echo other > src/a.txt; echo shared > /tmp/note');
    await sees('cat src/a.txt /tmp/note', 'other\nshared\n');
  });
});
