import { rmSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { gateFor } from '../../src/tools/index.ts';
import { planUndo, undo } from '../../src/workspace/undo.ts';
import { runs } from '../policy/arbitraries.ts';
import { project } from '../support/project.ts';
import { batch, edit, move, openProject, policyWith, read, remove, snapshot, write } from './support.ts';

const files = {
  'src/a': 'one\n',
  'src/d/a': 'one\r\ntwo',
  'src/d/e/a': '',
  'src/vault/key': 'hidden',
  'top/a': 'hidden',
};
const policy = policyWith({ deny_paths: ['vault'], approval: { remember_denials: '0s' } });

const open = fc.constantFrom('src/a', 'src/b', 'src/d', 'src/d/a', 'src/d/e', 'src/a/a', 'src/n/a');
const closed = fc.constantFrom(
  'src',
  'src/vault',
  'src/vault/key',
  'src/d/../vault/key',
  'top',
  'top/a',
  'duckgate.yaml',
);
const operationOn = (path) =>
  fc.oneof(
    fc.tuple(path, fc.constantFrom('one\n', 'other\n', '')).map((args) => write(...args)),
    path.map((file) => edit(file, 'one', 'one more')),
    fc.tuple(path, path).map((ends) => move(...ends)),
    path.map(remove),
  );
const changeOn = (path) => fc.array(operationOn(path), { minLength: 1, maxLength: 3 }).map((calls) => batch(...calls));

/** Runs `story` on the real gate, with the files as they were at the start. */
async function storyteller() {
  const home = await project({ policy, files });
  const opened = openProject(home);
  return async (mode, story) => {
    rmSync(home.path('src'), { recursive: true, force: true });
    home.write(files);
    const gate = gateFor(opened, { mode });
    const call = ([tool, args], choice) =>
      gate.call(tool, args, { channel: { name: 'host', ask: async () => ({ choice }) } });
    await story({ call, opened, seen: () => snapshot(home.root) }).finally(() => gate.close());
  };
}

test('no mode, grant or answer turns a deny into anything else', async () => {
  const tell = await storyteller();
  const anywhere = fc.oneof(open, open, closed);
  const step = fc.tuple(fc.oneof(changeOn(anywhere), anywhere.map(read)), fc.constantFrom('yes', 'grant', 'no'));
  const offLimits = (tree) =>
    Object.entries(tree).filter(([path, held]) => /vault|^top|yaml/.test(path) || /hidden/.test(held));
  const statuses = new Set();
  const property = fc.asyncProperty(fc.constantFrom('strict', 'standard', 'trusted'), fc.array(step), (mode, steps) =>
    tell(mode, async ({ call, seen }) => {
      for (const [action, choice] of steps) {
        const before = seen();
        const { status, text } = await call(action, choice);
        statuses.add(status);
        expect(text).not.toContain('hidden');
        expect(offLimits(seen())).toEqual(offLimits(before));
        if (status !== 'done') expect(seen()).toEqual(before);
      }
    }),
  );
  await fc.assert(property, runs(40));
  expect([...statuses].sort()).toEqual(['declined', 'denied', 'done', 'failed']);
});

test('undo takes any changes back exactly, one by one', async () => {
  const tell = await storyteller();
  let undone = 0;
  const property = fc.asyncProperty(fc.array(changeOn(open)), (changes) =>
    tell('trusted', async ({ call, opened, seen }) => {
      const history = [];
      for (const change of changes) {
        const before = seen();
        const { status, code, id } = await call(change);
        expect(['io_error', 'internal_error', 'stale']).not.toContain(code);
        if (status === 'done' && !code) history.unshift([id, before]);
      }
      for (const [id, before] of history) {
        await undo(opened, await planUndo(opened, { id }));
        expect(seen()).toEqual(before);
        undone++;
      }
    }),
  );
  await fc.assert(property, runs(60));
  expect(undone).toBeGreaterThan(30);
});
