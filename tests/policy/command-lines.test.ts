import { describe, expect, test } from 'vitest';
import { commandKeys } from '../../src/approvals/refusals.ts';
import { describePolicy } from '../../src/policy/describe.ts';
import { lintPolicy } from '../../src/policy/lint/index.ts';
import { parsePolicy } from '../../src/policy/parse.ts';
import { widenings } from '../../src/policy/widening.ts';
import { parseCommandLine } from '../../src/shell/parse.ts';
import { parseCommandPattern } from '../../src/shell/rules.ts';
import { evidenceFrom } from '../../src/steps/shell/evidence.ts';
import { effectOf, policyWith, termsOf, verdictOf } from './shell-entry.ts';

describe('around an allowed command', () => {
  const keys = { allowed_commands: ['npm test *'], deny_commands: ['npm test -u'] };
  const HARMLESS = [
    ...['timeout 60 CMD', 'timeout -k 5 1m CMD', 'time CMD', 'nice -n 5 CMD', 'env CI=1 timeout 9 nice CMD'],
    ...['CMD || true', 'CMD || :', 'CMD; true', 'CMD && echo done', 'CMD; echo "---"', 'sleep 2 && CMD'],
    ...['CMD || exit 1', 'CMD & wait', 'CMD > /dev/null', 'cd . && CMD', 'CMD > /tmp/out 2>&1; tail < /tmp/out'],
  ];
  const around = (form, command) => form.replace('CMD', command);

  test.each(HARMLESS)('%s is judged as the command is', (form) => {
    const line = around(form, 'npm test');
    expect(verdictOf(line, keys).verdict).toBe('ask');
    expect(verdictOf(around(form, 'npm publish'), keys).code).toBe('not_allowed');
    expect(verdictOf(around(form, 'npm test -u'), keys).code).toBe('denied_command');
    const only = (pattern) => ({ tasks: [{ id: 't', commands: [parseCommandPattern(pattern)] }] });
    expect(verdictOf(line, keys, only('npm test')).verdict).toBe('ask');
    expect(verdictOf(line, keys, only('npm test one')).code).toBe('outside_task');
  });

  test.each([
    ...['true', 'echo hi', 'sleep 1; echo hi | tail', 'timeout 5 true', 'env', 'npm test; env', 'timeout 60'],
    ...['./timeout 5 npm test', 'env PATH=. npm test', 'env -C .. npm test', 'env -S x npm test', 'env a-b=c npm test'],
    ...['env time -o src/a npm test', 'timeout --preserve-status 1 npm test', 'timeout npm test', 'sudo npm test'],
    ...['npm test; echo x > a', 'npm test; A=b echo', 'npm test; echo $HOME', 'npm test; timeout 1 cat a'],
    ...['npm test > /tmp/../etc/a', 'npm test > /tmp/a/b', 'npm test > /tmp/..', 'npm test > /var/tmp/a'],
  ])('%s is denied', (line) => expect(verdictOf(line, keys).verdict).toBe('deny'));

  test("without a sandbox, /tmp is the machine's", () => {
    expect(verdictOf('npm test > /tmp/out', keys, { state: 'off' }).code).toBe('outside_project');
  });

  test.each([
    ['echo *', 'npm test && echo done'],
    ['timeout *', 'timeout 5 npm test'],
  ])('a rule for %s keeps its say, so deleting it may widen', (command, line) => {
    const without = { allowed_commands: [{ command: 'npm test', ask: 'never' }] };
    const listed = { allowed_commands: [...without.allowed_commands, command] };
    expect([listed, without].map((each) => verdictOf(line, each).verdict)).toEqual(['ask', 'allow']);
    expect(widenings(policyWith(listed), policyWith(without))).toHaveLength(1);
  });

  test('a no holds with and without what is harmless, and spreads no further', () => {
    const declines = (declined, next) => {
      const [stored, asked] = [declined, next].map((source) => commandKeys(parseCommandLine(source)));
      const present = asked.flatMap(({ effects }) => effects);
      return stored
        .filter(({ subject }) => asked.some((key) => key.subject === subject))
        .some(({ effects }) => effects.every((effect) => present.includes(effect)));
    };
    for (const form of HARMLESS) {
      const line = around(form, 'npm test');
      expect([declines('npm test', line), declines(line, 'npm test')], form).toEqual([true, true]);
      expect(declines(line, around(form, 'make')), form).toBe(false);
    }
    expect(declines('echo x > a', 'echo x > a; make')).toBe(true);
  });

  test('a wrapped test run is evidence, unless its exit code or its variables may flatter it', () => {
    const stages = [
      { name: 'a' },
      { name: 'b', unlock_when: { tests: { command: 'npm test', runs: 1, pass_rate: 1 } } },
    ];
    const evidence = (line) => evidenceFrom(parsePolicy(JSON.stringify({ stages }), 'p').data, [], effectOf(line));
    expect(evidence('timeout 60 env CI=1 npm test')).toEqual({ commands: ['npm test'] });
    for (const line of ['env SKIP=1 npm test', 'timeout 60 npm test || true'])
      expect(evidence(line)).toEqual({ commands: [], note: expect.anything() });
  });
});

