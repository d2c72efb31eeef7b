import fc from 'fast-check';
import { expect, test } from 'vitest';
import { DEFAULT_PROCESSES } from '../../src/base/command-limits.ts';
import { commandTerms } from '../../src/policy/command-terms.ts';
import { decide } from '../../src/policy/decide.ts';
import { matchDomain } from '../../src/policy/domains.ts';
import { EffectivePolicy } from '../../src/policy/effective.ts';
import { GIT_OPERATIONS, MODES } from '../../src/policy/names.ts';
import { parsePolicy } from '../../src/policy/parse.ts';
import { permissionsOf, roleNames } from '../../src/policy/permissions.ts';
import { KEYS } from '../../src/policy/widening/keys.ts';
import { widenings } from '../../src/policy/widening.ts';
import { parseCommandLine } from '../../src/shell/parse.ts';
import { runs } from './arbitraries.ts';

// Policies over every key. There are few values, so that rules often meet.

const one = fc.constantFrom;
const some = (...values) => fc.uniqueArray(one(...values), { minLength: 1, maxLength: 2 });
const mapping = (keys, requiredKeys = []) =>
  fc.record(
    Object.fromEntries(
      Object.entries(keys).map(([key, value]) => [
        key,
        requiredKeys.includes(key) ? value : fc.oneof(one(undefined), value),
      ]),
    ),
  );

const ask = one('always', 'never');
const allowed = some('**', 'src/**', 'src', 'src/*', 'src/lib/**', '**/*.ts', 'docs/**', '{src,docs}/*.md', '.env');
const denied = some('.env', '.env*', '*.md', 'lib', 'src/lib', 'src/**', '[[:upper:]]*', '*.{md,ts}', '/docs');
const paths = { paths: allowed, allow_paths: allowed, deny_paths: denied, except_paths: denied, ask };
const command = one(
  '*',
  'npm *',
  'npm test',
  'npm test *',
  'make',
  'grep *',
  'rm *',
  'git log *',
  'echo *',
  'timeout *',
);
const domains = some('a.example.com', 'a.example.com:443', 'a.example.com:22', '*.example.com', '*.a.example.com');
const COMMAND = { command, ask, network: fc.boolean(), domains, write_paths: allowed, output_paths: allowed };
const commandRule = fc.oneof(mapping({ command, ask }, ['command']), mapping(COMMAND, ['command']));
const ENTRIES = {
  fs_read: paths,
  fs_write: { ...paths, max_files: one(2, 4, 6), max_lines_per_file: one(2, 4, 6) },
  shell_exec: {
    allowed_commands: fc.array(commandRule, { minLength: 1, maxLength: 3 }),
    deny_commands: some('rm', 'rm -r', 'rm -rf', 'npm publish', 'make'),
    read_project: fc.boolean(),
    read_paths: allowed,
    except_paths: denied,
    output_paths: allowed,
    toolchain_paths: some('/opt/a', '/opt/b'),
    env: some('TZ', 'LANG'),
    env_files: one([{ path: '.env' }], [{ path: '.env', reveal: ['PORT'] }], [{ path: '.env.test' }]),
    registry_logins: fc.boolean(),
    git_history: fc.boolean(),
    domains,
    local_ports: some(5432, 6379),
    publish_ports: some(3000, 5173),
    max_processes: one(10, 100, 100_000),
    max_memory: one('64MB', '128MB', '100TB'),
    timeout: one('1m', '10m', '1h'),
    ask,
  },
  git: {
    allowed_operations: some('status', 'commit', 'push'),
    deny_operations: some('status', 'commit', 'push'),
    protected_branches: some('main', 'master', 'release/*', '*'),
    hooks: one('run', 'skip'),
    ask,
  },
  pr_create: { ask },
  mcp: {
    server: one('a', 'b'),
    tools: some('get', 'put'),
    risk: one('low', 'high'),
    arguments: one({ required: ['x'] }, { required: ['y'] }),
    ask,
  },
};
const NEEDED = ['name', 'paths', 'allowed_commands', 'allowed_operations', 'server', 'tools'];
const entryNamed = (name) => {
  const { allow_paths, ...keys } = ENTRIES[name];
  return mapping({ name: one(name), ...keys }, NEEDED);
};
const entry = one(...Object.keys(ENTRIES), 'fs_read', 'fs_write', 'shell_exec', 'git').chain(entryNamed);
const entries = (maxLength) => fc.array(entry, { minLength: 1, maxLength, size: 'max' });
const endpoint = one({ command: 'x' }, { command: 'x', args: ['y'] }, { url: 'http://localhost/' });
const server = fc.oneof(endpoint, one({ command: 'x', timeout: '1m' }, { command: 'x', timeout: '5m' }));
const time = one('1m', '2h');
const role = mapping({ allowed_tools: entries(1) });
const stageNamed = (name) => mapping({ name: one(name), allowed_tools: entries(1) }, ['name']);
const SETTINGS = {
  mode: one(...MODES, 'standard', 'standard'),
  language: one('en', 'ja'),
  deny_paths: denied,
  allow_paths: allowed,
  allowed_tools: entries(4),
  servers: fc.record({ a: server, b: server }),
  client_tools: some('Read', 'Bash'),
  model_tools: some('web_search', 'url_sources'),
  checks: some('npm test', 'make'),
  may_request: some('paths', 'commands', 'domains', 'ports'),
  roles: mapping({ sub_planner: role, tester: role }),
  approval: mapping({
    wait: time,
    expire: time,
    remember_denials: time,
    channels: some('client', 'inbox'),
    notify: endpoint,
  }),
  sandbox: one('auto', 'required', 'off'),
  require_handoff: one(false, false, true),
  stage: one('first', 'second'),
  stages: fc.tuple(stageNamed('first'), stageNamed('second')),
  tests: one([{ tool: 'fs_read', expect: 'deny' }]),
};
const { allow_paths, ...usualSettings } = SETTINGS;
const policy = mapping(usualSettings, ['allowed_tools', 'servers', 'stages']);

