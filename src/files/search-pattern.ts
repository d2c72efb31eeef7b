import { encodeText, LEGACY_ENCODINGS } from './encoding.ts';

// This file puts a query in ripgrep's terms.

export interface Query {
  readonly query: string;
  readonly regex?: boolean;
}

const LINE_BREAK = String.raw`(?:\r?\n)`;
/** Matches an escape, a character class or a line break. */
const TOKEN = /\\.|\[\^?\]?(?:\\.|\[:\^?\w+:\]|[^\]\\])*\]|\r?\n/gs;
/** Matches byte sequences that UTF-8 never has. */
const NOT_UTF8 = [
  String.raw`(?:^|[\x00-\x7f])[\x80-\xc1\xf5-\xff]`,
  String.raw`(?:[\xc2-\xf4]|[\xe0-\xf4][\x80-\xbf])(?:[^\x80-\xbf]|$)`,
  String.raw`(?:[\xc2-\xdf]|[\xe0-\xef][\x80-\xbf])[\x80-\xbf]{2}`,
];

const escaped = (literal: string) => literal.replace(/[\\.+*?()|[\]{}^$]/g, '\\$&');

/** Gives ripgrep the query. A line break in it matches LF and CRLF alike, and so does `$`. */
export function patternFlags({ query, regex }: Query): string[] {
  // Text that came from macOS may hold が as two characters.
  const sources = regex ? [query] : [...new Set([query, query.normalize('NFC'), query.normalize('NFD')])].map(escaped);
  let spansLines = false;
  const patterns = sources.map((source) =>
    source.replace(TOKEN, (token) => {
      const isBreak = ['\\n', '\n', '\r\n'].includes(token);
      spansLines ||= isBreak || token === '\\r';
      return isBreak ? LINE_BREAK : token;
    }),
  );
  return ['--crlf', ...(spansLines ? ['--multiline'] : []), ...patterns.map((pattern) => `--regexp=${pattern}`)];
}

/**
 * Makes the flags that find files in encodings where ripgrep, which reads UTF-8 and marked UTF-16, might miss a match.
 * ASCII is the same in all of them, so plain ASCII text needs none.
 */
export function legacyFlags({ query, regex }: Query, given?: string): string[] {
  if (regex) return NOT_UTF8.map((bytes) => `--regexp=(?-u:${bytes})`);
  const [word] = /\P{ASCII}+/u.exec(query) ?? [];
  const forms = word
    ? (given ? [given] : LEGACY_ENCODINGS).flatMap((encoding) => encodeText(word, encoding) ?? [])
    : [];
  return forms.map((bytes) => `--regexp=(?-u:${bytes.toString('hex').replace(/../g, '\\x$&')})`);
}
