import { withModeOf } from '../draft/base.ts';
import { type Changeset, type FileChange, isFolder, sameEntry } from '../files/change.ts';
import { entryIn } from '../files/tree.ts';
import type { PrepareContext } from '../gate/action.ts';
import { changesetOf } from '../git/blobs.ts';
import { type Checkout, filesOf, planCheckout } from '../git/checkout.ts';
import { hasConflictMarkers } from '../git/merge.ts';
import { mergeEntry } from '../git/merge-file.ts';
import { isInNestedRepository, type Overlay, overlayOf } from '../git/overlay.ts';
import { holdsPlaceholder } from '../git/private/placeholders.ts';
import { changesBetween, treeOf } from '../git/raw-diff.ts';
import { filtersOf, inQuarantine, isAncestor, projectPath, type Repository } from '../git/repository.ts';
import { gitLookup } from '../git/run.ts';
import { rebuild, startOf } from '../git/series.ts';
import { withStagedTree } from '../git/staged-tree.ts';
import { requireStagedKept } from '../git/staged-work.ts';
import { draftProblems } from '../messages/git-drafts.ts';
import { gitProblems } from '../messages/git-problems.ts';
import { mayTouch, withoutHiddenNames } from '../steps/git/incoming.ts';
import { committedWork, type DraftCommit, draftCommits, draftGit, heldMessage, owedPaths } from '../store/draft-git.ts';
import { type DraftEdit, idleEdits } from '../store/drafts.ts';
import type { CommitWish } from '../store/reviews.ts';
import { treeOf as projectTree } from '../workspace/parts.ts';
import type { Destination } from './destination.ts';

// This file works out the real commits that a draft becomes. It changes nothing.

export type PlanContext = Pick<PrepareContext, 'store' | 'auth'> & {
  readonly repository: Repository;
  readonly draft: string;
};

/** Describes the real commits that a draft becomes, and what stays out of them. */
export interface CommitPlan extends Destination {
  /** Lists the commits as they will be made, oldest first. */
  readonly commits: readonly DraftCommit[];
  /** Lists the edits that no commit holds, each from what the last one has. */
  readonly uncommitted: readonly DraftEdit[];
  /** Lists the paths that stay out of the commits, though the agent put them in. */
  readonly leftOut: readonly string[];
  /** Holds what real commits that the person's branch lacks bring to their files, and what of that stays off disk. */
  readonly incoming: Changeset;
  readonly leftAlone: Checkout['leftAlone'];
  /** Holds the edits as they land there: where those commits changed a file too, from the person's version. */
  readonly edits: readonly DraftEdit[];
}

const REST = 'the rest';

/** Finds what `overlay` changes in `base`, as git would store it, and the paths that git would not add. */
const compared = (repository: Repository, base: string, overlay: Overlay) =>
  withStagedTree(repository, { base, overlay }, async ({ tree, skipped }) => {
    const changes = await changesetOf(repository, await changesBetween(repository, base, tree));
    return { skipped, changes: new Map(changes.map((change) => [change.path, change])) };
  });

/** Moves edits onto a tree, without what else their files differ in. One that cannot be told apart from that goes in whole. */
async function changesOn(repository: Repository, tree: string, edits: readonly DraftEdit[], areWhole: boolean) {
  if (edits.every(({ before, after }) => !areWhole && sameEntry(before, after))) return { changes: [], skipped: [] };
  const [old, now] = await Promise.all([
    compared(repository, tree, overlayOf(edits, 'before')),
    compared(repository, tree, overlayOf(edits)),
  ]);
  const changes: DraftEdit[] = [];
  for (const edit of edits.filter(({ path }) => !now.skipped.includes(path))) {
    const [base, whole] = [old.changes.get(edit.path), now.changes.get(edit.path)];
    if (!whole) continue;
    const merged =
      base && !areWhole ? await mergeEntry(repository.root, base.after, whole.after, whole.before) : undefined;
    const after = merged === undefined ? whole.after : merged;
    if (!sameEntry(whole.before, after)) changes.push({ ...edit, before: whole.before, after });
  }
  return { changes, skipped: now.skipped };
}

