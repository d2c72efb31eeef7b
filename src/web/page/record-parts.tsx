import { useState } from 'preact/hooks';
import { listOf, type Text } from '../../base/text.ts';
import { visibleLine } from '../../base/visible.ts';
import * as say from '../../messages/page-records.ts';
import { OUTCOMES, outOfDate, runResult } from '../../messages/records.ts';
import { FIELDS } from '../../messages/tasks.ts';
import type { CallOutcome } from '../../records/calls.ts';
import type { Hosts } from '../../records/deeds.ts';
import type { Diff } from '../../records/masked-diff.ts';
import type { Report } from '../../store/tasks.ts';
import type { JobView } from '../api/tasks.ts';
import { post, query, reasonOf, useLoaded } from './client.ts';
import { useClock } from './hooks.ts';
import { Badge, Button, ChipsFact, Fact, List, Output, Time, type Tone } from './parts.tsx';
import { Previews } from './previews.tsx';
import { useStatus } from './status.tsx';
import { t } from './words.ts';

// What Activity, Tasks and Permissions share.

const LOOK_AGAIN = 2000;

export type Filter = Readonly<Record<string, string | undefined>>;

export const activityLink = (filter: Filter) => `#activity?${query(filter)}`;

/** A `version` that also moves on by itself: a server's death, a job's output and a saved policy make no news. */
export const useTicking = (version: unknown, isOn = true) => `${version} ${useClock(LOOK_AGAIN, isOn)}`;

const TONES: Partial<Record<CallOutcome, Tone>> = {
  ...{ done: 'good', running: 'accent', waiting: 'accent' },
  ...{ declined: 'warning', unchecked: 'warning', interrupted: 'warning' },
  ...{ denied: 'bad', failed: 'bad', error_exit: 'bad', check_failed: 'bad' },
};

export const Outcome = ({ outcome }: { outcome: CallOutcome }) => (
  <Badge tone={TONES[outcome]} label={say.capitalised(OUTCOMES[outcome])} />
);

export const Marks = ({ labels }: { labels: readonly Text[] }) =>
  labels.map((label) => <Badge key={label.en} label={say.capitalised(label)} />);

/** How a command or a check went. Only a success on the files as they are now is green. */
export function RunResult(props: { status: string; code?: number; outdated?: boolean; success?: Text }) {
  const { status, code, outdated, success } = props;
  const result = listOf([runResult(status, code), outdated && outOfDate]);
  if (outdated || status === 'outdated' || status === 'not_run') return <Badge label={result} />;
  if (status === 'done' && code === 0) return <Badge tone="good" label={success ?? result} />;
  return <Badge tone={code ? 'bad' : status === 'done' ? 'plain' : TONES[status as CallOutcome]} label={result} />;
}

export function Checks({ checks = [] }: { checks?: Report['acceptance'] }) {
  const show = ({ command, status, exit_code }: Report['acceptance'][number]) => (
    <>
      <code>{visibleLine(command)}</code> <RunResult status={status} code={exit_code} success={say.TASKS.passed} />
    </>
  );
  return (
    <Fact label={say.TASKS.checks}>{checks.length > 0 && <List class="runs checks" items={checks} show={show} />}</Fact>
  );
}

export function HostFacts({ hosts }: { hosts: Hosts }) {
  return (
    <>
      <ChipsFact label={FIELDS.reached} items={hosts.reached} />
      <ChipsFact label={FIELDS.refused} items={hosts.refused} />
      <ChipsFact label={FIELDS.unreached} items={hosts.failed} />
    </>
  );
}

/** Ends something, and tells what the server says of that. `about` is the id of the element that names it. */
export function EndButton({ path, about, label }: { path: string; about: string; label: Text }) {
  const { toast } = useStatus();
  function end({ detail: clicks }: MouseEvent) {
    // The second half of a double click would land on the row that has moved up.
    if (clicks < 2)
      post(path)
        .then(({ notice }) => toast(notice))
        .catch((error) => toast(reasonOf(error), { lasting: true }));
  }
  return <Button label={label} aria-describedby={about} onClick={end} />;
}

export function Job({ job: { id, command, ports, started, output } }: { job: JobView }) {
  return (
    <div class="job">
      <span id={`job-${id}`}>
        <code>{visibleLine(command)}</code>
        <small>
          {[id, ...ports.map((port) => `localhost:${port}`)].join(' · ')} · <Time at={started} />
        </small>
      </span>
      <EndButton path={`jobs/${id}/stop`} about={`job-${id}`} label={say.JOB.stop} />
      {output === '' ? <p class="muted">{t(say.JOB.silent)}</p> : <Output text={output} label={say.JOB.output} />}
    </div>
  );
}

/** Loads something with a diff, and gives that drawn. What is masked reaches the page only once the person asks for it. */
export function useDiff<Data extends Diff>(route: string, parameters: Filter, version?: unknown) {
  const [reveal, setReveal] = useState(false);
  const { data, problem } = useLoaded<Data>(`${route}?${query(parameters)}`, version);
  const revealed = useLoaded<Diff>(reveal ? `${route}?${query({ ...parameters, reveal: '1' })}` : undefined, data).data;
  const diff = data && data.previews.length > 0 && (
    <div class="diff-shown">
      {data.masked && (
        <Button label={reveal ? say.MASKING.hide : say.MASKING.reveal} onClick={() => setReveal(!reveal)} />
      )}
      <Previews previews={(revealed ?? data).previews} />
    </div>
  );
  return { data, problem, diff };
}
