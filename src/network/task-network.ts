import type { Server } from 'node:net';
import { errorCode, errorMessage, Problem } from '../base/problem.ts';
import * as say from '../messages/network.ts';
import type { PortDirection } from '../policy/effects.ts';
import { isPort } from './destination.ts';
import { Keeper, type NetworkPrograms } from './keeper.ts';
import { OUTSIDE, PortForward } from './ports.ts';
import { HttpProxy, type ProxyOptions } from './proxy.ts';
import type { Route } from './routes.ts';

/** Judges each connection before it is carried across. If it throws, that is a refusal. A route is a yes. */
export type PortJudge = () => Promise<boolean | Route>;

export interface PortLease {
  /** Gives the lease up. The last one of a port stops the listening, and ends the connections. */
  close(): void;
}

interface SharedPort {
  readonly direction: PortDirection;
  readonly forward: PortForward;
  readonly listening: Promise<void>;
  readonly holders: Set<{ judge: PortJudge }>;
}

/** Holds a private network with nothing but a loopback, and the ways in and out of it. */
export class TaskNetwork {
  readonly #keeper: Keeper;
  readonly #proxies = new Set<HttpProxy>();
  readonly #ports = new Map<number, SharedPort>();

  private constructor(keeper: Keeper) {
    this.#keeper = keeper;
  }

  static async open(programs: NetworkPrograms): Promise<TaskNetwork> {
    return new TaskNetwork(await Keeper.start(programs));
  }

  /**
   * Gives the words that, before a launcher's, run it in this network. It has every capability there, so it must be a
   * sandbox, never the command itself. Once the network has ended, it runs nothing and fails.
   */
  get enter(): readonly string[] {
    return this.#keeper.enter;
  }

  /** Is false once it is closed, or its keeper was killed. */
  get alive(): boolean {
    return this.#keeper.alive;
  }

  /** Starts a proxy for one command. Others in this network lack its secret. */
  async proxy(options: ProxyOptions): Promise<Pick<HttpProxy, 'environment' | 'close'>> {
    const proxy = await HttpProxy.start(this.#keeper, options);
    const close = () => {
      this.#proxies.delete(proxy);
      proxy.close();
    };
    this.#proxies.add(proxy);
    this.#requireAlive(close);
    return { environment: proxy.environment, close };
  }

  /** Makes a server of the gate's listen inside. */
  listen(server: Server, port: number): Promise<void> {
    return this.#keeper.listen(server, '127.0.0.1', port);
  }

  async close(): Promise<void> {
    for (const proxy of this.#proxies) proxy.close();
    await this.#keeper.stop();
    for (const { forward, listening } of this.#ports.values()) {
      // A server that is closed while it starts to listen never says how that went.
      await listening.catch(() => {});
      forward.close();
    }
  }

  /** Makes a port appear on the other side, at the same number. */
  async forward(direction: PortDirection, port: number, judge: PortJudge): Promise<PortLease> {
    if (!isPort(port)) throw new Problem('invalid_arguments', say.notAPort(port));
    const shared = this.#ports.get(port) ?? this.#share(direction, port);
    // Each side would pass a connection back to the other, without end.
    if (shared.direction !== direction) throw new Problem('port_unavailable', say.portBothWays(port));
    const holder = { judge };
    shared.holders.add(holder);
    const close = () => {
      if (!shared.holders.delete(holder) || shared.holders.size > 0) return;
      this.#ports.delete(port);
      shared.forward.close();
    };
    await shared.listening.catch((error) => {
      close();
      throw error instanceof Problem ? error : portUnavailable(direction, port, error);
    });
    this.#requireAlive(close);
    return { close };
  }

  #share(direction: PortDirection, port: number): SharedPort {
    const holders: SharedPort['holders'] = new Set();
    // A connection does not say which command made it. The newest holder answers for it.
    const allowed = async () => (await [...holders].at(-1)?.judge()) ?? false;
    const forward =
      direction === 'local'
        ? new PortForward(port, this.#keeper, OUTSIDE, allowed)
        : new PortForward(port, OUTSIDE, this.#keeper, allowed);
    const shared = { direction, forward, holders, listening: forward.listen() };
    this.#ports.set(port, shared);
    return shared;
  }

  /** Throws, after `undo`, if the network was closed while something was being opened in it. */
  #requireAlive(undo: () => void): void {
    if (this.alive) return;
    undo();
    throw new Problem('sandbox_failed', say.networkEnded);
  }
}

function portUnavailable(direction: PortDirection, port: number, cause: unknown): Problem {
  const code = errorCode(cause) ?? errorMessage(cause);
  const taken = direction === 'local' ? say.portTakenInside : say.portTakenOutside;
  const reason = code === 'EADDRINUSE' ? taken(port) : say.portFailed(`${direction}_ports`, port, code);
  return new Problem('port_unavailable', reason, { cause });
}
