import { imageMeta } from 'image-meta';
import { attempt } from '../base/problem.ts';
import type { Text } from '../base/text.ts';
import { imageTooHeavy, imageTooWide } from '../messages/files.ts';

const SIGNATURES: readonly [mimeType: string, start: RegExp][] = [
  ['image/png', /^89504e470d0a1a0a/],
  ['image/jpeg', /^ffd8ff/],
  ['image/gif', /^474946383[79]61/],
  ['image/webp', /^52494646.{8}57454250/],
];

// These are Anthropic's limits, the tightest of the large providers': 5 MB in base64, and 8,000 pixels a side.
const MOST_BYTES = (5 * 1024 * 1024 * 3) / 4;
const MOST_PIXELS = 8000;

export function imageTypeOf(bytes: Buffer): string | undefined {
  const start = bytes.toString('hex', 0, 12);
  return SIGNATURES.find(([, signature]) => signature.test(start))?.[0];
}

/** Says why a model must not be sent this image. One that it refuses stays in the conversation, and fails every turn. */
export function imageFault(bytes: Buffer): Text | undefined {
  if (bytes.length > MOST_BYTES) return imageTooHeavy(bytes.length, MOST_BYTES);
  // A header that gives no size breaks no limit.
  const { width = 0, height = 0 } = attempt(() => imageMeta(bytes)) ?? {};
  return Math.max(width, height) > MOST_PIXELS ? imageTooWide(width, height, MOST_PIXELS) : undefined;
}
