import { parse } from 'dotenv';

/** Holds one `KEY=value` of a `.env` file. */
export interface Assignment {
  readonly key: string;
  /** Holds the value as dotenv reads it. A `${OTHER}` in it is not expanded. */
  readonly value: string;
  /** Holds `KEY=` or `export KEY=`. */
  readonly head: string;
  /** Holds the value with its quotes, and without a comment. */
  readonly written: string;
  readonly line: number;
}

// dotenv passes over what it cannot read, and pairs an open quote with one on a later line. So this finds where
// each statement ends, and dotenv reads one at a time.
const QUOTED = ["'", '"', '`'].map((quote) => String.raw`${quote}(?:[^\\${quote}]|\\[^])*\\?${quote}`).join('|');
const SPACE = String.raw`[^\S\n]*`;
const NAME = String.raw`(export[ \t]+)?([\w.-]+)(?:${SPACE}=|:(?=[ \t]))`;
const STATEMENT = new RegExp(
  String.raw`${SPACE}(?:${NAME}(?:${SPACE}(${QUOTED})${SPACE}|(?!${SPACE}['"\x60])([^#\n]*)))?(?:#[^\n]*)?(?:\n|$)`,
  'y',
);

/** Tests for the last line of a wrapped base64 value, which reads as a key with no value. */
const isWrappedEnd = ({ key, value }: Assignment) =>
  /^=*$/.test(value) && /^((?=.*[a-z])(?=.*[A-Z\d])[^_]+|[^_]{16,})$/.test(key);

/** Parses a file's assignments, or gives the number of the first line that is not one. A key's last one counts. */
export function parseEnv(source: string): Assignment[] | number {
  const text = source.replace(/\r\n?/g, '\n');
  const assignments = new Map<string, Assignment>();
  for (let [at, line] = [0, 1]; at < text.length; ) {
    STATEMENT.lastIndex = at;
    const [statement, exported, key, quoted, plain = ''] = STATEMENT.exec(text) ?? [];
    if (!statement) return line;
    const written = quoted ?? plain.trim();
    const value = parse(`KEY=${written}`).KEY ?? '';
    if (key) assignments.set(key, { key, value, head: `${exported ? 'export ' : ''}${key}=`, written, line });
    at += statement.length;
    line += statement.split('\n').length - 1;
  }
  return [...assignments.values()].filter((assignment) => !isWrappedEnd(assignment));
}

const NAMES_A_VARIABLE = /(?<![?&;A-Z_])[A-Z]*(_[A-Z\d_]+|KEY|TOKEN|SECRET|PASSWORD)=+[^=]/;

/**
 * Tests whether a stray quote or a lost line break may have joined another assignment to this value. Without quotes,
 * any `=` may be one, unless it is padding or belongs to a URL's query.
 */
export const hasSwallowed = ({ value, written }: Assignment) =>
  /^["'`]/.test(written)
    ? /\n\s*(export )?[\w.-]+( *=+\s*(?!-----END)[^=\s]|: )/.test(value) || NAMES_A_VARIABLE.test(value)
    : /=[^=]|:\s/.test(value.replace(/[?&][\w.-]+=/g, ''));

export const REFERENCE = /\$\{(\w+)\}|\$(\w+)/g;

/** Returns the value with those of the file's other keys filled in. */
export function expanded({ key, value, written }: Assignment, all: readonly Assignment[]): string {
  if (written.startsWith("'")) return value;
  const others = all.filter((other) => other.key !== key);
  return value.replace(REFERENCE, (reference, braced, bare) => {
    const other = others.find((each) => each.key === (braced ?? bare));
    return other ? expanded(other, others) : reference;
  });
}
