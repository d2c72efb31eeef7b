import { truncateSync } from 'node:fs';
import { expect, test } from 'vitest';
import { batch, brief, edit, NO_WAIT, personAt, policyWith, read, remove, write } from '../core/support.ts';
import { project } from '../support/project.ts';

// With its heap capped, a server that runs out dies, and the call fails. One that takes too long meets the client's timeout.
const env = { NODE_OPTIONS: '--max-old-space-size=256' };
const MEGABYTE = 1024 * 1024;
const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));

async function expectReply(agent, call, expected, reason = /./) {
  const outcome = await agent.call(...call);
  expect.soft(brief(outcome), outcome.text.slice(0, 200)).toBe(expected);
  expect.soft(outcome.text.slice(0, 2000)).toMatch(reason);
  expect.soft(Buffer.byteLength(outcome.text)).toBeLessThan(32_000);
}

test('files, changesets, command lines and replies each have a limit that refuses clearly', async () => {
  const policy = policyWith({ approval: NO_WAIT });
  policy.allowed_tools.push({ name: 'shell_exec', allowed_commands: ['echo *'] });
  const files = { 'src/huge': '', 'src/line': 'a'.repeat(9 * MEGABYTE), 'src/lines': '\n'.repeat(9 * MEGABYTE) };
  const home = await project({ policy, files, env });
  truncateSync(home.path('src/huge'), 5000 * MEGABYTE);
  const agent = await home.connect();
  const cases = [
    [read('src/huge'), 'failed/too_large', /10 MB/],
    [remove('src/huge'), 'failed/too_large', /10 MB/],
    [write('src/new', 'x'.repeat(10 * MEGABYTE + 1)), 'failed/too_large', /10 MB/],
    [edit('src/line', 'a', 'b', { replace_all: true }), 'failed/too_large', /100,000/],
    [edit('src/line', 'a'.repeat(100), 'b\n'.repeat(100), { replace_all: true }), 'failed/too_large', /10 MB/],
    [batch(...times(10_001, (n) => write(`src/${n}`))), 'failed/invalid_arguments', /10000/],
    [['shell_exec', { command: `echo ${'x'.repeat(101 * 1024)}`, purpose: 'Say' }], 'failed/too_large', /100 KB/],
    [remove('src/lines'), 'failed/too_large', /500,000 lines/],
    [read('src/line'), 'done'],
    [read('src/lines'), 'done', /^\n/],
    [['fs_read', { path: 'src/a', ['k'.repeat(MEGABYTE)]: 1 }], 'failed/invalid_arguments'],
    [['fs_search', { glob: '*'.repeat(MEGABYTE) }], 'failed/bad_pattern', /too complex/],
    [['fs_search', { query: '(a+)+b', regex: true, path: 'src/line' }], 'done', /No matches/],
  ];
  for (const [call, ...expected] of cases) await expectReply(agent, call, ...expected);
});

test('what is just within the limits can still be asked about', async () => {
  const policy = policyWith({ approval: NO_WAIT, writing: { max_lines_per_file: 100_000_000 } });
  const home = await project({ policy, files: { 'src/lines': 'an old line of text\n'.repeat(500_000) }, env });
  const agent = await home.connect();
  await expectReply(agent, batch(...times(10_000, (n) => write(`src/${n}/file`))), 'pending');
  await expectReply(agent, remove('src/lines'), 'pending');
  await expectReply(agent, write('src/lines', 'a new line of text\n'.repeat(500_000)), 'pending');
});

test('no more than 100 requests are open at once, and an answer makes room', async () => {
  const home = await project({ policy: policyWith({ approval: NO_WAIT, mode: 'strict' }), env });
  const agent = await home.connect();
  const outcomes = await Promise.all(times(101, (n) => agent.call(...read(`src/${n}`))));
  expect(outcomes.map(brief).sort()).toEqual(['denied/too_many_requests', ...times(100, () => 'pending')]);
  await personAt(home).answer('no');
  await expectReply(agent, read('src/more'), 'pending');
});

test('G13 a policy that is built to exhaust the server is refused, and the server lives on', async () => {
  const home = await project({ policy: policyWith(), files: { 'src/a': 'a' }, env });
  const good = home.read('duckgate.yaml');
  const agent = await home.connect();
  const tower = (first, level) =>
    [`a0: &a0 ${first}`, ...times(30, (n) => `a${n + 1}: &a${n + 1} ${level(`*a${n}`)}`)].join('\n');
  const denying = (patterns) => `deny_paths: ${JSON.stringify(patterns)}`;
  const policies = [
    [`# ${'x'.repeat(MEGABYTE)}`, /1 MB/],
    [tower('[x]', (alias) => `[${alias}, ${alias}, ${alias}]`), /aliases/],
    [tower('{ x: 1 }', (alias) => `{ <<: [${alias}, ${alias}, ${alias}] }`), /aliases/],
    ['deny_paths: &self [*self]', /aliases/],
    [`deny_paths: [&a x, ${'*a, '.repeat(50_000)}]`, /aliases/],
    ['['.repeat(MEGABYTE - 1), /too large/],
    ['['.repeat(20_000), /not valid YAML/],
    [`deny_paths: [${'a,'.repeat(500_000)}]`, /too large/],
    [times(30_000, (n) => `k${n}: 1`).join('\n'), /don't know the key/],
    [denying(times(30_000, (n) => `${n}/{a..j}/{a..j}`)), /too large/],
    ...['{1..99999999}', '{a,b}'.repeat(30), `${'*a'.repeat(4)}b`].map((pattern) => [
      denying([pattern]),
      /too complex/,
    ]),
  ];
  for (const [policy, reason] of policies) {
    home.write({ 'duckgate.yaml': policy });
    await expectReply(agent, read('src/a'), 'denied/policy_invalid', reason);
  }

  home.write({ 'duckgate.yaml': good + denying(['*a*a*[b]', `${'**/a/'.repeat(150)}b`]) });
  await expectReply(agent, read(`src/${`${'a'.repeat(250)}/`.repeat(15)}a`), 'failed/not_found');
  await expectReply(agent, read(`src/${'a/'.repeat(1000)}a`), 'failed/not_found');
  await expectReply(agent, read('src/a'), 'done');
});
