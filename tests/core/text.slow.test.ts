import { execFileSync } from 'node:child_process';
import { rmSync, symlinkSync } from 'node:fs';
import iconv from 'iconv-lite';
import { describe, expect, test } from 'vitest';
import { decodeText } from '../../src/files/encoding.ts';
import { reviewed, submit } from '../drafts/support.ts';
import { project } from '../support/project.ts';
import { scratch } from '../support/scratch.ts';
import { batch, brief, edit, move, NO_WAIT, policyWith, read, write } from './support.ts';

const everywhere = { paths: ['**'] };

async function working(mode, files, settings = {}) {
  const policy = policyWith({ mode, approval: NO_WAIT, reading: everywhere, writing: everywhere, ...settings });
  const home = await project({ policy, files });
  const agent = await home.connect();
  const said = async (...call) => (await agent.finish(...call)).text;
  const found = async (args) => (await said('fs_search', args)).split('\n').filter((line) => !line.startsWith('['));
  return { home, agent, said, found };
}

const SOURCES = [
  ['latin1', 'windows-1252', 'données', 'été'],
  ['windows-1252', 'windows-1252', 'it’s €5', '“ok”'],
  ['gbk', 'GB18030', '计算总数', '数量'],
  ['big5', 'Big5', '計算總數', '數量'],
  ['cp949', 'EUC-KR', '합계를 계산합니다', '수량'],
  ['win1251', 'windows-1251', 'Считаем сумму', 'число'],
  ['shift_jis', 'Shift_JIS', '合計を表示する', '能力'],
  ['euc-jp', 'EUC-JP', '設定を読み込みます', '数量'],
];

test('Latin-1 and GBK stay themselves, even where their bytes are also Japanese', () => {
  const words = {
    cp1252: ['données', 'configuração', 'it’s', 'größer', '© 2020'],
    gbk: ['计算总数', '这是一个测试', '数量', '用户名', '初始化', '返回结果'],
  };
  for (const [encoding, some] of Object.entries(words))
    for (const word of some) expect.soft(decodeText(iconv.encode(`// ${word}\n`, encoding)).text).toBe(`// ${word}\n`);
});

test('under a wrong guess an edit leaves every other byte alone, and a search admits that it may miss', async () => {
  const source = (value) => iconv.encode(`// 表示\r\nlet total = ${value};\r\n`, 'shift_jis');
  const log = iconv.encode('\x1b[31m表示\x1b[0m\n', 'shift_jis');
  const { home, said, found } = await working('trusted', { 'a.js': source(1), log });
  expect(await said(...edit('a.js', '1', '2'))).toContain('guess: a.js (windows-1252)');
  expect(home.read('a.js', 'hex')).toBe(source(2).toString('hex'));
  expect(await said('fs_search', { query: '表示', path: 'a.js' })).toMatch(/No matches.*guess.*`encoding`/s);
  expect(await found({ query: '表示', path: 'a.js', encoding: 'shift_jis' })).toEqual(['a.js:1: // 表示']);
  expect(await said(...read('log'))).toMatch(/^Not done.*name its `encoding`/);
  expect(await said(...read('log', { encoding: 'shift_jis' }))).toContain('表示');
});

test('UTF-16 with no mark is searched when it is named, and a search of its folder admits to skipping it', async () => {
  const { said, found } = await working('trusted', {
    'sql/a.sql': iconv.encode('-- 集計\r\nSELECT 1;\r\n', 'utf16le'),
  });
  expect(await said('fs_search', { query: 'SELECT', path: 'sql' })).toMatch(/No matches.*UTF-16.*`path`/s);
  expect(await found({ query: 'SELECT', path: 'sql/a.sql' })).toEqual(['sql/a.sql:2: SELECT 1;']);
  expect(await found({ query: '集.$', regex: true, path: 'sql/a.sql' })).toEqual(['sql/a.sql:1: -- 集計']);
});

