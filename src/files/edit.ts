import { LIMITS } from '../base/limits.ts';
import { doesNotFit, manyMatches, noMatch } from '../messages/files.ts';
import { fileTooLarge, tooManyMatches } from '../messages/limits.ts';
import { byteLength, bytesFor, decodeText, textOf } from './encoding.ts';
import { nearMatch } from './near-match.ts';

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

/** Finds where `wanted` stands in `text`, whatever the line endings of either. */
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
  readonly encoding?: string;
}

export interface Written {
  readonly bytes: Buffer;
  readonly encoding: string;
  readonly guessed: boolean;
}

/**
 * Returns the file after an edit. Bytes outside the replaced text are copied, never encoded again.
 * A miss quotes the file only if `mayQuote`.
 */
export function replaceIn(path: string, bytes: Buffer, edit: Replacement, mayQuote: () => boolean): Written {
  const { text, mark, encoding, guessed } = textOf(path, bytes, edit.encoding);
  const ranges = findRanges(text, edit.old_text, !edit.replace_all);
  if (ranges.length === 0) {
    const near = mayQuote() ? nearMatch(withLf(text), withLf(edit.old_text)) : undefined;
    throw noMatch(path, near, guessed ? encoding : undefined);
  }
  if (ranges.length > 1 && !edit.replace_all) throw manyMatches(path, ranges.length);

  const measure = (part: string) => byteLength(part, encoding);
  const halfCharacter = /\p{Cs}/u.exec(edit.old_text)?.[0];
  if (halfCharacter || mark.length + measure(text) !== bytes.length)
    throw doesNotFit(path, encoding, halfCharacter ?? '?');
  const plain = withLf(edit.new_text);
  const [lf, crlf] = [bytesFor(path, plain, encoding), bytesFor(path, plain.replaceAll('\n', '\r\n'), encoding)];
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
  return { bytes: Buffer.concat([...parts, bytes.subarray(offset)]), encoding, guessed };
}

/** Encodes a file's new content, with the line endings that it has, and in its encoding unless another is given. */
export function contentFor(path: string, existing: Buffer | undefined, content: string, given?: string): Written {
  const old = existing && decodeText(existing);
  const encoding = given ?? old?.encoding ?? 'UTF-8';
  if (!old) return { bytes: bytesFor(path, content, encoding), encoding, guessed: false };
  const allCrlf = old.text.includes('\r\n') && !/(?<!\r)\n/.test(old.text);
  // The same text with other endings can only be meant as a change of endings, or of encoding.
  const keepCrlf = allCrlf && !content.includes('\r') && (content !== withLf(old.text) || encoding !== old.encoding);
  const body = keepCrlf ? content.replaceAll('\n', '\r\n') : content;
  const marked = old.mark.length > 0 && encoding === old.encoding ? body.replace(/^\uFEFF?/, '\uFEFF') : body;
  return { bytes: bytesFor(path, marked, encoding), encoding, guessed: !given && old.guessed };
}
