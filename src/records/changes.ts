import type { ChangeKind } from '../base/question.ts';
import { bytesOf } from '../files/change.ts';
import { countLines } from '../files/diff.ts';
import { pairMoves } from '../files/moves.ts';
import { type JournalRow, loadEntry, storedChanges } from '../store/changesets.ts';
import { draftEdits, draftVersion } from '../store/drafts.ts';
import type { StoreReader } from '../store/store.ts';
import { type Fate, fatesByPath, stands } from './fates.ts';
import type { History } from './history.ts';
import { type Span, spansOf } from './spans.ts';

// This file finds what a task changed from the journal and its draft, never from disk: others change files too.

/** Lists where changes can be: the person's files, a draft of the task or below it, its parent's, or a branch. */
export const PLACES = ['project', 'draft', 'merged', 'branched'] as const;
export type Place = (typeof PLACES)[number];

export interface FileRecord {
  readonly path: string;
  readonly change: ChangeKind;
  /** Names where a moved file came from. */
  readonly from?: string;
  readonly added: number;
  readonly removed: number;
  /** Says what has become of a file since it was handed up. */
  readonly fates?: readonly Fate[];
}

function serialsIn({ task, journal }: History, place: Place): number[] {
  // What a subtask handed up is in this task's draft, and would count twice.
  const isThere = (row: JournalRow) =>
    place === 'project' ? row.state === 'applied' : row.state === place && row.task === task;
  return journal.filter(isThere).map(({ serial }) => serial);
}

/** Returns the files of which the person has taken back all that the task handed up. */
function lostIn({ fates }: History, place: Place): string[] {
  const isLost = (ofFile: Fate[]) => !stands(ofFile) && ofFile.some((fate) => fate !== 'gone');
  return place === 'merged' ? [...fatesByPath(fates)].flatMap(([path, ofFile]) => (isLost(ofFile) ? path : [])) : [];
}

export function spansIn(store: StoreReader, history: History, place: Place): Span[] {
  if (place === 'draft') return spansOf(history.ids.map((id) => pairMoves(draftEdits(store, id))));
  const lost = new Set(lostIn(history, place));
  return spansOf(serialsIn(history, place).map((serial) => storedChanges(store, serial)))
    .filter(({ path }) => !lost.has(path))
    .map((span) => ({ ...span, before: loadEntry(store, span.before), after: loadEntry(store, span.after) }));
}

/** Returns a value that changes whenever the spans in that place do. */
export function versionIn(store: StoreReader, history: History, place: Place): string {
  if (place === 'draft') return history.ids.map((id) => draftVersion(store, id)).join();
  return [...serialsIn(history, place), ...lostIn(history, place)].join();
}

/** Adds up each file's `spans`, which are in the order of their paths. Each move keeps a record of its own. */
function filesOf(spans: readonly Span[]): FileRecord[] {
  const files: FileRecord[] = [];
  for (const { from, path, before, after } of spans) {
    const earlier = from === path && files.at(-1)?.path === path ? files.pop() : undefined;
    const lines = countLines(bytesOf(before), bytesOf(after));
    const origin = from === path ? earlier?.from : from;
    const isNew = earlier ? earlier.change === 'added' : !before;
    files.push({
      path,
      change: !after ? 'deleted' : origin !== undefined ? 'moved' : isNew ? 'added' : 'modified',
      from: origin,
      added: (earlier?.added ?? 0) + lines.added,
      removed: (earlier?.removed ?? 0) + lines.removed,
    });
  }
  return files;
}

// The page asks twice a second, and comparing files is slow.
const counted = new WeakMap<StoreReader, Map<string, { version: string; files: FileRecord[] }>>();

/** Lists the files that a task has changed in one place, with their counts of lines. */
export function filesIn(store: StoreReader, history: History, place: Place): FileRecord[] {
  const known = counted.get(store) ?? new Map();
  counted.set(store, known);
  const key = `${history.task} ${place}`;
  const version = versionIn(store, history, place);
  if (known.get(key)?.version !== version) known.set(key, { version, files: filesOf(spansIn(store, history, place)) });
  const files: FileRecord[] = known.get(key).files;
  const fates = place === 'merged' && fatesByPath(history.fates);
  return fates ? files.map((file) => ({ ...file, fates: fates.get(file.path) })) : files;
}
