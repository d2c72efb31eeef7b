import { acceptanceQuestion, acceptPolicy } from '../../approvals/acceptance.ts';
import { alreadyAccepted, confirmAccept, policyAccepted } from '../../messages/commands.ts';
import { confirm } from '../ask.ts';
import type { Handler } from '../command.ts';
import { renderQuestion } from '../question.ts';

export const accept: Handler = async (invocation) => {
  const { project, language, say } = invocation;
  const policy = project.policyFile.valid();
  const previous = project.accepted(policy);
  if (previous === policy) return say(alreadyAccepted(policy.file));
  const question = acceptanceQuestion(project, previous, policy);
  process.stdout.write(`${renderQuestion(question, { language, whole: true }).text}\n\n`);
  if (!(await confirm(invocation, confirmAccept))) return 1;
  acceptPolicy(project, policy);
  say(policyAccepted(policy.file));
};
