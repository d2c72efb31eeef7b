import { chmodSync, mkdirSync, renameSync, rmSync, symlinkSync } from 'node:fs';
import { expect, test } from 'vitest';
import { choose, project } from '../support/project.ts';
import { scratch } from '../support/scratch.ts';
import { batch, brief, edit, move, personAt, policyWith, remove, snapshot, write } from './support.ts';

const trusted = policyWith({ mode: 'trusted' });
const refusal = (reason) => ({ status: 1, stderr: expect.stringMatching(reason) });

test('undo restores bytes, modes, links and folders: the last change, a given one, or a task’s', async () => {
  const files = { 'src/a.js': 'one\r\n', 'src/bin/run': Buffer.from([0, 255, 7]), 'src/b.js': 'b\n', 'src/empty': '' };
  const home = await project({ policy: trusted, files });
  chmodSync(home.path('src/bin/run'), 0o750);
  mkdirSync(home.path('src/bin/private'), 0o700);
  symlinkSync('../a.js', home.path('src/bin/link'));
  const agent = await home.connect();
  const start = snapshot(home.root);
  const first = await agent.call(...edit('src/a.js', 'one', 'two'));
  const second = await agent.call(...write('src/new/deep/c.js'));
  await agent.call(...batch(remove('src/bin'), write('src/bin', 'now a file\n'), remove('src/empty')));
  await agent.call(...edit('src/a.js', 'two', 'three'));
  const beforeLast = snapshot(home.root);
  await agent.call(...move('src/b.js', 'src/lib/b.js'));

  expect(await home.run(['undo'])).toMatchObject(refusal(/--yes/));
  await home.cli('undo', '--yes');
  expect(snapshot(home.root)).toEqual(beforeLast);
  expect(await home.run(['undo', first.id, '--yes'])).toMatchObject(refusal(/src\/a\.js has been changed since/));
  await home.cli('undo', second.id, '--yes');
  expect(home.exists('src/new')).toBe(false);
  await home.cli('undo', '--task', personAt(home).log(first.id)[0].task, '--yes');
  expect(snapshot(home.root)).toEqual(start);
  expect(await home.run(['undo', '--yes'])).toMatchObject(refusal(/nothing to undo/));
});

test('undo leaves alone what the person has made or changed since', async () => {
  const outside = scratch();
  const home = await project({
    policy: trusted,
    files: { 'src/a.js': 'a\n', 'src/gone.js': 'old\n', 'src/d/x': 'x\n' },
  });
  const agent = await home.connect();
  const undoing = async (call, meanwhile) => {
    const { id } = await agent.call(...call);
    meanwhile();
    const before = snapshot(home.root);
    const result = await home.run(['undo', id, '--yes']);
    if (result.status !== 0) expect(snapshot(home.root)).toEqual(before);
    return result.status;
  };
  expect(await undoing(batch(write('src/a.js'), write('src/b.js')), () => home.write({ 'src/a.js': 'mine\n' }))).toBe(
    1,
  );
  expect(await undoing(remove('src/gone.js'), () => home.write({ 'src/gone.js': 'mine\n' }))).toBe(1);
  const swapForLink = () => {
    renameSync(home.path('src/d'), home.path('src/was'));
    symlinkSync(outside, home.path('src/d'));
  };
  expect(await undoing(remove('src/d/x'), swapForLink)).toBe(1);
  expect(snapshot(outside)).toEqual({});
  rmSync(home.path('src/d'));

  expect(await undoing(write('src/new/theirs.js'), () => home.write({ 'src/new/mine.js': 'mine\n' }))).toBe(0);
  expect(Object.keys(snapshot(home.path('src/new')))).toEqual(['mine.js']);
});

test('a file that was undone is asked about again, even under a grant', async () => {
  const home = await project({ policy: policyWith() });
  const agent = await home.connect({ elicit: () => choose('grant') });
  await agent.call(...write('src/a.js'));
  await home.cli('undo', '--yes');
  expect(brief(await agent.call(...write('src/b.js')))).toBe('done');
  expect(agent.questions).toHaveLength(1);
  expect(brief(await agent.call(...write('src/a.js')))).toBe('done');
  expect(agent.questions[1].message).toContain('undid something else for src/a.js');
});

test('a file whose place is now a folder with the person’s work in it can be left out', async () => {
  const home = await project({ policy: trusted, files: { 'src/a': 'old\n' } });
  await (await home.connect()).call(...batch(remove('src/a'), write('src/a/x'), write('src/b')));
  home.write({ 'src/a/mine': 'mine\n' });
  expect(await home.run(['undo', '--yes'])).toMatchObject(refusal(/src\/a has been changed since/));
  await home.cli('undo', '--yes', '--skip-changed');
  expect(Object.entries(snapshot(home.path('src'))).sort()).toEqual([
    ['a', expect.any(String)],
    [expect.stringMatching(/^a\.duckgate-.*\.saved$/), expect.stringContaining('old\n')],
    ['a/mine', expect.stringContaining('mine\n')],
  ]);
});

test.each(['en', 'ja'])('the undo that a message suggests works as printed, in %s', async (language) => {
  const home = await project({ policy: { ...trusted, language }, files: { 'src/kept': '' } });
  const [agent, other] = [await home.connect(), await home.connect()];
  const suggested = (message) => [.../`duckgate (undo[^`]*)`/.exec(message)[1].split(' '), '--yes'];
  const left = () => Object.keys(snapshot(home.path('src'))).sort();
  const first = await agent.call(...write('src/a'));
  const second = await agent.call(...batch(write('src/b'), write('src/mine')));
  await agent.call(...write('src/c'));
  await agent.call(...batch(write('src/d'), write('src/ours')));
  await other.call(...write('src/last'));
  home.write({ 'src/mine': 'mine\n', 'src/ours': 'mine\n' });

  await home.cli(...suggested(first.text));
  await home.cli(...suggested((await home.run(suggested(second.text))).stderr));
  expect(left()).toEqual(['c', 'd', 'kept', 'last', 'mine', 'ours']);
  const { task } = (await home.jsonLines('log')).find(({ id }) => id === first.id);
  await home.cli(...suggested((await home.run(['undo', '--task', task, '--yes'])).stderr));
  expect(left()).toEqual(['kept', 'last', 'mine', 'ours']);
});
