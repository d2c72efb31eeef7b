import type { Stats } from 'node:fs';
import type { Problem } from '../base/problem.ts';
import type { Entry } from '../files/change.ts';
import { PathMap } from '../files/path-map.ts';
import { permissions } from '../files/walk.ts';

/** Records what the gate put at a path of the copy. */
export interface Placed {
  /** Holds its stamp in the copy. */
  readonly copy: string;
  /** Says what it was made from: the stamp of the person's file, or the content itself. It is empty if unknown. */
  readonly source: string | Entry;
}

/** Records what a command has left at a path of the copy, in place of what the gate put there. */
export interface Touch {
  /** Is `null` if it removed the path. */
  readonly stats: Stats | null;
  /** Holds what it replaced, unless that is not known, as when the person saved their file at the same instant. */
  base?: Entry | null;
  /** Holds the copy's `clock` when it was found. */
  readonly at: number;
  /** Holds its content, once a snapshot has read it. */
  entry?: Entry | null;
  /** Says why it stays in the copy, once that is known: the outermost ignored path, or why it may not land. */
  ignoredAt?: string;
  refusal?: Problem;
  /** Says that only the draft's ignore rules keep it out. */
  isIgnoredByDraft?: boolean;
  /** Marks a folder that is changed only for the sake of what stays in it. */
  isHolder?: boolean;
  /** Says that it has been applied or put back. */
  isSettled?: boolean;
}

/** Keeps the account of a working copy. Each path in it is as `placed` says, unless it is `touched`. */
export class Ledger {
  readonly touched = new PathMap<Touch>();
  /** Lists the folders that hold a name which no string can spell, or a path too long to open. */
  readonly strays = new Set<string>();
  /** Rises before each command, which tells its touches from earlier ones. */
  clock = 0;
  /** Rises when a path is placed or removed. */
  namesVersion = 0;
  /** Says that something that commands saw is hidden now, and what they left may hold its content. */
  hasNarrowed = false;

  constructor(readonly placed: PathMap<Placed>) {}
}

const STAMP = Buffer.alloc(36);

/** Makes a stamp that changes with the file. A folder's leaves out its time, as its contents are compared singly. */
export function stampOf(stats: Stats): string;
export function stampOf(stats: Stats | null | undefined): string | undefined;
export function stampOf(stats: Stats | null | undefined): string | undefined {
  if (!stats) return undefined;
  if (stats.isDirectory()) return `folder ${permissions(stats)}`;
  // There is one for every file, and a number's bytes are far quicker to write than its digits.
  let end = STAMP.write(stats.isSymbolicLink() ? 'link' : 'file');
  for (const part of [stats.ino, stats.ctimeMs, stats.mtimeMs, stats.size]) end = STAMP.writeDoubleLE(part, end);
  return STAMP.toString('latin1');
}

export function kindOf(placed: Placed | undefined): 'file' | 'symlink' | 'folder' | undefined {
  return placed && (placed.copy.startsWith('folder') ? 'folder' : placed.copy.startsWith('link') ? 'symlink' : 'file');
}
