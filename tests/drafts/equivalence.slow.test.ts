import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { planUndo, undo } from '../../src/workspace/undo.ts';
import { brief, edit, move, numberedLines, policyWith, remove, snapshot, write } from '../core/support.ts';
import { noSandbox } from '../sandbox/gated.ts';
import { gateOn } from './in-process.ts';

const SEED = Number(process.env.DRAFTS_SEED ?? 13);
const RUNS = Number(process.env.DRAFTS_RUNS ?? 1);

const FILES = {
  'src/a': numberedLines(30),
  'src/b/a': numberedLines(30).replaceAll('\n', '\r\n'),
  'src/b/b/c': 'deep, and with no final newline',
  'src/b/c': '',
  'src/c/a': Buffer.from([0, 255, 10, 1]),
};

function policyIn(mode) {
  const policy = policyWith({ mode });
  const shell = { name: 'shell_exec', allowed_commands: ['*'] };
  return { ...policy, allowed_tools: [...policy.allowed_tools, shell] };
}

// Few names, so that steps keep running into each other: a file where a folder was, a move onto a deleted path.
const path = fc.oneof(
  fc.constantFrom(...Object.keys(FILES)),
  fc.array(fc.constantFrom('a', 'b', 'c'), { minLength: 1, maxLength: 3 }).map((names) => `src/${names.join('/')}`),
);
const content = fc.constantFrom('', 'short\n', numberedLines(30), numberedLines(31).replace('line 2.', 'two'));
const fileStep = fc.oneof(
  fc.tuple(path, content).map(([at, text]) => write(at, text)),
  fc.tuple(path, fc.integer({ min: 1, max: 30 })).map(([at, line]) => edit(at, `line ${line}.`, `changed ${line}`)),
  fc.tuple(path, path).map(([from, to]) => move(from, to)),
  path.map(remove),
);
const LINES = [
  (a) => `chmod 755 ${a}`,
  (a) => `chmod 700 ${a}`,
  (a) => `rm -rf ${a}`,
  (a) => `mkdir -p ${a}`,
  (a) => `rm -rf ${a}; mkdir ${a}; echo again > ${a}/c`,
  (a) => `rm -rf ${a}; echo flat > ${a}`,
  (a) => `sed -i -e 's/line 3\\./three/' -e 's/line 25\\./many/' ${a}`,
  (a, b) => `mv -T ${a} ${b}`,
  (a, b) => `cp -RT ${a} ${b}`,
  (a) => `ln -sfT c ${a}`,
];
const run = (command) => ['shell_exec', { command, purpose: 'Try it' }];
const commandStep = fc.tuple(fc.constantFrom(...LINES), path, path).map(([line, a, b]) => run(line(a, b)));
const LOOK = "find src -printf '%p %y %m %l\\n' | sort; find src -type f | sort | xargs -r cksum";

async function sameThroughADraft(steps, choices, { commands }) {
  const [live, drafting] = ['trusted', 'draft'].map((mode) => gateOn(FILES, policyIn(mode)));
  const start = snapshot(drafting.root, 'src');
  for (const step of steps) {
    const [expected, got] = await Promise.all([live, drafting].map(({ call }) => call(...step)));
    expect([brief(got), got.exit_code], `${JSON.stringify(step)}\n${got.text}`).toEqual([
      brief(expected),
      expected.exit_code,
    ]);
  }
  const looks = [
    ['fs_list', { path: 'src', depth: 4 }],
    ['fs_search', { regex: 'changed|three|again' }],
  ];
  for (const look of [...looks, ...(commands ? [run(LOOK)] : [])]) {
    expect((await drafting.call(...look)).text).toBe((await live.call(...look)).text);
  }
  expect(snapshot(drafting.root, 'src')).toEqual(start);

  // First any part of it, by file or by hunk, and then the rest.
  const next = () => (choices.pop() ? 'land' : 'leave');
  const some = ({ files }) => ({
    choice: 'yes',
    parts: Object.fromEntries(
      files.map(({ path, hunks }) => [path, hunks ? Array.from({ length: hunks }, next) : next()]),
    ),
  });
  const outcomes = [...(choices.length > 0 ? [await drafting.review(some)] : []), await drafting.review()];
  for (const outcome of outcomes) expect(brief(outcome), outcome.text).toMatch(/^done|no_change/);
  expect(snapshot(drafting.root, 'src')).toEqual(snapshot(live.root, 'src'));
  expect(brief(await drafting.review())).toBe('done/no_change');

  for (const _ of outcomes.filter(({ text }) => text.includes('undo'))) {
    await undo(drafting.opened, await planUndo(drafting.opened, {}));
  }
  expect(snapshot(drafting.root, 'src')).toEqual(start);
  await Promise.all([live, drafting].map(({ gate }) => gate.close()));
}

const choices = fc.oneof(fc.constant([]), fc.array(fc.boolean(), { minLength: 12, maxLength: 12 }));
const holds = (step, numRuns, commands) =>
  fc.assert(
    fc.asyncProperty(fc.array(step, { minLength: 4, maxLength: 12 }), choices, (steps, chosen) =>
      sameThroughADraft(steps, [...chosen], { commands }),
    ),
    { seed: SEED, numRuns: numRuns * RUNS, endOnFailure: true },
  );

test(
  'edits, moves and deletes give the same tree through a draft, landed whole or in parts, and undo restores it',
  () => holds(fileStep, 30, false),
  120_000 * RUNS,
);

describe.skipIf(noSandbox())('with commands and mode changes among them', () => {
  test.for([
    ['copy', 14],
    ['copy', 8],
  ])('on %s', { timeout: 240_000 * RUNS }, async ([backend, runs], { onTestFinished }) => {
    process.env.DUCKGATE_SANDBOX = backend;
    onTestFinished(() => void delete process.env.DUCKGATE_SANDBOX);
    await holds(fc.oneof(fileStep, commandStep), runs, true);
  });
});
