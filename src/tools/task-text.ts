import { compose, lines, type Text } from '../base/text.ts';
import { visibleLine } from '../base/visible.ts';
import * as say from '../messages/tasks.ts';
import type { StoreReader } from '../store/store.ts';
import { filesChanged } from '../store/task-files.ts';
import { type Brief, type Report, type Task, taskTree } from '../store/tasks.ts';

// A task in words, for agents and for the person. What an agent wrote stays on one line, so it cannot pose as a field.

export const taskLine = ({ id, state, sender, receiver, brief }: Task): Text =>
  compose(
    (language) => `${id} (${say.STATES[state][language]}; ${sender} → ${receiver}) ${visibleLine(brief.goal ?? '')}`,
  );

export function briefText({ goal, paths, commands, acceptance }: Brief): Text {
  return lines(
    say.field('goal', visibleLine(goal ?? '')),
    say.listField('write', (paths ?? []).map(visibleLine)),
    commands && say.listField('commands', commands.map(visibleLine)),
    acceptance && say.listField('acceptance', acceptance.map(visibleLine)),
  );
}

export function reportText({ claimed, files, acceptance }: Report): Text {
  const result = ({ command, status, exit_code }: Report['acceptance'][number]) =>
    `${visibleLine(command)} → ${[status !== 'done' && status, exit_code !== undefined && `exit ${exit_code}`].filter(Boolean).join(', ')}`;
  return lines(
    say.listField(
      'sawFiles',
      files.map(({ path, added, removed }) => `${visibleLine(path)} (+${added} −${removed})`),
    ),
    say.listField('sawChecks', acceptance.map(result)),
    say.field('claimed', visibleLine(claimed)),
  );
}

export function taskList(label: 'subtasks' | 'yours', tasks: readonly Task[]): Text | false {
  return (
    tasks.length > 0 &&
    lines(say.field(label, ''), ...tasks.map((task) => compose((language) => `- ${taskLine(task)[language]}`)))
  );
}

export function taskText(store: StoreReader, task: Task): Text {
  const { max_files } = task.brief;
  return lines(
    say.field(
      'task',
      compose((language) => `${task.id} (${say.STATES[task.state][language]}; ${task.sender} → ${task.receiver})`),
    ),
    task.parent !== null && say.field('parent', task.parent),
    briefText(task.brief),
    max_files !== undefined &&
      say.field('budget', say.budgetLeft(Math.max(0, max_files - filesChanged(store, task.id)), undefined)),
    task.report ? reportText(task.report) : undefined,
    task.comment !== null && say.field('review', visibleLine(task.comment)),
    taskList('subtasks', taskTree(store, task.id).slice(1)),
  );
}
