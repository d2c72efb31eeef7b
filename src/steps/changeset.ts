import { LIMITS } from '../base/limits.ts';
import { lines, someOf, type Text } from '../base/text.ts';
import {
  type Changeset,
  changedFiles,
  type Entry,
  type FileChange,
  isFolder,
  type PathChange,
  sameEntry,
  type Update,
} from '../files/change.ts';
import { parentOf } from '../files/paths.ts';
import { type Action, type PrepareContext, PrepareError, type Result } from '../gate/action.ts';
import type { Permit } from '../gate/permit.ts';
import type { PerformContext } from '../gate/tool.ts';
import { finishWithSubmit } from '../messages/drafts.ts';
import { done } from '../messages/files.ts';
import { changesetTooLarge, tooManyLines } from '../messages/limits.ts';
import { savedBeside } from '../messages/recovery.ts';
import { outputKept, outputRemoved } from '../messages/running.ts';
import type { Effect, Place } from '../policy/effects.ts';
import { POLICY_FILE } from '../policy/names.ts';
import { protectedThrough } from '../policy/protected.ts';
import { holdsWork } from '../store/drafts.ts';
import type { Applier, WorkspaceReader } from '../workspace/workspace.ts';

// This file sends a changeset down the route, whether a file tool made it or a command.

const NEWLINE = 0x0a;
const MOST_LOGGED = 50;

/** Leaves out the changes that do nothing but go back to `HEAD`. */
const withoutReverts = (changes: Changeset, reverts: Applier['reverts']) =>
  changes.filter(({ path, after }) => !reverts?.has(path) || !sameEntry(reverts.get(path)?.before ?? null, after));

export interface ChangesetPlan extends Update, Pick<Applier, 'marks' | 'reverts' | 'touches'> {
  /** Goes into the reply. */
  readonly note?: Text;
  /** Lists the files whose whole content the agent gave. */
  readonly written?: readonly string[];
}

export interface ChangesetOptions extends Pick<Applier, 'marks' | 'reverts' | 'touches'> {
  /** Holds the paths as the agent spelled them, which are judged too, and first. */
  readonly asked?: readonly Effect[];
  /** Holds a command's build output, which lands only with the changeset, and its words if its rule's extras hold. */
  readonly outputs?: { readonly copies: readonly PathChange[]; readonly byCommand?: readonly string[] };
  /** Lists what else that command wrote, which stays in the working copy. */
  readonly ignored?: readonly string[];
  /** Holds the changes that these are a part of. */
  readonly among?: Changeset;
  /** Says what a refusal calls a path, where the agent may not know its name. */
  labelOf?(path: string): string;
}

/** Finds where a new symlink would lead. */
function linkTarget(
  workspace: WorkspaceReader,
  changes: Changeset,
  path: string,
  target: string,
  label: string,
): Place {
  const place = { ...workspace.resolve(target, { from: parentOf(path) }), label: `${label} → ${target}` };
  // `link/..` goes wherever `link` does, and the disk cannot tell us that for a link that is yet to be made.
  const climbsBack = /[^./][^/]*\/(.*\/)?\.\.(\/|$)/.test(target);
  const isOtherLink = (other: FileChange) =>
    other.path !== path && [other.before?.type, other.after?.type].includes('symlink');
  return climbsBack && changes.some(isOtherLink) ? { real: null, label: place.label } : place;
}

const onlyFolders = ({ before, after }: PathChange) => [before, after].every((entry) => !entry || isFolder(entry));

export function changesetEffects(
  workspace: WorkspaceReader,
  changes: Changeset,
  { marks, labelOf, among = changes }: ChangesetOptions = {},
): Effect[] {
  return changes.flatMap(({ path, before, after, movedTo }: FileChange) => {
    const place = { real: path, label: labelOf?.(path) ?? path, isFolder: onlyFolders({ path, before, after }) };
    const { byCommand, offered } = marks?.get(path) ?? {};
    const effects: Effect[] = [{ kind: 'write', place, byCommand, offered }];
    if (movedTo !== undefined) effects.push({ kind: 'read', place });
    if (after?.type === 'symlink')
      effects.push({
        kind: 'write',
        place: linkTarget(workspace, among, path, after.target, place.label),
        byCommand,
      });
    if (before?.type === 'symlink' || after?.type === 'symlink')
      for (const real of protectedThrough(path)) effects.push({ kind: 'write', place: { real, label: real } });
    // Were the project's own folder to go, so would the place to undo it in.
    if (path === '' && !after) effects.push({ kind: 'write', place: { real: POLICY_FILE, label: '.' } });
    return effects;
  });
}

