import { describe, expect, test } from 'vitest';
import { missing } from '../support/programs.ts';
import { CLIENTS } from './clients.ts';
import { cannotJail } from './jail.ts';
import { connected } from './session.ts';

const cannotRun = cannotJail || missing('tmux');

async function start(name) {
  const place = connected(name);
  const { model, screen, press } = await place.interactive();
  const shows = (wanted) => expect.poll(screen).toMatch(wanted);
  return {
    place,
    screen,
    shows,
    /** Presses a key, and waits for what it must bring about. */
    async step(key, wanted) {
      press(key);
      await shows(wanted);
    },
    press,
    write: (path) => model.call(CLIENTS[name].gate('fs_write', { path, content: 'Quack\n', purpose: 'Say hello' })),
  };
}

describe.skipIf(cannotRun)("the question in the client's own dialog", () => {
  test('A2.1: Claude Code shows the decision, Enter alone does not approve, and a chosen yes does', async () => {
    const { place, screen, shows, step, press, write } = await start('claude');
    const outcome = write('src/greeting.txt');
    await shows(/❯ Your answer.*not set/);
    expect(screen()).toMatch(/src\/greeting\.txt.*\n.*Risks: .*\n.*duckgate inbox/);

    await step('Enter', /❯ A word/);
    await step('Enter', /❯ Accept/);
    await step('Enter', /required/);
    expect(place.pending()).toHaveLength(1);
    expect(place.read('src/greeting.txt')).not.toBe('Quack\n');

    await step('Right', /No, not this time/);
    await step('Down', /❯.*Yes, this once/);
    await step('Enter', /❯ A word/);
    await step('Enter', /❯ Accept/);
    press('Enter');
    await outcome;
    expect(place.read('src/greeting.txt')).toBe('Quack\n');

    const dismissed = write('src/later.txt');
    await shows(/May I create src\/later\.txt/);
    press('Escape');
    await expect.poll(screen).not.toMatch(/requests your input/);
    place.duckgate('approve', place.pending()[0].id);
    expect(await dismissed).toContain('src/later.txt');
    expect(place.read('src/later.txt')).toBe('Quack\n');

    // The dialog sends people to the inbox, so an answer there must count while it is still open.
    const elsewhere = write('src/inbox.txt');
    await shows(/May I create src\/inbox\.txt/);
    place.duckgate('approve', place.pending()[0].id);
    await expect.poll(() => place.read('src/inbox.txt')).toBe('Quack\n');
    press('Escape');
    expect(await elsewhere).toContain('src/inbox.txt');
  });

  test('A2.1: in Codex, Enter alone declines, and a chosen yes approves', async () => {
    const { place, screen, shows, step, press, write } = await start('codex');
    const warnings = () => JSON.parse(place.duckgate('doctor', '--json')).findings.map(({ code }) => code);
    await shows(/Hooks need review/);
    expect(warnings()).toContain('hook_not_yet_trusted');
    await step('Down', /› 2\. Trust all/);
    press('Enter');

    const declined = write('src/no.txt');
    await shows(/› 1\. No, not this time/);
    expect(screen()).toContain('src/no.txt');
    expect(warnings()).not.toContain('hook_not_yet_trusted');
    await step('Enter', /A word for the agent/);
    press('Enter');
    expect(await declined).toMatch(/Not done/);
    expect(place.read('src/no.txt')).toBeUndefined();

    const approved = write('src/yes.txt');
    await shows(/src\/yes\.txt[\s\S]*› 1\. No, not this time/);
    await step('Down', /› 2\. Yes, this once/);
    await step('Enter', /A word for the agent/);
    press('Enter');
    await approved;
    expect(place.read('src/yes.txt')).toBe('Quack\n');
  });
});
