import { gitProblems } from '../messages/git-problems.ts';
import { findCommit, type Repository } from './repository.ts';
import { gitLookup } from './run.ts';

// This matches an option, a forced refspec, `source:destination` or `commit:file`.
const MORE_THAN_A_NAME = /^[-+^]|[:\p{Cc}]|^$/u;
// These names are valid for git, but read as something else wherever a branch is expected.
const MISLEADING_BRANCH = /^((MERGE_|FETCH_|ORIG_|REVERT_|CHERRY_PICK_)?HEAD|@)$|^(refs|heads|tags|remotes)\//i;

export async function requireBranchName(repository: Repository, name: string): Promise<void> {
  const plain = !MORE_THAN_A_NAME.test(name) && !MISLEADING_BRANCH.test(name);
  const valid = plain && (await gitLookup(repository, ['check-ref-format', `refs/heads/${name}`])) !== undefined;
  if (!valid) throw gitProblems.badBranchName(name);
}

/** Gives `ref` back, unless git would read it as an option or as a file. */
export function requireRevision(ref: string): string {
  if (MORE_THAN_A_NAME.test(ref)) throw gitProblems.notACommit(ref);
  return ref;
}

/** Finds the commit that the agent's `ref` names. A file or a tree is refused: its path would not be judged. */
export async function requireCommit(repository: Repository, ref: string): Promise<string> {
  const commit = await findCommit(repository, requireRevision(ref));
  if (!commit || !/^[0-9a-f]+$/.test(commit)) throw gitProblems.notACommit(ref);
  return commit;
}

/** Spells `@{upstream}` as `origin/main`, so the person knows what is meant. `ref` has passed `requireRevision`. */
export async function plainName(repository: Repository, ref: string): Promise<string> {
  return (await gitLookup(repository, ['rev-parse', '--abbrev-ref', ref])) || ref;
}
