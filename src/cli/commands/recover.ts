import * as words from '../../messages/recovery.ts';
import { sideFolderName } from '../../policy/protected.ts';
import { unfinishedChangesets } from '../../store/changesets.ts';
import { confirm } from '../../terminal/ask.ts';
import type { Handler } from '../../terminal/command.ts';
import { abandonUnfinished, recover as recoverFiles } from '../../workspace/journal.ts';

export const recover: Handler<{ asIs?: boolean }> = async (invocation) => {
  const { project, options, say } = invocation;
  if (options.asIs && unfinishedChangesets(project.store).length > 0) {
    if (!(await confirm(invocation, words.confirmAsIs))) return 1;
    const tags = await abandonUnfinished(project);
    if (tags.length > 0) return say(words.abandoned(tags.map(sideFolderName)));
  }
  await recoverFiles(project);
  say(words.nothingUnfinished);
};
