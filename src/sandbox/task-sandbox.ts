import { existsSync, lstatSync, mkdirSync, mkdtempSync, realpathSync, statfsSync } from 'node:fs';
import { join, relative } from 'node:path';
import { setTimeout as pause } from 'node:timers/promises';
import { Problem } from '../base/problem.ts';
import type { Changeset } from '../files/change.ts';
import * as say from '../messages/sandbox.ts';
import { BACKENDS, makeScratchFolder, removeScratchFolder } from './backends.ts';
import { collect } from './collect.ts';
import type { Backend, Bind, Layer } from './layer.ts';
import { Outputs } from './outputs.ts';
import type { SandboxPlan } from './plan.ts';
import { runToEnd } from './process.ts';
import { machineFor } from './toolchains.ts';
import { outermost, regainAccess, removeTree, sizeOf, within } from './tree.ts';
import { type HiddenBecause, type View, Viewer } from './view.ts';

/** Folders of the gate's own that a command is given, with the variables that tell of them. */
export interface Attachment {
  readonly binds: readonly Bind[];
  readonly environment: Readonly<Record<string, string>>;
}

/** A plan, and the caller's hold on its run. */
export interface Command extends SandboxPlan {
  /** Ends the command. Its reason is what `run` then throws. */
  readonly signal: AbortSignal;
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
  /** Where the command saw the project, if not at its own path. */
  readonly alias?: string;
  /** Throws a `Problem` if what it wrote cannot be offered: it is stale, or too large. */
  effects(): { changes: Changeset; outputs: Outputs; dropped: readonly string[] };
  release(): void;
}

const MEGABYTE = 2 ** 20;
const DEFAULT_CAP_MB = 4096;
const WATCH_EVERY_MS = 200;
// File times lag the clock by up to a tick. A save that they date before the start is in before we read anything.
const CLOCK_TICK_MS = 12;

const freeBytes = (folder: string) => {
  const { bavail, bsize } = statfsSync(folder);
  return bavail * bsize;
};

/** All that one task's commands share: a `HOME`, a `/tmp`, and layers that are used again. */
export class TaskSandbox {
  private readonly folder: string;
  private readonly stateFolder: string;
  private readonly viewer: Viewer;
  private readonly idleLayers: Layer[] = [];
  private running = 0;

  constructor(
    private readonly backend: Backend,
    private readonly root: string,
    stateFolder: string,
  ) {
    this.folder = makeScratchFolder(stateFolder);
    this.stateFolder = realpathSync(stateFolder);
    this.viewer = new Viewer(root, this.folder);
  }

  get busy(): boolean {
    return this.running > 0;
  }

  /** Someone has cleared its folder away, and with it all that the layers remember having built. */
  get lost(): boolean {
    return !existsSync(this.folder);
  }

  close(): void {
    removeScratchFolder(this.folder);
  }

  async run(command: Command): Promise<Finished> {
    const layer = this.idleLayers.pop() ?? new BACKENDS[this.backend](this.newFolder('stage'), this.root);
    const personal = command.fresh ? this.newFolder('fresh') : join(this.folder, 'task');
    this.running += 1;
    const release = () => {
      this.running -= 1;
      this.idleLayers.push(layer);
      if (command.fresh) removeTree(personal);
    };
    try {
      return { ...(await this.runOn(layer, personal, command)), release };
    } catch (error) {
      release();
      throw error;
    }
  }

