import { onTestFinished } from 'vitest';
import { stringify } from 'yaml';
import { answerRequest, openRequests } from '../../src/approvals/requests.ts';
import { reviewOutcome } from '../../src/review/carry-out.ts';
import { gateFor } from '../../src/tools/index.ts';
import { openProject } from '../core/support.ts';
import { scratch } from '../support/scratch.ts';
import { submit } from './support.ts';

/** A real gate in the test's own process, for properties that need many projects. */
export function gateOn(files, policy) {
  const root = scratch({ ...files, 'duckgate.yaml': stringify(policy) });
  const opened = openProject({ root, state: scratch() }, { trustPolicy: true });
  const gate = gateFor(opened);
  onTestFinished(() => gate.close());
  const call = (tool, args) => gate.call(tool, args, { wait: 60_000 });

  /** Submits, and gives the answer that `choose` makes of the review. Returns what the agent is told. */
  async function review(choose = (_review) => ({ choice: 'yes' })) {
    const outcome = await gate.call(...submit(), { wait: 0 });
    for (let told = outcome; ; told = await gate.call('wait', { id: outcome.id }, { wait: 10 })) {
      if (told.status !== 'pending') return told;
      const [request] = openRequests(opened.store);
      if (!request) continue;
      answerRequest(opened.store, request.serial, choose(request.question.review), 'inbox');
      await reviewOutcome(opened, request.serial);
    }
  }
  return { root, opened, gate, call, review };
}
