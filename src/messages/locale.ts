import type { Language } from './text.ts';

export function localeLanguage(): Language {
  const { LC_ALL, LC_MESSAGES, LANG } = process.env;
  const locale =
    LC_ALL ||
    LC_MESSAGES ||
    LANG ||
    (process.platform === 'linux' ? 'en' : Intl.DateTimeFormat().resolvedOptions().locale);
  return /^ja(\b|_)/i.test(locale) ? 'ja' : 'en';
}
