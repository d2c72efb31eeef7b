import { LIMITS } from '../base/limits.ts';
import { attempt, Problem } from '../base/problem.ts';
import { bytesOf, type Entry, type FileChange, isFolder, sameEntry } from '../files/change.ts';
import { statsInside } from '../files/freshness.ts';
import { isAtOrBelow, nameOf } from '../files/paths.ts';
import { breathe, outlastTick } from '../files/walk.ts';
import { holdsPlaceholder } from '../git/private/placeholders.ts';
import { changesetTooLarge } from '../messages/limits.ts';
import * as say from '../messages/working-copy.ts';
import { dependencyFolderOf } from '../policy/names.ts';
import type { Touch } from './ledger.ts';
import { baseOf, isAsPersons, isTooDeep } from './scan.ts';
import { markIgnored, type Touches } from './sort.ts';
import type { WorkingCopy } from './working-copy.ts';

// Folders and both ends of a move count here. The exact limit is checked on the finished changeset.
const MOST_ENTRIES = 3 * LIMITS.changesetFiles;
const UNREAD: Entry = { type: 'file', bytes: Buffer.alloc(0), mode: 0 };

export interface SnapshotTerms {
  /** Takes only what was touched since the copy's clock stood here. */
  readonly since?: number;
  /** Compares every file that is not ignored, and does not rely on events. */
  readonly thorough?: boolean;
  /** Sorts anew what stayed in the copy earlier. */
  readonly again?: boolean;
  /** Makes what is at or below these a change, even if it is ignored. */
  readonly include?: readonly string[];
  /** Does the same for what the draft changes already, or the command's own rule names. */
  isClaimed(path: string): boolean;
  /** Lists the paths that the agent's commits change. */
  readonly committed?: Iterable<string>;
  /** Tests whether an ignored path is kept as build output, outside a draft. */
  isOutput?(path: string, isFolder: boolean): boolean;
}

/** Holds what commands have done to a working copy. Nothing of it has gone anywhere yet. */
export interface Snapshot {
  /** Lists the changes, parents first and folders included. Each starts from what the command found there. */
  readonly changes: readonly FileChange[];
  /** Lists the paths that could not land under any policy, and why. */
  readonly problems: ReadonlyMap<string, Problem>;
  /** Holds the touch behind each change. */
  readonly touches: Touches;
  readonly outputs: Touches;
  /** Lists the outermost ignored paths that were written. They stay in the copy. */
  readonly ignored: readonly string[];
}

/** Sorts what commands have touched in a working copy into changes, build output and ignored files. */
export function takeSnapshot(copy: WorkingCopy, terms: SnapshotTerms): Promise<Snapshot> {
  const { since = 0, thorough, again, include = [], isClaimed, isOutput } = terms;
  const { view, ledger } = copy;
  const isIgnored = (folder: string) =>
    dependencyFolderOf(folder) ?? view.ignored.at(folder) ?? ledger.touched.get(folder)?.ignoredAt;
  const skips = (folder: string) =>
    isIgnored(folder) !== undefined && !isOutput?.(folder, true) && !view.isDrafted(folder);
  const isIncluded = (path: string) => !dependencyFolderOf(path) && include.some((top) => isAtOrBelow(top, path));

  async function take(): Promise<Snapshot> {
    const isDue = ({ at, ignoredAt, refusal, isHolder }: Touch) =>
      at >= since && (again || !(ignoredAt || refusal || isHolder));
    const due: Touches = new Map(
      ledger.touched.entries().filter(([path, touch]) => isDue(touch) && !view.generated.has(path)),
    );
    const trackedDespiteRules = await markIgnored(copy, due, isClaimed);
    const [touches, outputs, ignored]: [Touches, Touches, Touches] = [new Map(), new Map(), new Map()];
    for (const [path, touch] of due) {
      const isFolder = touch.stats
        ? touch.stats.isDirectory()
        : ledger.placed.get(path)?.copy.startsWith('folder') === true;
      const isSpecial = touch.stats && !touch.stats.isFile() && !isFolder && !touch.stats.isSymbolicLink();
      if (!isSpecial && (!touch.ignoredAt || isClaimed(path) || isIncluded(path))) touches.set(path, touch);
      else (!isSpecial && isOutput?.(path, isFolder) ? outputs : ignored).set(path, touch);
    }
    for (const [path, touch] of movedIn(copy, touches, ignored, trackedDespiteRules)) {
      touches.set(path, touch);
      ignored.delete(path);
    }
    for (const touch of [...touches.values(), ...outputs.values()]) {
      Object.assign(touch, { ignoredAt: undefined, isIgnoredByDraft: false, refusal: undefined, isHolder: false });
    }
    const problems = await straysAmong(copy, isIgnored);
    const changes = await readChanges(copy, touches, problems);
    // A file that was committed and then put back is no change, but differs from its commit.
    await copy.pin(terms.committed ?? []);
    const written = [...ignored.values()].flatMap(({ stats, ignoredAt }) => (stats && ignoredAt) || []);
    return { changes, problems, touches, outputs, ignored: [...new Set(written)].sort() };
  }
  return copy.scan(thorough ? { skips } : undefined).then(() => copy.inTurn(take));
}

