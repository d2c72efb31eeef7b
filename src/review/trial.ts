import { Problem } from '../base/problem.ts';
import { lines, sentences, type Text } from '../base/text.ts';
import { Gate } from '../gate/gate.ts';
import type { Outcome } from '../gate/outcome.ts';
import type { Step } from '../gate/tool.ts';
import { trialNotKept } from '../messages/draft-commands.ts';
import { draftNeedsSandbox } from '../messages/drafts.ts';
import { published } from '../messages/jobs.ts';
import { entryReach } from '../policy/command-terms.ts';
import type { Project } from '../project/project.ts';
import { bookkeeping } from '../steps/bookkeeping.ts';
import { Connections } from '../steps/shell/connections.ts';
import { draftDigest } from '../store/drafts.ts';
import { requireDraft } from '../tasks/drafts.ts';
import { type CommandPlan, shellExec } from '../tools/shell-exec.ts';

export interface Trial {
  readonly command: string;
  readonly stop: AbortSignal;
  onOutput(chunk: Buffer): void;
  onNote(note: Text): void;
}

/**
 * The person's own command, so it needs no rule and has no timeout. The code that it runs is the agent's, so it is
 * confined as the agent's commands are, and each connection is judged. Nothing that it writes is offered.
 */
function trialStep(draft: string, { command, stop, onOutput, onNote }: Trial): Step<CommandPlan> {
  return {
    async prepare(context) {
      // Only a job's ports are published.
      const background = entryReach(context.auth.policy).publishPorts.length > 0;
      const step = (await shellExec.bind({ command, background, purpose: '-' })) as Step<CommandPlan>;
      const { plan } = await step.prepare(context);
      const { confinement } = plan.effect;
      if (confinement.state !== 'confined') {
        const howToGet = confinement.state === 'missing' && confinement.howToGet;
        throw new Problem('no_sandbox', sentences(draftNeedsSandbox, howToGet));
      }
      return { ...bookkeeping(command, plan), takesLong: true };
    },

    async perform(permit, context) {
      const { workspace, store, signal } = context;
      const connections = new Connections(permit, context);
      const onStart = () => connections.published.length > 0 && onNote(published(connections.published));
      const before = draftDigest(store, draft);
      const run = { ...permit.plan.sandbox, signal, stop, onStart, onOutput, connections };
      const finished = await workspace.run(permit.task, run);
      if (typeof finished === 'number') throw new Error('a trial ran without a sandbox');
      await finished.release();
      // A later review lists it among the checks, if it ran to its end on one state of the draft.
      const isCheck = !stop.aborted && draftDigest(store, draft) === before;
      return {
        text: lines(...connections.takeNotes(), trialNotKept),
        exit_code: stop.aborted ? undefined : finished.exitCode,
        logged: { ran_on: isCheck ? before : undefined },
      };
    },
  };
}

/** Runs a command on a draft, for the person. */
export function tryDraft(project: Project, draft: string, trial: Trial): Promise<Outcome> {
  const { role } = requireDraft(project.store, draft);
  const gate = new Gate(project, [], { role, mode: 'draft', onDraft: draft });
  return gate.spawn('draft_run', trialStep(draft, trial)).outcome.finally(() => gate.close());
}
