import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'dotenv';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { openingsOf } from '../../src/policy/env-files.ts';
import { EnvFile } from '../../src/secrets/env-file.ts';
import { parseEnv } from '../../src/secrets/env-text.ts';
import { holdsStandIn, standInFor } from '../../src/secrets/stand-in.ts';
import { scratch } from '../support/scratch.ts';

const RUNS = { seed: 23, numRuns: Number(process.env.FUZZ_RUNS ?? 2000) };

async function generated(content, rule = {}, others = {}, isTracked = async (_path) => true) {
  const file = new EnvFile(scratch({ '.env': content, ...others }), '.env', openingsOf([{ path: '.env', ...rule }]));
  const made = await file.generate(isTracked);
  return { ...made, file, values: parse(made.text), fault: file.fault?.en };
}

test('a value is a stand-in unless it is revealed, harmless, or the same in a tracked example', async () => {
  const content = `# CANARY in a comment
export PORT = 3000 # CANARY
NOTE="two\nlines"
DEBUG=true
LEVEL=info
DB_PASSWORD=test
REGION=eu-west-1
BUCKET=CANARY
EMPTY=
`;
  const examples = { '.env.example': 'REGION=eu-west-1\nBUCKET=yours\n', '.env.sample': 'BUCKET=CANARY\n' };
  const { text, values, withheld } = await generated(
    content,
    { reveal: ['PORT', 'NOTE'] },
    examples,
    async (path) => path === '.env.example',
  );
  expect(text).toMatch(/^export PORT=3000\nNOTE="two\nlines"\nDEBUG=true\nLEVEL=info\n/);
  expect(Object.keys(values)).toEqual(Object.keys(parse(content)));
  expect([text.includes('CANARY'), withheld, values.REGION]).toEqual([false, ['DB_PASSWORD', 'BUCKET'], 'eu-west-1']);
});

test('a value that is built from a secret is one', async () => {
  const content =
    'PASS=CANARY-1\nKEY=CANARY-2\nURL=db://me:${PASS}@host\nAUTH="Token ${KEY}"\nSAME=${KEY}\nCOPY=CANARY-2';
  const { text, values, withheld, file } = await generated(content, {
    reveal: ['URL', 'COPY'],
    send: { AUTH: ['api.test'], KEY: ['other.test'] },
  });
  expect(text).not.toContain('CANARY');
  expect(values).toMatchObject({ URL: 'db://me:${PASS}@host', SAME: '${KEY}', COPY: values.KEY });
  expect(withheld).toEqual(['PASS', 'KEY', 'URL', 'AUTH', 'SAME']);
  expect(file.swaps((host) => host === 'api.test')).toEqual([{ standIn: values.AUTH, value: 'Token CANARY-2' }]);
});

test.each([
  ['postgres://me:pw@db.internal:5432/shop', /^postgres:\/\/standin:\w+@\w+\.invalid\/standin$/],
  ['pat@example.com', /^\w+@example\.invalid$/],
  ['ab'.repeat(32), /^[\da-f]{64}$/],
  ['123e4567-e89b-12d3-a456-426614174000', /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/],
  [`sk_test_${'x'.repeat(40)}`, /^sk_test_\w{40}$/],
  [btoa('x'.repeat(32)), /^\w{43}=$/],
])('the stand-in for %s has its shape, and can be recognised', (value, shape) => {
  expect(standInFor('KEY', value)).toMatch(shape);
  expect([holdsStandIn(standInFor('KEY', value)), holdsStandIn(value)]).toEqual([true, false]);
});

test.each([
  ['an open quote', 'A=1\nPORT="3000\nKEY=CANARY\n', 2],
  ['a quote that closes on a later line', 'PORT="3000\nkey=CANARY"\n', 1],
  ['a lost line break', 'A=1\nPORT=3000API_KEY=CANARY\n', 2],
  ['a lost line break before any name', 'A=1\nPORT=3000dsn=CANARY\n', 2],
  ['two assignments on a line', 'PORT=3000;API_KEY=CANARY\n', 1],
  ['a key on several lines with no quotes', 'KEY=-----BEGIN\nCANARY\nCANARY==\n', 2],
  ['a full-width sign', 'A="1\n2"\nKEY＝CANARY\n', 3],
  ['a line of shell', 'source CANARY\n', 1],
])('a file with %s is left out whole, and its line is named', async (_, content, line) => {
  const { text, fault } = await generated(content, { reveal: ['PORT'] });
  expect([text, fault.includes('CANARY')]).toEqual(['', false]);
  expect(fault).toContain(`line ${line} `);
});

test('the end of a wrapped value does not pass for the name of a key', async () => {
  expect((await generated('KEY=abcd\nCanary0==\n')).text).toMatch(/^KEY=standin\w+\n$/);
});

test('a revealed value may end in padding, and a sent one may come to nothing', async () => {
  const content = 'FERNET=abc_D4=\nEMPTY=\nKEY=${EMPTY}\n';
  expect((await generated(content, { reveal: ['FERNET'], send: { KEY: ['api.test'] } })).text).toBe(content);
});

