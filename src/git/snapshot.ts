import { lstatSync, realpathSync, type Stats } from 'node:fs';
import { mkdir, mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { LIMITS } from '../base/limits.ts';
import { errorCode } from '../base/problem.ts';
import { spellingTest } from './letter-case.ts';
import { layOut, type Overlay } from './overlay.ts';
import type { RawChange } from './raw-diff.ts';
import type { Repository } from './repository.ts';
import { type GitOptions, git, joinWithNul } from './run.ts';
import { indexLines } from './staging-area.ts';

/** A tree that is `base` plus the chosen files. Nothing else can be in its diff. */
export interface Snapshot {
  readonly tree: string;
  /** Makes git use the snapshot's index and objects. */
  readonly options: GitOptions;
  /** Those of the overlay that git would not add. */
  readonly skipped: readonly string[];
}

export interface SnapshotContents {
  readonly base: string;
  /** As they are on disk. */
  readonly paths?: readonly string[];
  readonly overlay?: Overlay;
  /** Versions that git has stored already. The others go on top of these. */
  readonly stored?: readonly Pick<RawChange, 'fromTop' | 'after'>[];
  readonly keep?: boolean;
}

/** What git would store at `path`: nothing for a folder, or for what is only reached through a symlink. */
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

/**
 * Builds the snapshot in an index of its own, so the person's staged work is not involved.
 * Unless `keep` is set its objects are thrown away too, and the repository stays exactly as it was.
 */
export async function withSnapshot<Result>(
  repository: Repository,
  { base, paths = [], overlay = new Map(), stored = [], keep = false }: SnapshotContents,
  use: (snapshot: Snapshot) => Promise<Result>,
): Promise<Result> {
  const folder = await mkdtemp(join(tmpdir(), 'duckgate-git-'));
  try {
    const env: NodeJS.ProcessEnv = { GIT_INDEX_FILE: join(folder, 'index') };
    if (!keep) {
      const { objectsDir } = repository;
      env.GIT_OBJECT_DIRECTORY = join(folder, 'objects');
      env.GIT_ALTERNATE_OBJECT_DIRECTORIES = objectsDir.includes(delimiter) ? JSON.stringify(objectsDir) : objectsDir;
      await mkdir(env.GIT_OBJECT_DIRECTORY);
    }
    const options = { env, settings: ['core.splitIndex=false', 'core.sparseCheckout=false', 'index.sparse=false'] };
    // These are exact names, not pathspecs: naming `a` never reaches `a/secret`.
    const update = async (flag: string, some: readonly string[], top = repository.top, more: GitOptions = options) => {
      const input = joinWithNul(some.map((path) => repository.prefix + path));
      if (some.length > 0)
        await git({ ...repository, top }, ['update-index', flag, '-z', '--stdin'], { ...more, input });
    };
    const onDisk = paths.filter((path) => !overlay.has(path));
    const isSpelled = spellingTest(repository.root);
    const present = new Set(onDisk.filter((path) => storable(repository, path) && isSpelled(path)));
    const gone = [
      ...onDisk.filter((path) => !present.has(path)),
      ...[...overlay.keys()].filter((path) => !overlay.get(path)),
    ];
    await git(repository, ['read-tree', base], options);
    if (stored.length > 0)
      await git(repository, ['update-index', '-z', '--index-info'], {
        ...options,
        input: joinWithNul(indexLines(stored)),
      });
    await update('--force-remove', gone);
    await update('--add', [...present]);

    const top = join(folder, 'files');
    const inOverlay = { ...options, env: { ...env, GIT_DIR: repository.gitDir, GIT_WORK_TREE: top } };
    const skipped = new Set(overlay.size > 0 ? await layOut(repository, overlay, top, inOverlay) : []);
    const laidOut = [...overlay.keys()].filter((path) => overlay.get(path) && !skipped.has(path));
    await update('--add', laidOut, top, inOverlay);
    return await use({ tree: await git(repository, ['write-tree'], options), options, skipped: [...skipped] });
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}
