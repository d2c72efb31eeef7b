import { Problem } from '../base/problem.ts';
import { bullet, lines } from '../base/text.ts';
import { bytesOf, type Entry, type FileChange } from '../files/change.ts';
import { mergeFile } from '../git/merge-file.ts';
import * as say from '../messages/conflicts.ts';
import type { Project } from '../project/project.ts';
import { draftEdit } from '../store/drafts.ts';
import type { Conflict } from './merge.ts';
import { changeDraft } from './records.ts';

const MOST_NAMED = 50;
// The labels tell our markers from any that a file holds in its own right.
const LABELS = ['-L', 'the draft', '-L', 'base', '-L', 'beneath the draft'];
const MARKER = /^(<{7} the draft|>{7} beneath the draft)\r?$/gm;

/** Tests whether the one who is told of a conflict may see that file. A role can write files that it may not read. */
export type MayQuote = (path: string) => boolean;

export const markersIn = (entry: Entry | null) => bytesOf(entry)?.toString('latin1').match(MARKER)?.length ?? 0;

/** Throws if a change would bring a conflict's marker along. */
export function requireResolved(changes: readonly FileChange[]): void {
  const marked = changes.filter(({ before, after }) => markersIn(after) > markersIn(before));
  if (marked.length > 0) throw new Problem('conflict', say.markersStand(marked.map(({ path }) => path)));
}

/** Makes what the agent sees at a conflict: all that merges is merged, so only the rest is its to resolve. */
async function mark(root: string, { before, after, theirs }: Conflict, isQuotable: boolean) {
  if (!after && theirs?.type === 'file' && isQuotable) return { marked: theirs, kind: 'changed' } as const;
  if (after?.type !== 'file' || theirs?.type !== 'file')
    return { marked: after, kind: theirs ? 'replaced' : 'deleted' } as const;
  const versions = { base: bytesOf(before) ?? Buffer.alloc(0), ours: after.bytes, theirs: theirs.bytes };
  const merged = isQuotable ? await mergeFile(root, versions, LABELS) : undefined;
  if (!merged) return { marked: after, kind: isQuotable ? 'binary' : 'withheld' } as const;
  return { marked: { ...after, bytes: merged.bytes }, kind: merged.isClean ? 'mode' : 'marked' } as const;
}

/** Notes conflicts in the draft, so that the next change to each file resolves it, and says what they are. */
export async function conflictIn(
  { root, store }: Project,
  id: string,
  conflicts: readonly Conflict[],
  mayQuote: MayQuote,
) {
  const all: (Conflict & Awaited<ReturnType<typeof mark>>)[] = [];
  for (const conflict of conflicts) {
    // A partial answer conflicts with only a part of the edit, and the agent must not lose the rest.
    const whole = { ...conflict, ...draftEdit(store, id, conflict.path) };
    all.push({ ...whole, ...(await mark(root, whole, mayQuote(conflict.path))) });
  }
  const edits = all.map(({ theirs, marked, kind: _, ...edit }) => ({ ...edit, conflict: { theirs, marked } }));
  await store.transactionWhenFree(() => changeDraft(store, id, { edits }));
  const details = all.slice(0, MOST_NAMED).map(({ path, kind }) => bullet(say.conflictAt(path, kind)));
  return new Problem('conflict', lines(say.conflicts(all.map(({ path }) => path)), ...details));
}
