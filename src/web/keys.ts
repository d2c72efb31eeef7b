import { createHash, createHmac, randomBytes, timingSafeEqual } from 'node:crypto';
import type { Store } from '../store/store.ts';
import { tokenSeed } from '../store/token-seed.ts';

// The prefix lets `maskSecrets` know a key or token that has been pasted somewhere.
const spell = (bytes: Buffer) => `duckgate_${bytes.toString('base64url')}`;

export const newKey = () => spell(randomBytes(32));

const digest = (value: string) => createHash('sha256').update(value).digest();

/** Tells whether an `Authorization` header holds exactly this secret. It takes as long either way. */
export function bears(header: string | undefined, secret: string): boolean {
  return timingSafeEqual(digest(/^Bearer +(\S+)$/i.exec(header ?? '')?.[1] ?? ''), digest(secret));
}

/** Makes a token for each role. They outlive a restart, as clients keep them in settings; none reveals another. */
export function roleTokens(store: Store, roles: readonly string[], { renew = false } = {}): Map<string, string> {
  const seed = tokenSeed(store, newKey(), { renew });
  return new Map(roles.map((role) => [role, spell(createHmac('sha256', seed).update(role).digest())]));
}
