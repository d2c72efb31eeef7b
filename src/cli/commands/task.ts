import { newId } from '../../base/ids.ts';
import { Problem } from '../../base/problem.ts';
import { compose, type Language } from '../../base/text.ts';
import { landInParent } from '../../draft/whole.ts';
import { acknowledge } from '../../messages/commands.ts';
import { UNDONE_MARKS } from '../../messages/records.ts';
import * as words from '../../messages/tasks.ts';
import { wrongReceiver } from '../../messages/verdicts.ts';
import { roleNames } from '../../policy/permissions.ts';
import type { Project } from '../../project/project.ts';
import { historyOf, reportOf } from '../../records/history.ts';
import { isUnattended, policiesOf, taskRecord, undoingIn } from '../../records/task-record.ts';
import { taskLine, taskText } from '../../steps/task-text.ts';
import { saveGrant } from '../../store/grants.ts';
import { logEvent } from '../../store/log.ts';
import { filesChanged } from '../../store/task-files.ts';
import { findTask, insertTask, latestTasks, type Task, taskTree } from '../../store/tasks.ts';
import { checkedBrief, endTask, PERSON, requireTask, reviewTask, wholeTask } from '../../tasks/tasks.ts';
import type { Handler } from '../../terminal/command.ts';
import { liveWorkspace } from '../../workspace/live.ts';

const MOST_LISTED = 200;

function toJson(project: Project, task: Task) {
  const { store } = project;
  const { id, parent, sender, receiver, state, created, brief, comment } = task;
  const history = historyOf(store, id);
  const report = reportOf(task, history);
  const time = new Date(created).toISOString();
  return {
    id,
    parent,
    from: sender,
    to: receiver,
    state,
    time,
    ...brief,
    files_changed: filesChanged(store, id),
    report: report && { claimed: report.claimed, files: report.files, acceptance: report.acceptance },
    comment,
    undone: undoingIn(store, history).undone,
    unattended: isUnattended(store, task),
  };
}

/** With its diffs counted, which would be slow for a whole list. */
function withWork(project: Project, task: Task) {
  const { commands, commandsLeftOut, ...record } = taskRecord(project.store, task, policiesOf(project));
  // `commands` are those that the task may run.
  return { ...record, ...toJson(project, task), runs: commands, runs_left_out: commandsLeftOut };
}

/** The person's own changes to tasks are logged with the change itself. */
function logged({ store }: Project, tool: string, task: string, change: () => void): void {
  store.transaction(() => {
    change();
    logEvent(store, { task, tool, subject: requireTask(store, task).brief.goal?.slice(0, 200) });
  });
}

interface NewOptions {
  readonly to?: string;
  readonly paths?: string[];
  readonly commands?: string[];
  readonly acceptance?: string[];
  readonly maxFiles?: string;
  readonly grant?: boolean;
}

export const create: Handler<NewOptions> = ({ args: [goal = ''], options, project, say, json }) => {
  const { to = 'worker', paths = [], commands, acceptance, maxFiles } = options;
  const receivers = roleNames(project.policies().accepted.data).filter((role) => role !== 'root_planner');
  if (!receivers.includes(to)) throw new Problem('not_allowed', wrongReceiver(to, receivers));
  if (maxFiles !== undefined && !/^\d{1,9}$/.test(maxFiles))
    throw new Problem('invalid_arguments', words.badMaxFiles(maxFiles));
  const max_files = maxFiles === undefined ? undefined : Number(maxFiles);
  const brief = checkedBrief(liveWorkspace(project), { goal, paths, commands, acceptance, max_files });

  const id = newId();
  const grant = options.grant ? wholeTask(id, brief, project.policies().accepted, to) : undefined;
  logged(project, 'handoff', id, () => {
    insertTask(project.store, { id, parent: null, sender: PERSON, receiver: to, owner: null, state: 'open', brief });
    if (grant) saveGrant(project.store, id, grant);
  });
  if (options.json) return json(toJson(project, requireTask(project.store, id)));
  say(words.handedOffByPerson(id, to));
  say(words.taskScope(paths));
  if (grant) say(acknowledge('grant', grant.label));
};

export const list: Handler<{ all?: boolean }> = ({ options, project, say, json }) => {
  const tops = latestTasks(project.store, MOST_LISTED, { implicit: options.all }).filter(
    ({ parent }) => parent === null,
  );
  const tasks = tops.reverse().flatMap(({ id }) => taskTree(project.store, id));
  if (options.json) return json(tasks.map((task) => toJson(project, task)));
  if (tasks.length === 0) say(words.noTasks);
  const depths = new Map<string | null, number>([[null, -1]]);
  for (const task of tasks) {
    const depth = (depths.get(task.parent) ?? 0) + 1;
    depths.set(task.id, depth);
    const { undone } = undoingIn(project.store, historyOf(project.store, task.id));
    const line = taskLine(project.store, task);
    const mark = (language: Language) => (undone ? ` [${UNDONE_MARKS[undone][language]}]` : '');
    say(compose((language) => '  '.repeat(depth) + line[language] + mark(language)));
  }
};

export const show: Handler = ({ args: [id = ''], options, project, say, json }) => {
  // An implicit task can be shown too, though nothing else can be done with it.
  const task = findTask(project.store, id) ?? requireTask(project.store, id);
  if (options.json) json(withWork(project, task));
  else say(taskText(project.store, task, policiesOf(project)));
};

export const close: Handler = async ({ args: [id = ''], project, say }) => {
  const accepted = requireTask(project.store, id).state === 'reported';
  const end = () =>
    logged(project, 'task_close', id, () => endTask(project.store, id, accepted ? 'accepted' : 'closed'));
  if (accepted) await landInParent(project, id, () => true, end);
  else end();
  say(accepted ? words.reviewed(id, true) : words.closed(id));
};

export const sendBack: Handler<{ message?: string }> = ({ args: [id = ''], options, project, say }) => {
  logged(project, 'task_review', id, () => reviewTask(project.store, id, false, options.message));
  say(words.reviewed(id, false));
};
