import { setImmediate as nextTurn } from 'node:timers/promises';

const SLICE_MS = 10;
const ITEMS_PER_LOOK_AT_THE_CLOCK = 64;

/** Visits each item, and lets the server answer other calls every few milliseconds. */
export async function inSlices<Item>(items: Iterable<Item>, visit: (item: Item) => void): Promise<void> {
  let count = 0;
  let since = performance.now();
  for (const item of items) {
    visit(item);
    if (++count % ITEMS_PER_LOOK_AT_THE_CLOCK !== 0 || performance.now() - since < SLICE_MS) continue;
    await nextTurn();
    since = performance.now();
  }
}
