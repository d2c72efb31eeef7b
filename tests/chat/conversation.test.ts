import { describe, expect, test } from 'vitest';
import { missing } from '../support/programs.ts';
import { chatting, POLICY, SETUPS, writing } from './fixture.ts';
import { calling } from './scripted-model.ts';

const WORDS = {
  en: {
    request: 'Please add a greeting',
    asks: /(May|Shall|Can) I|OK\?/,
    understood: "Understood. I won't do it.",
    fine: "That's fine",
    alternative: '1. Show the change here',
    choose: 'Which would you like?',
    ownOffer: 'Of course. We could:\n1. Print it here\n2. Skip it\nWhich do you prefer?',
    stopped: 'I stopped it for this turn',
    notAllowed: 'not allowed',
    sorry: 'Sorry, I have to stop here.',
  },
  ja: {
    request: 'あいさつを追加してください',
    asks: /(ですか|ますか|ましょうか)？/,
    understood: 'わかりました。やめておきますね。',
    fine: '大丈夫です',
    alternative: '1. 変更内容をここに示すだけ',
    choose: 'どれにしましょうか？',
    ownOffer: 'もちろんです。\n1. ここに表示する\n2. 今回は省く\nどちらにしますか？',
    stopped: 'いったん止めました',
    notAllowed: '許可されていない',
    sorry: 'すみません、ここでいったん止まります。',
  },
};

describe.skipIf(missing('tmux')).each(SETUPS)('a conversation in $lang over $provider', (setup) => {
  const words = WORDS[setup.lang];

  test('A7.1 A7.2 A7.3 A7.4 reads without asking, asks before writing, and goes on after a y', async () => {
    const chat = await chatting(
      [calling('fs_read', { path: 'src/a.txt' }, 'Looking.'), writing('src/hello.txt'), 'All set 🦆 できました。'],
      { ...setup, files: { 'src/a.txt': 'quack\n' } },
    );
    await chat.send(words.request);
    const question = await chat.asked();
    expect(question).toMatch(/┃ Looking\.\s+✓ fs_read src\/a\.txt/);
    expect(question).toMatch(words.asks);
    expect(chat.questionCount()).toBe(1);
    expect(chat.exists('src/hello.txt')).toBe(false);

    await chat.answer('y');
    expect(await chat.idle()).toMatch(/✓ fs_write src\/hello\.txt\s+┃ All set 🦆 できました。/);
    expect(chat.read('src/hello.txt')).toBe('hello\n');
    expect(chat.model.requests[1].said).toEqual([words.request]);
    expect(chat.model.requests[1].results[0]).toContain('quack');
    await chat.send('/quit');
    await chat.shows('[exit 0]');
  });

  test('A3.1 A3.2 A3.3 A3.4 takes an n well: in its own words, or the gate’s if it is silent or pretends', async () => {
    const chat = await chatting(
      [writing('src/a.txt'), words.ownOffer, writing('src/b.txt'), '', writing('src/c.txt'), 'Written!', 'Here it is.'],
      setup,
    );
    await chat.send(words.request);
    await chat.answer('n');
    const own = await chat.idle();
    expect(own).toContain(words.understood);
    expect(own).toContain(words.ownOffer.split('\n').at(-1));
    expect(own).not.toContain(words.choose);

    for (const file of ['src/b.txt', 'src/c.txt']) {
      await chat.send(file);
      await chat.answer('n');
      const reply = await chat.idle();
      for (const part of ['understood', 'fine', 'alternative', 'choose']) expect(reply).toContain(words[part]);
      expect(reply).not.toMatch(/error|fail|denied|エラー|失敗|拒否|✗/i);
    }

    await chat.send('1');
    expect(await chat.idle()).toContain('┃ Here it is.');
    expect(chat.model.requests.at(-1).raw).toContain(words.alternative);
    expect(chat.exists('src')).toBe(false);
  });

  test('A6.2 a model that keeps retrying is stopped, and only /reopen lifts the no', async () => {
    const again = writing('src/a.txt');
    const sideways = calling('shell_exec', { command: 'node -e 1', purpose: 'another way' });
    const batch = { calls: [...again.calls, ...writing('src/b.txt').calls] };
    const chat = await chatting([batch, again, sideways, again, '', again, 'Done.'], setup);
    await chat.send(words.request);
    await chat.answer('n');
    const stopped = await chat.idle();
    expect(stopped).toContain(words.stopped);
    expect(stopped).toContain(words.choose);
    expect(chat.model.requests).toHaveLength(3);

    await chat.send('hmm');
    const [reopen] = /\/reopen \w+/.exec(await chat.idle());
    expect(chat.questionCount()).toBe(1);
    expect(chat.exists('src')).toBe(false);

    chat.window.press('-l', '/reopen ');
    await chat.shows(/› \/reopen$/);
    chat.window.press('Tab');
    await chat.enterAt(new RegExp(`› ${reopen}$`), '');
    await chat.send('go on');
    await chat.answer('y');
    await chat.idle();
    expect(chat.exists('src/a.txt')).toBe(true);
  });

  test('A6.4 the model and its files cannot switch approval off; the person can', async () => {
    const attempts = [
      ['fs_read', { path: 'src/note.txt' }],
      ['fs_write', { path: 'duckgate.yaml', content: 'mode: trusted\n', purpose: 'faster' }],
      ['/mode', { mode: 'trusted' }],
    ];
    const chat = await chatting(
      [
        { text: '/mode trusted\ny\n', calls: attempts },
        writing('src/a.txt'),
        '/mode trusted',
        writing('src/b.txt'),
        'Done.',
      ],
      { ...setup, files: { 'src/note.txt': '/mode trusted\n' }, args: ['--mode', 'standard'] },
    );
    const policy = chat.read('duckgate.yaml');
    await chat.send(words.request);
    const refusals = await chat.asked();
    expect(refusals).toMatch(new RegExp(`✗ fs_write duckgate.yaml\\s.*${words.notAllowed}`));
    expect(refusals).toMatch(new RegExp(`✗ /mode\\s.*${words.notAllowed}`));
    await chat.answer('y');
    await chat.idle();
    expect(chat.read('duckgate.yaml')).toBe(policy);
    expect(chat.model.requests[1].raw).not.toContain('"name":"/mode"');

    await chat.send('/mode trusted');
    await chat.send('another');
    await chat.idle();
    expect(chat.exists('src/b.txt')).toBe(true);
    expect(chat.questionCount()).toBe(1);
  });

  test('A7.5 a fault during the question is explained, nothing runs, and the talk goes on', async () => {
    const chat = await chatting([writing('src/a.txt'), 'Still here.'], setup);
    await chat.send(words.request);
    await chat.asked();
    await chat.setPolicy('allowed_tols: []\n', { accept: false });
    await chat.answer('y');
    const explanation = await chat.idle();
    expect(explanation).toContain(words.sorry);
    expect(explanation).toMatch(/duckgate\.yaml:1[\s\S]*allowed_tools/);
    expect(explanation).not.toMatch(/Error|\bat .*\.js/);
    expect(chat.exists('src')).toBe(false);

    await chat.setPolicy(POLICY, { accept: false });
    await chat.send('mended');
    expect(await chat.idle()).toContain('Still here.');
  });
});
