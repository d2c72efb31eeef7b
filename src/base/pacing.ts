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
