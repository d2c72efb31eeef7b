import { expect, test } from 'vitest';
import { parsePolicy } from '../../src/policy/parse.ts';
import { policyChanges, widenings } from '../../src/policy/widening.ts';

const parsed = (source) => parsePolicy(source, 'duckgate.yaml');
const tools = (...entries) => `allowed_tools: [${entries.map((entry) => `{name: ${entry}}`).join(', ')}]`;
const told = (before, after) => widenings(parsed(before), parsed(after)).map(({ en }) => en);

const READ = 'fs_read, paths: ["src/**"]';
const WRITE = 'fs_write, paths: ["src/**"]';
const RUN = 'shell_exec, allowed_commands: [make]';
const COMMIT = 'git, allowed_operations: [commit]';
const MCP = 'mcp, server: a, tools: [get]';
const SERVER = '\nservers: {a: {command: x}}';

// Each widens as written, in just these words, and only narrows when it is taken back.
test.each([
  [tools(READ), tools('fs_read, paths: ["src/**", docs]'), 'Newly allows worker: fs_read paths docs'],
  [tools('fs_read, paths: ["src/lib/*.ts"]'), tools(READ), 'Newly allows worker: fs_read paths src/**'],
  [
    tools('fs_read, paths: ["*.md"]'),
    tools('fs_read, paths: ["*.{md,txt}"]'),
    'Newly allows worker: fs_read paths *.{md,txt}',
  ],
  [
    tools(WRITE),
    tools(WRITE, 'fs_write, paths: [docs], ask: never'),
    'Newly allows worker: fs_write paths docs, without asking',
  ],
  [
    tools(WRITE),
    tools(`${WRITE}, ask: never`),
    'Stops asking, except in strict mode, about worker: fs_write paths src/**',
  ],
  [
    tools(WRITE, `${WRITE}, ask: always`),
    tools(WRITE),
    'No longer insists on asking every time about worker: fs_write paths src/**',
  ],
  [tools(`${WRITE}, max_files: 5`), tools(`${WRITE}, max_files: 30`), 'Raises worker: fs_write max_files from 5 to 30'],
  [
    tools(`${WRITE}, max_lines_per_file: 5`),
    tools(WRITE),
    'Removes the limit worker: fs_write max_lines_per_file, which was 5',
  ],
  [tools(), tools(`${WRITE}, max_files: 5, deny_paths: [x]`), 'Newly allows worker: fs_write paths src/**'],
  [
    `${tools(READ)}\ndeny_paths: [".env*"]`,
    `${tools(READ)}\ndeny_paths: [.env]`,
    'Lifts the ban on worker reading .env*',
  ],
  [
    tools(`${WRITE}, deny_paths: ["*.lock"]`),
    tools(`${WRITE}, deny_paths: ["*.lock"], except_paths: [a.lock]`),
    'The ban on worker changing *.lock now leaves out a.lock',
  ],
  [
    tools(RUN),
    tools('shell_exec, allowed_commands: [make *]'),
    'Newly allows worker: shell_exec allowed_commands make *',
  ],
  [
    tools(`${RUN}, deny_commands: [rm]`),
    tools(`${RUN}, deny_commands: [rm -rf]`),
    'Lifts the ban on worker running rm',
  ],
  [tools(`${RUN}, timeout: 90s`), tools(RUN), 'Raises worker: shell_exec timeout from 90 seconds to 10 minutes'],
  [tools(RUN), tools(`${RUN}, env: [TZ]`), 'Newly allows worker: shell_exec env TZ'],
  [tools(RUN), tools(`${RUN}, read_project: true`), 'Newly allows worker: shell_exec read_project'],
  [
    tools(`${COMMIT}, hooks: run`, 'git, hooks: skip'),
    tools(`${COMMIT}, hooks: run`),
    "Newly allows worker: git hooks: the repository's hooks will run, outside the sandbox and with your rights.",
  ],
  [
    tools(COMMIT, 'git, deny_operations: [commit]'),
    tools(COMMIT),
    'Newly allows worker: git allowed_operations commit',
  ],
  [
    tools(`${COMMIT}, protected_branches: [main, next]`),
    tools(`${COMMIT}, protected_branches: [main]`),
    'No longer protects the branch next from commits and pushes by worker',
  ],
  [
    tools('git, allowed_operations: [merge], protected_branches: [main, next]'),
    tools('git, allowed_operations: [merge], protected_branches: [main]'),
    'No longer protects the branch next from commits and pushes by worker',
  ],
  [
    tools(COMMIT),
    tools('git, allowed_operations: [commit, fetch]'),
    'Newly allows worker: git allowed_operations fetch',
  ],
  [tools(), tools('pr_create'), 'Newly allows worker: pr_create'],
  [tools(`${MCP}, arguments: {required: [x]}`) + SERVER, tools(MCP) + SERVER, 'Newly allows worker: mcp tools a/get'],
  ['', SERVER, 'Lets Duckgate start the program of servers.a, outside the sandbox and with your rights.'],
  ['', 'roles: {tester: {}}', 'Adds the role tester, which can be given tasks.'],
  [
    `${tools(READ)}\nroles: {sub_planner: {allowed_tools: []}}`,
    tools(READ),
    'Newly allows sub_planner: fs_read paths src/**',
  ],
  ['', 'approval: {remember_denials: 1500ms}', 'A no is remembered for at least 1.5 seconds instead of 1 hour.'],
  ['', 'sandbox: off', 'Changes sandbox from auto to off. Commands run unconfined, and can reach all that you can.'],
])('%s → %s', (narrow, wide, words) => {
  expect(told(narrow, wide)).toEqual([words]);
  expect(told(wide, narrow)).toEqual([]);
});

