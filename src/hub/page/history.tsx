import { type Text, verbatim } from '../../base/text.ts';
import { visibleLine } from '../../base/visible.ts';
import * as say from '../../messages/hub-page.ts';
import { query, useLoaded } from '../../web/page/client.ts';
import { Badge, Empty, Notice, Quoting, Time, type Tone } from '../../web/page/parts.tsx';
import { t } from '../../web/page/words.ts';
import type { History as Entries, HistoryEntry } from '../server/person-routes.ts';
import { originOf } from './live.ts';

/** What became of the request, whoever answered it. */
function resultOf({ ending, current }: HistoryEntry): [Tone, Text] | undefined {
  if (!ending) return ['warning', say.RESULTS.waiting];
  const { state, taken, running, status, code } = ending;
  if (state !== 'approved' && state !== 'declined') return ['bad', say.RESULTS[state]];
  if (running) return current ? ['accent', say.RESULTS.running] : ['warning', say.RESULTS.unheard];
  if (code === 'conflict' || code === 'stale' || code === 'server_gone') return ['bad', say.RESULTS[code]];
  if (status && status !== 'declined') return [status === 'done' ? 'good' : 'bad', say.RESULTS[status]];
  return taken ? ['good', say.RESULTS.taken] : undefined;
}

/** Whose answer counted, and what it was. Only the machine can say that one did. */
function creditOf({ person, choice, ending }: HistoryEntry): [Text, Text?] {
  if (person !== null && choice !== null) {
    if (!ending) return [verbatim(person), say.notCountedYet(say.CHOICES[choice])];
    if (ending.taken) return [verbatim(person), say.CHOICES[choice]];
  }
  if (ending?.state === 'approved') return [say.onTheMachine, say.CHOICES.yes];
  return ending?.state === 'declined' ? [say.onTheMachine, say.CHOICES.no] : [say.noAnswerCounted];
}

function HistoryItem({ entry }: { entry: HistoryEntry }) {
  const { person, choice, ending, summary, time, role, machine, heard, current } = entry;
  const [who, what] = creditOf(entry);
  const result = resultOf(entry);
  return (
    <li>
      <p class="meta">
        <strong>{t(who)}</strong>
        {what && <span>{t(what)}</span>}
        <Time at={time} />
      </p>
      <p>
        <Quoting message={summary} />
      </p>
      <p class="meta">
        {result && <Badge tone={result[0]} label={result[1]} />}
        <span>{visibleLine(`${originOf(entry)} · ${role}`)}</span>
      </p>
      {person && choice && ending?.taken === false && (
        <p class="meta">{t(say.didNotCount(person, say.CHOICES[choice]))}</p>
      )}
      {!ending && !current && <p class="meta">{t(say.outOfTouch(machine, heard))}</p>}
    </li>
  );
}

/** Who answered what, newest first. */
export function History({ before, version }: { before: string | undefined; version: number }) {
  const { data, problem } = useLoaded<Entries>(`v1/history?${query({ before })}`, version);
  if (data?.entries.length === 0) return <Empty title={say.HISTORY.empty} hint={say.HISTORY.emptyHint} />;
  return (
    <div class="page">
      <Notice message={problem} />
      {data && (
        <ol class="card log history">
          {data.entries.map((entry) => (
            <HistoryItem key={entry.serial} entry={entry} />
          ))}
        </ol>
      )}
      {data?.next && <a href={`#history?before=${data.next}`}>{t(say.HISTORY.older)}</a>}
    </div>
  );
}
