import { accessKeys, fileKeys } from '../../approvals/refusals.ts';
import { Problem } from '../../base/problem.ts';
import type { Description } from '../../base/question.ts';
import { draftsBeneath } from '../../draft/records.ts';
import { type Changeset, changedFiles, type FileChange, sameEntry } from '../../files/change.ts';
import { pairMoves } from '../../files/moves.ts';
import type { Action, PrepareContext } from '../../gate/action.ts';
import { offeredSince, riskOffered, riskOfferedInDraft, riskReachesExtras } from '../../messages/access.ts';
import { decide } from '../../policy/decide.ts';
import type { AuthContext, WriteEffect } from '../../policy/effects.ts';
import { draftEdits, type Marks } from '../../store/drafts.ts';
import type { SessionReader } from '../../tasks/agent-session.ts';
import { type ChangesetOptions, type ChangesetPlan, changesetAction, pathsOf } from '../changeset.ts';

// Work often changes a little more than the policy lists. Where that could be requested, the person is offered the
// diff: in a draft's review, or else at once. A yes is to that diff alone, and gives no access.

const runningWithExtras = new WeakMap<SessionReader, number>();

/** Has an offered change asked about at once for as long as `run` lasts: it could steer that command. */
export async function whileHoldingExtras<Value>(session: SessionReader, run: () => Promise<Value>): Promise<Value> {
  const count = (more: number) => runningWithExtras.set(session, (runningWithExtras.get(session) ?? 0) + more);
  count(1);
  try {
    return await run();
  } finally {
    count(-1);
  }
}

/** Tests whether a write is refused only because its path is not listed, and that could be requested. */
export const mayOffer = (auth: AuthContext, write: WriteEffect) =>
  auth.policy.settings.may_request !== undefined &&
  decide(auth, [write]).code === 'not_allowed' &&
  decide(auth, [{ ...write, offered: true }]).verdict !== 'deny';

/** Says how each change is to be judged. What was written blindly, over something hidden, is not offered. */
export function marksFor(
  { auth, workspace }: PrepareContext,
  changes: Changeset,
  byCommandAt: (path: string) => Marks['byCommand'],
) {
  const marksOf = ({ path, before, after }: FileChange): Marks => {
    const place = { real: path, label: path, isFolder: (after ?? before)?.type === 'folder' };
    const write = { kind: 'write', place, byCommand: byCommandAt(path) } as const;
    const offered = mayOffer(auth, write) && !workspace.copy()?.view.isHidden(path);
    return { byCommand: write.byCommand, offered: offered || undefined };
  };
  return new Map(changes.map((change) => [change.path, marksOf(change)]));
}

/** Makes the action for changes of which some may be offered. */
export function commandChangesAction(
  context: PrepareContext,
  changes: Changeset,
  options: ChangesetOptions,
): Action<ChangesetPlan> {
  const action = changesetAction(context, changes, options);
  const unlisted = changes.filter(({ path }) => options.marks?.get(path)?.offered);
  if (unlisted.length === 0) return action;

  const paths = pathsOf(unlisted);
  const ofFiles = fileKeys(changes);
  // A no to access must not be got around by a command. But a no to this diff leaves access open to request.
  const ofAccess = accessKeys({ read_paths: paths, write_paths: paths })
    .slice(1)
    .map((key) => ({ ...key, effects: [...key.effects, ...ofFiles.flatMap(({ effects }) => effects)] }));
  const reachesExtras = Boolean(runningWithExtras.get(context.session));
  const risks = [riskOffered(paths), ...(reachesExtras ? [riskReachesExtras] : [])];
  return {
    ...action,
    effects: action.effects.map((effect) => (effect.kind === 'write' ? { ...effect, reachesExtras } : effect)),
    denialKeys: [...ofFiles, ...ofAccess],
    logged: { ...action.logged, offered: paths.slice(0, 50) },
    async describe() {
      const description = await action.describe();
      return { ...description, risks: [...risks, ...description.risks] };
    },
  };
}

/** Tracks offered changes that nobody has reviewed yet, as they may steer a command with extras, like an install. */
export function unreviewedOffers({ store, workspace: { draft } }: PrepareContext) {
  const offeredNow = () => {
    const drafts = draft === undefined ? [] : [...draftsBeneath(store, draft), draft];
    return changedFiles(drafts.flatMap((id) => draftEdits(store, id)).filter((edit) => edit.offered));
  };
  const shown = offeredNow();
  const asShown = new Map(shown.map(({ path, after }) => [path, after]));
  return {
    isSteered: shown.length > 0,
    /** Adds them to the command's question. */
    async addTo({ risks, previews, ...rest }: Description): Promise<Description> {
      const diffs = (await import('../../files/diff.ts')).previewsOf(pairMoves(shown));
      const risk = shown.length > 0 ? [riskOfferedInDraft([...asShown.keys()])] : [];
      return { ...rest, risks: [...risk, ...risks], previews: [...previews, ...diffs] };
    },
    /** Refuses if more have come: a yes holds only for what its question showed. */
    verify() {
      const later = offeredNow().filter(
        ({ path, after }) => !asShown.has(path) || !sameEntry(asShown.get(path) ?? null, after),
      );
      if (later.length > 0) throw new Problem('stale', offeredSince(later.map(({ path }) => path)));
    },
  };
}
