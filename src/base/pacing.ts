import { setImmediate as nextTurn } from 'node:timers/promises';

const SLICE_MS = 5;

/** Paces a long loop of quick synchronous steps: awaiting the result between them lets other calls be served. */
export function pacer(): () => Promise<void> | undefined {
  let sliceEnds = performance.now() + SLICE_MS;
  return () => {
    if (performance.now() < sliceEnds) return undefined;
    return nextTurn().then(() => {
      sliceEnds = performance.now() + SLICE_MS;
    });
  };
}

const ITEMS_PER_LOOK_AT_THE_CLOCK = 64;

/** Visits each of very many items, and lets other calls be served in between. */
export async function inSlices<Item>(items: Iterable<Item>, visit: (item: Item) => void): Promise<void> {
  const pause = pacer();
  let count = 0;
  for (const item of items) {
    visit(item);
    if (++count % ITEMS_PER_LOOK_AT_THE_CLOCK === 0) await pause();
  }
}
