import { execFileSync } from 'node:child_process';
import { chmodSync, readdirSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import iconv from 'iconv-lite';
import { expect, test } from 'vitest';
import { project } from '../support/project.ts';
import { scratch } from '../support/scratch.ts';
import { batch, brief, edit, move, numberedLines, policyWith, read, remove, snapshot, write } from './support.ts';

// No project here is a git repository: the file tools do not need one.
async function trusting(files) {
  const home = await project({ policy: policyWith({ mode: 'trusted' }), files });
  return { home, agent: await home.connect() };
}

test('an edit writes its text literally, and leaves every other byte and the mode alone', async () => {
  const cases = [
    ['price: X\n', 'X', "$$5 $& $1 $` $'", "price: $$5 $& $1 $` $'\n"],
    ['a.*b [c]\n', '.*b [', '\\n', 'a\\nc]\n'],
    ['one\r\ntwo\r\nthree\r\n', 'one\ntwo', '1\n1.5\n2', '1\r\n1.5\r\n2\r\nthree\r\n'],
    ['one\r\ntwo\r\n', '\ntwo', '\n2', 'one\r\n2\r\n'],
    ['lf\ncrlf\r\nlf again\n', 'crlf', 'x\ny', 'lf\nx\r\ny\r\nlf again\n'],
    ['lf\ncrlf\r\nlf again\n', 'again', 'x\r\ny', 'lf\ncrlf\r\nlf x\ny\n'],
    ['\uFEFFfirst\nno newline', 'first', '最初', '\uFEFF最初\nno newline'],
    ['😀 a  \t\n', 'a', 'b', '😀 b  \t\n'],
    ['a-a\r\n-a', 'a', 'x\ny', 'x\r\ny-x\r\ny\r\n-x\r\ny', { replace_all: true }],
  ];
  const { home, agent } = await trusting(Object.fromEntries(cases.map(([text], index) => [`src/${index}.sh`, text])));
  for (const [index, [, from, to, expected, more]] of cases.entries()) {
    const path = `src/${index}.sh`;
    chmodSync(home.path(path), 0o755);
    expect(brief(await agent.call(...edit(path, from, to, more)))).toBe('done');
    expect(home.read(path)).toBe(expected);
    expect(statSync(home.path(path)).mode & 0o777).toBe(0o755);
  }
});

test('Shift_JIS, EUC-JP and UTF-16 files are read, searched and written back in their own encoding', async () => {
  const forms = [['Shift_JIS'], ['EUC-JP'], ['UTF-16LE', true], ['UTF-16BE', true]];
  const encoded = (text, [encoding, addBOM = false]) => iconv.encode(text, encoding, { addBOM });
  const original = '// 表示する\r\nlabel = "ソース①";\r\n';
  const { home, agent } = await trusting(
    Object.fromEntries(forms.map((form) => [`src/${form[0]}`, encoded(original, form)])),
  );
  expect((await agent.call('fs_search', { query: '表示' })).text.match(/:1: \/\/ 表示する/g)).toHaveLength(
    forms.length,
  );
  for (const form of forms) {
    const path = `src/${form[0]}`;
    expect((await agent.call(...read(path))).result.content[0].text).toBe(original);
    expect(brief(await agent.call(...edit(path, 'ソース', '能力')))).toBe('done');
    expect(home.read(path, 'hex')).toBe(encoded(original.replace('ソース', '能力'), form).toString('hex'));
    expect(brief(await agent.call(...write(path, '全部を書き換えます\n')))).toBe('done');
    expect(home.read(path, 'hex')).toBe(encoded('全部を書き換えます\r\n', form).toString('hex'));
  }
  const misfit = await agent.call(...edit('src/Shift_JIS', '全部', '🦆'));
  expect(misfit).toMatchObject({ status: 'failed', text: expect.stringMatching(/Shift_JIS, which cannot hold "🦆"/) });
});

test('what cannot be done says why, and changes nothing', async () => {
  const { home, agent } = await trusting({
    'src/a.js': 'same\nsame\naaa\n',
    'src/b.js': 'b\n',
    'src/dir/c.js': 'c\n',
    'src/blob.bin': Buffer.from([0, 1, 2, 255, 0, 0, 9]),
  });
  const before = snapshot(home.root);
  const cases = [
    [edit('src/a.js', 'same', 'x'), 'ambiguous_match', /occurs 2 times/],
    [edit('src/a.js', 'aa', 'x'), 'ambiguous_match', /occurs 2 times/],
    [edit('src/a.js', 'absent', 'x'), 'no_match', /does not occur/],
    [edit('src/blob.bin', 'a', 'b'), 'binary_file', /not text/],
    [edit('src/none.js', 'a', 'b'), 'not_found', /does not exist/],
    [move('src/a.js', 'src/b.js'), 'already_exists', /would lose it/],
    [move('src/a.js', 'src/dir'), 'already_exists', /already exists/],
    [move('src/dir', 'src/dir/inner'), 'invalid_arguments', /into itself/],
    [write('src/dir'), 'not_a_file', /is a folder/],
    [write('src/b.js/child.js'), 'not_a_folder', /not a folder/],
    [write('src/folder/'), 'not_a_file', /is a folder/],
    [write('src/nul\0.js'), 'invalid_arguments', /cannot exist/],
    [write(`src/${'n'.repeat(300)}`), 'invalid_arguments', /too long/],
    [batch(write('src/ok.js'), remove('src/b.js'), remove('src/none.js')), 'not_found', /src\/none\.js/],
    [['fs_write', { path: 'src/x.js', content: 'x' }], 'invalid_arguments', /`purpose` is missing/],
    [['fs_read', { pth: 'src/a.js' }], 'invalid_arguments', /Did you mean `path`/],
    [['fs_search', { query: '(', regex: true }], 'invalid_arguments', /Check the pattern/],
  ];
  for (const [call, code, reason] of cases) {
    const outcome = await agent.call(...call);
    expect.soft(outcome, JSON.stringify(call)).toMatchObject({ status: 'failed', code, isError: true });
    expect.soft(outcome.text).toMatch(/^Not done/);
    expect.soft(outcome.text).toMatch(reason);
  }
  expect(snapshot(home.root)).toEqual(before);

  execFileSync('mkfifo', [home.path('src/pipe')]);
  expect(brief(await agent.call(...read('src/pipe')))).toBe('failed/not_a_file');
});

test('of many edits to one file at once, each applies or fails as stale; none is lost', async () => {
  const { home, agent } = await trusting({ 'src/a.js': numberedLines(12) });
  const agents = [agent, await home.connect()];
  const numbers = Array.from({ length: 12 }, (_, index) => index + 1);
  const outcomes = await Promise.all(
    numbers.map((n) => agents[n % 2].call(...edit('src/a.js', `line ${n}.`, `edit ${n}.`))),
  );
  const expected = outcomes.map((outcome, index) => {
    expect(['done', 'failed/stale']).toContain(brief(outcome));
    return `${outcome.status === 'done' ? 'edit' : 'line'} ${index + 1}.\n`;
  });
  expect(home.read('src/a.js')).toBe(expected.join(''));
  expect(expected.join('')).toContain('edit');
});

test('a folder stored in NFD is found in NFC, and gets no twin', async () => {
  const [stored, asked] = ['がぞう'.normalize('NFD'), 'がぞう'];
  const { home, agent } = await trusting({ [`src/${stored}/a.txt`]: 'a\n' });
  expect((await agent.call(...read(`src/${asked}/a.txt`))).text).toBe('a\n');
  expect(brief(await agent.call(...write(`src/${asked}/b.txt`)))).toBe('done');
  expect(readdirSync(home.path('src'))).toEqual([stored]);
  await home.setPolicy(policyWith({ deny_paths: [asked] }));
  expect(brief(await agent.call(...read(`src/${stored}/a.txt`)))).toBe('denied/denied_path');
});

test('the verdict is the same through a symlinked root, with an absolute path, and from a subfolder', async () => {
  const files = { 'src/a.js': 'a\n', 'src/.env': 'KEY=1\n', 'other/b.js': 'b\n' };
  const home = await project({ policy: policyWith({ deny_paths: ['/src/.env'] }), files });
  const link = join(scratch(), 'link');
  symlinkSync(home.root, link);
  for (const start of [{ cwd: home.path('other') }, { cwd: scratch(), args: ['--root', link] }]) {
    const agent = await home.connect(start);
    for (const prefix of ['', './', 'other/../', `${home.root}/`, `${link}/`]) {
      const outcomes = await Promise.all(Object.keys(files).map((path) => agent.call(...read(prefix + path))));
      expect(outcomes.map(brief), prefix).toEqual(['done', 'denied/denied_path', 'denied/not_allowed']);
    }
  }
});

test('a long file is read in parts that add up to the whole, and an image comes back as one', async () => {
  const text = numberedLines(9000, '行');
  const png = Buffer.from('89504e470d0a1a0a0000000d49484452', 'hex');
  const { agent } = await trusting({ 'src/long.txt': text, 'src/dot.png': png });
  let whole = '';
  for (let offset = 1; offset; ) {
    const reply = (await agent.call(...read('src/long.txt', { offset }))).text;
    expect(Buffer.byteLength(reply)).toBeLessThan(31_000);
    offset = Number(/offset (\d+)\.\]$/.exec(reply)?.[1]);
    whole += reply.replace(/\[Lines .*$/, '');
  }
  expect(whole).toBe(text);
  const { content } = (await agent.call(...read('src/dot.png'))).result;
  expect(content).toEqual([{ type: 'image', mimeType: 'image/png', data: png.toString('base64') }]);
});

test('a search finds a line in a file that is too large to read', async () => {
  const files = { 'src/big.log': `${'nothing here\n'.repeat(1_000_000)}the needle\n` };
  const agent = await (await project({ files, policy: policyWith() })).connect();
  expect((await agent.call('fs_read', { path: 'src/big.log' })).code).toBe('too_large');
  expect((await agent.call('fs_search', { query: 'needle', path: 'src' })).text).toBe(
    'src/big.log:1000001: the needle',
  );
});
