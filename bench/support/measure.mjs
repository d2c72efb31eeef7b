export function summarise(samples) {
  const sorted = samples.toSorted((a, b) => a - b);
  const at = (share) => sorted[Math.min(sorted.length - 1, Math.floor(sorted.length * share))];
  return { median: at(0.5), p99: samples.length > 1 ? at(0.99) : undefined };
}

/**
 * Times each contender in turn, round after round, swapping who goes first. A contender may return a check,
 * which runs off the clock.
 */
export async function interleave(rounds, contenders, { warmUp = Math.ceil(rounds / 10) } = {}) {
  const samples = contenders.map(() => []);
  for (let round = 0; round < warmUp + rounds; round++) {
    for (let turn = 0; turn < contenders.length; turn++) {
      const index = (turn + round) % contenders.length;
      const start = performance.now();
      const check = await contenders[index](round);
      if (round >= warmUp) samples[index].push(performance.now() - start);
      await check?.();
    }
  }
  return samples.map(summarise);
}

const figure = (value) => (value >= 100 ? value.toFixed(0) : value.toPrecision(3));
const spread = ({ median, p99 }, unit) =>
  `${figure(median)} ${unit}${p99 === undefined ? '' : ` (p99 ${figure(p99)})`}`;

/** `goal` is the most that the ratio may be. */
export function reportRatio(work, [ours, theirs], { against, goal, unit = 'ms' }) {
  const ratio = ours.median / theirs.median;
  const verdict = goal === undefined ? '' : `, goal ${figure(goal)}: ${ratio <= goal ? 'met' : 'MISSED'}`;
  console.log(
    `${work}: ${spread(ours, unit)} against ${against} ${spread(theirs, unit)}; ratio ${figure(ratio)}${verdict}`,
  );
}

export function reportAlone(work, result, { goal, unit = 'ms' } = {}) {
  const verdict = goal === undefined ? '' : `; goal ${goal} ${unit}: ${result.median < goal ? 'met' : 'MISSED'}`;
  console.log(`${work}: ${spread(result, unit)}${verdict}`);
}
