import { STAGE } from '../../messages/permissions.ts';
import * as say from '../../messages/stages.ts';
import type { Condition } from '../../stages/report.ts';
import type { StageView } from '../api/permissions.ts';
import { useLoaded } from './client.ts';
import { Badge, Meter, Notice, Panel, Prose, Time } from './parts.tsx';
import { RatePlot } from './plot.tsx';
import { t } from './words.ts';

function Evidence({ condition, isGoal, ciAsOf }: { condition: Condition; isGoal: boolean; ciAsOf: number }) {
  const isDays = condition.kind === 'days';
  const label = t(
    isDays
      ? say.daysSoFar(condition.days, condition.needed)
      : say.rateSoFar(condition.runs.length, condition.passed, condition.needed),
  );
  return (
    <figure class={isDays ? 'days' : 'plot'}>
      <figcaption class="measured">
        <strong>{t(say.CONDITION_NAMES[condition.kind])}</strong>
        {isDays && <Meter value={condition.days} most={condition.needed} label={label} tone="good" />}
        {label}
        {isGoal && <Badge tone={condition.met ? 'good' : 'plain'} label={condition.met ? STAGE.met : STAGE.notYet} />}
      </figcaption>
      {!isDays && <RatePlot rate={condition} label={label} />}
      {!isDays && (
        <p>
          <small>
            <Prose message={condition.command ? say.whichTestsCount(condition.command) : say.whichCiCounts} />
          </small>
        </p>
      )}
      {condition.kind === 'ci' && (
        <p class="as-of">
          <small>
            {t(STAGE.asOf)} <Time at={ciAsOf} />
          </small>
        </p>
      )}
      {!isDays && condition.unavailable && <Notice message={say.forgeUnavailable(condition.unavailable)} />}
    </figure>
  );
}

function Report({ report: { stage, stages, days, next, keeping, advice, ciAsOf } }: { report: StageView }) {
  const current = stage ?? '';
  const evidence = (conditions: readonly Condition[], isGoal: boolean) => (
    <div class="plots">
      {conditions.map((condition) => (
        <Evidence key={condition.kind} condition={condition} isGoal={isGoal} ciAsOf={ciAsOf} />
      ))}
    </div>
  );
  return (
    <>
      <ol class="ladder">
        {stages.map((name) => (
          <li key={name} aria-current={name === stage ? 'step' : undefined}>
            <span>{name}</span>
          </li>
        ))}
      </ol>
      <p class="muted">{t(say.whereWeAre(current, days))}</p>
      {advice === 'promote' && next && <Notice message={say.readyToPromote(next.name)} />}
      {advice === 'demote' && <Notice message={say.adviseDemote(stages[stages.indexOf(current) - 1] ?? current)} />}
      {!next && <p>{t(say.atLastStage(current))}</p>}
      {next && <h3>{t(next.conditions.length > 0 ? say.toReach(next.name) : say.noConditions(next.name))}</h3>}
      {next && evidence(next.conditions, true)}
      {keeping.length > 0 && <h3>{t(say.sinceWeCame)}</h3>}
      {keeping.length > 0 && evidence(keeping, false)}
    </>
  );
}

export function Stage({ version }: { version: unknown }) {
  const { data, problem } = useLoaded<StageView>('stage', version);
  return (
    <Panel title={STAGE.title}>
      <Notice message={problem} />
      {data && <Report report={data} />}
    </Panel>
  );
}
