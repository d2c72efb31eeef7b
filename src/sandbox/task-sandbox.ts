import { existsSync, lstatSync, mkdirSync, mkdtempSync, realpathSync } from 'node:fs';
import { join, relative } from 'node:path';
import { setTimeout as pause } from 'node:timers/promises';
import { Problem } from '../base/problem.ts';
import type { Changeset } from '../files/change.ts';
import { tellingApart } from '../files/letter-case.ts';
import type { DraftLayer, Tree } from '../files/tree.ts';
import { bytesOnDisk, CLOCK_TICK_MS, clearTree, outermost, regainAccess, type Weigh, within } from '../files/walk.ts';
import * as say from '../messages/sandbox.ts';
import { Outputs } from '../working-copy/outputs.ts';
import { type HiddenBecause, type View, Viewer } from '../working-copy/view.ts';
import { clearScratchFolder, makeScratchFolder } from './backends.ts';
import { collect } from './collect.ts';
import { gitIdentity } from './git-identity.ts';
import { homeLinks } from './home.ts';
import type { Backend, Bind, LaunchSpec, Layer, LiveLayer } from './launch.ts';
import { LayerPool } from './layer-pool.ts';
import { kernelLimits, Watchdog } from './limits.ts';
import { Mirror } from './mirror.ts';
import { type SandboxPlan, unsupportedBy } from './plan.ts';
import { mayRunPnpm, pnpmStore, storeVariables } from './pnpm.ts';
import { runToEnd } from './process.ts';
import { machineFor, packagesOutside } from './toolchains.ts';

/** Folders of the gate's own that a command is given, with the variables that tell of them. */
interface Attachment {
  readonly binds: readonly Bind[];
  readonly environment: Readonly<Record<string, string>>;
}

/** A plan, and the caller's hold on its run. */
export interface Command extends SandboxPlan {
  /** Ends the command. Its reason is what `run` then throws. */
  readonly signal: AbortSignal;
  /** Ends the command too, but as if it had been killed: `run` returns, and its changes count. */
  readonly stop?: AbortSignal;
  /** See `LaunchSpec`. Only bubblewrap can use it. */
  readonly enter?: readonly string[];
  /** Name the gate's proxy. They win over the plan's variables. */
  readonly proxyVariables?: Readonly<Record<string, string>>;
  /** Under sandbox-runtime, whose own proxy is used: whether a connection may be made. */
  judge?(host: string, port: number): Promise<boolean>;
  attach?(view: View): Promise<Attachment>;
  /** Called once the shell runs. */
  onStart?(): void;
  onOutput(chunk: Buffer): void;
}

/** A command that has ended. What it wrote stays on its layer until `release`. */
export interface Finished {
  readonly exitCode: number;
  readonly hidden: ReadonlyMap<string, HiddenBecause>;
  /** Linked packages outside the root that it could not see, such as `../core`. `toolchain_paths` shows them. */
  readonly hiddenPackages: readonly string[];
  /** Where the command saw the project, if not at its own path. */
  readonly alias?: string;
  /** Throws a `Problem` if what it wrote cannot be offered: it is stale, or too large. */
  effects(): { changes: Changeset; outputs: Outputs; dropped: readonly string[] };
  release(): void;
}

const KILLED = 137;

/** All that one task's commands share: a `HOME`, a `/tmp`, and layers that are used again. */
export class TaskSandbox {
  readonly folder: string;
  private readonly stateFolder: string;
  private readonly viewer: Viewer;
  private readonly layers: LayerPool;
  private readonly closing = new AbortController();
  /** The commands whose processes are running. */
  private readonly running = new Set<Command>();
  /** How many commands have not been released and cleared away. */
  private held = 0;

  constructor(
    private readonly backend: Backend,
    private readonly root: string,
    stateFolder: string,
    private readonly draft?: DraftLayer,
  ) {
    this.folder = makeScratchFolder(stateFolder);
    this.stateFolder = realpathSync(stateFolder);
    this.viewer = new Viewer({ root, draft }, this.folder);
    this.layers = new LayerPool(backend, root, this.folder);
  }

  /** Whether its folder has the only copy of some work. It is then not cleared away to make room. */
  holdsWork = () => false;

  get busy(): boolean {
    return this.held > 0;
  }

  /** Someone has cleared its folder away, and with it all that the layers remember having built. */
  get lost(): boolean {
    return !existsSync(this.folder);
  }