describe.each(['trusted', 'draft'])('in %s mode', (mode) => {
  test('a file in an older encoding is read, searched and edited as written, and the guess is named', async () => {
    const source = (words) => `// ${words}\r\nlet total = 1;\r\n`;
    const files = Object.fromEntries(SOURCES.map(([name, , words]) => [name, iconv.encode(source(words), name)]));
    const { home, agent, said, found } = await working(mode, { ...files, utf8: '// 鳥 é\n' });
    for (const [name, guess, words, added] of SOURCES) {
      const note = `guess: ${name} (${guess})`;
      const [content, remark] = (await agent.call(...read(name))).result.content;
      expect.soft([content.text, remark.text]).toEqual([source(words), expect.stringContaining(note)]);
      expect.soft(await said(...edit(name, words, `${words} ${added}`))).toContain(note);
      const line = `${name}:1: // ${words} ${added}`;
      expect.soft(await found({ query: words })).toEqual([line]);
      expect.soft(await found({ query: `^// ${words.slice(0, -1)}. `, regex: true })).toEqual([line]);
      expect
        .soft(await found({ query: 'total', path: name, context: 1 }))
        .toEqual([`${name}-1- // ${words} ${added}`, `${name}:2: let total = 1;`]);
    }
    // In Latin-1 é is the first byte of 鳥, and in Shift_JIS 表 ends in a backslash.
    expect(await found({ query: 'é' })).toEqual(['latin1:1: // données été', 'utf8:1: // 鳥 é']);
    expect(await found({ query: '\\' })).toEqual([]);
    if (mode === 'draft') expect(brief(await reviewed(home, agent))).toBe('done');
    for (const [name, , words, added] of SOURCES)
      expect(home.read(name, 'hex')).toBe(iconv.encode(source(`${words} ${added}`), name).toString('hex'));
  });

  test('an edit that misses names the nearest line, but only to a role that may read it unasked', async () => {
    const code = 'function sum(list) {\r\n\tlet total = 0;\r\n\treturn "が" +\u00a0total;\r\n}\r\n';
    const files = { 'src/a.js': code, 'drop/box/a.js': code };
    const { said } = await working(mode, files, { reading: { paths: ['src/**'] } });
    const miss = (text, path = 'src/a.js') => said(...edit(path, text, 'x'));
    expect(await miss('sum(list) {\n    let total = 0;')).toContain(
      'line 2, which has "\\tlet total = 0;" where old_text has "    let total = 0;". They differ only in spaces, tabs or line ends.',
    );
    expect(await miss('" + total;')).toMatch(/line 3.*\\u\{a0\}total/);
    expect(await miss('return "が"'.normalize('NFD'))).toMatch(/line 3.*\\u\{3099\}.*other Unicode/);
    expect(await miss('function add(list) {\n\tlet total = 0;')).toContain('line 1, which has "function sum(list) {"');
    expect(await miss('quite another thing')).toContain('Read the file again');
    expect(await miss('let total = 9', 'drop/box/a.js')).not.toContain('total');
    expect(await said(...batch(move('drop/box', 'src/box'), edit('src/box/a.js', 'let total = 9', 'x')))).not.toContain(
      'total',
    );
  });

  test('a search goes by what git ignores, and says what it skipped', async () => {
    const names = ['src/a.js', 'kept.log', 'out.log', 'dist/b.js', 'node_modules/p/c.js', 'linked/d.log', 'hidden.log'];
    const files = {
      ...Object.fromEntries(names.map((name) => [name, `needle ${name}\n`])),
      '.gitignore': '*.log\ndist\n',
      '.ignore': 'src\n',
    };
    const { home, agent, said, found } = await working(mode, files, {
      deny_paths: ['hidden.log'],
      reading: { paths: ['**', 'dist/**', 'out.log'] },
    });
    const paths = async (more = {}) => (await found({ query: 'needle', ...more })).map((line) => line.split(':')[0]);
    expect(await paths()).toEqual(['src/a.js']);
    expect(await said('fs_search', { query: 'needle dist' })).toMatch(
      /No matches.*\n.*dependency folders.*include_ignored/,
    );
    expect(await paths({ path: 'node_modules' })).toEqual(['node_modules/p/c.js']);

    home.write({ '.gitignore': '*.log\ndist\nnode_modules\n' });
    for (const args of ['init -q', 'add -f kept.log linked/d.log'])
      execFileSync('git', args.split(' '), { cwd: home.root, env: home.env });
    rmSync(home.path('linked'), { recursive: true });
    symlinkSync(scratch({ 'd.log': 'needle outside\n' }), home.path('linked'));
    expect(await paths()).toEqual(['kept.log', 'src/a.js']);
    expect(await found({ glob: '*.log' })).toEqual(['kept.log']);
    expect(await said('fs_search', { query: 'needle dist' })).toContain('ignored: dist/, node_modules/, out.log. To');
    expect(await paths({ include_ignored: true })).toEqual([
      'dist/b.js',
      'kept.log',
      'node_modules/p/c.js',
      'out.log',
      'src/a.js',
    ]);
    await agent.finish(...write('kept.log', 'needle anew\n'));
    expect(await found({ query: 'needle', glob: '*.log' })).toEqual(['kept.log:1: needle anew']);
  });

  test('a search crosses line ends of either kind, and shows the text around a hit', async () => {
    const { agent, said, found } = await working(mode, {});
    await agent.finish(
      ...batch(
        write('crlf', 'one;\r\nlet a;\r\nlet b;\r\nend\r\n'),
        write('min', `${'あ'.repeat(90_000)}NEEDLE${'b'.repeat(90_000)}`),
      ),
    );
    expect(await found({ query: 'a;$', regex: true })).toEqual(['crlf:2: let a;']);
    for (const args of [
      { query: 'a;\nlet' },
      { query: 'a;\\n[^\\n]+b;$', regex: true },
      { query: 'a;\\r\\nlet', regex: true },
    ])
      expect(await found(args)).toEqual(['crlf:2: let a;', 'crlf:3: let b;']);
    expect(await found({ query: 'let a', context: 1 })).toEqual(['crlf-1- one;', 'crlf:2: let a;', 'crlf-3- let b;']);
    expect(await found({ query: 'NEEDLE' })).toEqual([expect.stringMatching(/^min:1: …あ{30,40}NEEDLEb{150,250}…$/)]);
    expect(await said('fs_search', { query: 'a(?=;)', regex: true })).toMatch(
      /look-around[^-]*(-ahead and look-behind)?[^-]*$/,
    );
  });
});

