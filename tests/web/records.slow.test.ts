import { once } from 'node:events';
import { createServer } from 'node:http';
import { describe, expect, onTestFinished, test } from 'vitest';
import { gateFor } from '../../src/tools/index.ts';
import { requesting } from '../access/support.ts';
import { batch, edit, move, openProject, policyWith, read, remove, write } from '../core/support.ts';
import { daily } from '../drafts/daily.ts';
import { draftProject, submit } from '../drafts/support.ts';
import { GIT_ENV, startRepository } from '../git/repository.ts';
import { noSandbox } from '../sandbox/gated.ts';
import { missing } from '../support/programs.ts';
import { choose, project } from '../support/project.ts';
import { up } from '../support/up.ts';
import { browser, button, shows, visit } from './browser.ts';
import { call } from './fixture.ts';

const open = browser();
const PHONE = { viewport: { width: 375, height: 740 }, hasTouch: true, isMobile: true };
const RAW_WORDS = /not_run|outdated|already_declined|error_exit|check_failed|and \d+ more/;
const TWENTY = Array.from({ length: 20 }, (_, index) => `line ${index + 1}\n`).join('');

const run = (command, more = {}) => ['shell_exec', { command, purpose: 'Try it', ...more }];
const card = (title) => `.task:has(> summary:has-text("${title}"))`;
const row = (page, hasText) => page.locator('.row', { hasText }).first();
const focused = (page) => page.evaluate(() => document.activeElement.tagName);

function withTools(settings, ...tools) {
  const policy = policyWith(settings);
  return { ...policy, allowed_tools: [...policy.allowed_tools, ...tools] };
}

async function handOff(planner, receiver, goal, brief = {}) {
  const { task_id: id } = await planner.finish('handoff', { to: 'worker', goal, paths: ['src/**'], ...brief });
  await receiver.finish('task_accept', { id });
  return id;
}

