import { spawnSync } from 'node:child_process';
import stringWidth from 'string-width';
import { describe, expect, test } from 'vitest';
import { missing } from '../support/programs.ts';
import { project } from '../support/project.ts';
import { terminal } from '../support/terminal.ts';
import { brief, edit, NO_WAIT, numberedLines, personAt, policyWith, write } from './support.ts';

const PROMPT = /\[y\/n(\/a)?\/d\]$/;

const output = (program, ...args) => spawnSync(program, args, { encoding: 'utf8' }).stdout.trim();
const isRunning = (pid) => /^[^Z]/.test(output('ps', '-o', 'stat=', '-p', String(pid)));

function processIn({ tmux }) {
  const pid = Number(output('pgrep', '-P', tmux('display-message', '-p', '#{pane_pid}').trim()));
  expect(pid).toBeGreaterThan(1);
  return pid;
}

async function atTheInbox({ language = 'en', files = {}, columns = 100 } = {}) {
  const home = await project({ policy: policyWith({ language, approval: NO_WAIT }), files });
  const inbox = terminal(home, ['inbox'], { columns });
  const agent = await home.connect();
  await inbox.shows(/Ctrl-C/);
  /** Makes a call, and waits until its question wants an answer. */
  async function ask(call) {
    const { id } = await agent.call(...call);
    await inbox.shows(new RegExp(`${id}[\\s\\S]*${PROMPT.source}`));
    return id;
  }
  async function answer(id, line) {
    inbox.enter(line);
    return agent.finish('wait', { id });
  }
  return { home, inbox, agent, ask, answer, person: personAt(home) };
}

