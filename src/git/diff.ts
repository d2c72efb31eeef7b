import { requireCommit } from './names.ts';
import type { Overlay } from './overlay.ts';
import { changesBetween, touchesSubmodule, treeOf } from './raw-diff.ts';
import { filtersOf, isAmong, type PathTest, projectPath, type Repository, readHead } from './repository.ts';
import { git } from './run.ts';
import { isTooLarge, type StagedTree, withScratchTree } from './staged-tree.ts';
import { isNestedRepository, type StatusEntry, separable, statusEntries } from './status.ts';

export interface Reading {
  readonly ref?: string;
  readonly paths: readonly string[];
  readonly mayRead: PathTest;
  readonly overlay?: Overlay;
}

export interface Diff {
  readonly patch: string;
  /** Lists readable files that differ, but are too large, too many, or stored through a filter. */
  readonly notShown: readonly string[];
  /** Lists all that differ, whether they may be read or not. */
  readonly changed: readonly string[];
  readonly entries: readonly StatusEntry[];
}

export const MOST_FILES_IN_DIFF = 500;

export function stagedPatch(base: string, { tree, staging }: StagedTree): Promise<string> {
  // A file that is gone may have been moved somewhere denied, so its old content is left out.
  const flags = ['--patch', '--irreversible-delete', '--find-renames', '--no-ext-diff', '--no-textconv'];
  return git(staging, ['diff-tree', '-r', ...flags, `--relative=${staging.prefix}`, base, tree]);
}

/** Compares the files on disk with the overlay on top, new ones included, against `ref` or `HEAD`. */
export async function readDiff(
  repository: Repository,
  reading: Reading,
  isLeftOut = (_entry: StatusEntry) => false,
): Promise<Diff> {
  const { ref, paths, mayRead, overlay = new Map() } = reading;
  const [{ commit }, entries] = await Promise.all([readHead(repository), statusEntries(repository)]);
  const head = await treeOf(repository, commit);
  const base = ref === undefined ? head : await requireCommit(repository, ref);
  const committed = base === head ? [] : await changesBetween(repository, base, head);
  const changed = [
    ...entries.filter((entry) => !isNestedRepository(entry) && !isLeftOut(entry)).map(({ path }) => path),
    ...overlay.keys(),
    ...committed.flatMap((change) => (touchesSubmodule(change) ? [] : (projectPath(repository, change.fromTop) ?? []))),
  ];
  const readable = separable(changed, (path) => isAmong(path, paths) && mayRead(path)).sort();
  const filters = await filtersOf(repository, readable);
  const showable = readable.filter(
    (path) => !filters.has(path) && (overlay.has(path) || !isTooLarge(repository, path)),
  );
  const first = new Set(showable.slice(0, MOST_FILES_IN_DIFF));
  const shown = new Set(separable(readable, (path) => first.has(path)));
  const notShown = readable.filter((path) => !shown.has(path));
  if (shown.size === 0) return { patch: '', notShown, changed, entries };
  const drafted = new Map([...overlay].filter(([path]) => shown.has(path)));
  const contents = { base, paths: [...shown], overlay: drafted };
  const patch = await withScratchTree(repository, contents, (staged) => stagedPatch(base, staged));
  return { patch, notShown, changed, entries };
}

/** Reads the status as it would be if the overlay's files were on disk. */
export async function statusWith(repository: Repository, { paths, overlay }: Reading): Promise<StatusEntry[]> {
  const entries = await statusEntries(repository, paths);
  if (!overlay?.size) return entries;
  const base = await treeOf(repository, (await readHead(repository)).commit);
  const changes = await withScratchTree(repository, { base, overlay }, ({ tree, staging }) =>
    changesBetween(staging, base, tree),
  );
  const drafted = changes.map(({ letter, fromTop }) => ({
    path: fromTop.slice(repository.prefix.length),
    code: letter === 'A' ? '??' : ` ${letter}`,
  }));
  return [...entries.filter(({ path }) => !overlay.has(path)), ...drafted].sort((a, b) => (a.path < b.path ? -1 : 1));
}
