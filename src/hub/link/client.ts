import type { z } from 'zod';
import { attempt, errorCode, errorMessage, Problem } from '../../base/problem.ts';
import * as say from '../../messages/hub-link.ts';
import { wayOut } from '../../network/way-out.ts';
import type { Membership } from '../../project/hub-membership.ts';
import { type Ending, GATE_BEAT, heldList, identity, type SentRequest } from '../protocol.ts';

const PATIENCE = 30_000;
const LARGEST_REPLY = 16 * 1024 * 1024;

/** Says that the hub understood, and refused. Sending the same again would not help. */
export class Rejection extends Problem {}

/** Calls the hub's API for a machine. Every failure is a `Problem`, and none quotes what the hub said. */
export class HubClient {
  constructor(
    private readonly membership: Membership,
    private readonly signal: AbortSignal,
    private readonly way = wayOut({ signal }),
  ) {}

  machineName = async () => (await this.read(identity, 'gates')).machine;
  held = (source: string) => this.read(heldList, `gates/${source}/requests`);
  send = (source: string, request: SentRequest) => this.exchange('POST', `gates/${source}/requests`, request);
  end = (source: string, reference: string, ending: Ending) =>
    this.exchange('PUT', `gates/${source}/requests/${reference}/ending`, ending);
  withdrawAll = () => this.exchange('DELETE', 'gates');

  /** Calls `onLine` at once, then for each line of the gate's stream. It never returns: a stream that ends has failed. */
  follow(source: string, onLine: (isBeat: boolean) => void): Promise<never> {
    return this.within(3 * GATE_BEAT, async (signal, timer) => {
      for await (const chunk of await this.open('GET', `gates/${source}/news`, signal)) {
        timer.refresh();
        onLine(chunk.includes('beat'));
      }
      throw new Error('the connection ended');
    });
  }

  private async read<Schema extends z.ZodType>(schema: Schema, path: string): Promise<z.output<Schema>> {
    const reply = await this.exchange('GET', path);
    const { success, data } = schema.safeParse(attempt(() => JSON.parse(reply)));
    if (!success) throw say.hubNonsense(this.membership.url);
    return data;
  }

  private exchange(method: string, path: string, body?: unknown): Promise<string> {
    return this.within(PATIENCE, async (signal) => {
      const chunks: Uint8Array[] = [];
      let bytes = 0;
      for await (const chunk of await this.open(method, path, signal, body)) {
        bytes += chunk.length;
        if (bytes > LARGEST_REPLY) throw say.hubNonsense(this.membership.url);
        chunks.push(chunk);
      }
      return Buffer.concat(chunks).toString();
    });
  }

  private async open(method: string, path: string, signal: AbortSignal, body?: unknown) {
    const { url, token } = this.membership;
    const headers = { authorization: `Bearer ${token}`, 'content-type': 'application/json' };
    // This avoids `fetch`: aborting that could leave a stream open, and the process with it.
    const options = { origin: url, path: `/api/v1/${path}`, method, headers, body: JSON.stringify(body), signal };
    const { statusCode: status, body: reply } = await (await this.way).request(options);
    if (status === 200) return reply as AsyncIterable<Buffer>;
    reply.on('error', () => {}).destroy();
    if (status === 401 || status === 403) throw say.tokenRefused(url);
    if ([400, 409, 413].includes(status)) throw new Rejection('hub_refused', say.hubRejected(url, status));
    throw new Error(`HTTP ${status}`);
  }

  /** Gives `work` a signal that fires after `patience`, or with the client's own. */
  private async within<T>(patience: number, work: (signal: AbortSignal, timer: NodeJS.Timeout) => Promise<T>) {
    const stop = new AbortController();
    const giveUp = () => stop.abort(new Error('no reply in time'));
    const timer = setTimeout(giveUp, patience);
    this.signal.addEventListener('abort', giveUp);
    try {
      if (this.signal.aborted) giveUp();
      return await work(stop.signal, timer);
    } catch (error) {
      if (error instanceof Problem) throw error;
      throw say.hubUnreachable(
        this.membership.url,
        errorMessage((error as Error).cause ?? error) || (errorCode(error) ?? ''),
      );
    } finally {
      clearTimeout(timer);
      this.signal.removeEventListener('abort', giveUp);
    }
  }
}
