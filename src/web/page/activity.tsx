import { useEffect, useRef, useState } from 'preact/hooks';
import { visibleLine } from '../../base/visible.ts';
import * as say from '../../messages/page-records.ts';
import { exitCode, marksOf, OUTCOMES, ownWork, subjectOf } from '../../messages/records.ts';
import type { CallRecord } from '../../records/calls.ts';
import { ENDINGS } from '../../store/log-queries.ts';
import type { ActivityPage } from '../api/activity.ts';
import type { FilterChoices } from '../api/permissions.ts';
import { Details } from './call-details.tsx';
import { query, useLoaded } from './client.ts';
import { useTimeout } from './hooks.ts';
import { Badge, Button, Empty, Notice, Time } from './parts.tsx';
import { activityLink, type Filter, Marks, Outcome, useTicking } from './record-parts.tsx';
import { t } from './words.ts';

// A command can be a whole script. Its details have all of it.
const LONGEST_SUBJECT = 300;
const TYPING_PAUSE = 250;

const STATUSES = [
  ['went_well', OUTCOMES.done],
  ['went_badly', say.ACTIVITY.wentBadly],
  ...ENDINGS.filter((status) => status !== 'done').map((status) => [status, OUTCOMES[status]] as const),
] as const;

function Row({ row, open, onToggle }: { row: CallRecord; open: boolean; onToggle: () => void }) {
  const subject = t(subjectOf(row));
  return (
    <li>
      <button type="button" class="row" aria-expanded={open} onClick={onToggle}>
        <Time at={row.time} />
        <span class="outcome">
          <Outcome outcome={row.outcome} />
        </span>
        <span class="tool">{row.tool}</span>
        <span class="subject">
          <code>{subject.length > LONGEST_SUBJECT ? `${subject.slice(0, LONGEST_SUBJECT)}…` : subject}</code>
          {!!row.exit_code && <Badge tone="bad" label={exitCode(row.exit_code)} />}
          <Marks labels={marksOf(row)} />
        </span>
        <span class="role">
          <span>{row.role}</span> {row.agent && <span>{row.agent}</span>}
        </span>
      </button>
      {open && <Details row={row} />}
    </li>
  );
}

/** While a row is open the list stands still, so that a busy agent cannot push away what is being read. */
function Log({ rows, openAtFirst }: { rows: readonly CallRecord[]; openAtFirst: boolean }) {
  const [held, setHeld] = useState(openAtFirst ? { rows, open: rows.map(({ seq }) => seq) } : undefined);
  const places = held?.rows ?? rows;
  // A call that ends meanwhile keeps its place, and shows how it ended.
  const latestOf = ({ seq, id, status }: CallRecord) =>
    rows.find((row) => row.seq === seq || (status === 'started' && row.id === id));
  const opened = held?.open ?? [];
  function toggle(seq: number) {
    const open = opened.includes(seq) ? opened.filter((other) => other !== seq) : [...opened, seq];
    setHeld(open.length > 0 ? { rows: places, open } : undefined);
  }
  return (
    <>
      <ol class="card log">
        {places.map((place) => (
          <Row
            key={place.seq}
            row={latestOf(place) ?? place}
            open={opened.includes(place.seq)}
            onToggle={() => toggle(place.seq)}
          />
        ))}
      </ol>
      {!places.some(({ id }) => id === rows[0]?.id) && (
        <Button label={say.ACTIVITY.newer} class="newer" onClick={() => setHeld(undefined)} />
      )}
    </>
  );
}

function FileFilter({ value, onChange }: { value: string; onChange: (value: string) => void }) {
  const [typed, setTyped] = useState<string>();
  useEffect(() => setTyped((old) => (old?.trim() === value ? old : undefined)), [value]);
  useTimeout(typed !== undefined, TYPING_PAUSE, () => onChange(typed?.trim() ?? ''), typed);
  return (
    <label class="wide">
      {t(say.ACTIVITY.file)}
      <input
        type="search"
        value={typed ?? value}
        placeholder={t(say.ACTIVITY.fileHint)}
        autocapitalize="off"
        spellcheck={false}
        onInput={({ currentTarget }) => setTyped(currentTarget.value)}
      />
    </label>
  );
}

function Filters({ filter, version }: { filter: Filter; version: number }) {
  const { data } = useLoaded<FilterChoices>('filters', version);
  const linkWith = (name: string, value: string) =>
    activityLink({ ...filter, before: undefined, id: undefined, [name]: value });
  const select = (name: 'task' | 'role' | 'tool' | 'status', known: readonly (readonly [string, string])[] = []) => {
    const value = filter[name] ?? '';
    const choices = value === '' || known.some(([choice]) => choice === value) ? known : [[value, value], ...known];
    return (
      <label class={name === 'task' ? 'wide' : undefined}>
        {t(say.ACTIVITY[name])}
        <select value={value} onChange={({ currentTarget }) => location.assign(linkWith(name, currentTarget.value))}>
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
  const plain = (names: readonly string[] = []) => names.map((name) => [name, name] as const);
  return (
    <div class="filters">
      <FileFilter value={filter.file ?? ''} onChange={(file) => location.replace(linkWith('file', file))} />
      {select(
        'task',
        data?.tasks.map(({ id, receiver, goal }) => [id, `${goal ?? t(ownWork(receiver))} (${id})`]),
      )}
      {select('role', plain(data?.roles))}
      {select('tool', plain(data?.tools))}
      {select(
        'status',
        STATUSES.map(([status, label]) => [status, t(say.capitalised(label))]),
      )}
      <label class="tick-box">
        <input
          type="checkbox"
          checked={filter.changed !== undefined}
          onChange={({ currentTarget }) => location.assign(linkWith('changed', currentTarget.checked ? '1' : ''))}
        />
        {t(say.ACTIVITY.changed)}
      </label>
    </div>
  );
}

export function Activity({ filter, version }: { filter: Filter; version: number }) {
  const path = `activity?${query(filter)}`;
  const [isUnderWay, setUnderWay] = useState(false);
  const { data, problem } = useLoaded<ActivityPage>(path, useTicking(version, isUnderWay));
  useEffect(
    () => setUnderWay(!!data?.rows.some(({ outcome }) => outcome === 'running' || outcome === 'waiting')),
    [data],
  );
  const list = useRef<HTMLElement>(null);
  // The link that was pressed goes away, and the next page is read from its top.
  const toTheTop = () => {
    list.current?.focus({ preventScroll: true });
    list.current?.closest('main')?.scrollTo(0, 0);
  };
  const pageLink = (change: Filter, label: keyof typeof say.ACTIVITY) => (
    <a href={activityLink({ ...filter, ...change })} onClick={toTheTop}>
      {t(say.ACTIVITY[label])}
    </a>
  );
  const last = data?.rows.at(-1);
  const hint = Object.keys(filter).length > 0 ? say.ACTIVITY.noMatchHint : say.ACTIVITY.emptyHint;
  return (
    <div class="page">
      <Filters filter={filter} version={version} />
      <Notice message={problem} />
      <section class="calls" ref={list} tabIndex={-1} aria-label={t(say.ACTIVITY.calls)}>
        {data && !last && <Empty title={say.ACTIVITY.empty} hint={hint} />}
        {data && last && <Log key={path} rows={data.rows} openAtFirst={filter.id !== undefined} />}
      </section>
      <p class="pager">
        {data && filter.id && pageLink({ id: undefined }, 'allCalls')}
        {data && filter.before && pageLink({ before: undefined }, 'newest')}
        {data?.hasOlder && pageLink({ before: String(last?.seq) }, 'older')}
      </p>
    </div>
  );
}
