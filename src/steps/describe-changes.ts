import type { Description, Preview } from '../base/question.ts';
import { holdsSecret } from '../base/secrets.ts';
import type { Text } from '../base/text.ts';
import { type Changeset, changedFiles, isExecutable } from '../files/change.ts';
import { previewsOf } from '../files/diff.ts';
import { parentOf } from '../files/paths.ts';
import * as say from '../messages/changes.ts';
import { scopeInDraft } from '../messages/drafts.ts';
import { riskNotKept } from '../messages/running.ts';
import { riskStandIn } from '../messages/secrets.ts';
import { actsLater } from '../policy/protected.ts';
import { holdsStandIn } from '../secrets/stand-in.ts';
import type { WorkspaceReader } from '../workspace/workspace.ts';

const MOST_SCANNED = 200;

/** Finds the files whose added lines seem to hold a secret. */
export async function filesAddingSecrets(previews: readonly Preview[]): Promise<string[]> {
  const found: string[] = [];
  for (const { title, body } of previews.slice(0, MOST_SCANNED)) {
    const added = body.split('\n').flatMap((line) => (line.startsWith('+') ? [line.slice(1)] : []));
    if (added.length > 0 && (await holdsSecret(added.join('\n')))) found.push(title);
  }
  return found;
}

export const filesAddingStandIns = (previews: readonly Preview[]) =>
  previews.flatMap(({ title, body }) => (body.match(/^\+.*/gm)?.some(holdsStandIn) ? title : []));

export const unscanned = (previews: readonly Preview[]) =>
  previews.length > MOST_SCANNED ? [say.riskUnscanned(MOST_SCANNED)] : [];

export const deletedFiles = (previews: readonly Preview[]) =>
  previews.filter(({ change }) => change === 'deleted').map(({ title }) => title);

function summaryOf(changes: Changeset, paths: readonly string[]): Text {
  // A folder that is moved or deleted is one thing to the person, however much it holds.
  const all = new Set(changes.map(({ path }) => path));
  const [top, ...others] = changes.filter(({ path, movedTo }) => movedTo === undefined && !all.has(parentOf(path)));
  if (!top || others.length > 0) return paths.length === 1 ? say.askEdit(paths[0] ?? '') : say.askChange(paths);
  const name = (path: string) => ((top.after ?? top.before)?.type === 'folder' ? `${path}/` : path);
  if (top.movedFrom !== undefined) return say.askMove(name(top.movedFrom), name(top.path));
  if (!top.after) return say.askDelete(name(top.path));
  return top.before ? say.askEdit(name(top.path)) : say.askCreate(name(top.path));
}

async function risksOf(
  workspace: WorkspaceReader,
  changes: Changeset,
  previews: readonly Preview[],
  removed: number,
): Promise<Text[]> {
  const files = changedFiles(changes);
  const overwritten = files.filter(({ before }) => before).map(({ path }) => path);
  const [uncommitted, secrets] = await Promise.all([workspace.uncommitted(overwritten), filesAddingSecrets(previews)]);
  const executable = files
    .filter(({ before, after, movedFrom }) => isExecutable(after) && !isExecutable(before) && !movedFrom)
    .map(({ path }) => path);
  const about = (paths: readonly string[], risk: (paths: readonly string[]) => Text) =>
    paths.length > 0 ? [risk(paths)] : [];

  // The weightiest comes first: a client's dialog may show only that one.
  const risks = [
    ...about(secrets, say.riskSecret),
    ...about(filesAddingStandIns(previews), riskStandIn),
    ...about(changes.map(({ path }) => path).filter(actsLater), say.riskActsLater),
    ...about([...uncommitted], say.riskUncommitted),
    ...about(executable, say.riskExecutable),
    ...about(deletedFiles(previews), say.riskDeletes),
    ...unscanned(previews),
  ];
  if (changes.some(({ movedTo }) => movedTo !== undefined)) risks.push(say.riskGone);
  if (changes.some(({ before, after }) => before && after)) risks.push(say.riskEdit);
  if (removed > previews.reduce((sum, { added = 0 }) => sum + added, 0)) risks.push(say.riskRemovesLines(removed));
  return risks.length > 0 ? risks : [say.riskNewFile];
}

/** Puts a changeset as a question, with its diffs and its risks. */
export async function describeChanges(
  workspace: WorkspaceReader,
  changes: Changeset,
  dropped: readonly string[] = [],
): Promise<Description> {
  const previews = previewsOf(changes);
  const paths = previews.map(({ title }) => title);
  const total = (key: 'added' | 'removed') => previews.reduce((sum, preview) => sum + (preview[key] ?? 0), 0);
  const folders = [...new Set(paths.map((path) => `${parentOf(path) || '.'}/`))];
  // After `gzip a` where `*.gz` is ignored, the deletion would be all that is left of the file.
  const halfKept = dropped.length > 0 && changes.some(({ after }) => !after) ? [riskNotKept(dropped)] : [];
  return {
    summary: summaryOf(changes, paths),
    risks: [...(await risksOf(workspace, changes, previews, total('removed'))), ...halfKept],
    scope: workspace.draft
      ? scopeInDraft(changedFiles(changes).length)
      : say.changeScope(changedFiles(changes).length, folders, total('added'), total('removed')),
    previews,
  };
}
