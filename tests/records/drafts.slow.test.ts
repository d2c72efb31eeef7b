import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { answerRequest, openRequests } from '../../src/approvals/requests.ts';
import { gateFor } from '../../src/tools/index.ts';
import { taskDiff, taskForest } from '../../src/web/api/tasks.ts';
import { edit, move, write } from '../core/support.ts';
import { draftRepository, TEN } from '../drafts/git-support.ts';
import { gateOn } from '../drafts/in-process.ts';
import { draftPolicy, reviewed } from '../drafts/support.ts';
import { missing } from '../support/programs.ts';

/** `place: path +added -removed` */
const told = ({ changes }) =>
  changes.flatMap(({ place, files }) =>
    files.map(({ path, added, removed }) => `${place}: ${path} +${added} -${removed}`),
  );

/** Makes a call, and says yes to its question. */
async function allowed(gate, tool, args) {
  const { store } = gate.project;
  const outcome = gate.call(tool, args, { wait: 60_000 });
  await expect.poll(() => openRequests(store).length).toBe(1);
  answerRequest(store, openRequests(store)[0].serial, { choice: 'yes' }, 'inbox');
  return outcome;
}

test("a card tells what is in the draft from what has landed, and the person's own edit is on neither", async () => {
  const { root, opened, call, review } = gateOn({ 'src/a': TEN, 'src/old': 'kept\n' }, draftPolicy());
  const card = () => taskForest(opened, 10)[0];
  await call(...edit('src/a', 'line 1\n', 'first\n'));
  await call(...move('src/old', 'src/new'));
  expect(told(card())).toEqual(['draft: src/a +1 -1', 'draft: src/new +0 -0']);
  expect(taskDiff(opened, card().id, 'draft', false).previews[0].body).toContain('+first');

  writeFileSync(join(root, 'src/a'), `${TEN}mine\n`);
  await review(() => ({ choice: 'yes', parts: { 'src/a': 'land' } }));
  expect(told(card())).toEqual(['project: src/a +1 -1', 'draft: src/new +0 -0']);
  expect((await call('task_status')).text).toMatch(
    /changes: src\/a \(\+1 −1\)\nIn a draft, not landed: src\/old → src\/new \(moved\)/,
  );
});

test("a subtask keeps its own work on record when its parent's draft takes it in, and the landing is the parent's", async () => {
  const { opened } = gateOn({ 'src/a': TEN }, draftPolicy());
  const gates = ['root_planner', 'sub_planner', 'worker', 'worker'].map((role) => gateFor(opened, { role }));
  for (const gate of gates) onTestFinished(() => gate.close());
  const [top, planner, ...workers] = gates;
  for (const [from, to] of [[top, planner], ...workers.map((worker) => [planner, worker])]) {
    const { task_id: id } = await allowed(from, 'handoff', { to: to.session.role, goal: 'A part', paths: ['src/**'] });
    await to.call('task_accept', { id });
  }
  const cards = () => {
    const tree = taskForest(opened, 10).find(({ children }) => children.length > 0);
    return [tree, ...tree.children].map(told);
  };
  await workers[0].call(...edit('src/a', 'line 1\n', 'first\n'));
  await workers[1].call(...edit('src/a', 'line 10\n', 'last\nlaster\n'));
  expect(cards()).toEqual([['draft: src/a +3 -2'], ['draft: src/a +1 -1'], ['draft: src/a +2 -1']]);

  for (const worker of workers) {
    await worker.call('task_report', { summary: 'Done' });
    await planner.call('task_review', { id: worker.session.taskId, accept: true });
  }
  const handedUp = [['merged: src/a +1 -1'], ['merged: src/a +2 -1']];
  expect(cards()).toEqual([['draft: src/a +3 -2'], ...handedUp]);
  await allowed(planner, 'task_report', { summary: 'Both are in' });
  expect(cards()).toEqual([['project: src/a +3 -2'], ...handedUp]);
});

test('a task that a worker proposed for itself names the draft that holds its changes', async () => {
  const { opened, gate, call } = gateOn({}, draftPolicy());
  await call(...write('src/a'));
  const draft = gate.session.taskId;
  const { task_id: id } = await allowed(gate, 'handoff', { to: 'worker', goal: 'More', paths: ['src/**'] });
  await call(...write('src/b'));
  const cards = taskForest(opened, 10);
  expect(cards.find((card) => card.id === id)).toMatchObject({ changes: [], shared: { draft, paths: ['src/b'] } });
  expect(told(cards.find((card) => card.id === draft))).toEqual(['draft: src/a +1 -0', 'draft: src/b +1 -0']);
});

describe.skipIf(missing('git'))('with git', () => {
  test('a draft that lands on a branch is on record with its commit, and is not said to be in the files', async () => {
    const home = await draftRepository({ 'src/a': TEN });
    const { agent } = home;
    await agent.call(...edit('src/a', 'line 1\n', 'first\n'));
    expect((await reviewed(home, agent, { message: 'First', branch: 'topic' })).status).toBe('done');
    const [{ id }] = await home.json('task', 'list', '--all');
    const task = await home.json('task', 'show', id);
    expect(task.changes).toMatchObject({ project: [], draft: [], branched: [{ path: 'src/a', added: 1, removed: 1 }] });
    expect(task.pruned).toBe(false);
    const commit = new RegExp(`git commit topic \\(${task.git[0].commit.slice(0, 7)}\\)`);
    expect((await agent.call('task_status')).text).toMatch(commit);
    expect(await home.cli('task', 'show', task.id)).toMatch(commit);
  });
});