test('a rule with the network widens by getting it, and by becoming one that a grant can cover', () => {
  const online = tools('shell_exec, allowed_commands: [{command: make, network: true}]');
  expect(told(tools(RUN), online)).toEqual(['Newly allows worker: shell_exec network (make)']);
  expect(told(online, tools(RUN))).toEqual(['A grant can now cover worker: shell_exec allowed_commands make']);
});

test('`mode: trusted` says that questions stop', () => {
  const [{ en, ja }, ...others] = widenings(parsed(''), parsed('mode: trusted'));
  expect([en, ja, others]).toEqual([
    expect.stringContaining('Questions stop'),
    expect.stringContaining('確認がなくなり'),
    [],
  ]);
});

test.each([
  ['approval: {expire: 2h}', 'A request stays open for 2 hours instead of 30 minutes.', '30 分から 2 時間に'],
  ['approval: {wait: 1m}', 'A call waits for your answer for 1 minute instead of 45 seconds.', '45 秒から 1 分に'],
  [
    'approval: {channels: [inbox]}',
    "An agent's requests can no longer be answered in the client's dialog.",
    'ダイアログでは',
  ],
  [
    'mode: strict',
    'Changes mode from standard to strict. You are asked about every action, reads included.',
    'すべての操作',
  ],
  ['language: ja', 'Messages are in Japanese.', '日本語'],
])('%s is told, and not as a widening', (source, en, ja) => {
  expect(policyChanges(parsed(''), parsed(source))).toEqual([
    { widens: false, text: { en, ja: expect.stringContaining(ja) } },
  ]);
});

test('what cannot be classified possibly widens, and no value of a server is quoted', () => {
  const possibly = (what) => [`Possibly widens ${what}. I cannot tell for sure, so please check the diff.`];
  const reading = (pattern) => tools(`fs_read, paths: ["${pattern}"]`);
  expect(told(reading('**/*.ts'), reading('**/*.test.ts'))).toEqual(possibly('worker: fs_read paths **/*.test.ts'));
  expect(told(SERVER, 'servers: {a: {command: x, env: {TOKEN: hush}}}')).toEqual(possibly('servers.a.env'));

  // As if the schema had gained keys that the table lacks.
  const next = parsed(tools(RUN));
  next.data.novelty = true;
  next.data.allowed_tools[0].novelty = 1;
  next.data.allowed_tools[0].allowed_commands[0].extra = [1];
  expect(widenings(parsed(tools(RUN)), next).map(({ en }) => en)).toEqual(
    ['novelty', 'worker: shell_exec novelty', 'worker: shell_exec extra'].flatMap(possibly),
  );
});

test('a later stage that widens is named, and one that narrows is not', () => {
  const staged = (entry) => `stages: [{name: a}, {name: b, ${tools(entry)}}]`;
  expect(told(staged(`${WRITE}, max_files: 1`), staged(WRITE))).toEqual([expect.stringContaining('later stage "b"')]);
  expect(told(staged(WRITE), staged(`${WRITE}, max_files: 1`))).toEqual([]);
});

// Edits that look like narrowing, and are not.
const shell = (keys) => `shell_exec, ${keys}`;
const CLAIMING = shell('allowed_commands: [{command: make, write_paths: ["src/**"]}]');
const FILTERING = '{command: make, ask: never}, {command: grep *, ask: always}';
test.each([
  [tools(`${READ}, ask: always`, RUN), tools(RUN), 'may see more of src/**'],
  [tools(`${WRITE}, ask: always`, CLAIMING), tools(CLAIMING), 'Possibly widens worker: fs_write ask (src/**)'],
  [
    tools(`${RUN}, except_paths: [.env]`),
    `${tools(`${RUN}, except_paths: [.env]`)}\ndeny_paths: [.env]`,
    'may see more of .env',
  ],
  [
    tools(shell(`allowed_commands: [${FILTERING}, {command: "*", ask: never}]`)),
    tools(shell(`allowed_commands: [${FILTERING}]`)),
    'Possibly widens worker: shell_exec allowed_commands',
  ],
  [tools(COMMIT), tools(`${COMMIT}, protected_branches: [main, master]`), "The remote's default branch"],
  ['mode: trusted', 'mode: standard', 'is asked about instead of denied'],
])('%s → %s widens', (before, after, words) => {
  expect(told(before, after)).toEqual([expect.stringContaining(words)]);
});

test.each([
  ['standard', 'redirect to and from files in /tmp'],
  ['draft', 'start to run'],
])('in %s mode, turning the sandbox on says what it makes possible', (mode, told) => {
  const [off, auto] = ['off', 'auto'].map((sandbox) =>
    parsePolicy(
      `{ mode: ${mode}, sandbox: ${sandbox}, allowed_tools: [{ name: shell_exec, allowed_commands: [make] }] }`,
      'p',
    ),
  );
  expect(widenings(off, auto).map(({ en }) => en)).toEqual([expect.stringContaining(told)]);
});
