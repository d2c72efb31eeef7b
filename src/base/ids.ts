import { hash, randomInt } from 'node:crypto';

// People type ids, so these leave out the letters that are easily mistaken for one another.
const ALPHABET = 'abcdefghjkmnpqrstuvwxyz23456789';

/** Makes a random id for a call, a task or a request. */
export function newId(): string {
  // A letter comes first, so that no id reads as a number.
  let id = ALPHABET.charAt(randomInt(23));
  while (id.length < 9) id += ALPHABET.charAt(randomInt(ALPHABET.length));
  return id;
}

export const sha256 = (content: string | Uint8Array) => hash('sha256', content);
