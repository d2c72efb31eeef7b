import { MOST_FILES_IN_DIFF, type Reading, stagedPatch } from './diff.ts';
import { type Commit, listCommits } from './log.ts';
import { requireCommit } from './names.ts';
import { changesBetween, type RawChange, treeOf } from './raw-diff.ts';
import { findCommit, isAmong, type PathTest, projectPath, type Repository } from './repository.ts';
import { withScratchTree } from './staged-tree.ts';
import { separable, statusEntries } from './status.ts';

export interface Shown {
  /** Is missing if it changed files, and none that may be shown: its message tells of them. */
  readonly commit?: Commit;
  readonly patch: string;
  /** Lists the readable names whose content is left out. */
  readonly notShown: readonly string[];
  readonly hidesFiles: boolean;
}

/**
 * Finds paths whose old content may now be in a file that cannot be read: since `commit`, they went away as such a file
 * came, or as one came that went that way later. A file that has just left the disk could be anywhere.
 */
async function movedOutOfSight(repository: Repository, commit: string, mayRead: PathTest): Promise<Set<string>> {
  const [entries, later] = await Promise.all([
    statusEntries(repository),
    listCommits(repository, ['--topo-order', '--diff-filter=AD', `${commit}..HEAD`, '--']),
  ]);
  const moved = new Set(entries.filter(({ code }) => code.includes('D')).map(({ path }) => repository.prefix + path));
  const isOutOfSight = ({ fromTop }: RawChange) => {
    const path = projectPath(repository, fromTop);
    return path === undefined || !mayRead(path) || moved.has(fromTop);
  };
  for (const { changes } of later) {
    if (!changes.some((change) => change.letter === 'A' && isOutOfSight(change))) continue;
    for (const { letter, fromTop } of changes) if (letter === 'D') moved.add(fromTop);
  }
  return moved;
}

/** Reads one commit, with what it changed from its first parent. */
export async function readCommit(repository: Repository, { ref = 'HEAD', paths, mayRead }: Reading): Promise<Shown> {
  const id = await requireCommit(repository, ref);
  const [[commit], parent, moved] = await Promise.all([
    listCommits(repository, ['--max-count=1', id, '--']),
    findCommit(repository, `${id}^`),
    movedOutOfSight(repository, id, mayRead),
  ]);
  const base = await treeOf(repository, parent);
  const raw = await changesBetween(repository, base, id);
  const pathOf = (fromTop: string) => projectPath(repository, fromTop);
  const mayName = (fromTop: string) => pathOf(fromTop) !== undefined && mayRead(pathOf(fromTop) ?? '');
  const all = raw.map(({ fromTop }) => fromTop);
  const readable = all.filter(mayName);
  const asked = readable.filter((fromTop) => isAmong(pathOf(fromTop) ?? '', paths));
  const first = new Set(asked.filter((fromTop) => !moved.has(fromTop)).slice(0, MOST_FILES_IN_DIFF));
  const shown = new Set(separable(all, (fromTop) => first.has(fromTop)));
  const stored = raw.filter(({ fromTop }) => shown.has(fromTop));
  return {
    commit: readable.length > 0 || raw.length === 0 ? commit : undefined,
    patch: await withScratchTree(repository, { base, stored }, (staged) => stagedPatch(base, staged)),
    notShown: asked.filter((fromTop) => !shown.has(fromTop)).flatMap((fromTop) => pathOf(fromTop) ?? []),
    hidesFiles: readable.length < all.length,
  };
}
