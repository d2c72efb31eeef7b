import type { Changeset } from '../files/change.ts';
import type { Permit } from '../gate/action.ts';
import type { Project } from '../project/project.ts';
import {
  deleteChangeset,
  insertChangeset,
  loadChanges,
  pruneJournal,
  setChangesetState,
  unfinishedChangesets,
} from '../store/changesets.ts';
import { appendLog } from '../store/log.ts';
import { isRunning, latestTasks } from '../store/tasks.ts';
import { checkFresh, restore, writeChanges } from './apply.ts';

const PRUNE_EVERY = 200;

/** Under the files lock, an entry that is still being applied can only be a dead process's. */
function rollBackUnfinished({ root, store }: Project): void {
  for (const { serial, id, task } of unfinishedChangesets(store)) {
    restore(root, loadChanges(store, serial), `${id}-${serial}`);
    store.transaction(() => {
      deleteChangeset(store, serial);
      appendLog(store, { id, task, role: 'gate', tool: 'recover', status: 'failed', code: 'rolled_back' });
    });
  }
}

/** Takes back any changeset that a crash left half written. */
export function recover(project: Project): void {
  if (unfinishedChangesets(project.store).length > 0) project.store.withFilesLock(() => rollBackUnfinished(project));
}

export interface JournalEntry {
  readonly id: string;
  readonly task: string | null;
  /** Worked out under the files lock. */
  changes(): Changeset;
  /** Runs in the transaction that records the changes, before any is made. */
  begin?(): void;
  /** Runs in the transaction that marks them complete. */
  complete(serial: number): void;
}

/** All of the changes, or none: they are on disk in the journal before the first file is touched. */
export function applyJournaled(project: Project, entry: JournalEntry): void {
  const { root, store } = project;
  const serial = store.withFilesLock(() => {
    rollBackUnfinished(project);
    const changes = checkFresh(root, entry.changes());
    const journal = () => {
      entry.begin?.();
      return insertChangeset(store, entry.id, entry.task, changes);
    };
    const serial = store.transaction(journal, { durable: true });
    const tag = `${entry.id}-${serial}`;
    try {
      writeChanges(root, changes, tag);
      // Durable too, or recovery after a power cut would take back a change that was reported as done.
      store.transaction(() => entry.complete(serial), { durable: true });
    } catch (error) {
      // If either step fails too, the entry stays, and recovery finishes the job.
      restore(root, changes, tag);
      deleteChangeset(store, serial);
      throw error;
    }
    return serial;
  });
  if (serial % PRUNE_EVERY === 0) prune(project);
}

function prune({ store }: Project): void {
  try {
    const running = latestTasks(store, -1, { implicit: true }).filter(isRunning);
    pruneJournal(
      store,
      running.map(({ id }) => id),
    );
  } catch {
    // The change itself is complete; the next round can prune.
  }
}

/** How an agent's changeset reaches the disk. */
export function applyPermitted(project: Project, { id, task, plan }: Permit<Changeset>): void {
  applyJournaled(project, {
    id,
    task,
    changes: () => plan,
    complete: (serial) => setChangesetState(project.store, serial, 'applied'),
  });
}
