import * as z from 'zod';
import { newId } from '../base/ids.ts';
import { Problem } from '../base/problem.ts';
import { lines, verbatim } from '../base/text.ts';
import { defineToolOfSteps } from '../gate/define-tool.ts';
import type { PerformContext, Step } from '../gate/tool.ts';
import { stillInInbox } from '../messages/reviews.ts';
import * as say from '../messages/tasks.ts';
import type { Project } from '../project/project.ts';
import { checksOf, historyOf } from '../records/history.ts';
import { type Work, workOf } from '../records/task-record.ts';
import { bookkeeping } from '../steps/bookkeeping.ts';
import { workText } from '../steps/task-text.ts';
import { holdsWork } from '../store/drafts.ts';
import { appendLog } from '../store/log.ts';
import { currentReview } from '../store/reviews.ts';
import { isOwn, type Report, type Task, taskTree, updateTask } from '../store/tasks.ts';
import { endTask, requireState, requireTask } from '../tasks/tasks.ts';
import { canRun, shellExec } from './shell-exec.ts';

const FAILURE_SHOWN = 4000;

/** Runs each check as the role's own `shell_exec` call: its policy applies, and so do its questions. */
async function runChecks(project: Project, task: Task, run: PerformContext) {
  const purpose = say.acceptancePurpose(task.id)[run.language];
  const checks = [];
  for (const command of task.brief.acceptance ?? []) {
    const step = await shellExec.bind({ command, purpose }, project);
    const { status, exit_code, text, logged } = await run.follow({
      perform: step.perform,
      async prepare(context) {
        const action = await step.prepare(context);
        return { ...action, describe: async () => ({ ...(await action.describe()), purpose }) };
      },
    });
    run.signal.throwIfAborted();
    checks.push({
      command,
      status,
      exit_code,
      ran_on: logged?.ran_on,
      output: logged?.output,
      failure: status === 'done' && exit_code === 0 ? undefined : text,
    });
  }
  return checks;
}

/**
 * Passes on what the gate saw in the subtasks of a role that runs nothing. It says which checks nobody ran, and which
 * ran before the task's last change.
 */
function checksBelow(task: Task, { store }: PerformContext): Report['acceptance'] {
  const history = historyOf(store, task.id);
  const seen = taskTree(store, task.id).flatMap((below) => (below.parent === task.id ? checksOf(below, history) : []));
  const notRun = (task.brief.acceptance ?? []).filter((command) => !seen.some((check) => check.command === command));
  return [...seen, ...notRun.map((command) => ({ command, status: 'not_run' }))];
}

function reportedFiles({ changes }: Work): Report['files'] {
  return Object.values(changes)
    .flat()
    .map(({ path, from, added, removed }) => ({ path, from, added, removed }));
}

/** Reports a task as finished, with the results of its acceptance commands and what really changed. */
export const taskReport = defineToolOfSteps(
  {
    name: 'task_report',
    offeredTo: ({ role }) => role !== 'root_planner',
    description: () =>
      'Reports your task as finished. The gate runs its acceptance commands, and attaches their results and what really changed.',
    schema: { summary: z.string().trim().min(1).max(10_000).describe('What you did, and what is left.') },
  },
  ({ summary }, project) =>
    ({
      first: async (context) =>
        context.workspace.copy() && (await import('../steps/shell/snapshot.ts')).snapshotForReview(context),

      prepare({ session, auth }) {
        const chain = session.chain();
        const task = chain.find((task) => !isOwn(task)) ?? chain[0];
        if (!task) throw new Problem('no_task', say.noTaskToReport);
        requireState(task, 'active');
        return bookkeeping(task.id, { task, summary, runsChecks: canRun(auth.policy.accepted) });
      },

      async perform({ plan: { task, summary, runsChecks } }, run) {
        const { workspace, store, session } = run;
        const checks = runsChecks ? await runChecks(project, task, run) : undefined;
        const acceptance = checks?.map(({ failure: _, output: __, ...check }) => check) ?? checksBelow(task, run);
        const logged = { acceptance, output: checks?.find(({ failure }) => failure !== undefined)?.output };
        const work = workOf(store, task.id);
        const report = { claimed: summary, files: reportedFiles(work), acceptance };
        await store.transactionWhenFree(() => {
          requireState(requireTask(store, task.id), 'active');
          if (session.taskId !== task.id && session.chain()[0]?.parent === task.id)
            endTask(store, session.taskId, 'closed');
          updateTask(store, task.id, { state: 'reported', report });
        });
        session.take(task.id);
        const failures = (checks ?? []).map(
          ({ failure }) => failure !== undefined && verbatim(`\n${failure.slice(-FAILURE_SHOWN)}`),
        );
        const result = { text: lines(say.reported, workText(work, report), ...failures), task_id: task.id };
        if (workspace.draft === undefined || task.parent !== null) return { ...result, logged };

        // A top task's report submits its draft. An open review stays: it may hold a commit, and be half read.
        const isOpen = currentReview(store, task.id) !== undefined;
        if (isOpen || !holdsWork(store, task.id)) {
          return { ...result, text: lines(result.text, isOpen && stillInInbox(task.id)), logged };
        }
        // The review tells of the checks, so they are put on record first.
        const row = {
          id: newId(),
          role: session.role,
          task: task.id,
          tool: 'task_report',
          subject: task.id,
          ...logged,
        };
        await store.transactionWhenFree(() => appendLog(store, { ...row, status: 'done' }));
        const { submitStep } = await import('../review/submit-step.ts');
        const { reopenIfUnfinished } = await import('../draft/records.ts');
        const review = await run.follow(submitStep(project, { summary }));
        await store.transactionWhenFree(() => reopenIfUnfinished(store, task.id));
        const isEmpty = review.code === 'no_change';
        return { ...(isEmpty ? {} : review), ...result, text: lines(result.text, !isEmpty && verbatim(review.text)) };
      },
    }) satisfies Step<{ task: Task; summary: string; runsChecks: boolean }>,
);
