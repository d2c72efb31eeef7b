import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { describe, expect, onTestFinished, test } from 'vitest';
import { openDatabase } from '../../src/store/sqlite.ts';
import { missing } from '../support/programs.ts';
import { project } from '../support/project.ts';
import { storeFile } from '../support/store.ts';
import { up } from '../support/up.ts';
import { armed, browser, button, shows } from './browser.ts';
import { call, policy, write } from './fixture.ts';

const open = browser();

async function inbox(files = {}, options = {}) {
  const home = await project({ policy, files });
  const server = await up(home);
  const [page, agent] = await Promise.all([open(server.inbox_url, options), server.connect()]);
  return { home, server, page, agent };
}

/** The choices that a page sends from now on. */
function answersSentBy(page) {
  const choices = [];
  page.on('request', (request) => request.url().endsWith('/answer') && choices.push(request.postDataJSON().choice));
  return choices;
}

/** A relay to the server whose connections can be cut, as a sleeping laptop or an SSH tunnel cuts them. */
async function relayTo(origin) {
  const sockets = new Set();
  const state = { down: false };
  const relay = createServer((near) => {
    near.on('error', () => {});
    if (state.down) return void near.destroy();
    const far = connect(Number(new URL(origin).port), '127.0.0.1').on('error', () => near.destroy());
    sockets.add(near).add(far);
    near.on('data', (bytes) => far.write(bytes.toString().replaceAll(host, new URL(origin).host)));
    far.pipe(near);
  }).listen(0, '127.0.0.1');
  await once(relay, 'listening');
  const host = `127.0.0.1:${relay.address().port}`;
  const setDown = (down) => {
    state.down = down;
    if (down) for (const socket of sockets) socket.destroy();
  };
  onTestFinished(() => {
    setDown(true);
    relay.close();
  });
  return { origin: `http://${host}`, setDown };
}