test.each(['standard', 'draft'])(
  '`encoding` overrides a guess, and in %s mode the person sees what was meant',
  async (mode) => {
    const { home, agent, said } = await working(mode, { 'a.c': iconv.encode('// 错误处理\nint n;\n', 'gbk') });
    expect(await said(...read('a.c'))).toContain('guess: a.c (EUC-KR)');
    expect(await said(...read('a.c', { encoding: 'gbk' }))).toBe('// 错误处理\nint n;\n');
    expect(await said('fs_search', { query: '错误处理', encoding: 'gbk' })).toBe('a.c:1: // 错误处理');
    expect(await said('fs_search', { query: 'int|/', regex: true, encoding: 'cp437' })).toMatch(/^Not done.*cp437/s);
    expect(await said(...read('a.c', { encoding: 'utf8' }))).toContain('not text in UTF-8');
    for (const encoding of ['klingon', 'base64', 'utf-7', '__proto__', 'constructor'])
      expect(brief(await agent.call(...read('a.c', { encoding }))), encoding).toBe('failed/invalid_arguments');

    const change = edit('a.c', 'int n;', 'int n; // 计算', { encoding: 'gbk' });
    if (mode === 'draft') await agent.finish(...change);
    const { id } = await agent.call(...(mode === 'draft' ? submit() : change));
    const request = await home.request();
    for (const part of [' // 错误处理', '+int n; // 计算', 'shown as gbk'])
      expect(JSON.stringify(request)).toContain(part);
    await home.cli('approve', request.id);
    expect(brief(await agent.finish('wait', { id }))).toBe('done');
    expect(home.read('a.c', 'hex')).toBe(iconv.encode('// 错误处理\nint n; // 计算\n', 'gbk').toString('hex'));
  },
);

