import { isUtf8 } from 'node:buffer';
import { doesNotFit } from '../messages/files.ts';

export type Encoding = 'UTF-8' | 'UTF-16LE' | 'UTF-16BE' | 'Shift_JIS' | 'EUC-JP' | 'Latin-1';

export interface Decoded {
  /** Without the byte order mark. */
  readonly text: string;
  readonly encoding: Encoding;
  readonly mark: Buffer;
}

// biome-ignore lint/suspicious/noControlCharactersInRegex: these are what text never holds
const BINARY_CONTROLS = /[\x00-\x08\x0e-\x19]/;
const NO_MARK = Buffer.alloc(0);
const MARKS: readonly [Encoding, Buffer][] = [
  ['UTF-8', Buffer.from([0xef, 0xbb, 0xbf])],
  ['UTF-16LE', Buffer.from([0xff, 0xfe])],
  ['UTF-16BE', Buffer.from([0xfe, 0xff])],
];

function decodeAs(encoding: Encoding, bytes: Buffer): string | undefined {
  if (encoding === 'UTF-8') return isUtf8(bytes) ? bytes.toString() : undefined;
  if (encoding === 'Latin-1') return bytes.toString('latin1');
  try {
    return new TextDecoder(encoding, { fatal: true, ignoreBOM: true }).decode(bytes);
  } catch {
    return undefined;
  }
}

function candidates(bytes: Buffer): Encoding[] {
  // EUC-JP goes first: its bytes are often valid Shift_JIS too, and hardly ever the other way round.
  if (!bytes.includes(0)) return ['UTF-8', 'EUC-JP', 'Shift_JIS', 'Latin-1'];
  // Without a mark, UTF-16 shows in the zero bytes of its ASCII characters, all on one side.
  const sample = bytes.subarray(0, 4096);
  const zeros = (side: number) => sample.filter((byte, index) => byte === 0 && index % 2 === side).length;
  const [even, odd] = [zeros(0), zeros(1)];
  if (Math.max(even, odd) < sample.length / 8 || Math.min(even, odd) > Math.max(even, odd) / 10) return [];
  return [odd > even ? 'UTF-16LE' : 'UTF-16BE'];
}

/** Nothing, if the bytes are not text. */
export function decodeText(bytes: Buffer): Decoded | undefined {
  const marked = MARKS.find(([, mark]) => mark.equals(bytes.subarray(0, mark.length)));
  const mark = marked?.[1] ?? NO_MARK;
  for (const encoding of marked ? [marked[0]] : candidates(bytes)) {
    const text = decodeAs(encoding, bytes.subarray(mark.length));
    if (text === undefined) continue;
    const guessed = !marked && encoding !== 'UTF-8';
    const looksBinary = guessed ? BINARY_CONTROLS.test(text) : text.includes('\0');
    if (!looksBinary) return { text, encoding, mark };
  }
  return undefined;
}

export interface Encoder {
  /** Refuses text that the encoding cannot hold. */
  encode(text: string): Buffer;
  /** How many bytes text from the file itself takes up. */
  measure(text: string): number;
}

async function rawEncoder(encoding: Encoding): Promise<(text: string) => Buffer> {
  if (encoding === 'UTF-8') return (text) => Buffer.from(text);
  const { default: iconv } = await import('iconv-lite');
  return (text) => iconv.encode(text, encoding === 'Latin-1' ? 'latin1' : encoding);
}

export async function encoderFor(encoding: Encoding, path: string): Promise<Encoder> {
  const raw = await rawEncoder(encoding);
  const survives = (text: string, bytes = raw(text)) => decodeAs(encoding, bytes) === text;
  return {
    measure: (text) => (encoding === 'UTF-8' ? Buffer.byteLength(text) : raw(text).length),
    encode(text) {
      const bytes = raw(text);
      if (survives(text, bytes)) return bytes;
      throw doesNotFit(path, encoding, [...new Set(text)].find((character) => !survives(character)) ?? '');
    },
  };
}
