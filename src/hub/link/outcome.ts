import { readLog } from '../../store/log.ts';
import { latestSerial, type RequestRow } from '../../store/requests.ts';
import type { Store } from '../../store/store.ts';
import type { Ending } from '../protocol.ts';

/** Returns what has become of the call that an approved request belongs to. */
export function callOutcome(store: Store, { id, serial, owner }: RequestRow): Omit<Ending, 'state' | 'taken'> {
  // This comes before the log is read, or a server that has just finished and left would seem to have been cut off.
  const isAlive = store.presence.isAlive(owner);
  const { status = 'answered', code } = readLog(store, { id, limit: 1 })[0] ?? {};
  // It went on to another question, whose answer decides the rest.
  if (latestSerial(store, id) !== serial) return {};
  if (status === 'answered' || status === 'started')
    return isAlive ? { running: true } : { status: 'failed', code: 'server_gone' };
  return { status: status === 'done' || status === 'denied' ? status : 'failed', code };
}
