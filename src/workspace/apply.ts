import * as fs from 'node:fs';
import { join } from 'node:path';
import { errorCode, Problem } from '../base/problem.ts';
import { type Changeset, type Entry, type FileChange, sameEntry } from '../files/change.ts';
import { defaultMode, readEntry } from '../files/entries.ts';
import { childOf, parentOf, statOrNothing } from '../files/paths.ts';
import { fileFault, notFolder, stale } from '../messages/files.ts';

const isFolder = (entry: Entry | null) => entry?.type === 'folder';
const byPath = (a: FileChange, b: FileChange) => (a.path < b.path ? -1 : 1);

/** What stands at `path` if real folders lead there. Behind a file or a symlink, nothing does. */
function entryAt(root: string, path: string): Entry | null {
  for (let folder = parentOf(path); folder !== ''; folder = parentOf(folder)) {
    if (!statOrNothing(join(root, folder))?.isDirectory()) return null;
  }
  return readEntry(root, path);
}

/**
 * Throws `stale` unless every path is as the changeset found it, and still leads where it did.
 * Returns the changeset with the folders that have to be made for it.
 */
export function checkFresh(root: string, changes: Changeset): Changeset {
  const all = new Map(changes.map((change) => [change.path, change]));
  for (const { path, before, after } of changes) {
    if (!sameEntry(entryAt(root, path), before)) throw stale(path);
    const goesAway = isFolder(before) && !isFolder(after);
    if (goesAway && fs.readdirSync(join(root, path)).some((name) => !all.has(childOf(path, name)))) throw stale(path);

    for (let folder = parentOf(path); after && folder !== ''; folder = parentOf(folder)) {
      const planned = all.get(folder);
      if (planned && !isFolder(planned.after)) throw notFolder(folder);
      const standing = planned ? planned.after : entryAt(root, folder);
      if (standing && !isFolder(standing)) throw stale(folder);
      if (!standing)
        all.set(folder, { path: folder, before: null, after: { type: 'folder', mode: defaultMode('folder') } });
    }
  }
  return [...all.values()];
}

/** Its name follows from the journal entry, so that recovery finds one that a crash left behind. */
const temporaryFor = (root: string, path: string, tag: string) => join(root, parentOf(path), `.duckgate-${tag}.tmp`);

function writeTemporary(temporary: string, entry: Extract<Entry, { type: 'file' }>, owner: fs.Stats | undefined): void {
  const descriptor = fs.openSync(temporary, 'wx', 0o600);
  try {
    fs.writeFileSync(descriptor, entry.bytes);
    if (owner && (owner.uid !== process.getuid?.() || owner.gid !== process.getgid?.())) {
      try {
        fs.fchownSync(descriptor, owner.uid, owner.gid);
      } catch {
        // Only root may give a file away.
      }
    }
    fs.fchmodSync(descriptor, entry.mode);
    fs.fsyncSync(descriptor);
  } finally {
    fs.closeSync(descriptor);
  }
}

/** Makes `entry` appear in one step, so that no reader and no crash sees half of it. */
function place(root: string, { path, before }: FileChange, entry: Entry, tag: string): void {
  const absolute = join(root, path);
  if (entry.type === 'folder') {
    if (!isFolder(before)) fs.mkdirSync(absolute, entry.mode);
    // The set-group bit is inherited from the parent, and is the person's to keep.
    const inherited = isFolder(before) ? 0 : fs.lstatSync(absolute).mode & 0o2000;
    fs.chmodSync(absolute, entry.mode | inherited);
    return;
  }
  const temporary = temporaryFor(root, path, tag);
  if (entry.type === 'symlink') fs.symlinkSync(entry.target, temporary);
  else writeTemporary(temporary, entry, statOrNothing(absolute));
  fs.renameSync(temporary, absolute);
}

function syncFolder(absolute: string): void {
  if (process.platform === 'win32' || !statOrNothing(absolute)?.isDirectory()) return;
  const descriptor = fs.openSync(absolute, 'r');
  try {
    fs.fsyncSync(descriptor);
  } finally {
    fs.closeSync(descriptor);
  }
}

/** Writes a changeset that `checkFresh` returned. If it throws, part may be written: see `restore`. */
export function writeChanges(root: string, changes: Changeset, tag: string, { backward = false } = {}): void {
  const ordered = changes.toSorted(byPath);
  const attempt = (path: string, step: () => void) => {
    try {
      step();
    } catch (error) {
      throw fileFault(path, error);
    }
  };
  for (const { path, before, after } of ordered.toReversed()) {
    if (!before || (after && isFolder(before) === isFolder(after))) continue;
    attempt(path, () => (isFolder(before) ? fs.rmdirSync : fs.unlinkSync)(join(root, path)));
  }
  // Going back, the steps are retraced in reverse, so that a full disk has room for each as it had on the way.
  const isRetraced = ({ before, after }: FileChange) => backward && before?.type === 'file' && after?.type === 'file';
  for (const change of [...ordered.filter(isRetraced).reverse(), ...ordered.filter((each) => !isRetraced(each))]) {
    const { path, after } = change;
    if (after) attempt(path, () => place(root, change, after, tag));
  }
  for (const folder of new Set(changes.map(({ path }) => parentOf(path)))) {
    attempt(folder, () => syncFolder(join(root, folder)));
  }
}

/** Drops the removal of each folder that holds something which the changeset does not remove. */
export function sparingOccupiedFolders(root: string, changes: Changeset): Changeset {
  const removed = new Set<string>();
  return changes
    .toSorted(byPath)
    .toReversed()
    .filter(({ path, before, after }) => {
      if (after) return true;
      const occupied =
        isFolder(before) &&
        isFolder(entryAt(root, path)) &&
        fs.readdirSync(join(root, path)).some((name) => !removed.has(childOf(path, name)));
      if (!occupied) removed.add(path);
      return !occupied;
    });
}

/** Takes back whatever part of `changes` was written. A path that somebody has changed since is left alone. */
export function restore(root: string, changes: Changeset, tag: string): void {
  const back: FileChange[] = [];
  for (const { path, before, after } of changes) {
    let current: Entry | null;
    try {
      fs.rmSync(temporaryFor(root, path, tag), { force: true });
    } catch (error) {
      if (errorCode(error) !== 'ENOTDIR' && statOrNothing(temporaryFor(root, path, tag))) throw error;
    }
    try {
      current = entryAt(root, path);
    } catch (error) {
      // Too large, or no ordinary file: then it is not of our making.
      if (error instanceof Problem && error.code !== 'io_error') continue;
      throw error;
    }
    const halfReplaced = current === null && isFolder(before) !== isFolder(after);
    const ours = sameEntry(current, after) || halfReplaced || (isFolder(current) && isFolder(after));
    if (ours && !sameEntry(current, before)) back.push({ path, before: current, after: before });
  }
  writeChanges(root, checkFresh(root, sparingOccupiedFolders(root, back)), tag, { backward: true });
}
