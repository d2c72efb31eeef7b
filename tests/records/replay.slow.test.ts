// Two workers under one planner, and the person, change the same few files. Every line is unique, so what a task's
// changesets did can be replayed by counting, with no diff.
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { changesetsOf, loadChanges } from '../../src/store/changesets.ts';
import { gateFor } from '../../src/tools/index.ts';
import { taskDiff, taskForest } from '../../src/web/api/tasks.ts';
import { planUndo, undo } from '../../src/workspace/undo.ts';
import { batch, move, policyWith, remove, write } from '../core/support.ts';
import { gateOn } from '../drafts/in-process.ts';

const PATHS = ['src/a', 'src/b', 'src/deep/c', 'src/d'];
const path = fc.constantFrom(...PATHS);
const step = fc.record({
  who: fc.constantFrom(0, 0, 0, 1, 1, 'person'),
  what: fc.constantFrom('add', 'add', 'drop', 'replace', 'move', 'move', 'delete', 'batch', 'undo'),
  path,
  other: path,
  at: fc.nat(5),
});

const linesOf = (entry) => (entry?.type === 'file' ? entry.bytes.toString().split('\n').slice(0, -1) : []);
const sum = (items, key) => items.reduce((total, item) => total + item[key], 0);

/** How often each line was added, less how often it was removed. */
function balance(added, removed) {
  const counts = new Map();
  for (const line of added) counts.set(line, (counts.get(line) ?? 0) + 1);
  for (const line of removed) counts.set(line, (counts.get(line) ?? 0) - 1);
  return new Map([...counts].filter(([, count]) => count !== 0));
}

function holdAgainstReplay(opened, node, seen) {
  const { store } = opened;
  const rows = [node, ...node.children].flatMap(({ id }) => changesetsOf(store, 'task', id));
  const changes = rows
    .filter(({ state }) => state === 'applied')
    .sort((a, b) => a.serial - b.serial)
    .flatMap(({ serial }) => loadChanges(store, serial))
    .filter(({ before, after }) => (before ?? after).type === 'file');
  const { files = [], ...totals } = node.changes.find(({ place }) => place === 'project') ?? {};
  const { previews } = taskDiff(opened, node.id, 'project', false);
  const signed = (sign, shown) =>
    shown.flatMap(({ body }) => body.split('\n').flatMap((line) => (line[0] === sign ? line.slice(1) : [])));

  // The diff holds what its changesets did, and no line of anybody else's.
  const sides = (side) => changes.flatMap((change) => linesOf(change[side]));
  expect(balance(signed('+', previews), signed('-', previews))).toEqual(balance(sides('after'), sides('before')));
  const onlyIn = (one, other) =>
    changes.flatMap((change) => linesOf(change[one]).filter((line) => !linesOf(change[other]).includes(line)));
  expect(onlyIn('after', 'before')).toEqual(expect.arrayContaining(signed('+', previews)));
  expect(onlyIn('before', 'after')).toEqual(expect.arrayContaining(signed('-', previews)));

  // The figures are those of the diff.
  expect(new Set(files.map((file) => file.path))).toEqual(new Set(previews.map(({ title }) => title)));
  for (const file of files) {
    const own = previews.filter(({ title }) => title === file.path);
    const listed = files.filter(({ path }) => path === file.path);
    expect([sum(listed, 'added'), sum(listed, 'removed')]).toEqual([signed('+', own).length, signed('-', own).length]);
    seen.add(own.length > 1 ? 'interrupted' : file.change);
  }
  if (files.length > 0)
    expect(totals).toMatchObject({ count: files.length, added: sum(files, 'added'), removed: sum(files, 'removed') });

  // A path is named if the task left it otherwise than it found it, and only if the task touched it.
  const named = files.flatMap((file) => [file.path, file.from ?? file.path]);
  for (const each of PATHS) {
    const own = changes.filter((change) => change.path === each);
    const content = (entry) => entry?.bytes.toString();
    const isUnbroken = own.every(
      (change, index) => index === 0 || content(change.before) === content(own[index - 1].after),
    );
    if (own.length === 0) expect(named).not.toContain(each);
    else if (isUnbroken && content(own[0].before) !== content(own.at(-1).after)) expect(named).toContain(each);
  }
  const states = new Set(rows.map(({ state }) => state));
  expect(node.undone).toBe(states.has('undone') ? (states.has('applied') ? 'some' : 'all') : undefined);
  seen.add(node.undone);
}

test("every task's files, figures and diff agree with a replay of its changesets", async () => {
  const seen = new Set();
  const play = async (steps) => {
    const { root, opened } = gateOn({ 'src/a': 'a1\na2\na3\n', 'src/b': 'b1\n' }, policyWith({ mode: 'trusted' }));
    const gates = ['root_planner', 'sub_planner', 'worker', 'worker'].map((role) => gateFor(opened, { role }));
    const [top, planner, ...workers] = gates;
    for (const [from, to] of [[top, planner], ...workers.map((worker) => [planner, worker])]) {
      const { task_id: id } = await from.call('handoff', { to: to.session.role, goal: 'A part', paths: ['src/**'] });
      await to.call('task_accept', { id });
    }
    for (const [index, { who, what, path, other, at }] of steps.entries()) {
      const exists = existsSync(join(root, path));
      const lines = exists ? readFileSync(join(root, path), 'utf8').split(/(?<=\n)/) : [];
      const next = lines
        .toSpliced(at % (lines.length || 1), what === 'add' ? 0 : 1, ...(what === 'drop' ? [] : [`new ${index}\n`]))
        .join('');
      if (what === 'undo') {
        const plan = await planUndo(opened, who === 'person' ? {} : { task: workers[who].session.taskId }).catch(
          ({ code }) => void expect(['stale', 'nothing_to_undo']).toContain(code),
        );
        if (plan) await undo(opened, plan);
      } else if (who === 'person') {
        if (exists) writeFileSync(join(root, path), next);
      } else {
        const calls = {
          move: move(path, other),
          delete: remove(path),
          batch: batch(write(path, next), move(path, other)),
        };
        await workers[who].call(...(calls[what] ?? write(path, next)));
      }
      // As the page does, so that nothing remembered from one look can spoil the next.
      const tree = taskForest(opened, 10).find(({ children }) => children.length > 0);
      for (const node of [tree, ...tree.children]) holdAgainstReplay(opened, node, seen);
    }
    for (const gate of gates) await gate.close();
  };
  await fc.assert(fc.asyncProperty(fc.array(step, { minLength: 8, maxLength: 20 }), play), {
    seed: 16,
    numRuns: 40,
    endOnFailure: true,
  });
  expect([...seen].sort()).toEqual(['added', 'all', 'deleted', 'interrupted', 'modified', 'moved', 'some', undefined]);
});
