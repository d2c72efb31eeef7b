import type { ChangeKind } from '../base/question.ts';

/** Describes what stands at a path. `mode` holds the permission bits alone. */
export type Entry =
  | { readonly type: 'file'; readonly bytes: Buffer; readonly mode: number }
  | { readonly type: 'symlink'; readonly target: string }
  | { readonly type: 'folder'; readonly mode: number };

/** Describes one path, as it is and as it will be. `null` means that nothing is there. */
export interface FileChange {
  /** Names it from the root, with `/`, spelled as on disk. No folder on the way is a symlink. */
  readonly path: string;
  readonly before: Entry | null;
  readonly after: Entry | null;
  /** Names the other end of a move, as `movedTo` does. */
  readonly movedFrom?: string;
  readonly movedTo?: string;
  /** Says what a file tool wrote it in, if not UTF-8. Its diff is then read the same way. */
  readonly encoding?: string;
}

/** Lists changes that apply whole or not at all. A folder that goes lists all in it too; missing parents are made. */
export type Changeset = readonly FileChange[];

/** Stands for a file by its size and time, as there may be too many or too large ones to hold. */
export interface FileStamp {
  readonly type: 'stamp';
  readonly size: number;
  readonly modified: number;
  readonly mode: number;
  /** Names the absolute path that a new one is copied from. */
  readonly source?: string;
}

/** Describes a change as `FileChange` does, also to a file whose content is not held. */
export interface PathChange {
  readonly path: string;
  readonly before: Entry | FileStamp | null;
  readonly after: Entry | FileStamp | null;
}

/** Says how `HEAD` or a branch moves with the files. `from` and `to` are commits, or empty where it has none. */
export interface BranchSwitch {
  readonly name: string;
  readonly from: string;
  readonly to: string;
  /** Makes the branch `name` itself move to `to`, and goes into its reflog. */
  readonly reason?: string;
  /** Says that the branch is not checked out, so only its ref moves. */
  readonly isElsewhere?: boolean;
  /** Says that a landing made the move, and its undo takes it back. */
  readonly canUndo?: boolean;
  /** Makes `HEAD` stay: a merge stops at these conflicts, and `to` is the tree with their markers. */
  readonly conflict?: { readonly theirs: string; readonly message: string; readonly stages: readonly string[] };
}

/** Holds all that one action does to the project. It is applied whole or not at all. */
export interface Update {
  /** Lists what undo can take back. */
  readonly changes: Changeset;
  /** Lists what undo cannot take back: build output, or the files of another branch. */
  readonly copies: readonly PathChange[];
  readonly branch?: BranchSwitch;
}

export const isFolder = (entry: PathChange['before']) => entry?.type === 'folder';
export const pathsOf = (changes: readonly PathChange[]) => changes.map(({ path }) => path);
export const byPath = (a: PathChange, b: PathChange) => (a.path < b.path ? -1 : 1);

export function sameEntry(a: Entry | null, b: Entry | null): boolean {
  if (a?.type === 'file' && b?.type === 'file') return a.mode === b.mode && a.bytes.equals(b.bytes);
  if (a?.type === 'symlink' && b?.type === 'symlink') return a.target === b.target;
  if (a?.type === 'folder' && b?.type === 'folder') return a.mode === b.mode;
  return a === b;
}

/** Strips a change of whatever else a record of it holds. */
export const plainChange = ({ path, before, after }: FileChange): FileChange => ({ path, before, after });

export const bytesOf = (entry: Entry | null | undefined) => (entry?.type === 'file' ? entry.bytes : undefined);

export function kindOf({ before, after, movedFrom }: FileChange): ChangeKind {
  if (movedFrom !== undefined) return 'moved';
  return before && after ? 'modified' : after ? 'added' : 'deleted';
}

/** Returns the changes that count as a file: no folders, and a move only at its destination. */
export function changedFiles(changes: Changeset): Changeset {
  const isFile = (entry: Entry | null) => entry !== null && entry.type !== 'folder';
  return changes.filter(({ before, after, movedTo }) => movedTo === undefined && (isFile(before) || isFile(after)));
}

/** Returns the fields of a log row that name what its call changed. */
export function changesForLog(changes: Changeset) {
  const files = changedFiles(changes);
  if (files.length === 0) return {};
  const moved = files.flatMap(({ movedFrom, path }) => (movedFrom === undefined ? [] : [[movedFrom, path] as const]));
  const changed = [...new Set(files.flatMap(({ movedFrom, path }) => [movedFrom ?? path, path]))];
  return { files: changed.length - moved.length, changed, moved: moved.length > 0 ? moved : undefined };
}

export const isExecutable = (entry: Entry | null) => entry?.type === 'file' && (entry.mode & 0o111) !== 0;
