import fc from 'fast-check';
import { expect, test } from 'vitest';
import { maskFile, maskSecrets } from '../../src/base/secrets.ts';
import { diffOf } from '../../src/records/masked-diff.ts';

const file = (text) => ({ type: 'file', bytes: Buffer.from(text), mode: 0o644 });
const diff = (path, before, after, reveal = false) =>
  diffOf([[{ path, before: file(before), after: file(after) }]], reveal);

test.each([
  ['a.ts', '  password: z.string().min(12),'],
  ['a.ts', "const token = await sign('x');"],
  ['a.ts', "const token = headers.get('authorization');"],
  ['a.ts', 'function login(user: string, password: string) {'],
  ['a.ts', 'this.apiKey = apiKey;'],
  ['a.ts', 'if (token === undefined) return;'],
  ['a.js', 'const secret = process.env.SECRET;'],
  ['a.py', 'connect(user=user, password=password)'],
  ['a.py', 'api_key = os.environ["KEY"]'],
  ['a.py', 'second_pass = compile(tree)'],
  ['a.go', 'token := newToken()'],
  ['a.rs', 'secret: Option<String>,'],
])('code shows as it is: %s  %s', (path, line) => {
  expect(maskFile(path, line)).toBe(line);
});

test.each([
  ['a.ts', "const password = 'hunter2';"],
  ['a.ts', '{ password: z.string(), token: "hunter2" }'],
  ['a.ts', "const url = 'Server=db;Password=my.hunter(2';"],
  ['a.ts', '// password: hunter.two'],
  ['a.ts', 'const config = `\n  password: hunter2\n`;'],
  ['a.ts', 'const password = 4242;\nconst url = "https://me:hunter2@example.com";'],
  ['a.py', 'password = "hunter2"'],
  ['a.go', 'password := "hunter2"'],
  ['a.py', 'compose = """\n  password: hunterSecret\n"""'],
  ['a.ts', "const password: string = 'hunter2';"],
  ['a.yml', 'password: hunter.two'],
  ['.env', 'TOKEN=hunter(2)'],
])('a secret is masked: %s  %s', (path, content) => {
  expect(maskFile(path, content)).not.toMatch(/hunter|4242/);
});

test('a variable that ends in _PASS or _PWD is masked, and a count of passing tests is not', () => {
  expect(maskSecrets('DB_PASS=hunter2 MYSQL_PWD=hunter2 PWD=/app, pass: 12')).toBe(
    'DB_PASS=[masked] MYSQL_PWD=[masked] PWD=/app, pass: 12',
  );
});

test('outside source code, a file is masked just as the log would be', () => {
  const pieces = [
    'password',
    'TOKEN',
    '=',
    ': ',
    ' ',
    '\n',
    '\r\n',
    '"',
    'f(x)',
    'a.b',
    '--token ',
    'Bearer ',
    'abcdefgh1',
    '-u ',
    'a:b',
  ];
  const content = fc.array(fc.constantFrom(...pieces), { maxLength: 12 }).map((parts) => parts.join(''));
  fc.assert(
    fc.property(content, (text) => void expect(maskFile('a.txt', text)).toBe(maskSecrets(text))),
    { seed: 16, numRuns: 1000 },
  );
});

test('a changed secret shows as a changed line, at its true place, and can be revealed', () => {
  const key = (middle) =>
    `-----BEGIN PRIVATE KEY-----\r\n${'AAAA\r\n'.repeat(9)}${middle}\r\n${'BBBB\r\n'.repeat(9)}-----END PRIVATE KEY-----\r\n`;
  const { previews, masked } = diff('key.pem', key('OLD'), key('NEW'));
  const around = ' [masked]\n'.repeat(3);
  expect(previews[0].body).toBe(`@@ -8,7 +8,7 @@\n${around}-[masked]\n+[masked]\n${around}`.trimEnd());
  expect([masked, previews[0].added, previews[0].removed]).toEqual([true, 1, 1]);
  expect(diff('key.pem', key('OLD'), key('NEW'), true).previews[0].body).toContain('-OLD\n+NEW');
});

test('a line that is secret on only one side of the change is masked as context too', () => {
  const [{ body }] = diff('a.txt', 'one\nSECRET\n', '-----BEGIN PRIVATE KEY-----\nSECRET\n').previews;
  expect(body).toBe('@@ -1,2 +1,2 @@\n-one\n+[masked]\n [masked]');
});

test('a secret far from the change raises no note', () => {
  const far = `password=hunter2\n${'\n'.repeat(9)}`;
  expect(diff('a.txt', `${far}a\n`, `${far}b\n`)).toMatchObject({ masked: false, previews: [{ note: undefined }] });
});
