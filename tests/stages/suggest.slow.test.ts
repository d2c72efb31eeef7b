import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { parsePolicy } from '../../src/policy/parse.ts';
import { additionsFor } from '../../src/stages/suggest/additions.ts';
import { requesting, start } from '../access/support.ts';
import { expectVerdicts, read, run, write } from './verdicts.ts';

const POLICY = `# Ours
sandbox: off
approval: { wait: 0s }
may_request: [paths, commands]
allowed_tools:
  - name: fs_read
    paths: ["src/**", "old/**"] # Code
  - name: fs_write
    paths: ["src/**", "tests/**"]
  - name: shell_exec
    allowed_commands:
      - node --version # Harmless
      - npm publish
`;

test('it proposes what was allowed again and again, lists unused rules, and writes only on a yes', async () => {
  const { home, answering, agent: first } = await start(POLICY, { 'src/a.js': '', 'notes/a.md': '', 'once/a.md': '' });
  expect(await home.json('policy', 'suggest')).toMatchObject({ calls: 0, additions: [], unused: [], diff: '' });
  const purpose = 'Work';
  for (const [index, agent] of [first, await home.connect()].entries()) {
    const more = index === 0 ? ['once/**'] : [];
    await answering(agent, requesting({ read_paths: ['notes/**', 'private/**', ...more] }), 'yes');
    await answering(agent, ['shell_exec', { command: 'node --version', purpose }], 'grant');
    await answering(agent, ['fs_write', { path: `src/${index}.js`, content: '1', purpose }], 'grant');
    await answering(agent, ['fs_write', { path: `tests/unit/${index}.js`, content: '1', purpose }], 'grant');
    await agent.call('fs_read', { path: 'src/a.js' });
  }
  await answering(await home.connect(), requesting({ read_paths: ['private/**'] }), 'no');

  const found = await home.json('policy', 'suggest');
  expect(found.additions).toEqual([
    { role: 'worker', kind: 'read_paths', item: 'notes/**', times: 2 },
    { role: 'worker', kind: 'command_grant', item: 'node --version', times: 2 },
    { role: 'worker', kind: 'folder_grant', item: 'src', times: 2 },
  ]);
  expect(found.skipped).toMatchObject([{ item: 'tests/unit', reason: expect.stringContaining('wider') }]);
  expect(found.unused).toEqual([
    { rule: 'duckgate.yaml:7', tool: 'fs_read', item: 'old/**' },
    { rule: 'duckgate.yaml:13', tool: 'shell_exec', item: 'npm publish' },
  ]);
  expect(await home.cli('policy', 'suggest')).toMatch(/\+.*notes\/\*\*.*I wrote nothing/s);
  expect(home.read('duckgate.yaml')).toBe(POLICY);

  await home.cli('policy', 'suggest', '--yes');
  expect(home.read('duckgate.yaml')).toMatch(/# Ours.*# Code.*# Harmless/s);
  const ungranted = await home.connect();
  expect(await ungranted.finish('fs_write', { path: 'src/b.js', content: '1', purpose })).toMatchObject({
    status: 'done',
  });
  await expectVerdicts(home, {
    allow: [read('notes/a.md'), run('node --version'), write('src/c.js')],
    ask: [write('tests/unit/c.js'), run('npm publish')],
    deny: [read('once/a.md'), read('private/a.md')],
  });
  expect(await home.json('policy', 'lint')).not.toContainEqual(expect.objectContaining({ code: 'ask_never_shadowed' }));
  expect(await home.json('policy', 'suggest', '--yes')).toMatchObject({ additions: [], written: false });
});

const apart = { name: 'fs_write', paths: ['src/**'], ask: 'never' };
const left = { name: 'fs_write', paths: ['a'] };

test.each([
  ['last in a line', 'paths: [a, "src/**"]', [left, apart]],
  ['on lines of their own', 'paths:\n      - src/**\n      - a', [left, apart]],
  ['with a comment', 'paths:\r\n      - a\r\n      - src/** # Code', [left, apart]],
  ['alone', 'paths: src/**', [{ ...apart, paths: 'src/**' }]],
  ['shared by an alias', 'paths: &all [a, "src/**"]\n  - { name: fs_read, paths: *all }', undefined],
])('a granted folder gets an entry of its own: %s', (_name, paths, expected) => {
  const current = parsePolicy(`allowed_tools:\n  - name: fs_write\n    ${paths}\n`, 'duckgate.yaml');
  const { policy, unmet } = additionsFor(current, [{ role: 'worker', kind: 'folder_grant', item: 'src', times: 2 }]);
  expect(unmet).toHaveLength(expected ? 0 : 1);
  expect(parse(policy.source).allowed_tools).toEqual(expected ?? parse(current.source).allowed_tools);
});
