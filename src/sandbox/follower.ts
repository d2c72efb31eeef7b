import { type FSWatcher, watch } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as pause } from 'node:timers/promises';
import { childOf } from '../files/paths.ts';
import type { Tree } from '../files/tree.ts';

// One save makes several events.
const GATHER_MS = 10;
const SWEEP_EVERY_MS = 2000;
// A sweep of a large project is put off, so that sweeping takes a twentieth of the time at most.
const REST_PER_SWEEP = 20;

/** What keeps a tree in step with the project. */
export interface Following {
  /** Brings `paths` up to date. Each says whether an event named it, and did not merely put it in doubt. */
  update(paths: ReadonlyMap<string, boolean>): Promise<void>;
  /** Compares everything, and returns the paths that differ. */
  sweep(): Promise<string[]>;
}

/** Watches a project's folders, and hands changed paths over one batch at a time. Sweeps find what no event told. */
export class Follower {
  private readonly watchers = new Map<string, FSWatcher>();
  private readonly failing = new AbortController();
  /** Fires with the cause once the project can no longer be followed. */
  readonly signal = this.failing.signal;
  private readonly leaveDraft: (() => void) | undefined;
  private waiting = new Map<string, boolean>();
  private queue = Promise.resolve();
  private state: 'new' | 'following' | 'stopped' = 'new';

  constructor(
    private readonly tree: Tree,
    private readonly following: Following,
  ) {
    this.leaveDraft = tree.draft?.onChange((paths) => {
      for (const path of paths) this.add(path, true);
    });
  }

  /** Watches afresh, as a folder of the same name may be another one by now. */
  watch(folder: string): void {
    this.unwatch(folder);
    if (this.state === 'stopped') return;
    try {
      const watcher = watch(join(this.tree.root, folder), { persistent: false }, (_, name) => {
        if (name) this.add(childOf(folder, name), true);
      });
      this.watchers.set(
        folder,
        watcher.on('error', () => this.unwatch(folder)),
      );
    } catch {
      // It has gone, or the system has no watches left. Sweeps still follow it.
    }
  }

  unwatch(folder: string): void {
    this.watchers.get(folder)?.close();
    this.watchers.delete(folder);
  }

  add(path: string, named = false): void {
    // A batch that fails leaves differences behind, which the next sweep finds.
    if (this.waiting.size === 0 && this.state === 'following') this.catchUp(GATHER_MS).catch(() => {});
    this.waiting.set(path, named || this.waiting.get(path) === true);
  }

  /** Hands over what has happened since the first `watch`, and all that follows. */
  async start(): Promise<void> {
    await this.catchUp();
    this.state = 'following';
    this.keepSweeping().catch((cause) => this.failing.abort(cause));
  }

  /** Stops, and brings everything up to date one last time. */
  async finish(): Promise<void> {
    await this.stop();
    for (const path of await this.following.sweep()) this.add(path);
    await this.catchUp();
  }

  /** Resolves once no batch is under way. */
  async stop(): Promise<void> {
    this.state = 'stopped';
    this.leaveDraft?.();
    for (const folder of this.watchers.keys()) this.unwatch(folder);
    await this.queue;
  }

  /** Saves are still handed over while it compares. */
  private async sweep(): Promise<void> {
    const paths = await this.following.sweep();
    if (this.state === 'stopped') return;
    for (const path of paths) this.add(path);
    await this.catchUp();
  }

  private async keepSweeping(): Promise<void> {
    for (let took = 0; ; ) {
      await pause(Math.max(SWEEP_EVERY_MS, took * REST_PER_SWEEP), undefined, { ref: false });
      if (this.state === 'stopped') return;
      const began = performance.now();
      await this.sweep();
      took = performance.now() - began;
    }
  }

  private catchUp(afterMs = 0): Promise<void> {
    const turn = this.queue.then(async () => {
      if (afterMs > 0 && this.waiting.size > 0) await pause(afterMs);
      while (this.waiting.size > 0) {
        const batch = this.waiting;
        this.waiting = new Map();
        await this.following.update(batch);
      }
    });
    this.queue = turn.catch(() => {});
    return turn;
  }
}
