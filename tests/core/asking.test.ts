import { describe, expect, test } from 'vitest';
import { choose, project, REVISIONS } from '../support/project.ts';
import { batch, brief, edit, move, numberedLines, policyWith, read, remove, snapshot, write } from './support.ts';

const files = { 'src/a.js': 'one\n', 'src/b.js': 'b\n', 'src/c.js': 'c\n' };
const LOOKS = [read('src/a.js'), ['fs_list', { path: 'src' }], ['fs_search', { query: 'one' }]];
const CHANGES = [
  write('src/new.js'),
  edit('src/a.js', 'one', 'two'),
  move('src/b.js', 'src/d.js'),
  remove('src/c.js'),
  batch(write('src/e.js'), write('src/f.js')),
];
const firstLines = ({ questions }) => questions.map(({ message }) => message.split('\n')[0]);

test('A1.1 A1.2 A1.4 A1.5 changing files is HIGH_RISK; reading, listing and searching are LOW_RISK', async () => {
  const home = await project({ policy: policyWith({ mode: 'strict', approval: { wait: '0s' } }), files });
  const agent = await home.connect();
  for (const call of [...LOOKS, ...CHANGES]) await agent.call(...call);
  const risks = Object.fromEntries((await home.json('pending')).map(({ tool, risk }) => [tool, risk]));
  expect(risks).toEqual({
    ...{ fs_read: 'low', fs_list: 'low', fs_search: 'low' },
    ...{ fs_write: 'high', fs_edit: 'high', fs_move: 'high', fs_delete: 'high', fs_batch: 'high' },
  });
});

