import { isDeepStrictEqual } from 'node:util';
import { Problem } from '../../base/problem.ts';
import { pairMoves } from '../../files/moves.ts';
import { undoMovedOn } from '../../messages/undo.ts';
import type { Project } from '../../project/project.ts';
import { type CallRecord, MOST_STEPS, readCalls } from '../../records/calls.ts';
import { type Hosts, hostsOf } from '../../records/deeds.ts';
import { connectionsOf, taskAndSubtasks } from '../../records/history.ts';
import { type Diff, diffOf } from '../../records/masked-diff.ts';
import { type OfferedUndo, offerUndo } from '../../review/undo.ts';
import { changesetsOf, loadChanges } from '../../store/changesets.ts';
import { type LogRow, readLog } from '../../store/log.ts';
import type { LogQuery } from '../../store/log-queries.ts';
import type { UndoTarget } from '../../workspace/undo.ts';
import { type JobView, jobViews } from './tasks.ts';

const PAGE = 50;

export interface ActivityPage {
  readonly rows: readonly CallRecord[];
  readonly hasOlder: boolean;
}

export interface CallDetails extends Diff {
  /** Lists the call's rows, oldest first. */
  readonly steps: readonly LogRow[];
  readonly hosts: Hosts;
  /** Describes the job that it is, or that it started, while that runs. */
  readonly job?: JobView;
}

/** Previews an undo. `serials` and `commits` name what was shown, so that the undo takes back just that. */
export type UndoPreview = Diff & Pick<OfferedUndo, 'serials' | 'skipped' | 'commits' | 'stays' | 'draft'>;

/** Reads one page of calls from the log, for the page's Activity. */
export function activity({ store }: Project, { task, ...filter }: Omit<LogQuery, 'limit'>): ActivityPage {
  const tasks = task === undefined ? undefined : taskAndSubtasks(store, task);
  // The log's `done` holds both of these, and the page tells them apart.
  const isPartOfDone = filter.status === 'went_well' || filter.status === 'went_badly';
  const part = isPartOfDone && { status: 'done', wentBadly: filter.status === 'went_badly' };
  const rows = readCalls(store, { ...filter, ...part, tasks, limit: PAGE + 1 });
  return { rows: rows.slice(0, PAGE), hasOlder: rows.length > PAGE };
}

export function callDetails({ store }: Project, id: string, reveal: boolean): CallDetails {
  const steps = readLog(store, { id, after: 0, limit: MOST_STEPS });
  const changesets = changesetsOf(store, 'id', id).map(({ serial }) => loadChanges(store, serial));
  return {
    steps,
    ...diffOf(changesets, reveal),
    hosts: hostsOf(connectionsOf(store, steps)),
    job: jobViews(store).find((job) => job.id === id || steps.some(({ job_id }) => job_id === job.id)),
  };
}

export async function previewUndo(project: Project, target: UndoTarget, reveal: boolean): Promise<UndoPreview> {
  const { changes, serials, skipped, commits, stays, draft } = await offerUndo(project, target, true);
  return { ...diffOf([pairMoves(changes)], reveal), serials, skipped, commits, stays, draft };
}

/** Carries out an undo, unless it would now take back something other than what the person saw. */
export async function undoAsPreviewed(
  project: Project,
  target: UndoTarget,
  seen: Pick<UndoPreview, 'serials' | 'skipped'> & { commits?: string },
) {
  const { serials, skipped, commits, carryOut } = await offerUndo(project, target, true);
  if (!isDeepStrictEqual([serials, skipped, commits?.en], [seen.serials, seen.skipped, seen.commits]))
    throw new Problem('stale', undoMovedOn(skipped.filter((path) => !seen.skipped.includes(path))));
  await carryOut();
}
