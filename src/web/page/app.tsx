import * as say from '../../messages/page.ts';
import type { Overview } from '../api/live.ts';
import { Activity } from './activity.tsx';
import { Frame } from './frame.tsx';
import { Inbox } from './inbox.tsx';
import { type Live, useLive } from './live.ts';
import { Empty, Notice } from './parts.tsx';
import { Permissions } from './permissions.tsx';
import { Tasks } from './tasks.tsx';

function viewOf({ link, overview, version }: Live, view: string, parameters: Record<string, string>) {
  if (link === 'locked') return <Empty title={say.SHELL.locked} hint={say.wrongKey} />;
  if (!overview) return null;
  if (overview.problem)
    return (
      <div class="page">
        <Notice message={overview.problem} />
      </div>
    );
  if (view === 'activity') return <Activity filter={parameters} version={version} />;
  if (view === 'tasks') return <Tasks version={version} />;
  if (view === 'permissions') return <Permissions version={version} />;
  return <Inbox {...{ overview, link, version }} wanted={parameters.draft} />;
}

export function App() {
  const live = useLive((overview: Overview) => overview);
  return (
    <Frame live={live} views={say.VIEWS}>
      {(view, parameters) => viewOf(live, view, parameters)}
    </Frame>
  );
}