describe("a rule's extras", () => {
  const install = { command: 'pnpm add *', domains: ['packages.example.com'], write_paths: ['package.json'] };
  const keys = { allowed_commands: [install, '*'], env: ['DATABASE_URL', 'NODE_OPTIONS'] };

  test.each([
    'pnpm add x',
    'pnpm add x 2>&1 | tail -5',
    'pnpm add x |& grep -v WARN | head',
    'CI=1 DATABASE_URL=a pnpm add x 2> /dev/null',
  ])('hold for %s', (line) => {
    const terms = termsOf(line, keys);
    expect(terms).toMatchObject({ domains: install.domains, byCommand: ['pnpm', 'add', 'x'], withheld: [] });
    expect(terms.script).toBe(parseCommandLine(line).soleScript);
    expect(verdictOf(line, keys).grantable).toBe(false);
  });

  test.each([
    ['pnpm add x && make', 'more than that command'],
    ['pnpm add x || true', 'more than that command'],
    ['pnpm add x | sh', 'more than that command'],
    ['pnpm add x | A=b tail', 'more than that command'],
    ['pnpm add x > log', 'more than that command'],
    ['pnpm add x <<< y', 'more than that command'],
    ['pnpm add x &', 'more than that command'],
    ['! pnpm add x | tail', 'more than that command'],
    ['timeout 60 pnpm add x', 'another program starts'],
    ['npm_config_registry=a pnpm add x', 'npm_config_registry, which `env` does not list'],
    ['NODE_OPTIONS=a pnpm add x', 'can change what code runs'],
    ['pnpm add $(cat list)', 'cannot be known'],
    ['pnpm add x', 'project root.', 'src'],
  ])('are withheld from %s, with the cause', (line, cause, cwd = '') => {
    const { withheld, domains, writePaths, view, script } = termsOf(line, keys, { cwd });
    expect([domains, writePaths, view.claimed('package.json'), script]).toEqual([[], [], false, undefined]);
    expect(withheld.map(({ en }) => en)).toEqual([expect.stringContaining(cause)]);
    expect(withheld[0].en).toContain('`domains`, `write_paths` of the rule "pnpm add *"');
  });

  test('an edit that drops the variable takes them away at once', () => {
    const terms = termsOf('DATABASE_URL=a pnpm add x', keys, { edited: { ...keys, env: [] } });
    expect(terms).toMatchObject({ domains: [], byCommand: undefined, withheld: [expect.anything()] });
  });

  test('a line that no such rule names is left alone', () => {
    const { withheld, script } = termsOf('make | tail', keys);
    expect([withheld, script]).toEqual([[], undefined]);
  });
});

test('with git_history and a sandbox, local git commands are ordinary ones', () => {
  const keys = { git_history: true, allowed_commands: ['git log *', 'git commit *'], deny_commands: ['git log -p'] };
  expect(verdictOf('timeout 5 git log -3 | head', keys).verdict).toBe('ask');
  expect(verdictOf('git log -p', keys).code).toBe('denied_command');
  expect(verdictOf('git status', keys).code).toBe('not_allowed');
  expect(verdictOf('git commit -m a', keys).code).toBe('use_git_tool');
  expect(verdictOf('git commit -m a', {}).reason.en).not.toContain('git_history');
  expect(verdictOf('git log', keys, { state: 'off' }).reason.en).toContain('only with a sandbox');
  expect(verdictOf('git log', { ...keys, git_history: false }).reason.en).toContain('`git_history: true`');
});

test.each([
  [
    'whole_network',
    { allowed_commands: [{ command: 'a', network: true }] },
    { allowed_commands: [{ command: 'a', domains: 'a.com' }] },
  ],
  ['shared_domain', { domains: '*.github.io' }, { domains: 'me.github.io' }],
  ['shared_domain', { allowed_commands: [{ command: 'a', domains: '*.co.jp' }] }, { domains: '*.example.co.jp' }],
  ['risky_port', { local_ports: 2375 }, { local_ports: 5432 }],
  ['allows_nothing', { allowed_commands: ['git *'] }, { allowed_commands: ['git *'], git_history: true }],
  [
    'allows_nothing',
    { allowed_commands: ['git push *'], git_history: true },
    { allowed_commands: ['git checkout *'], git_history: true },
  ],
  [
    'needs_history',
    { allowed_commands: ['vitest --changed'] },
    { allowed_commands: ['vitest --changed'], git_history: true },
  ],
])('lint gives %s for %j', (code, risky, fine) => {
  const facts = { root: '/project', paths: [], scripts: new Map() };
  const codes = (keys) => lintPolicy(policyWith({ allowed_commands: ['a'], ...keys }), facts).map((each) => each.code);
  expect([codes(risky), codes(fine)]).toEqual([[code], []]);
});

test('the page of allowed tools tells of what commands reach', () => {
  const keys = {
    domains: 'a.example.com',
    local_ports: 5432,
    publish_ports: 5173,
    max_memory: '2G',
    max_processes: 99,
  };
  const rule = { command: 'pnpm add *', domains: 'b.example.com' };
  const page = describePolicy(policyWith({ ...keys, git_history: true, allowed_commands: [rule] })).en;
  for (const told of [
    '`a.example.com`',
    '`5432`',
    '`5173`',
    '`2GB`',
    '`99`',
    'may reach `b.example.com`',
    "git's history",
  ])
    expect(page).toContain(told);
  expect(page).not.toContain('reached only through');
});
