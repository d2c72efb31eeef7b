import { describe, expect, test } from 'vitest';
import { missing } from '../support/programs.ts';
import { project } from '../support/project.ts';

const CHECK = 'grep good src/a.txt';
const policy = {
  mode: 'trusted',
  allowed_tools: [
    { name: 'fs_read', paths: ['src/**'] },
    { name: 'fs_write', paths: ['src/**'] },
    { name: 'shell_exec', allowed_commands: [CHECK] },
  ],
};
const write = (agent, path, content) => agent.finish('fs_write', { path, content, purpose: 'Work on it' });

async function takeFrom(planner, receiver, brief) {
  const { task_id: id } = await planner.call('handoff', { to: 'worker', goal: 'A part', paths: ['src/**'], ...brief });
  await receiver.call('task_accept', { id });
  return id;
}

test('G6 a worker that has moved on can return to a task that is sent back, and no other worker can', async () => {
  const home = await project({ policy });
  const [root, worker, other] = await Promise.all(
    ['root_planner', 'worker', 'worker'].map((role) => home.connect({ args: ['--role', role] })),
  );
  const first = await takeFrom(root, worker, { paths: ['src/a.txt'] });
  await worker.finish('task_report', { summary: 'Done' });
  await takeFrom(root, worker, { paths: ['src/b.txt'] });
  expect((await worker.call('task_accept', { id: first })).code).toBe('task_state');
  await root.call('task_review', { id: first, accept: false, comment: 'Nothing is there' });

  expect((await other.call('task_accept', { id: first })).code).toBe('task_state');
  expect((await worker.call('task_status')).text).toContain(first);
  expect((await worker.call('task_accept', { id: first })).text).toContain('Nothing is there');
  expect((await worker.call('task_accept', { id: first })).code).toBe('task_state');
  expect((await write(worker, 'src/a.txt', 'a\n')).status).toBe('done');
  expect((await write(worker, 'src/b.txt', 'b\n')).code).toBe('outside_task');
});

describe.skipIf(missing('bwrap', 'sudo apt-get install bubblewrap'))("a sub planner's report", () => {
  test('G4 does not pass off a check as current once another subtask has changed files', async () => {
    const home = await project({ policy });
    const [root, sub, worker] = await Promise.all(
      ['root_planner', 'sub_planner', 'worker'].map((role) => home.connect({ args: ['--role', role] })),
    );
    const plan = await takeFrom(root, sub, { to: 'sub_planner', acceptance: [CHECK] });
    async function checksAfter(content, acceptance) {
      await takeFrom(sub, worker, { acceptance });
      await write(worker, 'src/a.txt', content);
      await worker.finish('task_report', { summary: 'Done' });
      await sub.finish('task_report', { summary: 'All pass' });
      const { report } = await home.json('task', 'show', plan);
      await root.call('task_review', { id: plan, accept: false });
      return report.acceptance;
    }

    expect(await checksAfter('good\n', [CHECK])).toEqual([{ command: CHECK, status: 'done', exit_code: 0 }]);
    expect(await checksAfter('bad\n', [])).toEqual([{ command: CHECK, status: 'outdated', exit_code: 0 }]);
  });
});
