import { fingerprint } from '../approvals/refusals.ts';
import type { SentRequest } from './protocol.ts';

/**
 * Binds an answer to one question of one store. It is never sent along with the question: the hub works it out from
 * what it shows, and the gate from what it asked.
 */
export function digestOf(source: string, sent: SentRequest): string {
  const { id, serial, role, agent, tool, task, created, expires, question } = sent;
  return fingerprint({ source, id, serial, role, agent, tool, task, created, expires, question });
}
