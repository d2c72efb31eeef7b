import { useEffect, useRef, useState } from 'preact/hooks';
import { LANGUAGES, type Language, type Text } from '../../base/text.ts';
import * as say from '../../messages/page.ts';
import { Activity } from './activity.tsx';
import { useAttention } from './attention.ts';
import { LanguageContext, ToastContext, usePreference, useRoute, useWords } from './context.ts';
import { Header, VIEWS } from './header.tsx';
import { Inbox } from './inbox.tsx';
import { type Live, useLive } from './live.ts';
import { Empty, Notice } from './parts.tsx';
import { Permissions } from './permissions.tsx';
import { Tasks } from './tasks.tsx';

const TOAST_LASTS = 4000;

function View({ live: { link, snapshot, version }, view }: { live: Live; view: (typeof VIEWS)[number] }) {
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
  return <Inbox requests={snapshot.requests} connected={link === 'up'} />;
}

function Shell({ live, onLanguage }: { live: Live; onLanguage: (language: Language) => void }) {
  const t = useWords();
  const route = useRoute();
  const view = VIEWS.find((name) => name === route.view) ?? 'inbox';
  const [toast, setToast] = useState<{ message: Text }>();
  const snapshot = live.link === 'locked' ? undefined : live.snapshot;
  const main = useRef<HTMLElement>(null);
  useAttention(snapshot);
  // So that the arrow keys scroll a view that was reached by its shortcut. A request takes the focus itself.
  useEffect(() => {
    if (view !== 'inbox' && document.activeElement === document.body) main.current?.focus();
  }, [view]);
  useEffect(() => {
    const timer = setTimeout(() => setToast(undefined), TOAST_LASTS);
    return () => clearTimeout(timer);
  }, [toast]);

  return (
    <ToastContext.Provider value={(message) => setToast({ message })}>
      <Header view={view} snapshot={snapshot} onLanguage={onLanguage} />
      <main key={view} ref={main} tabIndex={-1}>
        <View live={live} view={view} />
      </main>
      {/* These float, so that nothing moves under the pointer when they come and go. */}
      <div class="toasts" role="status">
        {(live.link === 'lost' || live.link === 'resting') && <p class="toast warning">{t(say.SHELL[live.link])}</p>}
        {toast && <p class="toast">{t(toast.message)}</p>}
      </div>
    </ToastContext.Provider>
  );
}

export function App() {
  const live = useLive();
  const [chosen, choose] = usePreference('language', LANGUAGES);
  const language = chosen ?? live.snapshot?.project.language ?? (navigator.language.startsWith('ja') ? 'ja' : 'en');
  useEffect(() => {
    document.documentElement.lang = language;
  }, [language]);
  return (
    <LanguageContext.Provider value={language}>
      <Shell live={live} onLanguage={choose} />
    </LanguageContext.Provider>
  );
}
