import { chmodSync, closeSync, constants, fstatSync, lstatSync, openSync, type Stats } from 'node:fs';
import { errorCode } from '../base/problem.ts';

// This file reaches into a tree that a command can change at any instant, and never follows one of its links.

/** Is true on Linux, which can name an open descriptor. Elsewhere, touch a tree only while no command runs in it. */
export const CAN_HOLD = process.platform === 'linux';

// This flag opens anything, whatever its mode, and waits on no pipe.
const O_PATH = 0o10000000;
// A call gives one of these when something else has been put in its way.
const OUT_OF_REACH = ['ENOENT', 'ENOTDIR', 'EISDIR', 'ENOTEMPTY', 'EEXIST', 'ELOOP', 'EACCES', 'EINVAL'];

export const isOutOfReach = (error: unknown) => OUT_OF_REACH.includes(errorCode(error) ?? '');

export interface Held {
  /** Leads to the same file or folder, whatever is renamed or swapped for a link meanwhile. */
  readonly place: string;
  readonly stats: Stats;
  release(): void;
}

/** Lists the owner's rights that each use needs. A command can take them away, so they are lent while it is held. */
const NEEDED = { read: 0o400, list: 0o500, change: 0o700, chmod: 0 };
export type Use = keyof typeof NEEDED;

/** Opens `path` below `root` one name at a time: a file to read, or else a folder. Nothing, if the way is closed. */
export function hold(root: string, path: string, use: Use): Held | undefined {
  const undoings: (() => void)[] = [];
  const release = () => {
    for (const undo of undoings.splice(0).reverse()) undo();
  };
  const open = (name: string, purpose: Use): Held | undefined => {
    const descriptor = CAN_HOLD ? openSync(name, O_PATH | constants.O_NOFOLLOW) : undefined;
    if (descriptor !== undefined) undoings.push(() => closeSync(descriptor));
    const place = descriptor === undefined ? name : `/proc/self/fd/${descriptor}`;
    const stats = descriptor === undefined ? lstatSync(name) : fstatSync(descriptor);
    if (!(purpose === 'read' ? stats.isFile() : stats.isDirectory())) return undefined;
    if ((stats.mode & NEEDED[purpose]) !== NEEDED[purpose] && process.getuid?.() !== 0) {
      chmodSync(place, stats.mode | NEEDED[purpose]);
      undoings.push(() => chmodSync(place, stats.mode));
    }
    return { place, stats, release };
  };
  const names = path === '' ? [] : path.split('/');
  try {
    let held = open(root, names.length === 0 ? use : 'list');
    for (const [index, name] of names.entries()) {
      held = held && open(`${held.place}/${name}`, index === names.length - 1 ? use : 'list');
    }
    if (!held) release();
    return held;
  } catch (error) {
    release();
    if (isOutOfReach(error)) return undefined;
    throw error;
  }
}

/** Holds `path` for as long as `work` takes. Returns nothing if the way is closed. */
export async function holding<Result>(
  root: string,
  path: string,
  use: Use,
  work: (place: string) => Result | Promise<Result>,
): Promise<Result | undefined> {
  const held = hold(root, path, use);
  try {
    return held && (await work(held.place));
  } catch (error) {
    if (isOutOfReach(error)) return undefined;
    throw error;
  } finally {
    held?.release();
  }
}
