import { once } from 'node:events';
import { connect, createServer, type Server, type Socket } from 'node:net';
import { errorCode } from '../base/problem.ts';
import { MAX_CONNECTIONS, relay, Sockets } from './connections.ts';
import { intercept, type Route } from './routes.ts';

/** Stands for one side of the sandbox's wall: the person's machine, or the task's network. */
export interface Side {
  listen(server: Server, host: string, port: number): Promise<void>;
  connect(host: string, port: number): Promise<Socket>;
}

export const OUTSIDE: Side = {
  async listen(server, host, port) {
    await once(server.listen(port, host), 'listening');
  },
  async connect(host, port) {
    const socket = connect({ host, port, allowHalfOpen: true });
    await once(socket, 'connect');
    return socket;
  },
};

// These are what ::1 fails with on a machine that has no IPv6.
const NO_IPV6 = ['EADDRNOTAVAIL', 'EAFNOSUPPORT'];

/** Listens on one side's `localhost`, and joins each allowed connection to the same port on the other side's. */
export class PortForward {
  readonly #servers: Server[] = [];
  readonly #connections = new Sockets();

  constructor(
    private readonly port: number,
    private readonly from: Side,
    private readonly to: Side,
    private readonly allowed: () => Promise<boolean | Route>,
  ) {}

  /** Takes both addresses or neither: with only one, `localhost` could lead to someone else's server. */
  async listen(): Promise<void> {
    for (const host of ['127.0.0.1', '::1']) {
      const server = createServer({ allowHalfOpen: true }, (client) => {
        this.#carry(this.#connections.add(client)).catch(() => client.destroy());
      });
      server.maxConnections = MAX_CONNECTIONS;
      // Failing to accept one connection is no reason to stop.
      this.#servers.push(server.on('error', () => {}));
      try {
        await this.from.listen(server, host, this.port);
      } catch (error) {
        if (host === '::1' && NO_IPV6.includes(errorCode(error) ?? '')) return;
        this.close();
        throw error;
      }
    }
  }

  close(): void {
    for (const server of this.#servers) server.close();
    this.#connections.close();
  }

  async #carry(client: Socket): Promise<void> {
    // A server that binds `localhost` has only one of the two addresses. The one that the client chose comes first.
    const [first, second] = client.localAddress === '::1' ? ['::1', '127.0.0.1'] : ['127.0.0.1', '::1'];
    const allowed = await this.allowed();
    if (!allowed || client.destroyed) return void client.destroy();
    const open = async () =>
      this.#connections.add(await this.to.connect(first, this.port).catch(() => this.to.connect(second, this.port)));
    if (allowed === true) relay(client, await open());
    else await intercept(client, allowed, open, (response) => response.destroy());
  }
}
