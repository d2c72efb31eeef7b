import { readFileSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { takeBerth } from '../../src/working-copy/spares.ts';
import { scratch } from '../support/scratch.ts';

const firstSlice = (file) => 4 + readFileSync(file).readUInt32LE();

test.for([
  ['within a slice', (file) => firstSlice(file) + 100],
  ['after a slice', firstSlice],
  ['to nothing', () => 0],
])("a spare's long ledger is read back whole, and not at all if it was cut %s", ([, lengthOf]) => {
  const state = scratch();
  const take = () => takeBerth(state, undefined, () => false);
  const entries = Array.from({ length: 2500 }, (_, index) => [
    `src/${index}`,
    {
      copy: `file ${index}`,
      source: index % 7 ? 'stamp' : { type: 'file', bytes: Buffer.from(`${index}`), mode: 0o644 },
    },
  ]);
  const first = take();
  for (const [path, placed] of entries) first.placed.set(path, placed);
  first.save();
  first.leave();

  const second = take();
  expect(second.placed.entries()).toEqual(entries);
  second.leave(undefined, []);

  const file = join(second.folder, 'ledger');
  truncateSync(file, lengthOf(file));
  const third = take();
  expect([third.folder, third.placed.entries(), third.differing]).toEqual([first.folder, [], undefined]);
  third.leave();
});
