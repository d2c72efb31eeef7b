import { expect, test } from 'vitest';
import { choose, project } from '../support/project.ts';
import { batch, brief, edit, move, NO_WAIT, numberedLines, personAt, policyWith, remove, write } from './support.ts';

const SPENT = 'denied/budget_exceeded';

async function outcomesOf(agent, calls) {
  const outcomes = [];
  for (const call of calls) outcomes.push(brief(await agent.call(...call)));
  return outcomes;
}

test('G8 max_files counts distinct files over every tool, for each task', async () => {
  const policy = policyWith({ mode: 'trusted', writing: { max_files: 3 } });
  const home = await project({
    policy,
    files: { 'src/a.js': 'a\n', 'src/b.js': 'b\n', 'src/many/1': '', 'src/many/2': '' },
  });
  const agent = await home.connect();
  const within = [
    edit('src/a.js', 'a', 'aa'),
    write(home.path('src/a.js')),
    move('src/b.js', 'src/moved.js'),
    edit('src/moved.js', 'b', 'bb'),
  ];
  expect(await outcomesOf(agent, within)).toEqual(within.map(() => 'done'));
  const calls = [
    remove('src/many'),
    batch(write('src/c'), write('src/d')),
    write('src/c'),
    remove('src/c'),
    write('src/d'),
  ];
  expect(await outcomesOf(agent, calls)).toEqual([SPENT, SPENT, 'done', 'done', SPENT]);
  expect((await agent.call(...write('src/d'))).text).toMatch(/duckgate\.yaml:\d+.*max_files is 3.*new task/);
  expect(await outcomesOf(await home.connect(), [write('src/d')])).toEqual(['done']);
});

test('G8 max_lines_per_file counts against the file as the task first found it', async () => {
  const policy = policyWith({ mode: 'trusted', writing: { max_lines_per_file: 3 } });
  policy.allowed_tools.push({ name: 'fs_write', paths: ['src/**'], max_lines_per_file: 100 });
  const long = numberedLines(500);
  const home = await project({ policy, files: { 'src/a.js': long, 'src/b.js': long, 'src/c.js': long } });
  const change = (path, n) => edit(path, `line ${n}.`, `edit ${n}.`);
  const cases = [
    ...[1, 200, 400].map((n) => [change('src/a.js', n), 'done']),
    [change('src/a.js', 300), SPENT],
    [edit('src/a.js', 'edit 200.', 'again'), 'done'],
    [move('src/a.js', 'src/renamed.js'), 'done'],
    [change('src/renamed.js', 300), SPENT],
    [write('src/b.js', ''), SPENT],
    [remove('src/b.js'), 'done'],
    [write('src/b.js', 'short\n'), SPENT],
    [write('src/new.js', numberedLines(3)), 'done'],
    [write('src/big.js', numberedLines(4)), SPENT],
    [write('src/binary.js', `\0${numberedLines(4)}`), SPENT],
    [batch(write('src/tmp', numberedLines(4)), move('src/tmp', 'src/big.js')), SPENT],
    [batch(move('src/c.js', 'src/d.js'), edit('src/d.js', 'line', 'x', { replace_all: true })), SPENT],
  ];
  const agent = await home.connect();
  for (const [call, expected] of cases)
    expect.soft(brief(await agent.call(...call)), JSON.stringify(call)).toBe(expected);
});

test('G8 a no spends nothing, and two yeses cannot spend the last file twice', async () => {
  const home = await project({ policy: policyWith({ approval: NO_WAIT, writing: { max_files: 1 } }) });
  const [agent, person] = [await home.connect(), personAt(home)];
  const ids = [];
  for (const name of ['a', 'b', 'c']) ids.push((await agent.call(...write(`src/${name}`))).id);
  const outcomes = [];
  for (const choice of ['no', 'yes', 'yes']) {
    await person.answer(choice);
    outcomes.push(brief(await agent.finish('wait', { id: ids.shift() })));
  }
  expect(outcomes).toEqual(['declined', 'done', SPENT]);
});

test('G8 nobody is asked about what the budget forbids', async () => {
  const home = await project({ policy: policyWith({ writing: { max_files: 0 } }) });
  const agent = await home.connect({ elicit: () => choose('yes') });
  expect(await outcomesOf(agent, [write('src/a')])).toEqual([SPENT]);
  expect(agent.questions).toEqual([]);
});