/** Finds what the real commits among `bases` bring to the person's files, if their branch lacks some. */
async function incomingTo(
  { repository, auth }: PlanContext,
  { branch, tip, bases }: Destination,
  to: string,
  own: Changeset,
) {
  const pathsBetween = async (from: string, until: string) =>
    (await changesBetween(repository, from, until)).flatMap(({ fromTop }) => projectPath(repository, fromTop) ?? []);
  const from = await treeOf(repository, tip);
  const brought = new Set<string>();
  for (const base of bases) {
    if (tip && (base === tip || (await isAncestor(repository, base, tip)))) continue;
    const fork = (tip && (await gitLookup(repository, ['merge-base', tip, base]))) || from;
    // Git's merge can also carry a change to a path that neither side has changed.
    const carried = (await pathsBetween(from, to)).filter((path) => !own.some((change) => change.path === path));
    for (const path of [...(await pathsBetween(fork, base)), ...carried]) brought.add(path);
  }
  if (brought.size === 0) return { files: new Map<string, null>(), leftAlone: [] };
  const rules = { name: branch, mayTouch: mayTouch(auth, repository), isDrafted: (path: string) => !brought.has(path) };
  const { changes, leftAlone } = await planCheckout(repository, { from, to }, rules).catch(withoutHiddenNames(auth));
  const paths = changes.flatMap(({ path }) => (brought.has(path) ? path : []));
  const files = await filesOf(repository, to, paths);
  const tooLarge = paths.find((path) => !files.has(path));
  if (tooLarge) throw gitProblems.outOfReach(branch, 1);
  return { files, leftAlone };
}

/** Builds the agent's commits on their real bases, less the paths that git could not store as the person's does. */
async function seriesOf(
  { repository, store, draft }: PlanContext,
  { bases }: Destination,
  edits: readonly DraftEdit[],
) {
  const stored = draftCommits(store, draft);
  const paths = [...new Set([...stored.flatMap(({ changes }) => changes), ...edits].map(({ path }) => path))];
  const filtered = await filtersOf(repository, paths);
  const isUnfit = ({ path, after }: FileChange) =>
    filtered.has(path) || isInNestedRepository(repository, path) || holdsPlaceholder(after);
  const own = new Set(stored.map(({ id }) => id));
  const isMoved = bases.join() !== draftGit(store, draft).bases.join();
  const series = stored.map((commit) => ({
    ...commit,
    parents: isMoved && !commit.parents.some((id) => own.has(id)) ? bases : commit.parents,
    changes: commit.changes.filter((change) => !isUnfit(change)),
    leftOut: [...commit.leftOut, ...commit.changes.filter(isUnfit).map(({ path }) => path)],
  }));
  return { series, isUnfit };
}

/** Lists the files that a yes must accept whole, for the agent's commits to land as they are. */
export const seriesFiles = ({ store, draft }: PlanContext) => [
  ...new Set([...committedWork(store, draft), ...owedPaths(store, draft)]),
];

export interface Landing {
  readonly edits: readonly DraftEdit[];
  /** Has one commit of the edits to these files take the place of the agent's. */
  readonly squashed?: ReadonlySet<string>;
  /** Says that the branch has the commits already: the process that made them died before it could say so. */
  readonly isMade?: boolean;
}

