import iconv from 'iconv-lite';
import { expect, onTestFinished, test } from 'vitest';
import { openGate } from '../../src/index.ts';
import { project } from '../support/project.ts';

const CLEAN = `mode: trusted
deny_paths:
  - .env
  - secrets
allowed_tools:
  - name: fs_read
    paths: ["src/**"]
  - name: fs_write
    paths: ["src/**"]
    max_files: 1
`;
const JAPANESE = `# 表示の設定：ソースだけ\n${CLEAN.replace('- .env', '- .env # 秘密の鍵')}`;
const creating = (path) => ({ op: 'write', path, content: '' });
const CALLS = [
  ['allow', 'fs_read', { path: 'src/a.js' }],
  ['deny', 'fs_read', { path: 'src/.env' }],
  ['deny', 'fs_read', { path: 'src/secrets/key' }],
  ['deny', 'fs_read', { path: 'README.md' }],
  ['allow', 'fs_write', { path: 'src/a.js', content: '' }],
  ['deny', 'fs_batch', { changes: [creating('src/a'), creating('src/b')] }],
];

/** Gives the results of `CALLS` under a policy file. */
async function checker() {
  const home = await project();
  const gate = openGate({ root: home.root, lang: 'en' });
  onTestFinished(() => gate.close());
  return (policy) => {
    home.write({ 'duckgate.yaml': policy });
    return Promise.all(CALLS.map(([, tool, args]) => gate.check(tool, args)));
  };
}

test('a policy gives the same verdicts however it was saved', async () => {
  const forms = {
    clean: CLEAN,
    'a BOM': `\uFEFF${CLEAN}`,
    CRLF: JAPANESE.replaceAll('\n', '\r\n'),
    'CR alone': JAPANESE.replaceAll('\n', '\r'),
    'no last newline': CLEAN.trimEnd(),
    'trailing spaces': CLEAN.replaceAll('\n', ' \t\n'),
    'document markers': `---\n${CLEAN}...\n`,
    'indented as a whole': CLEAN.replace(/^/gm, '    '),
    'UTF-16LE': iconv.encode(JAPANESE, 'utf16le', { addBOM: true }),
    'UTF-16BE': iconv.encode(JAPANESE, 'utf16be', { addBOM: true }),
    'UTF-16 with no BOM': iconv.encode(CLEAN, 'utf16le'),
    Shift_JIS: iconv.encode(JAPANESE, 'shift_jis'),
    'EUC-JP': iconv.encode(JAPANESE, 'euc-jp'),
    'Windows-1252': iconv.encode(`# données … privées\n${CLEAN}`, 'cp1252'),
    'comments in several encodings': Buffer.concat([
      ...['shift_jis', 'gbk', 'utf8'].map((encoding) => iconv.encode('# 表示\n', encoding)),
      Buffer.from(`${CLEAN.replace('\n', ' # \x81\n')}# \xff\x85 mode: strict`, 'latin1'),
    ]),
    'one value for a list': CLEAN.replaceAll('["src/**"]', 'src/**'),
    'other spellings of a folder': CLEAN.replace('"src/**"', './src/').replace('"src/**"', '/src'),
    'another letter case': CLEAN.replace('trusted', 'Trusted'),
    'the synonym': CLEAN.replace('    paths', '    allow_paths'),
    anchors: CLEAN.replace('["src/**"]', '&code [src]').replace('["src/**"]', '*code'),
    'keys left empty': `${CLEAN}approval:\nroles:\ntests:\n  # - none yet\n`,
  };
  const resultsUnder = await checker();
  for (const [name, policy] of Object.entries(forms)) {
    const verdicts = (await resultsUnder(policy)).map(({ verdict }) => verdict);
    expect.soft(verdicts, name).toEqual(CALLS.map(([verdict]) => verdict));
  }
});

