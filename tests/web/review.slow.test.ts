import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { snapshot } from '../core/support.ts';
import { draftPolicy, draftProject, npmLock, reviewed, submit } from '../drafts/support.ts';
import { noSandbox } from '../sandbox/gated.ts';
import { missing } from '../support/programs.ts';
import { up } from '../support/up.ts';
import { armed, browser, button, shows, visit } from './browser.ts';
import { call, write } from './fixture.ts';
import { change, FILES, fileOf, fillDraft, LONG, reviewProject, tick } from './review-fixture.ts';

const open = browser();

async function drafting(settings = {}) {
  const home = await reviewProject(settings);
  const server = await up(home);
  const [page, agent] = await Promise.all([open(server.inbox_url), home.connect()]);
  return { home, server, page, agent };
}

async function commentOn(page, path, name, text) {
  await fileOf(page, path).getByRole('button', { name, exact: true }).click();
  await page.keyboard.type(text);
}

describe.skipIf(missing('chromium'))('the review of a draft on the page', () => {
  test('it lands some hunks, drops one and leaves a file, and a comment reaches the agent with its place', async () => {
    const { home, page, agent } = await drafting();
    await fillDraft(agent);
    const outcome = agent.finish(...submit());
    await shows(page, '#question', 'May I apply my draft: 5 files');
    await shows(page, '.facts', 'Tidied up');
    expect(await page.locator('.left').count()).toBe(0);
    const signs = await page
      .locator('.file-tree button:has(.sign)')
      .evaluateAll((rows) =>
        rows.map((row) => [row.title, ...[...row.querySelectorAll('.sign')].map(({ title }) => title)]),
      );
    expect(signs).toEqual([
      ['src/package.json', 'added', 'other programs act on it'],
      ['src/gone.js', 'deleted'],
      ['src/kept.py', 'modified'],
      ['src/lib/name.js', 'moved'],
      ['src/long.ts', 'modified'],
    ]);
    await shows(page, '.line.added [data-token="string"]', "'changed 45'");
    await shows(page, '.line.added [data-token="property"]', '"<b>"');
    expect(await page.locator('main b').count()).toBe(0);

    const long = fileOf(page, 'src/long.ts');
    await long.getByRole('button', { name: 'More context' }).nth(1).click();
    await shows(page, '.line[data-before="27"][data-after="27"]', /^export const value27 = 27;$/);
    const numbers = await long
      .locator('[data-after]')
      .evaluateAll((lines) => lines.map(({ dataset }) => +dataset.after));
    expect(numbers.filter((number) => number < 49)).toEqual(Array.from({ length: 47 }, (_, index) => index + 2));

    await commentOn(page, 'src/long.ts', 'Comment on line 45', 'y\nKeep the number');
    await button(page, 'Side by side').click();
    await shows(page, '.pair', "export const value5 = 5;export const value5 = 'changed 5';");
    await commentOn(page, 'src/gone.js', 'Comment on old line 1', 'Still used?');
    await tick(page, 'src/long.ts, hunk 2', 'Drop');
    await tick(page, 'src/long.ts, hunk 3', 'Leave');
    await tick(page, 'src/gone.js', 'Leave');
    await page.getByPlaceholder('A word for the agent').fill('Nearly there');
    await page.keyboard.press('Enter');

    await visit(page, 'Tasks');
    await visit(page, 'Inbox');
    await page.reload();
    await shows(page, '.answer', '3 files to apply, 1 split by hunk, 1 to leave, 2 comments');
    await button(page, 'Apply 4 of 5 files').click();
    await shows(page, '.gap', /Applied 4 files\..*dropped changes to src\/long\.ts.*not applied: src\/gone\.js/s);
    const { status, text } = await outcome;
    expect(status).toBe('done');
    for (const said of [
      'Nearly there',
      "src/long.ts:45 `export const value45 = 'changed 45';`: y\nKeep the number",
      'src/gone.js:1 (old) `gone();`: Still used?',
    ])
      expect(text).toContain(said);
    expect(home.read('src/long.ts')).toBe(LONG.replace('= 5;', "= 'changed 5';"));
    expect(['src/gone.js', 'src/lib/name.js'].map((path) => home.exists(path))).toEqual([true, true]);

    await button(page, 'Show the draft as it is now').click();
    await shows(page, '.line.added', /^export const value80 = 'changed 80';$/);
  });

  test('after a no it shows what has changed since, keeps notes through a withdrawal, and admits a conflict', async () => {
    const { home, page, agent } = await drafting();
    const start = snapshot(home.root);
    await fillDraft(agent);
    const declined = agent.finish(...submit());
    await button(page, 'Apply all').waitFor();
    await commentOn(page, 'src/kept.py', 'Comment on line 2', 'Three, please');
    await button(page, 'Send back').click();
    await shows(page, '.gap', 'Sent back');
    expect(await declined).toMatchObject({
      status: 'declined',
      text: expect.stringContaining('src/kept.py:2 `return 2`: Three'),
    });
    expect(snapshot(home.root)).toEqual(start);

    await change(agent, 'src/kept.py', '2', '3');
    await agent.call(...submit());
    await page.getByRole('button', { name: 'Show the next' }).click();
    await button(page, 'Since your last look (1)').click();
    await shows(page, '.previews:not(.drafted) .line:not(.same)', /^ {4}return 2\n {4}return 3$/);
    await button(page, 'All changes').click();
    await commentOn(page, 'src/kept.py', 'Comment on line 2', 'On three');
    await commentOn(page, 'src/gone.js', 'Comment on old line 1', 'On gone');
    await tick(page, 'src/long.ts, hunk 1', 'Drop');

    await change(agent, 'src/kept.py', '3', '4');
    await change(agent, 'src/long.ts', '= 20;', '= 21;');
    await shows(page, '.gap', 'this review is withdrawn');
    const conflicting = agent.finish(...submit());
    await page.getByRole('button', { name: 'Show the next' }).click();
    await shows(page, '.outdated', 'src/kept.py:2On three');
    await shows(page, '.answer', '3 files to apply, 2 to leave, 1 comment');
    await tick(page, 'src/kept.py', 'Apply');

    writeFileSync(join(home.root, 'src/kept.py'), FILES['src/kept.py'].replace('1', '9'));
    await button(page, 'Apply 4 of 5 files').click();
    await shows(page, '.gap', /I could not apply the draft.*later changes to src\/kept\.py in your files/s);
    expect(await conflicting).toMatchObject({ status: 'failed', code: 'conflict' });
    expect(home.exists('src/gone.js')).toBe(true);
  });

  test("a conflict is called one, with each draft's agent, and a failure is in the page's language", async () => {
    const { home, page, agent } = await drafting();
    await change(agent, 'src/kept.py', '1', '2');
    const other = await home.connect();
    await change(other, 'src/kept.py', '1', '3');
    expect(await reviewed(home, other)).toMatchObject({ status: 'done' });
    const [{ id }] = await home.json('draft', 'list');
    const refused = await home.run(['draft', 'apply', id]);
    expect(refused.stderr).toMatch(/later changes to src\/kept\.py.*The draft \w+ of test-agent#\w+ has landed there/s);

    expect(await agent.finish(...submit())).toMatchObject({ code: 'conflict' });
    expect(await home.cli('draft', 'list')).toMatch(/worker \(test-agent#\w+\) · in conflict/);
    await page.reload();
    await shows(page, '.request', /In conflict.*test-agent#.*conflicts with later changes to src\/kept\.py/s);
    expect(await page.locator('.request').textContent()).not.toContain('still at it');

    await home.cli('draft', 'discard', id);
    await change(agent, 'src/long.ts', '= 5;', '= 6;');
    await agent.call(...submit());
    const request = await home.request();
    await home.setPolicy(draftPolicy({ deny_paths: ['long.ts'] }));
    await page.getByRole('button', { name: '日本語' }).click();
    await page.locator('.queue button', { hasText: 'レビュー' }).click();
    await armed(page);
    await button(page, 'すべて反映する').click();
    await shows(page, '.gap', new RegExp(`${request.draft} を反映できませんでした。src/long\\.ts は deny_paths の`));
  });

  test('a tick or a fold never covers a change that came after it', async () => {
    const { home, page, agent } = await drafting();
    // `Aa` and `BB` are the same to the best-known hash of strings.
    for (const name of ['applied', 'dropped', 'same']) await write(agent, `src/${name}.js`, 'Aa\n');
    await shows(page, '.request', 'same.js');
    await button(page, 'Review it now').click();
    await tick(page, 'src/applied.js', 'Apply');
    await tick(page, 'src/dropped.js', 'Drop');
    await fileOf(page, 'src/applied.js').locator('.fold').click();
    await shows(page, '.line.added', /^Aa\nAa$/);

    for (const name of ['applied', 'dropped', 'late']) await write(agent, `src/${name}.js`, 'BB\n');
    await expect
      .poll(async () => {
        const again = button(page, 'Show the draft as it is now');
        if (await again.isVisible()) await again.click();
        return page.locator('.overtaken').allTextContents();
      })
      .toEqual([expect.stringContaining('"Leave": src/applied.js, src/dropped.js, src/late.js')]);
    await shows(page, '.line.added', /^BB\nBB\nBB\nAa$/);
    await tick(page, 'src/late.js', 'Apply');
    await shows(page, '.overtaken', /src\/dropped.js$/);
    await button(page, 'Apply 2 of 4 files').click();
    await shows(page, '.gap', /Applied 2 files.*not applied: src\/applied.js, src\/dropped.js/s);
    expect(['applied', 'late', 'same'].map((name) => home.exists(`src/${name}.js`))).toEqual([false, true, true]);
  });

  test.skipIf(noSandbox())(
    'it leads with a failed check, outdates one on a save, and finds a file among 300',
    async () => {
      const tools = [{ name: 'shell_exec', allowed_commands: ['*'], read_project: true }];
      const checks = ['true', 'echo "<b>It broke"; false'];
      const { home, page, agent } = await drafting({ tools, checks, writing: { max_files: 300 } });
      const run = (command) => agent.finish('shell_exec', { command, purpose: 'Try it' });
      await run('for n in $(seq 100 399); do echo "line $n" > src/f$n.txt; done');
      await run('test -f src/missing');
      await agent.call(...submit({ despite_checks: true }));
      await shows(page, '.facts > :nth-child(2)', /^Passed true exit 1 echo .* <b>It broke$/);
      await shows(page, '.review-commands', /^2 other commandsfor n in .*done test -f src\/missing exit 1$/);
      await shows(page, '.risks', 'this failed');
      home.write({ 'src/kept.py': 'saved\n' });
      await shows(page, '.review-checks li', /^Passed true out of date\nexit 1 .* out of date$/);
      expect(await page.locator('.risks').innerText()).not.toContain('this failed');
      await shows(page, '.risks', 'I looked for secrets in the first 200 files only');

      await page.getByPlaceholder('Find a file').fill('F39');
      await expect.poll(() => page.locator('.leaf').count()).toBe(10);
      await page.getByTitle('src/f391.txt').click();
      const isOnScreen = (file) => file.getBoundingClientRect().top > 0 && file.getBoundingClientRect().bottom < 700;
      await expect.poll(() => fileOf(page, 'src/f391.txt').evaluate(isOnScreen)).toBe(true);
      await shows(page, '.drafted > :last-child', 'line 399');
    },
  );

  test.skipIf(noSandbox())('a draft that is held still takes no yes to a tick that a save has outdated', async () => {
    const tools = [{ name: 'shell_exec', allowed_commands: ['true'] }];
    const { home, page, agent } = await drafting({ tools, checks: ['true'] });
    await write(agent, 'src/a.js');
    await agent.finish('shell_exec', { command: 'true', purpose: 'Check' });
    await shows(page, '.review-checks li', /^Passed true ?$/);
    await button(page, 'Review it now').click();
    home.write({ 'src/kept.py': 'saved\n' });
    await button(page, 'Apply all').click();
    await shows(page, '.gap', /I could not apply the draft.*out of date now/s);
    await button(page, 'Show the draft as it is now').click();
    await shows(page, '.review-checks li', /^Passed true out of date$/);
    expect(home.exists('src/a.js')).toBe(false);
  });

  test.skipIf(noSandbox())('nor does a submitted one, before the page has looked again', async () => {
    const tools = [{ name: 'shell_exec', allowed_commands: ['true'] }];
    const { home, page, agent } = await drafting({ tools, checks: ['true'] });
    await write(agent, 'src/a.js');
    await page.route('**/facts', (route) => route.abort());
    const told = agent.finish(...submit());
    await button(page, 'Apply all').waitFor();
    await shows(page, '.review-checks li', /^Passed true ?$/);
    home.write({ 'src/kept.py': 'saved\n' });
    await button(page, 'Apply all').click();
    expect([(await told).code, home.exists('src/a.js')]).toEqual(['stale', false]);
  });

  test('a draft shows as it grows, and lands unsubmitted only as it was seen', async () => {
    const { home, server, page, agent } = await drafting();
    const start = snapshot(home.root);
    await write(agent, 'src/a.js', 'first();\n');
    await shows(page, '.request', /In progress.*first\(\);/);
    await write(agent, 'src/b.js', 'second();\n');
    await shows(page, '.request', 'second();');
    await button(page, 'Review it now').click();
    await armed(page);
    const draft = (await page.locator('.meta .id').textContent()).slice(3);
    const { version } = (await call(server, `drafts/${draft}`)).body;

    await write(agent, 'src/c.js', 'third();\n');
    await shows(page, '.request > footer', 'The draft has changed since you began');
    const colourOf = (selector) => page.locator(selector).evaluate((element) => getComputedStyle(element).color);
    expect(await colourOf('.unsubmitted > p')).not.toBe(await colourOf('.meta'));
    expect(await page.locator('.request').textContent()).not.toContain('third');
    const answer = (seen, body) => call(server, `drafts/${draft}/answer?version=${seen}`, body);
    expect((await answer(version, { choice: 'yes' })).body.code).toBe('stale');
    const now = (await call(server, `drafts/${draft}`)).body.version;
    expect((await answer(now, { choice: 'yes', parts: { 'src/a.js': 'keep' } })).status).toBe(400);
    expect((await answer(now, { choice: 'yes', parts: { 'src/z.js': 'land' } })).body.code).toBe('invalid_arguments');
    const many = Array(201).fill({ path: 'src/a.js', line: 1, side: 'new', text: 'Hm' });
    expect((await answer(now, { choice: 'no', lineComments: many })).body.text.en).toMatch(/201 comments.*200/);
    expect((await call(server, `drafts/${draft}/lines?path=src/long.ts`)).status).toBe(404);
    expect(snapshot(home.root)).toEqual(start);

    // No `submit` waits for this answer, so it comes with the agent's next reply, once.
    const lineComments = [{ path: 'src/a.js', line: 1, side: 'new', text: 'Why first?' }];
    expect((await answer(now, { choice: 'no', lineComments })).body.state).toBe('ended');
    const read = async () => (await agent.call('fs_read', { path: 'src/a.js' })).text;
    expect(await read()).toContain('src/a.js:1 `first();`: Why first?');
    expect(await read()).not.toContain('Why first?');

    await agent.client.close();
    await shows(page, '.queue', 'Not submitted');
    await button(page, 'Show the draft as it is now').click();
    await shows(page, '.request', 'third();');
    await button(page, 'Apply all').click();
    await shows(page, '.gap', 'Applied 3 files.');
    expect(home.read('src/c.js')).toBe('third();\n');
    await button(page, 'Undo…').click();
    await button(page, 'Undo').click();
    await expect.poll(() => snapshot(home.root)).toEqual(start);
    await shows(page, '.gap', /^You undid this\.(?!.*[aA]pplied)/s);
  });

  test('notes outlive a restart of `up`, and end with an answer that is given elsewhere', async () => {
    const { home, server, page, agent } = await drafting();
    for (const name of ['a', 'b']) await write(agent, `src/${name}.js`);
    const { id } = await agent.call(...submit());
    await tick(page, 'src/a.js', 'Drop');
    await commentOn(page, 'src/b.js', 'Comment on line 1', 'On b');
    await page.getByPlaceholder('A word for the agent').fill('Overall');

    await server.stop();
    const again = await up(home, ['--port', new URL(server.origin).port]);
    const tab = await page.context().newPage();
    await tab.goto(again.inbox_url);
    await shows(tab, '.answer', '1 file to apply, 1 to drop, 1 comment');
    expect(await tab.getByPlaceholder('A word for the agent').inputValue()).toBe('Overall');

    await home.cli('deny', id);
    await agent.finish('wait', { id });
    await write(agent, 'src/c.js');
    await agent.call(...submit());
    await tab.getByRole('button', { name: 'Show the next' }).click();
    await shows(tab, '.answer', /Apply all3 files to apply$/);
    expect(await tab.getByPlaceholder('A word for the agent').inputValue()).toBe('');
  });

  test('a comment can be finished while the draft is revised or submitted, and no key of it is a shortcut', async () => {
    const { page, agent } = await drafting();
    await write(agent, 'src/a.js');
    await button(page, 'Review it now').click();
    await commentOn(page, 'src/a.js', 'Comment on line 1', 'Use');
    await agent.call(...submit());
    await shows(page, '.inbox-view > .notice', 'no longer current');
    await page.keyboard.type(' 2 keys');
    await page.keyboard.press('Escape');
    await shows(page, '#question', 'May I apply');

    await page.locator('.line-comment textarea').click();
    await write(agent, 'src/b.js');
    await shows(page, '.inbox-view > .notice', 'no longer current');
    expect(await button(page, 'Apply all').isDisabled()).toBe(true);
    await page.keyboard.type(', just 3');
    await page.keyboard.press('Escape');
    await shows(page, '.gap', 'this review is withdrawn');
    const outcome = agent.finish(...submit());
    await page.getByRole('button', { name: 'Show the next' }).click();
    await armed(page);
    await page.keyboard.type('npm test\n');
    await shows(page, '.toasts', "I didn't take that as an answer");
    await page.keyboard.type('n Thanks\n');
    expect((await outcome).text).toMatch(/Thanks.*Use 2 keys, just 3/s);
    await shows(page, '.gap', 'Sent back');
  });

  test('a failure names its draft, and goes once that draft is answered again', async () => {
    const { home, page, agent } = await drafting();
    await change(agent, 'src/kept.py', '1', '2');
    const failing = agent.finish(...submit());
    await armed(page);
    home.write({ 'src/kept.py': 'mine\n' });
    await button(page, 'Apply all').click();
    await shows(page, '.toast.warning', /^I could not apply the draft \w+ of worker\./);
    await failing;
    await agent.finish('fs_read', { path: 'src/kept.py' });
    await write(agent, 'src/kept.py', 'ours\n');
    await reviewed(home, agent);
    expect(home.read('src/kept.py')).toBe('ours\n');
    await shows(page, '.toasts', /^$/);
  });

  test('code comes first, a lock file as its packages, and whitespace can be hidden', async () => {
    const code = (indent, last) => `${indent}a();\n${LONG}${indent}b();\n${last}\n`;
    const home = await draftProject({ 'src/z.js': code('', 'rm(a);'), 'src/a/package-lock.json': npmLock({ ms: {} }) });
    const [page, agent] = await Promise.all([open((await up(home)).inbox_url), home.connect()]);
    await write(agent, 'src/a/package-lock.json', npmLock({ ms: { version: '2.0.0' }, '<b>': {} }));
    await write(agent, 'src/b.md');
    await write(agent, 'src/z.js', code('  ', 'r m(a);'));
    const outcome = agent.finish(...submit({ summary: 'Call `b()` later' }));
    await shows(page, '.facts blockquote', /^Call b\(\) later$/);
    await shows(page, '.facts code', /^checks\nb\(\)\nduckgate undo/);
    await shows(page, '.drafted .fold', /^src\/z.js\nsrc\/b.md\nsrc\/a\/package-lock.json$/);
    await shows(page, '.folded li', /^Added: <b> 1.0.0\nChanged: ms 1.0.0 → 2.0.0$/);
    const lock = fileOf(page, 'package-lock.json');
    expect(await lock.locator('.line').count()).toBe(0);
    await button(page, 'Show its diff').click();
    await shows(lock, '.line.added', '"2.0.0"');

    await page.getByLabel('Hide whitespace').check();
    await shows(fileOf(page, 'src/z.js'), '.line:not(.same)', /^Only whitespace changes here.\nrm\(a\);\nr m\(a\);$/);
    await shows(page, '.line[data-before="92"][data-after="92"]', 'b();');
    await tick(page, 'src/z.js, hunk 1', 'Leave');
    await button(page, 'Apply what is ticked').click();
    await outcome;
    expect(home.read('src/z.js')).toBe(code('  ', 'r m(a);').trimStart());
  });
});
