import { LIMITS } from '../base/limits.ts';
import { Problem } from '../base/problem.ts';
import { lines, type Text, verbatim } from '../base/text.ts';
import { visibleBlock, visibleLine } from '../base/visible.ts';
import type { Entry } from '../files/change.ts';
import { previewsOf } from '../files/diff.ts';
import * as say from '../messages/drafts.ts';
import { type DraftEdit, draftEdit } from '../store/drafts.ts';
import type { Store } from '../store/store.ts';
import { changeDraft } from './records.ts';

const MOST_SHOWN = 4;
const LONGEST_SIDE = LIMITS.replyBytes / 10;

/** Whether the one who is told of a conflict may see that file. A role can write files that it may not read. */
export type MayQuote = (path: string) => boolean;

function sides({ path, before, after, theirs = null }: DraftEdit): Text {
  const side = (heading: Text, result: Entry | null) => {
    const [{ note, body = '' } = {}] = previewsOf([{ path, before, after: result }]);
    const diff = visibleBlock(body);
    const shown = diff !== '' && verbatim(diff.slice(0, LONGEST_SIDE));
    return lines(heading, note, shown, diff.length > LONGEST_SIDE && say.SIDES.cut);
  };
  return lines(side(say.SIDES.theirs, theirs), side(say.SIDES.ours, after));
}

/**
 * Tells of the first few conflicts, and notes in the draft what those are against, so that the next change to each
 * file resolves it. The others get no such note: a change would undo edits that the agent has never seen.
 */
export async function conflictIn(store: Store, id: string, conflicts: readonly DraftEdit[], mayQuote: MayQuote) {
  const shown = conflicts.slice(0, MOST_SHOWN);
  await store.transactionWhenFree(() => {
    const edits = shown.flatMap(({ path, theirs }) => {
      const edit = draftEdit(store, id, path);
      return edit ? { ...edit, theirs } : [];
    });
    changeDraft(store, id, { edits });
  });
  const details = shown.map((conflict) =>
    lines(
      verbatim(`\n== ${visibleLine(conflict.path)}`),
      mayQuote(conflict.path) ? sides(conflict) : say.SIDES.withheld,
    ),
  );
  const more = conflicts.length > shown.length && say.moreConflicts(conflicts.length - shown.length);
  return new Problem('conflict', lines(say.conflicts(conflicts.map(({ path }) => path)), more, ...details));
}
