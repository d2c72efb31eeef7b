import { Problem } from '../../base/problem.ts';
import { bullet, lines } from '../../base/text.ts';
import { changedFiles } from '../../files/change.ts';
import { previewsOf } from '../../files/diff.ts';
import { confirmRestore, restored } from '../../messages/draft-commands.ts';
import { savedBeside } from '../../messages/recovery.ts';
import { confirmUndo, idOrTask, undone, undoSkips, willStay } from '../../messages/undo.ts';
import { offerUndo } from '../../review/undo.ts';
import { confirm } from '../ask.ts';
import type { Handler } from '../command.ts';
import { renderPreviews } from '../question.ts';

export const undo: Handler<{ task?: string; dryRun?: boolean; skipChanged?: boolean }> = async (invocation) => {
  const { args, options, project, language, say, json } = invocation;
  const [id] = args;
  if (id !== undefined && options.task !== undefined) throw new Problem('invalid_arguments', idOrTask);
  const offer = await offerUndo(project, { id, task: options.task }, options.skipChanged);
  const { ids, changes, skipped, stays, draft } = offer;
  const files = changedFiles(changes).map(({ path }) => path);

  if (!options.json) process.stdout.write(`${renderPreviews(previewsOf(changes), { language, whole: true }).text}\n\n`);
  if (offer.commits && !options.json) say(offer.commits);
  if (skipped.length > 0) say(undoSkips(skipped));
  if (stays.length > 0 && !options.json) say(lines(willStay, ...stays.map(bullet)));
  if (!options.dryRun) {
    if (!(await confirm(invocation, draft ? confirmRestore(draft) : confirmUndo))) return 1;
    const saved = await offer.carryOut();
    if (saved.length > 0) say(savedBeside(saved));
  }
  const told = { commits: offer.commits?.[language], stays: stays.map((each) => each[language]) };
  if (options.json) json({ ids, files, skipped, ...told, undone: !options.dryRun, draft });
  else if (!options.dryRun) say(draft ? restored(draft) : undone(files, ids));
};
