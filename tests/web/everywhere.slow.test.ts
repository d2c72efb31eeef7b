import axe from 'axe-core';
import { describe, expect, test } from 'vitest';
import { submit } from '../drafts/support.ts';
import { missing } from '../support/programs.ts';
import { project } from '../support/project.ts';
import { up } from '../support/up.ts';
import { armed, browser, button, shows } from './browser.ts';
import { policy } from './fixture.ts';
import { FILES, fileOf, fillDraft, tick } from './review-fixture.ts';

const open = browser();
const DEEP = 'src/features/checkout/payment/providers/adapters/the-name.ts';

/** A project with something in every view: a grant, a no, a failure, a request, and then a review. */
async function busyProject(options = {}) {
  const home = await project({ policy: { ...policy, approval: { wait: '0s' } }, files: FILES });
  const server = await up(home);
  const [page, agent, drafter] = await Promise.all([
    open(server.inbox_url, options),
    server.connect(),
    home.connect({ args: ['--mode', 'draft'] }),
  ]);
  await fillDraft(drafter);
  await agent.call('fs_read', { path: 'elsewhere' });
  const ask = (path) => agent.call('fs_write', { path, content: 'const a = 1; // one\n', purpose: 'Add a file' });
  await ask(DEEP);
  await drafter.call(...submit());
  await shows(page, '.queue', /May I create.*May I apply/s);
  return { home, page, ask };
}

async function seriousFaults(page) {
  const faults = [];
  for (const colorScheme of ['light', 'dark']) {
    await page.emulateMedia({ colorScheme });
    const { violations, passes } = await page.evaluate(() =>
      window.axe.run({ resultTypes: ['violations'], preload: false }),
    );
    expect(passes.map(({ id }) => id)).toContain('color-contrast');
    for (const { id, impact, nodes } of violations) {
      if (['serious', 'critical'].includes(impact))
        faults.push(...nodes.map(({ target, any }) => `${colorScheme} ${id} ${target} ${any[0]?.message ?? ''}`));
    }
  }
  return faults;
}

/** A diff's lines keep their height, and a link in a sentence its size. */
const smallTargets = (page) =>
  page.locator(':is(button:not(.gutter), input, select, summary, nav a):visible').evaluateAll((targets) =>
    targets
      .map((target) => (target.type === 'checkbox' ? target.closest('label') : target))
      .filter(({ offsetWidth, offsetHeight }) => Math.min(offsetWidth, offsetHeight) < 44)
      .map(({ outerHTML }) => outerHTML.slice(0, 100)),
  );

/** Goes through every view, and gives what `inspect` finds in each. */
async function walk({ home, page, ask }, inspect) {
  const found = {};
  const at = async (name, selector) => {
    await page.locator(selector).first().waitFor();
    // A button that is fading in has no colour to judge yet.
    await page.locator('.primary[aria-disabled="true"]').waitFor({ state: 'detached' });
    await page.evaluate(() => Promise.allSettled(document.getAnimations().map(({ finished }) => finished)));
    const faults = await inspect(page);
    if (faults.length > 0) found[name] = faults;
  };
  await armed(page);
  await at('request', '.line');
  await button(page, 'Decline').click();
  await button(page, 'Apply all').waitFor();
  await tick(page, 'src/long.ts, hunk 2', 'Drop');
  await tick(page, 'src/kept.py', 'Leave');
  await fileOf(page, 'src/long.ts').getByRole('button', { name: 'Comment on line 5', exact: true }).click();
  await at('review', 'textarea');
  await page.locator('.primary').click();
  await at('ending', '.gap h2');
  await ask('src/granted.js');
  await home.cli('approve', (await home.request()).id, '--grant');
  for (const [view, selector] of [
    ['tasks', '.task'],
    ['permissions', 'button:has-text("Revoke")'],
    ['activity', '.row'],
  ]) {
    await page.locator(`nav a[href="#${view}"]`).click();
    await at(view, selector);
  }
  await page.locator('.row', { hasText: 'src/granted.js' }).click();
  await at('a call', '.details .line');
  await button(page, 'Undo…').click();
  await at('undo', 'dialog .line');
  return found;
}

