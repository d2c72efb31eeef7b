import { fileKeys } from '../../approvals/refusals.ts';
import type { Description } from '../../base/question.ts';
import type { Text } from '../../base/text.ts';
import { lines } from '../../base/text.ts';
import { previewsOf } from '../../files/diff.ts';
import type { Step } from '../../gate/tool.ts';
import { type BranchPlan, planBranch, runPostCheckout, switchBranch } from '../../git/branch.ts';
import { riskActsLater, riskEdit } from '../../messages/changes.ts';
import * as say from '../../messages/git.ts';
import { savedBeside } from '../../messages/recovery.ts';
import { actsLater } from '../../policy/protected.ts';
import { mayRead } from '../../policy/visibility.ts';
import { changesetEffects } from '../changeset.ts';
import { hookRisks, inRepository, requireSafeConfig, shortId } from './common.ts';

type Plan = BranchPlan & { readonly hooks: boolean };

function describe({ name, head, target, changes }: Plan, hooks: readonly Text[]): Description {
  const from = head.branch ?? shortId(head.commit ?? '');
  const actingLater = changes.map(({ path }) => path).filter(actsLater);
  return {
    summary: target ? say.askSwitch(name) : say.askNewBranch(name),
    risks: [
      ...(actingLater.length > 0 ? [riskActsLater(actingLater)] : []),
      ...hooks,
      ...(changes.length > 0 ? [riskEdit] : []),
      say.riskYourBranch(name),
    ],
    scope: say.branchScope(changes.length, from),
    previews: changes.length > 0 ? previewsOf(changes) : [{ kind: 'text', title: name, body: `${from} → ${name}` }],
  };
}

export function branchStep(name: string): Step<Plan> {
  return {
    writes: true,
    prepare(context) {
      const { workspace, auth } = context;
      const effect = { kind: 'git', operation: 'branch', branch: name } as const;
      return inRepository(context, [effect], async (repository) => {
        requireSafeConfig(repository, auth);
        const planned = await planBranch(repository, name, (path) => mayRead(auth, path));
        const plan = { ...planned, hooks: auth.policy.runsHooks };
        return {
          effects: [effect, ...changesetEffects(workspace, plan.changes)],
          plan,
          subject: `git branch ${name}`,
          // No `changeset`: the files come from commits that exist already, so they spend no budget.
          denialKeys: plan.changes.length > 0 ? fileKeys(plan.changes) : undefined,
          describe: () => describe(plan, hookRisks(repository, 'branch', plan.hooks)),
        };
      });
    },

    async perform({ plan }, { workspace, apply, signal }) {
      const repository = await workspace.repository();
      const saved = await switchBranch(repository, plan, apply);
      if (plan.hooks) await runPostCheckout(repository, plan, signal);
      const isNew = !plan.target && plan.name !== plan.head.branch;
      return {
        text: lines(say.nowOnBranch(plan.name, isNew), saved.length > 0 && savedBeside(saved)),
        logged: saved.length > 0 ? { saved } : undefined,
      };
    },
  };
}
