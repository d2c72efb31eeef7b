import type { ChangeKind } from '../base/question.ts';
import { bytesOf } from '../files/change.ts';
import { countLines } from '../files/diff.ts';
import { pairMoves } from '../files/moves.ts';
import { type JournalRow, loadEntry, storedChanges } from '../store/changesets.ts';
import { draftEdits, draftVersion } from '../store/drafts.ts';
import type { StoreReader } from '../store/store.ts';
import { type Span, spansOf } from './spans.ts';

// What a task changed, from the journal and its draft. The files on disk are never looked at: others change them too.

/** Where changes are: in the person's files, in the task's draft, in its parent's draft, or on a branch. */
export const PLACES = ['project', 'draft', 'merged', 'branched'] as const;
export type Place = (typeof PLACES)[number];

export interface FileRecord {
  readonly path: string;
  readonly change: ChangeKind;
  /** Of a move. */
  readonly from?: string;
  readonly added: number;
  readonly removed: number;
}

/** `journal` holds the changesets of the task and of all below it, oldest first. */
interface Source {
  readonly task: string;
  readonly journal: readonly JournalRow[];
}

function serialsIn({ task, journal }: Source, place: Place): number[] {
  // What a subtask handed up is in this task's draft, and would count twice.
  const isThere = (row: JournalRow) =>
    place === 'project' ? row.state === 'applied' : row.state === place && row.task === task;
  return journal.filter(isThere).map(({ serial }) => serial);
}

export function spansIn(store: StoreReader, source: Source, place: Place): Span[] {
  if (place === 'draft') return spansOf([pairMoves(draftEdits(store, source.task))]);
  return spansOf(serialsIn(source, place).map((serial) => storedChanges(store, serial))).map((span) => ({
    ...span,
    before: loadEntry(store, span.before),
    after: loadEntry(store, span.after),
  }));
}

/** `spans` are in the order of their paths. Those of one file add up, but each move keeps a record of its own. */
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

export function filesIn(store: StoreReader, source: Source, place: Place): FileRecord[] {
  const known = counted.get(store) ?? new Map();
  counted.set(store, known);
  const key = `${source.task} ${place}`;
  const version = String(place === 'draft' ? draftVersion(store, source.task) : serialsIn(source, place));
  if (known.get(key)?.version !== version) known.set(key, { version, files: filesOf(spansIn(store, source, place)) });
  return known.get(key).files;
}
