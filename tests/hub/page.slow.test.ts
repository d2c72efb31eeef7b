import { describe, expect, test } from 'vitest';
import { personAt, write } from '../core/support.ts';
import { submit } from '../drafts/support.ts';
import { missing } from '../support/programs.ts';
import { armed, browser, button, shows, visit } from '../web/browser.ts';
import { FILES, fillDraft, LONG, tick } from '../web/review-fixture.ts';
import { CLIENT, startProvider } from './provider.ts';
import { caller, joinedProject, operator, outcomeOf, sample } from './support.ts';

const PHONE = { viewport: { width: 390, height: 780 }, deviceScaleFactor: 2, isMobile: true, hasTouch: true };
const fitsWidth = (page) => page.evaluate(() => document.documentElement.scrollWidth <= 390);

describe.skipIf(missing('chromium'))('on a phone', () => {
  const open = browser();

  test('a listed person signs in with OpenID Connect, and lands part of a draft from another machine', {
    timeout: 180_000,
  }, async () => {
    const provider = await startProvider('okta');
    const admin = await operator({ env: { DUCKGATE_OIDC_SECRET: CLIENT.secret } });
    const { url } = await admin.serve('--oidc-issuer', provider.issuer, '--oidc-client', CLIENT.id);
    provider.admit(url);
    for (const email of ['ann@example.com', 'unverified@example.com']) await admin.cli('hub', 'allow', email);
    const home = await joinedProject(url, await admin.token('--machine', 'build-box'), { mode: 'draft', files: FILES });
    const agent = await home.connect();
    await fillDraft(agent);
    const review = await agent.call(...submit());

    const link = `${url}/#inbox?request=${(await home.request()).request}`;
    const page = await open(link, { ...PHONE, alsoVisits: [provider.issuer] });
    async function signIn(email) {
      await page.context().clearCookies();
      await page.getByRole('button', { name: 'Sign in with 127.0.0.1' }).click();
      await page.locator('[name=email]').fill(email);
      await page.keyboard.press('Enter');
      await page.locator('header.top').waitFor();
    }
    const storedKeys = () =>
      page.evaluate(() => Object.values(localStorage).filter((value) => value.startsWith('duckgate_')).length);
    await signIn('eve@example.com');
    await shows(page, '.notice', "eve@example.com is not on this hub's list");
    await signIn('unverified@example.com');
    await shows(page, '.notice', 'no verified e-mail address');
    expect([await storedKeys(), await page.locator('.queue').count()]).toEqual([0, 0]);

    const finishing = page.waitForRequest(/sign-in\/finish/);
    await signIn('Ann@Example.com');
    await shows(page, '.request .meta', 'build-box');
    expect(page.url()).toBe(link);
    await tick(page, 'src/long.ts, hunk 2', 'Drop');
    await tick(page, 'src/long.ts, hunk 3', 'Leave');
    await tick(page, 'src/gone.js', 'Leave');
    await page.locator('.answer input').fill('The rest can wait');
    await armed(page);
    expect(await fitsWidth(page)).toBe(true);
    await button(page, 'Apply 4 of 5 files').click();

    expect(await outcomeOf(agent, review)).toMatchObject({
      status: 'done',
      text: expect.stringContaining('The rest can wait'),
    });
    expect([home.read('src/long.ts'), home.exists('src/gone.js'), home.exists('src/lib/name.js')]).toEqual([
      LONG.replace('= 5;', "= 'changed 5';"),
      true,
      true,
    ]);
    expect(personAt(home).log(review.id)).toContainEqual(
      expect.objectContaining({ status: 'answered', channel: 'hub', person: 'ann@example.com' }),
    );
    expect(await home.cli('log', '--steps')).toContain('(ann@example.com)');
    await visit(page, 'History');
    await shows(page, '.history', /ann@example.com.*part by part.*Carried out.*build-box/);

    // The provider's code works once.
    expect((await caller(url, '')('sign-in/finish', (await finishing).postData())).status).toBe(401);
    await admin.cli('hub', 'revoke', '--person', 'ann@example.com');
    await shows(page, '.sign-in', 'or been revoked');
    expect([await storedKeys(), await page.locator('.history').count()]).toEqual([0, 0]);
  });

  test('a link pairs it, a notification leads to its request, and what a machine sends stays text', async () => {
    const admin = await operator();
    const { url } = await admin.serve();
    const [key, machine] = [await admin.token('--person', 'ann'), await admin.token('--machine', 'laptop')];
    const markup = '<img src=x onerror=alert(1)>';
    const send = (request) => caller(url, machine)('v1/gates/s/requests', request);
    await send(sample(1, { summary: 'The first' }));
    await send(sample(2, { summary: markup, project: markup, role: markup, body: `+${markup}\u202e` }));
    for (let serial = 3; serial <= 103; serial++) await send(sample(serial));

    const page = await open(`${url}/#key=${key}`, { ...PHONE, locale: 'ja-JP' });
    await shows(page, '.inbox-view > .notice', 'あと 3 件');
    expect(page.url()).toBe(`${url}/#inbox`);
    const devtools = await page.context().newCDPSession(page);
    const { errors, data } = await devtools.send('Page.getAppManifest');
    const { display, icons } = JSON.parse(data);
    expect([errors, display, (await fetch(url + icons[0].src)).headers.get('content-type')]).toEqual([
      [],
      'standalone',
      'image/png',
    ]);

    // A notification opens another tab, and its request is older than any in the queue.
    const tab = await page.context().newPage();
    await tab.goto(`${url}/#inbox?request=call2.2`);
    await page.close();
    await shows(tab, '.request', /laptop · <img src=x.*<img src=x onerror=alert\(1\)>\\u\{202e\}/s);
    expect([await tab.locator('main img').count(), await fitsWidth(tab)]).toEqual([0, true]);
    await armed(tab);
    await button(tab, '見送る').click();
    await shows(tab, '.toasts', 'laptop へ送ります');
    const asking = tab.waitForEvent('dialog').then((dialog) => dialog.dismiss().then(() => dialog.message()));
    await tab.goto(`${url}/#key=someone-elses`);
    expect(await asking).toContain('別のトークン');
    await tab.goto(`${url}/#inbox?request=gone.1`);
    await shows(tab, '.inbox-view > .notice', 'リンク先の確認は');
    await caller(url, machine)('v1/gates', undefined, 'DELETE');

    const home = await joinedProject(url, machine);
    const agent = await home.connect();
    await tab.goto(`${url}/#inbox`);
    const asked = await agent.call(...write('src/pond.js', 'export const ducks = 3;\n'));
    await shows(tab, '.request', 'export const ducks');
    await armed(tab);
    await tab.locator('.primary').click();
    expect((await outcomeOf(agent, asked)).status).toBe('done');
    await visit(tab, '履歴');
    await shows(tab, '.history', /処理済み.*見送り（未確定）.*マシンの受け取り待ち/);
    expect(await fitsWidth(tab)).toBe(true);

    await visit(tab, 'アカウント');
    await button(tab, 'サインアウト').click();
    await tab.getByLabel('トークン').fill(key);
    await button(tab, 'サインイン').click();
    await shows(tab, '.notice', 'このトークンは使えません');
  });

  test("a machine's token is turned away with the reason, and a person's then works", async () => {
    const admin = await operator();
    const { url } = await admin.serve();
    const [key, machine] = [await admin.token('--person', 'ann'), await admin.token('--machine', 'laptop')];
    const page = await open(`${url}/#key=${machine}`, PHONE);
    await shows(page, '.sign-in .notice', "takes a person's token");
    async function useToken(token) {
      await page.getByLabel('Token').fill(token);
      await Promise.all([page.waitForEvent('load'), button(page, 'Use token').click()]);
    }
    await useToken(machine);
    await shows(page, '.sign-in .notice', "takes a person's token");
    await useToken(key);
    await visit(page, 'Account');
    await shows(page, 'main', 'Signed in as ann');
  });

  test('what was answered while the hub was down is not offered as current, and History says what happened', async () => {
    const admin = await operator();
    const hub = await admin.serve();
    const { url } = hub;
    const home = await joinedProject(url, await admin.token('--machine', 'laptop'));
    const page = await open(`${url}/#key=${await admin.token('--person', 'ann')}`, PHONE);
    const drafter = await home.connect({ args: ['--mode', 'draft'] });
    await drafter.call(...write('src/a.js'));
    const review = await drafter.call(...submit());
    await armed(page);
    expect(await page.locator('main').textContent()).not.toMatch(/may have ended/i);

    await hub.stop('SIGKILL');
    await personAt(home).answer('no');
    expect((await outcomeOf(drafter, review)).status).toBe('declined');
    await drafter.client.close();
    await admin.serve('--port', new URL(url).port);
    await shows(page, '.request .notice', /laptop was last heard from on \w+ \d+.*may have ended/);
    await shows(page, '.queue', 'May have ended');
    expect(await fitsWidth(page)).toBe(true);
    await armed(page);
    await page.locator('.primary').click();
    await shows(page, '.toasts', 'counts only if the request is still open');
    await visit(page, 'History');
    await shows(page, '.history', /annallowed, not counted yet.*Waiting for the machine.*last heard from/);

    await home.cli('pending');
    await shows(page, '.history', /^Someone at the machinedeclined.*The answer from ann \(allowed\) did not count/);
    expect(home.exists('src/a.js')).toBe(false);

    // A yes that counts can still come to nothing.
    await (await home.connect()).call(...write('src/b.js'));
    await visit(page, 'Inbox');
    await armed(page);
    home.write({ 'src/b.js': 'Saved meanwhile' });
    await page.locator('.primary').click();
    await visit(page, 'History');
    await shows(page, '.history li:first-child', /^annallowed\d.*Not applied: things had changed/);
  });
});
