import { expect, test } from 'vitest';
import { MODES } from '../../src/policy/names.ts';
import { findTask, isHeld } from '../../src/store/tasks.ts';
import { brief, move, policyWith, read, write } from '../core/support.ts';
import { submit } from '../drafts/support.ts';
import { requesting, start } from './support.ts';

const FILES = { 'README.md': 'old\n', 'src/x': 'x\n' };
const policyIn = (mode) => policyWith({ mode, may_request: ['paths'], writing: { max_files: 1 } });
const README = { read_paths: ['README.md'], write_paths: ['README.md'] };

async function kill(agent, { store }, task) {
  process.kill(agent.transport.pid, 'SIGKILL');
  await expect.poll(() => isHeld(store, findTask(store, task))).toBe(false);
}

test.for(MODES)('in %s mode, one of two new servers goes on with a task whose server was killed', async (mode) => {
  const { home, person, answering, agent } = await start(policyIn('standard'), FILES);
  await home.cli('task', 'new', 'Tidy up', '--paths', '**');
  const [{ id }] = await home.json('task', 'list');
  await agent.call('task_accept', { id });
  await answering(agent, requesting(README), 'yes');
  await answering(agent, write('README.md'), 'yes');

  const rivals = await Promise.all([1, 2].map(() => home.connect({ args: ['--mode', mode] })));
  expect((await rivals[0].call('task_accept', { id })).text).toContain('Another agent, which still runs');
  await kill(agent, person, id);
  expect((await rivals[1].call('task_status')).text).toContain(`left task ${id}`);
  const outcomes = await Promise.all(rivals.map((rival) => rival.call('task_accept', { id })));
  expect(outcomes.map(brief).sort()).toEqual(['done', 'failed/task_state']);

  const [heir, other] = outcomes[0].status === 'done' ? rivals : rivals.toReversed();
  expect(brief(await heir.finish(...write('src/b')))).toBe('denied/budget_exceeded');
  expect((await heir.call('task_status')).text).toContain('README.md');
  expect(brief(await other.call(...read('README.md')))).toBe('denied/not_allowed');
});

test('an implicit task returns only on request, with its own task and access, and without its grants', async () => {
  const { home, person, answering, agent } = await start(policyIn('standard'), FILES);
  const own = await answering(agent, ['handoff', { to: 'worker', goal: 'Docs', paths: ['README.md'] }], 'grant');
  await answering(agent, requesting(README), 'yes');
  expect((await agent.finish(...write('README.md'))).status).toBe('done');
  await kill(agent, person, own.task_id);
  expect((await home.json('grants')).map(({ scope }) => scope)).toEqual([expect.stringMatching(/^access to/)]);

  const fresh = await home.connect();
  const first = await fresh.call(...read('README.md'));
  expect(brief(first)).toBe('denied/not_allowed');
  const [, left] = /left task (\w+)/.exec(first.text);
  expect((await fresh.call(...read('src/x'))).text).not.toContain(left);
  await answering(fresh, write('src/b'), 'yes');
  expect((await fresh.call('task_accept', { id: left })).text).toContain('You have begun another task');

  const heir = await home.connect();
  const taken = await heir.call('task_accept', { id: own.task_id });
  expect(taken).toMatchObject({
    status: 'done',
    task_id: own.task_id,
    text: expect.stringContaining('access to read'),
  });
  expect(taken.text).not.toContain('left task');
  expect(brief(await heir.finish(...write('src/c')))).toBe('denied/outside_task');
  expect((await answering(heir, write('README.md', 'again\n'), 'yes')).status).toBe('done');
});

test("yesterday's draft is taken up without its access, and still lands", async () => {
  const { home, person, answering, agent } = await start(policyIn('draft'), FILES);
  await answering(agent, requesting({ write_paths: ['docs/new/a.md'], read_paths: ['README.md'] }), 'yes');
  expect(brief(await agent.finish(...write('docs/new/a.md')))).toBe('done');
  await agent.client.close();

  const today = await home.connect();
  expect(await today.call(...read('README.md'))).toMatchObject({ status: 'done' });
  await today.client.close();
  person.store.run('UPDATE log SET time = time - 86400000');

  const tomorrow = await home.connect();
  const first = await tomorrow.call(...read('README.md'));
  expect([brief(first), first.text]).toEqual(['denied/not_allowed', expect.stringContaining('its access has lapsed')]);
  expect(await home.json('grants')).toEqual([]);
  expect((await tomorrow.finish(...write('src/b'))).text).toContain('handoff');
  expect(brief(await answering(tomorrow, submit(), 'yes'))).toBe('done');
  expect(home.read('docs/new/a.md')).toBe('new\n');
});

test('access ends at a whole landing, for this agent and any that takes up its later edits', async () => {
  const { home, answering, agent } = await start(policyIn('draft'), FILES);
  await answering(agent, requesting(README), 'yes');
  await agent.finish(...write('README.md'));
  expect(await home.json('grants')).toHaveLength(1);
  await answering(agent, submit(), 'yes');
  expect(await home.json('grants')).toEqual([]);
  expect(brief(await agent.call(...read('README.md')))).toBe('denied/not_allowed');
  await agent.finish(...write('src/more'));
  await agent.client.close();

  const later = await home.connect();
  expect((await later.call(...read('src/more'))).text).toContain('taken up the draft');
  expect(brief(await later.call(...read('README.md')))).toBe('denied/not_allowed');
});

test('of two idle drafts, an agent that has changed nothing can choose the older', async () => {
  const { home, agent } = await start(policyIn('draft'), FILES);
  const other = await home.connect();
  await agent.finish(...write('src/older'));
  await other.finish(...write('src/newer'));
  await Promise.all([agent, other].map(({ client }) => client.close()));
  const [newer, older] = await home.json('draft', 'list');

  const heir = await home.connect();
  expect(await heir.call('task_accept', { id: newer.id })).toMatchObject({ status: 'done', task_id: newer.id });
  expect(await heir.call('task_accept', { id: older.id })).toMatchObject({ status: 'done', task_id: older.id });
  expect((await heir.call('fs_list', { path: 'src' })).text).toMatch(/^(?!.*newer).*older/s);
  expect((await home.json('draft', 'list')).map(({ state }) => state)).toEqual(['idle', 'working']);
});

test('a change that fails while it is being written spends no budget', async () => {
  const { person, agent } = await start(policyWith({ mode: 'trusted', writing: { max_files: 2 } }), FILES);
  await agent.finish(...write('src/a'));
  person.store.run("CREATE TRIGGER fault BEFORE UPDATE OF state ON changesets BEGIN SELECT RAISE(FAIL, 'full'); END");
  for (const call of [write('src/b'), move('src/a', 'src/c'), move('src/x', 'src/y')])
    expect((await agent.finish(...call)).status).toBe('failed');
  person.store.run('DROP TRIGGER fault');
  const outcomes = [];
  for (const path of ['src/d', 'src/a', 'src/e']) outcomes.push(brief(await agent.finish(...write(path, 'other\n'))));
  expect(outcomes).toEqual(['done', 'done', 'denied/budget_exceeded']);
});
