import { useState } from 'preact/hooks';
import type { Text } from '../../base/text.ts';
import * as say from '../../messages/hub-page.ts';
import { Frame } from '../../web/page/frame.tsx';
import { Inbox } from '../../web/page/inbox.tsx';
import type { Live } from '../../web/page/live.ts';
import { Notice } from '../../web/page/parts.tsx';
import { History } from './history.tsx';
import { type HubOverview, useHubLive, waitingOf } from './live.ts';
import { Account, SignIn } from './sign-in.tsx';

interface InboxProps extends Pick<Live, 'link' | 'version'> {
  readonly overview: HubOverview;
  /** The `ID.SERIAL` in a notification's link. */
  readonly linked: string | undefined;
}

function HubInbox({ overview, linked, ...live }: InboxProps) {
  const { open, requests: shown } = overview;
  const find = () => [...open.values()].find(({ request }) => request === linked);
  const [wasOpen] = useState(() => find() !== undefined);
  const wanted = find();
  const isLeftOut = wanted && !shown.some(({ serial }) => serial === wanted.serial);
  const requests = isLeftOut ? [waitingOf(wanted), ...shown] : shown;
  const older = open.size - requests.length;
  return (
    <Inbox {...live} overview={{ requests }} wanted={wanted?.serial}>
      <Notice message={linked && !wasOpen ? say.linkedIsGone : undefined} />
      <Notice message={older > 0 ? say.olderWait(older) : undefined} />
    </Inbox>
  );
}

export function App({ signInProblem }: { signInProblem: Text | undefined }) {
  const live = useHubLive();
  const { link, refusal, overview, version } = live;

  function viewOf(view: string, { request: linked, before }: Record<string, string>) {
    if (link === 'locked') return <SignIn problem={signInProblem} refusal={refusal} />;
    if (!overview) return null;
    if (view === 'history') return <History {...{ before, version }} />;
    if (view === 'account') return <Account person={overview.project.name} />;
    return <HubInbox key={linked} {...{ overview, link, version, linked }} />;
  }

  return (
    <Frame live={live} views={link === 'locked' ? {} : say.VIEWS}>
      {viewOf}
    </Frame>
  );
}
