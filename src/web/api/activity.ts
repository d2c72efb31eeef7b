import { Problem } from '../../base/problem.ts';
import type { Preview } from '../../base/question.ts';
import { maskSecrets } from '../../base/secrets.ts';
import { listOf } from '../../base/text.ts';
import { bytesOf, type Changeset, type Entry, type FileChange } from '../../files/change.ts';
import { previewsOf } from '../../files/diff.ts';
import { decodeText } from '../../files/encoding.ts';
import { noteMasked, undoMovedOn } from '../../messages/page-records.ts';
import type { Project } from '../../project/project.ts';
import { type ChangesetState, changesetsOf, loadChanges } from '../../store/changesets.ts';
import { type LogRow, readLog } from '../../store/log.ts';
import type { LogQuery } from '../../store/log-queries.ts';
import { planUndo, type UndoTarget, undo } from '../../workspace/undo.ts';

const PAGE = 50;
const MOST_STEPS = 100;

export interface ActivityRow extends LogRow {
  /** Of the files that the call changed, while the journal keeps them. */
  readonly changes?: ChangesetState;
}

export interface ActivityPage {
  readonly rows: readonly ActivityRow[];
  readonly hasOlder: boolean;
}

export interface CallDetails {
  /** Oldest first. */
  readonly steps: readonly LogRow[];
  readonly previews: readonly Preview[];
}

export interface UndoPreview {
  readonly previews: readonly Preview[];
  /** Names what was previewed, so that an undo never takes back more. */
  readonly serials: readonly number[];
}

export function activity(
  { store }: Project,
  filter: Pick<LogQuery, 'task' | 'role' | 'status' | 'before'>,
): ActivityPage {
  const rows = readLog(store, { ...filter, endings: true, limit: PAGE + 1 });
  return {
    rows: rows.slice(0, PAGE).map((row) => ({ ...row, changes: changesetsOf(store, 'id', row.id).at(-1)?.state })),
    hasOlder: rows.length > PAGE,
  };
}

function maskedEntry(entry: Entry | null): Entry | null {
  if (entry?.type !== 'file') return entry;
  const decoded = decodeText(entry.bytes)?.text;
  const content = decoded ?? entry.bytes.toString('latin1');
  const masked = maskSecrets(content);
  return masked === content
    ? entry
    : { ...entry, bytes: Buffer.from(masked, decoded === undefined ? 'latin1' : 'utf8') };
}

/** Whole files are masked before they are compared: a hunk from the middle of a private key would not look like one. */
function maskedPreviews(changes: Changeset): Preview[] {
  const masked = new Set<string>();
  const mask = (change: FileChange): FileChange => {
    const [before, after] = [maskedEntry(change.before), maskedEntry(change.after)];
    if (bytesOf(before) !== bytesOf(change.before) || bytesOf(after) !== bytesOf(change.after)) masked.add(change.path);
    return { ...change, before, after };
  };
  return previewsOf(changes.map(mask)).map((preview) =>
    masked.has(preview.title) ? { ...preview, note: listOf([preview.note, noteMasked]) } : preview,
  );
}

export function callDetails({ store }: Project, id: string): CallDetails {
  return {
    steps: readLog(store, { id, after: 0, limit: MOST_STEPS }),
    previews: changesetsOf(store, 'id', id).flatMap(({ serial }) => maskedPreviews(loadChanges(store, serial))),
  };
}

export async function previewUndo(project: Project, target: UndoTarget): Promise<UndoPreview> {
  const { rows, changes } = await planUndo(project, target);
  return { previews: maskedPreviews(changes), serials: rows.map(({ serial }) => serial) };
}

export async function undoAsPreviewed(project: Project, target: UndoTarget, serials: readonly number[]): Promise<void> {
  const plan = await planUndo(project, target);
  if (plan.rows.map(({ serial }) => serial).join() !== serials.join()) throw new Problem('stale', undoMovedOn);
  await undo(project, plan);
}
