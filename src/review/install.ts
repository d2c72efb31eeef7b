import { Problem } from '../base/problem.ts';
import { lines, type Text, verbatim } from '../base/text.ts';
import type { Send } from '../gate/for-person.ts';
import type { Step } from '../gate/tool.ts';
import { installed, installYourself, noInstallRule } from '../messages/drafts.ts';
import type { CommandPlan } from '../steps/shell/plan.ts';
import { prepareCommand } from '../steps/shell/prepare.ts';

const FAILURE_SHOWN = 1500;

/** The policy's rule for it applies, and the yes to the review stands in for its question. */
function installStep(command: string, answeredBy: number): Step<CommandPlan> {
  return {
    async prepare(context) {
      const action = await prepareCommand({ command }, context);
      const { backend, writesMore } = action.plan.sandbox;
      if (!backend || !writesMore) throw new Problem('not_allowed', noInstallRule);
      return { ...action, plan: { ...action.plan, onlyDependencies: true }, answeredBy };
    },
    perform: async (permit, context) => (await import('../steps/shell/run.ts')).runCommand(permit, context),
  };
}

/**
 * Brings the person's dependencies in step with what has landed, from their own files. So nothing that the agent did
 * to a dependency reaches them unseen. Only an install that the review has `shown` is run.
 */
export async function installAfterLanding(
  send: Send,
  serial: number,
  needed: readonly string[],
  shown: readonly string[],
) {
  const texts: Text[] = [];
  for (const command of needed) {
    const result = shown.includes(command) ? await send('shell_exec', installStep(command, serial)) : undefined;
    if (result?.status === 'done' && result.exit_code === 0) texts.push(installed(command));
    else texts.push(lines(installYourself([command]), result && verbatim(result.text.slice(-FAILURE_SHOWN))));
  }
  return texts.length > 0 ? lines(...texts) : undefined;
}
