import { basename } from 'node:path';
import * as z from 'zod';
import { Problem } from '../base/problem.ts';
import { markersIn } from '../draft/conflicts.ts';
import { type Changeset, changedFiles } from '../files/change.ts';
import { ChangesetBuilder } from '../files/changeset-builder.ts';
import { checkFresh, statsInside } from '../files/freshness.ts';
import { childOf, isInside, parentOf } from '../files/paths.ts';
import { type Action, type PrepareContext, PrepareError } from '../gate/action.ts';
import { listing } from '../gate/define-tool.ts';
import { encodingsGuessed, isFolder, nothingToChange, somethingInside, stale } from '../messages/files.ts';
import { ownFilesChanged } from '../messages/working-copy.ts';
import { requestableKeys } from '../policy/access.ts';
import { decide } from '../policy/decide.ts';
import type { AuthContext, Effect, Place } from '../policy/effects.ts';
import { folded } from '../policy/patterns.ts';
import type { Permissions } from '../policy/permissions.ts';
import { mayRead } from '../policy/visibility.ts';
import { draftEdit } from '../store/drafts.ts';
import type { WorkspaceReader } from '../workspace/workspace.ts';
import type { ChangesetPlan } from './changeset.ts';
import { encoding, knownEncoding } from './encoding-argument.ts';
import { commandChangesAction, marksFor, mayOffer } from './shell/offer.ts';

// The five writing tools share this file: each is a batch of one or more of these operations.

const path = z.string().min(1);

export const OPERATIONS = {
  write: { path, content: z.string(), encoding },
  edit: {
    path,
    old_text: z.string().min(1).describe('Exact text that occurs once.'),
    new_text: z.string(),
    replace_all: z.boolean().optional(),
    encoding,
  },
  move: { from: path, to: path.describe('The full new path. It must not exist.') },
  delete: { path },
};

export type Operation = {
  [Op in keyof typeof OPERATIONS]: { op: Op } & z.output<z.ZodObject<(typeof OPERATIONS)[Op]>>;
}[keyof typeof OPERATIONS];

export const canWrite = (permissions: Permissions) => permissions.entries('fs_write').length > 0;

export function writeLimits(permissions: Permissions | undefined): string {
  const budgets = [
    permissions?.maxFiles && `${permissions.maxFiles.most} files`,
    permissions?.maxLines && `${permissions.maxLines.most} changed lines per file`,
  ].filter((budget) => typeof budget === 'string');
  const offersPaths = permissions?.policy.data.mode === 'draft' && requestableKeys(permissions).includes('write_paths');
  return (
    listing('Allowed', permissions?.write.allowedPatterns) +
    (offersPaths ? ' Other paths need no request_access: they go into the draft, and its review flags them.' : '') +
    listing('Denied', permissions?.write.deniedPatterns) +
    listing('Budget per task', budgets)
  );
}

/** Resolves an operation's paths. A write goes through a symlink; a move or a deletion acts on the link itself. */
function placesOf(workspace: WorkspaceReader, operation: Operation): Place[] {
  if (operation.op === 'write' || operation.op === 'edit') return [workspace.resolve(operation.path)];
  if (operation.op === 'delete') return [workspace.resolve(operation.path, { followLast: false })];
  const from = workspace.resolve(operation.from, { followLast: false });
  const to = workspace.resolve(operation.to, { followLast: false });
  // Where case is ignored, the new spelling of a name leads to the old one.
  const spelled = childOf(parentOf(to.real ?? ''), basename(operation.to));
  const changesCase = from.real && to.real === from.real && folded(spelled) === folded(from.real);
  return [from, { ...to, real: changesCase ? spelled : to.real, isFolder: from.isFolder }];
}

/** Tests whether the role could read these without a question. A failed edit quotes nothing else. */
const readsUnasked = (auth: AuthContext, places: readonly Place[]) =>
  decide(
    auth,
    places.map((place) => ({ kind: 'read', place })),
  ).verdict === 'allow';

function addTo(builder: ChangesetBuilder, auth: AuthContext, operation: Operation, places: readonly Place[]): void {
  const [first, second] = places;
  const path = first?.real ?? '';
  const mayQuote = (real: string) => readsUnasked(auth, [...places, { real, label: real }]);
  if (operation.op === 'write' && operation.path.endsWith('/')) throw isFolder(operation.path);
  if (operation.op === 'write') builder.write(path, operation.content, knownEncoding(operation.encoding));
  else if (operation.op === 'edit')
    builder.edit(path, { ...operation, encoding: knownEncoding(operation.encoding) }, mayQuote);
  else if (operation.op === 'move') builder.move(path, second?.real ?? '');
  else builder.delete(path);
}