/** Clears away what no path can name. In an ignored folder it does no harm. */
async function straysAmong(copy: WorkingCopy, isIgnored: (folder: string) => unknown): Promise<Map<string, Problem>> {
  const folders = [...copy.ledger.strays].filter((folder) => !isIgnored(folder));
  await copy.clearStrays(folders);
  const why = (folder: string) => (isTooDeep(copy.root, folder) ? say.pathTooLong : say.nameNotText(folder || '.'));
  return new Map(
    folders.map((folder) => [`${folder}/\ufffd`.replace(/^\//, ''), new Problem('bad_name', why(folder))]),
  );
}

/**
 * Finds the ignored files that a change removes elsewhere. Were one left in the copy, the file would be at neither
 * end. It has the same content, or the same name as one that was tracked in spite of an ignore rule.
 */
function movedIn(copy: WorkingCopy, touches: Touches, ignored: Touches, trackedDespiteRules: readonly string[]) {
  const removed = [...touches].flatMap(([path, { stats, base = stats ? null : baseOf(copy, path) }]) =>
    !stats && base && !isFolder(base) ? { path, base } : [],
  );
  if (removed.length === 0) return [];
  // All empty files have the same content, so those go by their name too.
  const unreadable = removed.filter(({ base }) => !bytesOf(base)?.length).map(({ path }) => path);
  const names = new Set([...trackedDespiteRules, ...unreadable].map(nameOf));
  const sizes = new Set(removed.map(({ base }) => bytesOf(base)?.length || -1));
  const hasTwin = (bytes?: Buffer) => bytes !== undefined && removed.some(({ base }) => bytesOf(base)?.equals(bytes));
  const movesDependencies = removed.some(({ path }) => dependencyFolderOf(path));
  return [...ignored].filter(([path, { stats, base }]) => {
    if (!stats || base !== null || stats.isDirectory() || (!movesDependencies && dependencyFolderOf(path)))
      return false;
    return names.has(nameOf(path)) || (sizes.has(stats.size) && hasTwin(bytesOf(attempt(() => copy.read(path)))));
  });
}

async function readChange(copy: WorkingCopy, path: string, touch: Touch): Promise<FileChange> {
  const { stats } = touch;
  const beneath = statsInside(copy.view.tree, path);
  if (Math.max(stats?.size ?? 0, beneath?.size ?? 0) > LIMITS.fileBytes)
    throw new Problem('too_large', say.fileTooLarge(path));
  if (beneath && touch.base === null && copy.view.isHidden(path) && !(beneath.isDirectory() && stats?.isDirectory())) {
    throw new Problem('not_allowed', say.replacesHidden(path));
  }
  // A job could otherwise change it again within the tick, and leave its stamp the same.
  if (stats) await outlastTick(stats);
  const entry = stats && copy.read(path);
  // Where the person saved at the very same moment, both versions count as new, and so conflict.
  const base = touch.base === undefined ? baseOf(copy, path) : touch.base;
  // If one of the two has removed it, neither version can be told from a change of the other's.
  if (base === undefined && Boolean(stats) !== Boolean(beneath)) throw new Problem('stale', say.changedMeanwhile(path));
  const before = base ?? null;
  // A command can neither set nor clear the set-id and sticky bits: the question would not make that plain.
  const special = before && before.type === entry?.type && before.type !== 'symlink' ? before.mode & ~0o777 : 0;
  touch.entry = entry && entry.type !== 'symlink' ? { ...entry, mode: entry.mode | special } : entry;
  return { path, before, after: touch.entry };
}

/** Reads each touch as a change. Those that change nothing are settled on the way. */
async function readChanges(copy: WorkingCopy, touches: Touches, problems: Map<string, Problem>): Promise<FileChange[]> {
  const changes: FileChange[] = [];
  let bytes = 0;
  const isOverfull = () => touches.size > MOST_ENTRIES || bytes > LIMITS.changesetBytes;
  for (const [path, touch] of [...touches].sort(([a], [b]) => (a < b ? -1 : 1))) {
    await breathe();
    try {
      if (isOverfull()) throw changesetTooLarge();
      // Opening a file for writing is enough to touch it, as tests do with a database that they only read.
      const isLarge = (touch.stats?.size ?? 0) > LIMITS.fileBytes;
      const change =
        isLarge && (await isAsPersons(copy, path, touch.stats)) ? undefined : await readChange(copy, path, touch);
      // A conflict in a hidden file leaves its placeholder there.
      if (change && !sameEntry(change.before, change.after) && !holdsPlaceholder(change.after)) {
        changes.push(change);
        bytes += (bytesOf(change.before)?.length ?? 0) + (bytesOf(change.after)?.length ?? 0);
      } else {
        touches.delete(path);
        copy.settle([[path, touch]]);
      }
    } catch (error) {
      if (!(error instanceof Problem)) throw error;
      problems.set(path, error);
      // It is put back, so that the command can be run again.
      if (error.code === 'stale' && touches.delete(path)) copy.settle([[path, touch]]);
      else changes.push({ path, before: null, after: touch.stats ? UNREAD : null });
    }
  }
  if (isOverfull()) for (const { path } of changes) problems.set(path, changesetTooLarge());
  return changes;
}
