import { mkdtempSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as pause } from 'node:timers/promises';
import { clearTree } from '../files/walk.ts';
import { BACKENDS } from './backends.ts';
import type { Backend, LiveLayer } from './launch.ts';

// A command that runs this long may never end, or may be waiting for the very command that waits for it.
const PATIENCE_MS = 10_000;
const LOOK_EVERY_MS = 10;

/** A task's layers. Overlays cost nothing, so each command gets one at once. Commands take turns on one copy. */
export class LayerPool {
  private readonly folders = new Map<LiveLayer, string>();
  private idle: LiveLayer | undefined;
  private waitUntil = 0;

  constructor(
    private readonly backend: Backend,
    private readonly root: string,
    private readonly folder: string,
  ) {}

  async take(signal: AbortSignal): Promise<LiveLayer> {
    while (this.backend !== 'overlay' && !this.idle && performance.now() < this.waitUntil) {
      await pause(LOOK_EVERY_MS);
      signal.throwIfAborted();
    }
    const layer = this.idle ?? this.make();
    this.idle = undefined;
    // The time that a copy takes to make does not count.
    this.waitUntil = Number.POSITIVE_INFINITY;
    return layer;
  }

  /** Call it when the command on a layer has started. */
  started(): void {
    this.waitUntil = performance.now() + PATIENCE_MS;
  }

  /** Only one layer is kept, and none that has `overflowed`. */
  async giveBack(layer: LiveLayer, overflowed: boolean): Promise<void> {
    if (!this.idle && !overflowed) {
      this.idle = layer;
      return;
    }
    const folder = this.folders.get(layer) as string;
    this.folders.delete(layer);
    if (overflowed) this.waitUntil = 0;
    await clearTree(folder);
  }

  private make(): LiveLayer {
    const folder = mkdtempSync(join(this.folder, 'layer-'));
    const layer = new BACKENDS[this.backend](folder, this.root);
    this.folders.set(layer, folder);
    return layer;
  }
}
