import { Problem } from '../../base/problem.ts';
import { confirmReplace, pageCurrent, pageStale, pageWritten } from '../../messages/allowed-tools.ts';
import { ALLOWED_TOOLS_FILE as PAGE } from '../../policy/names.ts';
import { allowedToolsPage } from '../../setup/allowed-tools.ts';
import { confirm } from '../../terminal/ask.ts';
import type { Handler } from '../../terminal/command.ts';

/** Goes by the file as written: the two are committed together, and CI has accepted nothing. */
export const docs: Handler<{ check?: boolean }> = async (invocation) => {
  const { project, options, say } = invocation;
  const page = allowedToolsPage(project, project.policyFile.valid());
  if (page.state === 'current') return say(pageCurrent(PAGE));
  if (options.check) throw new Problem('page_stale', pageStale(PAGE));
  if (page.state === 'foreign' && !(await confirm(invocation, confirmReplace(PAGE)))) return 1;
  page.write();
  say(pageWritten(PAGE));
};
