import stringWidth from 'string-width';
import type { Language, Text } from '../base/text.ts';
import { visibleLine } from '../base/visible.ts';
import { typedEarlier } from '../messages/asking.ts';
import { LEFTOVER, type QUIT, readLine } from './keyboard.ts';
import { columns, fill, padEnd, paint, print, wrap } from './style.ts';

const SPELLINGS = new Map([
  ['yes', 'y'],
  ['はい', 'y'],
  ['no', 'n'],
  ['いいえ', 'n'],
  ['details', 'd'],
  // What a Japanese keyboard makes of these letters.
  ['ん', 'n'],
  ['あ', 'a'],
]);

/** A typed line: its first word as a key, and the words after it. */
export interface Typed {
  readonly key: string;
  readonly words: string;
}

/** Prints Duckgate's own words, wrapped. */
export function printText(message: Text, language: Language): void {
  print(fill(message[language], columns()).join('\n'));
}

/** One row for each key that has a meaning. */
export function renderKeyList(keys: Readonly<Record<string, Text | undefined>>, language: Language): string {
  const width = Math.max(...Object.keys(keys).map((key) => stringWidth(key)));
  return Object.entries(keys)
    .flatMap(([key, meaning]) =>
      meaning
        ? wrap(visibleLine(meaning[language]), columns() - width - 4, { words: true }).map(
            (row, index) => `  ${padEnd(index === 0 ? paint('bold', key) : '', width)}  ${row}`,
          )
        : [],
    )
    .join('\n');
}

/** Nothing, if `signal` fires first. With `fresh`, nothing that was typed before the prompt counts. */
export async function readKey(
  prompt: string,
  language: Language,
  options: { signal?: AbortSignal; fresh?: boolean },
): Promise<Typed | typeof QUIT | undefined> {
  const line = await readLine(prompt, options);
  if (line === LEFTOVER) {
    printText(typedEarlier, language);
    return readKey(prompt, language, { ...options, fresh: false });
  }
  if (typeof line !== 'string') return line;
  const [, first = '', words = ''] = /^([^\s,、:：，]*)[\s,、:：，]*([\s\S]*)$/.exec(line.trim()) ?? [];
  const key = first.normalize('NFKC').toLowerCase();
  return { key: SPELLINGS.get(key) ?? key, words };
}
