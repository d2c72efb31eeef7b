import { isDeepStrictEqual } from 'node:util';
import type { Changeset, Entry } from '../files/change.ts';

/**
 * Covers a run of changes to one file, with nobody else's in between. A file that the person or another task touched
 * meanwhile has several, so that their lines are never counted as this task's.
 */
export interface Span<Content = Entry> {
  /** Says where the file stood at first. */
  readonly from: string;
  readonly path: string;
  readonly before: Content | null;
  readonly after: Content | null;
}

interface Change<Content> extends Omit<Span<Content>, 'from'> {
  readonly movedFrom?: string;
  readonly movedTo?: string;
}

/** Makes one span for each file of one changeset. A move is one, and folders are left out. */
function stepsOf<Content extends { type: string }>(changes: readonly Change<Content>[]): Span<Content>[] {
  const byPath = new Map(changes.map((change) => [change.path, change]));
  const file = (entry: Content | null = null) => (entry?.type === 'folder' ? null : entry);
  return changes
    .filter(({ movedTo }) => movedTo === undefined)
    .map(({ path, movedFrom: from = path, after }) => ({
      from,
      path,
      before: file(byPath.get(from)?.before),
      after: file(after),
    }))
    .filter(({ before, after }) => before || after);
}

/** Returns what these changesets, oldest first, come to. What was changed and changed back is left out. */
export function spansOf<Content extends { type: string }>(
  changesets: readonly (readonly Change<Content>[])[],
): Span<Content>[] {
  const spans: Span<Content>[] = [];
  const latestAt = new Map<string, number>();
  for (const step of changesets.flatMap(stepsOf)) {
    const latest = latestAt.get(step.from) ?? spans.length;
    const earlier = spans[latest];
    const goesOn = earlier !== undefined && isDeepStrictEqual(earlier.after, step.before);
    const index = goesOn ? latest : spans.length;
    spans[index] = goesOn ? { ...earlier, path: step.path, after: step.after } : step;
    latestAt.delete(step.from);
    latestAt.set(step.path, index);
  }
  return (
    spans
      // A new file was never moved, and a deleted one is known by the name that it had.
      .map((span) => (!span.before ? { ...span, from: span.path } : span.after ? span : { ...span, path: span.from }))
      .filter(({ from, path, before, after }) => from !== path || !isDeepStrictEqual(before, after))
      .sort((a, b) => Number(a.path > b.path) - Number(a.path < b.path))
  );
}

export function changesetOf({ from, path, before, after }: Span): Changeset {
  if (from === path) return [{ path, before, after }];
  return [
    { path: from, before, after: null, movedTo: path },
    { path, before: null, after, movedFrom: from },
  ];
}
