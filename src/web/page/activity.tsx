import { useState } from 'preact/hooks';
import { subjectLine } from '../../base/subject.ts';
import type { Text } from '../../base/text.ts';
import { visibleBlock, visibleLine } from '../../base/visible.ts';
import { LABELS } from '../../messages/asking.ts';
import { ownWords } from '../../messages/page.ts';
import * as say from '../../messages/page-records.ts';
import type { LogRow } from '../../store/log.ts';
import type { ActivityPage, ActivityRow, CallDetails } from '../api/activity.ts';
import type { FilterChoices } from '../api/permissions.ts';
import { query, useLoaded } from './client.ts';
import { useLanguage, useWords } from './context.ts';
import { Badge, Empty, Fact, Notice, Time, type Tone } from './parts.tsx';
import { Previews } from './previews.tsx';
import { UndoButton } from './undo.tsx';

type Filter = Readonly<Record<string, string | undefined>>;
type Ending = keyof typeof say.OUTCOMES;

const TONES: Partial<Record<Ending, Tone>> = { done: 'good', declined: 'warning', denied: 'bad', failed: 'bad' };

export const activityLink = (filter: Filter) => `#activity?${query(filter)}`;

function stepLabel({ status, answer, channel }: LogRow): Text {
  if (status === 'answered') return say.answeredStep(String(answer), String(channel));
  return status === 'asked' || status === 'started' ? say.STEPS[status] : say.OUTCOMES[status];
}

function Details({ row }: { row: ActivityRow }) {
  const t = useWords();
  const { data, problem } = useLoaded<CallDetails>(`calls/${encodeURIComponent(row.id)}`);
  const { id, task, subject, purpose, comment, code } = row;
  const reason = (useLanguage() === 'ja' && row.reason_ja) || row.reason;
  const rule = data?.steps.find((step) => step.rule)?.rule;
  if (!data) return <Notice message={problem} />;
  return (
    <div class="details">
      <dl class="facts">
        {subject && (
          <Fact label={say.ACTIVITY.subject}>
            <code>{subjectLine(row)}</code>
          </Fact>
        )}
        {purpose && (
          <Fact label={LABELS.purpose}>
            <q>{visibleLine(purpose)}</q> <small>{t(ownWords)}</small>
          </Fact>
        )}
        {typeof comment === 'string' && (
          <Fact label={say.ACTIVITY.comment}>
            <q>{visibleLine(comment)}</q>
          </Fact>
        )}
        {(reason || code) && (
          <Fact label={say.ACTIVITY.reason}>
            <span class="lines">{visibleBlock(reason ?? code ?? '')}</span>
          </Fact>
        )}
        {rule && (
          <Fact label={LABELS.rule}>
            <code>{visibleLine(rule)}</code>
          </Fact>
        )}
        <Fact label={say.ACTIVITY.steps}>
          <ol class="steps">
            {data.steps.map((step) => (
              <li key={step.seq}>
                <Time at={step.time} /> {t(stepLabel(step))}
              </li>
            ))}
          </ol>
        </Fact>
        <Fact label={say.ACTIVITY.call}>
          <code>{id}</code>
        </Fact>
        {task && (
          <Fact label={say.ACTIVITY.task}>
            <a href={activityLink({ task })}>
              <code>{task}</code>
            </a>
          </Fact>
        )}
      </dl>
      {data.previews.length > 0 && <Previews previews={data.previews} />}
      {row.changes === 'applied' && (
        <div class="actions">
          <UndoButton target={{ id }} label={say.UNDO.call} />
        </div>
      )}
    </div>
  );
}