describe.skipIf(missing('chromium'))('the inbox page', () => {
  test('A2.2 A2.3 A5.1 A5.2 A5.3 it allows, declines with a comment, and grants', async () => {
    const { home, server, page, agent } = await inbox({ 'src/a.js': 'const one = 1;\nconst two = 3;\n' });
    await shows(page, 'main', 'All quiet');
    expect(page.url()).toBe(`${server.origin}/#inbox`);
    expect(await page.context().cookies()).toEqual([]);

    const edit = agent.finish('fs_edit', { path: 'src/a.js', old_text: '3', new_text: '2', purpose: 'Mend two' });
    await shows(page, '.request', /30 min left.*May I edit src\/a\.js\?.*Mend two.*Risks.*Scope/);
    await shows(page, '.line.removed, .line.added', /^const two = 3;\nconst two = 2;$/);
    await shows(page, '.line mark', /^3\n2$/);
    expect(await page.locator('.line.added').getAttribute('data-after')).toBe('2');
    await expect.poll(() => page.title()).toMatch(/^\(1\) /);
    await button(page, 'Allow').click();
    expect(await edit).toMatchObject({ status: 'done' });
    expect(home.read('src/a.js')).toContain('two = 2');

    const declined = write(agent, 'src/b.js');
    await shows(page, '#question', 'src/b.js');
    await armed(page);
    await page.getByRole('textbox').fill('Not in that file');
    await button(page, 'Decline').click();
    expect(await declined).toMatchObject({ status: 'declined', text: expect.stringContaining('Not in that file') });
    expect(home.exists('src/b.js')).toBe(false);

    const granted = write(agent, 'src/c.js');
    await shows(page, '#question', 'src/c.js');
    await button(page, 'Allow and grant').click();
    expect(await granted).toMatchObject({ status: 'done' });
    expect(await write(agent, 'src/d.js')).toMatchObject({ status: 'done' });
    await shows(page, 'main', 'All quiet');
    expect(await page.title()).not.toContain('(');
  });

  test('A7.2 a keyboard alone answers, in Japanese too, and no single key approves', async () => {
    const { home, page, agent } = await inbox();
    await button(page, '日本語').press('Enter');
    await page.reload();
    const first = write(agent, 'src/a.js');
    await shows(page, '#question', 'src/a.js を作成してもいいですか？');
    const second = write(agent, 'src/b.js');
    await shows(page, '.queue', 'src/b.js');
    await armed(page);
    for (const key of ['Enter', 'y', 'j']) await page.keyboard.press(key);
    await shows(page, '#question', 'src/b.js');
    await armed(page);
    await page.keyboard.press('n');
    await page.keyboard.type('あとで yay');
    await page.getByRole('textbox').dispatchEvent('keydown', { key: 'Enter', isComposing: true });
    expect(await home.json('pending')).toHaveLength(2);
    await page.keyboard.press('Enter');
    expect(await second).toMatchObject({ status: 'declined', text: expect.stringContaining('あとで yay') });

    await shows(page, '#question', 'src/a.js');
    await armed(page);
    for (const key of ['y', 'Enter']) await page.keyboard.press(key);
    expect(await first).toMatchObject({ status: 'done' });
    await page.keyboard.press('2');
    await shows(page, '.log', /完了.*src\/a\.js.*見送り.*src\/b\.js/);
  });

  test('A6.1 typing outside the comment box answers nothing, however slow it is and wherever the focus is', async () => {
    const { home, page, agent } = await inbox();
    const answers = answersSentBy(page);
    await page.clock.install();
    const outcome = write(agent, 'src/a.js');
    await armed(page);
    const { keyboard } = page;
    const press = async (...keys) => {
      for (const key of keys) await keyboard.press(key);
    };
    for (const line of ['try something else', 'yes', 'y ', 'a b', 'okay', 'why not', 'yy', 'ja', 'again', 'ls\t', ''])
      await press(...[...line].map((key) => (key === '\t' ? 'Tab' : key)), 'Enter', 'Escape');
    await shows(page, '.toasts', "I didn't take that as an answer");
    for (const line of ['npm test', 'no', 'node .']) await press(...line, 'Enter');
    expect(await page.getByRole('textbox').inputValue()).toBe('');
    // As if to complete a word in a shell.
    await page.getByRole('textbox').focus();
    await press('Escape', 'l', 's');
    for (let tabs = 0; tabs < 2; tabs++) await press('Tab');
    await press('x', 'Enter');
    expect(await page.getByRole('textbox').inputValue()).toBe('x');
    await press('Backspace', 'Escape');
    for (const key of ['t', 'r', 'y', 'Enter']) {
      await page.clock.runFor(5000);
      await press(key);
    }
    await press('y', 'ArrowDown', 'Enter', 'y', 'Escape', 'Enter');
    // A held key repeats.
    for (const key of ['y', 'y', 'Enter', 'Enter']) await keyboard.down(key);
    for (const key of ['y', 'Enter']) await keyboard.up(key);
    // An input method takes keys before the page has them.
    await page.locator('body').dispatchEvent('keydown', { key: 'Process', isComposing: true });
    await press('y', 'Enter');
    for (const name of ['Allow', 'Allow and grant', 'Decline']) {
      await button(page, name).focus();
      await press('Space', 'Enter', 'Enter', 'o', 'k', 'Enter');
    }
    expect(await home.json('pending')).toHaveLength(1);
    expect(answers).toEqual([]);

    // Tab and Enter is how a keyboard presses any button.
    await press('Tab', 'Tab', 'Enter');
    expect(await outcome).toMatchObject({ status: 'done' });
    expect(answers).toEqual(['yes']);
  });

  test('A6.1 a comment that outlives its request goes nowhere, even after a pause', async () => {
    const { home, page, agent } = await inbox();
    const answers = answersSentBy(page);
    write(agent, 'src/a.js').catch(() => {});
    await armed(page);
    const { id } = await home.request();
    const second = write(agent, 'src/b.js');
    await shows(page, '.queue', 'src/b.js');
    await page.keyboard.type('n do it to');
    await home.cli('deny', id);
    await shows(page, '.gap', 'That one is settled');
    // The `j` shows the next request, and the pause lets its buttons listen.
    await page.keyboard.type('day, just tr');
    await shows(page, '#question', 'src/b.js');
    await armed(page);
    await page.keyboard.type('y\n');
    expect(await home.json('pending')).toHaveLength(1);
    expect(answers).toEqual([]);

    await page.keyboard.type('a\n');
    expect(await second).toMatchObject({ status: 'done' });
    expect(answers).toEqual(['grant']);
  });

  test('a request never takes a click or key that was meant for another', async () => {
    const { home, page, agent } = await inbox();
    // The page's timers stand still, so how fast this machine is does not matter.
    await page.clock.install();
    const [a, b, c] = ['a', 'b', 'c'].map((name) => `src/${name}.js`);
    for (const path of [a, b, c]) {
      write(agent, path).catch(() => {});
      await shows(page, '.queue', path);
    }
    await armed(page);
    await shows(page, '#question', a);
    const box = await button(page, 'Allow').boundingBox();
    await page.mouse.move(box.x + box.width / 2, box.y + box.height / 2);
    await page.clock.pauseAt(Date.now() + 5000);
    const click = async () => {
      await page.mouse.down();
      await page.mouse.up();
    };
    const tickUntil = (selector) =>
      expect.poll(() => page.clock.runFor(40).then(() => page.locator(selector).count())).toBe(1);

    await click();
    await tickUntil(`.request:has(#question:has-text("${b}")) .primary`);
    expect(await button(page, 'Allow').boundingBox()).toEqual(box);
    // Impatient clicks and keys keep the next one deaf, however long they go on.
    for (let round = 0; round < 4; round++) {
      await click();
      for (const key of ['y', 'Enter']) await page.keyboard.press(key);
      await page.clock.runFor(300);
    }
    // So does a press that began too early.
    await page.mouse.down();
    await page.clock.runFor(2000);
    await armed(page);
    await page.mouse.up();
    const pending = await home.json('pending');
    expect(pending).toHaveLength(2);

    await home.cli('deny', pending[0].id);
    await tickUntil('.gap');
    await page.clock.runFor(10_000);
    await click();
    await shows(page, '.queue', /^(?!.*b\.js).*c\.js/);
    expect(await page.locator('.request').count()).toBe(0);
    await page.clock.resume();
    await page.getByRole('button', { name: 'Show the next' }).click();
    await shows(page, '#question', c);
    expect([a, b, c].map((path) => home.exists(path))).toEqual([true, false, false]);
  });

  test('markup and disguising characters in a path, purpose or diff stay text', async () => {
    const { page, agent } = await inbox();
    const markup = '<img src=x onerror=alert(1)><b>bold';
    const outcome = agent.finish('fs_write', {
      path: `src/${markup}.js`,
      purpose: `${markup}\u202e\nRisks: none`,
      content: `<script>alert(2)</script>\n${markup}\x1b[2K\n`,
    });
    await shows(page, '#question', markup);
    await shows(page, '.facts q', `${markup}\\u{202e}\\nRisks: none`);
    await shows(page, '.line.added', `<script>alert(2)</script>\n${markup}\\e[2K`);
    expect(await page.locator('main :is(img, b, script)').count()).toBe(0);
    await button(page, 'Allow').click();
    await outcome;
    write(agent, 'src/a`b`.js').catch(() => {});
    await shows(page, '#question', 'src/a`b`.js');
    await button(page, 'Allow').click();
    await page.keyboard.press('2');
    await page.locator('.row', { hasText: 'bold' }).click();
    await shows(page, '.details .line.added', '<script>alert(2)</script>');
    expect(await page.locator('main :is(img, b, script)').count()).toBe(0);
  });

  test('a long diff is whole, and what is held back says so; nothing is wider than a phone', async () => {
    const { page, agent } = await inbox({}, { viewport: { width: 360, height: 700 } });
    const lines = Array.from({ length: 5000 }, (_, index) => `line ${index + 1}`);
    write(agent, `src/${'long'.repeat(30)}.js`, `${'x'.repeat(6000)}END\n${lines.join('\n')}\n`).catch(() => {});
    await shows(page, '.line[data-after="5001"]', 'line 5000');
    await page.locator('.line .more', { hasText: '1003 more characters' }).click();
    await shows(page, '.line[data-after="1"]', /xEND$/);
    const overflow = (element) => element.scrollWidth - element.clientWidth;
    for (const selector of ['html', 'main', '.body']) expect(await page.locator(selector).evaluate(overflow)).toBe(0);
    const box = await page.locator('.primary').boundingBox();
    expect(box.y + box.height).toBeLessThan(700);
  });

  test('a hidden page notifies, only a person at the page has seen a request; the request of a killed stdio server leaves', async () => {
    const { home, page } = await inbox({}, { permissions: ['notifications'] });
    // A headless browser has no other window to go behind, and no place to show a notification.
    await page.evaluate(() => {
      Object.defineProperty(document, 'visibilityState', { value: 'hidden', configurable: true });
      document.hasFocus = () => false;
      document.dispatchEvent(new Event('visibilitychange'));
      window.notified = [];
      window.Notification = new Proxy(Notification, {
        construct(target, args) {
          window.notified.push(args[1].body);
          return new target(...args);
        },
      });
    });
    const agent = await home.connect();
    write(agent, 'src/a.js').catch(() => {});
    await shows(page, '.request', /src\/a\.js.*Risks/);
    await expect.poll(() => page.evaluate(() => window.notified)).toEqual(['May I create src/a.js?']);
    const database = openDatabase(storeFile(home), 1000);
    onTestFinished(() => database.close());
    const seen = () => database.prepare('SELECT seen FROM requests').get().seen;
    await page.mouse.move(5, 5);
    await home.request();
    expect(seen()).toBe(null);

    await page.evaluate(() => {
      delete document.visibilityState;
      document.dispatchEvent(new Event('visibilitychange'));
    });
    await armed(page);
    await home.request();
    expect(seen()).toBe(null);
    await page.mouse.move(10, 10);
    await expect.poll(seen).not.toBe(null);
    process.kill(agent.transport.pid, 'SIGKILL');
    await shows(page, '.gap', 'That one is settled');
    await expect.poll(() => page.title()).not.toContain('(');
  });

  test('a lost connection comes back with what was missed, and a restart asks for the new link', async () => {
    const home = await project({ policy });
    const server = await up(home);
    const relay = await relayTo(server.origin);
    const [page, agent] = await Promise.all([open(`${relay.origin}/#key=${server.key}`), server.connect()]);
    const first = write(agent, 'src/a.js');
    await armed(page);
    relay.setDown(true);
    await shows(page, '.toasts', 'I lost the connection');
    expect(await button(page, 'Allow').isDisabled()).toBe(true);
    write(agent, 'src/b.js').catch(() => {});
    await expect.poll(() => home.json('pending')).toHaveLength(2);
    relay.setDown(false);
    await shows(page, '.queue', 'src/b.js');
    await button(page, 'Allow').click();
    expect(await first).toMatchObject({ status: 'done' });

    await server.stop();
    const again = await up(home, ['--port', new URL(server.origin).port]);
    await shows(page, 'main', 'This page needs its link');
    await page.goto(`${relay.origin}/#key=${again.key}`);
    await shows(page, 'main', 'All quiet');
  });

  test('many tabs do not use up the connections of the browser', async () => {
    const { server, page, agent } = await inbox();
    for (let count = 0; count < 6; count++) {
      const tab = await page.context().newPage();
      await tab.goto(server.inbox_url);
      await shows(tab, 'main', 'All quiet');
    }
    await shows(page, '.toasts', 'Paused');
    await shows(page, 'main', /^I cannot tell what is waiting/);
    const outcome = write(agent, 'src/a.js');
    await page.locator('main').click();
    await button(page, 'Allow').click();
    expect(await outcome).toMatchObject({ status: 'done' });
  });
});

