import { basename } from 'node:path';
import { usesHub } from '../../approvals/channels.ts';
import { answerRequest, findRequest, openSerials, type Request } from '../../approvals/requests.ts';
import { Problem } from '../../base/problem.ts';
import type { Text } from '../../base/text.ts';
import * as say from '../../messages/hub-link.ts';
import type { Project } from '../../project/project.ts';
import { reviewOutcome } from '../../review/carry-out.ts';
import { logEvent } from '../../store/log.ts';
import { type RequestRow, requestRow } from '../../store/requests.ts';
import { digestOf } from '../digest.ts';
import {
  type Ending,
  type Held,
  HUB_LIMITS,
  hubAnswer,
  memberName,
  referenceOf,
  type SentRequest,
  sentRequest,
} from '../protocol.ts';
import { type HubClient, Rejection } from './client.ts';
import { callOutcome } from './outcome.ts';

// A hub that keeps sending nonsense must fill neither the log nor the memory.
const MOST_REMEMBERED = 1000;
const MOST_REFUSALS_LOGGED = 100;

/**
 * Brings the hub into line with a project's store, and takes its answers. The store is the truth, and each round starts
 * from what both hold. So any process of the project may run a round at any time, and a round that fails loses nothing.
 */
export class Exchange {
  /** Lists the open requests that the hub will not take. */
  private readonly rejected = new Set<number>();
  /** Lists the requests whose ending the hub has confirmed, so that an answer to one can only be a replay. */
  private readonly ended = new Set<string>();
  private readonly refusals = new Set<string>();
  /** Lists the approved requests whose calls were running in the last round. */
  private running: RequestRow[] = [];

  constructor(private readonly project: Project) {}

  /** Tells whether a call has ended that the hub takes to be running. */
  hasOutcome = () => this.running.some((request) => !callOutcome(this.project.store, request).running);

  /** Returns whether the hub still holds any request. */
  async round(hub: HubClient, source: string): Promise<boolean> {
    this.running = [];
    // The hub's list comes first. Whatever is on it was open here earlier, so if it is not now, it has ended.
    const held = await hub.held(source);
    for (const entry of held) {
      const ending = await this.settle(source, entry);
      if (!ending) continue;
      await hub.end(source, entry.reference, ending);
      if (this.ended.size >= MOST_REMEMBERED) this.ended.clear();
      this.ended.add(entry.reference);
    }
    const waiting = openSerials(this.project.store).filter((serial) => !this.rejected.has(serial));
    let isWaiting = this.running.length > 0;
    for (const request of waiting.flatMap((serial) => this.shared(serial) ?? [])) {
      const isHeld = held.some(({ reference }) => reference === referenceOf(request));
      if (isHeld || (await this.send(hub, source, request))) isWaiting = true;
    }
    return isWaiting;
  }

  /** Returns the request, if it is open and the hub may see it. The gate's own questions never have this channel. */
  private shared(serial: number): Request | undefined {
    const request = findRequest(this.project.store, serial);
    return request?.channels.includes('hub') && usesHub(this.project) ? request : undefined;
  }

  /** Keeps only the fields that the protocol names, and returns nothing if they do not fit it. */
  private asSent(request: Request): SentRequest | undefined {
    const from = { project: basename(this.project.root), language: this.project.language() };
    return sentRequest.safeParse({ ...request, task: request.task ?? '', ...from }).data;
  }

  /** Returns whether the hub now has it. */
  private async send(hub: HubClient, source: string, request: Request): Promise<boolean> {
    const { serial } = request;
    const sent = this.asSent(request);
    try {
      if (!sent) throw new Rejection('too_large', say.unfitForHub);
      // A question is never cut to fit: a person must see all that they answer.
      if (Buffer.byteLength(JSON.stringify(sent)) > HUB_LIMITS.questionBytes)
        throw new Rejection('too_large', say.tooLargeForHub);
      await hub.send(source, sent);
      this.ended.delete(referenceOf(request));
      return true;
    } catch (error) {
      if (!(error instanceof Rejection)) throw error;
      // Another process has seen it through meanwhile.
      if (!this.shared(serial)) return false;
      this.rejected.add(serial);
      await this.log('failed', referenceOf(request), error.code, error.text);
      return false;
    }
  }

  /** Takes the answer, if there is one. Gives the request's ending, or nothing while it is to stay at the hub. */
  private async settle(source: string, held: Held): Promise<Ending | undefined> {
    const { store } = this.project;
    const serial = Number(held.reference.split('.')[1]);
    const row = requestRow(store, serial);
    if (!row || referenceOf(row) !== held.reference) return this.refuse(held, say.REFUSALS.unknown);
    const request = this.shared(serial);
    if (request && held.answered) {
      const objection = this.record(source, request, held);
      if (objection) return this.refuse(held, objection);
    } else if (request) return undefined;

    const state = requestRow(store, serial)?.state ?? 'withdrawn';
    if (state === 'open') return this.refuse(held, say.REFUSALS.notShared);
    const taken = requestRow(store, serial)?.channel === 'hub';
    if (this.ended.has(held.reference)) await this.refuse(held, say.REFUSALS.replayed);
    else if (!taken) await this.refuse(held, say.REFUSALS.late);
    const review = await reviewOutcome(this.project, serial);
    if (review || state !== 'approved') return { state, taken, status: review?.status, code: review?.code };
    const outcome = callOutcome(store, row);
    if (outcome.running) this.running.push(row);
    return { state, taken, ...outcome };
  }

  /** Records the hub's answer just as a local one is. Returns the objection to it, if there is one. */
  private record(source: string, request: Request, held: Held): Text | undefined {
    const [person, answer] = [memberName.safeParse(held.answered?.person), hubAnswer.safeParse(held.answered?.answer)];
    const sent = this.asSent(request);
    if (!sent || held.digest !== digestOf(source, sent)) return say.REFUSALS.digest;
    if (!person.success || !answer.success) return say.REFUSALS.malformed;
    try {
      answerRequest(this.project.store, request.serial, answer.data, 'hub', person.data);
    } catch (error) {
      if (!(error instanceof Problem) || error.code === 'store_unavailable') throw error;
      // If it has just been closed, that stands.
      if (error.code !== 'not_open') return error.text;
    }
    return undefined;
  }

  /** Logs the answer, if there is one, as refused. The request here stays as it is. */
  private async refuse({ reference, answered }: Held, reason: Text): Promise<Ending> {
    if (!answered) return { state: 'withdrawn', taken: false };
    const refusal = `${reference} ${reason.en}`;
    if (!this.refusals.has(refusal) && this.refusals.size < MOST_REFUSALS_LOGGED) {
      await this.log('denied', reference, 'answer_refused', reason, memberName.safeParse(answered.person).data);
      this.refusals.add(refusal);
    }
    return { state: 'refused', taken: false };
  }

  private log(status: 'denied' | 'failed', subject: string, code: string, reason: Text, person?: string) {
    const { store } = this.project;
    const entry = { role: 'gate', tool: 'hub', status, subject, code, person };
    return store.transactionWhenFree(() => logEvent(store, { ...entry, reason: reason.en, reason_ja: reason.ja }));
  }
}
