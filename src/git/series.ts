import { type Changeset, type FileChange, sameEntry } from '../files/change.ts';
import { gitProblems } from '../messages/git-problems.ts';
import { storedFiles } from './blobs.ts';
import { createCommits, type FindTwin, type NewCommit, twinFinder } from './create-commit.ts';
import { treesAfter } from './fast-import.ts';
import { mergeTrees } from './merge.ts';
import { mergeEntry } from './merge-file.ts';
import { changesBetween, treeOf } from './raw-diff.ts';
import { inQuarantine, type Repository } from './repository.ts';
import { asLines, git, gitBytes } from './run.ts';

// This file builds real commits out of plain data. Whatever a commit does not name stays as its real parent has it.

export interface PlannedCommit<Change extends FileChange = FileChange> extends Omit<NewCommit, 'tree'> {
  /** Names it among the `parents` of later commits of the series. Any other parent is a real commit. */
  readonly id: string;
  readonly parents: readonly string[];
  /** Holds the changes as git stores them. A merge's are what it does beyond git's own merge of its parents. */
  readonly changes: readonly Change[];
}

export interface Rebuilt<Commit> {
  /** Lists those that still change something, each with its changes starting from what its new parent has. */
  readonly commits: readonly Commit[];
  /** Holds the real id of the last one. */
  readonly tip?: string;
  /** Maps each commit's own id to the real one. Only a final build has them all. */
  readonly realIds: ReadonlyMap<string, string>;
  /** Lists the real ids that a branch had already. */
  readonly twins: readonly string[];
}

interface Making {
  /** Keeps a commit that two of the agent's branches share from landing twice. */
  readonly findTwin?: FindTwin;
  readonly signal: AbortSignal;
}

/** Matches a commit's id in a message, whole or shortened. */
const MENTION = /\b[0-9a-f]{7,64}\b/g;

/** Makes a message name the real commits in place of the agent's, as that of a revert must. */
const withRealIds = (message: string, made: ReadonlyMap<string, string>) =>
  message.replace(MENTION, (word) => [...made].find(([id]) => id.startsWith(word))?.[1].slice(0, word.length) ?? word);

/** Splits a series where a commit has any other parent than just the one before it, is built on twice, or names one. */
function runsOf<Commit extends PlannedCommit>(series: readonly Commit[]): Commit[][] {
  const runs: Commit[][] = [];
  const children = (id = '') => series.filter(({ parents }) => parents.includes(id)).length;
  for (const [index, commit] of series.entries()) {
    const previous = series[index - 1]?.id;
    const namesOne = commit.message.match(MENTION)?.some((word) => series.some(({ id }) => id.startsWith(word)));
    if (commit.parents.join() === previous && children(previous) === 1 && !namesOne) runs.at(-1)?.push(commit);
    else runs.push([commit]);
  }
  return runs;
}

/** Finds the tree that a commit's changes start from, and the paths at which that holds a conflict. */
export async function startOf(repository: Repository, [first, second, third]: readonly string[]) {
  if (third) throw gitProblems.tooManyParents();
  if (first && second) return mergeTrees(repository, first, second, '--allow-unrelated-histories');
  return {
    tree: await git(repository, ['rev-parse', `${await treeOf(repository, first)}^{tree}`]),
    conflicts: [] as readonly string[],
  };
}

/** Moves each commit's changes onto what lies beneath it by now. */
async function replay<Commit extends PlannedCommit>(repository: Repository, tree: string, run: readonly Commit[]) {
  const files = await storedFiles(
    repository,
    tree,
    new Set(run.flatMap(({ changes }) => changes.map(({ path }) => path))),
  );
  const commits: Commit[] = [];
  for (const commit of run) {
    const isMerge = commit.parents.length > 1;
    const changes: FileChange[] = [];
    for (const change of commit.changes) {
      const before = files.get(change.path) ?? null;
      // A merge's markers name the commits, so those of the private repository are not the real one's.
      const after = isMerge ? change.after : await mergeEntry(repository.root, change.before, change.after, before);
      if (after === undefined) throw gitProblems.commitConflicts(change.path);
      files.set(change.path, after);
      if (!sameEntry(before, after)) changes.push({ ...change, before, after });
    }
    if (isMerge || changes.length > 0 || commit.changes.length === 0) commits.push({ ...commit, changes });
  }
  return commits;
}

