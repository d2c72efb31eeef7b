import { Problem } from '../../base/problem.ts';
import { bullet, lines } from '../../base/text.ts';
import { changedFiles } from '../../files/change.ts';
import { previewsOf } from '../../files/diff.ts';
import { undoSkips } from '../../messages/changes.ts';
import { confirmUndo, idOrTask, undone } from '../../messages/commands.ts';
import { savedBeside } from '../../messages/recovery.ts';
import { willStay } from '../../messages/undo-leftovers.ts';
import { leftovers } from '../../records/leftovers.ts';
import { discardToUndo } from '../../review/discard.ts';
import { planUndo, undo as undoChanges } from '../../workspace/undo.ts';
import { confirm } from '../ask.ts';
import type { Handler } from '../command.ts';
import { renderPreviews } from '../question.ts';
import { restoreDiscarded } from './undo-discard.ts';

export const undo: Handler<{ task?: string; dryRun?: boolean; skipChanged?: boolean }> = async (invocation) => {
  const { args, options, project, language, say, json } = invocation;
  const [id] = args;
  if (id !== undefined && options.task !== undefined) throw new Problem('invalid_arguments', idOrTask);
  const discard = options.task === undefined ? discardToUndo(project.store, id) : undefined;
  if (discard) return restoreDiscarded(invocation, discard);
  const plan = await planUndo(project, { id, task: options.task }, { skipChanged: options.skipChanged });
  const files = changedFiles(plan.changes).map(({ path }) => path);
  const ids = [...new Set(plan.rows.map((row) => row.id))];

  if (!options.json)
    process.stdout.write(`${renderPreviews(previewsOf(plan.changes), { language, whole: true }).text}\n\n`);
  if (plan.skipped.length > 0) say(undoSkips(plan.skipped));
  const stays = await leftovers(project, { id, task: options.task }, plan);
  if (stays.length > 0 && !options.json) say(lines(willStay, ...stays.map(bullet)));
  if (!options.dryRun) {
    if (!(await confirm(invocation, confirmUndo))) return 1;
    const saved = await undoChanges(project, plan);
    if (saved.length > 0) say(savedBeside(saved));
  }
  if (options.json)
    json({ ids, files, skipped: plan.skipped, stays: stays.map((each) => each[language]), undone: !options.dryRun });
  else if (!options.dryRun) say(undone(files, ids));
};
