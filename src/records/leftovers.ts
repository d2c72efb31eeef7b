import { someOf, type Text } from '../base/text.ts';
import { changedFiles } from '../files/change.ts';
import { committedPaths } from '../git/uncommitted.ts';
import { gitLine } from '../messages/records.ts';
import * as say from '../messages/undo.ts';
import type { Project } from '../project/project.ts';
import { draftedFiles } from '../store/drafts.ts';
import { runningJobs } from '../store/jobs.ts';
import { type LogRow, readLog } from '../store/log.ts';
import type { StoreReader } from '../store/store.ts';
import { installsFor } from '../workspace/installs.ts';
import type { UndoPlan, UndoTarget } from '../workspace/undo.ts';
import { gitRecords, hostsOf } from './deeds.ts';
import { connectionsOf, historyOf, taskAndSubtasks } from './history.ts';

function callsOf(store: StoreReader, { task }: UndoTarget, { rows }: UndoPlan): readonly LogRow[] {
  if (task !== undefined) return historyOf(store, task).calls;
  const own = rows.flatMap(({ id }) => readLog(store, { id, endings: true, limit: 1 }));
  return [...own, ...connectionsOf(store, own)];
}

/** Says what an undo will leave as it is. The journal holds only files, and not those that are build output. */
export async function leftovers({ root, store }: Project, target: UndoTarget, plan: UndoPlan): Promise<Text[]> {
  const calls = callsOf(store, target, plan);
  const tasks = target.task === undefined ? [] : taskAndSubtasks(store, target.task);
  const listed = (field: string) => calls.flatMap((row) => (row[field] ?? []) as string[]);
  const standing = changedFiles(plan.changes).flatMap(({ path, before }) => (before ? path : []));
  const kinds: [readonly string[], (items: Text) => Text][] = [
    [listed('output_kept'), say.output],
    [listed('output_removed'), say.outputRemoved],
    [installsFor(root, plan.changes), say.installs],
    [
      gitRecords(calls)
        .filter(({ id }) => !plan.branch || !plan.rows.some((row) => row.id === id))
        .map(gitLine),
      say.git,
    ],
    [plan.branch ? [] : await committedPaths(root, standing), say.committed],
    [hostsOf(calls).reached, say.hosts],
    [calls.flatMap(({ sandbox, subject = '' }) => (sandbox === 'none' ? subject.slice(0, 100) : [])), say.unconfined],
    [tasks.flatMap((id) => draftedFiles(store, id)), say.draft],
    [runningJobs(store).flatMap(({ task, command }) => (tasks.includes(task) ? command.slice(0, 100) : [])), say.jobs],
  ];
  return kinds.flatMap(([items, tell]) => (items.length > 0 ? tell(someOf([...new Set(items)])) : []));
}
