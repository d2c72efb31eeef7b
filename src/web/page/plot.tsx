import type { RateCondition } from '../../stages/report.ts';

const [WIDTH, HEIGHT] = [420, 150];
const [LEFT, RIGHT, TOP, BOTTOM] = [48, 408, 10, 116];
const RUNS_ROW = 138;

const y = (rate: number) => BOTTOM - rate * (BOTTOM - TOP);

/** The pass rate as it stood after each run, against the goal. Below it is each run, and a ring for each still owed. */
export function RatePlot({ rate: { runs, needed }, label }: { rate: RateCondition; label: string }) {
  const step = (RIGHT - LEFT) / needed.runs;
  const x = (index: number) => LEFT + step * (index + 0.5);
  const size = Math.min(4, step / 3);
  let passed = 0;
  const points = runs.map((run, index) => {
    passed += Number(run.passed);
    return { cx: x(index), cy: y(passed / (index + 1)) };
  });
  const level = (rate: number, name?: string) => (
    <g key={rate}>
      <line class={name} x1={LEFT} x2={RIGHT} y1={y(rate)} y2={y(rate)} />
      {(name || Math.abs(rate - needed.pass_rate) > 0.11) && (
        <text x={LEFT - 8} y={y(rate) + 4} text-anchor="end">
          {Number((rate * 100).toFixed(1))}%
        </text>
      )}
    </g>
  );
  // A failure differs in shape too, for those who do not see its colour.
  const mark = (index: number) => {
    const run = runs[index];
    const cross = `M${x(index) - size} ${RUNS_ROW - size}l${2 * size} ${2 * size}m0 ${-2 * size}l${-2 * size} ${2 * size}`;
    if (run?.passed === false) return <path key={index} class="run bad" d={cross} />;
    return <circle key={index} class={run ? 'run good' : 'owed'} cx={x(index)} cy={RUNS_ROW} r={size} />;
  };
  return (
    <svg viewBox={`0 0 ${WIDTH} ${HEIGHT}`} role="img" aria-label={label}>
      {[0, 0.5, 1].map((rate) => level(rate))}
      {level(needed.pass_rate, 'goal')}
      <polyline points={points.map(({ cx, cy }) => `${cx},${cy}`).join(' ')} />
      {points.map((point) => (
        <circle key={point.cx} class="rate" r={size * 0.7} {...point} />
      ))}
      {Array.from({ length: needed.runs }, (_, index) => mark(index))}
    </svg>
  );
}
