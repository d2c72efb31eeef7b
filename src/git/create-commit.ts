import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { runHook } from './hooks.ts';
import type { Repository } from './repository.ts';
import { type GitOptions, git, gitLookup } from './run.ts';
import type { Snapshot } from './snapshot.ts';

export const reflogEntry = (operation: string, message: string) =>
  `${operation}: ${message.split('\n', 1)[0]?.slice(0, 200)}`;

/** Throws, in git's own words, if it does not know who the person is. */
export async function requireIdentity(repository: Repository): Promise<void> {
  await git(repository, ['var', 'GIT_COMMITTER_IDENT']);
}

/** Writes a commit that no branch has yet, signed if the person signs theirs. */
export async function createCommit(
  repository: Repository,
  made: { tree: string; parents: readonly string[]; message: string; signal?: AbortSignal },
): Promise<string> {
  const { tree, parents, message, signal } = made;
  const signed = (await gitLookup(repository, ['config', '--bool', 'commit.gpgsign'])) === 'true';
  const args = ['commit-tree', ...(signed ? ['-S'] : []), ...parents.flatMap((parent) => ['-p', parent]), tree];
  return git(repository, args, { input: message, signal, settings: ['i18n.commitEncoding=UTF-8'] });
}

/** Hooks may refuse the commit or add to its message. Their `tree` must still be the one that the person saw. */
export async function passHooks(repository: Repository, message: string, options: GitOptions) {
  const file = join(repository.gitDir, 'COMMIT_EDITMSG');
  await runHook(repository, 'pre-commit', [], options);
  await writeFile(file, message);
  await runHook(repository, 'prepare-commit-msg', [file, 'message'], options);
  await runHook(repository, 'commit-msg', [file], options);
  return { tree: await git(repository, ['write-tree'], options), message: await readFile(file, 'utf8') };
}

/** A commit of a snapshot, for a git command that takes no tree. The same snapshot gives the same id. */
export function scratchCommit(repository: Repository, { tree, options }: Snapshot, parent: string): Promise<string> {
  const signature = 'draft <> 0 +0000';
  const input = `tree ${tree}\nparent ${parent}\nauthor ${signature}\ncommitter ${signature}\n\ndraft\n`;
  return git(repository, ['hash-object', '-w', '-t', 'commit', '--stdin'], { ...options, input });
}
