import { describe, expect, onTestFinished, test } from 'vitest';
import { changeSetting } from '../../src/approvals/acceptance.ts';
import { answerRequest, openRequests } from '../../src/approvals/requests.ts';
import { endingOf } from '../../src/review/by-person.ts';
import { listDrafts } from '../../src/tasks/drafts.ts';
import { gateFor } from '../../src/tools/index.ts';
import { brief, edit, move, numberedLines, read, snapshot, write } from '../core/support.ts';
import { noSandbox } from '../sandbox/gated.ts';
import { commitAll, git } from '../sandbox/world.ts';
import { writeFiles } from '../support/scratch.ts';
import { gateOn } from './in-process.ts';
import { draftPolicy, submit } from './support.ts';

const TEXT = numberedLines(30);
const EVERYWHERE = { reading: { paths: ['**'] }, writing: { paths: ['**'] } };

/** More agents on the project of `gateOn`, and its person. */
function withTeam(home) {
  const { opened } = home;
  const open = () => openRequests(opened.store);

  function agent(role = 'worker') {
    const gate = gateFor(opened, { role });
    onTestFinished(() => gate.close());
    const call = (tool, args) => gate.call(tool, args, { wait: 60_000 });
    /** Returns once the person is asked, while the call goes on. */
    async function ask(tool, args) {
      const outcome = call(tool, args);
      await expect.poll(() => open().length).toBe(1);
      return { outcome };
    }
    return { gate, call, ask };
  }
  function answer(choice) {
    const [{ serial }] = open();
    answerRequest(opened.store, serial, { choice }, 'inbox');
    return endingOf(opened, serial);
  }
  /** Gives the agent that has taken the task. */
  async function handOff(from, to) {
    const handing = from.call('handoff', { to, goal: 'Tidy up', paths: ['**'] });
    let handed;
    void handing.then((outcome) => (handed = outcome));
    await expect.poll(() => handed ?? open()[0]).toBeDefined();
    if (!handed) await answer('yes');
    const { task_id: id } = await handing;
    const taker = agent(to);
    expect(brief(await taker.call('task_accept', { id }))).toBe('done');
    return { ...taker, id };
  }
  return { ...home, open, agent, answer, handOff };
}

const start = (files, settings) => withTeam(gateOn(files, draftPolicy(settings)));

/** The review as it is shown, answered with `answer`. */
async function shown({ review }, answer = { choice: 'yes' }) {
  let seen;
  const outcome = await review((given) => {
    seen = given;
    return answer;
  });
  return { ...seen, outcome };
}

describe('what a review shows', () => {
  test('a line that reads like the header of a hunk is none, so the chosen hunk is the one that lands', async () => {
    const home = start({ 'src/a': TEXT });
    const first = TEXT.replace('line 2.', 'a patch\r@@ -20,1 +20,1 @@');
    await home.call(...write('src/a', first.replace('line 20.', 'second')));
    const { files } = await shown(home, { choice: 'yes', parts: { 'src/a': ['land', 'drop'] } });
    expect([files[0].hunks, snapshot(home.root, 'src')]).toEqual([2, { 'src/a': `644 ${first}` }]);

    // Nothing was left, so the next piece of work is not compared with this one.
    await home.call(...edit('src/a', 'line 9.', 'next'));
    expect((await shown(home)).sinceLastLook).toBeUndefined();
  });

  test('a file that other programs act on is flagged when it is moved away', async () => {
    const home = start({ '.github/workflows/ci.yml': 'on: push\n' }, EVERYWHERE);
    await home.call(...move('.github/workflows/ci.yml', 'notes.txt'));
    expect((await shown(home)).files).toMatchObject([{ kind: 'moved', flags: [{ en: 'other programs act on it' }] }]);
  });
});

describe('conflicts', () => {
  test.for(['submitted', 'answered'])('when it is %s, they show no file that the role may not read', async (when) => {
    const files = { 'src/open': 'one\n', 'drop/box': 'old word\n' };
    const home = start(files, { writing: { paths: ['src/**', 'drop/**'] } });
    for (const path of Object.keys(files)) expect(brief(await home.call(...write(path)))).toBe('done');
    const save = () => writeFiles(home.root, { 'src/open': 'two\n', 'drop/box': 'later word\n' });
    if (when === 'submitted') save();
    const outcome = await home.review(() => {
      save();
      return { choice: 'yes' };
    });
    expect(brief(outcome)).toBe('failed/conflict');
    expect(outcome.text).toMatch(/drop\/box: Not shown.*src\/open: All that merges/s);
    expect((await home.call(...read('src/open'))).text).toMatch(/<<<.*two/s);
    expect(outcome.text).not.toContain('word');
  });

  test('each is marked, and none is resolved by a write that has not seen it', async () => {
    const paths = [...'abcde'].map((name) => `src/${name}`);
    const all = (content) => Object.fromEntries(paths.map((path) => [path, content]));
    const home = start(all('one\n'));
    for (const path of paths) await home.call(...write(path, 'agent\n'));
    writeFiles(home.root, all('person\n'));
    expect(brief(await home.review())).toBe('failed/conflict');
    for (const path of paths) {
      expect(brief(await home.call(...write(path, 'both\n')))).toBe('failed/stale');
      expect((await home.call(...read(path))).text).toMatch(/agent.*person/s);
      await home.call(...write(path, 'both\n'));
    }
    expect(brief(await home.review())).toBe('done');
  });

  test("a planner has its conflict with the person's files resolved by a worker", async () => {
    const home = start({ 'src/a': 'one\n' });
    const planner = await home.handOff(home.agent('root_planner'), 'sub_planner');
    async function haveWritten(content) {
      const worker = await home.handOff(planner, 'worker');
      await worker.call(...read('src/a'));
      await worker.call(...write('src/a', content));
      await worker.call('task_report', { summary: 'Done' });
      expect(brief(await planner.call('task_review', { id: worker.id, accept: true }))).toBe('done');
    }
    await haveWritten('agent\n');
    writeFiles(home.root, { 'src/a': 'person\n' });
    expect(brief(await planner.call('task_report', { summary: 'Done' }))).toBe('failed/conflict');
    await haveWritten('person and agent\n');
    const { outcome } = await planner.ask('task_report', { summary: 'Both' });
    await home.answer('yes');
    expect([brief(await outcome), snapshot(home.root, 'src')]).toEqual(['done', { 'src/a': '644 person and agent\n' }]);
  });
});

