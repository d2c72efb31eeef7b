import { isUtf8 } from 'node:buffer';
import { createRequire } from 'node:module';
import { doesNotFit, notInEncoding, notText } from '../messages/files.ts';

// Both packages are large and seldom needed, so they stay out of the bundles and load on first use.
const load = createRequire(import.meta.url);
const iconv = (): typeof import('iconv-lite') => load('iconv-lite');
const detector = (): typeof import('jschardet').chardet => load('jschardet').chardet;

/** Lists what a guess can give: the detector's name for each, and ours. */
const GUESSES = new Map([
  ['CP932', 'Shift_JIS'],
  ['EUC-JP', 'EUC-JP'],
  ['GB18030', 'GB18030'],
  ['CP949', 'EUC-KR'],
  ['Big5', 'Big5'],
  ['Windows-1252', 'windows-1252'],
  ['Windows-1251', 'windows-1251'],
  ['utf-16-le', 'UTF-16LE'],
  ['utf-16-be', 'UTF-16BE'],
]);
export const LEGACY_ENCODINGS = [...GUESSES.values()].filter((name) => !name.startsWith('UTF'));

export interface Decoded {
  /** Holds the text without the byte order mark. */
  readonly text: string;
  readonly encoding: string;
  readonly mark: Buffer;
  readonly guessed: boolean;
}

const NO_MARK = Buffer.alloc(0);
const MARKS: readonly [string, Buffer][] = [
  ['UTF-8', Buffer.from([0xef, 0xbb, 0xbf])],
  ['UTF-16LE', Buffer.from([0xff, 0xfe])],
  ['UTF-16BE', Buffer.from([0xfe, 0xff])],
];

const plainName = (encoding: string) => encoding.toLowerCase().replace(/[^a-z0-9]/g, '');

/** Returns one spelling of an encoding's name, unless it is unknown, or its bytes depend on what came before. */
export function encodingNamed(name: string): string | undefined {
  const known = ['UTF-8', ...GUESSES.values()].find((each) => plainName(each) === plainName(name));
  if (known || !/^[\w-]+$/.test(name) || /utf|ucs|unicode|cesu|hex|base64/.test(plainName(name))) return known;
  return iconv().encodingExists(name) ? name : undefined;
}

function decodeAs(encoding: string, bytes: Buffer): string | undefined {
  if (encoding === 'UTF-8') return isUtf8(bytes) ? bytes.toString() : undefined;
  const text = iconv().decode(bytes, encoding, { stripBOM: false });
  const isDamaged = encoding.startsWith('UTF-16')
    ? bytes.length % 2 === 1 || /\p{Cs}/u.test(text)
    : text.includes('\uFFFD');
  return isDamaged ? undefined : text;
}

const guessFor = (bytes: Buffer) =>
  GUESSES.get(detector().detect(bytes, { includeEncodings: GUESSES.keys() }).encoding ?? '');

/** Decodes bytes, unless they are not text, or not in the encoding `given`. */
export function decodeText(bytes: Buffer, given?: string): Decoded | undefined {
  const [marked, mark = NO_MARK] =
    MARKS.find(([name, mark]) => (given ?? name) === name && mark.equals(bytes.subarray(0, mark.length))) ?? [];
  const known = given ?? marked ?? (isUtf8(bytes) && !bytes.includes(0) ? 'UTF-8' : undefined);
  const encoding = known ?? guessFor(bytes);
  if (!encoding) return undefined;
  const text = decodeAs(encoding, bytes.subarray(mark.length));
  return text === undefined || text.includes('\0') ? undefined : { text, encoding, mark, guessed: !known };
}

/** Decodes bytes, or throws a `Problem` that says why it cannot. */
export function textOf(path: string, bytes: Buffer, given?: string): Decoded {
  const decoded = decodeText(bytes, given);
  if (!decoded) throw given ? notInEncoding(path, given) : notText(path);
  return decoded;
}

/** Encodes text, unless the encoding cannot hold it. */
export function encodeText(text: string, encoding: string): Buffer | undefined {
  const bytes = encoding === 'UTF-8' ? Buffer.from(text) : iconv().encode(text, encoding);
  return decodeAs(encoding, bytes) === text ? bytes : undefined;
}

/** Encodes text, or throws a `Problem` that names the character that does not fit. */
export function bytesFor(path: string, text: string, encoding: string): Buffer {
  const bytes = encodeText(text, encoding);
  if (!bytes) throw doesNotFit(path, encoding, [...new Set(text)].find((each) => !encodeText(each, encoding)) ?? '');
  return bytes;
}

/** Counts the bytes that text from a file takes up there. */
export const byteLength = (text: string, encoding: string) =>
  encoding === 'UTF-8' ? Buffer.byteLength(text) : iconv().encode(text, encoding).length;
