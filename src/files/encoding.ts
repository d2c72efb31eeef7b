import { isAscii, isUtf8 } from 'node:buffer';
import { createRequire } from 'node:module';
import { doesNotFit, notInEncoding, notText } from '../messages/files.ts';

// Both are large, and few projects need them, so they stay out of the bundles and load on first use.
const load = createRequire(import.meta.url);
const iconv = (): typeof import('iconv-lite') => load('iconv-lite');
const chardet = (): typeof import('jschardet') => load('jschardet');

/** What a guess can give: the detector's name for each, and ours. */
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
  /** Without the byte order mark. */
  readonly text: string;
  readonly encoding: string;
  readonly mark: Buffer;
  readonly guessed: boolean;
}

// biome-ignore lint/suspicious/noControlCharactersInRegex: these are what text never holds
const BINARY_CONTROLS = /[\x00-\x08\x0e-\x19]/;
const NO_MARK = Buffer.alloc(0);
const MARKS: readonly [string, Buffer][] = [
  ['UTF-8', Buffer.from([0xef, 0xbb, 0xbf])],
  ['UTF-16LE', Buffer.from([0xff, 0xfe])],
  ['UTF-16BE', Buffer.from([0xfe, 0xff])],
];
const ESCAPE = 0x1b;
const SAMPLE_BYTES = 4096;

/** Runs of kana, punctuation and everyday kanji, as bytes. After a Latin letter, Shift_JIS is more likely ’s. */
const EVERYDAY_JAPANESE: readonly [string, RegExp][] = [
  ['EUC-JP', /(?:[\x8e\xa1-\xa5\xad\xb0-\xcf][\xa1-\xfe])+/g],
  ['Shift_JIS', /(?<![a-z])(?:[\x81-\x83\x87-\x98][\x40-\xfc]|[\xa6-\xdf]{2,})+/g],
];
const SURE_ENOUGH = 0.3;

const plainName = (encoding: string) => encoding.toLowerCase().replace(/[^a-z0-9]/g, '');

/** One spelling of a name that an agent gave. Nothing, if it is unknown, or its bytes depend on what came before. */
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

/** The first lines that are not ASCII: only they tell encodings apart, and in source code they can come late. */
function sampleOf(bytes: Buffer): Buffer {
  if (bytes.includes(0)) return bytes.subarray(0, SAMPLE_BYTES);
  const lines: Buffer[] = [];
  for (let start = 0, size = 0; start < bytes.length && size < SAMPLE_BYTES; ) {
    const line = bytes.subarray(start, bytes.indexOf('\n', start) + 1 || bytes.length);
    start += line.length;
    if (isAscii(line)) continue;
    lines.push(line);
    size += line.length;
  }
  // The detector would take the colour codes in a log for a sign of binary data.
  return Buffer.from(Buffer.concat(lines).filter((byte) => byte !== ESCAPE));
}

/** The Japanese encodings in which nine tenths of the sample, ASCII apart, is everyday text. */
function readsAsJapanese(sample: Buffer): string[] {
  const highBytes = (bytes: string) => bytes.replace(/\p{ASCII}+/gu, '').length;
  const all = sample.toString('latin1');
  return EVERYDAY_JAPANESE.flatMap(([name, run]) =>
    highBytes(all.replace(run, '')) < highBytes(all) / 10 ? name : [],
  );
}

/** The likeliest first. */
function guessesFor(bytes: Buffer): string[] {
  const sample = sampleOf(bytes);
  const results = chardet().detectAll(sample, { detectEncodings: [...GUESSES.keys()], minimumThreshold: 0 });
  const guesses = results.flatMap(({ encoding }) => GUESSES.get(encoding ?? '') ?? []);
  if (guesses.length === 0 && sample.includes(0)) return [];
  // The detector takes kanji without kana for Korean or Chinese, and a policy's paths must keep their meaning.
  const japanese = (results[0]?.confidence ?? 0) < SURE_ENOUGH ? readsAsJapanese(sample) : [];
  return [...japanese, ...guesses, 'ISO-8859-1'];
}

/** Nothing, if the bytes are not text, or not in the encoding `given`. */
export function decodeText(bytes: Buffer, given?: string): Decoded | undefined {
  const [marked, mark = NO_MARK] =
    MARKS.find(([name, mark]) => (given ?? name) === name && mark.equals(bytes.subarray(0, mark.length))) ?? [];
  const known = given ?? marked ?? (isUtf8(bytes) && !bytes.includes(0) ? 'UTF-8' : undefined);
  for (const encoding of known ? [known] : guessesFor(bytes)) {
    const text = decodeAs(encoding, bytes.subarray(mark.length));
    if (text === undefined) continue;
    const looksBinary = known ? text.includes('\0') : BINARY_CONTROLS.test(text);
    return looksBinary ? undefined : { text, encoding, mark, guessed: !known };
  }
  return undefined;
}

/** Like `decodeText`, but says why not. */
export function textOf(path: string, bytes: Buffer, given?: string): Decoded {
  const decoded = decodeText(bytes, given);
  if (!decoded) throw given ? notInEncoding(path, given) : notText(path);
  return decoded;
}

/** Nothing, if the encoding cannot hold the text. */
export function encodeText(text: string, encoding: string): Buffer | undefined {
  const bytes = encoding === 'UTF-8' ? Buffer.from(text) : iconv().encode(text, encoding);
  return decodeAs(encoding, bytes) === text ? bytes : undefined;
}

/** Like `encodeText`, but names the character that does not fit. */
export function bytesFor(path: string, text: string, encoding: string): Buffer {
  const bytes = encodeText(text, encoding);
  if (!bytes) throw doesNotFit(path, encoding, [...new Set(text)].find((each) => !encodeText(each, encoding)) ?? '');
  return bytes;
}

/** How many bytes text from a file takes up there. */
export const byteLength = (text: string, encoding: string) =>
  encoding === 'UTF-8' ? Buffer.byteLength(text) : iconv().encode(text, encoding).length;
