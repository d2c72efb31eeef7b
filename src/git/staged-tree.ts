import { lstatSync, realpathSync, type Stats } from 'node:fs';
import { dirname, join } from 'node:path';
import { LIMITS } from '../base/limits.ts';
import { errorCode } from '../base/problem.ts';
import { inScratch } from '../files/scratch.ts';
import { spellingTest } from './letter-case.ts';
import { layOut, type Overlay } from './overlay.ts';
import type { RawChange } from './raw-diff.ts';
import { inQuarantine, type Repository } from './repository.ts';
import { git, joinWithNul } from './run.ts';
import { indexLines } from './staging-area.ts';

/** Holds a tree that is `base` plus the chosen files. Nothing else can be in its diff. */
export interface StagedTree {
  readonly tree: string;
  /** Holds the repository with that tree's index. */
  readonly staging: Repository;
  /** Lists the files of the overlay that git would not add. */
  readonly skipped: readonly string[];
}

export interface TreeContents {
  readonly base: string;
  /** Lists files to take as they are on disk. */
  readonly paths?: readonly string[];
  readonly overlay?: Overlay;
  /** Lists versions that git has stored already. The others go on top of these. */
  readonly stored?: readonly Pick<RawChange, 'fromTop' | 'after'>[];
}

/** Finds what git would store at `path`: nothing for a folder, or for what is only reached through a symlink. */
function storable(repository: Repository, path: string): Stats | undefined {
  try {
    const file = join(realpathSync(repository.root), path);
    if (realpathSync(dirname(file)) !== dirname(file)) return undefined;
    const stats = lstatSync(file);
    return stats.isFile() || stats.isSymbolicLink() ? stats : undefined;
  } catch (error) {
    if (['ENOENT', 'ENOTDIR', 'ELOOP'].includes(errorCode(error) ?? '')) return undefined;
    throw error;
  }
}

export const isTooLarge = (repository: Repository, path: string): boolean =>
  (storable(repository, path)?.size ?? 0) > LIMITS.fileBytes;

/** Builds a tree in an index of its own, so the person's staged work is not involved. */
export function withStagedTree<Result>(
  repository: Repository,
  { base, paths = [], overlay = new Map(), stored = [] }: TreeContents,
  use: (staged: StagedTree) => Promise<Result>,
): Promise<Result> {
  return inScratch(async (folder) => {
    const staging = { ...repository, variables: { ...repository.variables, GIT_INDEX_FILE: join(folder, 'index') } };
    const options = { settings: ['core.splitIndex=false', 'core.sparseCheckout=false', 'index.sparse=false'] };
    // These are exact names, not pathspecs: naming `a` never reaches `a/secret`.
    const update = async (flag: string, some: readonly string[], place: Repository = staging) => {
      const input = joinWithNul(some.map((path) => repository.prefix + path));
      if (some.length > 0) await git(place, ['update-index', flag, '-z', '--stdin'], { ...options, input });
    };
    const onDisk = paths.filter((path) => !overlay.has(path));
    const isSpelled = spellingTest(repository.root);
    const present = new Set(onDisk.filter((path) => storable(repository, path) && isSpelled(path)));
    const gone = [
      ...onDisk.filter((path) => !present.has(path)),
      ...[...overlay.keys()].filter((path) => !overlay.get(path)),
    ];
    await git(staging, ['read-tree', base], options);
    if (stored.length > 0)
      await git(staging, ['update-index', '-z', '--index-info'], {
        ...options,
        input: joinWithNul(indexLines(stored)),
      });
    await update('--force-remove', gone);
    await update('--add', [...present]);

    const top = join(folder, 'files');
    const laid = {
      ...staging,
      top,
      variables: { ...staging.variables, GIT_DIR: repository.gitDir, GIT_WORK_TREE: top },
    };
    const skipped = new Set(overlay.size > 0 ? await layOut(repository, base, overlay, laid) : []);
    await update(
      '--add',
      [...overlay.keys()].filter((path) => overlay.get(path) && !skipped.has(path)),
      laid,
    );
    // A sparse partial clone would otherwise download every blob that it lacks.
    const tree = await git(staging, ['write-tree', '--missing-ok'], options);
    return use({ tree, staging, skipped: [...skipped] });
  });
}

/** Stages a tree in a quarantine, so that the repository stays exactly as it was. */
export const withScratchTree: typeof withStagedTree = (repository, contents, use) =>
  inQuarantine(repository, (quarantine) => withStagedTree(quarantine, contents, use));
