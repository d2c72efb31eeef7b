import { expect, test } from 'vitest';
import { brief, edit, isAlive, numberedLines, personAt, read, snapshot, write } from '../core/support.ts';
import { choose } from '../support/project.ts';
import { draftProject, reviewed } from './support.ts';

const TEXT = numberedLines(20);

test('two workers under one planner change the same file in their own drafts, and both land on one review', async () => {
  const home = await draftProject({ 'src/a.js': TEXT }, { require_handoff: true });
  const person = personAt(home);
  const before = snapshot(home.root);
  const [root, planner, ...workers] = await Promise.all(
    ['root_planner', 'sub_planner', 'worker', 'worker', 'worker'].map((role) =>
      home.connect({ args: ['--role', role] }),
    ),
  );
  async function answering(call) {
    let outcome;
    const ending = call.then((ended) => (outcome = ended));
    await expect.poll(() => outcome ?? person.open()[0]).toBeDefined();
    if (!outcome) await person.answer('yes');
    return ending;
  }
  const handOff = async (from, to) =>
    (await answering(from.finish('handoff', { to, goal: 'Rename', paths: ['src/**'] }))).task_id;
  const plan = await handOff(root, 'sub_planner');
  await planner.call('task_accept', { id: plan });

  const tasks = [];
  for (const [index, line] of ['line 2.', 'line 19.', 'line 2.'].entries()) {
    tasks.push(await handOff(planner, 'worker'));
    await workers[index].call('task_accept', { id: tasks[index] });
    expect((await workers[index].call(...read('src/a.js'))).text).not.toContain('worker');
    expect(brief(await workers[index].call(...edit('src/a.js', line, `worker ${index}`)))).toBe('done');
    expect(brief(await workers[index].call('submit', { summary: 'Done' }))).toBe('failed/task_state');
    expect((await workers[index].finish('task_report', { summary: 'Done' })).text).toContain('src/a.js');
  }
  const accept = (id) => planner.call('task_review', { id, accept: true });
  expect([await accept(tasks[0]), await accept(tasks[1]), await accept(tasks[2])].map(brief)).toEqual([
    'done',
    'done',
    'failed/conflict',
  ]);
  expect((await planner.call(...read('src/a.js'))).text).toMatch(/worker 0.*worker 1/s);

  await planner.call('task_review', { id: tasks[2], accept: false, comment: 'Keep both' });
  const merged = TEXT.replace('line 2.', 'worker 0, worker 2').replace('line 19.', 'worker 1');
  expect((await workers[2].call(...read('src/a.js'))).text).toMatch(/<<<<<<<.*worker 2.*worker 0.*>>>>>>>.*worker 1/s);
  expect(brief(await workers[2].call(...write('src/a.js', merged)))).toBe('done');
  await workers[2].finish('task_report', { summary: 'Both' });
  expect(brief(await accept(tasks[2]))).toBe('done');
  expect(snapshot(home.root)).toEqual(before);

  const reporting = planner.finish('task_report', { summary: 'Renamed' });
  expect((await person.next()).question.review.files).toMatchObject([{ path: 'src/a.js', hunks: 2 }]);
  await home.cli('approve', (await person.next()).id);
  expect(await reporting).toMatchObject({ status: 'done' });
  expect(home.read('src/a.js')).toBe(merged);
});

test('a new server resumes the draft with its budget spent, and a review outlives its server', async () => {
  const home = await draftProject({}, { writing: { max_files: 2 } });
  const person = personAt(home);
  const first = await home.connect();
  await first.call(...write('src/a.js'));
  await first.client.close();

  const second = await home.connect();
  expect(await second.call(...write('src/b.js'))).toMatchObject({
    status: 'done',
    text: expect.stringMatching(/1 changed file/),
  });
  expect(brief(await second.call(...write('src/c.js')))).toBe('denied/budget_exceeded');
  await second.call('submit', { summary: 'Two files' });
  const { id } = await person.next();
  await second.client.close();

  const third = await home.connect();
  expect(await third.call(...read('src/a.js'))).toMatchObject({
    code: 'not_found',
    text: expect.stringContaining('review'),
  });
  await home.cli('approve', id);
  expect(Object.keys(snapshot(home.root, 'src'))).toEqual(['src/a.js', 'src/b.js']);
});

test('a no keeps the draft and declines it unasked; a change withdraws a review, and the next shows what changed', async () => {
  const home = await draftProject({ 'src/a.js': TEXT });
  const person = personAt(home);
  const agent = await home.connect();
  await agent.call(...edit('src/a.js', 'line 2.', 'first'));
  expect(await reviewed(home, agent, { answer: ['deny', '-m', 'Needs a test'] })).toMatchObject({
    status: 'declined',
    text: expect.stringContaining('Needs a test'),
  });
  expect(brief(await agent.finish('submit', { summary: 'Again' }))).toBe('declined/already_declined');

  await agent.call(...write('src/a.test.js'));
  const waiting = await agent.call('submit', { summary: 'With a test' });
  const { id, question } = await person.next();
  expect(question.review.sinceLastLook.map(({ title }) => title)).toEqual(['src/a.test.js']);
  await agent.call(...write('src/unseen.js'));
  expect((await home.run(['approve', id])).status).not.toBe(0);
  expect(brief(await agent.finish('wait', { id: waiting.id }))).toBe('failed/stale');
  expect(snapshot(home.root, 'src')).toEqual({ 'src/a.js': `644 ${TEXT}` });
});

test('a yes is decided again: what the policy has stopped allowing does not land', async () => {
  const home = await draftProject();
  const agent = await home.connect();
  await agent.call(...write('src/a.js'));
  await agent.call(...write('src/closed/b.js'));
  const { id } = await agent.call('submit', { summary: 'Two files' });
  await home.request();
  home.write({ 'duckgate.yaml': `${home.read('duckgate.yaml')}deny_paths: ['src/closed/**']\n` });
  await home.run(['approve', id]);
  expect((await agent.finish('wait', { id })).status).toBe('denied');
  expect(home.exists('src')).toBe(false);
});

test('a review that only a client could answer goes with that client, and the next agent has the draft', async () => {
  const home = await draftProject({}, { approval: { channels: ['client'] } });
  const person = personAt(home);
  const first = await home.connect({ elicit: () => new Promise(() => {}) });
  await first.call(...write('src/a.js'));
  first.call('submit', { summary: 'One file' }).catch(() => {});
  await person.next();
  process.kill(first.transport.pid, 'SIGKILL');
  await expect.poll(() => isAlive(first.transport.pid ?? 2 ** 30)).toBe(false);

  const second = await home.connect({ elicit: () => choose('yes') });
  expect(await second.finish('submit', { summary: 'One file' })).toMatchObject({ status: 'done' });
  expect(home.exists('src/a.js')).toBe(true);
});