function Row({ row, open, onToggle }: { row: ActivityRow; open: boolean; onToggle: () => void }) {
  const status = row.status as Ending;
  return (
    <li>
      <button type="button" class="row" aria-expanded={open} onClick={onToggle}>
        <Time at={row.time} />
        <span class="outcome">
          <Badge tone={TONES[status]} label={say.OUTCOMES[status]} />
        </span>
        <span class="tool">{row.tool}</span>
        <span class="subject">
          <code>{subjectLine(row)}</code>
          {row.changes === 'undone' && <Badge label={say.ACTIVITY.undone} />}
          {!!row.exit_code && <Badge tone="bad" label={say.exitCode(row.exit_code)} />}
        </span>
        <span class="role">{row.role}</span>
      </button>
      {open && <Details row={row} />}
    </li>
  );
}

/** While a row is open the list stands still, so that a busy agent cannot push away what is being read. */
function Log({ rows }: { rows: readonly ActivityRow[] }) {
  const t = useWords();
  const [held, setHeld] = useState<{ rows: readonly ActivityRow[]; open: readonly number[] }>();
  const shown = held?.rows.map((row) => rows.find(({ seq }) => seq === row.seq) ?? row) ?? rows;
  const opened = held?.open ?? [];
  function toggle(seq: number) {
    const open = opened.includes(seq) ? opened.filter((other) => other !== seq) : [...opened, seq];
    setHeld(open.length > 0 ? { rows: shown, open } : undefined);
  }
  return (
    <>
      <ol class="card log">
        {shown.map((row) => (
          <Row key={row.seq} row={row} open={opened.includes(row.seq)} onToggle={() => toggle(row.seq)} />
        ))}
      </ol>
      {shown[0]?.seq !== rows[0]?.seq && (
        <button type="button" class="newer" onClick={() => setHeld(undefined)}>
          {t(say.ACTIVITY.newer)}
        </button>
      )}
    </>
  );
}

function Filters({ filter, version }: { filter: Filter; version: number }) {
  const t = useWords();
  const { data } = useLoaded<FilterChoices>('filters', version);
  const select = (name: 'task' | 'role' | 'status', known: readonly (readonly [string, string])[] = []) => {
    const value = filter[name] ?? '';
    const choices = value === '' || known.some(([choice]) => choice === value) ? known : [[value, value], ...known];
    return (
      <label>
        {t(say.ACTIVITY[name])}
        <select
          value={value}
          onChange={({ currentTarget }) =>
            location.assign(activityLink({ ...filter, before: undefined, [name]: currentTarget.value }))
          }
        >
          <option value="">{t(say.ACTIVITY.all)}</option>
          {choices.map(([choice, label]) => (
            <option key={choice} value={choice}>
              {visibleLine(label ?? '')}
            </option>
          ))}
        </select>
      </label>
    );
  };
  return (
    <div class="filters">
      {select(
        'task',
        data?.tasks.map(({ id, receiver, goal }) => [id, `${goal ?? t(say.ownWork(receiver))} (${id})`]),
      )}
      {select(
        'role',
        data?.roles.map((role) => [role, role]),
      )}
      {select(
        'status',
        Object.entries(say.OUTCOMES).map(([status, label]) => [status, t(label)]),
      )}
    </div>
  );
}

export function Activity({ filter, version }: { filter: Filter; version: number }) {
  const t = useWords();
  const path = `activity?${query(filter)}`;
  const { data, problem } = useLoaded<ActivityPage>(path, version);
  const last = data?.rows.at(-1);
  const hint = Object.keys(filter).length > 0 ? say.ACTIVITY.noMatchHint : say.ACTIVITY.emptyHint;
  return (
    <div class="page">
      <Filters filter={filter} version={version} />
      <Notice message={problem} />
      {data && !last && <Empty title={say.ACTIVITY.empty} hint={hint} />}
      {data && last && <Log key={path} rows={data.rows} />}
      <p class="pager">
        {data && filter.before && <a href={activityLink({ ...filter, before: undefined })}>{t(say.ACTIVITY.newest)}</a>}
        {data?.hasOlder && <a href={activityLink({ ...filter, before: String(last?.seq) })}>{t(say.ACTIVITY.older)}</a>}
      </p>
    </div>
  );
}
