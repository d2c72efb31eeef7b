import type { Stats } from 'node:fs';
import type { Problem } from '../base/problem.ts';
import type { Entry } from '../files/change.ts';
import { PathMap } from '../files/path-map.ts';
import { permissions } from '../files/walk.ts';

/** What the gate put at a path of the copy. */
export interface Placed {
  /** Its stamp in the copy. */
  readonly copy: string;
  /** What it was made from: the stamp of the person's file, or the content itself. Empty if that is not known. */
  readonly source: string | Entry;
}

/** What a command has left at a path of the copy, in place of what the gate put there. */
export interface Touch {
  /** `null` if it removed the path. */
  readonly stats: Stats | null;
  /** What it replaced. Missing if that is not known, as when the person saved their file at the same instant. */
  base?: Entry | null;
  /** The copy's `clock` when it was found. */
  readonly at: number;
  /** Its content, once a snapshot has read it. */
  entry?: Entry | null;
  /** Set once it is known to stay in the copy: the outermost path that is ignored, or why it may not land. */
  ignoredAt?: string;
  refusal?: Problem;
  /** Only the draft's ignore rules keep it out. */
  isIgnoredByDraft?: boolean;
  /** A folder that is changed only for the sake of what stays in it. */
  isHolder?: boolean;
  /** It has been applied or put back. */
  isSettled?: boolean;
}

/** The account of a working copy. Each path in it is as `placed` says, unless it is `touched`. */
export class Ledger {
  readonly placed = new PathMap<Placed>();
  readonly touched = new PathMap<Touch>();
  /** The folders that hold a name which no string can spell, or a path too long to open. */
  readonly strays = new Set<string>();
  /** Rises before each command, which tells its touches from earlier ones. */
  clock = 0;
  /** Rises when a path is placed or removed. */
  namesVersion = 0;
  /** Something that commands saw is hidden now, and what they left may hold its content. */
  hasNarrowed = false;
}

/** Changes whenever the file does. A folder's own time moves with its contents, which are compared one by one. */
export function stampOf(stats: Stats): string;
export function stampOf(stats: Stats | null | undefined): string | undefined;
export function stampOf(stats: Stats | null | undefined): string | undefined {
  if (!stats) return undefined;
  if (stats.isDirectory()) return `folder ${permissions(stats)}`;
  // Joined, as that makes one flat string. There is one for every file.
  return [stats.isSymbolicLink() ? 'link' : 'file', stats.ino, stats.ctimeMs, stats.mtimeMs, stats.size].join(' ');
}

export function kindOf(placed: Placed | undefined): 'file' | 'symlink' | 'folder' | undefined {
  return placed && (placed.copy.startsWith('folder') ? 'folder' : placed.copy.startsWith('link') ? 'symlink' : 'file');
}
