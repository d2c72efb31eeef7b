import type { Language, Text } from '../../base/text.ts';
import { visibleLine } from '../../base/visible.ts';

export const browserLanguage = (): Language => (navigator.language.startsWith('ja') ? 'ja' : 'en');

let current = browserLanguage();

/** The page's language. A change draws the whole page again, so only a `useMemo` with words in it must depend on this. */
export const language = () => current;

/** Only `Frame` calls this, before anything in it is drawn. */
export function setLanguage(next: Language): void {
  current = next;
  document.documentElement.lang = next;
}

/** Messages may quote the agent, so whatever could disguise them is spelled out. */
export const t = (message: Text) => visibleLine(message[current]);
