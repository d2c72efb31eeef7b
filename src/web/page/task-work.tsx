import { useState } from 'preact/hooks';
import { visibleLine } from '../../base/visible.ts';
import * as say from '../../messages/page-records.ts';
import { fileCount } from '../../messages/page-review.ts';
import { CHANGES, commandsLeftOut, fateMarks, gitLine, pruned, sharedDraft } from '../../messages/records.ts';
import { FIELDS } from '../../messages/tasks.ts';
import type { FileRecord } from '../../records/changes.ts';
import type { FileList, TaskNode } from '../api/tasks.ts';
import { Badge, Button, Chips, ChipsFact, Counts, Fact, Notice, Path, type Tone } from './parts.tsx';
import { activityLink, HostFacts, Job, Marks, RunResult, useDiff } from './record-parts.tsx';
import { t } from './words.ts';

// What a task has done, as terms of its card's list of facts.

const TONES: Readonly<Record<FileRecord['change'], Tone>> = {
  added: 'good',
  deleted: 'bad',
  moved: 'accent',
  modified: 'plain',
};

function FileItem({ file }: { file: FileRecord }) {
  const { path, from, change } = file;
  return (
    <li>
      <span>
        {from !== undefined && <Path path={from} whole />}
        {from !== undefined && ' → '}
        <Path path={path} whole />
      </span>{' '}
      {change !== 'modified' && <Badge tone={TONES[change]} label={CHANGES[change]} />}{' '}
      {change !== 'deleted' && <Counts {...file} />}
      <Marks labels={fateMarks(file.fates)} />
    </li>
  );
}

function TaskDiff({ task: { id, version }, list: { place } }: { task: TaskNode; list: FileList }) {
  const { diff, problem } = useDiff(`tasks/${id}/diff`, { place }, version);
  return <dd class="whole">{diff || <Notice message={problem} />}</dd>;
}

function Files({ task, list }: { task: TaskNode; list: FileList }) {
  const [open, setOpen] = useState(false);
  const { place, files, count } = list;
  return (
    <>
      <Fact label={say.PLACES[place]}>
        <ul class={`changed ${place}`}>
          {files.map((file, index) => (
            <FileItem key={index} file={file} />
          ))}
          {count > files.length && <li class="muted">{t(say.inTheDiff(count - files.length))}</li>}
        </ul>
        <p class="totals">
          <Button
            label={open ? say.TASKS.hideDiff : say.TASKS.showDiff}
            aria-expanded={open}
            onClick={() => setOpen(!open)}
          />
          {count > 1 && <small>{t(fileCount(count))}</small>}
          {count > 1 && <Counts {...list} />}
        </p>
      </Fact>
      {open && <TaskDiff task={task} list={list} />}
    </>
  );
}

export function Changes({ task }: { task: TaskNode }) {
  const { changes, shared, notUndone, pruned: isPruned } = task;
  return (
    <>
      {changes.map((list) => (
        <Files key={list.place} task={task} list={list} />
      ))}
      {shared && (
        <Fact label={say.ACTIVITY.files}>
          <Chips items={shared.paths} />
          <p class="muted">{t(sharedDraft(shared.draft))}</p>
        </Fact>
      )}
      <ChipsFact label={FIELDS.notUndone} items={notUndone} />
      <ChipsFact label={FIELDS.dropped} items={task.dropped} />
      <ChipsFact label={FIELDS.discarded} items={task.discarded} />
      {(isPruned || (changes.length + notUndone.length === 0 && !shared)) && (
        <Fact label={say.ACTIVITY.files}>
          <span class="muted">{t(isPruned ? pruned : say.TASKS.nothingChanged)}</span>
        </Fact>
      )}
    </>
  );
}

export function Deeds({ task }: { task: TaskNode }) {
  const commands = task.commands.filter(({ id }) => !task.jobs.some((job) => job.id === id));
  return (
    <>
      {commands.length > 0 && (
        <Fact label={FIELDS.ran}>
          <ul class="runs">
            {commands.map(({ id, command, outcome, exit_code, outdated }) => (
              <li key={id}>
                <a href={activityLink({ id })}>
                  <code>{visibleLine(command)}</code>
                </a>{' '}
                <RunResult status={outcome} code={exit_code} outdated={outdated} />
              </li>
            ))}
            {task.commandsLeftOut > 0 && <li class="muted">{t(commandsLeftOut(task.commandsLeftOut))}</li>}
          </ul>
        </Fact>
      )}
      <Fact label={FIELDS.jobs}>
        {task.jobs.map((job) => (
          <Job key={job.id} job={job} />
        ))}
      </Fact>
      <ChipsFact label={FIELDS.commits} items={task.git.map(gitLine)} />
      <HostFacts hosts={task.hosts} />
    </>
  );
}
