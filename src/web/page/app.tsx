import * as say from '../../messages/page.ts';
import type { Snapshot } from '../api/live.ts';
import { Activity } from './activity.tsx';
import { useRoute } from './context.ts';
import { Frame } from './frame.tsx';
import { Inbox } from './inbox.tsx';
import { type Live, useLive } from './live.ts';
import { Empty, Notice } from './parts.tsx';
import { Permissions } from './permissions.tsx';
import { Tasks } from './tasks.tsx';

function View({ live: { link, snapshot, version }, view }: { live: Live; view: string }) {
  const { parameters } = useRoute();
  if (link === 'locked') return <Empty title={say.SHELL.locked} hint={say.wrongKey} />;
  if (!snapshot) return null;
  if (snapshot.problem)
    return (
      <div class="page">
        <Notice message={snapshot.problem} />
      </div>
    );
  if (view === 'activity') return <Activity filter={parameters} version={version} />;
  if (view === 'tasks') return <Tasks version={version} />;
  if (view === 'permissions') return <Permissions version={version} />;
  return <Inbox {...{ snapshot, link, version }} wanted={parameters.draft} />;
}

export function App() {
  const live = useLive((snapshot: Snapshot) => snapshot);
  const route = useRoute();
  const view = Object.hasOwn(say.VIEWS, route.view) ? route.view : 'inbox';
  return (
    <Frame live={live} views={say.VIEWS} view={view}>
      <View live={live} view={view} />
    </Frame>
  );
}
