import { isDeepStrictEqual } from 'node:util';
import { Problem } from '../../base/problem.ts';
import type { PrepareContext } from '../../gate/action.ts';
import type { PerformContext } from '../../gate/tool.ts';
import * as say from '../../messages/jobs.ts';
import { commandTerms } from '../../policy/command-terms.ts';
import { decide } from '../../policy/decide.ts';
import { bookkeeping } from '../bookkeeping.ts';
import type { CommandPlan } from './plan.ts';

/** Tests whether the policy still allows the command, and would run it the very same way. A job has no timeout. */
async function stillFits({ effect, sandbox }: CommandPlan, { auth, workspace }: PrepareContext): Promise<boolean> {
  if (decide(auth, [effect]).verdict === 'deny') return false;
  const terms = { ...commandTerms(auth, effect), timeout: sandbox.timeout };
  const { backend, script, cwd, background, online } = sandbox;
  const start = { backend, script, cwd, background, online };
  return isDeepStrictEqual(await workspace.planCommand(start, terms), sandbox);
}

/**
 * Checks a job down the route at each change of the policy, as an edit narrows at once but a job keeps its plan. A
 * check that cannot be made counts as a misfit. Returns the way to stop watching.
 */
export function watchPolicy(
  job: { readonly id: string; readonly plan: CommandPlan },
  context: PerformContext,
  onMisfit: () => void,
): () => void {
  const check = async () => {
    const { outcome } = context.spawn('job_check', {
      async prepare(preparing) {
        if (!(await stillFits(job.plan, preparing))) throw new Problem('stale', say.policyChanged(job.id));
        return bookkeeping(job.id, undefined);
      },
      perform: () => ({ text: say.stillAllowed }),
    });
    if ((await outcome).status !== 'done') onMisfit();
  };
  return context.onPolicyNarrowed(() => void check());
}
