import type { Text } from '../../base/text.ts';
import { visibleLine } from '../../base/visible.ts';
import * as say from '../../messages/hub-page.ts';
import { query, useLoaded } from '../../web/page/client.ts';
import { useRoute, useWords } from '../../web/page/context.ts';
import { Badge, Empty, Notice, Quoting, Time, type Tone } from '../../web/page/parts.tsx';
import type { History as Entries, HistoryEntry } from '../server/person-routes.ts';
import { originOf } from './live.ts';

/** What came of an answer. Only a review says how its work went: any other action runs after its request has ended. */
function resultOf({ person, ending }: HistoryEntry): [Tone, Text] | undefined {
  if (!ending) return ['warning', say.RESULTS.waiting];
  if (ending.code === 'conflict') return ['bad', say.RESULTS.conflict];
  if (ending.taken && (ending.status === 'failed' || ending.status === 'denied')) return ['bad', say.RESULTS.notLanded];
  if (ending.taken) return ['good', say.RESULTS[ending.status === 'done' ? 'landed' : 'taken']];
  if (person === null) return undefined;
  return ['bad', say.RESULTS[ending.state === 'approved' || ending.state === 'declined' ? 'overtaken' : ending.state]];
}

function Entry({ entry }: { entry: HistoryEntry }) {
  const t = useWords();
  const { person, ending, summary, time, role } = entry;
  const choice = entry.choice ?? (ending?.state === 'approved' ? 'yes' : 'no');
  const result = resultOf(entry);
  return (
    <li>
      <p class="meta">
        <strong>{person === null ? t(say.onTheMachine) : visibleLine(person)}</strong>
        <span>{t(say.CHOICES[choice])}</span>
        <Time at={time} />
      </p>
      <p>
        <Quoting message={summary} />
      </p>
      <p class="meta">
        {result && <Badge tone={result[0]} label={result[1]} />}
        <span>{visibleLine(`${originOf(entry)} · ${role}`)}</span>
      </p>
    </li>
  );
}

/** Who answered what, newest first. */
export function History({ version }: { version: number }) {
  const t = useWords();
  const { before } = useRoute().parameters;
  const { data, problem } = useLoaded<Entries>(`v1/history?${query({ before })}`, version);
  if (data?.entries.length === 0) return <Empty title={say.HISTORY.empty} hint={say.HISTORY.emptyHint} />;
  return (
    <div class="page">
      <Notice message={problem} />
      {data && (
        <ol class="card log history">
          {data.entries.map((entry) => (
            <Entry key={entry.serial} entry={entry} />
          ))}
        </ol>
      )}
      {data?.next && <a href={`#history?before=${data.next}`}>{t(say.HISTORY.older)}</a>}
    </div>
  );
}
