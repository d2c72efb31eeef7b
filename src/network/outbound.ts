import { once } from 'node:events';
import { type ClientRequest, type IncomingMessage, request } from 'node:http';
import { connect, isIP, type Socket } from 'node:net';
import { connect as connectTls } from 'node:tls';
import { Problem } from '../base/problem.ts';
import { parentProxyRefused } from '../messages/network.ts';
import { type Allowance, checkedAddresses } from './addresses.ts';
import type { Sockets } from './connections.ts';
import { authorityOf, type Destination } from './destination.ts';
import type { ParentProxy } from './parent-proxy.ts';

// Node gives each address but the last 250 ms, which a distant server needs more than.
const DIALLING = { autoSelectFamily: true, autoSelectFamilyAttemptTimeout: 2000 };
const READ_BYTES = 1024 * 1024;

/** Connects to one of the very addresses that were checked, so a second lookup cannot give another. */
export async function connectDirectly(
  { host, port }: Destination,
  allowance: Allowance,
  connections: Sockets,
  reusesBuffer: boolean,
): Promise<Socket> {
  const addresses = await checkedAddresses(host, allowance);
  const socket: Socket = connect({
    ...DIALLING,
    host,
    port,
    // The answer waits a turn: a connection that fails in the same tick would report it before anyone listens.
    lookup: (_host, _options, found) => setImmediate(found, null, addresses),
    // Reading into one large buffer, again and again, makes a download much cheaper. So whoever listens for `data`
    // must copy a chunk, as Node's HTTP parser does, or pause until done with it, as `relay` does.
    onread: !reusesBuffer
      ? undefined
      : {
          buffer: Buffer.allocUnsafe(READ_BYTES),
          callback(length, buffer) {
            socket.emit('data', buffer.subarray(0, length));
            return true;
          },
        },
  });
  return connections.connected(socket);
}

export function connectToParent({ host, port, tls }: ParentProxy, connections: Sockets): Promise<Socket> {
  const options = { ...DIALLING, host, port };
  return connections.connected(tls ? connectTls({ ...options, servername: isIP(host) ? '' : host }) : connect(options));
}

/** Asks the parent proxy at the other end of `socket` to join it to `destination`. */
export async function tunnelThrough(parent: ParentProxy, socket: Socket, destination: Destination): Promise<void> {
  const path = authorityOf(destination);
  const asking = requestOn(socket, 'CONNECT', path, ['Host', path, ...parent.headers]).end();
  const [{ statusCode = 0 }, , early] = (await once(asking, 'connect')) as [IncomingMessage, Socket, Buffer];
  if (statusCode < 200 || statusCode > 299) throw new Problem('unreachable', parentProxyRefused(path, statusCode));
  socket.unshift(early);
}

export function requestOn(socket: Socket, method: string | undefined, path: string, headers: string[]): ClientRequest {
  // Node takes a list of names and values too, which keeps their order and spelling; its types do not say so.
  const asking = request({ method, path, headers: headers as never, createConnection: () => socket });
  // An error after the answer has begun shows on the answer.
  return asking.on('error', () => {});
}
