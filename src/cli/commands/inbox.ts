import { Problem } from '../../base/problem.ts';
import { inboxNeedsTerminal } from '../../messages/asking.ts';
import type { Handler } from '../../terminal/command.ts';
import { runInbox } from '../../terminal/inbox.ts';

export const inbox: Handler = async ({ project, language }) => {
  // `yes | duckgate inbox` would approve whatever comes, unseen.
  if (!process.stdin.isTTY) throw new Problem('no_terminal', inboxNeedsTerminal);
  await runInbox(project, language);
};
