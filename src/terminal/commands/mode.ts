import { changeSetting } from '../../approvals/acceptance.ts';
import { modeIs } from '../../messages/commands.ts';
import type { Handler } from '../command.ts';

export const mode: Handler = async ({ args: [wanted], options, project, say, json }) => {
  const policy = wanted === undefined ? project.policies().accepted : await changeSetting(project, 'mode', wanted);
  if (options.json) json({ mode: policy.data.mode });
  else say(modeIs(policy.data.mode));
};
