// "tr", a new question, and then "y" with Enter: the person typed a word, and not a yes.
import { describe, expect, test } from 'vitest';
import { chatting, writing } from '../chat/fixture.ts';
import { missing } from '../support/programs.ts';
import { project } from '../support/project.ts';
import { terminal } from '../support/terminal.ts';
import { NO_WAIT, policyWith, write } from './support.ts';

const REFUSED = /began before this question[^\]]*\]$/;

describe.skipIf(missing('tmux'))('a line that began before its question', () => {
  test('A6.1 answers nothing in the inbox, whether that was idle or showed another question', async () => {
    const home = await project({ policy: policyWith({ approval: NO_WAIT }) });
    const inbox = terminal(home, ['inbox']);
    const agent = await home.connect();
    await inbox.shows(/Ctrl-C/);
    inbox.press('-l', 'tr');
    const first = await agent.call(...write('src/a.js'));
    await inbox.shows(/\/d\]$/);
    inbox.enter('y');
    await inbox.shows(REFUSED);

    const second = await agent.call(...write('src/b.js'));
    inbox.press('-l', 'n not toda');
    await inbox.shows(/toda$/);
    await home.cli('deny', first.id);
    await inbox.shows(/src\/b\.js[\s\S]*\/d\]$/);
    inbox.enter('y');
    await inbox.shows(new RegExp(`src/b\\.js[\\s\\S]*${REFUSED.source}`));
    expect(home.exists('src')).toBe(false);

    inbox.enter('y');
    expect((await agent.finish('wait', { id: second.id })).status).toBe('done');
  });

  test('A6.1 answers nothing in the chat', async () => {
    const typeThenWrite = () => {
      chat.window.press('-l', 'and then tr');
      return writing('src/a.txt');
    };
    const chat = await chatting([typeThenWrite, 'Done.']);
    await chat.send('write');
    await chat.answer('y');
    await chat.shows(REFUSED);
    expect(chat.exists('src')).toBe(false);
    chat.window.enter('y');
    await chat.shows('Done.');
    expect(chat.exists('src/a.txt')).toBe(true);
  });
});
