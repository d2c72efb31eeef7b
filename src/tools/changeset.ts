import { someOf } from '../base/text.ts';
import { type Changeset, changedFiles, type Entry, type FileChange } from '../files/change.ts';
import { parentOf, resolvePlace } from '../files/paths.ts';
import { type Action, type Context, type Permit, PrepareError, type Result, type Run } from '../gate/action.ts';
import { changed } from '../messages/files.ts';
import { changesetTooLarge, LIMITS, tooManyLines } from '../messages/limits.ts';
import type { Effect, Place } from '../policy/effects.ts';
import { POLICY_FILE } from '../policy/names.ts';
import { protectedThrough } from '../policy/protected.ts';
import { checkFresh } from '../workspace/apply.ts';
import { applyPermitted } from '../workspace/journal.ts';

// A changeset on the route, whoever made it: a file tool, or a command.

const NEWLINE = 0x0a;

export interface ChangesetOptions {
  /** Judged too, and first: the paths as the agent spelled them. */
  readonly asked?: readonly Effect[];
  /** The words of the command that made it, if its rule's own `write_paths` apply. */
  readonly byCommand?: readonly string[];
  /** What a refusal calls a path, where the agent may not know its name. */
  labelOf?(path: string): string;
}

/** Where a new symlink would lead. */
function linkTarget(root: string, changes: Changeset, path: string, target: string, label: string): Place {
  const place = { ...resolvePlace(root, target, { from: parentOf(path) }), label: `${label} → ${target}` };
  // `link/..` goes wherever `link` does, and the disk cannot tell us that for a link that is yet to be made.
  const climbsBack = /[^./][^/]*\/(.*\/)?\.\.(\/|$)/.test(target);
  const isOtherLink = (other: FileChange) =>
    other.path !== path && [other.before?.type, other.after?.type].includes('symlink');
  return climbsBack && changes.some(isOtherLink) ? { real: null, label: place.label } : place;
}

export function changesetEffects(
  root: string,
  changes: Changeset,
  { byCommand, labelOf }: ChangesetOptions = {},
): Effect[] {
  return changes.flatMap(({ path, before, after, movedTo }: FileChange) => {
    const isFolder = [before, after].every((entry) => !entry || entry.type === 'folder');
    const place = { real: path, label: labelOf?.(path) ?? path, isFolder };
    const effects: Effect[] = [{ kind: 'write', place, byCommand }];
    if (movedTo !== undefined) effects.push({ kind: 'read', place });
    if (after?.type === 'symlink')
      effects.push({ kind: 'write', place: linkTarget(root, changes, path, after.target, place.label), byCommand });
    if (before?.type === 'symlink' || after?.type === 'symlink')
      for (const real of protectedThrough(path)) effects.push({ kind: 'write', place: { real, label: real } });
    // Were the project's own folder to go, so would the place to undo it in.
    if (path === '' && !after) effects.push({ kind: 'write', place: { real: POLICY_FILE, label: '.' } });
    return effects;
  });
}

/** Comparing takes memory by the line, however short the lines are. */
function hasTooManyLines(entry: Entry | null): boolean {
  if (entry?.type !== 'file' || entry.bytes.length <= LIMITS.fileLines) return false;
  let lines = 0;
  for (let at = entry.bytes.indexOf(NEWLINE); at >= 0; at = entry.bytes.indexOf(NEWLINE, at + 1)) {
    if (++lines > LIMITS.fileLines) return true;
  }
  return false;
}

const pathsOf = (changes: Changeset) => {
  const files = changedFiles(changes);
  return (files.length > 0 ? files : changes).map(({ path }) => path);
};

export function changesetAction(
  { project: { root } }: Context,
  changes: Changeset,
  options: ChangesetOptions = {},
): Action<Changeset> {
  const effects = [...(options.asked ?? []), ...changesetEffects(root, changes, options)];
  if (changedFiles(changes).length > LIMITS.changesetFiles) throw changesetTooLarge();
  const overlong = changes.find(({ before, after }) => [before, after].some(hasTooManyLines));
  if (overlong) throw new PrepareError(tooManyLines(overlong.path), effects);
  return {
    effects,
    plan: changes,
    changeset: changes,
    byCommand: options.byCommand,
    subject: someOf(pathsOf(changes).map((path) => options.labelOf?.(path) ?? path)).en,
    describe: async () => (await import('./describe-changes.ts')).describeChanges(root, changes),
    verify: () => void checkFresh(root, changes),
  };
}

export function performChangeset(permit: Permit<Changeset>, { project }: Run): Result {
  applyPermitted(project, permit);
  return { text: changed(pathsOf(permit.plan), permit.id), logged: { files: changedFiles(permit.plan).length } };
}
