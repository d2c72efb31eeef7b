import type { ComponentChildren } from 'preact';
import { useEffect, useRef } from 'preact/hooks';
import { LANGUAGES } from '../../base/text.ts';
import { useAttention } from './attention.ts';
import { Header, type HeaderProps } from './header.tsx';
import { usePreference, useRoute } from './hooks.ts';
import type { Live } from './live.ts';
import { WithStatus } from './status.tsx';
import { browserLanguage, setLanguage } from './words.ts';

interface Props extends Pick<HeaderProps, 'views'> {
  readonly live: Live;
  /** Draws the view that the address names. */
  readonly children: (view: string, parameters: Record<string, string>) => ComponentChildren;
}

/** All that is around a view: the language, the header and the status line. */
export function Frame({ live, views, children }: Props) {
  const [chosen, choose] = usePreference('language', LANGUAGES);
  setLanguage(chosen ?? live.overview?.project.language ?? browserLanguage());
  const route = useRoute();
  const view = Object.hasOwn(views, route.view) ? route.view : 'inbox';
  const overview = live.link === 'locked' ? undefined : live.overview;
  const main = useRef<HTMLElement>(null);
  useAttention(overview);
  // So that the arrow keys scroll a view that was reached by its shortcut. A request takes the focus itself.
  useEffect(() => {
    if (view !== 'inbox' && document.activeElement === document.body) main.current?.focus();
  }, [view]);
  return (
    <WithStatus live={live}>
      <Header {...{ views, view, overview }} onLanguage={choose} />
      <main key={view} ref={main} tabIndex={-1}>
        {children(view, route.parameters)}
      </main>
    </WithStatus>
  );
}