describe.skipIf(missing('chromium'))('the record on the page', () => {
  test('a card shows what its task did and no more, live, under the limit that binds', async () => {
    const files = { 'src/shared.js': 'start\n', 'src/old.js': 'old\n', 'src/gone.js': 'gone\n' };
    const home = await project({ policy: policyWith({ mode: 'trusted', writing: { max_files: 5 } }), files });
    const server = await up(home);
    const [page, root, sub, a, b] = await Promise.all([
      open(server.inbox_url),
      ...['root_planner', 'sub_planner', 'worker'].map((role) => server.connect({ role })),
      home.connect(),
    ]);
    await visit(page, 'Tasks');
    const plan = await handOff(root, sub, 'The plan', { to: 'sub_planner', max_files: 4 });
    const first = await handOff(sub, a, 'Part A', { max_files: 5 });
    await handOff(sub, b, 'Part B');
    await a.finish(...edit('src/shared.js', 'start\n', 'start\nby A\n'));
    await b.finish(...edit('src/shared.js', 'by A\n', 'by A\nB1\nB2\nB3\n'));
    home.write({ 'src/shared.js': `${home.read('src/shared.js')}mine\n` });
    await a.finish(...batch(move('src/old.js', 'src/new.js'), remove('src/gone.js')));
    await b.finish(...write('src/b.js'));

    await shows(
      page,
      `${card('Part A')} .changed li`,
      /^src\/gone.js deleted *\nsrc\/old.js → src\/new.js moved *\nsrc\/shared.js +\+1$/,
    );
    await shows(page, `${card('Part B')} .changed li`, /^src\/b.js new \+1\nsrc\/shared.js +\+3$/);
    await shows(page, `${card('The plan')} .changed li`, /shared.js +\+4$/);
    await shows(page, `${card('Part A')} summary`, /test-agent#\w+/);
    await button(page.locator(card('Part A')), 'Show the diff').click();
    await shows(page, '.line.added', /^by A$/);
    await a.finish(...edit('src/shared.js', 'start\n', 'begin\n'));
    await shows(page, '.line.added', /^by A\nbegin$/);

    await shows(page, card('Part A'), `4 of 4 files, shared with task ${plan} above`);
    expect((await a.finish(...write('src/more.js'))).code).toBe('budget_exceeded');
    const account = `0 more files, the limit of task ${plan}\nThe gate saw these changes: src/gone.js (deleted), src/old.js → src/new.js (moved), src/shared.js (+2 −1)`;
    expect((await a.call('task_status')).text).toContain(account);
    expect(await home.cli('task', 'show', first)).toContain(account);

    await page.locator(card('The plan')).getByRole('link', { name: 'See its activity' }).click();
    await shows(
      page,
      '.row',
      /fs_write.*src\/b\.js.*worker test-agent#.*fs_batch.*src\/gone.js, src\/old.js → src\/new.js/s,
    );
    expect(await home.cli('log', '--task', plan, '--changed')).toMatch(
      /fs_batch +src\/gone.js, src\/old.js → src\/new.js/,
    );

    await visit(page, 'Tasks');
    await shows(page, `${card('Part B')} .states`, /^in progress$/);
    process.kill(b.transport.pid, 'SIGKILL');
    await shows(page, `${card('Part B')} .states`, /^no agent on it$/);

    // The person has typed in the shared file, so it stays. The undo is logged under the parent.
    await home.cli('undo', '--task', plan, '--skip-changed', '--yes');
    await shows(page, `${card('Part A')} .states`, /partly undone$/);
    await shows(page, card('Part A'), /Not undone, as they were changed sincesrc\/shared.js/);
    expect(await page.locator(card('Part A')).textContent()).not.toMatch(/No file|gone.js/);
    expect((await a.call('task_status')).text).toContain('changed since: src/shared.js');
    expect(await home.cli('task', 'list')).not.toContain('[undone]');
    await visit(page, /^Activity/);
    await shows(page, '.row:has-text("fs_edit")', 'Partly undone');
    await shows(page, '.row:has-text("fs_batch")', 'Undone');
  });

  test("all work without a handoff is listed and told apart, and a worker's own task has its own budget", async () => {
    const home = await project({ policy: policyWith({ writing: { ask: 'never' } }) });
    const opened = openProject(home);
    for (let count = 1; count <= 22; count++) {
      const gate = gateFor(opened);
      await gate.call('fs_write', { path: `src/${count}.js`, content: 'x\n', purpose: `Chore ${count}.` });
      await gate.close();
    }
    const server = await up(home);
    const [page, agent] = await Promise.all([open(server.inbox_url), home.connect({ elicit: () => choose('yes') })]);
    await visit(page, 'Tasks');
    await shows(page, '.task summary', /^Chore 22\.closedWork of worker, with no handoff/);
    expect(await page.locator('.task').count()).toBe(20);
    await button(page, 'Show older tasks').click();
    await shows(page, '.task strong', /Chore 1\.$/);
    expect(await focused(page)).not.toBe('BODY');

    const { id } = await home.json('task', 'new', 'Just one', '--paths', 'src/**', '--max-files', '1');
    await agent.finish('task_accept', { id });
    await agent.finish('handoff', { to: 'worker', goal: 'Go on', paths: ['src/**'], max_files: 6 });
    await agent.finish(...batch(...['a', 'b', 'c', 'd'].map((name) => write(`src/${name}`))));
    await shows(page, `${card('Go on')} .measured`, /^4 of 6 files$/);
    await shows(page, `${card('Just one')} .measured`, /^1 of 1 file$/);
    process.kill(agent.transport.pid, 'SIGKILL');
    await shows(page, `${card('Go on')} .states`, /^closed$/);
  });

  test('Activity finds any file, shows code and masks secrets until asked, on a phone and in Japanese', async () => {
    const deep = 'src/features/authentication/components/forms/validation/schema.ts';
    const schema = (least, secret) => `password: z.string().min(${least}),\napiKey: '${secret}',\n`;
    const home = await project({ policy: policyWith(), files: { [deep]: schema(12, 'OLDSECRET'), 'src/a.js': 'a\n' } });
    const server = await up(home);
    const answers = ['no', 'grant'];
    const [page, agent] = await Promise.all([
      open(server.inbox_url, PHONE),
      server.connect({ elicit: () => choose(answers.shift()) }),
    ]);
    const seven = (name) => batch(...[1, 2, 3, 4, 5, 6, 7].map((number) => write(`src/${name}${number}.js`)));
    for (const each of [seven('no'), seven('no'), seven('file'), move('src/a.js', 'src/b.js')])
      await agent.finish(...each);
    const changed = await agent.finish(...write(deep, schema(4, 'NEWSECRET')));
    for (let count = 0; count < 50; count++) await agent.call(...read('src/b.js'));

    await visit(page, 'Activity');
    await visit(page, 'Older');
    await shows(page, '.row', /fs_move.*src\/a.js → src\/b.js.*By a grant/);
    expect(await focused(page)).toBe('SECTION');
    await page.getByLabel('File or command').pressSequentially('FILE6');
    await shows(page, '.row .subject', /^src\/file1.js, .* and 2 more$/);
    expect(await focused(page)).toBe('INPUT');
    await page.getByLabel('File or command').fill('');
    await shows(page, '.row', 'fs_read');
    await page.getByRole('combobox', { name: 'Tool' }).selectOption('fs_batch');
    await expect.poll(() => page.locator('.row').count()).toBe(3);
    await button(page, '日本語').click();
    await page.locator('.row').nth(1).click();
    await shows(page, '.log', /ほか 2 件.*以前に見送った/);
    expect(await page.locator('main').textContent()).not.toMatch(RAW_WORDS);
    await button(page, 'English').click();
    await page.getByRole('combobox', { name: 'Tool' }).selectOption('All');
    await shows(page, '.row', 'fs_read');
    await page.getByLabel('Only calls that changed files').click();
    await shows(page, '.row .tool', /^fs_write\nfs_move\nfs_batch$/);

    const isCut = (element) => element.scrollWidth > element.clientWidth;
    expect(await row(page, deep).locator('code').evaluate(isCut)).toBe(false);
    expect(await page.locator('main').evaluate(isCut)).toBe(false);
    await row(page, deep).click();
    await shows(page, '.steps', 'as a grant covers it');
    await shows(page, '.line.removed', 'password: z.string().min(12),\napiKey: [masked],');
    await shows(page, '.line.added', 'password: z.string().min(4),\napiKey: [masked],');
    const sizes = await page
      .locator('main :is(button, a, select, [type=search], .tick-box)')
      .evaluateAll((all) => all.map((each) => each.getBoundingClientRect().height));
    expect(Math.min(...sizes)).toBeGreaterThanOrEqual(44);

    const asAgent = { authorization: `Bearer ${server.tokens.worker}` };
    expect((await call(server, `calls/${changed.id}?reveal=1`, undefined, asAgent)).status).toBe(401);
    const unasked = [`calls/${changed.id}`, `undo?id=${changed.id}`, 'tasks', 'activity?changed=1'];
    for (const path of unasked) expect(JSON.stringify(await call(server, path))).not.toContain('SECRET');
    await button(page, 'Show what is masked').click();
    await shows(page, '.line.added', 'NEWSECRET');
    await button(page, 'Mask it again').click();
    await button(page, 'Undo…').click();
    await shows(page, 'dialog .line.added', 'password: z.string().min(12),\napiKey: [masked],');
    await button(page.locator('dialog'), 'Show what is masked').click();
    await shows(page, 'dialog .line.added', 'OLDSECRET');
    expect((await home.cli('log', '--json')) + (await agent.call('task_status')).text).not.toContain('SECRET');
  });

  test('where a file has changed since, the dialog undoes the rest of that very call, and only as previewed', async () => {
    const home = await project({ policy: policyWith({ mode: 'trusted' }) });
    const [page, agent] = await Promise.all([open((await up(home)).inbox_url), home.connect()]);
    await agent.finish(...batch(...['a', 'b', 'c'].map((name) => write(`src/${name}.js`))));
    await agent.finish(...write('src/later.js'));
    home.write({ 'src/a.js': 'mine\n' });
    await visit(page, 'Activity');
    await row(page, 'fs_batch').click();
    await button(page, 'Undo…').click();
    await shows(page, 'dialog .notice', /changed afterwards: src\/a\.js\. /);
    home.write({ 'src/b.js': 'mine too\n' });
    await button(page, 'Undo the rest').click();
    await shows(page, 'dialog .notice', 'I undid nothing');
    await button(page, 'Leave it').click();
    await button(page, 'Undo…').click();
    await shows(page, 'dialog .notice', 'src/a.js, src/b.js');
    await button(page, 'Undo the rest').click();
    await shows(page, '.row:has-text("fs_batch")', 'Partly undone');
    expect(['a', 'b', 'c', 'later'].filter((name) => home.exists(`src/${name}.js`))).toEqual(['a', 'b', 'later']);
  });

  test('each edit in a draft says what became of it, a review what was chosen, and a discard can be undone', async () => {
    const home = await draftProject({ 'src/both.js': TWENTY });
    const server = await up(home);
    const [page, agent] = await Promise.all([open(server.inbox_url, PHONE), home.connect()]);
    const marks = (name) => `.row:has(.tool:text-is("fs_write")):has-text("src/${name}.js") .subject .badge`;
    for (const name of ['kept', 'dropped', 'binned', 'later'])
      await agent.finish(...write(`src/${name}.js`, `${name}\n`));
    await agent.finish(...write('src/both.js', TWENTY.replace('line 1\n', 'first\n').replace('line 20\n', 'last\n')));
    await visit(page, 'Activity');
    await shows(page, marks('kept'), /^Waiting in a draft$/);

    const [{ id: draft }] = await home.json('draft', 'list');
    await home.cli('draft', 'discard', draft, '--only', 'src/binned.js', '--yes');
    const { id } = await agent.call(...submit());
    const parts = { 'src/kept.js': 'land', 'src/dropped.js': 'drop', 'src/both.js': ['land', 'drop'] };
    const lineComments = [{ path: 'src/later.js', line: 1, side: 'new', text: 'Why <b>this?' }];
    const answer = { choice: 'yes', parts, comment: 'Nearly', lineComments };
    await call(server, `requests/${(await home.request()).request.split('.')[1]}/answer`, answer);
    await shows(page, marks('kept'), /^Landed$/);
    await shows(page, marks('dropped'), /^Dropped$/);
    await shows(page, marks('binned'), /^Discarded$/);
    await shows(page, marks('later'), /^Waiting in a draft$/);
    await shows(page, marks('both'), /^Partly landed\nPartly dropped$/);
    await row(page, 'submit').click();
    await shows(
      page,
      '.details',
      /CommentNearlysrc\/later.js:1: Why <b>this\?Droppedsrc\/both.jssrc\/dropped.jsLeft in the draftsrc\/later.js/,
    );
    expect(await page.locator('main').evaluate((main) => main.scrollWidth > main.clientWidth)).toBe(false);
    await row(page, 'submit').click();
    expect(await home.cli('log')).toMatch(
      /kept.js \(landed\)\n.*\(dropped\)\n.*\(discarded\)\n.*\(waiting in a draft\)\n[\s\S]*dropped: src\/both.js, src\/dropped.js, left in the draft: src\/later.js, "Nearly", "src\/later.js:1: Why/,
    );
    expect((await agent.call('task_status')).text).toContain(
      'Dropped by the person: src/both.js, src/dropped.js\nDiscarded by the person: src/binned.js',
    );
    expect(await home.cli('reopen')).toMatch(/src\/dropped.js\S* +"Tidied up"/);

    await home.cli('undo', id, '--yes');
    await shows(page, marks('kept'), /^Undone$/);
    await page.getByLabel('File or command').fill('binned');
    await shows(page, '.row .tool', /^draft_discard\nfs_write$/);
    await row(page, 'draft_discard').click();
    await button(page, 'Undo…').click();
    await shows(page, 'dialog .line.added', 'binned');
    await page.locator('.primary[aria-disabled="false"]').click();
    await shows(page, marks('binned'), /^Waiting in a draft$/);
    await shows(page, '.row:has-text("draft_discard") .subject .badge', /^Undone$/);
    expect((await agent.call(...read('src/binned.js'))).text).toContain('binned');
  });

  test.skipIf(noSandbox())(
    "in draft mode a planner's card has its workers' files, and a worker's loses what the person takes back",
    async () => {
      const home = await draftProject(
        { 'src/a.js': TWENTY },
        { tools: [{ name: 'shell_exec', allowed_commands: ['true'] }] },
      );
      const server = await up(home);
      const elicit = () => choose('yes');
      const [page, root, sub, a, b] = await Promise.all([
        open(server.inbox_url),
        ...['root_planner', 'sub_planner', 'worker'].map((role) => server.connect({ role, elicit })),
        home.connect({ elicit }),
      ]);
      const plan = await handOff(root, sub, 'The plan', { to: 'sub_planner' });
      const parts = [];
      for (const [worker, goal] of [
        [a, 'Part A'],
        [b, 'Part B'],
      ])
        parts.push(await handOff(sub, worker, goal, { acceptance: ['true'] }));
      await a.finish(...write('src/a.js', TWENTY.replace('line 1\n', 'first\n').replace('line 20\n', 'last\n')));
      await b.finish(...write('src/b.js'));
      await visit(page, 'Tasks');
      await shows(page, `${card('The plan')} .changed li`, /^src\/a.js +\+2−2\nsrc\/b.js new \+1$/);
      expect(await page.locator(card('The plan')).getByRole('link', { name: 'Review it' }).count()).toBe(0);
      for (const [goal, file] of [
        ['Part A', /a\.js/],
        ['Part B', /b\.js/],
      ]) {
        await page.locator(card(goal)).getByRole('link', { name: 'Review it' }).click();
        await shows(page, '#question', goal);
        await shows(page, '.drafted', file);
        await visit(page, 'Tasks');
      }

      for (const [index, worker] of [a, b].entries()) {
        await worker.finish('task_report', { summary: 'Done' });
        await sub.finish('task_review', { id: parts[index], accept: true });
      }
      const { version } = (await call(server, `drafts/${plan}`)).body;
      const answer = { choice: 'yes', parts: { 'src/a.js': ['land', 'leave'], 'src/b.js': 'drop' } };
      await call(server, `drafts/${plan}/answer?version=${version}`, answer);
      await shows(page, `${card('The plan')} summary`, / 1 file /);
      await shows(page, `${card('Part A')} .changed li`, /Partly landedPartly waiting/);
      await shows(page, `${card('Part A')} .checks`, 'Passed');
      await shows(page, card('Part B'), /Dropped by the personsrc\/b.js.*No file.*out of date/);

      await home.cli('undo', '--yes');
      await home.cli('draft', 'discard', plan, '--yes');
      await shows(page, card('Part A'), /undone.*Discarded by the personsrc\/a.js.*No file.*out of date/);
      expect(await home.cli('task', 'show', parts[0])).toMatch(
        /changes: none\n.*out of date\n.*undone its changes: all/,
      );
    },
  );

  test('Permissions shows what binds each role now, and says what a revoke leaves in force', async () => {
    const roles = {
      docs: { allowed_tools: [{ name: 'fs_write', paths: ['docs/**'], deny_paths: ['docs/legal/**'] }] },
    };
    const settings = { roles, require_handoff: true, client_tools: ['WebSearch'], may_request: ['paths'] };
    const home = await project({ policy: policyWith({ ...settings, writing: { paths: ['src/**', 'lib/**'] } }) });
    const server = await up(home);
    const answers = ['no', 'no', 'grant', 'grant', 'yes'];
    const [page, agent, trusted] = await Promise.all([
      open(server.inbox_url),
      server.connect({ elicit: () => choose(answers.shift()) }),
      home.connect({ args: ['--mode', 'trusted', '--role', 'docs'] }),
    ]);
    await agent.finish(
      'task_accept',
      await home.json('task', 'new', 'Tidy', '--paths', '**').then(({ id }) => ({ id })),
    );
    await agent.finish('fs_write', { path: 'src/a.js', content: '1\n', purpose: 'A short one' });
    await agent.finish('fs_write', { path: 'src/a.js', content: '1\n2\n', purpose: 'A longer one' });
    await agent.finish(...write('src/inner/b.js'));
    await agent.finish(...write('src/c.js'));
    await agent.finish(...requesting({ write_paths: ['notes/**'] }));
    expect(answers).toEqual([]);

    await visit(page, 'Tasks');
    await shows(page, card('Tidy'), /Givenaccess.*notes\/\*\*/);
    await visit(page, 'Permissions');
    await shows(page, '.standing li', /src\/a.js \+2A longer one.*\nsrc\/a.js \+1A short one/);
    await shows(
      page,
      '.panel:first-of-type',
      /as docs, is in trusted mode.*handed to it.*go around the gate.*WebSearch/,
    );
    expect(await home.cli('reopen')).toMatch(/\+2 −0 +"A longer one"\n.*\+1 −0 +"A short one"/);
    const role = (name) => `.role:has(h3:text-is("${name}"))`;
    await shows(page, `${role('docs')} .forbidden`, 'docs/legal/**');
    await shows(page, `${role('root_planner')} .forbidden`, 'running a command');
    process.kill(trusted.transport.pid, 'SIGKILL');
    await expect.poll(() => page.locator('.notice').count()).toBe(0);

    const revoke = (hasText) => button(page.locator('.standing li', { hasText }), 'Revoke').click();
    await revoke('src/inner');
    await shows(page, '.toasts', /still won't ask.*src\//);
    await expect.poll(() => page.getByText('src/inner').count()).toBe(0);
    expect(await focused(page)).not.toBe('BODY');
    await revoke('src/');
    await shows(page, '.toasts', "I'll ask again");
    await revoke('notes/');
    await shows(page, '.toasts', 'denied again');
    await button(page, 'Lift').first().click();
    await expect.poll(() => button(page, 'Lift').count()).toBe(1);
    expect(await focused(page)).not.toBe('BODY');

    await home.setPolicy(policyWith({ ...settings, writing: { paths: ['src/**', 'lib/**', 'more/**'] } }), {
      accept: false,
    });
    await shows(page, '.notice', 'duckgate.yaml');
    await shows(page, `${role('worker')} .allowed`, /delete: src\/\*\*, lib\/\*\*Ask/);
    expect(await page.locator('.narrowed').count()).toBe(0);
    await home.setPolicy(policyWith({ ...settings, client_tools: [], deny_paths: ['*.key'] }), { accept: false });
    await shows(page, `${role('worker')} .narrowed`, /not accepted yet.*lib\/\*\*/);
    await shows(page, `${role('worker')} .allowed`, /delete: src\/\*\*Ask/);
    await shows(page, `${role('docs')} .forbidden`, '*.key');
    expect((await agent.call('task_status')).text).toMatch(
      /must also fit.*\n {2}May change: src\/\*\*\n {2}Denied paths: \*.key/s,
    );
    expect(await page.locator('main').textContent()).not.toContain('WebSearch');
  });
});

describe.skipIf(missing('chromium') || missing('git') || missing('curl') || noSandbox())('commands on the page', () => {
  const shell = { name: 'shell_exec', allowed_commands: ['*'], output_paths: ['dist/**'] };

  test('a check goes out of date, a failure shows its output, and an undo names what stays', async () => {
    const check = 'grep good src/a.txt || { echo "expected good"; exit 3; }';
    const tests = { command: 'grep good src/a.txt', runs: 5, pass_rate: 0.8 };
    const settings = {
      mode: 'trusted',
      stages: [{ name: 'first' }, { name: 'next', unlock_when: { tests, ci: { runs: 3, pass_rate: 1 } } }],
    };
    const home = await project({
      policy: withTools(settings, shell, { name: 'git', allowed_operations: ['branch', 'commit'] }),
      files: { 'src/a.txt': 'old\n', 'src/b.txt': 'b\n', '.gitignore': 'dist\n' },
      env: GIT_ENV,
    });
    startRepository(home.root);
    const server = await up(home);
    const [page, root, agent] = await Promise.all([
      open(server.inbox_url),
      server.connect({ role: 'root_planner' }),
      server.connect(),
    ]);
    const id = await handOff(root, agent, 'Make it good', { acceptance: [check] });
    const sendBack = () => root.finish('task_review', { id, accept: false });
    await agent.finish('task_report', { summary: 'All tests pass' });
    await sendBack();
    await agent.finish(...write('src/a.txt', 'good\n'));

    await visit(page, 'Permissions');
    await shows(page, '.plot', '0 of 5 runs');
    await shows(page, '.as-of', /last asked at \d/);
    const askedAt = async () => (await call(server, 'stage')).body.ciAsOf;
    expect(new Set([await askedAt(), await askedAt(), await askedAt()]).size).toBeLessThan(3);
    let loads = 0;
    page.on('response', (response) => response.url().endsWith('/stage') && loads++);
    await agent.finish(...run(tests.command));
    await shows(page, '.plot', '1 of 5 runs');
    await expect.poll(() => loads, { timeout: 15_000 }).toBeGreaterThan(1);

    await agent.finish('task_report', { summary: 'Now they do' });
    await visit(page, 'Tasks');
    await shows(page, '.checks .badge.good', 'Passed');
    await sendBack();
    await agent.finish(...run('mkdir dist && echo built > dist/out.js && echo bad > src/a.txt && rm src/b.txt'));
    await agent.finish(...run(check));
    await agent.finish('git', { operation: 'branch', branch: 'topic', purpose: 'Ship it' });
    await agent.finish('git', { operation: 'commit', message: 'Change it', purpose: 'Ship it' });
    expect((await agent.call('task_status')).text).toMatch(
      /checks: .* → exit 0, out of date\n.*exit 3\nCommits.*git commit topic/s,
    );
    await home.cli('task', 'close', id);
    await shows(page, '.task', /closed.*src\/b.txt deleted.*exit 0, out of date.*exit 3.*git commit topic/);
    expect(await page.locator('.checks .good').count()).toBe(0);
    await button(page, '日本語').click();
    await shows(page, '.checks', '変更前の結果');
    expect(await page.locator('main').textContent()).not.toMatch(RAW_WORDS);
    await button(page, 'English').click();

    expect(await home.cli('undo', '--task', id, '--dry-run')).toMatch(/will stay.*\n- Build output.*dist\/out.js/);
    await button(page, 'Undo the task…').click();
    await shows(page, '.stays li', /dist\/out.js\nCommits.*git commit topic.*\nThe commits that hold.*src\/a.txt$/);
    await page.locator('.primary[aria-disabled="false"]').click();
    await shows(page, '.task .states', /^closedundone$/);
    await shows(page, '.task', 'No file');
    expect(await focused(page)).not.toBe('BODY');
    expect([home.read('src/a.txt'), home.exists('dist/out.js')]).toEqual(['old\n', true]);
    expect(await home.cli('task', 'list')).toContain('[undone]');

    await page.locator('.runs a', { hasText: 'expected good' }).click();
    await shows(page, '.log', /^.*Error exit.*exit 3.*End of its outputexpected good/);
    await visit(page, 'Show all calls');
    await row(page, 'Check failed').click();
    await shows(page, '.details', /exit 3End of its outputexpected good/);
    expect(await home.cli('log', '--tool', 'task_report')).toMatch(/check failed.*\n.* done /);

    await page.getByLabel('Outcome').selectOption('Error exit, or check not passed');
    await shows(page, '.row .outcome', /^Error exit\nCheck failed$/);
    await page.getByLabel('Outcome').selectOption('Done');
    await shows(page, '.row .outcome', /^Done(\nDone)+$/);
    await shows(page, '.row .tool', /task_report.*shell_exec/s);
    expect((await call(server, 'activity?status=done')).body.rows.map(({ outcome }) => outcome)).toContain(
      'error_exit',
    );
  });

  test('an undo says that it takes commits back, and does nothing once that is no longer so', async () => {
    const home = await daily({ files: { 'package.json': '{}' } });
    await home.person('git switch -qc work');
    await home.agent.finish(...write('src/a.js', 'new\n'));
    await home.agent.land({ message: 'Change it' });
    const told = `This takes work back to ${(await home.person('git rev-parse HEAD~')).slice(0, 10)}.`;
    expect(await home.json('undo', '--dry-run')).toMatchObject({ commits: told });
    const page = await open((await up(home)).inbox_url);
    await visit(page, 'Activity');
    await row(page, 'submit').click();
    await button(page, 'Undo…').click();
    await shows(page, 'dialog .notice', told);
    await home.person('git tag built-on');
    await page.locator('.primary[aria-disabled="false"]').click();
    await shows(page, 'dialog .notice', 'I undid nothing');

    await home.person('git tag -d built-on');
    await button(page, 'Leave it').click();
    await button(page, 'Undo…').click();
    await page.locator('.primary[aria-disabled="false"]').click();
    await expect.poll(() => home.person('git log -1 --format=%s')).toBe('Duckgate\n');
  });

  test('a job shows its output and can be stopped, hosts are named, and a running or killed command is listed', async () => {
    // The gate leaves every lookup and connection to this stand-in for the person's own proxy.
    const proxy = createServer((_, reply) => reply.end('hello\n')).listen(0, '127.0.0.1');
    await once(proxy, 'listening');
    onTestFinished(() => void proxy.close());
    const home = await project({
      policy: withTools({ mode: 'trusted', approval: { wait: '0s' } }, { ...shell, domains: ['allowed.test'] }),
      files: { 'src/a.txt': 'a\n' },
      env: { http_proxy: `http://127.0.0.1:${proxy.address().port}` },
    });
    const server = await up(home);
    const [page, agent] = await Promise.all([open(server.inbox_url), home.connect()]);
    await visit(page, 'Tasks');
    await agent.finish(...run('curl -s http://allowed.test/; curl -s http://other.test/'));
    await agent.finish(...run('echo "ready <b>on" "token=ab"cd; sleep 600', { background: true }));
    await shows(page, '.task', /Hosts reachedallowed.test:80Hosts refusedother.test:80/);
    await shows(page, '.job .output', /^ready <b>on token=\[masked\]$/);
    await button(page, 'Stop').click();
    await expect.poll(() => page.locator('.job').count()).toBe(0);
    expect(await home.json('jobs')).toEqual([]);

    await agent.call(...run('sleep 601'));
    await shows(page, '.runs', 'sleep 601 running');
    await visit(page, 'See its activity');
    await row(page, 'curl').click();
    await shows(page, '.details', /Hosts reachedallowed.test:80Hosts refusedother.test:80/);
    await shows(page, '.log li:first-child', /Running.*sleep 601/);
    process.kill(agent.transport.pid, 'SIGKILL');
    await shows(page, '.log li:first-child', /Interrupted.*sleep 601/);
    expect(await home.cli('log')).toMatch(/interrupted.*sleep 601/);
  });
});