/** Throws if a file has taken the place of a folder that held more than the commits knew of, or the other way round. */
async function requireOnly(repository: Repository, from: string, to: string, changes: Changeset): Promise<void> {
  const named = new Set(changes.map(({ path }) => repository.prefix + path));
  if ((await changesBetween(repository, from, to)).some(({ fromTop }) => !named.has(fromTop)))
    throw gitProblems.conflictOutOfReach();
}

/**
 * Builds a series, oldest first, in a quarantine. A `final` build makes and signs each commit. Any other makes only
 * enough to know the last one's tree.
 */
export async function rebuild<Commit extends PlannedCommit>(
  quarantine: Repository,
  series: readonly Commit[],
  final?: Making,
): Promise<Rebuilt<Commit>> {
  const made = new Map<string, string>();
  // This holds what stands in for the last commit of each run, which may have become empty and been dropped.
  const survivors = new Map<string, readonly string[]>();
  const result = {
    commits: [] as Commit[],
    realIds: made,
    twins: [] as string[],
    tip: undefined as string | undefined,
  };
  for (const run of runsOf(series)) {
    let named = (run[0]?.parents ?? []).flatMap((id) => survivors.get(id) ?? id);
    const parents = named.map((id) => made.get(id) ?? id);
    const { tree: start, conflicts } = await startOf(quarantine, parents);
    if (!conflicts.every((conflict) => run[0]?.changes.some(({ path }) => path === conflict)))
      throw gitProblems.conflictOutOfReach();
    const commits = await replay(quarantine, start, run);
    const trees = await treesAfter(
      quarantine,
      start,
      commits.map(({ changes }) => changes),
    );
    await requireOnly(
      quarantine,
      start,
      trees.at(-1) ?? start,
      commits.flatMap(({ changes }) => changes),
    );
    const toMake = commits
      .map((commit, index) => ({ ...commit, message: withRealIds(commit.message, made), tree: trees[index] ?? '' }))
      .slice(final ? 0 : -1);
    const ids: string[] = [];
    const onto = () => (ids.length > 0 ? ids.slice(-1) : parents);
    for (const commit of toMake) {
      const twin = final?.findTwin?.(onto(), commit);
      if (!twin) break;
      ids.push(twin);
      result.twins.push(twin);
    }
    ids.push(...(await createCommits(quarantine, onto(), toMake.slice(ids.length), final ?? { isSigned: false })));
    for (const [index, { id }] of toMake.entries()) made.set(id, ids[index] ?? '');
    for (const commit of commits) {
      result.commits.push({ ...commit, parents: named });
      named = [commit.id];
    }
    survivors.set(run.at(-1)?.id ?? '', named);
    result.tip = ids.at(-1) ?? parents[0];
  }
  return result;
}

/** Makes the commits of a series in the real repository. Returns the last one, and the `ids` that no ref has yet. */
export function commitSeries(repository: Repository, series: readonly PlannedCommit[], signal: AbortSignal) {
  return inQuarantine(repository, async (quarantine) => {
    // A twin would move a merge's base, and give another tree than the one that was shown.
    const findTwin = series.some(({ parents }) => parents.length > 1) ? undefined : await twinFinder(repository);
    const { realIds, twins } = await rebuild(quarantine, series, { findTwin, signal });
    const ids = [...realIds.values()];
    const own = new Set(series.map(({ id }) => id));
    const bases = series.flatMap(({ parents }) => parents.flatMap((id) => (own.has(id) ? [] : `^${id}`)));
    // Only what these commits hold leaves the quarantine.
    const pack = ['pack-objects', '--quiet', '--revs', '--local', '--stdout', '--missing=allow-any'];
    const input = await gitBytes(quarantine, pack, { input: asLines([...ids.slice(-1), ...bases]) });
    await git(repository, ['unpack-objects', '-q'], { input });
    return { last: ids.at(-1), ids: ids.filter((id) => !twins.includes(id)) };
  });
}
