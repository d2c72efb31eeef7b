import type { ComponentChildren } from 'preact';
import { useEffect, useRef } from 'preact/hooks';
import { LANGUAGES, type Language } from '../../base/text.ts';
import { useAttention } from './attention.ts';
import { LanguageContext, usePreference } from './context.ts';
import { Header, type HeaderProps } from './header.tsx';
import type { Live } from './live.ts';
import { WithStatus } from './status.tsx';

interface Props extends Pick<HeaderProps, 'views' | 'view'> {
  readonly live: Live;
  readonly children: ComponentChildren;
}

function Shell({ live, children, ...header }: Props & { onLanguage: (language: Language) => void }) {
  const { view } = header;
  const overview = live.link === 'locked' ? undefined : live.overview;
  const main = useRef<HTMLElement>(null);
  useAttention(overview);
  // So that the arrow keys scroll a view that was reached by its shortcut. A request takes the focus itself.
  useEffect(() => {
    if (view !== 'inbox' && document.activeElement === document.body) main.current?.focus();
  }, [view]);
  return (
    <WithStatus live={live}>
      <Header {...header} overview={overview} />
      <main key={view} ref={main} tabIndex={-1}>
        {children}
      </main>
    </WithStatus>
  );
}

/** All that is around a view: the language, the header and the status line. */
export function Frame(props: Props) {
  const [chosen, choose] = usePreference('language', LANGUAGES);
  const language =
    chosen ?? props.live.overview?.project.language ?? (navigator.language.startsWith('ja') ? 'ja' : 'en');
  useEffect(() => {
    document.documentElement.lang = language;
  }, [language]);
  return (
    <LanguageContext.Provider value={language}>
      <Shell {...props} onLanguage={choose} />
    </LanguageContext.Provider>
  );
}
