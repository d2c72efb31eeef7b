import { createHash, randomBytes } from 'node:crypto';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo, Socket } from 'node:net';
import { errorCode, errorMessage, Problem } from '../base/problem.ts';
import * as say from '../messages/network.ts';
import { type Allowance, checkHost } from './addresses.ts';
import { MAX_CONNECTIONS, relay, Sockets } from './connections.ts';
import { authorityOf, type Destination, parseDestination } from './destination.ts';
import type { Keeper } from './keeper.ts';
import { connectDirectly, connectToParent, tunnelThrough } from './outbound.ts';
import { basicAuthorization, type ParentProxy, parentProxyFor } from './parent-proxy.ts';
import { parsePlainTarget, passAnswer, sendRequest } from './plain-http.ts';
import { proxyVariables } from './proxy-variables.ts';
import { intercept, type Route, relayFor } from './routes.ts';

export interface ProxyOptions {
  /** Judges each tunnel and each plain request, before any lookup. If it throws, that is a refusal. */
  judge(host: string, port: number): Promise<Allowance | false>;
  /** Is told of each one that was refused or failed. For a malformed request, `host` is empty and `port` is 0. */
  onRefused(host: string, port: number, reason: Problem): void;
  /** Gives a route for a destination that may get a secret. */
  routeFor?(destination: Destination): Route | undefined;
}

/** Holds what the proxy answers by itself. */
interface Refusal {
  readonly status: number;
  readonly phrase: string;
  readonly headers: Readonly<Record<string, string>>;
  readonly body: string;
}

const MAX_HEADER_BYTES = 32 * 1024;
const NOWHERE: Destination = { host: '', port: 0 };
const digest = (value: string) => createHash('sha256').update(value).digest('hex');

/** Serves as a command's way out: an HTTP proxy that listens inside the task's network, and connects from the gate. */
export class HttpProxy {
  readonly #login = `duckgate:${randomBytes(16).toString('hex')}`;
  readonly #connections = new Sockets();
  // An upload may take as long as its command.
  readonly #server = createServer({ maxHeaderSize: MAX_HEADER_BYTES, requestTimeout: 0, requireHostHeader: false });
  #connecting = 0;
  #closed = false;
  /** Holds the variables that lead a command to this proxy. They hold its secret. */
  environment: Readonly<Record<string, string>> = {};

