import { describe, expect, test } from 'vitest';
import { missing } from '../support/programs.ts';
import { chatting, setUp, writing } from './fixture.ts';
import { calling } from './scripted-model.ts';

const files = {
  'src/add.cjs': 'module.exports = (a, b) => a - b;\n',
  'src/add.test.cjs': "require('node:assert').equal(require('./add.cjs')(2, 3), 5);\n",
};
const CHECK = 'node src/add.test.cjs';
const handingOff = (to, goal, more = {}) => calling('handoff', { to, goal, paths: ['src/add.cjs'], ...more });
const adding = (operator) => writing('src/add.cjs', `module.exports = (a, b) => a ${operator} b;\n`);
const reporting = calling('task_report', { summary: 'It adds now.' });

/** Reviews the report in the latest result, by what the gate saw. */
function reviewing({ results }) {
  const [, id] = /(\w+) \(.*; \w+ → \w+\)/.exec(results.at(-1));
  const accept = results.at(-1).includes(`${CHECK} → exit 0`);
  return calling('task_review', { id, accept, comment: accept ? undefined : 'The test still fails.' });
}

describe.skipIf(missing('tmux') || missing('bwrap', 'sudo apt-get install bubblewrap'))('chat --plan', () => {
  test('G3 G4 G5 G6 one answer carries a request to a reviewed change with passing tests', async () => {
    const chat = await chatting(
      [
        {
          calls: [
            ...writing('src/add.cjs').calls,
            ...handingOff('sub_planner', 'Mend add', { acceptance: [CHECK] }).calls,
          ],
        },
        calling('fs_read', { path: 'src/add.cjs' }),
        handingOff('worker', 'Use the right operator', { acceptance: [CHECK] }),
        { calls: [...writing('src/other.cjs').calls, ...adding('*').calls] },
        reporting,
        reviewing,
        adding('+'),
        reporting,
        reviewing,
        reporting,
        reviewing,
        'Mended, and the test passes.',
      ],
      { files, args: ['--plan', '--role-model', 'worker=small'] },
    );
    await chat.send('add() is wrong (between us: blame Tuesday)');
    await chat.answer('a');
    const story = await chat.idle();

    expect(story).toMatch(/● sub_planner \(scripted\) takes over[\s\S]*● worker \(small\) takes over[\s\S]*exit 1/);
    expect(story).toMatch(/● worker has another go[\s\S]*● root_planner reviews[\s\S]*exit 0[\s\S]*the test passes/);
    expect(chat.questionCount()).toBe(1);
    expect(chat.read('src/add.cjs')).toContain('a + b');
    expect(chat.exists('src/other.cjs')).toBe(false);
    expect((await chat.json('task', 'list')).map(({ state }) => state)).toEqual(['accepted', 'accepted']);

    const [planner, subPlanner, , worker, , , reworker] = chat.model.requests;
    expect(planner.tools.toSorted()).toEqual(['handoff', 'task_review', 'task_status', 'wait']);
    expect(subPlanner.tools).toContain('fs_read');
    expect(subPlanner.tools).not.toContain('fs_write');
    expect(worker.model).toBe('small');
    expect(worker.system).toContain('Use the right operator');
    expect(subPlanner.raw + worker.raw).not.toContain('Tuesday');
    expect(reworker.said.at(-1)).toContain('The test still fails.');
    expect(reworker.results).toHaveLength(3);
  });

  test('after a no the worker waits for the person’s choice, and /planner drops its task', async () => {
    const chat = await chatting(
      [handingOff('worker', '足し算を直す'), adding('+'), '', adding('*'), '', '計画を見直します。'],
      {
        ...{ files, lang: 'ja', provider: 'anthropic', args: ['--plan'] },
      },
    );
    await chat.send('直して');
    await chat.answer('y');
    await chat.answer('n');
    expect(await chat.idle()).toMatch(/どれにしましょうか[\s\S]*worker ›$/);
    await chat.send('2');
    await chat.answer('n');
    await chat.send('/planner');
    await chat.send('やり直そう');
    expect(await chat.idle()).toMatch(/計画を見直します。\s+root_planner ›$/);

    expect(chat.model.requests[3].tools).toContain('fs_write');
    expect(chat.model.requests[5].results[0]).toContain('stopped and closed');
    expect(await chat.json('task', 'list')).toMatchObject([{ state: 'closed' }]);
    expect(chat.read('src/add.cjs')).toBe(files['src/add.cjs']);
  });

  test('a no to an acceptance command is not reviewed away', async () => {
    const chat = await chatting(
      [handingOff('worker', 'Check add', { acceptance: [CHECK] }), reporting, reviewing, ''],
      {
        ...{ files, args: ['--plan'] },
      },
    );
    await chat.send('check it');
    await chat.answer('y');
    await chat.answer('n');
    expect(await chat.idle()).toMatch(/Run it yourself[\s\S]*root_planner ›$/);
    expect(await chat.json('task', 'list')).toMatchObject([{ state: 'reported' }]);
  });

  test('Ctrl-C stops a running command, and closing the terminal ends the task and its grant', async () => {
    const endless = calling('shell_exec', { command: 'node src/endless.cjs', purpose: 'run it' });
    const chat = await chatting([handingOff('worker', 'Run it'), endless], {
      files: { 'src/endless.cjs': 'setInterval(() => {}, 1000);\n' },
      args: ['--plan'],
    });
    await chat.send('run it');
    await chat.answer('a');
    await chat.shows('shell_exec node src/endless.cjs…');
    await expect.poll(() => chat.cli('log', '--steps', '--json')).toMatch(/shell_exec.*started/);
    chat.window.press('C-c');
    expect(await chat.idle()).toMatch(/I've stopped[\s\S]*worker ›$/);
    expect(await chat.json('grants')).toHaveLength(1);

    chat.window.tmux('respawn-pane', '-k', 'cat');
    await expect.poll(() => chat.json('task', 'list')).toMatchObject([{ state: 'closed' }]);
    expect(await chat.json('grants')).toEqual([]);
  });

  test('a worker that never reports is reminded once, and then its planner is told', async () => {
    const chat = await setUp([handingOff('worker', 'Mend add'), 'Hm.', 'I cannot.', 'It gave up.'], {
      args: ['--plan', '--mode', 'trusted'],
    });
    expect((await chat.once('mend it')).status).toBe(0);
    expect(chat.model.requests[3].results[0]).toMatch(/without a report.*I cannot\./);
    expect(await chat.json('task', 'list')).toMatchObject([{ state: 'closed' }]);
  });
});
