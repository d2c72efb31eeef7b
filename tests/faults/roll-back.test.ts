// The writer is cut short at each step, and so is the roll-back after it.
import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { copiesFrom } from '../../src/files/copies.ts';
import { readEntry } from '../../src/files/entries.ts';
import { Writer } from '../../src/workspace/writer.ts';
import { snapshot } from '../core/support.ts';
import { scratch, writeFiles } from '../support/scratch.ts';

const STEPS = ['renameSync', 'linkSync', 'symlinkSync', 'unlinkSync', 'mkdirSync', 'rmdirSync', 'chmodSync'];

/** From its `nth` step on, `work` can change nothing, as if it had been killed. False if it ends before that. */
async function cutShort(nth, hasLinks, work) {
  const originals = { ...fs };
  let steps = 0;
  for (const name of STEPS) {
    fs[name] = (...args) => {
      if (++steps >= nth) throw new Error('killed');
      if (name === 'linkSync' && !hasLinks) throw Object.assign(new Error('no hard links'), { code: 'EPERM' });
      return originals[name](...args);
    };
  }
  // Flushing matters only to a power cut, and would take most of the time.
  fs.fsyncSync = () => {};
  syncBuiltinESMExports();
  try {
    await work();
    return false;
  } catch (error) {
    if (steps < nth) throw error;
    return true;
  } finally {
    for (const name of [...STEPS, 'fsyncSync']) fs[name] = originals[name];
    syncBuiltinESMExports();
  }
}

test.each([true, false])('a roll-back can be cut short and repeated (hard links: %s)', async (hasLinks) => {
  const [root, target] = [scratch(), scratch({ edited: 'new\n', 'flat/x': 'x\n', deep: 'd\n', twin: 'other\n' })];
  writeFiles(root, { edited: 'old\n', flat: 'f\n', 'deep/y': 'y\n' });
  fs.linkSync(join(root, 'edited'), join(root, 'twin'));
  fs.symlinkSync('flat', join(root, 'link'));
  fs.symlinkSync('deep', join(target, 'link'));
  const before = snapshot(root);
  const changes = Object.keys({ ...before, ...snapshot(target) }).map((path) => ({
    path,
    before: readEntry(root, path),
    after: readEntry(target, path),
  }));
  const writer = new Writer(root, changes, 'test');
  async function recover() {
    await writer.restoreSideFolders();
    await writer.rollBack();
    expect(await writer.clearUp('rolled_back')).toEqual([]);
  }

  for (let first = 1, isCut = true; isCut; first++) {
    for (let second = 1, isCutAgain = true; isCutAgain; second++) {
      isCut = await cutShort(first, hasLinks, () => writer.write());
      isCutAgain = await cutShort(second, hasLinks, recover);
      await cutShort(Number.POSITIVE_INFINITY, hasLinks, recover);
      expect(snapshot(root), `cut at ${first}, then at ${second}`).toEqual(before);
    }
  }
  expect(fs.statSync(join(root, 'twin')).ino).toBe(fs.statSync(join(root, 'edited')).ino);
});

test('what the person has put back or built again since a crash gets no saved copy', async () => {
  const [root, source] = [scratch({ edited: 'old\n', built: 'old\n' }), scratch({ edited: 'new\n', built: 'newer\n' })];
  const edit = { path: 'edited', before: readEntry(root, 'edited'), after: readEntry(source, 'edited') };
  const copies = copiesFrom(root, source, new Map([['built', fs.statSync(join(source, 'built'))]]));
  const writer = new Writer(root, [edit, ...copies], 'test');
  await writer.write();
  writeFiles(root, { edited: 'old\n', built: 'built again\n' });
  const mended = Object.entries(snapshot(root)).filter(([path]) => !path.startsWith('.duckgate-'));
  await writer.rollBack();
  expect(await writer.clearUp('rolled_back')).toEqual([]);
  expect(Object.entries(snapshot(root))).toEqual(mended);
});
