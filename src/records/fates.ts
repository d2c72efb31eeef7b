import { changesetsOf, storedChanges } from '../store/changesets.ts';
import { draftedFiles } from '../store/drafts.ts';
import { type LogRow, readWork } from '../store/log.ts';
import type { StoreReader } from '../store/store.ts';
import { isOwn, taskChain, tasksOfDraft } from '../store/tasks.ts';
import { undoingOf } from './undone.ts';

/** Says what became of a change to a draft. A `gone` one left it in another way, as when the agent took it back. */
export type Fate = 'waiting' | 'landed' | 'undone' | 'dropped' | 'discarded' | 'gone';

/** Gives one fate of a file. It has several where the person answered its hunks differently. */
export interface FileFate {
  readonly path: string;
  readonly fate: Fate;
  /** Names the row of the log from which on it holds, if the person took the change back. */
  readonly takenBack?: number;
}

type Ending = Omit<FileFate, 'path'>;

const isLanding = ({ tool, status }: LogRow) => tool === 'submit' && status === 'done';
const pathsIn = (field: unknown) => new Set(field as string[] | undefined);

/** Reads all that can end a change in one draft, or give its file another name. */
function storyOf(store: StoreReader, draft: string) {
  const turns = readWork(store, [draft, ...tasksOfDraft(store, draft).map(({ id }) => id)])
    .filter((row) => row.draft === draft && (isLanding(row) || row.role === 'person' || row.moved))
    .map((row) => {
      const journal = isLanding(row) ? changesetsOf(store, 'id', row.id) : [];
      return {
        row,
        changed: pathsIn(row.changed),
        dropped: pathsIn(row.dropped_paths),
        left: pathsIn(row.left_paths),
        moved: new Map(row.moved),
        undoneAt: journal.find(({ state }) => state === 'undone')?.seq,
        notUndone: pathsIn(undoingOf(store, journal).notUndone),
      };
    });
  const handedUp = changesetsOf(store, 'task', draft).find(({ state }) => state === 'merged');
  return {
    turns,
    waiting: pathsIn(draftedFiles(store, draft)),
    parent: taskChain(store, draft).find((task) => task.id !== draft && !isOwn(task))?.id,
    handedUpAt: handedUp?.seq ?? 0,
    handedUp: pathsIn(handedUp && storedChanges(store, handedUp.serial).map(({ path }) => path)),
  };
}

/** Follows changes through their drafts, by file. It reads each draft's story once, so keep it for one answer only. */
export class Fates {
  private readonly stories = new Map<string, ReturnType<typeof storyOf>>();

  constructor(private readonly store: StoreReader) {}

  /** Returns what became of each file that a call changed in a draft. A move goes by its new name. */
  ofCall(row: LogRow): FileFate[] {
    const { draft, changed = [], moved, seq } = row;
    if (typeof draft !== 'string' || isLanding(row) || row.role === 'person') return [];
    const sources = new Map(moved);
    return changed
      .filter((path) => !sources.has(path))
      .flatMap((path) => this.follow(draft, path, seq).map((ending) => ({ path, ...ending })));
  }

  /** Returns the row of the log in which a discard was undone. */
  restoreOf({ id, draft }: LogRow): LogRow | undefined {
    return this.story(String(draft)).turns.find(({ row }) => pathsIn(row.undoes).has(id))?.row;
  }

  private story(draft: string) {
    const story = this.stories.get(draft) ?? storyOf(this.store, draft);
    this.stories.set(draft, story);
    return story;
  }

  private follow(draft: string, path: string, since: number): Ending[] {
    const { turns, waiting, parent, handedUp, handedUpAt } = this.story(draft);
    for (const { row, changed, dropped, left, moved, undoneAt, notUndone } of turns) {
      if (row.seq <= since || !(changed.has(path) || dropped.has(path))) continue;
      if (isLanding(row) || row.tool === 'draft_drop') {
        const isUndone = undoneAt && !notUndone.has(path);
        const landed: Ending = isUndone ? { fate: 'undone', takenBack: undoneAt + 1 } : { fate: 'landed' };
        return [
          ...(changed.has(path) ? [landed] : []),
          ...(dropped.has(path) ? [{ fate: 'dropped', takenBack: row.seq } as const] : []),
          ...(left.has(path) ? this.follow(draft, path, row.seq) : []),
        ];
      }
      if (row.tool === 'draft_discard') {
        const restore = this.restoreOf(row);
        return restore ? this.follow(draft, path, restore.seq) : [{ fate: 'discarded', takenBack: row.seq }];
      }
      const renamed = row.role !== 'person' && moved.get(path);
      if (renamed) return this.follow(draft, renamed, row.seq);
    }
    if (parent && handedUp.has(path)) return this.follow(parent, path, handedUpAt);
    return [{ fate: waiting.has(path) ? 'waiting' : 'gone' }];
  }
}

/** Gives each path's fates, once each. */
export function fatesByPath(fates: readonly FileFate[]): Map<string, Fate[]> {
  const byPath = new Map<string, Fate[]>();
  for (const { path, fate } of fates) byPath.set(path, [...new Set([...(byPath.get(path) ?? []), fate])]);
  return byPath;
}

/** Tests whether any of a file's changes is still in a draft or in the project. */
export const stands = (fates: readonly Fate[]) => fates.includes('waiting') || fates.includes('landed');
