import { execFileSync, spawnSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { checkPattern, patternSet } from '../../src/policy/patterns.ts';
import { scratch } from '../support/scratch.ts';
import { runs } from './arbitraries.ts';

/** The paths that real git ignores by each pattern. Each gets a folder with its own .gitignore; one git judges all. */
function ignoredByGit(patterns, paths) {
  const cwd = scratch({});
  const env = { PATH: process.env.PATH };
  execFileSync('git', ['init', '-q'], { cwd, env });
  for (const [index, pattern] of patterns.entries()) {
    mkdirSync(join(cwd, `${index}`));
    writeFileSync(join(cwd, `${index}`, '.gitignore'), `${pattern}\n`);
  }
  const input = patterns.flatMap((_, index) => paths.map((path) => `${index}/${path}\0`)).join('');
  const settings = ['-c', 'core.ignoreCase=false', '-c', 'core.precomposeUnicode=false'];
  const args = [...settings, 'check-ignore', '--no-index', '--stdin', '-z'];
  const { stdout, stderr } = spawnSync('git', args, { cwd, env, input, encoding: 'utf8', maxBuffer: 2 ** 30 });
  expect(stderr).toBe('');
  const ignored = patterns.map(() => []);
  for (const line of stdout.split('\0').slice(0, -1)) {
    const slash = line.indexOf('/');
    ignored[line.slice(0, slash)].push(line.slice(slash + 1));
  }
  return ignored;
}

function isUsable(pattern) {
  try {
    checkPattern(pattern);
    return true;
  } catch (error) {
    expect(error.code).toBe('bad_pattern');
    return false;
  }
}

const CLASSES = 'alnum alpha blank cntrl digit graph lower print punct space upper xdigit nonsense'.split(' ');
const MEMBERS = [...'abKZz09_-!^]/.*?:éが', 'a-z', 'A-Z', 'A-z', 'Z-a', 'z-a', '0-Z', '+-0', 'あ-ん', '[', '[:', ':]'];
const PIECES = [
  ...'abKe.-_#! éが????***',
  '**',
  '**',
  '***',
  '/',
  '/',
  '/',
  '/**/',
  'KEY',
  '.pem',
  '{a,b}',
  '{a}',
  '{*,K}',
];
const NAMES = [
  ...'abKkZz09_-!^][:#*?{ \t\x01\x7féÉがßİ🦆',
  ...['KEY', 'key', 'Key.pem', 'a.PEM', 'ab', 'aK', 'Ka', 'a-b', 'a b', '#a', '.a', 'a\nb', 'aが', 'がa', '[a]'],
  ...['{a,b}', '{a}', '{a,b}.pem', '{x,K}', 'é'.normalize('NFD'), 'が'.normalize('NFD'), 'ae\u0301'],
];

const joined = (item, maxLength, separator = '') =>
  fc.array(item, { minLength: 1, maxLength }).map((items) => items.join(separator));
const member = fc.oneof(fc.constantFrom(...MEMBERS), fc.constantFrom(...CLASSES.map((name) => `[:${name}:]`)));
const bracket = fc.tuple(fc.constantFrom('', '', '!', '^'), joined(member, 3)).map(([not, all]) => `[${not}${all}]`);
const pattern = joined(fc.oneof({ arbitrary: fc.constantFrom(...PIECES), weight: 3 }, bracket), 4);
const deepPath = joined(fc.oneof(fc.constantFrom('a', 'b', 'K'), fc.constantFrom(...NAMES)), 4, '/');

const KNOWN = [
  ...[
    '[[:upper:]]*',
    '[![:lower:]]*',
    '[!a-z]*',
    '[^k]EY',
    '[Z-a]',
    '[A-z]',
    '[z-a]',
    '[][]',
    '[a/b]',
    '[[:upper:]]-*',
  ],
  ...['{a,b}', '{a,b}.pem', '{*,K}', '???', '??', 'a???', 'e*', '*e*', '[が][が][が]', '[!a][!a]', '#a', '/#a', '[#]a'],
  ...['a**/b', 'a**/**/b', '/a**/K', 'a/***/b', '***/b', 'a/**b', '**a', 'a/**', '**/', 'a/', 'a/*/', 'a**/', '/**/K'],
];

test('whatever real git ignores by a pattern is denied by it, unless the pattern is a named mistake', () => {
  expect(KNOWN.filter((each) => !isUsable(each))).toEqual([]);
  const patterns = [...new Set([...KNOWN, ...fc.sample(pattern, runs(1200))])].filter(isUsable);
  const paths = [...NAMES, 'a/K/a/b', 'ab/K/b', 'a/b/K', ...fc.sample(deepPath, { ...runs(1), numRuns: 60 })];
  const ignored = ignoredByGit(patterns, paths);

  const missed = patterns.flatMap((pattern, index) => {
    const denied = patternSet('deny', [pattern]);
    return ignored[index].filter((path) => !denied.covers(path)).map((path) => ({ pattern, path }));
  });
  expect(missed.slice(0, 20)).toEqual([]);
  expect(ignored.filter((paths) => paths.length > 0).length).toBeGreaterThan(250);
});

test.each([
  ['[[:upper:]]*', 'src/KEY', true],
  ['[[:upper:]]*', 'src/key', false],
  ['{[[:upper:]]*,x}', 'KEY', true],
  ['[!a-z]*', 'key', false],
  ['???', 'é', false],
  ['{a,b}', '{a,c}', false],
  ['a**/b', 'c/a/b', false],
])('as a denial, %j on %j is %s', (pattern, path, expected) => {
  expect(patternSet('deny', [pattern]).covers(path)).toBe(expected);
});

test('`[]]` is a named mistake', () => {
  expect(() => checkPattern('[]]')).toThrow(/not closed/);
});
