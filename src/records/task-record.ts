import { attempt } from '../base/problem.ts';
import type { Policy } from '../policy/parse.ts';
import type { Project } from '../project/project.ts';
import { accessGivenTo, type GivenAccess } from '../store/access.ts';
import { type LogRow, readLog } from '../store/log.ts';
import type { StoreReader } from '../store/store.ts';
import { isHeld, type Report, type Task } from '../store/tasks.ts';
import { type Budget, budgetOf } from './budget.ts';
import { type CallOutcome, outcomeOf } from './calls.ts';
import { type FileRecord, filesIn, type Place } from './changes.ts';
import { type GitRecord, gitRecords, type Hosts, hostsOf } from './deeds.ts';
import { type Fate, fatesByPath, stands } from './fates.ts';
import { changedSince, type History, historyOf, reportOf } from './history.ts';
import { type Undoing, undoingOf } from './undone.ts';

// This is the one account of a task. The page, `duckgate task`, `task_status` and reports all tell this.

const MOST_COMMANDS = 20;

interface CommandRecord {
  /** Holds the call's id. */
  readonly id: string;
  readonly command: string;
  readonly outcome: CallOutcome;
  readonly exit_code?: number;
  /** Says that the task has changed files since it ran. */
  readonly outdated: boolean;
}

/** Says what a task and its subtasks have done. */
export interface Work extends Undoing {
  readonly changes: Readonly<Record<Place, readonly FileRecord[]>>;
  /** Lists the files that a worker's own task changed in another's draft, as it has none of its own. */
  readonly shared?: { readonly draft: string; readonly paths: readonly string[] };
  /** Lists the files of which the person dropped or discarded a change in a draft. */
  readonly dropped: readonly string[];
  readonly discarded: readonly string[];
  /** Says that the journal has let go of some of its changes, so they are missing here. */
  readonly pruned: boolean;
  /** Lists the latest run of each command line, oldest first. */
  readonly commands: readonly CommandRecord[];
  readonly commandsLeftOut: number;
  readonly git: readonly GitRecord[];
  readonly hosts: Hosts;
  /** Names the agents that worked on the task itself. */
  readonly agents: readonly string[];
  /** Holds the first purpose that an agent gave, in its own words. It tells apart tasks that have no goal. */
  readonly purpose?: string;
}

export interface TaskRecord extends Work {
  readonly unattended: boolean;
  readonly budget: Budget;
  /** Lists what the person gave it beyond the policy, by `request_access`. */
  readonly access: readonly Pick<GivenAccess, 'id' | 'label'>[];
  /** Holds the report as it was handed in, but for the checks that are `outdated` by now. */
  readonly report: Report | null;
}

function commandsOf(store: StoreReader, history: History): CommandRecord[] {
  const unfinished = { tasks: history.ids, status: 'started', endings: true, unfinished: true, after: 0 };
  const runs = [
    ...history.calls.filter(({ sandbox }) => sandbox !== undefined),
    ...readLog(store, { ...unfinished, limit: MOST_COMMANDS }).filter(({ tool }) =>
      ['shell_exec', 'job'].includes(tool),
    ),
  ];
  const latest = new Map<string, LogRow>(runs.sort((a, b) => a.seq - b.seq).map((row) => [row.subject ?? '', row]));
  return [...latest]
    .sort(([, a], [, b]) => a.seq - b.seq)
    .map(([command, row]) => ({
      id: row.id,
      command: command.slice(0, 200),
      outcome: outcomeOf(store, row),
      exit_code: row.exit_code,
      outdated: row.exit_code !== undefined && changedSince(history, row.seq, row.task),
    }));
}

function sharedOf({ ids, calls, fates }: History): Work['shared'] {
  const rows = calls.filter(({ draft, changed }) => typeof draft === 'string' && !ids.includes(draft) && changed);
  const byPath = fatesByPath(fates);
  const paths = [...new Set(rows.flatMap(({ changed = [] }) => changed))].filter((path) =>
    stands(byPath.get(path) ?? []),
  );
  return rows[0] && paths.length > 0 ? { draft: String(rows[0].draft), paths: paths.sort() } : undefined;
}

/** Says how much is undone. A landing is on its own task's journal, so of a subtask only the fates tell. */
export function undoingIn(store: StoreReader, { journal, fates }: History): Undoing {
  const own = undoingOf(store, journal);
  const all = fates.map(({ fate }) => fate);
  if (!own.undone && !all.includes('undone')) return own;
  return { ...own, undone: own.undone === 'some' || stands(all) ? 'some' : 'all' };
}

function isPruned({ calls, journal }: History): boolean {
  const kept = new Set(journal.map(({ id }) => id));
  const wasJournaled = ({ role, tool, files, draft }: LogRow) =>
    files && role !== 'person' && (tool === 'submit' || draft === undefined);
  return calls.some((row) => wasJournaled(row) && !kept.has(row.id));
}

function workIn(store: StoreReader, history: History): Work {
  const { task, calls } = history;
  const files = (place: Place) => filesIn(store, history, place);
  const commands = commandsOf(store, history);
  const pathsWith = (wanted: Fate) =>
    [...new Set(history.fates.flatMap(({ path, fate }) => (fate === wanted ? path : [])))].sort();
  return {
    changes: { project: files('project'), draft: files('draft'), merged: files('merged'), branched: files('branched') },
    shared: sharedOf(history),
    ...undoingIn(store, history),
    dropped: pathsWith('dropped'),
    discarded: pathsWith('discarded'),
    pruned: isPruned(history),
    commands: commands.slice(-MOST_COMMANDS),
    commandsLeftOut: Math.max(0, commands.length - MOST_COMMANDS),
    git: gitRecords(calls),
    hosts: hostsOf(calls),
    purpose: calls.find(({ purpose }) => purpose)?.purpose?.slice(0, 200),
    agents: [...new Set(calls.flatMap((row) => (row.task === task && row.agent) || []))],
  };
}

export const workOf = (store: StoreReader, task: string): Work => workIn(store, historyOf(store, task));

/** Returns the versions of the policy that bind. While the file is unusable, that is the accepted one. */
export function policiesOf(project: Project): Policy[] {
  const { accepted = project.accepted(), edited } = attempt(() => project.policies()) ?? {};
  return [accepted, edited].filter((policy) => policy !== undefined);
}

/** Tells whether a task's agent has gone, so that another may take it up. */
export const isUnattended = (store: StoreReader, task: Task) => task.state === 'active' && !isHeld(store, task);

/** Puts together a task's account: its work, its budget, its access and its report. */
export function taskRecord(
  store: StoreReader,
  task: Task,
  policies: readonly Policy[],
  history = historyOf(store, task.id),
): TaskRecord {
  return {
    ...workIn(store, history),
    unattended: isUnattended(store, task),
    budget: budgetOf(store, task.id, task.receiver, policies),
    access: accessGivenTo(store, task.id).map(({ id, label }) => ({ id, label })),
    report: reportOf(task, history),
  };
}