describe.skipIf(missing('chromium'))('every view', () => {
  test('axe-core finds no serious fault in either theme, and the focus never falls to the body', async () => {
    const busy = await busyProject();
    const { page } = busy;
    await page.evaluate(axe.source);
    expect(await walk(busy, seriousFaults)).toEqual({});

    const focusIsInView = () =>
      expect.poll(() => page.evaluate(() => !!document.activeElement.closest('main'))).toBe(true);
    await button(page, 'Undo').click();
    await shows(page, '.toasts', 'Undone');
    await focusIsInView();
    await page.keyboard.press('4');
    for (const name of ['Revoke', 'Lift']) {
      await button(page, name).first().waitFor();
      const count = await button(page, name).count();
      await button(page, name).first().click();
      await expect.poll(() => button(page, name).count()).toBe(count - 1);
      await focusIsInView();
    }
  });

  test('on a phone, targets fit a finger, a message covers nothing, and a long path keeps its name', async () => {
    const busy = await busyProject({ viewport: { width: 360, height: 740 }, hasTouch: true, isMobile: true });
    const { page } = busy;
    await shows(page, '.queue strong', /^May I create …\/the-name\.ts\?/);
    await armed(page);
    await page.keyboard.type('what\n');
    await shows(page, '.toasts', "I didn't take that as an answer");
    const [header, toast, main] = await Promise.all(
      ['.top', '.toast', 'main'].map((selector) => page.locator(selector).boundingBox()),
    );
    expect(toast.y).toBeGreaterThanOrEqual(header.y + header.height);
    expect(toast.y + toast.height).toBeLessThanOrEqual(main.y + 1);

    const tooWide = () =>
      page.locator('main').evaluate((view) => {
        const stickOut = [...view.querySelectorAll('*')].filter(
          (each) => each.getBoundingClientRect().right > innerWidth,
        );
        return view.scrollWidth > view.clientWidth
          ? ['too wide', ...stickOut.map(({ outerHTML }) => outerHTML.slice(0, 100))]
          : [];
      });
    expect(await walk(busy, async () => [...(await smallTargets(page)), ...(await tooWide())])).toEqual({});
  });

  test('a composed Japanese input answers nothing, in any box or in none', async () => {
    const { home, page } = await busyProject();
    const answers = [];
    page.on('request', (request) => request.url().endsWith('/answer') && answers.push(request.postDataJSON()));
    const ime = await page.context().newCDPSession(page);
    const key = (name) =>
      ime.send('Input.dispatchKeyEvent', { type: 'rawKeyDown', key: name, windowsVirtualKeyCode: 229 });
    /** As an input method does it: each key goes to it, Escape takes a conversion back, and Enter settles the text. */
    async function compose(letters, text) {
      for (const letter of letters) {
        await key(letter);
        await ime.send('Input.imeSetComposition', { text, selectionStart: text.length, selectionEnd: text.length });
      }
      for (const name of ['Escape', 'Enter']) await key(name);
      await ime.send('Input.insertText', { text });
    }

    for (const card of ['May I create', 'May I apply']) {
      await page.locator('.queue button', { hasText: card }).click();
      await shows(page, '#question', card);
      await armed(page);
      for (const letter of 'yan') {
        await compose(letter, 'あ');
        await page.keyboard.press('Enter');
      }
      await page.keyboard.press('n');
      await compose('yada', 'やだ');
      expect(await page.locator('.answer input').inputValue()).toBe('やだ');
    }
    await fileOf(page, 'src/kept.py').getByRole('button', { name: 'Comment on line 2', exact: true }).click();
    await compose('y', 'よい');
    await page.keyboard.press('Enter');
    await compose('n', 'ね');
    expect(await home.json('pending')).toHaveLength(2);
    expect(answers).toEqual([]);

    await button(page, 'Send back').click();
    await shows(page, '.gap', 'Sent back');
    expect(answers).toEqual([
      {
        choice: 'no',
        comment: 'やだ',
        lineComments: [{ path: 'src/kept.py', side: 'new', line: 2, text: 'よい\nね' }],
      },
    ]);
  });
});
