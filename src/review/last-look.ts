import type { Preview } from '../base/question.ts';
import { type Changeset, type FileChange, isFolder, sameEntry } from '../files/change.ts';
import { previewsOf } from '../files/diff.ts';
import { pairEditedMoves } from '../files/moves.ts';
import { mergeEntry } from '../git/merge-file.ts';
import { noteNoLongerChanged } from '../messages/reviews.ts';
import type { Project } from '../project/project.ts';
import { draftPaths, draftRows } from '../store/drafts.ts';
import { requestRow } from '../store/requests.ts';
import { lastAnsweredReview, type ReviewRow, reviewTerms } from '../store/reviews.ts';
import type { StoreReader } from '../store/store.ts';
import { withoutDropped } from './choices.ts';
import { divide } from './selection.ts';

/** Finds what the person saw at a review and has not landed, dropped or discarded, until the draft starts afresh. */
function leftOver(store: StoreReader, { serial, draft, answer, outcome }: ReviewRow): Changeset | undefined {
  const terms = reviewTerms(store, serial);
  if (terms.files.length === 0) return undefined;
  // A review that an older version stored has no `before`. Its files are shown whole.
  const seen = terms.files.flatMap(({ path, movedFrom, before, after }) => {
    if (before === undefined) return [];
    const edit = { path, before, after, role: '' };
    return movedFrom === undefined
      ? edit
      : [
          { ...edit, before: null },
          { ...edit, path: movedFrom, after: null },
        ];
  });
  const { left } = divide(seen, terms, outcome?.status === 'done' ? answer?.parts : withoutDropped(answer?.parts));
  const shownAt = requestRow(store, serial)?.created ?? 0;
  const bins = draftRows(store).filter(({ id, updated }) => id.endsWith(` ${draft}`) && updated >= shownAt);
  const discarded = bins.flatMap(({ id }) => draftPaths(store, id));
  return left.filter(({ path }) => !discarded.includes(path));
}

/** Shows what the agent has done since the last answer: from the draft as that left it, with the person's saves. */
export async function sinceLastLook(
  { root, store }: Project,
  draft: string,
  changes: Changeset,
): Promise<Preview[] | undefined> {
  const last = lastAnsweredReview(store, draft);
  const left = last && leftOver(store, last);
  if (!left) return undefined;
  const then = new Map(left.map((change) => [change.path, change]));
  const differences: FileChange[] = [];
  for (const change of changes) {
    const { path, before, after } = change;
    const old = then.get(path);
    then.delete(path);
    // Where the two do not merge, the whole change is shown.
    const untouched = old && (await mergeEntry(root, old.before, old.after, before));
    const from = untouched === undefined ? before : untouched;
    if (!sameEntry(from, after) && !isFolder(from) && !isFolder(after)) differences.push({ path, before: from, after });
  }
  const withdrawn = [...then.keys()].map(
    (title): Preview => ({ kind: 'text', title, note: noteNoLongerChanged, body: '' }),
  );
  return [...previewsOf(pairEditedMoves(differences)), ...withdrawn];
}
