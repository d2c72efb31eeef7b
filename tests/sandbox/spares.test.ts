import { truncateSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { takeBerth } from '../../src/working-copy/spares.ts';
import { scratch } from '../support/scratch.ts';

test("a spare's long ledger is read back whole, and a torn one not at all", () => {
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
  second.leave();

  truncateSync(join(second.folder, 'ledger'), 100_000);
  const third = take();
  expect([third.folder, third.placed.entries()]).toEqual([first.folder, []]);
  third.leave();
});
