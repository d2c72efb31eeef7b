import { lstatSync, mkdirSync, mkdtempSync } from 'node:fs';
import { join } from 'node:path';
import { clearTree, regainAccess } from '../files/walk.ts';
import { bubblewrapLaunch } from './bubblewrap.ts';
import { Caches, type MountedCache } from './caches.ts';
import { type CommandNetwork, type ConnectionJudge, TaskNetworks } from './command-network.ts';
import { gitIdentity } from './git-identity.ts';
import { furnishHome } from './home.ts';
import type { Backend, Bind, LaunchSpec } from './launch.ts';
import { kernelLimits, Watchdog } from './limits.ts';
import type { Machine } from './machine.ts';
import { expandHome, npmSettings } from './persons.ts';
import type { SandboxPlan } from './plan.ts';
import { type Launch, runToEnd } from './process.ts';
import { runtimeLaunch } from './runtime.ts';
import type { Streams } from './terminal.ts';

export const LAUNCHERS: Readonly<Record<Backend, (spec: LaunchSpec) => Launch | Promise<Launch>>> = {
  copy: bubblewrapLaunch,
  srt: runtimeLaunch,
};

/** Is what a shell reports of a process that SIGKILL ended. */
export const KILLED = 137;

/** Holds a plan, and the caller's hold on its run. */
export interface Command extends SandboxPlan {
  /** Ends the command. Its reason is what `run` then throws. */
  readonly signal: AbortSignal;
  /** Ends the command too, but as if it had been killed: `run` returns. */
  readonly stop?: AbortSignal;
  readonly connections: ConnectionJudge;
  /** Marks a whole agent, with a `HOME` that lasts. `binds` is given the working copy, and a folder for its files. */
  readonly agent?: {
    readonly streams: Streams;
    readonly home: string;
    /** Lists the project's files that `binds` may cover. */
    readonly covered: readonly string[];

    binds(files: string, scratch: string): readonly Bind[];
  };
  /** Gives the current terms of one whose access changes while it runs. */
  termsNow?(): SandboxPlan;
  /** Is called once the shell runs. */
  onStart?(): void;
  onOutput(chunk: Buffer): void;
}

/** Says what one command gets of the project and the machine. */
export interface Site
  extends Pick<LaunchSpec, 'linkedRoot' | 'files' | 'dependencies' | 'stateFolder' | 'binds' | 'environment'> {
  readonly machine: Machine;
  /** Measures what the command has written to the working copy so far. */
  bytesWritten(): Promise<number>;
}

/** Launches one task's commands. They share a `HOME`, a `/tmp` and, while one is a job, a loopback. */
export class Sandbox {
  private readonly networks: TaskNetworks;
  private readonly caches: Caches;
  private readonly running = new Set<Command>();

  /** Takes a `folder` for what it keeps. Only its `task` outlasts a command. */
  constructor(
    private readonly root: string,
    private readonly folder: string,
  ) {
    this.networks = new TaskNetworks(root);
    this.caches = new Caches(root, join(folder, 'task'));
  }

  close(): Promise<void> {
    return this.networks.rest();
  }

  /** Returns the exit code, once every process of the command has ended. */
  async run(backend: Backend, command: Command, site: Site): Promise<number> {
    mkdirSync(join(this.folder, 'task'), { recursive: true });
    const scratch = mkdtempSync(join(this.folder, 'task', 'command-'));
    let network: CommandNetwork | undefined;
    try {
      const relay = await this.relayFor(command, scratch);
      network = await this.networks.open(command, command.connections, relay?.routeFor);
      const caches = this.caches.mount(command, site.machine, scratch);
      const spec = this.specFor(command, site, scratch, network, caches);
      const exitCode = await this.runWatched(backend, command, site, {
        ...spec,
        binds: [...spec.binds, ...(relay ? [relay.bind] : [])],
        environment: { ...spec.environment, ...relay?.variables },
      });
      if (exitCode === 0 && command.writesMore) await this.caches.adopt(caches, scratch, () => this.running.size > 0);
      return exitCode;
    } finally {
      await network?.close();
      // What this cannot remove goes with the task.
      await clearTree(scratch).catch(() => {});
    }
  }

