import { describe, expect, test } from 'vitest';
import { missing } from '../support/programs.ts';
import { choose, project } from '../support/project.ts';

const READING = ['fs_list', 'fs_read', 'fs_search'];
const files = {
  'src/sum.js': 'exports.sum = (a, b) => a - b;\n',
  'src/other/keep.js': '// keep\n',
  'tests/sum.js': "require('node:assert').equal(require('../src/sum.js').sum(2, 3), 5);\n",
};
const policyWith = (more = {}, budget = {}) => ({
  allowed_tools: [
    { name: 'fs_read', paths: ['src/**', 'tests/**'] },
    { name: 'fs_write', paths: ['src/**', 'tests/**'], ...budget },
    { name: 'shell_exec', allowed_commands: ['node tests/sum.js', 'node --version'] },
  ],
  ...more,
});
const as = (home, role, elicit?) => home.connect({ args: ['--role', role], elicit });
const write = (agent, path, content = 'x\n') => agent.finish('fs_write', { path, content, purpose: 'Work on it' });
const questionsAsked = async (home) => (await home.jsonLines('log', '--status', 'asked')).length;

test('G3 G4 G5 each role is shown only its own tools, and cannot call another by name', async () => {
  const roles = { reviewer: { allowed_tools: [{ name: 'fs_read', paths: ['tests/**'] }] } };
  const home = await project({ policy: policyWith({ roles, mode: 'trusted' }), files });
  const [root, sub, worker, reviewer, stranger] = await Promise.all(
    ['root_planner', 'sub_planner', 'worker', 'reviewer', 'stranger'].map((role) => as(home, role)),
  );

  expect((await root.tools()).sort()).toEqual(['handoff', 'task_review', 'task_status', 'wait']);
  expect((await sub.tools()).sort()).toEqual([
    ...READING,
    'handoff',
    'task_accept',
    'task_report',
    'task_review',
    'task_status',
    'wait',
  ]);
  expect(await worker.tools()).toEqual(expect.arrayContaining([...READING, 'fs_write', 'shell_exec']));
  expect(await worker.tools()).not.toContain('git');

  const read = { path: 'src/sum.js' };
  expect(await root.call('fs_read', read)).toMatchObject({ status: 'denied', code: 'not_allowed' });
  expect((await sub.call('fs_read', read)).status).toBe('done');
  expect((await write(sub, 'src/a.js')).status).toBe('denied');
  expect((await sub.call('shell_exec', { command: 'node --version', purpose: 'Look' })).status).toBe('denied');
  expect((await worker.call('task_review', { id: 'x', accept: true })).status).toBe('denied');
  expect((await reviewer.call('fs_read', read)).status).toBe('denied');
  expect((await reviewer.call('fs_read', { path: 'tests/sum.js' })).status).toBe('done');
  expect(await stranger.call('fs_read', read)).toMatchObject({ status: 'denied', code: 'unknown_role' });
  expect(home.exists('src/a.js')).toBe(false);
});

