import { useEffect, useLayoutEffect, useState } from 'preact/hooks';
import { settledElsewhere } from '../../messages/asking.ts';
import * as say from '../../messages/page.ts';
import type { Waiting } from '../api/live.ts';
import { useShortcuts, useVisible, useWords } from './context.ts';
import { Empty, Quoting } from './parts.tsx';
import { RequestCard, TimeLeft } from './request.tsx';

const GAP_LASTS = 3000;

function Queue({
  requests,
  shown,
  onPick,
}: {
  requests: readonly Waiting[];
  shown: number | undefined;
  onPick: (serial: number) => void;
}) {
  const t = useWords();
  useEffect(() => {
    document.querySelector('.queue [aria-current]')?.scrollIntoView({ block: 'nearest', inline: 'nearest' });
  }, [shown]);
  return (
    <aside class="queue">
      <h2>{t(say.INBOX.waiting)}</h2>
      <ol>
        {requests.map(({ serial, summary, role, expires }) => (
          <li key={serial}>
            <button type="button" aria-current={serial === shown || undefined} onClick={() => onPick(serial)}>
              <strong>
                <Quoting message={summary} />
              </strong>
              <small>
                {role} · <TimeLeft until={expires} />
              </small>
            </button>
          </li>
        ))}
      </ol>
      <p class="keys">
        <span>
          <kbd>J</kbd> <kbd>K</kbd> {t(say.INBOX.move)}
        </span>
        <span>
          <kbd>Y</kbd> <kbd>A</kbd> <kbd>N</kbd> {t(say.INBOX.thenEnter)}
        </span>
      </p>
    </aside>
  );
}

/**
 * One request shows at a time, and only the person changes which. If it is settled elsewhere while they read it,
 * a gap takes its place: the next one never slips in under their hand.
 */
export function Inbox({ requests: open, connected }: { requests: readonly Waiting[]; connected: boolean }) {
  const t = useWords();
  const visible = useVisible();
  const [picked, setPicked] = useState<number>();
  // The stream may tell of our own answer before or after its reply does.
  const [answered, setAnswered] = useState<number>();
  const [answering, setAnswering] = useState<number>();
  const requests = open.filter(({ serial }) => serial !== answered);
  const first = requests[0]?.serial;
  const position = requests.findIndex(({ serial }) => serial === picked);
  const shown = requests[position];
  const isGap = picked !== undefined && !shown;

  useLayoutEffect(() => {
    if (picked === undefined || (isGap && (!visible || picked === answered))) setPicked(first);
  }, [picked, first, isGap, visible, answered]);

  useEffect(() => {
    if (!isGap || first !== undefined) return;
    const timer = setTimeout(() => setPicked(undefined), GAP_LASTS);
    return () => clearTimeout(timer);
  }, [isGap, first]);

  const step = (by: number) => () => setPicked((shown ? (requests[position + by] ?? shown) : requests[0])?.serial);
  useShortcuts({ j: step(1), k: step(-1) });

  if (picked === undefined) return <Empty title={say.INBOX.empty} hint={say.INBOX.emptyHint} />;
  return (
    <div class="inbox">
      <Queue requests={requests} shown={shown?.serial} onPick={setPicked} />
      {shown && (
        <RequestCard
          key={shown.serial}
          request={shown}
          connected={connected}
          onAnswer={(phase) => {
            setAnswering(phase === 'sent' ? shown.serial : undefined);
            if (phase === 'counted') setAnswered(shown.serial);
          }}
        />
      )}
      {!shown && answering !== picked && (
        <section class="card gap">
          <p>{t(settledElsewhere)}</p>
          {first !== undefined && (
            <button type="button" onClick={() => setPicked(first)}>
              {t(say.INBOX.next)} <kbd>J</kbd>
            </button>
          )}
        </section>
      )}
    </div>
  );
}