  /** Ends its commands. Its folder goes once they have, as a tree that is still changing cannot be cleared safely. */
  close(): void {
    if (this.closing.signal.aborted) return;
    this.closing.abort(new Problem('sandbox_failed', say.stageLost));
    this.clearIfDone();
  }

  private async clearAfter(own: string): Promise<void> {
    // What this cannot remove goes with the task.
    await clearTree(own).catch(() => {});
    this.held -= 1;
    this.clearIfDone();
  }

  private clearIfDone(): void {
    if (this.closing.signal.aborted && !this.busy) void clearScratchFolder(this.folder);
  }

  async run(command: Command): Promise<Finished> {
    const unsupported = unsupportedBy(command);
    if (unsupported) throw new Problem('no_sandbox', unsupported);
    this.closing.signal.throwIfAborted();
    const own = mkdtempSync(join(this.folder, 'command-'));
    this.held += 1;
    let released = false;
    const release = () => {
      if (!released) void this.clearAfter(own);
      released = true;
    };
    try {
      return { ...(await this.runOnLayer(command, own)), release };
    } catch (error) {
      release();
      throw error;
    }
  }

  private async runOnLayer(command: Command, own: string): Promise<Omit<Finished, 'release'>> {
    const live = command.background
      ? new Mirror(join(own, 'mirror'), { root: this.root, draft: this.draft }, this.backend === 'overlay')
      : await this.layers.take(command.signal);
    let overflowed = false;
    try {
      return await this.runOn(live, command, own);
    } catch (error) {
      overflowed = error instanceof Problem && error.code === 'too_large';
      throw error;
    } finally {
      await (live instanceof Mirror ? live.stop() : this.layers.giveBack(live, overflowed));
    }
  }

  private async runOn(live: LiveLayer, command: Command, own: string): Promise<Omit<Finished, 'release'>> {
    const began = Date.now() + 1;
    const { shown, spec } = await this.setUp(command, command.fresh ? own : join(this.folder, 'task'));
    // File times lag the clock. A save that they date before the start must be in before we read anything.
    const untilTick = began + CLOCK_TICK_MS - Date.now();
    const ready = untilTick > 0 ? pause(untilTick) : undefined;
    // A copy reads the project's files as it is prepared. On an overlay only the command does, so the sandbox can start.
    if (this.backend !== 'overlay' || command.background) await ready;
    await live.prepare(shown);
    const exitCode = await this.runWatched(live, command, spec, ready);

    const { view, startedAt } = live instanceof Mirror ? await live.settle() : { view: shown, startedAt: began };
    const { machine } = spec;
    const layer = await takeLayer(live, view, join(own, 'writes'));
    const effects = () => {
      const { written, removed } = layer.writes(view);
      const exact = tellingApart(view, [...written.keys(), ...removed]);
      const { changes, outputs, dropped } = collect(layer, exact, startedAt);
      return { changes, dropped, outputs: new Outputs(outputs, layer, exact, machine, startedAt) };
    };
    return {
      exitCode,
      hidden: view.hidden,
      hiddenPackages: packagesOutside(this.root, machine),
      alias: layer.alias,
      effects,
    };
  }

