import { applyPlan, describePlan, planDisconnect, planUserHook } from '../../clients/connect.ts';
import type { ClientName } from '../../clients/names.ts';
import { confirmDisconnect } from '../../messages/clients.ts';
import { confirm } from '../../terminal/ask.ts';
import type { Handler } from '../../terminal/command.ts';

export const disconnect: Handler<{ readonly userHook?: boolean }> = async (invocation) => {
  const { args, options, project, say } = invocation;
  const client = args[0] as ClientName;
  const plan = options.userHook ? planUserHook(client, project.root, false) : planDisconnect(client, project.root);
  if (plan.changes.length > 0) {
    say(describePlan(plan));
    if (!(await confirm(invocation, confirmDisconnect))) return 1;
    applyPlan(plan);
  }
  say(plan.closing);
};
