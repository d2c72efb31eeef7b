import { execFileSync } from 'node:child_process';
import { chmodSync, mkdirSync, readdirSync, renameSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as pause } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { scratch, writeFiles } from '../support/scratch.ts';
import { changesOf, directSandbox } from './direct.ts';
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
const RUNS = [
  ...bubblewraps().map((bubblewrap) => ({ backend: 'overlay', bubblewrap })),
  { backend: 'copy', bubblewrap: 'installed' },
];

describe.skipIf(noSandbox()).each(RUNS)(
  "a job's mirror on $backend, bubblewrap $bubblewrap",
  ({ backend, bubblewrap }) => {
    async function startJob() {
      const root = project(FILES, '');
      const sandbox = directSandbox(root, backend, bubblewrap);
      const job = sandbox.start(SERVE, { background: true });
      await job.started;
      const [owner] = readdirSync(join(sandbox.state, 'sandbox'));
      const home = join(sandbox.state, 'sandbox', owner, 'task/home');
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
      const { root, job, sees, write } = await startJob();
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

      const finished = await job.stop();
      expect([finished.exitCode, changesOf(finished), finished.effects().dropped]).toEqual([137, {}, []]);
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
      const { root, state, job, sees, inJob, write } = await startJob();
      expect(await inJob('cat node_modules/dep/index.js; test -e node_modules/added || echo none')).toBe('one\nnone\n');
      const copies = Object.keys(snapshot(state, (path) => /work-/.test(path))).filter((path) =>
        path.endsWith('dep/index.js'),
      );
      expect(copies).toHaveLength(backend === 'overlay' ? 0 : 1);

      rmSync(join(root, 'node_modules/dep/index.js'));
      write({ 'node_modules/dep/index.js': 'two\n', 'node_modules/added/index.js': 'added\n' });
      await sees('cat node_modules/{dep,added}/index.js', 'two\nadded\n');
      expect(await inJob('cd node_modules; mkdir .vite kept; echo x | tee .vite/x > kept/x')).toBe('');
      const { changes, outputs, dropped } = (await job.stop()).effects();
      expect([changes, outputs.paths, dropped.length]).toEqual([[], ['node_modules/kept/x'], 1]);
    });

    test('follows a dependency folder that is installed afresh', async () => {
      const { root, job, sees, write } = await startJob();
      await sees('ls node_modules', 'dep\n');
      rmSync(join(root, 'node_modules'), { recursive: true });
      write({ 'node_modules/fresh/index.js': 'fresh\n' });
      await sees('ls node_modules; cat node_modules/fresh/index.js', 'fresh\nfresh\n');
      expect((await job.stop()).effects().dropped).toEqual([]);
    });

    test("the job's own changes come out, on top of the saves before them", async () => {
      const { job, sees, inJob, write } = await startJob();
      write({ 'src/a.txt': 'saved\n' });
      await sees('cat src/a.txt', 'saved\n');
      await inJob('echo job >> src/a.txt; echo made > src/made.txt; rm src/deep/c.txt');
      write({ 'src/b.txt': 'later\n', 'src/deep/mine.txt': 'mine\n' });
      expect(changesOf(await job.stop())).toEqual({
        'src/a.txt': 'saved\njob\n',
        'src/made.txt': 'made\n',
        'src/deep/c.txt': null,
      });
    });

    test.for([
      ['changes', 'echo job > src/a.txt', 'src/a.txt'],
      ['removes', 'rm src/a.txt', 'src/a.txt'],
      ['makes', 'echo job > src/n.txt', 'src/n.txt'],
      ['removes the folder of', 'rm -r src/deep', 'src/deep/n.txt'],
    ])('it is stale if the job %s a file that the person then saves', async ([, script, path]) => {
      const { job, inJob, write } = await startJob();
      await inJob(script);
      write({ [path]: 'mine\n' });
      expect((await job.stop()).effects).toThrow(`${path} changed after`);
    });

    test('output that both built does not make the rest stale', async () => {
      const { job, inJob, write } = await startJob();
      await inJob('mkdir dist; echo job > dist/a.js; echo job > src/a.txt');
      write({ 'dist/a.js': 'mine\n' });
      expect(changesOf(await job.stop())).toEqual({ 'src/a.txt': 'job\n' });
    });

    test('a link that the job leaves, or keeps swapping in, leads no write and no removal outside', async () => {
      const { root, sees, inJob, write } = await startJob();
      const outside = scratch({ 'c.txt': 'outside', 'b.txt': 'outside' });
      const before = snapshot(outside);
      await inJob(`ln -sf ${outside}/b.txt src/b.txt; ln -s ${outside} src/out; cd src
      perl -e 'while (1) { rename "deep", "x"; rename "out", "deep"; rename "deep", "out"; rename "x", "deep" }' &>/dev/null &`);
      for (let round = 0; round < 40; round++) {
        write({ 'src/b.txt': `${round}\n`, [`src/deep/${round}.txt`]: 'new' });
        mkdirSync(join(root, `src/deep/folder${round}`));
        if (round % 2) write({ 'src/deep/c.txt': 'new' });
        else rmSync(join(root, 'src/deep/c.txt'));
        await pause(15);
      }
      await sees('cat src/b.txt', '39\n');
      expect(snapshot(outside)).toEqual(before);
    });

    test('other commands run beside it, and share its /tmp but not its files', async () => {
      const { run, job, sees } = await startJob();
      expect(changesOf(await run('echo other > src/a.txt; echo shared > /tmp/note'))).toEqual({
        'src/a.txt': 'other\n',
      });
      await sees('cat src/a.txt /tmp/note', 'a\nshared\n');
      expect(changesOf(await job.stop())).toEqual({});
    });
  },
);