/** An edit of one key: `[where, key, value]`, and no value deletes it. `entry` adds or drops a whole entry. */
const EDITS = [
  ...Object.entries({ ...ENTRIES, command: COMMAND, settings: SETTINGS }).flatMap(([where, keys]) =>
    Object.entries(keys).map(([key, value]) => [where, key, value]),
  ),
  ...Object.keys(ENTRIES).map((name) => [name, 'entry', entryNamed(name)]),
];

function edited(before, where, key, value, pick) {
  const after = structuredClone(before);
  const lists = [after, ...after.stages, ...Object.values(after.roles ?? {})].map(
    (owner) => owner?.allowed_tools ?? [],
  );
  const commands = lists.flat().flatMap((each) => each.allowed_commands ?? []);
  const places = { settings: [after], command: commands }[where] ?? lists.flat().filter(({ name }) => name === where);
  // Mostly the first few, which the test has put there for this edit.
  const place = places[(pick % 3 === 0 ? pick / 3 : pick % 2) % places.length] ?? {};
  if (key !== 'entry') place[key] = value;
  else if (value) after.allowed_tools.push(value);
  else for (const list of lists.filter((each) => each.includes(place))) list.splice(list.indexOf(place), 1);
  if (key === 'allow_paths') delete place[where === 'settings' ? 'allowed_tools' : 'paths'];
  return after;
}

// What a policy does, seen only through `decide` and a command's terms.

