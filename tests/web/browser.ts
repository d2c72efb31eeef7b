import { chromium } from 'playwright-core';
import { afterAll, expect, onTestFinished } from 'vitest';
import { findProgram } from '../support/programs.ts';

/** One Chromium for a file of tests. Gives the way to open a page, which must raise no error and fetch nothing from outside. */
export function browser() {
  let launched;
  afterAll(async () => (await launched)?.close());

  return async function open(url, { alsoVisits = [], ...options } = {}) {
    launched ??= chromium.launch({ executablePath: findProgram('chromium') });
    const context = await (await launched).newContext({ viewport: { width: 1200, height: 800 }, ...options });
    const faults = [];
    context.on('weberror', (error) => faults.push(error.error().message));
    context.on(
      'console',
      (message) => /Content Security Policy|Trusted/.test(message.text()) && faults.push(message.text()),
    );
    context.on(
      'request',
      (request) =>
        ![new URL(url).origin, ...alsoVisits].includes(new URL(request.url()).origin) && faults.push(request.url()),
    );
    onTestFinished(async () => {
      await context.close();
      expect(faults).toEqual([]);
    });
    const page = await context.newPage();
    await page.goto(url);
    return page;
  };
}

export const button = (page, name) => page.getByRole('button', { name, exact: true });
export const shows = (page, selector, wanted) =>
  expect.poll(async () => (await page.locator(selector).allTextContents()).join('\n')).toMatch(wanted);
export const armed = (page) => page.locator('.primary[aria-disabled="false"]').waitFor();
// The header's tab comes first. A task's card links to the inbox too, once it has loaded.
export const visit = (page, name) => page.getByRole('link', { name }).first().click();
