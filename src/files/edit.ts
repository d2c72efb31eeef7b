import { LIMITS } from '../base/limits.ts';
import { doesNotFit, manyMatches, noMatch, notText } from '../messages/files.ts';
import { fileTooLarge, tooManyMatches } from '../messages/limits.ts';
import { decodeText, encoderFor } from './encoding.ts';

const withLf = (text: string) => text.replaceAll('\r\n', '\n');

/** Tells, for rising indexes, whether the line there ends in CRLF. The last line goes by the one before it. */
function crlfTeller(text: string): (index: number) => boolean {
  const last = text.lastIndexOf('\n');
  let end = -1;
  return (index) => {
    if (end < index) end = index > last ? last : text.indexOf('\n', index);
    return text[end - 1] === '\r';
  };
}

/** Where `wanted` stands in `text`, whatever the line endings of either. */
function findRanges(text: string, wanted: string, overlapping: boolean): [number, number][] {
  const [haystack, needle] = [withLf(text), withLf(wanted)];
  const starts: number[] = [];
  // One overlap is enough to make an edit ambiguous; counting them all could take very long.
  const stride = () => (overlapping && starts.length === 1 ? 1 : needle.length);
  for (let at = haystack.indexOf(needle); at >= 0; at = haystack.indexOf(needle, at + stride())) {
    if (starts.push(at) > LIMITS.replacements) throw tooManyMatches();
  }

  let dropped = 0;
  let nextCrlf = text.indexOf('\r\n');
  const inText = (index: number) => {
    while (nextCrlf >= 0 && nextCrlf < index + dropped) {
      dropped++;
      nextCrlf = text.indexOf('\r\n', nextCrlf + 2);
    }
    return index + dropped;
  };
  return starts.map((start) => [inText(start), inText(start + needle.length)]);
}

export interface Replacement {
  readonly old_text: string;
  readonly new_text: string;
  readonly replace_all?: boolean;
}

/** The file after an edit. Bytes outside the replaced text are copied, never encoded again. */
export async function replaceIn(path: string, bytes: Buffer, edit: Replacement): Promise<Buffer> {
  const decoded = decodeText(bytes);
  if (!decoded) throw notText(path);
  const { text, mark, encoding } = decoded;
  const ranges = findRanges(text, edit.old_text, !edit.replace_all);
  if (ranges.length === 0) throw noMatch(path);
  if (ranges.length > 1 && !edit.replace_all) throw manyMatches(path, ranges.length);

  const { encode, measure } = await encoderFor(encoding, path);
  const halfCharacter = /\p{Cs}/u.exec(edit.old_text)?.[0];
  if (halfCharacter || mark.length + measure(text) !== bytes.length)
    throw doesNotFit(path, encoding, halfCharacter ?? '?');
  const plain = withLf(edit.new_text);
  const [lf, crlf] = [encode(plain), encode(plain.replaceAll('\n', '\r\n'))];
  if (lf.length * ranges.length > LIMITS.fileBytes) throw fileTooLarge(path);

  const usesCrlf = crlfTeller(text);
  const parts = [mark];
  let [index, offset] = [0, mark.length];
  for (const [start, end] of ranges) {
    const kept = measure(text.slice(index, start));
    parts.push(bytes.subarray(offset, offset + kept), plain.includes('\n') && usesCrlf(start) ? crlf : lf);
    offset += kept + measure(text.slice(start, end));
    index = end;
  }
  return Buffer.concat([...parts, bytes.subarray(offset)]);
}

/** New content for a file, in the encoding and with the line endings that it has. */
export async function contentFor(path: string, existing: Buffer | undefined, content: string): Promise<Buffer> {
  const old = existing && decodeText(existing);
  const { encode } = await encoderFor(old?.encoding ?? 'UTF-8', path);
  if (!old) return encode(content);
  const allCrlf = old.text.includes('\r\n') && !/(?<!\r)\n/.test(old.text);
  // The same text with other endings can only be meant as a change of endings.
  const keepCrlf = allCrlf && !content.includes('\r') && content !== withLf(old.text);
  const body = keepCrlf ? content.replaceAll('\n', '\r\n') : content;
  return Buffer.concat([old.mark, encode(old.mark.length > 0 ? body.replace(/^\uFEFF/, '') : body)]);
}
