import type { Request } from '../approvals/requests.ts';
import type { Review, ReviewCheck } from '../base/question.ts';
import { draftWorkspace } from '../draft/workspace.ts';
import { riskFailedChecks } from '../messages/checks.ts';
import type { Project } from '../project/project.ts';
import { type LogRow, readWork } from '../store/log.ts';
import { tasksOfDraft } from '../store/tasks.ts';

/** Cuts a long line in the middle, as both its ends say what it does. */
const shortened = (line = '') => line.replace(/^(.{120}).{4,}(.{80})$/su, '$1 … $2');

/** Reads what the log has of a draft's commands: its checks, the other commands, and the hosts that they reached. */
export async function whatTheGateSaw(
  project: Project,
  draft: string,
): Promise<Pick<Review, 'checks' | 'commands' | 'hosts'>> {
  const { store } = project;
  const tasks = tasksOfDraft(store, draft).map(({ id }) => id);
  const work = readWork(store, tasks);
  // After a landing that left nothing, the draft starts afresh.
  const rows = work.slice(work.findLastIndex(({ status, left }) => status === 'done' && left === 0) + 1);
  const runs = rows.flatMap((row) => (row.acceptance as LogRow[] | undefined) ?? row);
  const files = runs.some(({ ran_on }) => ran_on) && (await draftWorkspace(project, draft).fingerprint());

  const checks = new Map<string, ReviewCheck>();
  const commands = new Map<string, { command: string; exitCode?: number }>();
  for (const { subject, check, command: named, exit_code: exitCode, ran_on, output, sandbox } of runs) {
    if (ran_on) {
      const command = String(check ?? named ?? subject);
      const failure = exitCode !== 0 && typeof output === 'string' && { output };
      checks.delete(command);
      checks.set(command, { command, exitCode, current: ran_on === files, ...failure });
    } else if (sandbox) {
      const command = shortened(subject);
      commands.delete(command);
      // A line can end with 0 though a part of it failed, so only a failure is passed on.
      commands.set(command, { command, exitCode: exitCode || undefined });
    }
  }
  const hosts = rows.flatMap(({ tool, status, subject = '' }) =>
    tool === 'connect' && status === 'done' && !subject.startsWith('published ') ? subject : [],
  );
  return { checks: [...checks.values()], commands: [...commands.values()], hosts: [...new Set(hosts)] };
}

/** Lists the checks that ran on the draft and the person's files as they are now. */
export const currentChecks = async (project: Project, draft: string) =>
  (await whatTheGateSaw(project, draft)).checks.filter(({ current }) => current);

/** Brings an open review's checks up to date: the person's save or commit since outdates them. */
export async function asItStands(project: Project, request: Request): Promise<Request> {
  const { question } = request;
  const { review } = question;
  if (!review?.checks.some(({ current }) => current)) return request;
  const now = await currentChecks(project, review.draft);
  const stands = (check: ReviewCheck) =>
    now.some(({ command, exitCode }) => command === check.command && exitCode === check.exitCode);
  const checks = review.checks.map((check) => ({ ...check, current: check.current && stands(check) }));
  const risks = question.risks.flatMap((risk) =>
    risk.en === riskFailedChecks(review.checks)?.en ? (riskFailedChecks(checks) ?? []) : risk,
  );
  return { ...request, question: { ...question, risks, review: { ...review, checks } } };
}