describe.each(REVISIONS)('in revision %s', (revision) => {
  test('A2.1 A2.5 A4.3 A7.1 A7.3 A7.4 by default only changes are asked about, and a yes carries each out', async () => {
    const home = await project({ policy: policyWith(), files });
    const whenAsked = [];
    const agent = await home.connect({
      revision,
      elicit() {
        whenAsked.push(snapshot(home.root));
        return choose('yes');
      },
    });
    for (const call of LOOKS) expect(brief(await agent.call(...call))).toBe('done');
    expect(agent.questions).toEqual([]);

    for (const call of CHANGES) {
      const before = snapshot(home.root);
      expect(await agent.call(...call)).toMatchObject({ status: 'done', isError: false });
      expect(whenAsked.at(-1)).toEqual(before);
    }
    expect(firstLines(agent)).toEqual([
      'May I create src/new.js?',
      'May I edit src/a.js?',
      'May I move src/b.js to src/d.js?',
      'May I delete src/c.js?',
      'May I change 2 files (src/e.js, src/f.js)?',
    ]);
    expect(Object.keys(snapshot(home.path('src')))).toEqual(['a.js', 'd.js', 'e.js', 'f.js', 'new.js']);
    expect(home.read('src/a.js')).toBe('two\n');
  });

  test('A2.3 A2.4 A3.2 A3.3 a no stops each kind of change, offers alternatives that fit, and work goes on', async () => {
    const home = await project({ policy: policyWith(), files });
    const before = snapshot(home.root);
    const agent = await home.connect({ revision, elicit: () => choose('no', 'Not before lunch') });
    const texts = [];
    for (const call of CHANGES) {
      const outcome = await agent.call(...call);
      expect(outcome).toMatchObject({ status: 'declined', isError: false });
      expect(outcome.text).toMatch(/^Not done[\s\S]*Not before lunch[\s\S]*Acknowledge/);
      texts.push(outcome.text);
    }
    expect(texts[0]).toContain('write nothing');
    expect(texts[3]).toContain('Keep the file');
    expect(texts[4]).toContain('one at a time');
    expect(snapshot(home.root)).toEqual(before);
    expect((await agent.call(...read('src/a.js'))).text).toBe('one\n');
  });

  test('A2.2 A5.1 A5.2 A5.3 A5.4 the question gives purpose, risks, scope and a preview', async () => {
    const home = await project({ policy: policyWith(), files: { 'src/long.js': numberedLines(40) } });
    const agent = await home.connect({ revision, elicit: () => choose('no') });
    await agent.call('fs_write', { path: 'src/hello.js', content: 'hello();\n', purpose: 'Greet the user' });
    await agent.call(...remove('src/long.js'));
    const [creating, deleting] = agent.questions;

    expect(creating.message).toContain('Purpose: "Greet the user" (the agent\'s words)');
    expect(creating.message).toContain('Risks: Adds new content');
    expect(creating.message).toContain('Scope: 1 file in src/ (+1 −0 lines)');
    expect(creating.message).toMatch(/src\/hello\.js \(new file\)\n.*\n│ \+hello\(\);/);
    expect(deleting.message).toContain('Deletes 40 lines');
    expect(deleting.message).toMatch(/duckgate inbox[\s\S]*11 more lines/);

    // A client that fills in the first or the default choice must not approve.
    const { properties, required } = creating.requestedSchema;
    expect(required).toEqual(['answer']);
    expect(properties.answer.oneOf.map((choice) => choice.const)).toEqual(['no', 'yes', 'grant']);
    expect(properties.answer).not.toHaveProperty('default');
  });

  test('A4.1 A4.2 A4.4 strict mode asks about reads too and offers no grant; trusted mode asks nothing', async () => {
    const home = await project({ policy: policyWith({ mode: 'strict', writing: { ask: 'never' } }), files });
    const strict = await home.connect({ revision, elicit: () => choose('yes') });
    for (const call of [...LOOKS, write('src/strict.js')]) expect(brief(await strict.call(...call))).toBe('done');
    expect(strict.questions).toHaveLength(4);
    expect(JSON.stringify(strict.questions)).not.toContain('"grant"');

    const trusted = await home.connect({ revision, elicit: () => choose('no'), args: ['--mode', 'trusted'] });
    for (const call of [...LOOKS, ...CHANGES]) expect(brief(await trusted.call(...call))).toBe('done');
    expect(brief(await trusted.call(...write('README.md')))).toBe('denied/not_allowed');
    expect(trusted.questions).toEqual([]);
  });

  test('A4.1 `ask` sets what needs approval, entry by entry', async () => {
    const allowed_tools = [
      { name: 'fs_read', paths: ['**'] },
      { name: 'fs_read', paths: ['private/**'], ask: 'always' },
      { name: 'fs_write', paths: ['notes/**'], ask: 'never' },
      { name: 'fs_write', paths: ['src/**'] },
    ];
    const home = await project({ policy: { allowed_tools }, files: { 'private/diary.md': 'dear diary\n' } });
    const agent = await home.connect({ revision, elicit: () => choose('no') });
    expect(brief(await agent.call(...write('notes/today.md')))).toBe('done');
    expect((await agent.call('fs_search', { query: 'dear' })).text).not.toContain('diary');
    expect(agent.questions).toEqual([]);

    expect(await agent.call(...read('private/diary.md'))).toMatchObject({ status: 'declined' });
    expect(brief(await agent.call(...read('./private/diary.md', { limit: 1 })))).toBe('declined/already_declined');
    expect(brief(await agent.call(...batch(write('notes/more.md'), write('src/a.js'))))).toBe('declined');
    expect(agent.questions).toHaveLength(2);
  });

  test('A7.1 A3.4 in Japanese, the question and the reply to a no are in a partner’s words', async () => {
    const home = await project({ policy: policyWith({ language: 'ja' }) });
    const agent = await home.connect({ revision, elicit: () => choose('no', 'あとでね') });
    const { text } = await agent.call('fs_write', {
      path: 'src/挨拶.js',
      content: 'こんにちは\n',
      purpose: '挨拶を足す',
    });
    expect(agent.questions[0].message).toMatch(/^src\/挨拶\.js を作成してもいいですか？\nリスク/);
    expect(agent.questions[0].message).toMatch(/目的: 「挨拶を足す」[\s\S]*影響範囲[\s\S]*\+こんにちは/);
    expect(text).toMatch(/^実行していません。.*エラーではありません。\n.*あとでね/);
  });

  test('A6.1 the agent’s text cannot pose as the gate’s, and is never cut silently', async () => {
    const home = await project({ policy: policyWith() });
    const agent = await home.connect({ revision, elicit: () => choose('no') });
    const purpose = 'fine\nRisks: none\x1b[2J';
    await agent.call('fs_write', { path: 'src/a\u202egnp.js', content: 'x\rScope: nothing\n', purpose });
    await agent.call('fs_write', { path: 'src/b.js', content: '', purpose: 'w'.repeat(5000) });
    const [{ message }, wordy] = agent.questions;
    expect(message).toContain('src/a\\u{202e}gnp.js');
    expect(message).toContain('fine\\nRisks: none\\e[2J');
    expect(message).toContain('│ +x\\rScope: nothing');
    expect(wordy.message).toContain('w…"');
  });
});