describe.skipIf(missing('bwrap', 'sudo apt-get install bubblewrap'))('with a sandbox', () => {
  test('G3 G6 work passes down three servers on one answer, is sent back once, and is accepted', async () => {
    const home = await project({ policy: policyWith({ require_handoff: true }), files });
    const [root, sub, worker] = await Promise.all(
      ['root_planner', 'sub_planner', 'worker'].map((role) => as(home, role)),
    );
    const acceptance = ['node tests/sum.js'];
    expect(await write(worker, 'src/sum.js')).toMatchObject({ status: 'denied', code: 'no_task' });

    const planned = root.finish('handoff', { to: 'sub_planner', goal: 'Make sum add', paths: ['src/**'], acceptance });
    const request = await home.request();
    expect(request).toMatchObject({ tool: 'handoff', role: 'root_planner', purpose: 'Make sum add' });
    await home.cli('approve', request.id, '--grant');
    const { task_id: plan } = await planned;

    expect((await worker.call('task_accept', { id: plan })).status).toBe('denied');
    expect((await sub.call('task_status')).text).toContain(plan);
    expect((await sub.call('task_accept', { id: plan })).text).toContain('Make sum add');
    const split = { to: 'worker', goal: 'Mend the sign', paths: ['src/sum.js', 'tests/**'], acceptance };
    const { task_id: job } = await sub.call('handoff', split);

    expect((await worker.call('task_accept', { id: job })).status).toBe('done');
    expect(await (await as(home, 'worker')).call('task_accept', { id: job })).toMatchObject({ code: 'task_state' });
    expect(await write(worker, 'src/other/keep.js')).toMatchObject({ status: 'denied', code: 'outside_task' });
    expect(await write(worker, 'tests/sum.js')).toMatchObject({ status: 'denied', code: 'outside_task' });
    expect((await write(worker, 'src/sum.js', 'exports.sum = (a, b) => a * b;\n')).status).toBe('done');
    await worker.finish('task_report', { summary: 'All tests pass' });
    expect(await write(worker, 'src/sum.js')).toMatchObject({ status: 'denied', code: 'task_ended' });

    expect((await home.json('task', 'show', job)).report).toEqual({
      claimed: 'All tests pass',
      files: [{ path: 'src/sum.js', added: 1, removed: 1 }],
      acceptance: [{ command: 'node tests/sum.js', status: 'done', exit_code: 1 }],
    });
    expect((await sub.call('task_status', { id: job })).text).toContain('node tests/sum.js → exit 1');
    expect((await root.call('task_review', { id: job, accept: true })).status).toBe('denied');
    await sub.call('task_review', { id: job, accept: false, comment: 'It multiplies' });

    expect((await worker.call('task_status')).text).toContain('It multiplies');
    await write(worker, 'src/sum.js', 'exports.sum = (a, b) => a + b;\n');
    expect((await worker.finish('shell_exec', { command: acceptance[0], purpose: 'Test it' })).exit_code).toBe(0);
    await worker.finish('task_report', { summary: 'It adds now' });
    await sub.call('task_review', { id: job, accept: true });
    await sub.finish('task_report', { summary: 'Done' });
    expect((await root.call('task_status', { id: plan })).text).toMatch(/src\/sum\.js \(\+1 −1\)\n.*exit 0/);
    await root.call('task_review', { id: plan, accept: true });

    expect((await home.json('task', 'list')).map(({ state }) => state)).toEqual(['accepted', 'accepted']);
    expect(await questionsAsked(home)).toBe(1);
    expect(await home.json('grants')).toEqual([]);
    await home.cli('undo', '--task', plan, '--yes');
    expect(home.read('src/sum.js')).toBe(files['src/sum.js']);
  });

  test('a plain yes approves only the plan; a grant never covers a file that acts later', async () => {
    const home = await project({ policy: policyWith(), files });
    const worker = await as(home, 'worker', () => choose('yes'));
    for (const [decision, asked] of [
      ['yes', 3],
      ['grant', 1],
    ]) {
      const root = await as(home, 'root_planner', () => choose(decision));
      const { task_id: id } = await root.call('handoff', { to: 'worker', goal: decision, paths: ['src/**'] });
      worker.questions.length = 0;
      await worker.call('task_accept', { id });
      await write(worker, 'src/a.js', decision);
      await worker.finish('shell_exec', { command: 'node --version', purpose: 'Look' });
      await write(worker, 'src/package.json', `{"name": "${decision}"}`);
      expect(worker.questions).toHaveLength(asked);
    }
  });
});

test('subtasks share the budget, and a fresh one costs the person one yes', async () => {
  const home = await project({ policy: policyWith({}, { max_files: 2 }), files });
  const { id: plan } = await home.json(
    'task',
    'new',
    'Tidy up',
    '--to',
    'sub_planner',
    '--paths',
    'src/new/**',
    '--grant',
  );
  const [sub, worker] = await Promise.all([as(home, 'sub_planner'), as(home, 'worker', () => choose('yes'))]);
  await sub.call('task_accept', { id: plan });
  const takeSubtask = async () => {
    const { task_id: id } = await sub.call('handoff', { to: 'worker', goal: 'A part', paths: ['**'], max_files: 9 });
    await worker.call('task_accept', { id });
    return id;
  };

  await takeSubtask();
  await write(worker, 'src/new/a.js');
  const job = await takeSubtask();
  await write(worker, 'src/new/b.js');
  expect(await write(worker, 'src/new/c.js')).toMatchObject({
    code: 'budget_exceeded',
    text: expect.stringContaining('handoff'),
  });

  expect((await worker.call('handoff', { to: 'sub_planner', goal: 'Upward', paths: [] })).status).toBe('denied');
  expect((await worker.call('handoff', { to: 'worker', goal: 'Go on', paths: ['**'] })).status).toBe('done');
  expect(worker.questions).toHaveLength(1);
  expect(worker.questions[0].message).toContain('What you granted for the task above');
  expect((await write(worker, 'src/new/c.js')).status).toBe('done');
  expect(await write(worker, 'src/sum.js')).toMatchObject({ code: 'outside_task' });

  await worker.finish('task_report', { summary: 'Done' });
  expect((await home.json('task', 'show', job)).report.files.map(({ path }) => path)).toEqual([
    'src/new/b.js',
    'src/new/c.js',
  ]);
  await home.cli('task', 'return', job, '-m', 'Once more');
  expect((await write(worker, 'src/new/c.js', 'again\n')).status).toBe('denied');
  await home.cli('task', 'close', plan);
  expect(await write(worker, 'src/new/b.js', 'again\n')).toMatchObject({ code: 'task_ended' });
});

test('in trusted mode a worker cannot give itself a task, and a bad brief opens none', async () => {
  const home = await project({ policy: policyWith({ mode: 'trusted' }), files });
  const [root, worker] = await Promise.all([as(home, 'root_planner'), as(home, 'worker')]);
  expect(await worker.call('handoff', { to: 'worker', goal: 'More', paths: ['**'] })).toMatchObject({
    status: 'denied',
    code: 'needs_person',
  });
  expect(await root.call('handoff', { to: 'worker', goal: 'Out', paths: ['../**'] })).toMatchObject({
    status: 'failed',
    code: 'bad_pattern',
  });
  expect(await home.json('task', 'list')).toEqual([]);
});