test('among many files in an older encoding, a pattern finds the one', async () => {
  const lines = [...Array(30).fill('// 合計を計算する\n'), '// 税額を計算する\n'];
  const { found } = await working(
    'trusted',
    Object.fromEntries(lines.map((line, index) => [`${index}.c`, iconv.encode(line, 'shift_jis')])),
  );
  expect(await found({ query: '税.を', regex: true })).toEqual(['30.c:1: // 税額を計算する']);
});

test('a list and a search admit to leaving files out, in words that no query or glob can change', async () => {
  const files = { 'src/a.js': 'a\n', 'src/deep/.env': 'KEY=hunter2\n', 'docs/b.md': 'b\n' };
  const { said } = await working('trusted', files, { deny_paths: ['.env'] });
  expect(await said('fs_list', { path: 'src' })).toBe('src/a.js\nsrc/deep/');
  expect(await said('fs_list', { path: 'src', depth: 2 })).toMatch(/deep\/\n\[There is also something here that/);
  expect(await said('fs_search', { path: 'docs', query: 'b' })).toBe('docs/b.md:1: b');
  const probes = [{ query: 'hunter2' }, { query: 'hunter3' }, { glob: '.en*' }, { glob: '.ex*' }];
  const replies = await Promise.all(probes.map((probe) => said('fs_search', { path: 'src', ...probe })));
  expect([replies[0], replies[2]]).toEqual([replies[1], replies[3]]);
  for (const reply of replies) expect(reply).toMatch(/^\[No matches.*may not read/s);
});

test('an image that a provider would reject is refused, with the cause', async () => {
  const png = (width, bytes) => {
    const image = Buffer.alloc(bytes);
    image.write('89504e470d0a1a0a0000000d49484452', 'hex');
    for (const [value, offset] of [
      [width, 16],
      [600, 20],
    ])
      image.writeUInt32BE(value, offset);
    return image;
  };
  const { agent, said } = await working('trusted', {
    'heavy.png': png(800, 7 << 20),
    'wide.png': png(8001, 99),
    'fine.png': png(8000, 3 << 20),
  });
  expect(await said(...read('heavy.png'))).toMatch(/^Not done.*7\.00 MB.*3\.75 MB.*smaller copy/s);
  expect(await said(...read('wide.png'))).toContain('8001×600 pixels');
  expect((await agent.call(...read('fine.png'))).result.content[0].type).toBe('image');
});

test('a read numbers its lines on request, also across the parts of a long line', async () => {
  const long = Array.from({ length: 30_000 }, (_, index) => index).join();
  const { said } = await working('trusted', { a: 'one\r\n\r\nthree\r\n', long });
  expect(await said(...read('a', { line_numbers: true }))).toBe('1\tone\r\n2\t\r\n3\tthree\r\n');
  expect(await said(...read('a', { line_numbers: true, offset: 3 }))).toBe('3\tthree\r\n');
  const [start, note] = (await said(...read('long', { line_numbers: true }))).split('\n');
  const [rest] = (await said(...read('long', { column: Number(/column (\d+)/.exec(note)[1]) }))).split('\n');
  expect(start + rest).toBe(`1\t${long}`.slice(0, start.length + rest.length));
});

test('a search can name only files, and keeps to a limit that hidden files have no part in', async () => {
  const files = { 'src/a': 'hit\nhit\n', 'src/b': 'miss\n', 'src/c': 'hit\n', 'src/d': 'hit\n', e: 'a\nhit\nb\n' };
  const { said, found } = await working('trusted', files, { deny_paths: ['src/d'] });
  const search = { query: 'hit', path: 'src' };
  expect(await found({ ...search, files_only: true, context: 1 })).toEqual(['src/a', 'src/c']);
  expect(await said('fs_search', { ...search, limit: 2 })).toMatch(/^src\/a:1: hit\nsrc\/a:2: hit\n\[There is more/);
  const withContext = await said('fs_search', { query: 'hit', path: 'e', context: 1, limit: 1 });
  expect(withContext).toBe('e-1- a\ne:2: hit\ne-3- b');
  expect(await said('fs_search', { ...search, files_only: true, limit: 2 })).not.toContain('There is more');
  expect(await found({ glob: 'src/*', limit: 1 })).toEqual(['src/a']);
});
