import { visibleLine } from './visible.ts';

export const LANGUAGES = ['en', 'ja'] as const;
export type Language = (typeof LANGUAGES)[number];

/**
 * Holds a message in every language, so a missing translation is a type error. The language is picked only where it is
 * shown: one request can be read in two inboxes.
 */
export type Text = Readonly<Record<Language, string>>;

export function text(en: string, ja: string): Text {
  return { en, ja };
}

/** Wraps what has no translation: a path, a command, a program's output. */
export function verbatim(value: string): Text {
  return { en: value, ja: value };
}

/** Builds one message out of others. */
export function compose(build: (language: Language) => string): Text {
  return { en: build('en'), ja: build('ja') };
}

type Part = Text | undefined | false;

function join(parts: readonly Part[], separator: Text): Text {
  const present = parts.filter((part): part is Text => Boolean(part));
  return compose((language) => present.map((part) => part[language]).join(separator[language]));
}

export const sentences = (...parts: Part[]): Text => join(parts, text(' ', ''));
export const lines = (...parts: Part[]): Text => join(parts, verbatim('\n'));
export const listOf = (parts: readonly Part[]): Text => join(parts, text(', ', '、'));
export const bullet = (item: Text): Text => compose((language) => `- ${item[language]}`);

export function plural(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}

/** Lists the first few of `items`, and says how many are left out. */
export function someOf(items: readonly string[], most = 5): Text {
  const shown = items.slice(0, most);
  const rest = items.length - shown.length;
  return text(
    shown.join(', ') + (rest > 0 ? ` and ${rest} more` : ''),
    shown.join('、') + (rest > 0 ? ` ほか ${rest} 件` : ''),
  );
}

const LONGEST_PATH = 200;
const shortened = (path: string) => visibleLine(path.slice(0, LONGEST_PATH)) + (path.length > LONGEST_PATH ? '…' : '');

/** Lists the first few of `paths`, escaped. */
export const named = (paths: readonly string[], most?: number) => someOf(paths.map(shortened), most);

/** Makes a message that names one path or several. */
export function about(en: (names: string) => string, ja: (names: string) => string, most?: number) {
  return (paths: string | readonly string[]): Text => {
    const names = named([paths].flat(), most);
    return text(en(names.en), ja(names.ja));
  };
}
