import { sha256 } from '../base/ids.ts';
import type { SentRequest } from './protocol.ts';

const withKeysInOrder = (_key: string, value: unknown) =>
  value && typeof value === 'object' && !Array.isArray(value)
    ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)))
    : value;

/**
 * Binds an answer to one question of one store. It is never sent along with the question: the hub works it out from
 * what it shows, and the gate from what it asked.
 */
export function digestOf(source: string, sent: SentRequest): string {
  const { id, serial, role, agent, tool, task, created, expires, question } = sent;
  const bound = { source, id, serial, role, agent, tool, task, created, expires, question };
  return sha256(JSON.stringify(bound, withKeysInOrder));
}
