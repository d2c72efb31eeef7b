import { useState } from 'preact/hooks';
import { outOfTouch, unconfirmed } from '../../messages/hub-page.ts';
import type { Overview, Waiting } from '../../web/api/live.ts';
import { type Live, useLive } from '../../web/page/live.ts';
import { browserLanguage } from '../../web/page/words.ts';
import type { Listed } from '../server/headings.ts';
import type { PageEvent } from '../server/page-feed.ts';

// Nobody reads a queue of thousands, and a phone could not draw it.
const NEWEST_SHOWN = 100;

export interface HubOverview extends Overview {
  /** All that are open. `requests` holds only those that are shown. */
  readonly open: ReadonlyMap<number, Listed>;
}

export const originOf = ({ machine, project }: Listed) => `${machine} · ${project}`;

export const waitingOf = (listed: Listed): Waiting => ({
  ...listed,
  // The machine comes first, as only that name is the hub's own word.
  origin: originOf(listed),
  maskedSummary: listed.summary,
  doubt: listed.current ? undefined : { label: unconfirmed, reason: outOfTouch(listed.machine, listed.heard) },
});

/** Turns the hub's changes into overviews. A request that has been shown stays until it closes. */
function overviews(): (event: PageEvent) => HubOverview {
  const open = new Map<number, Listed>();
  let shown = new Set<number>();
  let name = '';
  return (event) => {
    if ('person' in event) {
      name = event.person;
      open.clear();
    } else for (const serial of event.closed) open.delete(serial);
    for (const listed of 'person' in event ? event.requests : event.opened) open.set(listed.serial, listed);

    const newest = [...open.keys()].slice(-NEWEST_SHOWN);
    shown = new Set([...shown, ...newest].filter((serial) => open.has(serial)).sort((a, b) => a - b));
    const requests = [...shown].flatMap((serial) => open.get(serial) ?? []).map(waitingOf);
    return { project: { name, root: name, language: browserLanguage() }, requests, open, news: 0 };
  };
}

export const useHubLive = (): Live<HubOverview> => useLive(useState(overviews)[0]);
