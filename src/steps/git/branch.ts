import { fileKeys } from '../../approvals/refusals.ts';
import type { Description } from '../../base/question.ts';
import { lines, type Text } from '../../base/text.ts';
import { moveAgent } from '../../draft/records.ts';
import type { Step } from '../../gate/tool.ts';
import { type BranchPlan, planBranch, runPostCheckout, switchBranch } from '../../git/branch.ts';
import { riskEdit } from '../../messages/changes.ts';
import * as say from '../../messages/git.ts';
import { draftStaysOnTop } from '../../messages/git-drafts.ts';
import { savedBeside } from '../../messages/recovery.ts';
import type { AuthContext } from '../../policy/effects.ts';
import { hookRisks, inRepository, requireSafeConfig, runsHookAfter, shortId } from './common.ts';
import { draftOverlay } from './draft.ts';
import { bringsDenied, describeIncoming, leftAloneNotice, mayTouch, withoutHiddenNames } from './incoming.ts';
import { noteSeenBranch } from './seen-branch.ts';

interface Plan extends BranchPlan {
  readonly hooks: boolean;
  /** Holds what the reply says of files that do not look as the branch has them. */
  readonly notices: readonly Text[];
}

function describe(auth: AuthContext, plan: Plan, hooks: readonly Text[]): Description {
  const { name, head, target, changes } = plan;
  const from = head.branch ?? shortId(head.commit ?? '');
  const { risks, previews } = describeIncoming(auth, plan);
  return {
    summary: target ? say.askSwitch(name) : say.askNewBranch(name),
    risks: [...risks, ...hooks, ...(changes.length > 0 ? [riskEdit] : []), say.riskYourBranch(name)],
    scope: say.branchScope(changes.length, from),
    previews: previews.length > 0 ? previews : [{ kind: 'text', title: name, body: `${from} → ${name}` }],
  };
}

/** Makes the step that creates a branch or switches to one, in the person's repository. */
export function branchStep(name: string): Step<Plan> {
  return {
    writes: true,
    prepare(context) {
      const { auth } = context;
      const effect = { kind: 'git', operation: 'branch', branch: name } as const;
      return inRepository(context, [effect], async (repository) => {
        requireSafeConfig(repository, auth);
        const planned = await planBranch(repository, name, mayTouch(auth, repository)).catch(withoutHiddenNames(auth));
        const overlay = draftOverlay(context);
        const beneathDraft = planned.changes.map(({ path }) => path).filter((path) => overlay.has(path));
        const notices = [
          leftAloneNotice(auth, planned) ?? [],
          beneathDraft.length > 0 ? draftStaysOnTop(beneathDraft) : [],
        ];
        const plan = { ...planned, hooks: runsHookAfter(auth, repository, 'branch'), notices: notices.flat() };
        return {
          effects: [{ ...effect, bringsDenied: bringsDenied(auth, plan) }],
          plan,
          subject: `git branch ${name}`,
          // This has no `changeset`: the files come from commits that exist already, so they spend no budget.
          denialKeys: plan.changes.length > 0 ? fileKeys(plan.changes) : undefined,
          describe: () => describe(auth, plan, hookRisks(repository, 'branch', plan.hooks)),
        };
      });
    },

    async perform({ plan }, context) {
      const { workspace, store, apply, signal } = context;
      const repository = await workspace.repository();
      const saved = await switchBranch(repository, plan, apply);
      if (plan.hooks) await runPostCheckout(repository, plan, signal);
      await noteSeenBranch(context, plan.name);
      const { draft } = workspace;
      if (draft !== undefined) await store.transactionWhenFree(() => moveAgent(store, draft));
      const isNew = !plan.target && plan.name !== plan.head.branch;
      return {
        text: lines(say.nowOnBranch(plan.name, isNew), ...plan.notices, saved.length > 0 && savedBeside(saved)),
        logged: saved.length > 0 ? { saved } : undefined,
      };
    },
  };
}
