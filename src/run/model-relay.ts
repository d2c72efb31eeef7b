import type { IncomingMessage, ServerResponse } from 'node:http';
import { LIMITS } from '../base/limits.ts';
import { attempt, errorMessage } from '../base/problem.ts';
import type { Text } from '../base/text.ts';
import type { Gate } from '../gate/gate.ts';
import * as say from '../messages/run.ts';
import { relayRequest } from '../network/relay.ts';
import { type Dispatcher, wayOut } from '../network/way-out.ts';
import type { Agent } from './agent.ts';
import type { Launch } from './launch.ts';
import { serverSideUses } from './providers.ts';

const KEY_HEADERS = ['authorization', 'x-api-key', 'x-goog-api-key', 'api-key', 'cookie'];
// A shorter key, as local servers take, could be a word of the model's reply.
const SHORTEST_SECRET = 16;

/** Reads a request's body. Throws if it is too large. */
export async function bodyOf(request: IncomingMessage): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of request) {
    size += chunk.length;
    if (size > LIMITS.messageBytes) throw new Error('the request is too large');
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

/** Passes a client's requests to its model, with the person's key, and refuses all else that the provider offers. */
export class ModelRelay {
  private readonly closing = new AbortController();
  private dispatcher: Promise<Dispatcher> | undefined;

  constructor(
    private readonly gate: Gate,
    private readonly agent: Agent,
    private readonly launch: Launch,
  ) {}

  /** Loads the HTTP client, so that the first request need not wait for it. */
  warmUp(): Promise<Dispatcher> {
    this.dispatcher ??= wayOut({ signal: this.closing.signal });
    return this.dispatcher;
  }

  close(): void {
    this.closing.abort();
  }

  async pass(name: string, route: string, request: IncomingMessage, response: ServerResponse): Promise<void> {
    // Clients retry most statuses, and take 401 and 403 for a lapsed login.
    const refuse = (why: Text, status = 400) => {
      const error = { type: 'invalid_request_error', code: status, message: `Duckgate: ${why.en}` };
      response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify({ type: 'error', error }));
    };
    const { providers, standIn } = this.launch;
    const provider = providers.get(name);
    const holding = Object.keys(request.headers).filter((header) => String(request.headers[header]).includes(standIn));
    const received = await bodyOf(request);
    if (request.method !== 'POST' || !provider?.routes.test(route)) return refuse(say.notAModelRoute, 404);
    if (holding.length === 0) return refuse(say.notTheStandIn);
    const parsed = attempt(() => JSON.parse(received.toString()));
    if (!parsed) return refuse(say.notJson);
    const unlisted = [...new Set(serverSideUses(parsed))].filter((use) => !this.modelTools().includes(use));
    if (unlisted.length > 0) return refuse(say.unlistedModelTools(unlisted));

    const { key, header } = provider;
    const { origin, host, pathname } = new URL(provider.url);
    if (!(await this.agent.mayReachVendor(host))) return refuse(say.notOnRecord);
    await relayRequest(request, response, {
      dispatcher: await this.warmUp(),
      origin,
      path: pathname.replace(/\/$/, '') + route,
      swaps: key.length < SHORTEST_SECRET ? [] : [{ standIn, value: key }],
      headers: {
        ...Object.fromEntries([...KEY_HEADERS, ...holding].map((each) => [each, undefined])),
        [header]: header === 'authorization' ? `Bearer ${key}` : key,
      },
      // It is written anew, so that the provider reads just what was checked, even where a key came twice.
      body: Buffer.from(JSON.stringify(parsed)),
    }).catch((error) => refuse(say.providerUnreachable(host, errorMessage(error)), 502));
  }

  private modelTools(): string[] {
    const policy = attempt(() => this.gate.session.auth().policy);
    return policy?.common(({ policy: { data } }) => data.model_tools ?? []) ?? [];
  }
}
