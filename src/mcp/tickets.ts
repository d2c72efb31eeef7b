import { randomUUID } from 'node:crypto';
import { fingerprint } from '../approvals/refusals.ts';
import type { Request } from '../approvals/requests.ts';
import { remembered } from '../base/remembered.ts';
import type { Gate } from '../gate/gate.ts';

// A 2026 client answers by calling again with the `requestState` that it was given.
// Ours is a random ticket, good once, for one question, on the same call, at the same gate.

interface Ticket extends Pick<Request, 'id' | 'serial'> {
  readonly offersGrant: boolean;
}

const MOST_KEPT = 1000;
const ticketsAt = remembered((_: Gate) => new Map<string, Ticket & { call: string }>());

/** Makes the ticket with which a client can answer this one question, by repeating this call. */
export function issueTicket(gate: Gate, { id, serial, question }: Request, call: unknown): string {
  const tickets = ticketsAt(gate);
  const state = randomUUID();
  tickets.set(state, { id, serial, offersGrant: question.grant !== undefined, call: fingerprint(call) });
  for (const oldest of tickets.keys()) if (tickets.size > MOST_KEPT) tickets.delete(oldest);
  return state;
}

export function redeemTicket(gate: Gate, state: unknown, call: unknown): Ticket | undefined {
  const tickets = ticketsAt(gate);
  const ticket = typeof state === 'string' ? tickets.get(state) : undefined;
  if (!ticket || ticket.call !== fingerprint(call)) return undefined;
  tickets.delete(String(state));
  return ticket;
}
