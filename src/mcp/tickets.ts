import { randomUUID } from 'node:crypto';
import { fingerprint } from '../approvals/refusals.ts';
import type { Request } from '../approvals/requests.ts';
import type { Gate } from '../gate/gate.ts';

// A 2026 client answers by calling again with the `requestState` that it was given.
// Ours is a random ticket, good once, for one question, on the same call, at the same gate.

interface Ticket extends Pick<Request, 'id' | 'serial'> {
  readonly offersGrant: boolean;
}

const MOST_KEPT = 1000;
const issued = new WeakMap<Gate, Map<string, Ticket & { call: string }>>();

/** Makes the ticket with which a client can answer this one question, by repeating this call. */
export function issueTicket(gate: Gate, { id, serial, question }: Request, call: unknown): string {
  const tickets = issued.get(gate) ?? new Map();
  const state = randomUUID();
  issued.set(
    gate,
    tickets.set(state, { id, serial, offersGrant: question.grant !== undefined, call: fingerprint(call) }),
  );
  if (tickets.size > MOST_KEPT) tickets.delete(tickets.keys().next().value);
  return state;
}

export function redeemTicket(gate: Gate, state: unknown, call: unknown): Ticket | undefined {
  const tickets = issued.get(gate);
  const ticket = typeof state === 'string' ? tickets?.get(state) : undefined;
  if (!ticket || ticket.call !== fingerprint(call)) return undefined;
  tickets?.delete(String(state));
  return ticket;
}
