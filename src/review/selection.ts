import { Problem } from '../base/problem.ts';
import type { Answer, PartChoice } from '../base/question.ts';
import { byPath, type Entry, isFolder, sameEntry } from '../files/change.ts';
import { withHunks } from '../files/hunks.ts';
import { isAtOrBelow, isInside, parentOf } from '../files/paths.ts';
import { notInDraft } from '../messages/draft-commands.ts';
import type { DraftEdit } from '../store/drafts.ts';
import type { ReviewTerms } from '../store/reviews.ts';

/** Holds a draft, divided by the person's answer. */
export interface Division {
  readonly landing: readonly DraftEdit[];
  /** Lists what stays in the draft, from the state after landing. */
  readonly left: readonly DraftEdit[];
  /** Lists those of which any part was dropped, as they were shown. */
  readonly dropped: readonly DraftEdit[];
}

/** Answers for a folder by what it holds, as it has no preview of its own while something in it has. */
function folderChoice({ after }: DraftEdit, inside: readonly PartChoice[]): PartChoice {
  if (after) return inside.includes('land') ? 'land' : inside.includes('leave') ? 'leave' : 'drop';
  return inside.includes('drop') ? 'drop' : inside.includes('leave') ? 'leave' : 'land';
}

/** Divides a draft's `edits`, which come parents first, by the answer. Without `parts`, all of it lands. */
export function divide(
  edits: readonly DraftEdit[],
  { files }: Pick<ReviewTerms, 'files'>,
  parts: Answer['parts'],
): Division {
  if (!parts) return { landing: edits, left: [], dropped: [] };
  const shown = new Map(
    files.flatMap((file) => [file.path, file.movedFrom ?? file.path].map((path) => [path, file] as const)),
  );
  const inside = new Map<string, PartChoice[]>();
  const division = { landing: [] as DraftEdit[], left: [] as DraftEdit[], dropped: [] as DraftEdit[] };

  for (const edit of edits.toReversed()) {
    const file = shown.get(edit.path);
    const part = file
      ? (Object.hasOwn(parts, file.path) && parts[file.path]) || 'leave'
      : folderChoice(edit, inside.get(edit.path) ?? []);
    const choices: readonly PartChoice[] = typeof part === 'string' ? [part] : part;
    const withOnly = (...wanted: PartChoice[]): Entry | null => {
      if (choices.every((choice) => wanted.includes(choice))) return edit.after;
      return withHunks(
        edit,
        typeof part === 'string'
          ? []
          : (file?.hunks ?? []).filter((_, index) => wanted.includes(choices[index] ?? 'leave')),
      );
    };
    const [landed, kept] = [withOnly('land'), withOnly('land', 'leave')];
    if (!sameEntry(edit.before, landed)) division.landing.unshift({ ...edit, after: landed });
    if (!sameEntry(landed, kept)) division.left.unshift({ ...edit, before: landed, after: kept });
    if (choices.includes('drop')) division.dropped.unshift(edit);
    inside.set(parentOf(edit.path), [...new Set([...(inside.get(parentOf(edit.path)) ?? []), ...choices])]);
  }
  return withoutBlocked(division, edits);
}

/** Holds back a file and a folder that change places, as neither can land while the other stays in the draft. */
function withoutBlocked({ landing, left, dropped }: Division, edits: readonly DraftEdit[]): Division {
  const lands = new Set(landing.map(({ path }) => path));
  const staying = edits.filter(({ path }) => !lands.has(path));
  const files = staying.filter(({ before }) => before && !isFolder(before));
  const isBlocked = ({ path, before, after }: DraftEdit) =>
    after !== null &&
    (files.some((file) => isInside(file.path, path)) ||
      (isFolder(before) && !isFolder(after) && staying.some((other) => isInside(path, other.path))));
  return {
    landing: landing.filter((edit) => !isBlocked(edit)),
    left: [...left, ...landing.filter(isBlocked)].sort(byPath),
    dropped,
  };
}

/** Makes the parts that give `choice` to each file at or below `paths`. A move goes whole, by either of its names. */
export function partsAt(
  files: ReviewTerms['files'],
  paths: readonly string[],
  choice: PartChoice,
  draft: string,
): Answer['parts'] {
  const chosen = paths.flatMap((place) => {
    const found = files.filter(
      ({ path, movedFrom = path }) => isAtOrBelow(place, path) || isAtOrBelow(place, movedFrom),
    );
    if (found.length === 0) throw new Problem('not_found', notInDraft(place, draft));
    return found;
  });
  return Object.fromEntries(chosen.map(({ path }) => [path, choice]));
}
