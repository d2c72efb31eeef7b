import { attempt } from '../base/problem.ts';
import type { EffectivePolicy } from '../policy/effective.ts';
import { onlyWidened } from '../policy/widening.ts';

const LOOK_EVERY_MS = 250;

/** Compares two policies. One that cannot be read is `undefined`. */
const areSame = (a?: EffectivePolicy, b?: EffectivePolicy) => (a && b ? a.isSame(b) : a === b);

/** Calls `listener` whenever the policy has changed and may allow less than it does now. Returns the way to stop. */
export function watchNarrowing(policyNow: () => EffectivePolicy, listener: () => void): () => void {
  let latest = attempt(policyNow);
  let checked = latest;
  const atStart = latest;
  const timer = setInterval(() => {
    const before = latest;
    latest = attempt(policyNow);
    // An editor may empty the file before it writes, so it waits until the policy has stood still.
    if (!areSame(latest, before) || areSame(latest, checked)) return;
    checked = latest;
    // Access for the task must not stop its dev server. The job just goes on with its narrower plan.
    if (!(atStart && latest && onlyWidened(atStart, latest))) listener();
  }, LOOK_EVERY_MS).unref();
  return () => clearInterval(timer);
}
