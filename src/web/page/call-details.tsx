import { someOf, type Text } from '../../base/text.ts';
import { visibleBlock, visibleLine } from '../../base/visible.ts';
import { LABELS } from '../../messages/asking.ts';
import { ownWords } from '../../messages/page.ts';
import * as say from '../../messages/page-records.ts';
import { changedNames, fateMarks, OUTCOMES, subjectOf } from '../../messages/records.ts';
import { UNDO } from '../../messages/undo.ts';
import type { CallRecord } from '../../records/calls.ts';
import type { LogRow } from '../../store/log.ts';
import type { CallDetails } from '../api/activity.ts';
import { ChipsFact, Fact, Notice, Output, Path, Time } from './parts.tsx';
import { activityLink, Checks, HostFacts, Job, Marks, useDiff, useTicking } from './record-parts.tsx';
import { UndoButton } from './undo.tsx';
import { language, t } from './words.ts';

const MOST_NAMED = 200;

function stepLabel({ status, answer, channel, person, by }: LogRow, { outcome }: CallRecord, isLast: boolean): Text {
  if (status === 'asked') return say.askedStep;
  if (status === 'answered') return say.answeredStep(String(answer), String(channel), person);
  if (status === 'started') return say.STARTED_BY[String(by)] ?? say.startedStep;
  return say.capitalised(OUTCOMES[isLast ? outcome : status]);
}

function reasonOf({ reason, reason_ja, code, outcome }: CallRecord): Text | undefined {
  if (reason) return { en: reason, ja: reason_ja ?? reason };
  return outcome === 'interrupted' ? say.ACTIVITY.interrupted : say.REASONS[code ?? ''];
}

export function Details({ row }: { row: CallRecord }) {
  const { id, task, role, agent, subject, comments, fates, earlier, output } = row;
  const isUnderWay = row.outcome === 'running' || row.outcome === 'waiting' || row.job_id !== undefined;
  const version = useTicking(row.seq, isUnderWay);
  const { data, problem, diff } = useDiff<CallDetails>(`calls/${encodeURIComponent(id)}`, {}, version);
  if (!data) return <Notice message={problem} />;
  const purpose = data.steps.find((step) => step.purpose)?.purpose;
  const rule = data.steps.find((step) => step.rule)?.rule;
  const reason = reasonOf(row);
  return (
    <div class="details">
      <dl class="facts">
        <Fact label={say.ACTIVITY.subject}>{subject && <code>{t(subjectOf(row))}</code>}</Fact>
        {purpose && (
          <Fact label={LABELS.purpose}>
            <q>{visibleLine(purpose)}</q> <small>{t(ownWords)}</small>
          </Fact>
        )}
        <Fact label={say.ACTIVITY.comment}>
          {comments.map((comment) => (
            <p key={comment}>
              <q>{visibleLine(comment)}</q>
            </p>
          ))}
        </Fact>
        {reason && (
          <Fact label={say.ACTIVITY.reason}>
            <span class="lines">{visibleBlock(reason[language()])}</span>{' '}
            {typeof earlier === 'string' && <a href={activityLink({ id: earlier })}>{t(say.ACTIVITY.earlier)}</a>}
          </Fact>
        )}
        <Checks checks={row.acceptance} />
        <Fact label={say.ACTIVITY.output}>
          {typeof output === 'string' && output.trim() !== '' && <Output text={output} label={say.ACTIVITY.output} />}
        </Fact>
        {row.changed && !diff && (
          <Fact label={say.ACTIVITY.files}>
            {fates.length === 0 && <code>{t(someOf(changedNames(row), MOST_NAMED))}</code>}
            <ul class="changed">
              {fates.slice(0, MOST_NAMED).map(([path, ofFile]) => (
                <li key={path}>
                  <Path path={path} whole /> <Marks labels={fateMarks(ofFile)} />
                </li>
              ))}
              {fates.length > MOST_NAMED && <li class="muted">+{fates.length - MOST_NAMED}</li>}
            </ul>
          </Fact>
        )}
        <ChipsFact label={say.ACTIVITY.dropped} items={row.dropped_paths} />
        <ChipsFact label={say.ACTIVITY.left} items={row.left_paths} />
        <ChipsFact label={say.ACTIVITY.built} items={row.output_kept as string[] | undefined} />
        <HostFacts hosts={data.hosts} />
        <Fact label={LABELS.rule}>{rule && <code>{visibleLine(rule)}</code>}</Fact>
        <Fact label={say.ACTIVITY.steps}>
          <ol class="steps">
            {data.steps.map((step) => (
              <li key={step.seq}>
                <Time at={step.time} /> {t(stepLabel(step, row, step.seq === row.seq))}
              </li>
            ))}
          </ol>
        </Fact>
        <Fact label={say.ACTIVITY.call}>
          <code>{[id, role, agent].filter(Boolean).join(' · ')}</code>
        </Fact>
        {task && (
          <Fact label={say.ACTIVITY.task}>
            <a href={activityLink({ task })}>
              <code>{task}</code>
            </a>
          </Fact>
        )}
      </dl>
      {data.job && <Job job={data.job} />}
      {diff}
      {(row.changes === 'applied' || (row.tool === 'draft_discard' && !row.undone)) && (
        <div class="actions">
          <UndoButton target={{ id }} label={UNDO.call} />
        </div>
      )}
    </div>
  );
}
