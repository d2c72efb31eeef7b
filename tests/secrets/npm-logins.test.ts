import { symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { afterEach, expect, test, vi } from 'vitest';
import { npmSettings } from '../../src/sandbox/persons.ts';
import { planToolchains } from '../../src/sandbox/toolchains.ts';
import { loginFor, npmLogins } from '../../src/secrets/npm-logins.ts';
import { TOOLCHAIN_VARIABLES } from '../../src/toolchains/table.ts';
import { scratch } from '../support/scratch.ts';

afterEach(() => vi.unstubAllEnvs());

/** Returns the path of the person's `.npmrc`. */
function asPerson(npmrc) {
  for (const name of TOOLCHAIN_VARIABLES) vi.stubEnv(name, undefined);
  vi.stubEnv('HOME', scratch({ '.npmrc': npmrc }));
  vi.stubEnv('POND_TOKEN', 'from-variable');
  return join(process.env.HOME, '.npmrc');
}

const loginsOf = (root) => npmLogins(npmSettings(root));
const listed = (project) =>
  loginsOf(scratch({ '.npmrc': project })).map(({ url, scheme, value }) => `${url} ${scheme} ${value}`);

test('logins are read in each of their forms, and those of the project come first', () => {
  asPerson(`//a.test/:_authToken = \${POND_TOKEN}\r\n//b.test/:_auth="${btoa('b:1')}"\r
; //no.test/:_authToken=x\r\n//unset.test/:_authToken=\${POND_UNSET}`);
  const project = `@c:registry=http://c.test:81\n//c.test:81/:username=c\n//c.test:81/:_password=${btoa('2')}
//a.test/deep:_authToken=deep;comment\n//b.test/:_authToken=own\n`;
  expect(listed(project)).toEqual([
    'https://a.test/deep/ Bearer deep',
    `http://c.test:81/ Basic ${btoa('c:2')}`,
    'https://b.test/ Bearer own',
    'https://a.test/ Bearer from-variable',
    `https://b.test/ Basic ${btoa('b:1')}`,
  ]);
});

test.each([
  '//far.test/:_authToken=${POND_TOKEN}',
  '//a.test/:_authToken=${POND_TOKEN?}',
  '//far.test/:username=${POND_TOKEN}\n//far.test/:_password=eA==',
  '//far.test/${POND_TOKEN}/:_authToken=x',
  'registry=http://a.test/',
])("a project's .npmrc gets no variable, and cannot change the person's login: %s", (project) => {
  asPerson('//a.test/:_authToken=mine\n');
  expect(listed(project)).toEqual(['https://a.test/ Bearer mine']);
});

test("a project's .npmrc is not read through a link", () => {
  asPerson('');
  const root = scratch();
  symlinkSync(join(scratch({ rc: '//a.test/:_authToken=of-another-project\n' }), 'rc'), join(root, '.npmrc'));
  expect(loginsOf(root)).toEqual([]);
});

test.each([
  ['/api/npm/any/thing', 'main'],
  ['/api/projects/7/npm/duck/-/duck-1.0.0-rc.1.tgz', 'main'],
  ['/api/projects/7/npm/@a/duck/-/@a/duck-1.0.0.tgz', 'scoped'],
  ['/files/@b/duck/-/duck-1.0.0.tgz', 'main'],
  ['/api/projects/7/variables', undefined],
  ['/api/projects/7/variables?/duck/-/duck-1.0.0.tgz', undefined],
  ['/api/projects/7/variables;/duck/-/duck-1.0.0.tgz', undefined],
  ['/team/duck/-/archive/main/duck-1.tgz', undefined],
])("outside its path, a registry's login goes only with a tarball: %s", (path, value) => {
  asPerson(`registry=https://a.test/api/npm\n//a.test/api/npm/:_authToken=main\n//a.test/no/registry/:_authToken=other
@a:registry=https://a.test/api/a/\n//a.test/api/a/:_authToken=scoped`);
  expect(loginFor(loginsOf(scratch()), path)?.value).toBe(value);
});

test('however an .npmrc is written, no login is in what a command gets', () => {
  const [persons, root] = [asPerson(''), scratch()];
  const wish = { script: 'npm', cwd: '', online: true, domains: ['m.test'], localPorts: [], installs: [] };
  const joined = (...parts) => fc.tuple(...parts.map((some) => fc.constantFrom(...some))).map((all) => all.join(''));
  const [equals, ends] = [
    ['=', ' = ', '="', "='"],
    ['\n', '\n', '\r\n', '\r', '"\n', "'\n", '', ' ', ';', ' # ', '\u2028'],
  ];
  const addresses = ['https://m.test/npm/', 'https://m.test', 'https://far.test/CANARY/', 'https://m.test/?key=CANARY'];
  const users = ['me:CANARY', 'CANARY', 'me:CANARY/a', 'me:a@CANARY', 'me:CANARY#a', 'me:a CANARY', 'CANARY/a'];
  const withUsers = ['https://', '//', ''].flatMap((start) => users.map((user) => `${start}${user}@m.test/`));
  const line = fc.oneof(
    joined(['registry', '@a:registry'], equals, addresses, ends),
    joined(['registry', '@a:registry'], equals, withUsers, ends),
    joined(['save-exact'], equals, ['true'], ends),
    joined(['//m.test/:', '', '; '], ['_authToken', '_auth', '_password', 'username', 'key'], equals, ['CANARY'], ends),
  );
  const file = fc.array(line, { maxLength: 3 }).map((lines) => lines.join(''));
  let kept = 0;
  const property = fc.property(file, file, (own, project) => {
    writeFileSync(persons, own);
    writeFileSync(join(root, '.npmrc'), project);
    const { settings, environment } = planToolchains(root, { ...wish, registryLogins: true });
    const shown = JSON.stringify([settings.map(({ text }) => text), environment]);
    expect(shown).not.toMatch(/canary/i);
    if (shown.includes('m.test')) kept++;
  });
  const numRuns = Number(process.env.FUZZ_RUNS ?? 500);
  fc.assert(property, { seed: 23, numRuns });
  expect(kept).toBeGreaterThan(numRuns / 20);
});
