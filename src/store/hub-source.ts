import { randomBytes } from 'node:crypto';
import type { Store } from './store.ts';

/** Returns the name of this store at a hub. It is random, as CI runners share a token and a path. */
export function hubSource(store: Store): string {
  const read = () => store.get<{ id: string }>('SELECT id FROM hub_source')?.id;
  const make = () => {
    const id = randomBytes(16).toString('hex');
    store.run('INSERT INTO hub_source VALUES (?)', id);
    return id;
  };
  return read() ?? store.transaction(() => read() ?? make());
}