  /** Works out what the command sees. `personal` holds its `HOME` and `/tmp`. */
  private async setUp(command: Command, personal: string): Promise<{ shown: View; spec: LaunchSpec }> {
    const { root, stateFolder } = this;
    const { script, network, reach, enter } = command;
    const seen = this.viewer.look(command.view);
    const hiddenCwd = outermost(command.cwd, (at) => seen.hidden.has(at));
    if (hiddenCwd) throw new Problem('cwd_hidden', say.folderHidden(hiddenCwd));
    const mounts = this.backend !== 'srt';
    const identity = gitIdentity(this.folder, mounts);
    const attached = await command.attach?.(seen);
    const binds = [identity.bind, ...(attached?.binds ?? [])];
    // A mount needs a folder to stand on, and that folder is none of the command's changes.
    const mountPoints = binds.flatMap(({ target }) => (within(root, target) ? relative(root, target) : []));
    const shown = { ...seen, standIns: new Map([...seen.standIns, ...mountPoints.map((at) => [at, {}] as const)]) };

    const [home, tmp, store] = [join(personal, 'home'), join(personal, 'tmp'), join(personal, 'pnpm-store')];
    for (const folder of [home, tmp, store]) {
      mkdirSync(folder, { recursive: true, mode: 0o700 });
      // An earlier command of the task may have locked it.
      regainAccess(folder, lstatSync(folder));
    }
    const machine = machineFor({ root, stateFolder, paths: command.mounts, reach, view: shown });
    const installs = (command.fresh || reach !== 'offline') && mayRunPnpm(root, script);
    // Two mounts must not share an upper folder, and only a fresh command has one to itself.
    const work =
      installs && command.fresh && this.backend === 'overlay' ? mkdtempSync(join(personal, 'work-')) : undefined;
    const pnpm = installs ? pnpmStore(root, machine, store, work) : undefined;
    const environment = {
      ...machine.variables,
      ...identity.environment,
      ...attached?.environment,
      ...command.environment,
      ...(pnpm && storeVariables(mounts ? pnpm.path : pnpm.own)),
      ...command.proxyVariables,
    };
    const setup = [...(mounts ? kernelLimits(command) : []), ...homeLinks(command.mounts, machine)];
    const cwd = join(root, command.cwd);
    const judge = reach === 'proxy' ? command.judge : undefined;
    const spec = { root, stateFolder, script, setup, cwd, environment, network, machine, binds, enter, home, tmp };
    return { shown, spec: { ...spec, judge, pnpmStore: pnpm } };
  }

  private async runWatched(
    live: LiveLayer,
    command: Command,
    spec: LaunchSpec,
    ready: Promise<void> | undefined,
  ): Promise<number> {
    // Output is copied into the project with its holes filled in.
    const weigh: Weigh = (path, stats) =>
      Math.max(
        bytesOnDisk(stats),
        stats.size > bytesOnDisk(stats) && command.view.output(path, false) ? stats.size : 0,
      );
    const watchdog = new Watchdog(command, {
      root: this.root,
      folder: this.folder,
      shared: [spec.home, spec.tmp, ...(spec.pnpmStore ? [spec.pnpmStore.own] : [])],
      hasCompany: () => !command.fresh && [...this.running].some((other) => other !== command && !other.fresh),
      layerBytes: () => live.size(weigh),
    });
    const onStart = (initPid: () => number) => {
      void watchdog.watch(initPid);
      if (!command.background) this.layers.started();
      command.onStart?.();
    };
    const launch = { ...(await live.launch(spec)), ready };
    const endings = [command.signal, command.stop, this.closing.signal, watchdog.signal, live.signal];
    this.running.add(command);
    try {
      return await runToEnd(
        this.root,
        launch,
        AbortSignal.any(endings.flatMap((signal) => signal ?? [])),
        command.onOutput,
        onStart,
      );
    } catch (error) {
      if (command.stop?.aborted && error === command.stop.reason) return KILLED;
      throw error;
    } finally {
      this.running.delete(command);
      await watchdog.finish();
    }
  }
}

/** Writes that cannot be taken fail only when they are asked for, so that the exit code still comes back. */
async function takeLayer(live: LiveLayer, view: View, files: string): Promise<Layer> {
  const writes = await live.takeWrites(view, files).then(
    (taken) => () => taken,
    (error) => () => {
      throw error;
    },
  );
  return { files, alias: live.alias, writes };
}

const MOST_SANDBOXES = 4;
const sandboxes = new Map<string, TaskSandbox>();

/** The sandbox of a task. It lasts until `onEnd` says so, but those of the tasks least lately used are cleared away. */
export function sandboxOf(
  task: string,
  backend: Backend,
  { root, draft }: Tree,
  stateFolder: string,
  onEnd: (close: () => void) => void,
): TaskSandbox {
  const key = JSON.stringify([task, backend, root, draft?.folder, stateFolder]);
  if (sandboxes.get(key)?.lost) sandboxes.delete(key);
  const sandbox = sandboxes.get(key) ?? new TaskSandbox(backend, root, stateFolder, draft);
  if (!sandboxes.delete(key)) {
    onEnd(() => {
      if (sandboxes.get(key) === sandbox) sandboxes.delete(key);
      sandbox.close();
    });
  }
  for (const [oldKey, old] of sandboxes) {
    if (sandboxes.size < MOST_SANDBOXES || old.busy || old.holdsWork()) continue;
    old.close();
    sandboxes.delete(oldKey);
  }
  sandboxes.set(key, sandbox);
  return sandbox;
}
