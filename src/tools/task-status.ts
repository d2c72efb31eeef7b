import * as z from 'zod';
import { Problem } from '../base/problem.ts';
import { bullet, compose, lines, type Text } from '../base/text.ts';
import type { PrepareContext, Result } from '../gate/action.ts';
import { defineTool } from '../gate/define-tool.ts';
import { editsWouldAllow } from '../messages/accepting.ts';
import { reachOf } from '../messages/connections.ts';
import { draftStatus, lastReview } from '../messages/drafts.ts';
import { jobLine } from '../messages/jobs.ts';
import { alsoMustFit } from '../messages/permissions.ts';
import { tasksLeft as tasksLeftText } from '../messages/resuming.ts';
import * as say from '../messages/tasks.ts';
import { needsTask, taskEnded } from '../messages/verdicts.ts';
import type { EffectivePolicy } from '../policy/effective.ts';
import type { AuthContext } from '../policy/effects.ts';
import { allowedGitOperations } from '../policy/judge-services.ts';
import { isPlanner } from '../policy/names.ts';
import { type Permissions, permissionsOf, stageIndex } from '../policy/permissions.ts';
import { mayWidenFor } from '../policy/widening.ts';
import { budgetOf } from '../records/budget.ts';
import { workOf } from '../records/task-record.ts';
import { bookkeeping } from '../steps/bookkeeping.ts';
import { budgetText, taskList, taskText, workText } from '../steps/task-text.ts';
import { draftedFiles } from '../store/drafts.ts';
import { runningJobs } from '../store/jobs.ts';
import { lastAnsweredReview } from '../store/reviews.ts';
import type { StoreReader } from '../store/store.ts';
import { isRunning, latestTasks } from '../store/tasks.ts';
import { tasksLeft } from '../tasks/resume.ts';
import { requireTask } from '../tasks/tasks.ts';
import { listedTools } from './proxy/listed.ts';

const RECENT_TASKS = 50;

function permissionsText(permissions: Permissions): Text {
  const { read, write, commandSources, deniedCommands } = permissions;
  const denied = deniedCommands.map(({ source }) => source);
  const reached = reachOf(permissions.sandbox);
  const others = [...permissions.entries('pr_create').map(({ name }) => name), ...listedTools(permissions).keys()];
  return lines(
    say.listField('read', read.allowedPatterns),
    say.listField('write', write.allowedPatterns),
    say.listField('denied', write.deniedPatterns),
    say.listField('commands', commandSources),
    denied.length > 0 && say.listField('deniedCommands', denied),
    reached && say.field('domains', reached),
    say.listField('git', allowedGitOperations(permissions)),
    others.length > 0 && say.listField('others', others),
  );
}

/** Says what the role may do. An unaccepted edit narrows at once; what it would widen is not told as if it held. */
function effectiveText({ accepted, versions: [, edited] }: EffectivePolicy): Text {
  const narrows = edited && mayWidenFor(edited, accepted);
  return lines(permissionsText(accepted), narrows && lines(alsoMustFit, indented(permissionsText(edited))));
}

function draftText(store: StoreReader, draft: string): Text {
  const { text } = lastAnsweredReview(store, draft)?.outcome ?? {};
  const last = text && compose((language) => lastReview(text[language])[language]);
  return lines(draftStatus(draft, draftedFiles(store, draft)), last);
}

const policiesIn = ({ policy }: AuthContext) => policy.versions.map((version) => version.policy);

const ofWorker = (auth: AuthContext) => auth.policy.map(({ policy }) => permissionsOf(policy, 'worker'));

function overview({ workspace, store, session, auth }: PrepareContext): Text {
  const { mode, work } = auth;
  const permissions = auth.policy.accepted;
  const { policy, role } = permissions;
  const stage = policy.data.stages?.[stageIndex(policy.data)];
  const [current] = session.chain();
  const jobs = runningJobs(store).filter(({ task }) => task === session.taskId || isPlanner(role));
  const left = tasksLeft(store, session).map(({ id }) => id);
  const concerning = latestTasks(store, RECENT_TASKS).filter(
    (task) =>
      task.id !== current?.id &&
      ((task.receiver === role && task.state === 'open') ||
        session.canReturnTo(task) ||
        (task.sender === role && isRunning(task))),
  );
  return lines(
    say.field('role', role),
    say.field('mode', mode),
    stage && say.field('stage', stage.name),
    work === 'none' && needsTask,
    work === 'ended' && taskEnded,
    auth.policy.hasEdits && editsWouldAllow,
    effectiveText(auth.policy),
    // A planner needs to know what it can ask for.
    isPlanner(role)
      ? lines(say.field('others', 'handoff → worker'), indented(effectiveText(ofWorker(auth))))
      : !current && budgetText(session.taskId, budgetOf(store, session.taskId, role, policiesIn(auth))),
    workspace.draft !== undefined && draftText(store, workspace.draft),
    jobs.length > 0 && lines(say.field('jobs', ''), ...jobs.map((job) => bullet(jobLine(job)))),
    current ? taskText(store, current, policiesIn(auth)) : workText(workOf(store, session.taskId)),
    taskList(store, 'yours', concerning),
    left.length > 0 && tasksLeftText(left),
  );
}

const indented = ({ en, ja }: Text): Text => ({ en: en.replace(/^/gm, '  '), ja: ja.replace(/^/gm, '  ') });

function statusOf(id: string | undefined, context: PrepareContext): Result {
  const { store, session } = context;
  if (id === undefined) return { text: overview(context), task_id: session.chain()[0]?.id };
  const task = requireTask(store, id);
  const concerns = isPlanner(session.role) || task.receiver === session.role;
  if (!concerns) throw new Problem('not_found', say.noSuchTask(id));
  return { text: taskText(store, task, policiesIn(context.auth)), task_id: id };
}

/** Shows the agent its role, its task, its budget and what it has done so far. */
export const taskStatus = defineTool({
  name: 'task_status',
  readOnly: true,
  offeredTo: () => true,
  description: () =>
    'Shows your role, what you may do, your task, the budget left, and what has been done so far: files, commands and commits. With an id, shows that task and its report.',
  schema: { id: z.string().min(1).max(40).optional() },

  prepare: ({ id }, context) => bookkeeping(id ?? '', statusOf(id, context)),
  perform: ({ plan }) => plan,
});
