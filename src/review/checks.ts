import { Problem } from '../base/problem.ts';
import { lines, verbatim } from '../base/text.ts';
import { authorize } from '../gate/authorize.ts';
import type { PerformContext, Step } from '../gate/tool.ts';
import * as say from '../messages/checks.ts';
import type { Project } from '../project/project.ts';
import type { CommandPlan } from '../steps/shell/plan.ts';
import { prepareCommand } from '../steps/shell/prepare.ts';
import { draftDigest } from '../store/drafts.ts';
import { mergePersonsEdits } from './review.ts';
import { currentChecks } from './seen.ts';

/** Keeps both ends: a reply starts with the gate's advice, and a test run ends with its failures. */
const bothEnds = (reply: string) => reply.replace(/^(.{1500}).{100,}(.{4500})$/s, '$1\n…\n$2');

/** Runs a check as the role's own command, under its rules. The review is the one question, so it raises no other. */
const checkStep = (command: string): Step<CommandPlan> => ({
  async prepare(context) {
    const action = await prepareCommand({ command }, context);
    if (authorize({ fingerprint: '' }, action, context).kind === 'ask') throw new Problem('needs_person', say.wouldAsk);
    return action;
  },
  perform: async (permit, context) => (await import('../steps/shell/run.ts')).runCommand(permit, context),
});

/** Runs one check as a call of its own, so that the log has it. Returns its reply. */
async function runCheck(command: string, { spawn, signal }: PerformContext): Promise<string> {
  signal.throwIfAborted();
  const call = spawn('shell_exec', checkStep(command));
  const cancel = () => call.cancel(signal.reason);
  signal.addEventListener('abort', cancel);
  const { text } = await call.outcome.finally(() => signal.removeEventListener('abort', cancel));
  signal.throwIfAborted();
  return text;
}

/**
 * Runs the policy's checks on a draft, with the person's edits merged in. One that has passed on these very files is
 * not run again. A failure throws `check_failed` with its output, unless the draft is to be shown `despite` it.
 */
export async function runChecks(project: Project, draft: string, run: PerformContext, despite = false): Promise<void> {
  const { checks = [] } = project.policies().accepted.data;
  if (checks.length === 0) return;
  await mergePersonsEdits(project, draft, run.mayQuote);
  const replies = new Map<string, string>();
  const runAll = async () => {
    for (const command of checks) {
      const last = (await currentChecks(project, draft)).find((check) => check.command === command);
      const stands = last && (last.exitCode === 0 || despite || replies.has(command));
      if (!stands) replies.set(command, await runCheck(command, run));
    }
  };
  const before = draftDigest(run.store, draft);
  await runAll();
  // A check that changes files, as a formatter does, outdates itself and those before it.
  if (draftDigest(run.store, draft) !== before) await runAll();

  const failures = (await currentChecks(project, draft))
    .filter(({ command, exitCode }) => exitCode !== 0 && checks.includes(command))
    .map(({ command, output = '' }) => verbatim(`$ ${command}\n${bothEnds(replies.get(command) ?? output)}`));
  if (failures.length > 0 && !despite) throw new Problem('check_failed', lines(say.mendOrSubmitDespite, ...failures));
}
