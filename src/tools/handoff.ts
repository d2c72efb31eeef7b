import * as z from 'zod';
import { newId } from '../base/ids.ts';
import type { Description } from '../base/question.ts';
import { lines } from '../base/text.ts';
import { defineToolOfSteps, listing } from '../gate/define-tool.ts';
import type { Step } from '../gate/tool.ts';
import { stale } from '../messages/files.ts';
import * as say from '../messages/tasks.ts';
import { receiversOf } from '../policy/judge-services.ts';
import { isPlanner } from '../policy/names.ts';
import { briefText } from '../steps/task-text.ts';
import { type Brief, insertTask, isOwn, taskChain } from '../store/tasks.ts';
import { activeGrants } from '../tasks/active-grants.ts';
import { checkedBrief, endTask, wholeTask } from '../tasks/tasks.ts';

const SUMMARY_LENGTH = 100;

function describe(to: string, own: boolean, brief: Brief, underGrant: boolean): Description {
  const goal = brief.goal ?? '';
  const short = goal.length > SUMMARY_LENGTH ? `${goal.slice(0, SUMMARY_LENGTH)}…` : goal;
  const body = Object.entries(brief).flatMap(([key, value]) =>
    value === undefined ? [] : [`${key}: ${JSON.stringify(value)}`],
  );
  return {
    summary: own ? say.askOwnTask(short) : say.askHandoff(to, short),
    purpose: goal,
    risks: [...(own ? [say.riskFreshBudget] : []), underGrant ? say.riskGrantGoesOn : say.riskPlan],
    scope: say.taskScope(brief.paths ?? []),
    previews: [{ kind: 'text', title: `handoff → ${to}`, body: body.join('\n') }],
  };
}

const words = z.array(z.string().min(1).max(1000)).max(100);

const schema = {
  to: z.string().min(1).max(32).describe('A role.'),
  goal: z
    .string()
    .trim()
    .min(1)
    .max(10_000)
    .describe("What is to be done, in the person's language. The receiver knows nothing else."),
  paths: words.describe('Where it may write, such as "src/parser/**".'),
  commands: words.optional().describe('The only commands that it may run; a final * allows more words.'),
  max_files: z.int().min(0).optional(),
  acceptance: words.optional().describe('Commands that must pass. The gate runs them when the task is reported.'),
};

type Plan = { id: string; to: string; own: boolean; parent: string | null; brief: Brief };

function handoffStep({ to, ...given }: z.output<z.ZodObject<typeof schema>>): Step<Plan> {
  // The id is chosen once, so that preparing again gives the same plan.
  const id = newId();
  return {
    prepare({ auth, workspace, store, session }) {
      const brief = checkedBrief(workspace, given);
      const own = to === session.role;
      // A worker's own task renews its budget, and stays within the task that it was handed.
      const handed = session.chain().find((task) => !isOwn(task));
      const parent = handed && (!own || handed.state === 'active') ? handed.id : null;
      const from = session.taskId;
      return {
        effects: [{ kind: 'handoff', to }],
        plan: { id, to, own, parent, brief },
        subject: `${to}: ${given.goal.slice(0, 200)}`,
        grant: wholeTask(id, brief, auth.policy.accepted.policy, to),
        describe() {
          const above = parent ? taskChain(store, parent).map((task) => task.id) : [];
          const underGrant = activeGrants(store).some(({ task, isAccess }) => !isAccess && above.includes(task));
          return describe(to, own, brief, underGrant);
        },
        verify() {
          if (session.taskId !== from) throw stale(`task ${from}`);
        },
      };
    },

    async perform({ plan: { id, to, own, parent, brief } }, { store, session }) {
      await store.transactionWhenFree(() => {
        const [current] = session.chain();
        if (own && current && isOwn(current)) endTask(store, current.id, 'closed');
        const owner = own ? store.presence.owner : null;
        insertTask(store, {
          id,
          parent,
          sender: session.role,
          receiver: to,
          owner,
          holder: owner,
          origin: own && !parent ? session.registerImplicitTask() : null,
          state: own ? 'active' : 'open',
          brief,
        });
      });
      if (own) session.take(id);
      return {
        text: own ? lines(say.nowOnTask(id), briefText(brief)) : say.handedOff(id, to),
        task_id: id,
        logged: { task_id: id },
      };
    },
  };
}

/** Opens a task for another role, or proposes a new one for the agent itself. */
export const handoff = defineToolOfSteps(
  {
    name: 'handoff',
    offeredTo: () => true,
    description: (permissions) =>
      !permissions || isPlanner(permissions.role)
        ? `Opens a task for another role, and returns its id. A task only narrows: the receiver's policy and your own task still apply, and subtasks share its budget.${listing('Receivers', permissions && receiversOf(permissions))}`
        : `Proposes a new task for yourself (to: "${permissions.role}"), with a fresh budget. The person is asked.`,
    schema,
  },
  handoffStep,
);
