import type { Language } from './text.ts';

/** Picks the language that the person's locale asks for. */
export function localeLanguage(): Language {
  const { LC_ALL, LC_MESSAGES, LANG } = process.env;
  const locale =
    LC_ALL ||
    LC_MESSAGES ||
    LANG ||
    (process.platform === 'linux' ? 'en' : Intl.DateTimeFormat().resolvedOptions().locale);
  return /^ja(\b|_)/i.test(locale) ? 'ja' : 'en';
}

/** Returns the language that a policy's text asks for, found without parsing it. */
export function languageNamedIn(source: string): Language | undefined {
  return /^language: *["']?(ja|en)\b/m.exec(source)?.[1] as Language | undefined;
}
