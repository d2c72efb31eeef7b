import { execFile } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { existsSync, readdirSync, renameSync, statfsSync } from 'node:fs';
import { release } from 'node:os';
import { join } from 'node:path';
import { setTimeout as pause } from 'node:timers/promises';
import { Problem } from '../base/problem.ts';
import { requireProgram } from '../files/programs.ts';
import { bytesOnDisk, ifReadable, sizeOf, statsAt } from '../files/walk.ts';
import * as say from '../messages/sandbox.ts';
import type { SandboxPlan } from './plan.ts';
import { Usage } from './usage.ts';

const MEGABYTE = 2 ** 20;
const DEFAULT_CAP_MB = 4096;
const WATCH_EVERY_MS = 100;

const megabytes = (bytes: number) => Math.round(bytes / MEGABYTE);

function freeBytes(folder: string): number {
  const { bavail, bsize } = statfsSync(folder);
  return bavail * bsize;
}

/** Writes shell lines that have the kernel hold the limits too. One fails only if a lower limit holds already. */
export function kernelLimits({ processes, maxMemory }: SandboxPlan): string[] {
  // Older kernels count all of the person's processes against the limit.
  const countsSandboxOnly = release().localeCompare('5.14', 'en', { numeric: true }) >= 0;
  return [
    ...(countsSandboxOnly ? [`ulimit -u ${processes}`] : []),
    // This is off by default: it counts memory that is only reserved, and sanitizers reserve terabytes.
    ...(maxMemory ? [`ulimit -d ${Math.ceil(maxMemory / 1024)}`] : []),
  ];
}

/** Says that a command has written more than it may. What it wrote has to go, in every mode. */
export class Overflow extends Problem {}

/** Says where a command can write. */
export interface Disk {
  readonly root: string;
  /** Names the working copy's folder, which holds all the rest. */
  readonly folder: string;
  /** Lists `HOME`, `/tmp` and the like. */
  readonly shared: readonly string[];
  /** Tests whether another command runs in the working copy. */
  hasCompany(): boolean;
  /** Measures what the command has written to the working copy. */
  bytesWritten(): Promise<number>;
  /** Names a whole agent's lasting `HOME`. Only the disk's room limits one; being mostly idle, it is watched less. */
  readonly agentsHome?: string;
}

/** Watches one command's processes, memory and writes. `signal` fires with the reason to stop it. */
export class Watchdog {
  private readonly stopping = new AbortController();
  readonly signal = this.stopping.signal;
  private readonly capBytes: number;
  private freeBefore: number;
  private watching = true;

  constructor(
    private readonly plan: SandboxPlan,
    private readonly disk: Disk,
  ) {
    this.freeBefore = freeBytes(disk.folder);
    const wanted = (Number(process.env.DUCKGATE_LAYER_MB) || DEFAULT_CAP_MB) * MEGABYTE;
    this.capBytes = Math.min(disk.agentsHome ? Infinity : wanted, this.freeBefore / 2);
  }

  /** Watches a running shell. Without a first process, as under sandbox-runtime, only named files are watched. */
  async watch(init: () => number): Promise<void> {
    try {
      for (;;) {
        await pause(WATCH_EVERY_MS * (this.disk.agentsHome ? 10 : 1), undefined, { ref: false });
        if (!this.watching) return;
        const usage = init() ? new Usage(init()) : undefined;
        if (usage) await this.checkProcesses(usage);
        if (this.diskMoved()) await this.checkDisk(usage);
      }
    } catch (reason) {
      this.stopping.abort(reason);
    }
  }

  /** Frees what overflowed once the command has ended, and throws if a limit was passed. */
  async finish(): Promise<void> {
    this.watching = false;
    await this.checkDisk().catch((reason) => this.stopping.abort(reason));
    if (this.signal.aborted) await this.makeRoom();
    this.signal.throwIfAborted();
  }

  private async checkProcesses(usage: Usage): Promise<void> {
    const { processes, mostBytes } = await usage.processesAndMemory();
    const { plan } = this;
    if (processes >= plan.processes) throw new Problem('too_large', say.tooManyProcesses(plan.processes));
    if (mostBytes > plan.memoryBytes && (await usage.exactMemory()) > plan.memoryBytes) {
      throw new Problem('too_large', say.tooMuchMemory(megabytes(plan.memoryBytes)));
    }
  }

  /** Tests whether the disk's free room has changed enough to be worth adding up a tree, which is slow. */
  private diskMoved(): boolean {
    if (!existsSync(this.disk.folder)) return true;
    const free = freeBytes(this.disk.folder);
    if (Math.abs(this.freeBefore - free) < this.capBytes / 8) return false;
    this.freeBefore = free;
    return true;
  }

  private async checkDisk(usage?: Usage): Promise<void> {
    const [agentsHome, hadCompany] = [this.disk.agentsHome, this.disk.hasCompany()];
    // Its cap is half of the room at its start. What earlier runs left in its `HOME` must not count.
    if (agentsHome && freeBytes(this.disk.folder) >= this.capBytes) return;
    const own = (await usage?.unlinkedBytes()) ?? 0;
    let shared = await this.disk.bytesWritten();
    for (const folder of this.disk.shared) shared += await sizeOf(folder);
    // A command is not stopped for what its neighbour wrote.
    if (usage && (hadCompany || this.disk.hasCompany())) shared = Math.min(shared, await usage.bytesWritten());
    if (own + shared <= this.capBytes) return;
    if (agentsHome) throw new Problem('too_large', say.filledTheDisk(agentsHome));
    throw new Overflow('too_large', say.wroteTooMuch(megabytes(this.capBytes)));
  }

  /** Clears the largest things from `HOME` and `/tmp` until half of the cap is free. Other commands need the rest. */
  private async makeRoom(): Promise<void> {
    const entries: { place: string; bytes: number }[] = [];
    for (const folder of this.disk.shared.filter((each) => each !== this.disk.agentsHome)) {
      for (const place of (ifReadable(() => readdirSync(folder)) ?? []).map((name) => join(folder, name))) {
        const stats = statsAt(place);
        if (stats) entries.push({ place, bytes: stats.isDirectory() ? await sizeOf(place) : bytesOnDisk(stats) });
      }
    }
    let total = entries.reduce((sum, { bytes }) => sum + bytes, 0);
    for (const { place, bytes } of entries.sort((a, b) => b.bytes - a.bytes)) {
      if (total <= this.capBytes / 2) return;
      const away = join(this.disk.folder, 'trash', randomUUID());
      ifReadable(() => renameSync(place, away));
      // A running command may still be in there, and `rm` cannot be led along a link. What it leaves goes later.
      await new Promise((done) => execFile(requireProgram('rm', this.disk.root), ['-rf', away], { env: {} }, done));
      total -= bytes;
    }
  }
}
