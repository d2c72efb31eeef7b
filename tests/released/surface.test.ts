// All that a release offered is listed in tests/fixtures/released/, and today's build must still offer it.
// `PIN=1.2.3 npm test -- tests/released` writes the lists of a new release. A list that exists is never rewritten.
import { spawnSync } from 'node:child_process';
import { mkdirSync, readdirSync, readFileSync, realpathSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, onTestFinished, test, vi } from 'vitest';
import { CLI, project } from '../support/project.ts';
import { acceptedBy, breaches, fieldsOf, helpSection, usageOf } from './facts.ts';
import { fieldsOfASession } from './session.ts';

const RELEASES = 'tests/fixtures/released';
const dist = dirname(realpathSync(CLI));

function expectAllReleased(part, facts) {
  if (process.env.PIN) {
    mkdirSync(join(RELEASES, process.env.PIN), { recursive: true });
    const lines = [...new Set(facts)].sort();
    writeFileSync(join(RELEASES, process.env.PIN, `${part}.txt`), `${lines.join('\n')}\n`, { flag: 'wx' });
  }
  const lists = readdirSync(RELEASES, { recursive: true }).filter((file) => file.endsWith(`/${part}.txt`));
  expect(lists).not.toEqual([]);
  for (const list of lists) {
    const released = readFileSync(join(RELEASES, list), 'utf8').trimEnd().split('\n');
    expect(breaches(released, facts), list).toEqual([]);
  }
}

test('the comparison lets things be added, and finds what has gone or is newly required', () => {
  const facts = (properties, required = []) => acceptedBy('tool', { type: 'object', properties, required });
  const [a, b] = [{ type: 'string', enum: ['x', 'y'] }, { type: 'integer' }];
  const released = facts({ a }, ['a']);
  expect(breaches(released, facts({ a, b, c: { type: 'object', required: ['d'] } }))).toEqual([]);
  expect(breaches(released, facts({ a: { ...a, enum: ['x'] } }))).toEqual(['gone: tool.a = y']);
  expect(breaches(released, facts({ a, b }, ['a', 'b']))).toEqual(['new: tool requires b']);
});

test('every released command, flag and choice is there', async () => {
  const home = await project();
  async function walk(words) {
    const help = await home.cli(...words, '--help');
    const names = helpSection(help, 'Commands').map(({ term }) => term.split(' ')[0]);
    const below = await Promise.all(names.filter((name) => name !== 'help').map((name) => walk([...words, name])));
    return [...usageOf(['duckgate', ...words].join(' '), help), ...below.flat()];
  }
  // The help does not list the choices of an argument, but the completion does.
  const offers = [...(await home.cli('completion', 'bash')).matchAll(/^ +"([\w ]+)"\) offered="(.*?) ?-/gm)];
  const choices = offers.flatMap(([, command, words]) =>
    (words.match(/\S+/g) ?? []).map((word) => `duckgate ${command} ${word}`),
  );
  expectAllReleased('commands', [...(await walk([])), ...choices]);
});

test('every released tool and argument is there, for each role', async () => {
  const home = await project({ policy: 'allowed_tools: [fs_read, fs_write, shell_exec, git, pr_create]' });
  const facts = [];
  for (const role of ['root_planner', 'sub_planner', 'worker']) {
    const { client } = await home.connect({ args: ['--role', role] });
    for (const { name, inputSchema, annotations } of (await client.listTools()).tools)
      facts.push(`${role} has ${name}`, ...acceptedBy(name, inputSchema), ...fieldsOf(`${name} hints`, annotations));
  }
  expectAllReleased('tools', facts);
});

test('every released policy key and value is there', async () => {
  expectAllReleased('policy', acceptedBy('policy', await (await project()).json('policy', 'schema')));
});

test('every released environment variable is still documented, and named in the program', () => {
  const contentOf = (folder, ending) =>
    readdirSync(folder, { recursive: true })
      .filter((file) => file.endsWith(ending))
      .map((file) => readFileSync(join(folder, file), 'utf8'))
      .join('\n');
  const VARIABLE = /\b(?:DUCKGATE|OTEL|XDG|GH|GITHUB|GITEA|OPENAI|ANTHROPIC|NO|FORCE|LC)_[A-Z_]*[A-Z]\b|\bLANG\b/g;
  const program = contentOf(dist, '.bundle');
  const documented = contentOf(join(dist, '../docs'), '.md').match(VARIABLE);
  // The exporter's variables are put together from a prefix and a name.
  const named = documented.filter((name) => program.includes(name.replace(/^OTEL_EXPORTER_OTLP_(LOGS_)?/, '')));
  expectAllReleased('variables', named);
});

test('every released route and JSON field is there', async () => {
  expectAllReleased('json', await fieldsOfASession());
});

test("the library's released exports, methods and fields are there", async () => {
  const home = await project({ policy: 'allowed_tools: [{ name: fs_write, paths: ["src/**"] }]' });
  vi.stubEnv('DUCKGATE_STATE_DIR', home.state);
  onTestFinished(() => void vi.unstubAllEnvs());
  const library = await import(pathToFileURL(join(dist, 'index.mjs')).href);
  const facts = fieldsOf('exports', { ...library });
  const choices = ['yes', 'no'];
  const gate = library.openGate({
    root: home.root,
    ask(question) {
      facts.push(...fieldsOf('question', question));
      return { choice: choices.shift() };
    },
  });
  onTestFinished(() => gate.close());
  const write = (path) => ['fs_write', { path, content: 'x\n', purpose: 'Add' }];
  for (const path of ['src/a', 'src/b', 'outside']) {
    const outcome = await gate.call(...write(path));
    facts.push(...fieldsOf(`outcome ${outcome.status} `, outcome));
  }
  const tools = (await gate.tools()).map((tool) => ({ ...tool, inputSchema: {} }));
  facts.push(...fieldsOf('gate', gate), ...fieldsOf('tools', tools));
  facts.push(...fieldsOf('check', await gate.check(...write('outside'))));
  const { bin, exports } = JSON.parse(readFileSync(join(dist, '../package.json'), 'utf8'));
  expectAllReleased('library', [...facts, ...fieldsOf('package', { bin, exports })]);
});

test("a program that uses the library's released types still compiles", () => {
  const compiler = ['node_modules/typescript/bin/tsc', '--noEmit', '-p', RELEASES];
  expect(spawnSync(process.execPath, compiler, { encoding: 'utf8' })).toMatchObject({ stdout: '', status: 0 });
});
