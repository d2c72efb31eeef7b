import { describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { answerRequest, openRequests } from '../../src/approvals/requests.ts';
import { openProject, write } from '../core/support.ts';
import { noSandbox } from '../sandbox/gated.ts';
import { missing } from '../support/programs.ts';
import { choose } from '../support/project.ts';
import { terminal } from '../support/terminal.ts';
import { daily } from './daily.ts';
import { draftProject, submit } from './support.ts';

const CHECK = 'node src/check.js';
const FILES = {
  'src/check.js': "require('node:assert').equal(require('./a.js') + require('./b.js'), 3, 'The sum is wrong');\n",
  'src/a.js': 'module.exports = 0;\n',
  'src/b.js': 'module.exports = 2;\n',
};

async function checked(checks = [CHECK], allowed_commands = ['*']) {
  const home = await draftProject(FILES, {
    checks,
    tools: [{ name: 'shell_exec', allowed_commands, read_project: true }],
  });
  const agent = await home.connect();
  const run = (command) => agent.finish('shell_exec', { command, purpose: 'Look' });
  const setA = (value) => agent.call(...write('src/a.js', `module.exports = ${value};\n`));
  /** Submits, and gives the open review, or else the reply. */
  async function submitted(more = {}) {
    for (let reply = await agent.call(...submit(more)); ; reply = await agent.call('wait', { id: reply.id })) {
      if (reply.status !== 'pending') return reply;
      const request = (await home.json('pending')).find(({ id }) => id.startsWith(reply.id));
      if (request) return request;
    }
  }
  const runsOf = async (command) =>
    (await home.jsonLines('log')).filter((row) => row.subject === command && row.status === 'done').length;
  return { ...home, agent, exec: run, setA, submitted, runsOf };
}

describe.skipIf(noSandbox())('checks', () => {
  test('a failure goes to the agent first, and a piped run or a probe earns no tick', async () => {
    const home = await checked();
    await home.setA(5);
    expect(await home.exec(`${CHECK} 2>&1 | tail -3`)).toMatchObject({ exit_code: 0 });
    await home.exec('ls src');
    await home.exec('test -f src/missing');
    const refused = await home.submitted();
    expect(refused).toMatchObject({ status: 'failed', code: 'check_failed' });
    expect(refused.text).toMatch(/despite_checks.*The sum is wrong/s);
    expect(await home.json('pending')).toEqual([]);

    const review = await home.submitted({ despite_checks: true });
    expect(await home.runsOf(CHECK)).toBe(1);
    expect(review.checks).toEqual([
      { command: CHECK, exitCode: 1, current: true, output: expect.stringContaining('The sum is wrong') },
    ]);
    expect(review.commands).toEqual([
      { command: `${CHECK} 2>&1 | tail -3` },
      { command: 'ls src' },
      { command: 'test -f src/missing', exitCode: 1 },
    ]);
    expect(review.risks).toEqual([`On this very draft, this failed: \`${CHECK}\`.`]);
    const shown = await home.cli('draft', 'show', review.draft);
    expect(shown).toContain('The sum is wrong');
    expect(shown).not.toContain('✓');

    home.write({ 'src/b.js': 'module.exports = -2;\n' });
    expect(await home.request()).toMatchObject({ checks: [{ exitCode: 1, current: false }], risks: [] });
  });

  test("a pass is not repeated, until the person's edit outdates it", async () => {
    const home = await checked();
    await home.setA(1);
    await home.exec(`CI=1 ${CHECK} 2>&1`);
    const review = await home.submitted();
    expect(review).toMatchObject({ checks: [{ command: CHECK, exitCode: 0, current: true }], risks: [] });
    expect(await home.runsOf(CHECK)).toBe(0);
    expect(await home.cli('draft', 'show', review.draft)).toContain(`✓ ${CHECK}`);

    home.write({ 'src/b.js': 'module.exports = 7;\n' });
    const shown = await home.cli('draft', 'show', review.draft);
    expect(shown).toContain(`· ${CHECK} → exit 0 (out of date)`);
    expect(shown).not.toContain('✓');
    expect(await home.submitted({ summary: 'Again' })).toMatchObject({ code: 'check_failed' });
  });

  test('a yes in a dialog to a tick that is out of date by then lands nothing, and the next one lands', async () => {
    const home = await checked();
    await home.setA(1);
    await home.agent.client.close();
    const saves = ['module.exports = 2; // Saved\n'];
    const agent = await home.connect({
      elicit() {
        for (const text of saves.splice(0)) home.write({ 'src/b.js': text });
        return choose('yes');
      },
    });
    expect(await agent.finish(...submit())).toMatchObject({
      code: 'stale',
      text: expect.stringMatching(/out of date/),
    });
    expect(agent.questions[0].message).toContain(`✓ ${CHECK}`);
    expect(home.read('src/a.js')).toBe(FILES['src/a.js']);
    expect(await agent.finish(...submit())).toMatchObject({ status: 'done' });
    expect([agent.questions.length, await home.runsOf(CHECK)]).toEqual([2, 2]);
  });

  test.skipIf(missing('tmux'))('so does one at a prompt, unless the prompt showed it as out of date', async () => {
    const home = await checked();
    await home.setA(1);
    await home.submitted();
    const inbox = terminal(home, ['inbox']);
    await inbox.shows(/✓ node[\s\S]*\/l\]$/);
    home.write({ 'src/b.js': 'module.exports = 7;\n' });
    inbox.enter('y');
    await inbox.shows(/· node .*out of date[\s\S]*Your last yes did not land[\s\S]*\/l\]$/);
    expect(home.read('src/a.js')).toBe(FILES['src/a.js']);
    inbox.enter('y');
    await inbox.shows('applied to the real files');

    await home.setA(-4);
    const { draft } = await home.submitted();
    inbox.press('C-c');
    home.write({ 'src/b.js': 'module.exports = 8;\n' });
    const review = terminal(home, ['draft', 'review', draft]);
    await review.shows(/· node .*out of date[\s\S]*\/l\]$/);
    review.enter('y');
    await review.shows('applied to the real files');
  });

  test('a yes that names no ticks is to those that were asked with, but `approve` shows none', async () => {
    const home = await checked();
    await home.setA(1);
    await home.submitted();
    await home.agent.client.close();
    home.write({ 'src/b.js': 'module.exports = 7;\n' });
    const { store } = openProject(home);
    answerRequest(store, openRequests(store)[0].serial, { choice: 'yes' }, 'inbox');
    expect(await home.cli('pending')).toContain('out of date');
    expect(home.read('src/a.js')).toBe(FILES['src/a.js']);

    const other = await checked();
    await other.setA(1);
    const { id } = await other.submitted();
    other.write({ 'src/b.js': 'module.exports = 7;\n' });
    await other.cli('approve', id);
    expect(other.read('src/a.js')).toBe('module.exports = 1;\n');
  });

  test("it runs with the person's edit to the same file merged in", async () => {
    const home = await checked();
    const text = (first, last) => `let a = ${first};\n\n\n\n\n\nmodule.exports = a + ${last};\n`;
    home.write({ 'src/a.js': text(0, 0) });
    await home.agent.call(...write('src/a.js', text(1, 0)));
    expect(await home.exec(CHECK)).toMatchObject({ exit_code: 0 });
    home.write({ 'src/a.js': text(0, 1) });
    expect(await home.submitted()).toMatchObject({ code: 'check_failed' });
  });

  test.for([`${CHECK} | tail -3`, `${CHECK}; true`])('`%s` fails with its part', async (line) => {
    const home = await checked([line]);
    await home.setA(5);
    expect(await home.submitted()).toMatchObject({ code: 'check_failed' });
  });

  test("a formatter's changes join the draft, and the checks before it run again", async () => {
    const format = "sed -i 's/ = /=/' src/a.js";
    const home = await checked([CHECK, format]);
    await home.setA(1);
    const review = await home.submitted();
    expect(review.checks).toMatchObject([CHECK, format].map((command) => ({ command, exitCode: 0, current: true })));
    await home.cli('approve', review.id);
    expect(home.read('src/a.js')).toBe('module.exports=1;\n');
  });

  test('a dependency that a command patched is named, and neither a cache nor an install is', async () => {
    const home = await checked();
    home.write({ '.gitignore': 'node_modules\n', 'node_modules/pond/index.js': 'one\n' });
    await home.setA(1);
    await home.exec('mkdir node_modules/.cache; echo x > node_modules/.cache/x');
    await home.exec('mkdir node_modules/new; touch node_modules/new/index.js node_modules/.package-lock.json');
    expect((await home.submitted()).risks).toEqual([]);
    await home.exec('sed -i s/one/two/ node_modules/pond/index.js');
    expect((await home.submitted({ summary: 'Again' })).risks).toEqual([
      expect.stringContaining('changed node_modules/pond.'),
    ]);
  });

  test("init writes them, and the person's commit between two tasks outdates nothing and is not said to be undone", async () => {
    const scripts = { test: 'node --check src/a.js', lint: 'true', typecheck: 'true --fix' };
    const home = await daily({ files: { 'package.json': JSON.stringify({ scripts }), 'src/a.js': 'let a = 1;\n' } });
    expect(parse(home.read('duckgate.yaml')).checks).toEqual(['npm test', 'npm run lint']);
    await home.agent.finish(...write('src/a.js', 'let a = 2;\n'));
    await home.agent.land();
    // Git keeps a commit's time in whole seconds.
    await home.person('sleep 1; git commit -qam Two; sleep 1');
    await home.agent.finish(...write('src/a.js', 'let a = 3;\n'));
    await home.agent.submit();
    await home.person('git commit -qm Empty --allow-empty');
    expect(await home.request()).toMatchObject({ risks: [], checks: [{ current: true }, { current: true }] });
  });

  test("a copy that stands still at the agent's commit earns no tick once the person has moved on", async () => {
    const manifest = JSON.stringify({ scripts: { test: CHECK } });
    const home = await daily({ files: { ...FILES, 'package.json': manifest } });
    await home.person('git switch -qc work');
    await home.agent.finish(...write('src/a.js', 'module.exports = 1;\n'));
    expect(await home.agent.run('git commit -qam One')).toMatchObject({ exit_code: 0 });
    expect((await home.agent.submit()).request.checks).toMatchObject([{ exitCode: 0, current: true }]);
    await home.person("echo 'module.exports = 7;' > src/b.js; git commit -qam Seven");
    const { request } = await home.agent.submit({ summary: 'Again' });
    expect(request.checks).toMatchObject([{ exitCode: 0, current: false }]);
  });

  test('one that the role may not run, or that would ask, is named as not run', async () => {
    const home = await checked([CHECK, 'make'], [{ command: CHECK, ask: 'always' }]);
    await home.setA(5);
    expect(await home.submitted()).toMatchObject({
      tool: 'submit',
      checks: [],
      risks: [`Not run on the draft as it is now: \`${CHECK}\`, \`make\`.`],
    });
  });
});
