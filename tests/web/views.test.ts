import { describe, expect, test } from 'vitest';
import { missing } from '../support/programs.ts';
import { choose, project } from '../support/project.ts';
import { up } from '../support/up.ts';
import { browser, button, shows, visit } from './browser.ts';
import { call, policy, write } from './fixture.ts';

const open = browser();

describe.skipIf(missing('chromium'))('the other views', () => {
  test('Activity filters and pages the log, masks diffs, and undoes after a preview', async () => {
    const secret = `ghp_${'a1B2'.repeat(9)}`;
    const keyFile = (middle) =>
      `-----BEGIN PRIVATE KEY-----\n${'AAAA\n'.repeat(9)}${middle}\n${'BBBB\n'.repeat(9)}-----END PRIVATE KEY-----\n`;
    const home = await project({ policy, files: { 'src/a.js': 'old\n', 'src/key': keyFile('OLDSECRET') } });
    const server = await up(home, ['--mode', 'trusted']);
    const [page, agent, planner] = await Promise.all([
      open(server.inbox_url),
      server.connect(),
      server.connect({ role: 'sub_planner' }),
    ]);
    await visit(page, 'Activity');
    await agent.call('fs_read', { path: 'hidden.txt' });
    for (let count = 0; count < 50; count++) await planner.call('fs_read', { path: 'src/a.js' });
    const key = await write(agent, 'src/key', keyFile('NEWSECRET'));
    await write(agent, 'src/a.js', `new ${secret}\n`);
    expect(JSON.stringify(await call(server, `calls/${key.id}`))).not.toContain('SECRET');

    await shows(page, '.log li:first-child', /fs_write.*src\/a\.js/);
    await visit(page, 'Older');
    await shows(page, '.log', 'hidden.txt');
    await page.getByLabel('Role').selectOption('worker');
    await expect.poll(() => page.locator('.row').count()).toBe(3);
    await page.getByLabel('Outcome').selectOption('Denied');
    await shows(page, '.row .subject', /^hidden\.txt$/);
    await page.locator('.row').click();
    await shows(page, '.details .lines', /^[ -~]*hidden\.txt[ -~]*$/);
    await button(page, '日本語').click();
    await shows(page, '.details .lines', /hidden\.txt.*ません/);
    await button(page, 'English').click();
    await page.getByLabel('Outcome').selectOption('All');
    await page.getByLabel('Role').selectOption('All');
    await page.getByRole('combobox', { name: 'Task' }).selectOption({ index: 1 });
    await expect.poll(() => page.locator('.row').count()).toBe(3);

    await page.locator('.row').first().click();
    await shows(page, '.line.removed, .line.added', 'old\nnew [masked]');
    await button(page, 'Undo…').click();
    await shows(page, 'dialog :is(.removed, .added)', 'new [masked]\nold');
    expect(await page.content()).not.toContain(secret);
    expect(home.read('src/a.js')).toContain(secret);
    await button(page, 'Undo').click();
    await shows(page, '.row', 'Undone');
    expect(home.read('src/a.js')).toBe('old\n');

    await page.locator('.row', { hasText: 'src/key' }).click();
    await agent.call('fs_read', { path: 'src/later.js' });
    await button(page, 'Show newer calls').waitFor();
    expect(await page.locator('.log').textContent()).not.toContain('later.js');
    await button(page, 'Undo…').click();
    await shows(page, 'dialog', 'possible secrets masked');
    home.write({ 'src/key': 'mine\n' });
    await button(page, 'Undo').click();
    await shows(page, 'dialog .notice', 'src/key');
    expect(home.read('src/key')).toBe('mine\n');
  });

  test('G6 Tasks shows the handoff tree with budgets and reports, and undoes no more than it showed', async () => {
    const home = await project({ policy: { ...policy, mode: 'trusted' } });
    const server = await up(home);
    const [page, root, sub, worker] = await Promise.all([
      open(server.inbox_url),
      ...['root_planner', 'sub_planner', 'worker'].map((role) => server.connect({ role })),
    ]);
    await visit(page, 'Tasks');
    await shows(page, 'main', 'No tasks yet');
    const plan = await root.finish('handoff', {
      to: 'sub_planner',
      goal: 'The <b>plan',
      paths: ['src/**'],
      max_files: 4,
    });
    await sub.finish('task_accept', { id: plan.task_id });
    const part = await sub.finish('handoff', { to: 'worker', goal: 'A part', paths: ['src/**'], max_files: 3 });
    await worker.finish('task_accept', { id: part.task_id });
    await write(worker, 'src/a.js');
    const target = { task: plan.task_id };
    const { serials } = (await call(server, `undo?task=${plan.task_id}`)).body;
    await write(worker, 'src/b.js');
    expect((await call(server, 'undo', { target, serials })).body.code).toBe('stale');
    await worker.finish('task_report', { summary: 'Both are there' });

    await shows(page, '.tree .tree .task', /A part.*waiting for review.*2 of 3 files.*src\/a\.js.*\+1.*Both are there/);
    const top = page.locator('.task', { hasText: 'The <b>plan' });
    expect(await top.textContent()).toContain('2 of 4 files');
    await button(top, 'Undo the task…').click();
    await button(page, 'Undo').click();
    await shows(page, '.toasts', 'Undone');
    expect([home.exists('src/a.js'), home.exists('src/b.js')]).toEqual([false, false]);
  });

  test('G12 Permissions shows roles and evidence, revokes a grant and lifts a no', async () => {
    const command = 'node src/check.js';
    const tests = { command, runs: 5, pass_rate: 0.8 };
    const home = await project({
      policy: {
        sandbox: 'off',
        deny_paths: ['*.pem'],
        allowed_tools: [...policy.allowed_tools, { name: 'shell_exec', allowed_commands: [command], ask: 'never' }],
        stages: [{ name: 'observe' }, { name: 'ship', unlock_when: { days: 7, tests } }],
      },
    });
    const server = await up(home);
    const answers = ['no', 'grant', 'yes'];
    const agent = await server.connect({ elicit: () => choose(answers.shift(), 'Not that') });
    await write(agent, 'src/no.js');
    for (const code of [1, 0]) {
      await write(agent, 'src/check.js', `process.exit(${code});\n`);
      await agent.finish('shell_exec', { command, purpose: 'Check' });
    }

    const page = await open(server.inbox_url);
    await visit(page, 'Permissions');
    await shows(page, 'main', /Mode: standard.*src\/no\.js.*Not that.*Read: src\/\*\*.*Never.*\*\.pem/);
    await shows(page, '.ladder [aria-current]', 'observe');
    await shows(page, '.plot', '2 of 5 runs, 50% passed (needs 80%)');
    const marks = ['.run.good', '.run.bad', '.owed'].map((selector) => page.locator(selector).count());
    expect(await Promise.all(marks)).toEqual([1, 1, 3]);

    const [{ task }] = await home.json('grants');
    expect(await page.locator('.standing a').first().getAttribute('href')).toBe(`#activity?task=${task}`);
    await button(page, 'Revoke').click();
    await shows(page, 'main', 'No grant is in force');
    await button(page, 'Lift').click();
    await shows(page, 'main', 'No refusal is in force');
    expect(await write(agent, 'src/no.js')).toMatchObject({ status: 'done' });
    expect(answers).toEqual([]);
    await visit(page, 'Activity');
    await shows(page, '.row:has-text("reopen") .subject', /^src\/no\.js \(\w+\)$/);
    await shows(page, '.row:has-text("revoke") .subject', /src\/.* \(\w+\)$/);
    expect(await home.cli('log', '--lang', 'ja')).toMatch(/revoke +.*src\/.*[ぁ-ん]/);
    await visit(page, 'Permissions');

    await home.setPolicy('allowed_tols: []', { accept: false });
    await page.reload();
    await shows(page, '.notice', 'allowed_tols');
  });
});
