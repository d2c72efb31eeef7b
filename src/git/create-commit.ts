import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { runHook } from './hooks.ts';
import type { Repository } from './repository.ts';
import { type GitOptions, git } from './run.ts';

export const reflogEntry = (operation: string, message: string) =>
  `${operation}: ${message.split('\n', 1)[0]?.slice(0, 200)}`;

/** Throws, in git's own words, if it does not know who the person is. */
export async function requireIdentity(repository: Repository): Promise<void> {
  await git(repository, ['var', 'GIT_COMMITTER_IDENT']);
}

export interface NewCommit {
  readonly tree: string;
  readonly parents: readonly string[];
  readonly message: string;
  /** Sets the author and the date. The default is the person, now. */
  readonly author?: { readonly name?: string; readonly email?: string; readonly date: string };
}

/** Tests whether the person signs commits, by git's spellings of yes. */
const signsCommits = ({ config }: Repository) => /^(true|yes|on|0*[1-9]\d*)$/i.test(config.get('commit.gpgsign') ?? '');

/** Writes a commit that no branch has yet, with the person as its committer. It is signed if they sign theirs. */
export function createCommit(
  repository: Repository,
  { tree, parents, message, author }: NewCommit,
  { signal, isSigned = signsCommits(repository) }: { signal?: AbortSignal; isSigned?: boolean },
): Promise<string> {
  const args = ['commit-tree', isSigned ? '-S' : '--no-gpg-sign', ...parents.flatMap((parent) => ['-p', parent]), tree];
  const env = {
    ...(author && { GIT_AUTHOR_DATE: author.date }),
    ...(author?.name && { GIT_AUTHOR_NAME: author.name, GIT_AUTHOR_EMAIL: author.email }),
  };
  return git(repository, args, { input: message, env, signal, settings: ['i18n.commitEncoding=UTF-8'] });
}

/** Runs the hooks, which may refuse the commit or add to its message. The tree must stay the one that was shown. */
export async function passHooks(repository: Repository, message: string, options: GitOptions) {
  const file = join(repository.gitDir, 'COMMIT_EDITMSG');
  await runHook(repository, 'pre-commit', [], options);
  await writeFile(file, message);
  await runHook(repository, 'prepare-commit-msg', [file, 'message'], options);
  await runHook(repository, 'commit-msg', [file], options);
  return { tree: await git(repository, ['write-tree'], options), message: await readFile(file, 'utf8') };
}
