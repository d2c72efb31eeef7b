import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'dotenv';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { openingsOf } from '../../src/policy/env-files.ts';
import { EnvFile } from '../../src/secrets/env-file.ts';
import { parseEnv } from '../../src/secrets/env-text.ts';
import { npmLogins } from '../../src/secrets/npm-logins.ts';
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

test('a link is followed only inside the project, and never as an example', async () => {
  const root = scratch({ real: 'KEY=CANARY\n' });
  symlinkSync('real', join(root, '.env'));
  symlinkSync('real', join(root, '.env.example'));
  symlinkSync(join(scratch({ real: 'KEY=1\n' }), 'real'), join(root, '.env.out'));
  expect((await new EnvFile(root, '.env', []).generate(async () => true)).text).toMatch(/^KEY=standin/);
  expect(new EnvFile(root, '.env.out', []).fault.en).toContain('inside the project');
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

test('logins are read from .npmrc in each of its forms, and go unencrypted only to a registry that is', () => {
  process.env.npm_config_userconfig = join(
    scratch({ rc: `//a.test/:_authToken=old\r\n//b.test/:_auth="${btoa('b:1')}"\r\n; //no.test/:_authToken=x\r\n` }),
    'rc',
  );
  process.env.POND_TOKEN = 'new';
  const project = `@c:registry=http://c.test:81\n//c.test:81/:username=c\n//c.test:81/:_password=${btoa('2')}
//a.test/:_authToken = \${POND_TOKEN}\n//a.test/deep:_authToken=deep\n//unset.test/:_authToken=\${POND_UNSET}\n`;
  expect(
    npmLogins(scratch({ '.npmrc': project })).map(({ url, scheme, value }) => `${url} ${scheme} ${value}`),
  ).toEqual([
    'https://a.test/deep/ Bearer deep',
    `http://c.test:81/ Basic ${btoa('c:2')}`,
    'https://a.test/ Bearer new',
    `https://b.test/ Basic ${btoa('b:1')}`,
  ]);
});