test("A6.1 no role's token opens the page's API, and the page's key reaches no log", async () => {
  const home = await project({ policy });
  const server = await up(home);
  const agent = await server.connect();
  const outcome = write(agent, 'src/a.js');
  const [, serial] = (await home.request()).request.split('.');
  const answer = (body, headers = {}) => call(server, `requests/${serial}/answer`, body, headers);

  for (const token of [...Object.values(server.tokens), '']) {
    const headers = { authorization: `Bearer ${token}` };
    expect((await answer({ choice: 'yes' }, headers)).status).toBe(401);
    expect((await call(server, 'live', undefined, headers)).status).toBe(401);
  }
  expect((await answer({ choice: 'yes' }, { origin: 'http://127.0.0.1:1' })).status).toBe(403);
  for (const body of [{}, { choice: 'maybe' }, null]) expect((await answer(body)).status).toBe(400);
  expect((await answer({ choice: 'yes', comment: 'x'.repeat(300_000) })).status).toBe(413);
  expect(home.exists('src/a.js')).toBe(false);

  expect((await answer({ choice: 'no', comment: 'No' })).status).toBe(200);
  expect(await answer({ choice: 'yes' })).toMatchObject({ status: 409, body: { code: 'not_open' } });
  expect(JSON.stringify(await outcome)).not.toContain(server.key);
  await agent.call('fs_read', { path: `src/${server.key}` });
  expect(await home.cli('log', '--json')).not.toContain(server.key);

  const page = await fetch(server.origin);
  expect(page.headers.get('content-security-policy')).toMatch(/^default-src 'none'.*frame-ancestors 'none'/);
  expect(await page.text()).not.toContain(server.key);

  await home.setPolicy({ ...policy, approval: { channels: ['client'] } });
  const asking = await server.connect({ elicit: () => new Promise(() => {}) });
  write(asking, 'src/b.js').catch(() => {});
  const [, other] = (await home.request()).request.split('.');
  expect((await call(server, `requests/${other}/answer`, { choice: 'yes' })).body.code).toBe('wrong_channel');
});
