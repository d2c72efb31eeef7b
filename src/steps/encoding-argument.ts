import * as z from 'zod';
import { encodingNamed } from '../files/encoding.ts';
import { unknownEncoding } from '../messages/files.ts';

export const encoding = z.string().max(40).optional().describe('Overrides a guess, as in "Shift_JIS".');

/** Returns the gate's name for an encoding that the agent gave, and refuses an unknown one. */
export function knownEncoding(name: string | undefined): string | undefined {
  if (!name) return undefined;
  const known = encodingNamed(name);
  if (!known) throw unknownEncoding(name);
  return known;
}
