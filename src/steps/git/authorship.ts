import { sha256 } from '../../base/ids.ts';
import { attempt } from '../../base/problem.ts';
import { bytesOf, type Changeset, type Entry } from '../../files/change.ts';
import type { PrepareContext } from '../../gate/action.ts';
import { editsOf } from '../../store/changesets.ts';
import type { StoreReader } from '../../store/store.ts';
import { findTask, isRunning, tasksOfDraft } from '../../store/tasks.ts';

export type Author = 'agent' | 'both' | 'other';

/** Lists the names that the journal could know this content by. Git may store with LF what is CRLF on disk. */
function namesOf(entry: Entry | null): string[] {
  const bytes = bytesOf(entry);
  if (!bytes) return [entry?.type === 'symlink' ? `link ${entry.target}` : 'none'];
  return [sha256(bytes), sha256(Buffer.from(bytes.toString('latin1').replaceAll('\n', '\r\n'), 'latin1'))];
}

/** Finds who made each change. It is the agent's alone if its journaled edits lead from the old content to the new. */
export function authorsOf(store: StoreReader, changes: Changeset): Map<string, Author> {
  const edits = editsOf(
    store,
    changes.map(({ path }) => path),
  );
  return new Map(
    changes.map(({ path, before, after }) => {
      const own = edits.filter((edit) => edit.path === path);
      const [old, now] = [namesOf(before), namesOf(after)];
      const reached = new Set(old);
      for (const edit of own) if (reached.has(edit.before)) reached.add(edit.after);
      if (own.length > 0 && now.some((name) => reached.has(name))) return [path, 'agent'];
      const tookPart = own.some((edit) => old.includes(edit.before) || now.includes(edit.after));
      return [path, tookPart ? 'both' : 'other'];
    }),
  );
}

/** Finds, for each path, another running task that changed it, or else the task that left it as it is on disk. */
export function lastWriters({ store, session, workspace }: PrepareContext, paths: readonly string[]) {
  // A planner commits the work of the tasks below it.
  const own = new Set(
    [...session.chain(), ...tasksOfDraft(store, session.draftId), { id: session.draftId }].map(({ id }) => id),
  );
  const edits = editsOf(store, paths);
  const touched = new Set(edits.filter(({ task }) => task !== null && own.has(task)).map(({ path }) => path));
  const isOnDisk = (path: string, content: string) => attempt(() => namesOf(workspace.read(path)))?.includes(content);
  const writers = new Map<string, 'this task' | 'running task' | 'ended task'>();
  for (const { path, task, after } of new Map(edits.map((edit) => [edit.path, edit])).values()) {
    if (!touched.has(path) && task !== null && isRunning(findTask(store, task))) writers.set(path, 'running task');
    else if (isOnDisk(path, after)) writers.set(path, touched.has(path) ? 'this task' : 'ended task');
  }
  return writers;
}
