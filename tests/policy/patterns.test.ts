import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { decide } from '../../src/policy/decide.ts';
import { EffectivePolicy } from '../../src/policy/effective.ts';
import { parsePolicy } from '../../src/policy/parse.ts';
import { patternSet } from '../../src/policy/patterns.ts';
import { permissionsOf } from '../../src/policy/permissions.ts';
import { scratch } from '../support/scratch.ts';

test.each([
  ['allow', 'app/[id]/**', 'app/[id]/page.tsx', true],
  ['allow', 'app/[id]/**', 'app/i/page.tsx', false],
  ['allow', 'app/(auth)/**', 'app/(auth)/.hidden', true],
  ['allow', 'src', 'lib/src/a.js', false],
  ['allow', 'src/**', 'SRC/a.js', false],
  ['deny', 'app/[id]/**', 'app/[id]/page.tsx', true],
  ['deny', 'secrets', 'a/ſecretſ/key', true],
  ['deny', 'ΑΣ*', 'ΑΣΑ', true],
  ['deny', '*.pem', 'a\nb.PEM', true],
])('as %s, %j on %j is %s', (style, pattern, path, expected) => {
  expect(patternSet(style, [pattern]).covers(path)).toBe(expected);
});

test('a deny pattern covers what it would in .gitignore', () => {
  const patterns = [
    'keys',
    'keys/',
    'keys/**',
    '/keys',
    'a/keys',
    '**/keys/*.pem',
    'a/**/k.pem',
    '*.pem',
    'k?ys',
    '[a-k].pem',
    'a/*',
  ];
  const paths = ['keys/k.pem', 'keys/deep/x', 'a/keys/k.pem', 'a/b/keys/x', 'a/k.pem', 'z.pem', 'monkeys/x', 'b/a/x'];
  const root = scratch(Object.fromEntries(paths.map((path) => [path, ''])));
  const git = (...args) => execFileSync('git', args, { cwd: root, encoding: 'utf8', env: { PATH: process.env.PATH } });
  git('init', '-q');
  for (const pattern of patterns) {
    const ignored = git('ls-files', '--others', '--ignored', `--exclude=${pattern}`).split('\n').filter(Boolean);
    expect(paths.filter((path) => patternSet('deny', [pattern]).covers(path)).sort(), pattern).toEqual(ignored);
  }
});

test('G13 `protected_branches` with its items commented out still protects the default ones', () => {
  const source =
    'allowed_tools:\n  - name: git\n    allowed_operations: [push]\n    protected_branches:\n      # - release\n';
  const auth = {
    policy: new EffectivePolicy(permissionsOf(parsePolicy(source, 'duckgate.yaml'), 'worker')),
    mode: 'trusted',
    tasks: [],
  };
  const pushTo = (branch) => decide(auth, [{ kind: 'git', operation: 'push', branch }]).verdict;
  expect([pushTo('main'), pushTo('release')]).toEqual(['deny', 'allow']);
});