test('G13 a slip that would silently drop a denial denies everything, and names its line and cause', async () => {
  const LIST = 'deny_paths:\n  - .env\n  - secrets\n';
  const slips = [
    ['deny_paths:\n  - .env　# 鍵\n', 3, /plain space before/],
    ['deny_paths:\n  - .env ＃鍵\n', 3, /plain space before/],
    ['deny_paths:\n  -.env\n', 2, /plain - and a plain space/],
    ['deny_paths:\n  -　.env\n', 2, /plain - and a plain space/],
    ['deny_paths:\n  - keys\n    - secrets\n', 3, /runs on into the next line/],
    ['deny_paths:\n  keys\n  secrets\n', 3, /runs on into the next line/],
    ['deny_paths: .env, secrets\n', 2, /several patterns/],
    ['deny_paths: keys/ secrets/\n', 2, /several patterns/],
    ['deny_paths: [keys、secrets]\n', 2, /several patterns/],
    ['deny_paths: [“.env”]\n', 2, /curly/],
    ['deny_paths: [．env]\n', 2, /full-width/],
    ['deny_paths: [.env\u200b]\n', 2, /invisible/],
    ['deny_paths: [src\\secrets]\n', 2, /with \/, not/],
    ['deny_paths: [~/project/.env]\n', 2, /from the project root/],
    ['deny_paths: [*.pem]\n', 2, /in quotes/],
    ['deny_paths: [!secrets]\n', 2, /not valid YAML/],
    ['deny_paths:\n\t- .env\n', 3, /plain spaces only/],
    ['deny_paths:\n  -\n', 3, /must be text/],
    ['Deny-Paths: [.env]\n', 2, /Did you mean `deny_paths`/],
    ['__proto__: { deny_paths: [.env] }\n', 2, /__proto__/],
    [`${LIST}deny_paths: [keys]\n`, 5, /`deny_paths` is here twice/],
    [`${LIST}---\n`, 5, /not valid YAML/],
    [`${LIST}approval: { expire: 30 }\n`, 5, /Give it a unit/],
    [`${LIST}require_handoff: yes\n`, 5, /true or false/],
  ];
  const resultsUnder = await checker();
  for (const [slip, line, cause] of slips) {
    const [result] = await resultsUnder(CLEAN.replace(LIST, slip));
    expect.soft(result, slip).toMatchObject({ verdict: 'deny', code: 'policy_invalid', rule: `duckgate.yaml:${line}` });
    expect.soft(result.reason, slip).toMatch(cause);
  }
});

test('a guess at the encoding never decides a rule', async () => {
  const resultsUnder = await checker();
  for (const [name, encoding] of [
    ['données/', 'cp1252'],
    ['"a #é"', 'cp1252'],
    ['[ボ', 'shift_jis'],
    ['哺乳', 'euc-jp'],
    ['秘密', 'utf16le'],
  ]) {
    const [result] = await resultsUnder(iconv.encode(`# a note\n${CLEAN.replace('secrets', name)}`, encoding));
    expect.soft(result, name).toMatchObject({ verdict: 'deny', code: 'policy_invalid', rule: 'duckgate.yaml:5' });
    expect.soft(result.reason, name).toContain('Save it as UTF-8');
  }
});

test.each(['utf16le', 'shift_jis'])(
  '`mode` changes one word in %s, and not over unaccepted edits',
  async (encoding) => {
    const saved = (text) => iconv.encode(text.replaceAll('\n', '\r\n'), encoding, { addBOM: true });
    const home = await project({ policy: saved(JAPANESE) });
    expect(await home.json('mode', 'strict')).toEqual({ mode: 'strict' });
    expect(home.read('duckgate.yaml', 'hex')).toBe(saved(JAPANESE.replace('trusted', 'strict')).toString('hex'));
    expect(await home.json('check', 'fs_read', '{"path":"src/a.js"}')).toMatchObject({
      verdict: 'ask',
      rule: 'duckgate.yaml:8',
    });

    await home.setPolicy(CLEAN.replace('max_files: 1', 'max_files: 9'), { accept: false });
    expect(await home.run(['mode', 'standard'])).toMatchObject({
      status: 1,
      stderr: expect.stringMatching(/not accepted/),
    });
  },
);
