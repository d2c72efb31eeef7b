import { changeSetting } from '../../approvals/acceptance.ts';
import { modeIs } from '../../messages/commands.ts';
import { draftsStay } from '../../messages/draft-commands.ts';
import { listDrafts } from '../../tasks/drafts.ts';
import type { Handler } from '../command.ts';

export const mode: Handler = async ({ args: [wanted], options, project, say, json }) => {
  const policy = wanted === undefined ? project.policies().accepted : await changeSetting(project, 'mode', wanted);
  if (options.json) json({ mode: policy.data.mode });
  else say(modeIs(policy.data.mode));
  const drafts = policy.data.mode === 'draft' ? 0 : listDrafts(project.store).length;
  if (drafts > 0) say(draftsStay(drafts));
};
