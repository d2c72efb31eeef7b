import { rm, symlink } from 'node:fs/promises';
import { join } from 'node:path';
import { openRepository, type Repository } from './repository.ts';
import { git, splitAtNul, tryGit } from './run.ts';

/**
 * Gives hooks a linked worktree at `folder`, with `tree` staged on `parent`. A draft's commit is checked before any
 * of it lands, and hooks look at the files on disk, or even stash them.
 */
export async function inHookCheckout<Result>(
  repository: Repository,
  { folder, parent, tree }: { folder: string; parent: string; tree: string },
  use: (checkout: Repository) => Promise<Result>,
): Promise<Result> {
  const clear = async () => {
    await rm(folder, { recursive: true, force: true });
    await tryGit(repository, ['worktree', 'remove', '--force', folder]);
  };
  // A process that was killed may have left one.
  await clear();
  try {
    await git(repository, ['worktree', 'add', '--quiet', '--detach', '--no-checkout', folder, parent]);
    await git({ ...repository, top: folder }, ['read-tree', '--reset', '-u', tree], { hooks: true });
    // Hooks need what is installed, such as node_modules.
    const ignored = await git(repository, ['ls-files', '-z', '-o', '-i', '--exclude-standard', '--directory']);
    for (const path of splitAtNul(ignored).map((name) => name.replace(/\/$/, ''))) {
      // It fails where the commit has no folder for it, or a file of that name.
      await symlink(join(repository.top, path), join(folder, path)).catch(() => {});
    }
    return await use({ ...(await openRepository(folder, repository.root)), hooksDir: repository.hooksDir });
  } finally {
    await clear();
  }
}