/** Plans the commits of a draft whose `edits` land. */
export function planCommits(
  given: PlanContext,
  destination: Destination,
  wish: CommitWish,
  { edits, squashed, isMade = false }: Landing,
): Promise<CommitPlan> {
  return inQuarantine(given.repository, async (repository) => {
    const context = { ...given, repository };
    const { store, draft } = context;
    const git = draftGit(store, draft);
    const merging = isMade ? undefined : git.merging;
    const { series: all, isUnfit } = await seriesOf(context, destination, edits);
    if (git.unfinished && !git.merging) throw draftProblems.unfinished(git.unfinished);
    const series = squashed ? [] : all;
    const held = heldMessage(store, draft);
    const messages = [
      (!wish.message && held) || [],
      squashed ? all.map((each) => each.message) : [],
      wish.message ?? [],
    ].flat();
    const message = isMade ? undefined : messages.join('\n').trim();

    const base = merging ? git.head?.commit : destination.bases[0];
    const built = await rebuild(repository, isMade ? [] : series);
    // The last commit of the series may be one that is being merged in.
    const real = (id: string) => built.realIds.get(id) ?? id;
    const last = merging ? base : (built.commits.at(-1)?.id ?? base);
    const parents = [last, merging].flatMap((id) => id || []);
    const start = await startOf(repository, parents.map(real));

    // The rest is what the agent has changed since its last commit of each file.
    const committed = new Map(
      series.flatMap(({ changes }) => changes.map(({ path, after }) => [path, after] as const)),
    );
    const pins = idleEdits(store, draft).filter(({ path }) => committed.has(path) || start.conflicts.includes(path));
    const role = edits[0]?.role ?? series.flatMap(({ changes }) => changes)[0]?.role;
    const rest = [...edits, ...pins.map((edit) => ({ ...edit, role: edit.role || role || '' }))].map((edit) =>
      committed.has(edit.path) ? { ...edit, before: committed.get(edit.path) ?? null } : edit,
    );
    const marked = rest.filter(({ path, after }) => start.conflicts.includes(path) && hasConflictMarkers(after));
    if (marked.length > 0) throw gitProblems.markersLeft(marked.map(({ path }) => path));
    const { changes, skipped } = await changesOn(
      repository,
      start.tree,
      rest.filter((edit) => !isUnfit(edit)),
      merging !== undefined,
    );
    // A file that a commit stopped tracking, and that is ignored now, is no work.
    const ignored = skipped.filter((path) => !pins.some((pin) => pin.path === path));
    const untaken = [...ignored, ...rest.filter(isUnfit).map(({ path }) => path)];
    // What the review showed in no commit stays out of a squashed one.
    const isTaken = ({ path }: FileChange) => message && (held || wish.message || squashed?.has(path));
    const taken = changes.filter(isTaken);
    const commitsRest = taken.length > 0 || (message && merging);
    const closing = commitsRest ? [{ id: REST, parents, message: `${message}\n`, changes: taken, leftOut: [] }] : [];
    const { tip = last && real(last) } = await rebuild(
      repository,
      closing.map((commit) => ({ ...commit, parents: parents.map(real) })),
    );

    const open = rest.filter(
      (edit) => untaken.includes(edit.path) || (!isTaken(edit) && changes.some(({ path }) => path === edit.path)),
    );
    const versions = await filesOf(
      repository,
      start.tree,
      open.flatMap(({ path }) => (committed.has(path) ? path : [])),
    );
    const uncommitted = open.map((edit) =>
      committed.has(edit.path) ? { ...edit, before: withModeOf(versions.get(edit.path) ?? null, edit.after) } : edit,
    );
    const commits = [...built.commits, ...closing];
    const leftOut = [...new Set([...series.flatMap((commit) => commit.leftOut), ...(message ? untaken : [])])];
    const plan = { ...destination, commits, uncommitted, leftOut, edits, incoming: [], leftAlone: [] };
    if (destination.branch !== destination.head.branch || !tip) return plan;

    await requireStagedKept(repository, await treeOf(repository, destination.tip), tip).catch(
      withoutHiddenNames(context.auth),
    );
    const { files, leftAlone } = await incomingTo(
      context,
      destination,
      tip,
      commits.flatMap((each) => each.changes),
    );
    const theirs = (path: string) => entryIn(projectTree(repository.root), path);
    const incoming = [...files].flatMap(([path, file]) => {
      const [before, isDrafted] = [theirs(path), edits.some((edit) => edit.path === path)];
      const after = withModeOf(file, before);
      return isDrafted || sameEntry(before, after) || (isFolder(before) && isFolder(after))
        ? []
        : { path, before, after };
    });
    return {
      ...plan,
      incoming,
      leftAlone,
      edits: edits.map((edit) => (files.has(edit.path) ? { ...edit, before: theirs(edit.path) } : edit)),
    };
  });
}
