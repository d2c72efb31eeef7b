import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { attempt, Problem } from '../base/problem.ts';
import { openRepository, readHead, unfinishedIn } from './repository.ts';

/** Reads the branch or commit that the person is on, and what they are in the middle of, if in a repository. */
export async function standingOf(root: string): Promise<{ head?: string; unfinished?: string }> {
  try {
    const repository = await openRepository(root);
    const [{ branch, commit }, unfinished] = await Promise.all([readHead(repository), unfinishedIn(repository)]);
    // A rebase or a bisect leaves the branch only for a while.
    const start = unfinished && !branch ? branchesHeldIn(repository.gitDir)[0] : undefined;
    return { head: branch ?? start ?? commit?.slice(0, 12), unfinished };
  } catch (error) {
    if (error instanceof Problem && ['git_missing', 'not_a_repository'].includes(error.code)) return {};
    throw error;
  }
}

/** Lists the branches that a worktree's rebase or bisect will go back to or move. The one that it left comes first. */
export function branchesHeldIn(gitDir: string): string[] {
  const files = ['rebase-merge/head-name', 'rebase-apply/head-name', 'BISECT_START', 'rebase-merge/update-refs'];
  const lines = files.flatMap((file) => attempt(() => readFileSync(join(gitDir, file), 'utf8').split('\n')) ?? []);
  return lines.map((line) => line.trim().replace(/^refs\/heads\//, ''));
}
