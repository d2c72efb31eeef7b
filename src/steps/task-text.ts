import { bullet, compose, type Language, lines, listOf, someOf, type Text, verbatim } from '../base/text.ts';
import { visibleLine } from '../base/visible.ts';
import * as words from '../messages/records.ts';
import * as say from '../messages/tasks.ts';
import type { Policy } from '../policy/parse.ts';
import type { Budget } from '../records/budget.ts';
import { PLACES } from '../records/changes.ts';
import { isUnattended, taskRecord, type Work } from '../records/task-record.ts';
import type { StoreReader } from '../store/store.ts';
import { type Brief, isRunning, type Report, type Task, taskTree } from '../store/tasks.ts';

// This file puts a task in words. What an agent wrote stays on one line, so it cannot pose as a field.

const MOST_NAMED = 200;

function heading(store: StoreReader, task: Task): Text {
  const { id, sender, receiver } = task;
  const state = isUnattended(store, task) ? words.unattended : say.STATES[task.state];
  return compose((language) => `${id} (${state[language]}; ${sender ? `${sender} → ` : ''}${receiver})`);
}

export function taskLine(store: StoreReader, task: Task): Text {
  const goal = task.sender === null ? words.ownWork(task.receiver) : verbatim(visibleLine(task.brief.goal ?? ''));
  return compose((language) => `${heading(store, task)[language]} ${goal[language]}`);
}

export function briefText({ goal, paths, commands, acceptance }: Brief): Text {
  return lines(
    say.field('goal', visibleLine(goal ?? '')),
    say.listField('write', (paths ?? []).map(visibleLine)),
    commands && say.listField('commands', commands.map(visibleLine)),
    acceptance && say.listField('acceptance', acceptance.map(visibleLine)),
  );
}

function listed(label: keyof typeof say.FIELDS, items: readonly Text[]): Text | false {
  const wordsIn = (language: Language) => items.map((item) => item[language]);
  const joined = compose((language) => someOf(wordsIn(language), MOST_NAMED)[language]);
  return items.length > 0 && say.field(label, joined);
}

const named = (label: keyof typeof say.FIELDS, items: readonly string[]) =>
  listed(label, items.map(visibleLine).map(verbatim));
const runLine = (command: string, result: Text) =>
  compose((language) => `${visibleLine(command)} → ${result[language]}`);

/** Tells what the gate saw, first and apart from what the worker claims. */
export function workText(work: Work, report?: Report | null): Text | undefined {
  const { changes, shared, undone, commands, commandsLeftOut, hosts } = work;
  const files = PLACES.map((place) =>
    listed(place === 'project' ? 'sawFiles' : place, changes[place].map(words.fileLine)),
  );
  const checks = (report?.acceptance ?? []).map(({ command, status, exit_code }) =>
    runLine(command, words.runResult(status, exit_code)),
  );
  const runs = commands.map(({ command, outcome, exit_code, outdated }) =>
    runLine(command, listOf([words.runResult(outcome, exit_code), outdated && words.outOfDate])),
  );
  const told = lines(
    ...files,
    shared && lines(named('sawFiles', shared.paths), words.sharedDraft(shared.draft)),
    !!report && !shared && !files.some(Boolean) && say.listField('sawFiles', []),
    !!report && (listed('sawChecks', checks) || say.listField('sawChecks', [])),
    undone && say.field('undone', say.UNDONE[undone]),
    named('notUndone', work.notUndone),
    named('dropped', work.dropped),
    named('discarded', work.discarded),
    work.pruned && words.pruned,
    runs.length > 0 && lines(say.field('ran', ''), ...runs.map(bullet)),
    commandsLeftOut > 0 && bullet(words.commandsLeftOut(commandsLeftOut)),
    named('commits', work.git.map(words.gitLine)),
    named('reached', hosts.reached),
    named('refused', hosts.refused),
    named('unreached', hosts.failed),
    !!report && say.field('claimed', visibleLine(report.claimed)),
  );
  return told.en === '' ? undefined : told;
}

export function budgetText(id: string, { files, lines: mostLines }: Budget): Text {
  const whose = files && files.task !== id && words.limitOfTask(files.task);
  return say.field('budget', listOf([say.budgetLeft(files?.left, mostLines), whose]));
}

export function taskList(store: StoreReader, label: 'subtasks' | 'yours', tasks: readonly Task[]): Text | false {
  return tasks.length > 0 && lines(say.field(label, ''), ...tasks.map((task) => bullet(taskLine(store, task))));
}

/** Describes a task: its brief, its access, its budget and what has been done. */
export function taskText(store: StoreReader, task: Task, policies: readonly Policy[]): Text {
  const record = taskRecord(store, task, policies);
  return lines(
    say.field('task', heading(store, task)),
    task.parent !== null && say.field('parent', task.parent),
    named('agents', record.agents),
    task.sender !== null && briefText(task.brief),
    listed(
      'access',
      record.access.map(({ label }) => compose((language) => visibleLine(label[language]))),
    ),
    isRunning(task) && budgetText(task.id, record.budget),
    workText(record, record.report),
    task.comment !== null && say.field('review', visibleLine(task.comment)),
    taskList(store, 'subtasks', taskTree(store, task.id).slice(1)),
  );
}
