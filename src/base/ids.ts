import { hash, randomInt } from 'node:crypto';

// No letters that are easily mistaken for one another: people type these.
const ALPHABET = 'abcdefghjkmnpqrstuvwxyz23456789';

export function newId(): string {
  // A letter comes first, so that no id reads as a number.
  let id = ALPHABET.charAt(randomInt(23));
  while (id.length < 9) id += ALPHABET.charAt(randomInt(ALPHABET.length));
  return id;
}

export const sha256 = (content: string | Uint8Array) => hash('sha256', content);
