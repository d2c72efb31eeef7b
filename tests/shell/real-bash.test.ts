import { execFileSync, spawnSync } from 'node:child_process';
import { chmodSync, mkdirSync, readdirSync, symlinkSync } from 'node:fs';
import { join, relative } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { parseCommandLine } from '../../src/shell/parse.ts';
import { quoteWords } from '../../src/shell/rules.ts';
import { findProgram, missing } from '../support/programs.ts';
import { scratch } from '../support/scratch.ts';

const SEED = 20_260_101;
const END_OF_CASE = '\0\0end\0\0';

// The only program there is: PATH leads nowhere. `record` prints its arguments, and `input` its standard input.
const RECORDERS = `
  record() { printf '%s\\0' "$#" "$@"; }
  input() { local text; IFS= read -r -d '' text; record "$text"; }
`;

/** Runs all the lines in one bash, which is far quicker than one each. Returns what each printed. */
function runInBash(lines, folder, env = {}) {
  const loop = `while IFS= read -r -d '' line <&9; do eval "$line"; wait; printf '\\0\\0end\\0\\0'; done 9<"$0"`;
  const cases = join(scratch({ cases: lines.map((line) => `${line}\0`).join('') }), 'cases');
  const script = RECORDERS + loop;
  const output = execFileSync(findProgram('bash'), ['--norc', '-c', script, cases], {
    cwd: folder,
    env: { PATH: join(folder, 'nothing'), HOME: join(folder, 'home'), a: 'expanded', ...env },
    encoding: 'utf8',
    stdio: ['ignore', 'pipe', 'ignore'],
  });
  return output.split(END_OF_CASE).slice(0, -1);
}

const recorded = (args) => [args.length, ...args].map((field) => `${field}\0`).join('');

function knownLines(sources) {
  return sources.flatMap((source) => {
    try {
      const line = parseCommandLine(source);
      return line.unknown ? [] : [line];
    } catch (error) {
      if (error.code === 'command_syntax') return [];
      throw error;
    }
  });
}

const strings = (units, maxLength) => fc.string({ unit: fc.constantFrom(...units), maxLength, size: 'max' });
const ANY = [...'ab1 \t\n\r\'"\\$`*?[]{},.~=:#!;&|()-%é日'];
const BARE = [...'aab1\'"\\$*?[]{},.~=:#!-%é日\r', '..', '\\\n', ' '];
const piece = fc.oneof(
  strings(BARE, 4),
  strings(ANY, 4).map((text) => `'${text.replaceAll("'", '')}'`),
  strings(ANY, 4).map((text) => `"${text.replaceAll('"', '\\"')}"`),
  strings([...'ab"$ ', '\\n', '\\t', "\\'", '\\\\', '\\x41', '\\101', '\\0', '\\e', '\\q', '\\xe9'], 3).map(
    (text) => `$'${text}'`,
  ),
  fc.constantFrom(...ANY).map((character) => `\\${character}`),
);
const word = fc.array(piece, { minLength: 1, maxLength: 3 }).map((pieces) => pieces.join(''));
const recording = fc.array(word, { maxLength: 3 }).map((words) => `record ${words.join(' ')}`);