const FILES = [
  '.env',
  '.env.test',
  'KEY',
  'src',
  'src/a.ts',
  'src/b.md',
  'src/.env',
  'src/lib/c.ts',
  'src/lib/.env',
  'docs/d.md',
  'docs/lib/e',
  'x.{md,ts}',
];
const FOLDERS = ['', 'src', 'src/lib', 'docs'];
const LINES = [
  'npm test',
  'npm test -u',
  'npm publish',
  'make',
  'rm -r x',
  'rm -rf x',
  'rm x',
  'curl x',
  'npm test | grep x',
  'TZ=x make',
  'git log',
  'timeout 9 npm test',
  'npm test && echo done',
  'npm test > /tmp/log',
].map(parseCommandLine);
const HOSTS = ['a.example.com', 'b.example.com', 'b.a.example.com'].flatMap((host) =>
  [22, 80, 443].map((port) => [host, port]),
);
const place = (real, isFolder = false) => ({ real, label: real, isFolder });
const commandEffect = (line, state) => ({
  kind: 'command',
  line,
  cwd: place(''),
  folders: [],
  redirections: line.redirections.map(({ access, path }) => ({ access, place: { real: null, label: path } })),
  confinement: { state },
});
const EFFECTS = [
  ...['read', 'write', 'output'].flatMap((kind) => FILES.map((path) => ({ kind, place: place(path) }))),
  ...FOLDERS.map((folder) => ({ kind: 'list', place: place(folder, true) })),
  ...GIT_OPERATIONS.map((operation) => ({ kind: 'git', operation })),
  ...['main', 'main/x', 'master', 'trunk', 'release/1'].flatMap((branch) =>
    ['commit', 'push'].map((operation) => ({ kind: 'git', operation, branch, defaultBranch: 'trunk' })),
  ),
  { kind: 'pull_request' },
  ...['a', 'b'].flatMap((server) =>
    ['get', 'put'].flatMap((tool) =>
      ['x', 'y', 'z'].map((given) => {
        const misfit = ({ required }) => (required.includes(given) ? undefined : 'misfit');
        return { kind: 'upstream', server, tool, given, misfit };
      }),
    ),
  ),
  ...['worker', 'tester'].map((to) => ({ kind: 'handoff', to })),
].map((effect) => [JSON.stringify(effect), effect]);

function authOf(policy, role) {
  return {
    policy: new EffectivePolicy(permissionsOf(policy, role)),
    mode: policy.data.mode,
    tasks: [],
    work: policy.data.require_handoff ? 'none' : 'open',
    protectedPlaces: { unreadable: [], unwritable: [] },
  };
}

/** Calls `note(what, amount)` for all that the role gets. More is laxer, and what is not noted is nothing. */
function observeRole(auth, note) {
  const judge = (what, ...effects) => {
    const { verdict, risk, grantable } = decide(auth, effects);
    if (verdict === 'deny') return false;
    note(what, verdict === 'allow' ? 3 : grantable ? 2 : 1);
    note(`${what}: low risk`, risk === 'low');
    return true;
  };
  let hasSpent = false;
  const judgeWrite = (what, write) => {
    if (!judge(what, write) || hasSpent) return;
    hasSpent = true;
    for (const count of [3, 5, 7]) {
      judge(`${count} files`, { kind: 'spend', files: [count], lines: [] });
      judge(`${count} lines`, { kind: 'spend', files: [1], lines: [{ path: 'x', count }] });
    }
  };
  for (const [what, effect] of EFFECTS) {
    if (effect.kind === 'write') judgeWrite(what, effect);
    else if (effect.kind !== 'output' && judge(what, effect) && effect.kind === 'git')
      note('hooks', auth.policy.runsHooks);
  }
  if (auth.policy.accepted.entries('shell_exec').length === 0) return;
  const isOff = auth.policy.settings.sandbox === 'off';
  for (const line of LINES) {
    const { source } = line;
    judge(`${source} with no sandbox`, commandEffect(line, isOff ? 'off' : 'missing'));
    const effect = commandEffect(line, isOff ? 'off' : 'confined');
    if (!judge(source, effect)) continue;
    note(`${source}: unconfined`, isOff);
    const { view, network, toolchainPaths, variables, timeout, byCommand, ...terms } = commandTerms(auth, effect);
    note(`${source}: history`, terms.gitHistory);
    note(`${source}: logins`, terms.registryLogins);
    for (const { path, key } of view.envFiles) note(`${source}: stand-ins ${path} ${key}`, true);
    note(`${source}: processes`, terms.maxProcesses ?? DEFAULT_PROCESSES);
    note(`${source}: memory`, terms.maxMemory ?? Number.MAX_SAFE_INTEGER);
    for (const port of [...terms.localPorts, ...terms.publishPorts]) note(`${source}: port ${port}`, true);
    for (const [host, port] of HOSTS) {
      const match = matchDomain(terms.domains, host, port);
      note(`${source}: ${host}:${port}`, match && (match.wildcard ? 1 : 2));
    }
    note(`${source}: network`, network);
    note(`${source}: timeout`, timeout);
    note(`${source}: whole project`, view.wholeProject);
    for (const item of [...toolchainPaths, ...variables]) note(`${source}: ${item}`, true);
    // These lines are here for their verdicts. Files cost the most, and the other lines cover them.
    if (/^git |^timeout |&&|>/.test(source)) continue;
    for (const path of FILES) {
      const isOpen = !view.denied(path, false);
      note(`${source}: not kept from ${path}`, isOpen);
      note(`${source}: sees ${path}`, isOpen && (view.readable(path, false) || view.alsoShown(path, false)));
      note(`${source}: keeps ${path}`, view.output(path, false));
      judgeWrite(`${source}: writes ${path}`, { kind: 'write', place: place(path), byCommand });
    }
  }
}

