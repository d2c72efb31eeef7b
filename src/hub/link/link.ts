import { setTimeout as pause } from 'node:timers/promises';
import { usesHub } from '../../approvals/channels.ts';
import { openSerials } from '../../approvals/requests.ts';
import { attempt, errorMessage } from '../../base/problem.ts';
import { wayOut } from '../../network/way-out.ts';
import { hubMembership } from '../../project/hub-membership.ts';
import type { Project } from '../../project/project.ts';
import { hubSource } from '../../store/hub-source.ts';
import { HubClient } from './client.ts';
import { Exchange } from './exchange.ts';

const FIRST_RETRY = 250;
const LONGEST_RETRY = 15_000;
// However much news a hub sends, the gate has time for its own work.
const BETWEEN_ROUNDS = 10;
const CLOSING_PATIENCE = 3000;

/**
 * Decides when to run a round: at the start, when a request opens or its call ends, at each line from the hub, and after
 * a failure. It holds a connection only while the hub holds a request. No call and no local answer ever waits for it.
 */
export class HubLink {
  private readonly exchange: Exchange;
  private readonly stop = new AbortController();
  private readonly way = wayOut({ signal: this.stop.signal });
  private stream: AbortController | undefined;
  private working: Promise<void> | undefined;
  private retry: NodeJS.Timeout | undefined;
  private isDue = false;
  private isClosing = false;
  /** Says that the project has opted out, and the hub holds nothing more of it. */
  private hasWithdrawn = false;
  private failures = 0;
  private lastState: string | undefined;
  private lastFault: string | undefined;

  constructor(private readonly project: Project) {
    this.exchange = new Exchange(project);
  }

  /** Starts a round if what the hub should hold has changed. Otherwise it is cheap. */
  look(): void {
    const state = attempt(() => `${usesHub(this.project)} ${openSerials(this.project.store)}`) ?? 'unreadable';
    if (state !== this.lastState || attempt(() => this.exchange.hasOutcome())) this.wake();
    this.lastState = state;
  }

  /** Tells the hub of the last changes, if it listens soon. An answer that is being carried out is finished. */
  async close(): Promise<void> {
    if (this.retry) this.lastState = undefined;
    this.look();
    this.isClosing = true;
    this.stream?.abort();
    const timer = setTimeout(() => this.stop.abort(), CLOSING_PATIENCE);
    await this.working;
    this.stop.abort();
    clearTimeout(timer);
    clearTimeout(this.retry);
  }

  private wake(): void {
    if (this.isClosing) return;
    clearTimeout(this.retry);
    this.retry = undefined;
    this.isDue = true;
    this.working ??= this.work();
  }

  private async work(): Promise<void> {
    while (this.isDue) {
      this.isDue = false;
      await this.round().catch((error) => this.failed(error));
      if (this.isDue) await pause(BETWEEN_ROUNDS);
    }
    this.working = undefined;
  }

  private async round(): Promise<void> {
    const { store } = this.project;
    // This is read each time, so `hub join` and `hub leave` need no restart.
    const membership = hubMembership();
    if (!membership) return this.rest();
    store.refresh();
    const takesPart = usesHub(this.project);
    if (takesPart) this.hasWithdrawn = false;
    if (this.hasWithdrawn) return this.rest();
    const source = hubSource(store);
    const isWaiting = await this.exchange.round(new HubClient(membership, this.stop.signal, this.way), source);
    this.hasWithdrawn = !takesPart && !isWaiting;
    if (!isWaiting || this.isClosing) return this.rest();
    if (this.stream) return;

    const stream = new AbortController();
    this.stream = stream;
    const onLine = (isBeat: boolean) => {
      if (isBeat) this.succeeded();
      this.wake();
    };
    new HubClient(membership, stream.signal, this.way).follow(source, onLine).catch((error) => {
      if (!stream.signal.aborted) this.failed(error);
    });
  }

  private rest(): void {
    this.hangUp();
    this.succeeded();
  }

  private hangUp(): void {
    this.stream?.abort();
    this.stream = undefined;
  }

  private succeeded(): void {
    this.failures = 0;
    this.lastFault = undefined;
  }

  private failed(error: unknown): void {
    this.hangUp();
    if (errorMessage(error) !== this.lastFault) this.project.store.passOver('talking to the hub', error);
    this.lastFault = errorMessage(error);
    // The delay is random, so that a hub which comes back is not met by all of its machines at once.
    const delay = Math.min(FIRST_RETRY * 2 ** this.failures++, LONGEST_RETRY) * (0.5 + Math.random() / 2);
    this.retry ??= setTimeout(() => this.wake(), delay).unref();
  }
}