describe.skipIf(missing('bash'))('against real bash', () => {
  test('the checked words equal what real bash would run', () => {
    const source = fc
      .tuple(recording, fc.option(fc.tuple(fc.constantFrom('; ', ' && ', '\n'), recording), { freq: 2 }))
      .map(([first, rest]) => first + (rest?.join('') ?? ''));
    // A stray quote can expose an operator. Other programs, pipes and `&` would not record in order.
    const operators = (line) => line.script.replace(/'[^']*'|\\'| && /g, '');
    const inOrder = (line) =>
      line.commands.every(({ words }) => words[0] === 'record') && !/[|&]/.test(operators(line));
    const lines = knownLines(fc.sample(source, { seed: SEED, numRuns: 6000 })).filter(inOrder);
    expect(lines.length).toBeGreaterThan(2000);

    // Files for a missed glob to match.
    const folder = scratch({ a: '', b: '', 1: '', ab: '' });
    const checked = lines.map((line) => line.commands.map(({ words }) => recorded(words.slice(1))).join(''));
    for (const form of ['source', 'script']) {
      const ran = runInBash(
        lines.map((line) => line[form]),
        folder,
      );
      const differing = lines.filter((_, index) => ran[index] !== checked[index]);
      expect(differing.map((line) => line[form])).toEqual([]);
    }
  });

  test('quoted words reach the program unchanged', () => {
    const text = fc.oneof(strings(ANY, 6), fc.string({ unit: 'binary' })).filter((value) => !value.includes('\0'));
    const samples = fc.sample(fc.array(text, { maxLength: 4 }), { seed: SEED, numRuns: 500 });
    const lines = samples.map((words) => quoteWords(['record', ...words]));
    expect(runInBash(lines, scratch())).toEqual(samples.map(recorded));
  });

  test('a rebuilt here-document gives the same input', () => {
    const document = fc
      .tuple(
        fc.constantFrom('<<', '<<-'),
        fc.constantFrom('E', "'E'", '"E"', '\\E'),
        strings([...ANY, '\n\t', 'E '], 8),
      )
      .map(([operator, delimiter, body]) => `input ${operator}${delimiter}\n${body}${body && '\n'}E`);
    const lines = knownLines(fc.sample(document, { seed: SEED, numRuns: 500 }));
    expect(lines.length).toBeGreaterThan(300);
    const run = (form) =>
      runInBash(
        lines.map((line) => line[form]),
        scratch(),
      );
    const fromSource = run('source');
    expect(new Set(fromSource).size).toBeGreaterThan(200);
    expect(run('script')).toEqual(fromSource);
  });

  test('every file that real bash opens is among those listed', () => {
    const operators = fc.constantFrom('>', '>>', '2>', '&>', '>|', '<>', '>&');
    const redirect = fc.oneof(
      operators.map((operator) => ` ${operator} FILE`),
      fc.constantFrom('', ' < absent'),
    );
    const simple = fc.constantFrom('true', 'false', 'cd a', 'cd a', 'cd b', 'cd absent');
    const joined = (part, ...separators) =>
      fc
        .tuple(part, fc.array(fc.tuple(fc.constantFrom(...separators), part), { maxLength: 2 }))
        .map((parts) => parts.flat(2).join(' '));
    const listOf = (command) => {
      const redirected = fc.tuple(command, redirect).map((parts) => parts.join(''));
      const negated = redirected.map((text) => `! ${text}`);
      const piped = fc.tuple(redirected, redirected).map((sides) => sides.join(' | '));
      return joined(fc.oneof({ arbitrary: redirected, weight: 6 }, negated, piped), '&&', '&&', '||', ';', '& wait;');
    };
    const group = fc.tuple(listOf(simple), fc.boolean()).map(([body, own]) => (own ? `( ${body} )` : `{ ${body}; }`));
    const sources = fc.sample(listOf(fc.oneof({ arbitrary: simple, weight: 3 }, group)), { seed: SEED, numRuns: 300 });

    // Each redirection has a name of its own, so all the lines can share one tree.
    let count = 0;
    const lines = knownLines(sources.map((source) => source.replaceAll('FILE', () => `file${count++}`)));
    const listed = new Set(
      lines.flatMap((line) => line.redirections.filter(({ access }) => access === 'write').map(({ path }) => path)),
    );
    const [fromSource, fromScript] = ['source', 'script'].map((form) => {
      const root = scratch();
      for (const path of ['a/a/a', 'a/b', 'b/a']) mkdirSync(join(root, path), { recursive: true });
      runInBash(
        lines.map((line) => `cd ${quoteWords([root])}; ${line[form]}`),
        root,
      );
      const files = readdirSync(root, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
      return files.map((entry) => relative(root, join(entry.parentPath, entry.name))).sort();
    });
    expect(fromSource.filter((path) => path.includes('/')).length).toBeGreaterThan(30);
    expect(fromSource.filter((path) => !listed.has(path))).toEqual([]);
    expect(fromScript).toEqual(fromSource);
  });

  test.each([
    [`sh -c 'echo a; echo b; exit 3' 2>&1 | tail -1`, 3, 'b\n'],
    [`sh -c 'echo a >&2' |& tail -1 | tr a b`, 0, 'b\n'],
    ['seq 200000 | head -1', 0, '1\n'],
    [`sh -c 'seq 200000; exit 4' | head -1`, 4, '1\n'],
    ['seq 3 | grep x', 1, ''],
  ])("with extras, %s uses the system's filters and exits with %i", (source, status, stdout) => {
    const folder = scratch({ tail: '#!/bin/sh\necho planted' });
    chmodSync(join(folder, 'tail'), 0o755);
    const options = { env: { PATH: `${folder}:${process.env.PATH}` }, encoding: 'utf8' };
    const ran = spawnSync(findProgram('bash'), ['--norc', '-c', parseCommandLine(source).soleScript], options);
    expect(ran).toMatchObject({ status, stdout });
  });

  test('cd follows symlinks as the kernel does, and ignores CDPATH', () => {
    const root = scratch({ 'deep/inner/keep': '', 'elsewhere/link/keep': '' });
    symlinkSync('deep/inner', join(root, 'link'));
    const line = parseCommandLine('cd link && cd .. && pwd');
    expect(line.folders).toEqual(['link', 'link/..']);
    expect(runInBash([line.script], root, { CDPATH: join(root, 'elsewhere') })).toEqual([`${root}/deep\n`]);
  });
});