/** Refuses to replace or delete a file that was saved after the agent read it. An edit goes round such a save. */
function requireSeen(
  { auth, session, workspace }: PrepareContext,
  changes: Changeset,
  written: readonly string[],
): void {
  for (const { path, before, after, movedTo } of changes) {
    const isReplaced = written.includes(path) || (!after && movedTo === undefined);
    if (!isReplaced || before?.type !== 'file' || workspace.ownership(path)) continue;
    if (session.seen.isOutdated(path, before.bytes, markersIn(before) > 0) && mayRead(auth, path)) throw stale(path);
  }
}

/**
 * Lists the effects of a write. In a draft, one to an unlisted path is offered to the review. It must then be able to
 * read what it replaces, unless that is the draft's own.
 */
function writing({ auth, workspace, store }: PrepareContext, place: Place): Effect[] {
  const write = { kind: 'write', place } as const;
  if (auth.mode !== 'draft' || !mayOffer(auth, write)) return [write];
  const path = place.real ?? '';
  const replaces =
    !place.isFolder &&
    statsInside(workspace.tree, path) &&
    draftEdit(store, workspace.draft ?? '', path)?.before !== null;
  return [{ ...write, offered: true }, ...(replaces ? [{ kind: 'read', place } as const] : [])];
}

/** Works out the changeset that a batch of file operations makes, and the effects to judge it by. */
export function prepareOperations(operations: readonly Operation[], context: PrepareContext): Action<ChangesetPlan> {
  const { workspace, auth } = context;
  const places = operations.map((operation) => placesOf(workspace, operation));
  const asked = operations.flatMap((operation, index) => {
    const [source] = places[index] ?? [];
    const writes = (places[index] ?? []).flatMap((place) => writing(context, place));
    return operation.op === 'move' && source && !source.isFolder
      ? [...writes, { kind: 'read', place: source } as const]
      : writes;
  });

  // A folder may hold files that the role cannot see, and a refusal must not name them.
  const folders = places.flat().filter((place) => place.isFolder);
  const labelOf = (path: string) => {
    const folder = folders.find(({ real }) => isInside(real ?? '', path));
    return folder && !mayRead(auth, path, workspace.ownership(path)) ? somethingInside(folder.label) : path;
  };

  const builder = new ChangesetBuilder(workspace, labelOf);
  const written = operations.flatMap(({ op }, index) => (op === 'write' ? (places[index]?.[0]?.real ?? []) : []));
  let taken: ReturnType<WorkspaceReader['takeOver']>;
  try {
    // Nothing is opened on the word of a path that will be refused; the route says why it is.
    if (decide(auth, asked).verdict === 'deny') throw new Problem('not_allowed', nothingToChange);
    for (const [index, operation] of operations.entries()) addTo(builder, auth, operation, places[index] ?? []);
    requireSeen(context, builder.changes(), written);
    taken = workspace.takeOver(builder.changes());
  } catch (error) {
    throw error instanceof Problem ? new PrepareError(error, asked) : error;
  }

  const { changes, touches } = taken;
  const sources = builder.movedAway().map((real): Effect => ({ kind: 'read', place: { real, label: labelOf(real) } }));
  const marks = auth.mode === 'draft' ? marksFor(context, changes, () => undefined) : undefined;
  const offered = changedFiles(changes)
    .filter(({ path }) => marks?.get(path)?.offered)
    .flatMap(({ path }) => writing(context, { real: path, label: labelOf(path), own: workspace.ownership(path) }));
  const action = commandChangesAction(context, changes, {
    asked: [...asked, ...sources, ...offered],
    labelOf,
    touches,
    marks,
  });
  const verify = () => {
    operations.forEach((operation, index) => {
      const moved = placesOf(workspace, operation).find(({ real }, end) => real !== places[index]?.[end]?.real);
      if (moved) throw stale(moved.label);
    });
    checkFresh(workspace.tree, builder.changes());
  };
  if (changes.length + touches.size === 0) throw new PrepareError(new Problem('no_change', nothingToChange), asked);
  const guesses = builder.guesses();
  // Files that only the working copy holds were never the person's, so nothing else tells of them.
  const note =
    changes.length === 0 ? ownFilesChanged([...touches.keys()]) : guesses.length > 0 && encodingsGuessed(guesses);
  return {
    ...action,
    plan: { ...action.plan, written, ...(note && { note }) },
    verify,
  };
}
