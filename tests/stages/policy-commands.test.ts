import { describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import * as z from 'zod';
import { lintPolicy } from '../../src/policy/lint/index.ts';
import { parsePolicy } from '../../src/policy/parse.ts';
import { project } from '../support/project.ts';

describe('lint rules', () => {
  const tools = (...entries) => `allowed_tools:\n${entries.map((entry) => `  - ${entry}\n`).join('')}`;
  const commands = (list) => `{ name: shell_exec, allowed_commands: [${list}] }`;
  const staged = (first, needs) =>
    `stages:\n  - { name: a, allowed_tools: [${first}] }\n  - { name: b, unlock_when: { ${needs} } }`;
  const TESTS = 'tests: { command: npm test, runs: 1, pass_rate: 1 }';
  const NEVER = '{ command: make lint, ask: never }';

  function lint(source, files = []) {
    const paths = files.map((path) => ({ path, isFolder: false, ignored: false }));
    const facts = { root: '/srv/shop', paths, scripts: new Map([['quick', 'vitest run --changed']]) };
    return lintPolicy(parsePolicy(source, 'duckgate.yaml'), facts).map(({ code, line }) => `${line} ${code}`);
  }

  // Each risky policy stands beside the nearest one that is fine.
  test.each([
    ['1 deny_misses_deeper', 'deny_paths: ["keys/**"]', 'deny_paths: ["keys/"]', ['src/keys/a']],
    ['1 absolute_pattern', 'deny_paths: ["/home/hana/.ssh/**"]', 'deny_paths: ["/keys/**"]'],
    ['1 absolute_pattern', 'allow_paths: ["/srv/shop/src/**"]', 'allow_paths: ["/src/**"]'],
    ['1 secret_readable', 'allow_paths: ["**"]', 'allow_paths: ["**"]\ndeny_paths: [".env*"]'],
    ['1 secret_readable', 'allow_paths: [src]', 'allow_paths: [lib]', ['src/tls.key', 'lib/.env.example']],
    ['2 secret_readable', tools(commands('make')), `${tools(commands('make'))}deny_paths: [.env]`, ['.env']],
    ['2 needs_history', tools(commands('nx test --affected')), tools(commands('nx test'))],
    ['2 needs_history', tools(commands('npm run quick')), tools(commands('npm run slow'))],
    ['2 open_ended_command', tools(commands('python3.12 *')), tools(commands('python3 -m pytest *'))],
    ['2 open_ended_command', tools(commands('uv run *')), tools(commands('npm run *'))],
    ['2 open_ended_command', tools(commands('rm -rf *')), tools(commands('rm -rf dist'))],
    ['2 open_network', tools(commands('{ command: "*", network: true }')), tools(commands('"*"'))],
    ['2 ask_never_shadowed', tools(commands(NEVER), commands('make *')), tools(commands(NEVER), commands('make test'))],
    ['2 ask_never_shadowed', tools(commands(`${NEVER}, "*"`)), `${tools(commands(`${NEVER}, "*"`))}mode: trusted`],
    ['2 ask_never_shadowed', `${tools(commands(NEVER))}mode: strict`, tools(commands(NEVER))],
    [
      '2 ask_never_shadowed',
      tools('{ name: fs_write, paths: ["src/gen/**"], ask: never }', '{ name: fs_write, paths: [src] }'),
      tools('{ name: fs_write, paths: ["src/**"], ask: never }', '{ name: fs_write, paths: [src/auth] }'),
    ],
    ['2 allows_nothing', tools('fs_read'), tools('pr_create')],
    [
      '2 allows_nothing',
      tools('{ name: fs_write, max_files: 3 }'),
      tools('{ name: fs_write, max_files: 3 }', '{ name: fs_write, paths: [a] }'),
    ],
    ['2 allows_nothing', tools(commands('git status')), tools(commands('gitleaks detect'))],
    [
      '1 allows_nothing',
      'allow_paths: ["src/keys/**"]\ndeny_paths: [keys]',
      'allow_paths: ["src/**"]\ndeny_paths: [keys]',
    ],
    [
      '2 allows_nothing',
      tools('{ name: git, allowed_operations: [push], deny_operations: [push] }'),
      tools('{ name: git, allowed_operations: [push], deny_operations: [push --force] }'),
    ],
    ['3 unreachable_stage', staged(commands('make'), TESTS), staged(commands('npm test *'), TESTS)],
    ['3 unreachable_stage', staged('pr_create', 'ci: { runs: 1, pass_rate: 1 }'), staged('pr_create', 'days: 1')],
    [
      '1 planner_has_tools',
      `roles: { sub_planner: { allowed_tools: [${commands('make')}] } }`,
      `roles: { reviewer: { allowed_tools: [${commands('make')}] } }`,
    ],
    [
      '1 planner_has_tools',
      'roles: { root_planner: { allowed_tools: { name: fs_read, paths: a } } }',
      'roles: { sub_planner: { allowed_tools: { name: fs_read, paths: a } } }',
    ],
    ['1 sandbox_off', 'sandbox: off', 'sandbox: required'],
  ])('%s: %s', (expected, risky, fine, files = []) => {
    expect(lint(risky, files)).toEqual([expected]);
    expect(lint(fine, files)).toEqual([]);
  });
});

test('policy lint names lines, and fails only for mistakes', async () => {
  const files = { '.gitignore': 'keys/', 'src/keys/a.txt': '' };
  const shop = await project({ policy: 'allow_paths: [src]\ndeny_paths: ["keys/**"]\n', accept: false, files });
  expect(await shop.cli('policy', 'lint')).toMatch(/^duckgate.yaml:2: warning: .*src\/keys\/.*"\*\*\/keys\/\*\*"/);

  await shop.setPolicy('mode: standard\nalow_paths: [src]\nsandbox: maybe\n', { accept: false });
  const { status, stdout } = await shop.run(['policy', 'lint', '--json']);
  expect(status).toBe(1);
  expect(JSON.parse(stdout)).toMatchObject([
    { level: 'error', line: 2, message: expect.stringContaining('allow_paths') },
    { level: 'error', line: 3 },
  ]);
});

test('policy test runs nothing, and a denial that comes from a slip in the test does not pass', async () => {
  const write = { tool: 'fs_write', args: { path: 'src/a.js', content: 'a' } };
  const stages = [{ name: 'observe' }, { name: 'edit', allowed_tools: [{ name: 'fs_write', paths: ['src'] }] }];
  const good = [
    { ...write, expect: 'deny' },
    { ...write, stage: 'edit', expect: 'ask' },
    { ...write, stage: 'edit', mode: 'trusted', expect: 'allow' },
    { ...write, stage: 'edit', role: 'sub_planner', expect: 'deny' },
  ];
  const shop = await project({ policy: { stages, tests: good }, accept: false });
  expect(await shop.cli('policy', 'test')).toContain('4 of 4');
  expect(shop.exists('src')).toBe(false);

  const bad = [
    { ...write, stage: 'edit', expect: 'deny' },
    { ...write, tool: 'fs_wirte', expect: 'deny' },
    { ...write, stage: 'edit', args: { file: 'src/a.js' }, expect: 'deny' },
    { ...write, role: 'wroker', expect: 'deny' },
  ];
  await shop.setPolicy({ stages, tests: bad }, { accept: false });
  const { status, stdout } = await shop.run(['policy', 'test', '--json']);
  expect([status, ...JSON.parse(stdout).map(({ passed }) => passed)]).toEqual([1, false, false, false, false]);
});

test('G14: policy docs follows the policy, checks the same in any locale, and spares a page of their own', async () => {
  const policy = { allow_paths: ['src/**', 'a`b <b>'], deny_paths: ['secrets/'] };
  const shop = await project({ policy, accept: false, files: { 'ai/allowed-tools.md': 'Ours' } });
  expect((await shop.run(['policy', 'docs'])).status).toBe(1);
  expect(shop.read('ai/allowed-tools.md')).toBe('Ours');

  await shop.cli('policy', 'docs', '--yes', '--lang', 'ja');
  const page = shop.read('ai/allowed-tools.md');
  expect(page).toContain('- 読み取り: `src/**`、`` a`b <b> ``\n');
  shop.write({ 'ai/allowed-tools.md': page.replaceAll('\n', '\r\n') });
  await shop.cli('policy', 'docs', '--check');

  await shop.setPolicy({ ...policy, language: 'en' }, { accept: false });
  expect((await shop.run(['policy', 'docs', '--check'])).status).toBe(1);
  await shop.cli('policy', 'docs', '--lang', 'ja');
  expect(shop.read('ai/allowed-tools.md')).toContain('- Reading or changing: `secrets/`');
});

test('policy schema takes a first policy and the short spellings, and refuses what the parser does', async () => {
  const shop = await project({ files: { 'go.mod': '' }, env: { DUCKGATE_SANDBOX: 'none' } });
  await shop.cli('init', '--yes');
  const schema = z.fromJSONSchema(JSON.parse(await shop.cli('policy', 'schema')));
  const fits = (source) => schema.safeParse(parse(source)).success;

  const short = 'deny_paths: .env\nallowed_tools: [pr_create, { name: shell_exec, allowed_commands: [make] }]';
  expect([shop.read('duckgate.yaml'), short, 'approval: { wait: 5s }'].map(fits)).toEqual([true, true, true]);
  const wrong = [
    'mode: lax',
    'alow_paths: [a]',
    'allowed_tools: [fs_raed]',
    'allowed_tools: [{ name: git, paths: [a] }]',
  ];
  expect(wrong.map(fits)).toEqual([false, false, false, false]);
});
