import type { Stats } from 'node:fs';
import { join } from 'node:path';
import { LIMITS } from '../base/limits.ts';
import { Problem } from '../base/problem.ts';
import { type Changeset, type Entry, type FileChange, sameEntry } from '../files/change.ts';
import { readEntry } from '../files/entries.ts';
import { pairMoves } from '../files/moves.ts';
import { childOf, parentOf } from '../files/paths.ts';
import { layerOf, namesIn, placeIn } from '../files/tree.ts';
import { lookupIn, outermost, permissions, sameBytes, walk } from '../files/walk.ts';
import { changesetTooLarge } from '../messages/limits.ts';
import * as say from '../messages/sandbox.ts';
import type { View } from '../working-copy/view.ts';
import type { Layer } from './launch.ts';
import { replacePath } from './relocate.ts';
import { type Sorted, sortTouched, type Touched } from './sort.ts';
import { changedSince } from './stale.ts';

// Folders and both ends of a move count here. The exact limit is checked on the finished changeset.
const MOST_ENTRIES = 3 * LIMITS.changesetFiles;

/** What a command did to the project. Nothing of it has reached the real one. */
export interface Effects extends Omit<Sorted, 'judged'> {
  readonly changes: Changeset;
}

type Lookup = (path: string) => Stats | undefined;

/** Each touched path with what stands there now, removed folders spelled out. Parents come first. */
function touchedPaths(layer: Layer, view: View, real: Lookup): Touched {
  const { written, removed } = layer.writes(view);
  const touched = new Map<string, Stats | null>();
  // The command could not see what is hidden, so it cannot have meant to remove it.
  const wasShown = (path: string) => !view.hidden.has(path) && !view.standIns.has(path);
  const isStandIn = (path: string) => outermost(path, (at) => view.standIns.has(at));
  const removeBelow = (folder: string) => {
    if (!real(folder)?.isDirectory() || outermost(folder, (at) => !wasShown(at))) return;
    walk(view, folder, (path) => wasShown(path) && touched.set(path, null));
  };

  for (const path of removed) {
    if (!real(path) || isStandIn(path) || !wasShown(path)) continue;
    touched.set(path, null);
    removeBelow(path);
  }
  for (const [path, stats] of written) {
    if (stats.isDirectory() && (view.standIns.has(path) || real(path)?.isDirectory())) {
      const known = view.folders.get(path);
      if (!known || permissions(known.stats) === permissions(stats)) continue;
    }
    touched.set(path, stats);
    if (!stats.isDirectory()) removeBelow(path);
  }
  return new Map([...touched].sort(([a], [b]) => (a < b ? -1 : 1)));
}

/** A command can neither set nor clear the set-id and sticky bits: the question would not make that plain. */
function entryLeft(layer: Layer, view: View, path: string, stats: Stats, before: Entry | null): Entry | null {
  const entry = readEntry(layer.files, path);
  if (entry?.type === 'symlink') {
    return layer.alias ? { ...entry, target: replacePath(entry.target, layer.alias, view.root) } : entry;
  }
  const special = before && before.type === entry?.type ? before.mode & ~0o777 : 0;
  return entry && { ...entry, mode: permissions(stats) | special };
}

/** Opening a file for writing is enough to touch it, as tests do with a database that they only read. */
function isUnchanged(layer: Layer, view: View, path: string, before: Stats | undefined, after: Stats | null): boolean {
  if (!before?.isFile() || !after?.isFile()) return false;
  if (before.size !== after.size || permissions(before) !== permissions(after)) return false;
  return sameBytes(placeIn(view, path), join(layer.files, path));
}

function readChanges(layer: Layer, view: View, judged: Touched, real: Lookup): FileChange[] {
  const changes: FileChange[] = [];
  let bytes = 0;
  for (const [path, stats] of judged) {
    // Passing over a hidden file that was guessed right would tell the command what it holds.
    const wasShown = !outermost(path, (at) => view.hidden.has(at));
    if (Math.max(stats?.size ?? 0, real(path)?.size ?? 0) > LIMITS.fileBytes) {
      if (wasShown && isUnchanged(layer, view, path, real(path), stats)) continue;
      throw new Problem('too_large', say.fileTooLarge(path));
    }
    const before = real(path) ? readEntry(layerOf(view, path), path) : null;
    const after = stats && entryLeft(layer, view, path, stats, before);
    if (wasShown && sameEntry(before, after)) continue;
    changes.push({ path, before, after });
    bytes += (stats?.size ?? 0) + (real(path)?.size ?? 0);
    if (changes.length > MOST_ENTRIES || bytes > LIMITS.changesetBytes) throw changesetTooLarge();
  }
  return changes;
}

/** A folder goes only if all that it holds goes, and is listed as new only if nothing else would make it. */
function settleFolders(changes: readonly FileChange[], view: View, touched: Touched): FileChange[] {
  const hasWrittenChild = new Set([...touched].flatMap(([path, stats]) => (stats ? parentOf(path) : [])));
  const kept = new Map<string, FileChange>();
  const hasChange = new Set<string>();
  for (const change of changes.toReversed()) {
    const { path, before, after } = change;
    if (before?.type === 'folder' && after?.type !== 'folder') {
      const emptied = namesIn(view, path).every((name) => kept.get(childOf(path, name))?.after === null);
      if (!emptied && after) throw new Problem('not_a_file', say.cannotReplace(path));
      if (!emptied) continue;
    }
    if (!before && after?.type === 'folder' && hasWrittenChild.has(path)) {
      const usualMode = after.mode === 0o755 || after.mode === 0o775;
      if (hasChange.has(path)) hasChange.add(parentOf(path));
      if (usualMode || !hasChange.has(path)) continue;
    }
    kept.set(path, change);
    hasChange.add(parentOf(path));
  }
  return [...kept.values()].reverse();
}

export function collect(layer: Layer, view: View, startedAt: number): Effects {
  const real = lookupIn(view);
  const touched = touchedPaths(layer, view, real);
  const { judged, outputs, dropped } = sortTouched(touched, layer.files, view, real);
  const read = readChanges(layer, view, judged, real);
  // After the reading and with a new look, so that a save between the two is caught as well.
  const stale = changedSince(
    view,
    startedAt,
    read.map(({ path }) => path),
  );
  if (stale.length > 0) throw new Problem('stale', say.changedMeanwhile(stale));
  return { changes: pairMoves(settleFolders(read, view, touched)), outputs, dropped };
}
