import { Problem } from '../base/problem.ts';
import { requireProgram } from '../files/programs.ts';
import type { ProxyOptions } from '../network/proxy.ts';
import type { TaskNetwork } from '../network/task-network.ts';
import type { PortDirection } from '../policy/effects.ts';
import type { SandboxPlan } from './plan.ts';

/** Answers for one command's connections. */
export interface ConnectionJudge extends ProxyOptions {
  /** Is called before a job starts, for one that is served something more inside its network. */
  onNetwork?(network: TaskNetwork, routeFor: ProxyOptions['routeFor']): Promise<void>;
  /** Tests whether the port may be forwarded at all. */
  mayOpen(port: number): boolean;
  judgePort(direction: PortDirection, port: number): Promise<boolean>;
  /** Is told of each port once it is open, or why it is not. The command runs either way. */
  onPort(direction: PortDirection, port: number, failure?: Problem): void;
}

export interface CommandNetwork {
  /** Enters the network, as `LaunchSpec` says. Without it, the sandbox makes a loopback of its own. */
  readonly enter?: readonly string[];
  readonly proxyVariables?: Readonly<Record<string, string>>;
  close(): Promise<void>;
}

const IDLE_MS = 5 * 60_000;

interface Shared {
  readonly network: Promise<TaskNetwork>;
  users: number;
}

/** Keeps the private networks of one task. While it has a job, all its commands share one loopback. */
export class TaskNetworks {
  private ofJobs: Shared | undefined;
  /** Keeps the last network a while for the next command, as one takes a process to start. */
  private idle: { network: TaskNetwork; timer: NodeJS.Timeout } | undefined;

  constructor(private readonly root: string) {}

  async open(plan: SandboxPlan, judge: ConnectionJudge, routeFor?: ProxyOptions['routeFor']): Promise<CommandNetwork> {
    const needsOne = plan.background || plan.online || plan.localPorts.length > 0 || this.ofJobs;
    if (plan.network || plan.backend === 'srt' || !needsOne) return { close: async () => {} };

    const shared = this.ofJobs ?? { network: this.start(), users: 0 };
    if (plan.background) this.ofJobs = shared;
    shared.users += 1;
    const opened: { close(): void }[] = [];
    const close = async () => {
      for (const each of opened) each.close();
      if (--shared.users > 0) return;
      if (this.ofJobs === shared) this.ofJobs = undefined;
      await this.rest(await shared.network.catch(() => undefined));
    };
    try {
      const network = await shared.network;
      await judge.onNetwork?.(network, routeFor);
      // The ports open before the proxy, which takes any port that is free.
      const ports = { local: plan.localPorts, publish: plan.background ? plan.publishPorts : [] };
      for (const direction of ['local', 'publish'] as const) {
        for (const port of ports[direction]) opened.push(...(await forward(network, direction, port, judge, routeFor)));
      }
      const proxy = plan.online
        ? await network.proxy({ judge: judge.judge.bind(judge), onRefused: judge.onRefused.bind(judge), routeFor })
        : undefined;
      if (proxy) opened.push(proxy);
      return { enter: network.enter, proxyVariables: proxy?.environment, close };
    } catch (error) {
      await close();
      throw error;
    }
  }

  /** Ends the network that waits, and lets `network` wait in its place. */
  async rest(network?: TaskNetwork): Promise<void> {
    const { idle } = this;
    clearTimeout(idle?.timer);
    this.idle = network && { network, timer: setTimeout(() => this.rest(), IDLE_MS).unref() };
    await idle?.network.close();
  }

  private async start(): Promise<TaskNetwork> {
    const { idle } = this;
    if (idle?.network.alive) {
      clearTimeout(idle.timer);
      this.idle = undefined;
      return idle.network;
    }
    const { TaskNetwork } = await import('../network/task-network.ts');
    return TaskNetwork.open({
      bwrap: requireProgram('bwrap', this.root),
      nsenter: requireProgram('nsenter', this.root),
    });
  }
}

export async function forward(
  network: TaskNetwork,
  direction: PortDirection,
  port: number,
  judge: ConnectionJudge,
  routeFor: ProxyOptions['routeFor'],
) {
  if (!judge.mayOpen(port)) return [];
  const route = () => (direction === 'local' ? routeFor?.({ host: 'localhost', port }) : undefined);
  const allowed = async () => (await judge.judgePort(direction, port)) && (route() ?? true);
  try {
    const lease = await network.forward(direction, port, allowed);
    judge.onPort(direction, port);
    return [lease];
  } catch (error) {
    if (!(error instanceof Problem) || error.code !== 'port_unavailable') throw error;
    judge.onPort(direction, port, error);
    return [];
  }
}