  /** Sets up the relay, which only the gate's own proxy has. Elsewhere a stand-in stays one. */
  private async relayFor(command: Command, scratch: string) {
    const { backend, network, reach, localPorts, view, registryLogins, certificates, termsNow } = command;
    if (reach === 'offline' && localPorts.length === 0) return undefined;
    const mayNeedOne = termsNow || registryLogins || view.envFiles.some(({ host }) => host);
    if (backend === 'srt' || network || !mayNeedOne) return undefined;
    const { relayRoutes } = await import('../secrets/relay-routes.ts');
    const npmrc = () => npmSettings(this.root);
    const terms = termsNow ?? (() => command);
    return relayRoutes(this.root, terms, npmrc, certificates.map(expandHome), join(scratch, 'trust'));
  }

  private specFor(
    command: Command,
    site: Site,
    scratch: string,
    { enter, proxyVariables }: CommandNetwork,
    caches: readonly MountedCache[],
  ): LaunchSpec {
    const { root } = this;
    const { script, network, reach, connections } = command;
    const { machine } = site;
    const mounts = command.backend !== 'srt';
    const identity = gitIdentity(this.folder, mounts);
    const personal = command.fresh ? scratch : join(this.folder, 'task');
    const home = command.agent?.home ?? join(personal, 'home');
    const tmp = join(personal, 'tmp');
    for (const folder of [home, tmp]) {
      mkdirSync(folder, { recursive: true, mode: 0o700 });
      // An earlier command of the task may have locked it.
      regainAccess(folder, lstatSync(folder));
    }
    const furnished = furnishHome(command, { machine, caches, scratch, home, proxy: proxyVariables?.https_proxy });
    const judge = async (host: string, port: number) =>
      (await import('../network/foreign-proxy.ts')).mayConnect(connections, host, port);
    return {
      ...site,
      ...{ root, scratch, script, network, home, tmp, enter },
      cwd: join(root, command.cwd),
      setup: [...(mounts ? kernelLimits(command) : []), ...furnished.setup],
      binds: [identity.bind, ...furnished.binds, ...site.binds, ...(command.agent?.binds(site.files, scratch) ?? [])],
      streams: command.agent?.streams,
      judge: reach === 'proxy' ? judge : undefined,
      moved: caches.flatMap(({ cache, path, seenAt }) =>
        reach === 'offline' && !command.fresh
          ? []
          : (cache.recorded ?? []).slice(0, 1).map(([file]) => ({ file, from: path, to: seenAt })),
      ),
      environment: {
        ...furnished.environment,
        ...identity.environment,
        ...site.environment,
        ...command.environment,
        ...proxyVariables,
      },
    };
  }

  private async runWatched(backend: Backend, command: Command, site: Site, spec: LaunchSpec): Promise<number> {
    const watchdog = new Watchdog(command, {
      root: this.root,
      folder: this.folder,
      shared: [spec.home, spec.tmp, this.caches.folderFor(command, spec.scratch), join(spec.scratch, 'settings')],
      hasCompany: () => this.running.size > 1,
      bytesWritten: site.bytesWritten,
      agentsHome: command.agent?.home,
    });
    const onStart = (initPid: () => number) => {
      void watchdog.watch(initPid);
      command.onStart?.();
    };
    const launch = await LAUNCHERS[backend](spec);
    const ending = AbortSignal.any([command.signal, command.stop ?? [], watchdog.signal].flat());
    this.running.add(command);
    try {
      return await runToEnd(this.root, launch, ending, command.onOutput, onStart);
    } catch (error) {
      if (command.stop?.aborted && error === command.stop.reason) return KILLED;
      throw error;
    } finally {
      await watchdog.finish().finally(() => this.running.delete(command));
    }
  }
}
