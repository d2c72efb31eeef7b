import type { Mode } from '../policy/names.ts';
import type { Store, StoreReader } from './store.ts';

/** Describes a running server that `--mode` took out of the policy's mode. */
export interface ServerMode {
  readonly role: string;
  readonly mode: Mode;
  readonly started: number;
}

type Stored = ServerMode & { owner: string };

const allRows = (store: StoreReader) => store.all<Stored>('SELECT * FROM server_modes ORDER BY rowid');

/** Returns the modes of other processes, oldest first. */
export function serverModes(store: Store): ServerMode[] {
  const { presence } = store;
  return allRows(store).flatMap(({ owner, ...server }) =>
    owner !== presence.owner && presence.isAlive(owner) ? server : [],
  );
}

/** Records this server's own mode, and forgets those of dead servers. */
export function noteServerMode(store: Store, role: string, mode: Mode): void {
  const { presence } = store;
  for (const row of allRows(store)) {
    const isThis = row.owner === presence.owner && row.role === role && row.mode === mode;
    if (isThis) return;
    if (!presence.isAlive(row.owner)) store.run('DELETE FROM server_modes WHERE owner = ?', row.owner);
  }
  store.run('INSERT INTO server_modes VALUES (?, ?, ?, ?)', presence.owner, role, mode, Date.now());
  store.announce();
}
