import { useLayoutEffect, useState } from 'preact/hooks';
import type { Language, Text } from '../../base/text.ts';
import * as say from '../../messages/page.ts';
import type { Overview } from '../api/live.ts';
import { notificationPermission } from './attention.ts';
import { usePreference, useShortcuts } from './hooks.ts';
import { language, t } from './words.ts';

const THEMES = ['auto', 'dark', 'light'] as const;

const ICONS = {
  bell: 'M6 10a6 6 0 0 1 12 0v4l2 3H4l2-3zM10 20.5h4',
  auto: 'M12 4a8 8 0 1 0 0 16 8 8 0 0 0 0-16v16M12 8h4M12 12h5M12 16h4',
  dark: 'M19.5 14.5A8 8 0 1 1 9.5 4.5a7.5 7.5 0 0 0 10 10z',
  light:
    'M12 8a4 4 0 1 0 0 8 4 4 0 0 0 0-8M12 3v1.5M12 19.5V21M3 12h1.5M19.5 12H21M5.5 5.5l1 1M17.5 17.5l1 1M5.5 18.5l1-1M17.5 6.5l1-1',
};

function IconButton({ icon, label, onClick }: { icon: keyof typeof ICONS; label: string; onClick: () => void }) {
  return (
    <button type="button" class="quiet" title={label} aria-label={label} onClick={onClick}>
      <svg class="icon" viewBox="0 0 24 24" aria-hidden="true">
        <path d={ICONS[icon]} />
      </svg>
    </button>
  );
}

function Settings({ onLanguage }: Pick<HeaderProps, 'onLanguage'>) {
  const other = language() === 'ja' ? 'en' : 'ja';
  const [theme = 'auto', setTheme] = usePreference('theme', THEMES);
  const [permission, setPermission] = useState(notificationPermission);
  useLayoutEffect(() => {
    document.documentElement.dataset.theme = theme;
  }, [theme]);
  return (
    <div class="settings">
      {permission === 'default' && (
        <IconButton
          icon="bell"
          label={t(say.SHELL.notify)}
          onClick={() => Notification.requestPermission().then(setPermission)}
        />
      )}
      <IconButton
        icon={theme}
        label={t(say.THEMES[theme])}
        onClick={() => setTheme(THEMES[THEMES.indexOf(theme) + 1] ?? 'auto')}
      />
      <button type="button" class="quiet" lang={other} onClick={() => onLanguage(other)}>
        {say.SHELL.language[other]}
      </button>
    </div>
  );
}

export interface HeaderProps {
  /** Each view's label, by its name in the address. */
  readonly views: Readonly<Record<string, Text>>;
  readonly view: string;
  readonly overview: Overview | undefined;
  readonly onLanguage: (language: Language) => void;
}

export function Header({ views, view, overview, onLanguage }: HeaderProps) {
  const waiting = overview?.requests.length ?? 0;
  useShortcuts(
    Object.fromEntries(Object.keys(views).map((name, index) => [index + 1, () => location.assign(`#${name}`)])),
  );
  return (
    <header class="top">
      <h1 title={overview?.project.root}>
        <img src="/duck.svg" alt="" />
        Duckgate
        <span>{overview?.project.name}</span>
      </h1>
      <nav>
        {Object.entries(views).map(([name, label], index) => (
          <a
            key={name}
            href={`#${name}`}
            aria-current={name === view ? 'page' : undefined}
            aria-keyshortcuts={`${index + 1}`}
          >
            {t(label)}
            {name === 'inbox' && waiting > 0 && <span class="count">{waiting}</span>}
          </a>
        ))}
      </nav>
      <Settings onLanguage={onLanguage} />
    </header>
  );
}
