import type { ComponentChildren } from 'preact';
import { useEffect, useLayoutEffect, useRef, useState } from 'preact/hooks';
import { ENDED } from '../../messages/answered.ts';
import * as say from '../../messages/page.ts';
import { DRAFTS, REVIEW } from '../../messages/page-review.ts';
import type { Overview } from '../api/live.ts';
import type { Answered } from './answer-bar.tsx';
import { DraftCard } from './draft.tsx';
import { useShortcuts, useTimeout, useVisible } from './hooks.ts';
import { useKept } from './kept.ts';
import type { Live } from './live.ts';
import { Button, Empty, Notice } from './parts.tsx';
import { type Item, Queue } from './queue.tsx';
import { RequestCard } from './request.tsx';
import { Settled } from './settled.tsx';
import { t } from './words.ts';

const GAP_LASTS = 3000;

interface Props extends Pick<Live, 'link' | 'version'> {
  readonly overview: Pick<Overview, 'requests' | 'drafts' | 'policyProblem'>;
  /** The request or the draft to show first. */
  readonly wanted?: Item;
}

const itemsIn = ({ requests, drafts = [] }: Props['overview']): Item[] => [
  ...requests.map(({ serial }) => serial),
  ...drafts.map(({ id }) => id),
];

/** It is quiet only if we would have heard otherwise. */
function NothingWaiting({ link, overview }: Props) {
  if (link !== 'up') return <Empty title={say.INBOX.outOfTouch} hint={say.SHELL[link === 'resting' ? link : 'lost']} />;
  if (overview.policyProblem) return <Empty title={say.INBOX.allDenied} hint={say.INBOX.allDeniedHint} />;
  return <Empty title={say.INBOX.empty} hint={say.INBOX.emptyHint} />;
}

/**
 * While a comment on a review is being typed, that review stays as it is shown. Were its box to go, the rest of the
 * comment would be lost, and taken for shortcuts.
 */
function useHeldWhileTyping(latest: Props['overview'], picked: Item | undefined) {
  const shown = useRef(latest);
  const [, redraw] = useState({});
  const stateIn = ({ requests, drafts }: Props['overview']) =>
    requests.find(({ serial }) => serial === picked)?.serial ?? drafts?.find(({ id }) => id === picked)?.version;
  const isTyping = document.activeElement?.matches('.reviewing :is(.line-comment textarea, .decline input)');
  const isHeld = isTyping === true && stateIn(shown.current) !== stateIn(latest);
  if (!isHeld) shown.current = latest;
  // The notice about it takes room.
  useLayoutEffect(() => {
    if (isHeld) document.activeElement?.scrollIntoView({ block: 'nearest' });
  }, [isHeld]);
  return { overview: shown.current, isHeld, onFocusOut: () => isHeld && redraw({}) };
}

/**
 * One request shows at a time, and only the person changes which. If it is settled elsewhere while they read it,
 * a gap takes its place: the next one never slips in under their hand.
 */
function Requests(props: Props) {
  const { link, version, wanted } = props;
  const [kept, keep] = useKept<Item | null>('picked', null, sessionStorage);
  const [picked, setPicked] = useState(wanted ?? itemsIn(props.overview).find((item) => item === kept));
  useEffect(() => keep(() => picked ?? null), [picked]);

  const { overview, isHeld, onFocusOut } = useHeldWhileTyping(props.overview, picked);
  const { drafts = [] } = overview;
  const visible = useVisible();
  // The stream may tell of our own answer before or after its reply does.
  const [own, setOwn] = useState<Answered & { draft?: string }>();
  const requests = overview.requests.filter(({ serial }) => !(serial === own?.serial && own.phase === 'counted'));
  const items = itemsIn({ requests, drafts });
  const first = requests[0]?.serial;

  const request = requests.find(({ serial }) => serial === picked);
  // With nothing to answer, a draft shows. It gives way to a request until the person turns to it.
  const draft = picked === undefined && !first ? drafts[0] : drafts.find(({ id }) => id === picked);
  const isGap = typeof picked === 'number' && !request;
  const answered = own?.serial === picked ? own : undefined;
  const phase = answered?.phase;
  const lastShown = useRef(request);
  lastShown.current = request ?? lastShown.current;
  // How a review ended is worth reading, so its gap stays.
  const reviewed = isGap ? (answered ?? lastShown.current)?.draft : undefined;
  const itemOf = (id: string) =>
    requests.find((each) => each.draft === id)?.serial ?? items.find((item) => item === id);

  useLayoutEffect(() => {
    const movesOn = isGap && (reviewed ? !visible && !answered : !visible || phase === 'counted');
    if (typeof picked === 'string') setPicked(itemOf(picked));
    else if (picked === undefined || movesOn) setPicked(first);
  });

  useTimeout(isGap && !reviewed && first === undefined, GAP_LASTS, () => setPicked(undefined));

  const shown = request?.serial ?? draft?.id;
  const step = (by: number) => () =>
    setPicked(shown === undefined ? first : (items[items.indexOf(shown) + by] ?? shown));
  useShortcuts({ j: step(1), k: step(-1) });

  if (picked === undefined && items.length === 0) return <NothingWaiting {...props} />;
  const [connected, isLocal] = [link === 'up' && !isHeld, overview.drafts !== undefined];
  const successor = reviewed && itemOf(reviewed);
  return (
    <>
      <Notice message={isHeld ? REVIEW.movedOn : undefined} />
      <div
        class={request?.draft || draft ? 'inbox reviewing' : 'inbox'}
        data-items={items.length}
        onFocusOut={onFocusOut}
      >
        <Queue {...{ requests, drafts, shown }} onPick={setPicked} />
        {request && (
          <RequestCard
            key={request.serial}
            {...{ request, connected, isLocal }}
            onAnswer={(next) => setOwn({ ...next, draft: request.draft })}
          />
        )}
        {draft && (
          <DraftCard
            key={draft.id}
            {...{ draft, version, connected }}
            onAnswer={(next) => {
              setOwn({ ...next, draft: draft.id });
              if (next.serial) setPicked(next.serial);
            }}
            onUse={() => setPicked(draft.id)}
          />
        )}
        {isGap && (phase !== 'sent' || reviewed) && (
          <Settled
            key={picked}
            serial={picked}
            {...{ version, isLocal }}
            isOwn={phase !== undefined && phase !== 'refused'}
          >
            {(first !== undefined || reviewed) && (
              <button type="button" onClick={() => setPicked(first)}>
                {t(first === undefined ? ENDED.dismiss : say.INBOX.next)} <kbd>J</kbd>
              </button>
            )}
            {successor && <Button label={DRAFTS.show} onClick={() => setPicked(successor)} />}
          </Settled>
        )}
      </div>
    </>
  );
}

/** `children` are further notices. */
export function Inbox({ children, ...props }: Props & { children?: ComponentChildren }) {
  return (
    <div class="inbox-view">
      <Notice message={props.overview.policyProblem} />
      {children}
      <Requests {...props} />
    </div>
  );
}
