import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import { isIP, type Socket } from 'node:net';
import type { Writable } from 'node:stream';
import { connect, type SecureContext, TLSSocket } from 'node:tls';
import { authorityOf, type Destination } from './destination.ts';
import { type Leg, relayRequest } from './relay.ts';
import { dispatcherOver } from './way-out.ts';

const BUFFERING = { highWaterMark: 2 ** 20 };

/** Describes a destination whose requests go through the relay, as it may get a secret. */
export interface Route extends Destination {
  /** Is missing for plain HTTP. `inside` is shown to the command, and `outside` checks the real server. */
  readonly tls?: { inside(): Promise<SecureContext>; outside(): SecureContext };
  secretsFor(request: IncomingMessage, path: string): Pick<Leg, 'swaps' | 'withheld' | 'headers'>;
}

/** Relays requests to `route` until `client` closes. `open` makes each connection to the real server. */
export async function relayFor(client: Writable, route: Route, open: () => Promise<Socket>) {
  const { host, tls } = route;
  const origin = `${tls ? 'https' : 'http'}://${authorityOf(route)}`;
  const dispatcher = await dispatcherOver(origin, async () => {
    const socket = await open();
    if (!tls) return socket;
    const options = { socket, host, servername: isIP(host) ? '' : host, secureContext: tls.outside() };
    return new Promise((resolve, reject) => {
      const secure = connect({ ...options, rejectUnauthorized: true }, () => resolve(secure)).on('error', reject);
    });
  });
  client.once('close', () => dispatcher.destroy());
  return async (request: IncomingMessage, response: ServerResponse, path = request.url ?? '') => {
    // A whole URL could name another site on the same server.
    if (!path.startsWith('/')) throw new Error('not a path');
    await relayRequest(request, response, { dispatcher, origin, path, ...route.secretsFor(request, path) });
  };
}

/** Plays the server's part on `client`, and relays each request. `fail` answers one that could not be. */
export async function intercept(
  client: Socket,
  route: Route,
  open: () => Promise<Socket>,
  fail: (response: ServerResponse, error: unknown) => void,
): Promise<void> {
  const [relay, secureContext] = await Promise.all([relayFor(client, route, open), route.tls?.inside()]);
  const socket = secureContext ? new TLSSocket(client, { isServer: true, secureContext, ...BUFFERING }) : client;
  const server = createServer({ ...BUFFERING, requestTimeout: 0, keepAliveTimeout: 0 }, (request, response) =>
    relay(request, response).catch((error) => response.destroyed || fail(response, error)),
  );
  server.emit('connection', socket);
}
