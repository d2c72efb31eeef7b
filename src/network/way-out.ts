import type { Socket } from 'node:net';
import type { ConnectionOptions } from 'node:tls';
import type { Dispatcher } from 'undici';
import { errorMessage, Problem } from '../base/problem.ts';
import { parentProxyRefused, parentProxyUnreachable } from '../messages/network.ts';
import { authorityOf, isLoopback, parseDestination } from './destination.ts';
import { parentProxyFor } from './parent-proxy.ts';

export type { Dispatcher };

const TUNNEL_PATIENCE = 10_000;
// A server may offer to keep an idle connection for minutes.
const LONGEST_IDLE = 5000;

/** Holds a connection's settings. `signal` ends every connection, even one that is still being made. */
type Settings = Pick<ConnectionOptions, 'ca' | 'cert' | 'key'> & { signal?: AbortSignal };

/** Picks the proxy for an address. Plain HTTP carries tokens only on loopback, so that never goes to a proxy. */
function proxyFor({ host, protocol }: URL) {
  const scheme = protocol === 'https:' ? 'https' : 'http';
  const destination = parseDestination(host, scheme === 'https' ? 443 : 80) ?? { host, port: 0 };
  return isLoopback(destination.host) ? undefined : parentProxyFor(destination, scheme, process.env);
}

/** Makes errors say that it was the proxy which failed, as the library's own do not. */
function blamingProxy(pool: Dispatcher): Dispatcher {
  const open = pool.connect.bind(pool);
  async function connect(options: Dispatcher.ConnectOptions) {
    const tunnel = await open(options).catch((error) => {
      throw new Problem('unreachable', parentProxyUnreachable(errorMessage(error) || error.code));
    });
    if (tunnel.statusCode === 200) return tunnel;
    tunnel.socket.on('error', () => {}).destroy();
    throw new Problem('unreachable', parentProxyRefused(options.path, tunnel.statusCode));
  }
  return Object.assign(pool, { connect });
}

/** Makes the way out for all of the gate's own requests. It reads the proxy variables as a command's proxy does. */
export async function wayOut(settings: Settings = {}): Promise<Dispatcher> {
  const { Agent, Pool, ProxyAgent } = await import('undici');
  const limits = { keepAliveMaxTimeout: LONGEST_IDLE };
  return new Agent({
    factory(origin) {
      const proxy = proxyFor(new URL(origin));
      if (!proxy) return new Pool(origin, { ...limits, connect: settings });
      return new ProxyAgent({
        ...limits,
        uri: `${proxy.tls ? 'https' : 'http'}://${authorityOf(proxy)}`,
        token: proxy.headers[1],
        // Most proxies open a tunnel only to port 443.
        proxyTunnel: false,
        proxyTls: { port: proxy.port, signal: settings.signal },
        requestTls: settings,
        clientFactory: (url, options) => blamingProxy(new Pool(url, { ...options, headersTimeout: TUNNEL_PATIENCE })),
      });
    },
  });
}

/** Sends requests to `origin` down the connections that `open` makes, and keeps each for the next request. */
export async function dispatcherOver(origin: string, open: () => Promise<Socket>): Promise<Dispatcher> {
  const { Pool } = await import('undici');
  return new Pool(origin, {
    keepAliveMaxTimeout: LONGEST_IDLE,
    connect: (_, done) =>
      open().then(
        (socket) => done(null, socket),
        (error) => done(error, null),
      ),
  });
}

let shared: Promise<Dispatcher> | undefined;

/** Fetches with Node's own `fetch`, since the libraries that are given this one look for Node's `Response`. */
export const fetchOut: typeof fetch = async (input, init) => {
  shared ??= wayOut();
  return fetch(input, { ...init, dispatcher: await shared } as RequestInit);
};
