import { Problem } from '../base/problem.ts';
import { sentences } from '../base/text.ts';
import { changesForLog, type Update } from '../files/change.ts';
import { checkFresh } from '../files/freshness.ts';
import * as say from '../messages/recovery.ts';
import type { Project } from '../project/project.ts';
import {
  deleteChangeset,
  finishChangeset,
  hasUnfinished,
  insertChangeset,
  type JournalRow,
  loadChanges,
  loadPending,
  pruneJournal,
  setChangesetState,
  unfinishedChangesets,
} from '../store/changesets.ts';
import { appendLog, readLog } from '../store/log.ts';
import { isRunning, latestTasks } from '../store/tasks.ts';
import { Writer } from './writer.ts';

// This file is the one way in which the project changes. An update is in the journal before the first file is touched,
// so whoever next holds the files lock can take back one that a crash left half done. All here needs it.

const PRUNE_EVERY = 200;

type Row = Pick<JournalRow, 'serial' | 'id' | 'task'>;

const writerFor = ({ root }: Project, { id, serial }: Row, { changes, copies }: Update) =>
  new Writer(root, [...changes, ...copies], `${id}-${serial}`);

const headOf = () => import('../git/head.ts');

export interface JournalEntry {
  readonly id: string;
  readonly task: string | null;
  /** Runs in the transaction that records the update, before any file changes. */
  begin?(): void;
  /** Runs in the transaction that marks it complete. */
  complete?(serial: number): void;
}

/** Adds the folders that an update needs. Those of its changes belong to them, so that undo removes them. */
function withFolders(root: string, update: Update): Update {
  const changes = [...update.changes, ...checkFresh({ root }, update.changes)];
  if (update.copies.length === 0) return { ...update, changes };
  const paths = new Set(changes.map(({ path }) => path));
  const copies = update.copies.filter(({ path }) => !paths.has(path));
  return { ...update, changes, copies: [...copies, ...checkFresh({ root }, [...changes, ...copies])] };
}

/** Applies all of an update, or none. Returns the names of any saves of the person's that had to be set aside. */
export async function apply(project: Project, entry: JournalEntry, planned: Update): Promise<string[]> {
  const { root, store } = project;
  const update = withFolders(root, planned);
  const record = () => {
    entry.begin?.();
    return insertChangeset(store, entry.id, entry.task, update);
  };
  const row = { ...entry, serial: await store.transactionWhenFree(record, { durable: true }) };
  const writer = writerFor(project, row, update);
  try {
    await writer.write();
    if (update.branch) await (await headOf()).moveHead(root, update.branch);
    await markComplete(project, row, update);
  } catch (error) {
    const { isComplete, saved } = await settle(project, row, update, writer).catch((cause) => {
      throw say.cannotRollBack(row.id, cause);
    });
    if (isComplete) return saved;
    const isToldWith = saved.length > 0 && error instanceof Problem;
    throw isToldWith ? new Problem(error.code, sentences(error.text, say.savedBeside(saved))) : error;
  }
  if (row.serial % PRUNE_EVERY === 0) await prune(project);
  return clearUp(project, row, writer);
}

function markComplete({ store }: Project, row: Row & Pick<JournalEntry, 'complete'>, { changes, branch }: Update) {
  const complete = () => {
    setChangesetState(store, row.serial, changes.length > 0 || branch?.canUndo ? 'applied' : 'final');
    row.complete?.(row.serial);
  };
  // This is durable too, or recovery after a power cut would take back a change that was reported as done.
  return store.transactionWhenFree(complete, { durable: true });
}

/** Ends an update that did not reach its end. It is rolled back, unless it moves `HEAD` and has done so. */
async function settle(project: Project, row: Row, update: Update, writer: Writer) {
  const { root, store } = project;
  if (update.branch && (await (await headOf()).settleHead(root, update.branch)) === 'moved') {
    await markComplete(project, row, update);
    return { isComplete: true, saved: await clearUp(project, row, writer) };
  }
  await writer.rollBack();
  const saved = await writer.clearUp('rolled_back');
  await store.transactionWhenFree(() => deleteChangeset(store, row.serial));
  return { isComplete: false, saved };
}

/** Removes the side folders. The update is complete by now, so a failure here must not be told as its failure. */
async function clearUp({ store }: Project, { id, serial }: Row, writer: Writer): Promise<string[]> {
  const passOver = (error: unknown) => {
    store.passOver(`clearing up after ${id}`, error);
    return [];
  };
  const saved = await writer.clearUp('written').catch(passOver);
  await store.transactionWhenFree(() => finishChangeset(store, serial)).catch(passOver);
  return saved;
}

async function recoverOne(project: Project, row: JournalRow): Promise<void> {
  const { store } = project;
  const { id, task, serial, state } = row;
  const update = { ...loadPending(store, serial), changes: loadChanges(store, serial) };
  const writer = writerFor(project, row, update);
  if (state === 'applying') await writer.restoreSideFolders();
  const { isComplete, saved } =
    state === 'applying'
      ? await settle(project, row, update, writer)
      : { isComplete: true, saved: await clearUp(project, row, writer) };
  // The dead process could not log how its call ended. An undo has, with the update itself.
  const isLogged = readLog(store, { id, endings: true, limit: 1 }).length > 0;
  if (isComplete && isLogged && saved.length === 0) return;
  const ending = isComplete
    ? ({ status: 'done', ...changesForLog(update.changes) } as const)
    : ({ status: 'failed', code: 'rolled_back' } as const);
  const entry = { id, task, role: 'gate', tool: 'recover', ...ending, saved: saved.length > 0 ? saved : undefined };
  await store.transactionWhenFree(() => appendLog(store, entry));
}

/**
 * Waits for the files lock, and returns the way to let go of it. Under it, an entry that is unfinished can only
 * be a dead process's, so those are ended first. If one cannot be, nothing else may change the files.
 */
export async function lockAndRecover(project: Project, signal?: AbortSignal): Promise<() => void> {
  const release = await project.store.lockFiles(signal);
  try {
    for (const row of unfinishedChangesets(project.store)) {
      await recoverOne(project, row).catch((cause) => {
        throw say.cannotRollBack(row.id, cause);
      });
    }
    return release;
  } catch (error) {
    release();
    throw error;
  }
}

/** Returns once no update is half applied. It takes the lock by itself, and only if one is. */
export async function recover(project: Project, signal?: AbortSignal): Promise<void> {
  if (hasUnfinished(project.store)) (await lockAndRecover(project, signal))();
}

/** Gives up on a recovery that cannot finish, for the person. The files stay as they are, side folders included. */
export async function abandonUnfinished({ store }: Project): Promise<string[]> {
  const release = await store.lockFiles();
  try {
    const abandon = ({ id, task, serial, state }: JournalRow) => {
      (state === 'applying' ? deleteChangeset : finishChangeset)(store, serial);
      appendLog(store, { id, task, role: 'person', tool: 'recover', status: 'failed', code: 'recovery_failed' });
      return `${id}-${serial}`;
    };
    return store.transaction(() => unfinishedChangesets(store).map(abandon));
  } finally {
    release();
  }
}

async function prune({ store }: Project): Promise<void> {
  const running = () => latestTasks(store, -1, { implicit: true }).flatMap((task) => (isRunning(task) ? task.id : []));
  await store
    .transactionWhenFree(() => pruneJournal(store, running()))
    .catch((error) => store.passOver('pruning the journal', error));
}
