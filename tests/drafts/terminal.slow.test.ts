import { describe, expect, test } from 'vitest';
import { requesting } from '../access/support.ts';
import { chatting, POLICY, writing } from '../chat/fixture.ts';
import { calling } from '../chat/scripted-model.ts';
import { brief, numberedLines, write } from '../core/support.ts';
import { missing } from '../support/programs.ts';
import { terminal } from '../support/terminal.ts';
import { draftProject, submit } from './support.ts';

const REVIEW = /\[y\/n\/r\/d\/l\]$/;
const TEXT = numberedLines(40);
const changed = (...numbers) => numbers.reduce((text, n) => text.replace(`line ${n}.`, `changed ${n}`), TEXT);

async function atTheInbox(files, settings = {}) {
  const home = await draftProject(files, settings);
  const inbox = terminal(home, ['inbox'], { rows: 30 });
  let mark = 0;
  const shows = (wanted) => expect.poll(() => inbox.screen().slice(mark)).toMatch(wanted);
  /** Waits for a prompt, and answers it. */
  async function at(prompt, line) {
    await shows(prompt);
    mark = inbox.screen().length;
    inbox.enter(line);
  }
  return { home, inbox, shows, at, agent: await home.connect() };
}

describe.skipIf(missing('tmux'))('a review in a real terminal', () => {
  test('hunks are landed, dropped and left, with comments, and the next review says what is new', async () => {
    const { home, agent, shows, at } = await atTheInbox({ 'src/a.js': TEXT });
    await agent.call(...write('src/a.js', changed(2, 20, 38)));
    await agent.call(...write('src/long.js', numberedLines(100)));
    const first = await agent.call(...submit());
    await at(/M +\+3 −3 +src\/a\.js[\s\S]*too long to show[\s\S]*\/l\]$/, 'r');
    await at(/file 1\/2, hunk 1\/3[\s\S]*2│ \+changed 2[\s\S]*\?\]$/, 'x');
    await at(/hunk 2\/3[\s\S]*\?\]$/, 'k');
    await at(/hunk 1\/3[\s\S]*\?\]$/, 'ｙ');
    await at(/hunk 2\/3[\s\S]*\?\]$/, 'c-20 why not this?');
    await at(/Noted[\s\S]*\?\]$/, 'x');
    await at(/hunk 3\/3[\s\S]*\?\]$/, 'n name it better');
    await at(/file 2\/2[\s\S]*77 more lines[\s\S]*\?\]$/, 'm');
    await at(/53 more lines[\s\S]*\?\]$/, 'q');
    await shows(/land 1, drop 1, leave 1 +src\/a\.js\n +leave +src\/long\.js[\s\S]*\/n\]$/);
    expect(home.read('src/a.js')).toBe(TEXT);
    await at(/\/n\]$/, 'y');
    await shows(/applied to the real files: src\/a\.js[\s\S]*not applied: src\/a\.js, src\/long\.js/);
    expect([home.read('src/a.js'), home.exists('src/long.js')]).toEqual([changed(2), false]);
    const told = await agent.finish('wait', { id: first.id });
    expect(told.text).toMatch(/src\/a\.js:20 \(old\) `line 20.`: why not this\?\n.*:38 `changed 38`: name it better/);

    await agent.call(...write('src/long.js', `${numberedLines(100)}the end\n`));
    const second = await agent.call(...submit());
    await at(/since your last look:[\s\S]*\+the end[\s\S]*\/l\]$/, 'n shorter');
    await shows(/Nothing was applied/);
    expect(await agent.finish('wait', { id: second.id })).toMatchObject({
      status: 'declined',
      text: expect.stringContaining('shorter'),
    });
  });

  test('a review can wait for a question that expires, and a draft that was never submitted lands only as seen', async () => {
    const tools = [{ name: 'fs_write', paths: ['notes.md'], ask: 'always' }];
    const { home, inbox, agent, shows, at } = await atTheInbox({}, { language: 'ja', tools });
    await agent.call(...write('src/a.js', 'one\n'));
    await shows(/作業中（未提出）[\s\S]*r を押す/);
    inbox.press('r');
    await shows(REVIEW);
    await agent.call(...write('src/a.js', 'unseen\n'));
    await at(REVIEW, 'y');
    await shows(/今の回答は使っていません[\s\S]*r を押す/);
    expect(home.exists('src/a.js')).toBe(false);

    await agent.call(...submit());
    await shows(REVIEW);
    const other = await home.connect();
    const asked = await other.call(...write('notes.md'));
    await at(/期限のある別の確認[\s\S]*\/l\]$/, 'l');
    await at(/notes\.md[\s\S]*\/d\]$/, 'n');
    expect(brief(await other.finish('wait', { id: asked.id }))).toBe('declined');
    await shows(/レビュー待ち[\s\S]*r を押す/);
    inbox.press('r');
    await at(REVIEW, 'はい');
    await shows(/実際のファイルに反映しました/);
    expect(home.read('src/a.js')).toBe('unseen\n');
  });

  test('a request for access names its agent, and p or approve --save writes it into the policy', async () => {
    const { home, agent, at } = await atTheInbox({}, { may_request: ['paths'] });
    const typed = await agent.call(...requesting({ read_paths: ['docs/**'] }));
    await at(/worker \(test-agent#\w+\) · request_access[\s\S]*\[y\/n\/p\/d\]$/, 'p');
    expect(brief(await agent.finish('wait', { id: typed.id }))).toBe('done');
    const scripted = await agent.call(...requesting({ read_paths: ['notes/**'] }));
    await home.cli('approve', (await home.request()).id, '--save');
    expect(brief(await agent.finish('wait', { id: scripted.id }))).toBe('done');
    expect(home.read('duckgate.yaml')).toMatch(/docs\/\*\*[\s\S]*notes\/\*\*/);

    const asking = calling(...requesting({ read_paths: ['docs/**'] }));
    const chat = await chatting([asking, 'Thanks.'], { policy: { ...POLICY, may_request: ['paths'] } });
    await chat.send('read the docs');
    await chat.enterAt(/\[y\/n\/p\/d\]$/, 'p');
    expect(await chat.idle()).toContain('Thanks.');
    expect(chat.read('duckgate.yaml')).toContain('docs/**');
  });

  const policy = { ...POLICY, mode: 'draft' };

  test('in the chat, a comment steers the next try, and /review finds what the model did not submit', async () => {
    const submitting = calling(...submit());
    const replies = [writing('src/a.txt'), submitting, writing('src/a.txt', 'Hello\n'), 'All done!', 'Noted.'];
    const chat = await chatting(replies, { policy });
    await chat.send('greet');
    await chat.enterAt(REVIEW, 'n with a capital');
    expect(await chat.idle()).toMatch(/Nothing was applied[\s\S]*All done![\s\S]*not in your own files yet/);
    await chat.send('/review');
    await chat.enterAt(REVIEW, 'y');
    expect(await chat.idle()).toContain('applied to the real files');
    expect(chat.read('src/a.txt')).toBe('Hello\n');
    await chat.send('thanks');
    await chat.shows('Noted.');
    expect(chat.model.requests.at(-1).said.at(-1)).toMatch(/ran \/review.*applied/);
  });

  test("with --plan, the worker's report is the review", async () => {
    const accepting = ({ results }) =>
      calling('task_review', { id: /(\w+) \(.*; \w+ → \w+\)/.exec(results.at(-1))[1], accept: true });
    const handoff = calling('handoff', { to: 'worker', goal: 'Greet', paths: ['src/**'] });
    const replies = [handoff, writing('src/a.txt'), calling('task_report', { summary: 'Greeted' }), accepting, 'Done.'];
    const chat = await chatting(replies, { policy, args: ['--plan'] });
    await chat.send('greet');
    await chat.answer('y');
    await chat.shows(REVIEW);
    expect(chat.exists('src/a.txt')).toBe(false);
    await chat.enterAt(REVIEW, 'y');
    expect(await chat.idle()).toMatch(/applied to the real files[\s\S]*✓ task_review[\s\S]*Done\./);
    expect([chat.read('src/a.txt'), chat.questionCount()]).toEqual(['hello\n', 2]);
  });
});
