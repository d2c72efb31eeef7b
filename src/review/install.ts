import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { attempt, Problem } from '../base/problem.ts';
import { lines, type Text, verbatim } from '../base/text.ts';
import type { Send } from '../gate/for-person.ts';
import type { Progress } from '../gate/outcome.ts';
import type { Step } from '../gate/tool.ts';
import { installed, installYourself, noInstallRule } from '../messages/reviews.ts';
import { installing } from '../messages/toolchains.ts';
import type { CommandPlan } from '../steps/shell/plan.ts';
import { prepareCommand } from '../steps/shell/prepare.ts';
import type { Store } from '../store/store.ts';

const FAILURE_SHOWN = 1500;
const LOOK_EVERY_MS = 1000;

// Any process may carry a landing out, and others wait for it. So its progress is kept in a file.
const progressFile = (store: Store) => join(store.folder, 'installing.json');

/** Tells `onProgress` how a landing's install is going, until `work` ends. With a `serial`, only that review's. */
export async function showingInstall<Value>(
  store: Store,
  work: Promise<Value>,
  onProgress: (text: Text, seconds: number) => void,
  serial?: number,
): Promise<Value> {
  const read = () => attempt(() => readFileSync(progressFile(store), 'utf8'));
  let last = read();
  const timer = setInterval(() => {
    const now = read();
    const [review, command, seconds, line] = (now !== last && attempt(() => JSON.parse(now ?? ''))) || [];
    last = now;
    if (command && review === (serial ?? review)) onProgress(installing(command, seconds, line), seconds);
  }, LOOK_EVERY_MS);
  return work.finally(() => clearInterval(timer));
}

/** Makes an install's step. The policy's rule applies, and the yes to the review stands in for its question. */
function installStep(command: string, answeredBy: number): Step<CommandPlan> {
  return {
    async prepare(context) {
      const action = await prepareCommand({ command }, context);
      const { backend, writesMore } = action.plan.sandbox;
      if (!backend || !writesMore) throw new Problem('not_allowed', noInstallRule);
      return { ...action, plan: { ...action.plan, onlyDependencies: true }, answeredBy };
    },
    async perform(permit, context) {
      const { runCommand } = await import('../steps/shell/run.ts');
      const file = progressFile(context.store);
      const progress = ({ progress: seconds, message = '' }: Progress) =>
        attempt(() => writeFileSync(file, JSON.stringify([answeredBy, command, seconds, message]), { mode: 0o600 }));
      return runCommand(permit, { ...context, progress }).finally(() => rmSync(file, { force: true }));
    },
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
