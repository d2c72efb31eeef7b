import { setTimeout as pause } from 'node:timers/promises';
import { shownBy } from './shown.ts';
import type { WorkingCopy } from './working-copy.ts';

// Where there are no events, comparing takes a twentieth of the time at most.
const SWEEP_EVERY_MS = 2000;
const REST_PER_SWEEP = 20;

export interface Followed {
  /** Is called after each round of following while it runs, which has also found what it has written. */
  onFollowed?(): void;
}

/** Keeps a working copy up with the person's files and commits, also while commands run in it. */
export class Follower {
  readonly running = new Set<Followed>();
  /** Settles when each round so far has ended. */
  rounds = Promise.resolve();

  /** Takes a way to the copy, which gives none while it is closed or unsafe to look into. */
  constructor(private readonly currentCopy: () => WorkingCopy | undefined) {}

  /** Makes one round. A round that fails leaves its paths in doubt for the next. */
  async keepUp(): Promise<void> {
    const copy = this.currentCopy();
    const follow = async () => {
      // This comes first, as the files must stand still once the agent has moved its `HEAD`.
      await copy?.repository?.look();
      await copy?.follow();
      await copy?.repository?.follow(shownBy(copy));
    };
    const round = follow().catch(() => {});
    this.rounds = this.rounds.then(() => round);
    await round;
  }

  /** Runs a command that sees each save, as it would bare. What it replaces is noted in time for a merge. */
  async whileRunning(copy: WorkingCopy, command: Followed, run: () => Promise<number>) {
    const keepUp = async () => {
      await this.keepUp();
      for (const each of this.running) each.onFollowed?.();
    };
    const sweep = async () => {
      for (let took = 0; this.running.has(command); ) {
        await pause(Math.max(SWEEP_EVERY_MS, took * REST_PER_SWEEP), undefined, { ref: false });
        const began = performance.now();
        // A commit makes no event, whoever makes it.
        if (this.running.has(command) && (copy.isBlind || copy.repository?.isOutOfStep)) await keepUp();
        took = performance.now() - began;
      }
    };
    this.running.add(command);
    copy.onChange = keepUp;
    void sweep();
    try {
      return await run();
    } catch (error) {
      return { error };
    } finally {
      this.running.delete(command);
      if (this.running.size === 0) copy.onChange = undefined;
    }
  }
}
