import { changedFiles } from '../../files/change.ts';
import { previewsOf } from '../../files/diff.ts';
import { confirmRestore, restored } from '../../messages/draft-commands.ts';
import { type Discard, undoDiscard } from '../../review/discard.ts';
import { draftEdits } from '../../store/drafts.ts';
import { confirm } from '../ask.ts';
import type { Invocation } from '../command.ts';
import { renderPreviews } from '../question.ts';

/** What `duckgate undo` does when the thing to undo is a `draft discard`. */
export async function restoreDiscarded(
  invocation: Invocation<{ dryRun?: boolean }>,
  discard: Discard,
): Promise<number> {
  const { options, project, language, say, json } = invocation;
  const { id, draft, bin } = discard;
  const edits = draftEdits(project.store, bin);
  if (!options.json) process.stdout.write(`${renderPreviews(previewsOf(edits), { language, whole: true }).text}\n\n`);
  if (!options.dryRun) {
    if (!(await confirm(invocation, confirmRestore(draft)))) return 1;
    await undoDiscard(project, discard);
  }
  const files = changedFiles(edits).map(({ path }) => path);
  if (options.json) json({ ids: [id], files, skipped: [], undone: !options.dryRun, draft });
  else if (!options.dryRun) say(restored(draft));
  return 0;
}
