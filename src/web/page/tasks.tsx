import { useRef, useState } from 'preact/hooks';
import { visibleBlock, visibleLine } from '../../base/visible.ts';
import { ownWords } from '../../messages/page.ts';
import * as say from '../../messages/page-records.ts';
import { fileCount } from '../../messages/page-review.ts';
import { ownWork, UNDONE_MARKS, unattended } from '../../messages/records.ts';
import { FIELDS, STATES } from '../../messages/tasks.ts';
import { UNDO } from '../../messages/undo.ts';
import type { TaskState } from '../../store/tasks.ts';
import type { TaskNode } from '../api/tasks.ts';
import { useLoaded } from './client.ts';
import { Badge, Button, ChipsFact, Empty, Fact, List, Meter, Notice, Quoting, Time, type Tone } from './parts.tsx';
import { activityLink, Checks, useTicking } from './record-parts.tsx';
import { Changes, Deeds } from './task-work.tsx';
import { UndoButton } from './undo.tsx';
import { t } from './words.ts';

const ENDED_AT_ONCE = 20;
const TONES: Partial<Record<TaskState, Tone>> = { active: 'good', reported: 'warning' };

const isCurrent = (task: TaskNode) => task.running || task.hasDraft;

function Budget({ task: { id, budget } }: { task: TaskNode }) {
  const { files, lines } = budget;
  const label = t(say.budgetUsed(id, files, lines));
  return (
    <Fact label={say.TASKS.budget}>
      <span class="measured">
        {files && (
          <Meter value={files.used} most={files.most} label={label} tone={files.left > 0 ? 'good' : 'warning'} />
        )}
        {label}
      </span>
    </Fact>
  );
}

function Heading({ task }: { task: TaskNode }) {
  const { id, sender, receiver, state, created, brief, purpose, agents, undone, fileCount: files } = task;
  const whose = sender ? `${sender} → ${receiver}` : purpose && t(ownWork(receiver));
  return (
    <summary>
      <strong>
        {brief.goal ? visibleLine(brief.goal) : purpose ? <q>{visibleLine(purpose)}</q> : t(ownWork(receiver))}
      </strong>
      <span class="states">
        {task.unattended ? (
          <Badge tone="warning" label={unattended} />
        ) : (
          <Badge tone={TONES[state]} label={STATES[state]} />
        )}
        {task.hasDraft && !task.running && <Badge tone="warning" label={say.TASKS.draftWaits} />}
        {undone && <Badge tone="warning" label={UNDONE_MARKS[undone]} />}
      </span>
      <small>
        {[whose, ...agents, id, files > 0 && t(fileCount(files))].filter(Boolean).join(' · ')} · <Time at={created} />
      </small>
    </summary>
  );
}

/** What the gate saw comes first, and apart from what the agent claims. */
function TaskItem({ task }: { task: TaskNode }) {
  const { id, brief, report, comment, children } = task;
  // A card that is being read must not fold up because its task ends.
  const [openAtFirst] = useState(isCurrent(task));
  return (
    <li>
      <details class="card task" open={openAtFirst}>
        <Heading task={task} />
        <dl class="facts">
          {task.running && <Budget task={task} />}
          <ChipsFact label={FIELDS.write} items={brief.paths} />
          <ChipsFact label={FIELDS.commands} items={brief.commands} />
          <Fact label={FIELDS.access}>
            {task.access.length > 0 && <List items={task.access} show={({ label }) => <Quoting message={label} />} />}
          </Fact>
          <Changes task={task} />
          {report ? (
            <Checks checks={report.acceptance} />
          ) : (
            <ChipsFact label={FIELDS.acceptance} items={brief.acceptance} />
          )}
          <Deeds task={task} />
          {report && (
            <Fact label={say.TASKS.report}>
              <q class="lines">{visibleBlock(report.claimed)}</q> <small>{t(ownWords)}</small>
            </Fact>
          )}
          <Fact label={FIELDS.review}>{comment && <q>{visibleLine(comment)}</q>}</Fact>
        </dl>
        <div class="actions">
          {task.hasDraft && <a href={`#inbox?draft=${id}`}>{t(say.TASKS.review)}</a>}
          <a href={activityLink({ task: id })}>{t(say.TASKS.activity)}</a>
          {task.changes.some(({ place }) => place === 'project') && (
            <UndoButton target={{ task: id }} label={UNDO.task} />
          )}
        </div>
      </details>
      {children.length > 0 && <Tree tasks={children} />}
    </li>
  );
}

function Tree({ tasks }: { tasks: readonly TaskNode[] }) {
  return (
    <ol class="tree">
      {tasks.map((task) => (
        <TaskItem key={task.id} task={task} />
      ))}
    </ol>
  );
}

export function Tasks({ version }: { version: number }) {
  const [most, setMost] = useState(ENDED_AT_ONCE);
  // One more than is shown, to learn whether there are more.
  const { data, problem } = useLoaded<TaskNode[]>(`tasks?ended=${most + 1}`, useTicking(version));
  const latest = useRef(data);
  latest.current = data ?? latest.current;
  const tasks = latest.current;
  if (tasks?.length === 0) return <Empty title={say.TASKS.empty} hint={say.TASKS.emptyHint} />;
  const shown = (tasks?.filter(isCurrent).length ?? 0) + most;
  return (
    <div class="page">
      <Notice message={problem} />
      {tasks && <Tree tasks={tasks.slice(0, shown)} />}
      <p class="pager">
        {tasks && (tasks.length > shown || !data) && (
          <Button label={say.TASKS.older} onClick={() => setMost(most + ENDED_AT_ONCE)} />
        )}
      </p>
    </div>
  );
}
