import type { Store } from './store.ts';

/** Returns the seed of the roles' HTTP tokens. `fresh` becomes it if there is none, or with `renew`. */
export function tokenSeed(store: Store, fresh: string, { renew = false } = {}): string {
  const keep = () => {
    if (renew) store.run('DELETE FROM token_seed');
    const kept = store.get<{ seed: string }>('SELECT seed FROM token_seed')?.seed;
    if (!kept) store.run('INSERT INTO token_seed VALUES (?)', fresh);
    return kept ?? fresh;
  };
  return store.transaction(keep, { durable: true });
}