function observe(policy) {
  const seen = new Map();
  const noter = (who) => (what, amount) =>
    amount && seen.set(`${who}: ${what}`, Math.max(amount, seen.get(`${who}: ${what}`) ?? 0));
  for (const role of roleNames(policy.data)) observeRole(authOf(policy, role), noter(role));
  const { servers = {}, client_tools = [], model_tools = [], may_request = [], approval } = policy.data;
  const note = noter('settings');
  for (const [name, { timeout = 120_000, ...start }] of Object.entries(servers))
    note(`${name} ${JSON.stringify(start)}`, timeout);
  for (const item of [...client_tools, ...model_tools, ...may_request, ...approval.channels]) note(item, true);
  note(JSON.stringify(approval.notify), approval.notify !== undefined);
  note('forgets a no', 1 / approval.remember_denials);
  return seen;
}

function parsed(data) {
  try {
    return parsePolicy(JSON.stringify(data), 'duckgate.yaml');
  } catch (error) {
    // An edit can delete a key that is required.
    expect(error.code).toBe('policy_invalid');
    return undefined;
  }
}

test('the policies here have every key that is classified', () => {
  const keysOf = (tables) =>
    Object.entries(tables).flatMap(([name, keys]) => Object.keys(keys).map((key) => `${name} ${key}`));
  const { entries, ...others } = KEYS;
  expect(keysOf({ ...ENTRIES, command: COMMAND, settings: SETTINGS }).sort()).toEqual(
    keysOf({ ...entries, ...others }).sort(),
  );
});

test('whenever an edit of any key gives any action a laxer verdict or plan, a widening is reported', () => {
  const [missed, neverLaxer] = [[], []];
  let unreported = 0;
  for (const [index, [where, key, values]] of EDITS.entries()) {
    // Few edits of `stage` move it to one that adds a tool.
    const { seed, numRuns } = runs(key === 'stage' ? 72 : 24);
    const twins = fc.array(entryNamed(where in ENTRIES ? where : 'shell_exec'), { minLength: 1, maxLength: 2 });
    const edit = fc.tuple(policy, twins, fc.option(values, { nil: undefined, freq: 3 }), fc.nat());
    let laxer = 0;
    for (const [data, more, value, pick] of fc.sample(edit, { seed: seed * 1000 + index, numRuns })) {
      const first = { ...data, allowed_tools: [...more, ...data.allowed_tools] };
      const second = edited(first, where, key, value, pick);
      const pair = [first, second].map(parsed);
      if (pair.includes(undefined)) continue;
      const observed = pair.map(observe);
      for (const [from, to] of [
        [0, 1],
        [1, 0],
      ]) {
        const gained = [...observed[to]].find(([what, amount]) => amount > (observed[from].get(what) ?? 0));
        if (gained) laxer++;
        if (widenings(pair[from], pair[to]).length > 0) continue;
        unreported++;
        if (gained) missed.push({ edit: `${where} ${key}`, gained, before: pair[from].source, after: pair[to].source });
      }
    }
    if (laxer === 0) neverLaxer.push(`${where} ${key}`);
  }
  expect(missed.slice(0, 1)).toEqual([]);
  // Neither side of the property is empty.
  expect(neverLaxer).toEqual(['settings language', 'settings checks', 'settings tests']);
  expect(unreported).toBeGreaterThan(800);
}, 240_000);
