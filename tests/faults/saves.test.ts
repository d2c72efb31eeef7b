// The person saves a file while a change to it is being applied.
import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { stale } from '../../src/messages/files.ts';
import { gateFor } from '../../src/tools/index.ts';
import { planUndo, undo } from '../../src/workspace/undo.ts';
import { batch, brief, openProject, policyWith, read, remove, snapshot, write } from '../core/support.ts';
import { anyCommand, gated, noSandbox, project as repository } from '../sandbox/gated.ts';
import { project } from '../support/project.ts';

const LINE = 'the person typed this\n';
const { appendFileSync, mkdirSync, renameSync, rmSync, writeFileSync } = fs;

const SAVES = {
  'in place': (file) => appendFileSync(file, LINE),
  'by a rename': (file) => {
    writeFileSync(`${file}~`, LINE);
    renameSync(`${file}~`, file);
  },
};

/** Runs `act` just before the `nth` change that `work` makes to the disk. False if it makes fewer. */
async function interrupting(nth, act, work) {
  const names = ['renameSync', 'linkSync', 'unlinkSync', 'rmdirSync', 'fsyncSync'];
  const originals = names.map((name) => fs[name]);
  let steps = 0;
  names.forEach((name, index) => {
    fs[name] = (...args) => {
      if (++steps === nth) act();
      return originals[index](...args);
    };
  });
  syncBuiltinESMExports();
  try {
    await work();
  } finally {
    for (const [index, name] of names.entries()) fs[name] = originals[index];
    syncBuiltinESMExports();
  }
  return steps >= nth;
}

const START = { 'src/a': 'a\n', 'src/gone/b': 'b\n', 'src/z': 'z\n' };
const CHANGE = batch(write('src/a', 'A\n'), remove('src/gone'), write('src/new', 'N\n'), write('src/z', 'Z\n'));

describe.each(['a change', 'an undo'])('at every step of %s', (what) => {
  test.each(Object.keys(SAVES))('a save %s is kept, and the rest is all or nothing', async (how) => {
    const home = await project({ policy: policyWith({ mode: 'trusted' }) });
    const opened = openProject(home);
    const gate = gateFor(opened);
    onTestFinished(() => gate.close());
    const seen = new Set();

    for (const path of ['src/z', 'src/gone/b', 'src/new']) {
      for (let nth = 1, reached = true; reached; nth++) {
        rmSync(home.path('src'), { recursive: true, force: true });
        home.write(START);
        const plan = what === 'an undo' && (await planUndo(opened, { id: (await gate.call(...CHANGE)).id }));
        const before = snapshot(home.root, 'src');
        let [done, told] = [false, ''];
        const save = () => {
          mkdirSync(join(home.path(path), '..'), { recursive: true });
          SAVES[how](home.path(path));
        };
        reached = await interrupting(nth, save, async () => {
          const outcome = plan
            ? await undo(opened, plan).then(
                (saved) => ({ status: 'done', text: saved.join() }),
                (error) => ({ status: error.code, text: error.message }),
              )
            : await gate.call(...CHANGE);
          expect(['done', 'stale', 'failed/stale']).toContain(brief(outcome));
          [done, told] = [outcome.status === 'done', outcome.text];
        });
        if (!reached) break;

        const after = snapshot(home.root, 'src');
        const context = `${path} at step ${nth}: ${JSON.stringify(after)}`;
        const beside = Object.keys(after).filter((name) => name.includes('.duckgate-'));
        expect(after[path], context).toContain(LINE);
        expect(after['src/a'] !== before['src/a'], context).toBe(done);
        for (const name of beside)
          expect([name.endsWith('.saved'), told.includes(name)], context).toEqual([true, true]);
        // What a refused change displaced is still somewhere.
        if (!done && before[path] && how === 'in place')
          expect(
            Object.values(after).some((held) => held.startsWith(before[path])),
            context,
          ).toBe(true);
        for (const name of beside) expect(brief(await gate.call(...read(name)))).toBe('denied/protected_path');
        seen.add(done);
      }
    }
    expect(seen).toEqual(new Set([true, false]));
  });
});

test.skipIf(noSandbox())('once the first of 800 files has landed, a line added to the last is not lost', async () => {
  const names = Array.from({ length: 800 }, (_, index) => `src/${1000 + index}`);
  const policy = anyCommand().replace('max_files: 20', 'max_files: 800');
  const root = repository(Object.fromEntries(names.map((name) => [name, 'old\n'])), policy);
  const gate = await gated(root);
  const [first, last] = [join(root, names[0]), join(root, names[799])];
  const watcher = fs.watch(join(root, 'src'), (_event, name) => {
    if (join(root, 'src', name) !== first) return;
    watcher.close();
    appendFileSync(last, LINE);
  });
  onTestFinished(() => watcher.close());
  const { status } = await gate.run('for f in src/*; do echo new > $f; done');
  const expected = status === 'done' ? 'new\n' : 'old\n';
  await expect.poll(() => gate.read(names[799])).toContain(LINE);
  expect(new Set(names.slice(0, -1).map(gate.read))).toEqual(new Set([expected]));
});

test('a stale file is not taken for a busy store, whatever its name', async () => {
  const { store } = openProject(await project());
  let tries = 0;
  const refuse = () => {
    tries++;
    throw stale('src/database is locked');
  };
  await expect(store.transactionWhenFree(refuse)).rejects.toMatchObject({ code: 'stale' });
  expect(tries).toBe(1);
});
