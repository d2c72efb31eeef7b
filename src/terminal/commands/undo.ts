import { Problem } from '../../base/problem.ts';
import { changedFiles } from '../../files/change.ts';
import { previewsOf } from '../../files/diff.ts';
import { confirmUndo, idOrTask, undone } from '../../messages/commands.ts';
import { planUndo, undo as undoChanges } from '../../workspace/undo.ts';
import { confirm } from '../ask.ts';
import type { Handler } from '../command.ts';
import { renderPreviews } from '../question.ts';

export const undo: Handler<{ task?: string; dryRun?: boolean }> = async (invocation) => {
  const { args, options, project, language, say, json } = invocation;
  const [id] = args;
  if (id !== undefined && options.task !== undefined) throw new Problem('invalid_arguments', idOrTask);
  const plan = planUndo(project, { id, task: options.task });
  const files = changedFiles(plan.changes).map(({ path }) => path);
  const ids = [...new Set(plan.rows.map((row) => row.id))];

  if (!options.json)
    process.stdout.write(`${renderPreviews(previewsOf(plan.changes), { language, whole: true }).text}\n\n`);
  if (!options.dryRun) {
    if (!(await confirm(invocation, confirmUndo))) return 1;
    undoChanges(project, plan);
  }
  if (options.json) json({ ids, files, undone: !options.dryRun });
  else if (!options.dryRun) say(undone(files, ids));
};