test('a file gives the same result however it was saved', async () => {
  const clean = 'PORT=3000\nKEY="a b"\n';
  const { text } = await generated(clean, { reveal: ['PORT'] });
  const forms = [`\uFEFF${clean}`, clean.replaceAll('\n', '\r\n'), clean.replaceAll('\n', '\r'), clean.trim()];
  for (const form of [...forms, Buffer.from(`\uFEFF${clean}`, 'utf16le'), Buffer.from(`# clé\n${clean}`, 'latin1')])
    expect((await generated(form, { reveal: ['PORT'] })).text).toBe(text);
});

test('a link opens no more than the file that it leads to, and is never an example', async () => {
  const root = scratch({ real: 'KEY=CANARY\n', '.git/config': 'KEY=CANARY\n' });
  const links = { '.env': 'real', '.env.example': 'real', '.env.git': '.git/config', folder: '.' };
  for (const [name, target] of Object.entries(links)) symlinkSync(target, join(root, name));
  symlinkSync(join(scratch({ real: 'KEY=1\n' }), 'real'), join(root, '.env.out'));
  async function shown(link, ...others) {
    const file = new EnvFile(root, link.path, openingsOf([link, ...others]));
    return (await file.generate(async () => true)).text || file.fault.en;
  }
  const reveal = ['KEY'];
  for (const path of ['.env', '.env.git', 'folder/real']) expect(await shown({ path })).toContain('is a link');
  expect(await shown({ path: '.env', reveal }, { path: 'real' })).toContain('is a link');
  expect(await shown({ path: '.env', send: { KEY: ['api.test'] } }, { path: 'real' })).toContain('is a link');
  expect(await shown({ path: '.env' }, { path: 'real' })).toMatch(/^KEY=standin/);
  expect(await shown({ path: '.env', reveal }, { path: 'real', reveal })).toBe('KEY=CANARY\n');
  expect(await shown({ path: '.env.out' })).toContain('inside the project');
});

const soup = (...pieces) => fc.array(fc.constantFrom(...pieces), { maxLength: 14 }).map((some) => some.join(''));
const SIGNS = ['"', "'", '`', '\\', '\\n', '#', ' ', '\t', '\n', '\r\n', '=', ': ', '$', '${A}', 'é', '\u2028'];

test('whatever is accepted is read as dotenv reads it', () => {
  let accepted = 0;
  const line = fc.tuple(fc.constantFrom('A=', 'B = ', 'export C=', 'D: ', '', '# '), soup(...SIGNS, 'x', 'x', 'y1'));
  const property = fc.property(fc.array(line, { maxLength: 3 }), (lines) => {
    const text = lines.map((parts) => parts.join('')).join('\n');
    const parsed = parseEnv(text);
    if (typeof parsed === 'number') return void expect(parsed).toBeLessThanOrEqual(text.split('\n').length);
    accepted += parsed.length;
    for (const { key, value } of parsed) expect(value, JSON.stringify(text)).toBe(parse(text)[key]);
  });
  fc.assert(property, RUNS);
  expect(accepted).toBeGreaterThan(RUNS.numRuns / 20);
});

test('whatever stands round a secret, it is not in the generated file', async () => {
  const noise = soup(...SIGNS, 'true');
  const property = fc.asyncProperty(
    noise,
    noise,
    noise.filter((after) => !/[=:]/.test(after)),
    async (before, between, after) => {
      const content = `PORT=${before}\nAPI_KEY=${between}CANARY${after}\nA=1`;
      expect((await generated(content, { reveal: ['PORT'] })).text).not.toContain('CANARY');
    },
  );
  await fc.assert(property, { ...RUNS, numRuns: RUNS.numRuns / 5 });
});

const VALUES = ['', 'UTC', '3000', 'a b', 'YQ==', '"a"', "'a'", 'db://host/shop', 'db://host/shop?ssl=on&a=b'];

test('after a lost line break, no secret is revealed or sent with the value before it', async () => {
  const property = fc.asyncProperty(
    fc.constantFrom(...VALUES),
    fc.constantFrom('', ' ', ';', 'export '),
    fc.stringMatching(/^[\w.-]{1,8}(=| = |==|: )$/),
    fc.constantFrom('CANARY', '"CANARY"', 'db://me:CANARY@host?a=b'),
    fc.constantFrom({ reveal: ['TZ'] }, { send: { TZ: ['api.test'] } }),
    async (value, between, head, secret, rule) => {
      const { text, file } = await generated(`TZ=${value}${between}${head}${secret}\n`, rule);
      expect(text + JSON.stringify(file.swaps())).not.toContain('CANARY');
    },
  );
  await fc.assert(property, { ...RUNS, numRuns: RUNS.numRuns / 5 });
});

test.each([...VALUES, '"Server=db;Password=x"'])('the value %s can be revealed', async (value) => {
  expect((await generated(`TZ=${value}\n`, { reveal: ['TZ'] })).text).toBe(`TZ=${value}\n`);
});

test('a variable that has slipped inside the quotes of a revealed one stays out of sight', async () => {
  const { text } = await generated('TZ="UTC STRIPE_KEY=sk_dummy_value"\n', { reveal: ['TZ'] });
  expect(text ?? '').not.toContain('sk_dummy_value');
});
