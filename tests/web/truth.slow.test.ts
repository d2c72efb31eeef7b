import { writeFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { requesting } from '../access/support.ts';
import { noSandbox } from '../sandbox/gated.ts';
import { missing } from '../support/programs.ts';
import { project } from '../support/project.ts';
import { up } from '../support/up.ts';
import { armed, browser, button, shows, visit } from './browser.ts';
import { policy, write } from './fixture.ts';

const open = browser();

async function inbox(settings = {}, files = {}) {
  const home = await project({ policy: { ...policy, ...settings }, files });
  const server = await up(home);
  const [page, agent] = await Promise.all([open(server.inbox_url), home.connect()]);
  return { home, page, agent };
}

describe.skipIf(missing('chromium'))('the inbox tells the truth', () => {
  test('it warns of a save, says how each answer ended, and loses neither a comment nor a request', async () => {
    const { home, page, agent } = await inbox({}, { 'src/a.js': 'one\n' });
    const overtaken = write(agent, 'src/a.js', 'two\n');
    await armed(page);
    expect(await page.locator('.notice').count()).toBe(0);
    writeFileSync(home.path('src/a.js'), 'mine\n');
    await shows(page, '.request .notice', 'src/a.js changed after I asked, so a yes would do nothing');
    await button(page, 'Allow').click();
    await shows(page, '.toast.warning', /^(Failed|Not done): src\/a\.js\. .*changed.*The agent has to read it again/);
    expect(await overtaken).toMatchObject({ code: 'stale' });
    const again = write(agent, 'src/a.js', 'two\n');
    await button(page, 'Allow').click();
    await again;
    await shows(page, '.toast', /^Done: src\/a\.js$/);

    // The first load of a question fails, then an answer is lost on its way, and then the reply to one.
    await page.route(/requests\/\d+$/, (route) => route.abort(), { times: 1 });
    const lost = write(agent, 'src/b.js');
    await page.route('**/answer', (route) => route.abort(), { times: 1 });
    await button(page, 'Allow').click();
    await shows(page, '.toast.warning', 'Your answer did not arrive');
    await page.route('**/answer', (route) => route.fetch().then(() => route.abort()), { times: 1 });
    await button(page, 'Allow').click();
    await shows(page, '.toasts', 'Done: src/b.js');
    expect(await lost).toMatchObject({ status: 'done' });
    await shows(page, 'main', 'All quiet');

    write(agent, 'src/c.js').catch(() => {});
    await shows(page, '#question', 'src/c.js');
    const declined = write(agent, 'src/d.js', 'line\n'.repeat(150));
    await page.locator('.queue button', { hasText: 'src/d.js' }).click();
    await shows(page, '.line[data-after="150"]', 'line');
    await page.keyboard.press('PageDown');
    await expect.poll(() => page.locator('.body').evaluate(({ scrollTop }) => scrollTop)).toBeGreaterThan(0);
    await page.getByRole('textbox').fill('Too long');
    await visit(page, 'Activity');
    await visit(page, 'Inbox');
    await shows(page, '#question', 'src/d.js');
    await button(page, 'Decline').click();
    expect(await declined).toMatchObject({ status: 'declined', text: expect.stringContaining('Too long') });
    await shows(page, '#question', 'src/c.js');
    expect(await page.getByRole('textbox').inputValue()).toBe('');
  });

  test('a mistake in the policy shows with its line, and a question about the policy outlives its agent', async () => {
    const home = await project({ policy });
    const wider = { allowed_tools: [{ name: 'fs_read', paths: ['src/**', 'docs/**'] }] };
    await home.setPolicy(wider, { accept: false });
    const agent = await home.connect();
    await agent.call('fs_read', { path: 'docs/a' });
    const { id } = await home.request();
    const page = await open((await up(home)).inbox_url);
    await shows(page, '.request', /Newly allows.*docs\/\*\*/);
    process.kill(agent.transport.pid, 'SIGKILL');
    await agent.client.close();
    expect((await home.json('pending')).map((request) => request.id)).toEqual([id]);

    await home.setPolicy('mode: standard\nallowed_tols: []\n', { accept: false });
    await shows(page, 'main', /duckgate\.yaml:2.*allowed_tols.*allowed_tools.*Every call is denied/s);
    expect(await home.json('pending')).toEqual([]);
    await home.setPolicy(policy, { accept: false });
    await shows(page, 'main', /^All quiet/);
  });

  test('access is allowed and saved to the policy, and the request names its agent', async () => {
    const { home, page, agent } = await inbox({ may_request: ['paths'] }, { 'docs/a.md': 'a\n' });
    const asked = agent.finish(...requesting({ read_paths: ['docs/**'] }));
    await shows(page, '.request', /worker · test-agent#\w+.*docs\/\*\*.*The task needs it.*add it to duckgate\.yaml/s);
    await shows(page, '.queue', /test-agent#\w+/);
    await armed(page);
    await page.keyboard.type('p\n');
    expect(await asked).toMatchObject({ status: 'done' });
    expect(home.read('duckgate.yaml')).toContain('docs/**');
    await shows(page, '.toasts', /^Done.*I saved it in the policy/);
  });

  test.skipIf(noSandbox())('a failed command and its deletions are named, and a question stays readable', async () => {
    const paths = Array.from({ length: 30 }, (_, index) => `src/components/widgets/file-${index + 10}.js`);
    const script = `for f in "\${@:1:11}"; do echo new > $f; done; rm "\${12}"; echo 'SyntaxError: line 3' >&2; exit 2`;
    const shell = { name: 'shell_exec', allowed_commands: ['bash *'], read_project: true };
    const tools = [policy.allowed_tools[0], { ...policy.allowed_tools[1], max_files: 20 }, shell];
    const files = { 'src/format.sh': script, ...Object.fromEntries(paths.map((path) => [path, 'old\n'])) };
    const { home, page, agent } = await inbox({ allowed_tools: tools }, files);
    const command = `bash src/format.sh ${paths.join(' ')}`;
    const outcome = agent.finish('shell_exec', { command, purpose: 'Format' });

    const heightOf = (selector) => page.locator(selector).evaluate(({ clientHeight }) => clientHeight);
    await page.setViewportSize({ width: 375, height: 667 });
    await armed(page);
    expect(await heightOf('.body')).toBeGreaterThan(250);
    await page.setViewportSize({ width: 800, height: 330 });
    const [preview, allow] = await Promise.all(['.file', '.primary'].map((each) => page.locator(each).boundingBox()));
    expect(allow.y).toBeGreaterThan(preview.y + preview.height);
    await page.setViewportSize({ width: 1200, height: 800 });
    await page.locator('.primary[aria-disabled="true"]').waitFor();
    await button(page, 'Allow').click();

    await shows(page, '#question', 'The command failed with exit code 2. May I keep what it changed anyway?');
    await shows(page, '.risks', /Deletes src\/components\/widgets\/file-21\.js\..*may be half done/s);
    await shows(page, '.file:not(.diff)', /has run, exit 2bash src\/format\.sh.*SyntaxError: line 3/s);
    await shows(page, '.contents button:has([aria-label="deleted"])', /^src\/components\/widgets\/file-21\.js−1$/);
    expect(await home.cli('pending')).toMatch(/exit 2.*SyntaxError: line 3.*failed with exit code 2.*Deletes /s);
    await button(page, 'Decline').click();
    expect(await outcome).toMatchObject({ status: 'declined' });

    // The log has this subject in English.
    await button(page, '日本語').click();
    const changes = paths.slice(0, 7).map((path) => ({ op: 'delete', path }));
    const batch = agent.finish('fs_batch', { changes, purpose: 'Unused' });
    await shows(page, '#question', '7 個のファイル');
    await button(page, '見送る').click();
    await shows(page, '.toasts', /見送りました: [^:]* ほか 2 件$/);
    await batch;
  });
});