  private async runOn(layer: Layer, personal: string, command: Command): Promise<Omit<Finished, 'release'>> {
    const { root, stateFolder } = this;
    const { script, network, reach, enter } = command;
    const cwd = join(root, command.cwd);
    const startedAt = Date.now() + 1;
    const seen = this.viewer.look(command.view);
    const hiddenCwd = outermost(command.cwd, (at) => seen.hidden.has(at));
    if (hiddenCwd) throw new Problem('cwd_hidden', say.folderHidden(hiddenCwd));
    const { binds = [], environment: attached } = (await command.attach?.(seen)) ?? {};
    // A mount needs a folder to stand on, and that folder is none of the command's changes.
    const mountPoints = binds.flatMap(({ target }) => (within(root, target) ? relative(root, target) : []));
    const view = { ...seen, standIns: new Map([...seen.standIns, ...mountPoints.map((at) => [at, {}] as const)]) };

    const [home, tmp] = [join(personal, 'home'), join(personal, 'tmp')];
    for (const folder of [home, tmp]) {
      mkdirSync(folder, { recursive: true, mode: 0o700 });
      // An earlier command of the task may have locked it.
      regainAccess(folder, lstatSync(folder));
    }
    const machine = machineFor({ root, stateFolder, paths: command.mounts, reach, view });
    const environment = { ...machine.variables, ...attached, ...command.environment, ...command.proxyVariables };

    const untilTick = startedAt + CLOCK_TICK_MS - Date.now();
    const ready = untilTick > 0 ? pause(untilTick) : undefined;
    // A copy reads the project's files as it is prepared. On an overlay only the command does, so the sandbox can start.
    if (this.backend !== 'overlay') await ready;
    const baseline = layer.prepare(view);
    const launch = await layer.launch({
      root,
      stateFolder,
      script,
      cwd,
      environment,
      network,
      machine,
      binds,
      enter,
      home,
      tmp,
    });

    const cap = this.watchSize(() => sizeOf(layer.files) - baseline + sizeOf(personal));
    let exitCode: number;
    try {
      const signal = AbortSignal.any([command.signal, cap.signal]);
      exitCode = await runToEnd(root, { ...launch, ready }, signal, command.onOutput, command.onStart);
      cap.measure();
      cap.signal.throwIfAborted();
    } finally {
      cap.stop();
      if (cap.signal.aborted) for (const folder of [layer.files, personal]) removeTree(folder);
    }

    const effects = () => {
      const { changes, outputs, dropped } = collect(layer, view, startedAt);
      return { changes, dropped, outputs: new Outputs(outputs, layer, view, machine, startedAt) };
    };
    return { exitCode, hidden: view.hidden, alias: layer.alias, effects };
  }

  /** Adding up a tree is slow, so it is done only when the disk has lost enough room to make it worth it. */
  private watchSize(used: () => number) {
    let freeBefore = freeBytes(this.folder);
    const capBytes = Math.min((Number(process.env.DUCKGATE_LAYER_MB) || DEFAULT_CAP_MB) * MEGABYTE, freeBefore / 2);
    const overflow = new AbortController();
    const full = () => new Problem('too_large', say.layerFull(Math.round(capBytes / MEGABYTE)));
    const measure = () => {
      // A copy that has vanished would read as a command that deleted every file.
      if (this.lost) overflow.abort(new Problem('sandbox_failed', say.stageLost));
      else if (used() > capBytes) overflow.abort(full());
    };
    const timer = setInterval(() => {
      try {
        const free = freeBytes(this.folder);
        if (Math.abs(freeBefore - free) < capBytes / 8) return;
        freeBefore = free;
      } catch {
        // Thrown from a timer, this would end the server. `measure` sees what is wrong.
      }
      measure();
    }, WATCH_EVERY_MS);
    return { signal: overflow.signal, measure, stop: () => clearInterval(timer) };
  }

  private newFolder(kind: string): string {
    return mkdtempSync(join(this.folder, `${kind}-`));
  }
}

const MOST_SANDBOXES = 4;
const sandboxes = new Map<string, TaskSandbox>();

/** The sandbox of a task. It lasts until `onEnd` says so, but those of the tasks least lately used are cleared away. */
export function sandboxOf(
  task: string,
  backend: Backend,
  root: string,
  stateFolder: string,
  onEnd: (close: () => void) => void,
): TaskSandbox {
  const key = JSON.stringify([task, backend, root, stateFolder]);
  if (sandboxes.get(key)?.lost) sandboxes.delete(key);
  const sandbox = sandboxes.get(key) ?? new TaskSandbox(backend, root, stateFolder);
  if (!sandboxes.delete(key)) {
    onEnd(() => {
      if (sandboxes.get(key) === sandbox) sandboxes.delete(key);
      sandbox.close();
    });
  }
  for (const [oldKey, old] of sandboxes) {
    if (sandboxes.size < MOST_SANDBOXES || old.busy) continue;
    old.close();
    sandboxes.delete(oldKey);
  }
  sandboxes.set(key, sandbox);
  return sandbox;
}
