import { LIMITS } from '../base/limits.ts';
import type { Language } from '../base/text.ts';
import { cutHere } from '../messages/running.ts';

// The rest of a reply is for what is said about the text.
const ROOM = LIMITS.replyBytes - 2000;
const HEAD_SHARE = 1 / 3;

/** Finds where a piece of at most `bytes` from `from` ends: after a line, if one ends in its second half. */
function endOfPiece(whole: string, from: number, bytes: number): number {
  const fits = new TextEncoder().encodeInto(whole.slice(from, from + bytes + 1), new Uint8Array(bytes)).read;
  if (from + fits >= whole.length) return whole.length;
  const lineEnd = whole.lastIndexOf('\n', from + fits - 1) + 1;
  return lineEnd > from + fits / 2 ? lineEnd : from + fits;
}

/** Keeps the beginning and the end, where a run says the most. `whole` is set if anything was left out. */
export function cutInTheMiddle(whole: string, id: string, language: Language): { shown: string; whole?: string } {
  if (Buffer.byteLength(whole) <= ROOM) return { shown: whole };
  const headBytes = Math.floor(ROOM * HEAD_SHARE);
  const headEnd = endOfPiece(whole, 0, headBytes);
  const ending = Buffer.from(whole.slice(-ROOM))
    .subarray(headBytes - ROOM)
    .toString();
  const tail = ending.replace(/^(.{0,500}\n|\ufffd+)/, '');
  const gap = cutHere(whole.length - headEnd - tail.length, id, headEnd)[language];
  return { shown: `${whole.slice(0, headEnd)}\n${gap}\n${tail}`, whole };
}

export function pieceAt(whole: string, offset: number, id: string, language: Language): string {
  const end = endOfPiece(whole, offset, ROOM);
  const piece = whole.slice(offset, end);
  return end < whole.length ? `${piece}\n${cutHere(whole.length - end, id, end)[language]}` : piece;
}