describe.skipIf(missing('tmux') || missing('pgrep', 'sudo apt-get install procps'))(
  'the inbox in a real terminal',
  () => {
    test('A7.2 A2.2 it rings, shows a coloured diff, and takes y, n with a comment, a and d', async () => {
      const { home, inbox, agent, ask, answer } = await atTheInbox({ files: { 'src/a.js': 'one\n' } });
      const hasRung = () => inbox.tmux('display-message', '-p', '#{window_bell_flag}').trim();
      expect(hasRung()).toBe('0');
      const editing = await ask(edit('src/a.js', 'one', 'two'));
      expect(hasRung()).toBe('1');
      expect(inbox.screen()).toMatch(
        /HIGH_RISK[\s\S]*May I edit src\/a\.js\?\n +Purpose +"Tidy up".*\n +Risks.*\n +Scope/,
      );
      expect(inbox.screen('-e').replaceAll('\x1b', '')).toMatch(/\[31m-one[\s\S]*\[32m\+two/);
      expect(brief(await answer(editing, 'y'))).toBe('done');
      expect(home.read('src/a.js')).toBe('two\n');

      const long = await ask(write('src/long.js', numberedLines(60)));
      expect(inbox.screen()).toMatch(/… 37 more lines[\s\S]*d {2}show what was left out/);
      expect(inbox.screen()).not.toContain('line 60.');
      inbox.enter('d');
      await inbox.shows(/line 60\.[\s\S]*\/d\]$/);
      expect(await answer(long, 'n too long')).toMatchObject({
        status: 'declined',
        text: expect.stringContaining('too long'),
      });

      expect(brief(await answer(await ask(write('src/ui/a.js')), 'a'))).toBe('done');
      expect(brief(await agent.finish(...write('src/ui/b.js')))).toBe('done');
    });

    test('A7.2 A6.1 keys typed ahead, Enter alone, a qualified yes and the end of input never approve', async () => {
      const { home, inbox, agent, person } = await atTheInbox();
      inbox.enter('y');
      inbox.press('y');
      // With the inbox stopped, these keys are sure to be waiting when the question appears.
      const pid = processIn(inbox);
      process.kill(pid, 'SIGSTOP');
      await agent.call(...write('src/a.js'));
      inbox.enter('y');
      process.kill(pid, 'SIGCONT');
      await inbox.shows(PROMPT);

      for (const [index, line] of ['', 'yes but later', 'yy'].entries()) {
        inbox.enter(line);
        await inbox.shows(new RegExp(`(Please type y or n[\\s\\S]*){${index + 1}}\\]$`));
      }
      inbox.press('C-d');
      await inbox.shows(/\[exit 0\]/);
      expect(person.open()).toHaveLength(1);
      expect(await home.run(['inbox'], { input: 'y\n' })).toMatchObject({
        status: 1,
        stderr: expect.stringMatching(/terminal/),
      });
      expect(home.exists('src')).toBe(false);
    });

    test('A6.1 an answer meant for one question never lands on the next', async () => {
      const { home, inbox, agent, ask, answer, person } = await atTheInbox();
      await ask(write('src/a.js'));
      const { id } = await agent.call(...write('src/b.js'));
      inbox.press('y');
      await inbox.shows(/\] y$/);
      await person.answer('no');
      await inbox.shows(/answered elsewhere[\s\S]*src\/b\.js[\s\S]*\/d\]$/);
      inbox.enter('');
      await inbox.shows(/Please type y or n[\s\S]*\]$/);

      await agent.call(...write('src/c.js'));
      expect(brief(await answer(id, 'y\ry\ry'))).toBe('done');
      await inbox.shows(/src\/c\.js[\s\S]*\/d\]$/);
      expect(person.open()).toHaveLength(1);

      // Nor does a terminal that closes enter what stands on its line.
      inbox.press('y');
      await inbox.shows(/\] y$/);
      const pid = processIn(inbox);
      inbox.tmux('respawn-pane', '-k', 'cat');
      await expect.poll(() => isRunning(pid)).toBe(false);
      expect(person.open()).toHaveLength(1);
      expect(home.exists('src/c.js')).toBe(false);
    });

    test('A7.1 A7.2 in Japanese the columns line up in a narrow window, and full-width answers work', async () => {
      const { inbox, ask, answer } = await atTheInbox({ language: 'ja', columns: 50 });
      const purpose = 'ログイン画面の文言を、もっと分かりやすい表現に直すためです';
      const id = await ask(['fs_write', { path: 'src/画面.js', content: `// ${'長い行です。'.repeat(9)}\n`, purpose }]);
      expect(inbox.screen()).toContain('src/画面.js を作成してもいいですか？');
      const rows = inbox.screen('-J').split('\n');
      const labels = rows.flatMap((row) => /^ +(目的|リスク|影響範囲) +/.exec(row)?.[0] ?? []);
      expect(labels.map((label) => stringWidth(label))).toEqual([12, 12, 12]);
      const question = rows.slice(rows.findIndex((row) => row.includes(id)));
      expect(question.filter((row) => stringWidth(row.trimEnd()) > 50)).toEqual([]);
      expect(brief(await answer(id, 'ｙ'))).toBe('done');

      expect(brief(await answer(await ask(write('src/a.js')), 'はい'))).toBe('done');
      expect((await answer(await ask(write('src/b.js')), 'いいえ、あとでね')).text).toContain('コメント：あとでね');
      expect(brief(await answer(await ask(write('src/c.js')), 'Ｎ'))).toBe('declined');
    });

    test('A6.1 escape sequences and direction marks are shown, not obeyed', async () => {
      const { inbox, ask } = await atTheInbox();
      const content = 'evil()\x1b[2K\rharmless()\n\x1b]0;title\x07\x9b2J\n';
      await ask(['fs_write', { path: 'src/\u202esj.txt', content, purpose: 'ok\x1b[8m\n  Risks  none' }]);
      for (const shown of [
        '+evil()\\e[2K\\rharmless()',
        '\\e]0;title\\u{7}\\u{9b}2J',
        'src/\\u{202e}sj.txt',
        'ok\\e[8m\\n  Risks',
      ]) {
        expect(inbox.screen()).toContain(shown);
      }
      expect(inbox.tmux('display-message', '-p', '#{pane_title}')).not.toContain('title');
    });
  },
);
