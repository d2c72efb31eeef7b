import { visibleBlock, visibleLine } from '../../base/visible.ts';
import { jobLine } from '../../messages/jobs.ts';
import { ownWords } from '../../messages/page.ts';
import * as say from '../../messages/page-records.ts';
import { FIELDS, STATES } from '../../messages/tasks.ts';
import type { Report, TaskState } from '../../store/tasks.ts';
import type { TaskNode } from '../api/tasks.ts';
import { activityLink } from './activity.tsx';
import { useLoaded } from './client.ts';
import { useWords } from './context.ts';
import { Badge, Chips, Counts, Empty, Fact, Meter, Notice, Time, type Tone } from './parts.tsx';
import { UndoButton } from './undo.tsx';

const TONES: Partial<Record<TaskState, Tone>> = { active: 'good', reported: 'warning' };

function Budget({ task: { files, mostFiles, mostLines } }: { task: TaskNode }) {
  const label = useWords()(say.budgetUsed(files, mostFiles, mostLines));
  return (
    <span class="measured">
      {mostFiles !== undefined && (
        <Meter value={files} most={mostFiles} label={label} tone={files < mostFiles ? 'good' : 'warning'} />
      )}
      {label}
    </span>
  );
}

/** What the gate saw comes first, and apart from what the agent claims. */
function ReportFacts({ report: { files, acceptance, claimed } }: { report: Report }) {
  const t = useWords();
  return (
    <>
      {files.length > 0 && (
        <Fact label={say.TASKS.changed}>
          <ul>
            {files.map((file) => (
              <li key={file.path}>
                <code>{visibleLine(file.path)}</code> <Counts {...file} />
              </li>
            ))}
          </ul>
        </Fact>
      )}
      {acceptance.length > 0 && (
        <Fact label={say.TASKS.checks}>
          <ul>
            {acceptance.map(({ command, status, exit_code }) => (
              <li key={command}>
                <code>{visibleLine(command)}</code>{' '}
                <Badge
                  tone={status === 'done' && exit_code === 0 ? 'good' : 'bad'}
                  label={say.checkResult(status, exit_code)}
                />
              </li>
            ))}
          </ul>
        </Fact>
      )}
      <Fact label={say.TASKS.report}>
        <q class="lines">{visibleBlock(claimed)}</q> <small>{t(ownWords)}</small>
      </Fact>
    </>
  );
}

function TaskItem({ task }: { task: TaskNode }) {
  const t = useWords();
  const { id, sender, receiver, state, created, brief, report, comment, children } = task;
  const list = (label: keyof typeof FIELDS, items: readonly string[] = []) =>
    items.length > 0 && (
      <Fact label={FIELDS[label]}>
        <Chips items={items} />
      </Fact>
    );
  return (
    <li>
      <details class="card task" open={task.running}>
        <summary>
          <strong>{brief.goal ? visibleLine(brief.goal) : t(say.ownWork(receiver))}</strong>
          <Badge tone={TONES[state]} label={STATES[state]} />
          <small>
            {sender && `${sender} → ${receiver} · `}
            {id} · <Time at={created} />
          </small>
        </summary>
        <dl class="facts">
          <Fact label={say.TASKS.budget}>
            <Budget task={task} />
          </Fact>
          {list('write', brief.paths)}
          {list('commands', brief.commands)}
          {list(
            'jobs',
            task.jobs.map((job) => t(jobLine(job))),
          )}
          {!report && list('acceptance', brief.acceptance)}
          {report && <ReportFacts report={report} />}
          {comment && (
            <Fact label={FIELDS.review}>
              <q>{visibleLine(comment)}</q>
            </Fact>
          )}
        </dl>
        <div class="actions">
          <a href={activityLink({ task: id })}>{t(say.TASKS.activity)}</a>
          {task.files > 0 && <UndoButton target={{ task: id }} label={say.UNDO.task} />}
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
  const { data, problem } = useLoaded<TaskNode[]>('tasks', version);
  if (data?.length === 0) return <Empty title={say.TASKS.empty} hint={say.TASKS.emptyHint} />;
  return (
    <div class="page">
      <Notice message={problem} />
      {data && <Tree tasks={data} />}
    </div>
  );
}
