import { applyPlan, describePlan, planDisconnect } from '../../clients/connect.ts';
import type { ClientName } from '../../clients/names.ts';
import { confirmDisconnect } from '../../messages/clients.ts';
import { confirm } from '../../terminal/ask.ts';
import type { Handler } from '../../terminal/command.ts';

export const disconnect: Handler = async (invocation) => {
  const { args, project, say } = invocation;
  const plan = planDisconnect(args[0] as ClientName, project.root);
  if (plan.changes.length > 0) {
    say(describePlan(plan));
    if (!(await confirm(invocation, confirmDisconnect))) return 1;
    applyPlan(plan);
  }
  say(plan.closing);
};