/** Tests for a file that is too long to compare, which takes memory by the line, however short the lines are. */
function hasTooManyLines(entry: Entry | null): boolean {
  if (entry?.type !== 'file' || entry.bytes.length <= LIMITS.fileLines) return false;
  let lines = 0;
  for (let at = entry.bytes.indexOf(NEWLINE); at >= 0; at = entry.bytes.indexOf(NEWLINE, at + 1)) {
    if (++lines > LIMITS.fileLines) return true;
  }
  return false;
}

/** Names the changed files, or the folders if only those change. */
export const pathsOf = (changes: Changeset) => {
  const files = changedFiles(changes);
  return (files.length > 0 ? files : changes).map(({ path }) => path);
};

/** Lists the files that output adds or replaces, and what it removes by the outermost folder. */
function outputPaths(outputs: readonly PathChange[]) {
  const gone = new Set(outputs.flatMap(({ path, after }) => (after ? [] : path)));
  return {
    kept: outputs.flatMap(({ path, after }) => (after && !isFolder(after) ? path : [])).sort(),
    removed: [...gone].filter((path) => !gone.has(parentOf(path))).sort(),
  };
}

/** Sums output up for the log. An install has thousands of files, so past a few it counts them by folder. */
function outputsForLog(outputs: readonly PathChange[]) {
  const named = (paths: readonly string[]) => {
    if (paths.length <= MOST_LOGGED) return paths;
    const counts = new Map<string, number>();
    for (const path of paths) {
      const top = path.replace(/\/.*/s, '/**');
      counts.set(top, (counts.get(top) ?? 0) + 1);
    }
    return [...counts].map(([top, count]) => (top.endsWith('/**') ? `${top} (${count})` : top));
  };
  const { kept, removed } = outputPaths(outputs);
  return outputs.length > 0 ? { output_kept: named(kept), output_removed: named(removed) } : {};
}

export function changesetAction(
  { workspace }: PrepareContext,
  changes: Changeset,
  options: ChangesetOptions = {},
): Action<ChangesetPlan> {
  const { asked = [], ignored = [], marks, reverts, touches, labelOf } = options;
  const { copies: outputs = [], byCommand } = options.outputs ?? {};
  const keeping = outputs.map((output): Effect => {
    const place = { real: output.path, label: output.path, isFolder: isFolder(output.after ?? output.before) };
    return { kind: 'output', place, byCommand };
  });
  const effects = [...asked, ...changesetEffects(workspace, changes, options), ...keeping];
  if (changedFiles(changes).length > LIMITS.changesetFiles) throw changesetTooLarge();
  const overlong = changes.find(({ before, after }) => [before, after].some(hasTooManyLines));
  if (overlong) throw new PrepareError(tooManyLines(overlong.path), effects);
  const paths =
    changes.length > 0
      ? pathsOf(changes)
      : [...outputs.map(({ path }) => path), ...(outputs.length > 0 ? [] : (touches?.keys() ?? []))];
  return {
    effects,
    plan: { changes, copies: outputs, marks, reverts, touches },
    changeset: withoutReverts(changes, reverts),
    marks,
    subject: someOf(paths.map((path) => labelOf?.(path) ?? path)).en,
    logged: outputsForLog(outputs),
    describe: async () => (await import('./describe-changes.ts')).describeChanges(workspace, changes, ignored),
    verify: () => workspace.checkFresh(changes),
  };
}

/** Applies a permitted changeset, to the project or to a draft, and tells the agent what changed. */
export async function performChangeset(
  { plan, id }: Permit<ChangesetPlan>,
  { apply, workspace, session, store }: PerformContext,
): Promise<Result> {
  const { changes: all, copies, marks, reverts, touches } = plan;
  const { draft } = workspace;
  const beginsDraft = draft !== undefined && !holdsWork(store, draft);
  const saved = await apply({ changes: all, copies }, { marks, reverts, touches });
  session.seen.noteChanges(all, plan.written, draft !== undefined);
  const changes = withoutReverts(all, reverts);
  const paths = pathsOf(changes);
  const deleted = new Set(changes.flatMap(({ path, after, movedTo }) => (after || movedTo !== undefined ? [] : path)));
  const { kept, removed } = outputPaths(copies);
  return {
    text: lines(
      changes.length > 0 &&
        done(
          paths.filter((path) => !deleted.has(path)),
          paths.filter((path) => deleted.has(path)),
          draft === undefined ? id : undefined,
        ),
      plan.note,
      kept.length > 0 && outputKept(kept),
      removed.length > 0 && outputRemoved(removed),
      saved.length > 0 && savedBeside(saved),
      beginsDraft && changes.length > 0 && finishWithSubmit,
    ),
    logged: {
      files: changedFiles(changes).length,
      ...outputsForLog(copies),
      saved: saved.length > 0 ? saved : undefined,
    },
  };
}
