import { type FSWatcher, readFileSync, statfsSync, watch } from 'node:fs';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { attempt, errorCode } from '../base/problem.ts';
import { ignoresCase } from '../files/letter-case.ts';
import { PathMap } from '../files/path-map.ts';
import { childOf } from '../files/paths.ts';

// These are the file systems, by their numbers in statfs(2), whose every change makes an event at once. A network or a
// shared folder tells nothing of what another machine does.
const LOCAL = {
  ext4: 0xef53,
  xfs: 0x58465342,
  btrfs: 0x9123683e,
  tmpfs: 0x01021994,
  overlay: 0x794c7630,
  f2fs: 0xf2f52010,
  zfs: 0x2fc12fc1,
};
// Linux holds twice as many events for a process, and drops the rest. Node does not say when it has.
const MOST_AT_ONCE = 8192;

const all = new Set<Watch>();
let eventsThisTurn = 0;
let watchesLeft: number | undefined;

function countEvent(): void {
  if (eventsThisTurn++ === 0) setImmediate(() => (eventsThisTurn = 0));
  if (eventsThisTurn === MOST_AT_ONCE) for (const each of all) each.mark('');
}

/** Takes half of the system's watches. The other half is for the person's editor and dev server. */
const halfOfTheWatches = () =>
  Number(attempt(() => readFileSync('/proc/sys/fs/inotify/max_user_watches', 'utf8')) ?? 0) / 2;

/** Waits until events are read. The kernel has queued them all by now, and the second turn comes after the reading. */
const eventsRead = () => nextTurn().then(() => nextTurn());

/** Tells which paths of a tree may have changed. Where events cannot be trusted, that is always all of them. */
export class Watch {
  private readonly watchers = new PathMap<FSWatcher>();
  private doubtful: Set<string>;
  isBlind: boolean;

  constructor(
    root: string,
    private readonly onEvent: () => void,
    doubtful: readonly string[] = [''],
  ) {
    this.doubtful = new Set(doubtful);
    this.isBlind =
      process.platform !== 'linux' || !Object.values(LOCAL).includes(statfsSync(root).type) || ignoresCase(root);
    all.add(this);
  }

  /** Watches a folder of the tree, which is at `place`. Call it before the folder is listed. */
  add(folder: string, place: string): void {
    if (this.isBlind || this.watchers.get(folder)) return;
    watchesLeft ??= halfOfTheWatches();
    try {
      if (watchesLeft < 1) throw new Error('no watches are left');
      const watcher = watch(place, { persistent: false }, (_, name) => {
        countEvent();
        this.mark(childOf(folder, name ?? ''));
        this.onEvent();
      });
      this.watchers.set(
        folder,
        watcher.on('error', () => this.goBlind()),
      );
      watchesLeft -= 1;
    } catch (error) {
      // Its parent tells when such a folder comes back.
      if (!['ENOENT', 'ENOTDIR', 'EACCES'].includes(errorCode(error) ?? '')) this.goBlind();
    }
  }

  /** Puts a path in doubt, with all that it holds. */
  mark(path: string): void {
    this.doubtful.add(path);
  }

  /** Returns the paths in doubt, parents first, and forgets them. The root stands for everything. */
  async take(): Promise<string[]> {
    await eventsRead();
    const paths = this.isBlind || this.doubtful.has('') ? [''] : [...this.doubtful].sort();
    this.doubtful = new Set();
    // A folder of the same name may be another one by now.
    for (const path of paths) this.unwatch(path);
    return paths;
  }

  /** Forgets the events, for when the gate alone has been at work in the tree. */
  async forget(): Promise<void> {
    await eventsRead();
    this.doubtful.clear();
  }

  close(): void {
    this.goBlind();
    all.delete(this);
  }

  private goBlind(): void {
    this.isBlind = true;
    this.unwatch('');
  }

  unwatch(path: string): void {
    for (const [, watcher] of this.watchers.entries(path)) {
      watcher.close();
      watchesLeft = (watchesLeft ?? 0) + 1;
      // The kernel queues an event for this too.
      countEvent();
    }
    this.watchers.delete(path, { below: true });
  }
}
