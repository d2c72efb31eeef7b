import type { ComponentChildren } from 'preact';
import { useEffect } from 'preact/hooks';
import { compose, type Text } from '../../base/text.ts';
import * as say from '../../messages/page.ts';
import { DRAFTS, REVIEW } from '../../messages/page-review.ts';
import type { ListedDraft } from '../api/drafts.ts';
import type { Waiting } from '../api/live.ts';
import { titleOf } from './draft.tsx';
import { Quoting } from './parts.tsx';
import { askerOf, TimeLeft } from './request.tsx';
import { t } from './words.ts';

/** A request's serial, or a draft's id. */
export type Item = number | string;

/** An entry is cut at its end, which is where a path has its file's name. The card shows it whole. */
const withShortPaths = (message: Text) =>
  compose((language) => message[language].replace(/[^\s(（`、]{12,200}\/(?=[^\s/])/g, '…/'));

interface Props {
  readonly requests: readonly Waiting[];
  readonly drafts: readonly ListedDraft[];
  readonly shown: Item | undefined;
  readonly onPick: (item: Item) => void;
}

export function Queue({ requests, drafts, shown, onPick }: Props) {
  useEffect(() => {
    document.querySelector('.queue [aria-current]')?.scrollIntoView({ block: 'nearest', inline: 'nearest' });
  }, [shown]);
  function pick(item: Item) {
    onPick(item);
    // Any other card takes the focus as it appears.
    if (item === shown) document.querySelector<HTMLElement>('.request > .body')?.focus();
  }
  const entry = (item: Item, title: Text, details: ComponentChildren) => (
    <li key={item}>
      <button type="button" aria-current={item === shown || undefined} onClick={() => pick(item)}>
        <strong>
          <Quoting message={withShortPaths(title)} />
        </strong>
        <small>{details}</small>
      </button>
    </li>
  );
  return (
    <aside class="queue">
      <div class="entries">
        {requests.length > 0 && <h2>{t(say.INBOX.waiting)}</h2>}
        <ol>
          {requests.map((request) =>
            entry(
              request.serial,
              request.summary,
              <>
                {request.doubt && `${t(request.doubt.label)} · `}
                {askerOf(request)} · {request.draft ? t(REVIEW.badge) : <TimeLeft until={request.expires} />}
              </>,
            ),
          )}
        </ol>
        {drafts.length > 0 && <h2>{t(DRAFTS.title)}</h2>}
        <ol>
          {drafts.map((draft) => entry(draft.id, titleOf(draft), `${askerOf(draft)} · ${t(DRAFTS[draft.state])}`))}
        </ol>
      </div>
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