test('a report leaves an open review alone, and a no after its server has gone lets the next agent revise', async () => {
  const home = start({ 'src/a': 'one\n' });
  const worker = await home.handOff(home.agent('root_planner'), 'worker');
  await worker.call(...write('src/a'));
  await worker.ask(...submit());
  const [{ serial }] = home.open();
  expect((await worker.call('task_report', { summary: 'Done' })).text).toContain('inbox');
  expect(home.open()).toMatchObject([{ serial }]);

  await worker.gate.close();
  await home.answer('no');
  const next = home.agent();
  expect(brief(await next.call('task_accept', { id: worker.id }))).toBe('done');
  expect(brief(await next.call(...edit('src/a', 'new', 'revised')))).toBe('done');
});

test('after a no, a draft can be offered for a branch; its landing tells only the agent how to go on', async () => {
  const home = start({ 'src/a': 'one\n' }, { tools: [{ name: 'git', allowed_operations: ['commit', 'branch'] }] });
  commitAll(home.root);
  git(home.root, 'config', 'user.name', 'Person');
  git(home.root, 'config', 'user.email', 'person@example.com');
  const worker = home.agent();
  await worker.call(...write('src/a'));
  for (const where of [{}, { message: 'Tidy up', branch: 'first' }]) {
    const { outcome } = await worker.ask(...submit(where));
    await home.answer('no');
    expect(brief(await outcome)).toBe('declined');
  }
  expect(brief(await worker.call(...submit({ message: 'Tidy up', branch: 'other' })))).toBe(
    'declined/already_declined',
  );

  await worker.call(...write('src/a', 'revised\n'));
  const { outcome } = await worker.ask(...submit({ message: 'Tidy up', branch: 'tidy' }));
  const { text } = await home.answer('yes');
  expect(text.en).toContain('only on tidy');
  expect(text.en).not.toMatch(/person|pr_create/);
  expect((await outcome).text).toContain('You are on tidy');
});

test('an agent is told once that the mode has changed under its draft', async () => {
  const home = start({ 'src/a': 'one\n' });
  await home.call(...write('src/a'));
  await changeSetting(home.opened, 'mode', 'standard');
  expect((await home.call(...read('src/a'))).text).toMatch(/no longer draft.*one/s);
  expect((await home.call(...read('src/a'))).text).not.toContain('draft');
});

describe.skipIf(noSandbox())('build output', () => {
  function building() {
    const shell = { name: 'shell_exec', allowed_commands: ['*'], output_paths: ['dist/**'] };
    const home = start({ '.gitignore': 'dist\n', 'src/a': 'one\n' }, { ...EVERYWHERE, tools: [shell] });
    commitAll(home.root);
    const build = async ({ call }) => {
      const command = 'mkdir -p dist; for name in a b c; do echo built > dist/$name; done';
      const outcome = await call('shell_exec', { command, purpose: 'Build' });
      expect(outcome).toMatchObject({ status: 'done', exit_code: 0 });
      return outcome;
    };
    return { ...home, build };
  }

  test("an edit of it is shown against the person's file, and lands without the rest", async () => {
    const home = building();
    writeFiles(home.root, { 'dist/a': 'older\n' });
    await home.build(home);
    for (const call of [edit('dist/a', 'built', 'mended'), edit('dist/b', 'built', 'mended')]) await home.call(...call);
    const { files, outcome } = await shown(home);
    expect([brief(outcome), files.map(({ kind }) => kind)]).toEqual(['done', ['modified', 'added']]);
    expect(snapshot(home.root, 'dist')).toEqual({
      'dist/a': '644 mended\n',
      'dist/b': '644 mended\n',
    });
  });

  test('by itself it is not reported for review, listed or resumed', async () => {
    const home = building();
    const worker = await home.handOff(home.agent('root_planner'), 'worker');
    expect((await home.build(worker)).text).toContain('not for the person: dist');
    expect(brief(await worker.call('task_report', { summary: 'The tests pass' }))).toBe('done');
    const earlier = home.agent();
    await home.build(earlier);
    for (const { gate } of [worker, earlier]) await gate.close();
    expect([home.open(), listDrafts(home.opened.store)]).toEqual([[], []]);
    expect(brief(await home.call(...read('dist/a')))).toBe('failed/not_found');
  });
});
