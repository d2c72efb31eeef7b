import { Problem } from '../../base/problem.ts';
import { bytesOf } from '../../files/change.ts';
import { decodeText } from '../../files/encoding.ts';
import { DRAFTS } from '../../messages/page-review.ts';
import type { Project } from '../../project/project.ts';
import { draftEdit, draftVersion } from '../../store/drafts.ts';
import { listDrafts } from '../../tasks/drafts.ts';

/** Describes a draft that no review is open for. */
export interface ListedDraft {
  readonly id: string;
  readonly role: string;
  readonly goal?: string;
  readonly agent?: string;
  readonly state: 'working' | 'idle' | 'conflict';
  readonly version: number;
}

/** Lists the drafts that have no open review, oldest first, so that a busy one keeps its place. */
export function unsubmittedDrafts({ store }: Project): ListedDraft[] {
  return listDrafts(store)
    .sort((a, b) => a.task.created - b.task.created)
    .flatMap(({ id, role, agent, state, conflicts, task }) =>
      state === 'submitted'
        ? []
        : {
            id,
            role,
            agent,
            goal: task.brief.goal,
            state: conflicts.length > 0 ? 'conflict' : state,
            version: draftVersion(store, id),
          },
    );
}

/** Returns a file that the draft has changed, for the context around its hunks. It gives no other file. */
export function draftedLines({ store }: Project, id: string, path: string): string[] {
  const bytes = bytesOf(draftEdit(store, id, path)?.after);
  const decoded = bytes && decodeText(bytes);
  if (!decoded) throw new Problem('not_found', DRAFTS.movedOn);
  return decoded.text.replace(/\r?\n$/, '').split(/\r?\n/);
}