  private constructor(private readonly options: ProxyOptions) {
    this.#server.maxConnections = MAX_CONNECTIONS;
    // A client may be about to use an idle connection again, so it is the one to close it.
    this.#server.keepAliveTimeout = 0;
    this.#server
      // Failing to accept one connection is no reason to stop.
      .on('error', () => {})
      .on('connection', (client) => this.#connections.add(client))
      .on('connect', (request, client, early) => this.#tunnel(request, early).catch(() => client.destroy()))
      .on('request', (request, response) => this.#forward(request, response).catch(() => response.destroy()));
  }

  static async start(keeper: Keeper, options: ProxyOptions): Promise<HttpProxy> {
    const proxy = new HttpProxy(options);
    await keeper.listen(proxy.#server, '127.0.0.1', 0);
    const { address, port } = proxy.#server.address() as AddressInfo;
    proxy.environment = proxyVariables(`http://${proxy.#login}@${address}:${port}`);
    return proxy;
  }

  /** Stops listening, and ends every connection. */
  close(): void {
    this.#closed = true;
    this.#server.close();
    this.#connections.close();
  }

  async #tunnel(request: IncomingMessage, early: Buffer): Promise<void> {
    const client = request.socket;
    client.unshift(early);
    const destination = parseDestination(request.url ?? '');
    const refusal = await this.#attempt(request, destination, async (destination) => {
      const socket = await this.#reach(destination);
      const route = this.options.routeFor?.(destination);
      client.write('HTTP/1.1 200 Connection established\r\n\r\n');
      if (!route) return relay(client, socket);
      // TLS can take over a socket that reuses its buffer, and the relay's own parser cannot.
      const unused = [route.tls ? socket : socket.destroy()];
      client.once('close', () => socket.destroy());
      const open = async () => unused.splice(0).find(({ writable }) => writable) ?? this.#reach(route, false);
      await intercept(client, route, open, (response, error) => refuse(response, this.#failed(route, error)));
    });
    if (!refusal) return;
    const headers = Object.entries(refusal.headers).map(([name, value]) => `${name}: ${value}`);
    const head = [`HTTP/1.1 ${refusal.status} ${refusal.phrase}`, ...headers].join('\r\n');
    client.resume().write(`${head}\r\n\r\n${refusal.body}`);
    client.destroySoon();
  }

  async #forward(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const refusal = await this.#attempt(request, parsePlainTarget(request), async (target) => {
      const { socket, parent } = await this.#connect(target, 'http');
      const route = this.options.routeFor?.(target);
      if (route && !route.tls) {
        socket.destroy();
        const relayed = await relayFor(response, route, () => this.#reach(route, false));
        return relayed(request, response, target.path);
      }
      if (request.socket.destroyed) return void socket.destroy();
      response.once('close', () => socket.destroy());
      const answer = await sendRequest(request, target, socket, parent);
      passAnswer(answer, response).catch(() => response.destroy());
    });
    if (refusal) refuse(response, refusal);
  }

  /** Runs `carry` for a request that has the secret and is well formed. Returns the refusal, if there is one. */
  async #attempt<Target extends Destination>(
    request: IncomingMessage,
    target: Target | undefined,
    carry: (target: Target) => Promise<void>,
  ): Promise<Refusal | undefined> {
    // This is not reported: git and others ask without the secret first.
    if (digest(request.headers['proxy-authorization'] ?? '') !== digest(basicAuthorization(this.#login))) {
      return refusalOf(407, say.secretMissing.en);
    }
    try {
      if (!target) throw new Problem('bad_request', say.malformedRequest);
      await carry(target);
      return undefined;
    } catch (error) {
      return this.#failed(target ?? NOWHERE, error, request.socket.destroyed);
    }
  }

  #failed({ host, port }: Destination, error: unknown, hasLeft = false): Refusal {
    const reason = error instanceof Problem ? error : unreachable({ host, port }, error);
    // What failed because the client or the command had gone is no news.
    if (!this.#closed && (reason.code !== 'unreachable' || !hasLeft)) this.options.onRefused(host, port, reason);
    return refusalOf(reason.code === 'unreachable' ? 502 : 403, reason.text.en);
  }

  /** Opens a connection that leads to `destination` itself, through the parent proxy if there is one. */
  async #reach(destination: Destination, reusesBuffer = true): Promise<Socket> {
    const scheme = destination.port === 80 ? 'http' : 'https';
    const { socket, parent } = await this.#connect(destination, scheme, reusesBuffer);
    try {
      if (parent) await tunnelThrough(parent, socket, destination);
      return socket;
    } catch (error) {
      socket.destroy();
      throw error;
    }
  }

  /** Judges a destination, checks its address and connects. This is the one way out. */
  async #connect(
    destination: Destination,
    scheme: 'http' | 'https',
    reusesBuffer = true,
  ): Promise<{ socket: Socket; parent?: ParentProxy }> {
    // One connection can carry any number of requests without waiting for their answers.
    if (this.#connecting >= MAX_CONNECTIONS) throw new Error('too many connections');
    this.#connecting++;
    try {
      const allowance = await this.#judge(destination);
      checkHost(destination.host, allowance);
      const parent = parentProxyFor(destination, scheme, process.env);
      if (!parent) return { socket: await connectDirectly(destination, allowance, this.#connections, reusesBuffer) };
      const socket = await connectToParent(parent, this.#connections).catch((error) => {
        throw new Problem('unreachable', say.parentProxyUnreachable(causeOf(error)));
      });
      return { socket, parent };
    } finally {
      this.#connecting--;
    }
  }

  async #judge(destination: Destination): Promise<Allowance> {
    let allowance: Allowance | false;
    try {
      allowance = await this.options.judge(destination.host, destination.port);
    } catch (cause) {
      throw new Problem('approval_failed', say.notJudged(authorityOf(destination)), { cause });
    }
    if (!allowance) throw new Problem('not_allowed', say.hostNotAllowed(authorityOf(destination)));
    if (this.#closed) throw new Error('closed');
    return allowance;
  }
}

const refuse = (response: ServerResponse, { status, phrase, headers, body }: Refusal) =>
  void response.writeHead(status, phrase, headers).end(body);

const causeOf = (error: unknown) => errorCode(error) ?? errorMessage(error);

function unreachable(destination: Destination, cause: unknown): Problem {
  return new Problem('unreachable', say.unreachable(authorityOf(destination), causeOf(cause)), { cause });
}

function refusalOf(status: 403 | 407 | 502, reason: string): Refusal {
  const body = `${reason}\n`;
  return {
    status,
    // Many tools show this and not the body.
    phrase: status === 502 ? 'Duckgate could not connect' : 'Refused by Duckgate',
    headers: {
      'Content-Type': 'text/plain; charset=utf-8',
      'Content-Length': String(Buffer.byteLength(body)),
      Connection: 'close',
      ...(status === 407 && { 'Proxy-Authenticate': 'Basic realm="Duckgate"' }),
    },
    body,
  };
}
