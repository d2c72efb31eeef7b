import { Problem } from '../base/problem.ts';
import { lines, sentences, type Text, verbatim } from '../base/text.ts';
import { draftWorkspace } from '../draft/workspace.ts';
import type { StepResult } from '../gate/action.ts';
import { forPerson } from '../gate/for-person.ts';
import type { Step } from '../gate/tool.ts';
import { trialNotKept } from '../messages/draft-commands.ts';
import { draftNeedsSandbox } from '../messages/drafts.ts';
import { published } from '../messages/jobs.ts';
import { installsFirst, noInstallRule } from '../messages/reviews.ts';
import { entryReach } from '../policy/command-terms.ts';
import type { Project } from '../project/project.ts';
import { bookkeeping } from '../steps/bookkeeping.ts';
import { Connections } from '../steps/shell/connections.ts';
import { witness } from '../steps/shell/evidence.ts';
import type { CommandPlan } from '../steps/shell/plan.ts';
import { prepareCommand } from '../steps/shell/prepare.ts';
import { draftEdits } from '../store/drafts.ts';
import { requireDraft } from '../tasks/drafts.ts';
import { installsFor } from '../workspace/installs.ts';

export interface Trial {
  readonly command: string;
  readonly stop: AbortSignal;
  onOutput(chunk: Buffer): void;
  onNote(note: Text): void;
}

/**
 * Runs the person's own command, which needs no rule and has no timeout. The code that it runs is the agent's, so it is
 * confined as the agent's commands are, and each connection is judged. Nothing that it writes is offered.
 */
function trialStep({ command, stop, onOutput, onNote }: Trial, isInstall = false): Step<CommandPlan> {
  return {
    async prepare(context) {
      // Only a job's ports are published.
      const background = !isInstall && entryReach(context.auth.policy).publishPorts.length > 0;
      const { plan } = await prepareCommand({ command, background }, context);
      if (isInstall && !plan.sandbox.fresh) throw new Problem('not_allowed', noInstallRule);
      const { confinement } = plan.effect;
      if (confinement.state !== 'confined') {
        const howToGet = confinement.state === 'missing' && confinement.howToGet;
        throw new Problem('no_sandbox', sentences(draftNeedsSandbox, howToGet));
      }
      // What the person runs is no evidence for a stage.
      const evidence = { check: plan.evidence.check, commands: [] };
      return { ...bookkeeping(command, { ...plan, evidence }), takesLong: true };
    },

    async perform(permit, context) {
      const { workspace, signal } = context;
      const connections = new Connections(permit, context);
      const onStart = () => connections.published.length > 0 && onNote(published(connections.published));
      const witnessed = await witness(context, permit.plan.evidence);
      const run = { ...permit.plan.sandbox, signal, stop, onStart, onOutput, connections };
      const finished = await workspace.run(run);
      if (typeof finished === 'number') throw new Error('a trial ran without a sandbox');
      await finished.release();
      if (typeof finished.ending !== 'number') throw finished.ending.error;
      const exit_code = stop.aborted ? undefined : finished.ending;
      const logged = { ...(await witnessed({ exit_code })), sandbox: run.backend };
      return { text: lines(...connections.takeNotes(), trialNotKept), exit_code, logged };
    },
  };
}

/** Runs a command on a draft, for the person. */
export function tryDraft(project: Project, draft: string, trial: Trial): Promise<StepResult> {
  const { root, store } = project;
  const { role } = requireDraft(store, draft);
  const workspace = draftWorkspace(project, draft, { isTrial: true });
  return forPerson(project, workspace, { role, mode: 'draft', onDraft: draft }, async (send) => {
    // What the agent installed is in its own working copy.
    for (const command of installsFor(root, draftEdits(store, draft))) {
      trial.onNote(installsFirst(command));
      const { status, text } = await send('draft_run', trialStep({ ...trial, command }, true));
      if (status !== 'done') trial.onNote(verbatim(text));
    }
    return send('draft_run', trialStep(trial));
  });
}
