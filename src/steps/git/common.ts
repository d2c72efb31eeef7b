import { type DenialKey, fingerprint } from '../../approvals/refusals.ts';
import { Problem } from '../../base/problem.ts';
import type { Text } from '../../base/text.ts';
import { type PrepareContext, PrepareError } from '../../gate/action.ts';
import { installedHooks } from '../../git/hooks.ts';
import { requireBranchName } from '../../git/names.ts';
import { knownDefaultBranch, usualRemote } from '../../git/remote.ts';
import { findCommit, type Repository, readHead } from '../../git/repository.ts';
import type { StatusEntry } from '../../git/status.ts';
import * as say from '../../messages/git.ts';
import { draftProblems } from '../../messages/git-drafts.ts';
import { gitProblems } from '../../messages/git-problems.ts';
import { decide } from '../../policy/decide.ts';
import type { AuthContext, Effect, Place } from '../../policy/effects.ts';
import type { GitOperation } from '../../policy/names.ts';
import { isProtected } from '../../policy/protected.ts';
import { mayWrite } from '../../policy/visibility.ts';
import { recordCommit, taskOfCommit } from '../../store/commits.ts';
import { agentsBranch, draftCommits, draftGit } from '../../store/draft-git.ts';
import type { Store } from '../../store/store.ts';
import { requireSeenBranch } from './seen-branch.ts';

export interface GitArguments {
  readonly branch?: string;
  readonly message?: string;
  readonly paths?: readonly string[];
  readonly remote?: string;
  readonly ref?: string;
}

export const shortId = (commit: string) => commit.slice(0, 10);

/** Stops preparing if the policy denies any of `effects`; the route says why. It never lets anything through. */
export function stopIfDenied(auth: AuthContext, effects: readonly Effect[]): void {
  const verdict = decide(auth, effects);
  if (verdict.verdict === 'deny') throw new PrepareError(new Problem('not_allowed', verdict.reason), effects);
}

/** Looks at the repository, but only for a call that the policy could allow. */
export async function inRepository<Result>(
  { workspace, auth }: PrepareContext,
  effects: readonly Effect[],
  look: (repository: Repository) => Promise<Result>,
): Promise<Result> {
  stopIfDenied(auth, effects);
  try {
    return await look(await workspace.repository());
  } catch (error) {
    throw error instanceof Problem && !(error instanceof PrepareError) ? new PrepareError(error, effects) : error;
  }
}

/** Resolves paths for git. It stores a symlink itself, so the last name is not followed. */
export function placesOf({ workspace }: PrepareContext, paths: readonly string[] = []): Place[] {
  return paths.map((path) => workspace.resolve(path, { followLast: false }));
}

export function requireSafeConfig(repository: Repository, auth: AuthContext): void {
  const writable = repository.includedConfig.find((path) => mayWrite(auth, path));
  if (writable) throw gitProblems.writableConfig(writable);
}

/** Makes the effect of an operation that adds to `branch`, which may be a protected one. */
export async function onBranch(repository: Repository, operation: GitOperation, branch?: string, remote?: string) {
  const defaultBranch = await knownDefaultBranch(repository, remote ?? usualRemote(repository, branch));
  return { kind: 'git', operation, branch, defaultBranch } as const;
}

/** Names the branch that the agent is on in its draft, if it has left the person's. */
const branchInDraft = ({ store, workspace: { draft } }: PrepareContext) =>
  (draft !== undefined && agentsBranch(draftGit(store, draft))) || undefined;

/** Picks the agent's branch, or the one that is `named` if the gate made its latest commit, as `submit` does. */
export async function branchToSend(repository: Repository, context: PrepareContext, named?: string) {
  const head = await readHead(repository);
  const inDraft = branchInDraft(context);
  const asked = named ?? inDraft;
  if (asked !== undefined && asked === inDraft && draftCommits(context.store, context.workspace.draft ?? '').length > 0)
    throw draftProblems.pushWithSubmit();
  if (asked === undefined) requireSeenBranch(context, head.branch);
  if (asked === undefined || asked === head.branch) {
    if (head.branch === undefined) throw gitProblems.detached();
    return { branch: head.branch, commit: head.commit };
  }
  const commit = await findCommit(repository, `refs/heads/${asked}`);
  if (!commit || !taskOfCommit(context.store, commit)) throw gitProblems.notCurrentBranch(asked, head.branch ?? 'HEAD');
  return { branch: asked, commit };
}

/** Returns the branch that a commit or a push would go to, once it is known not to be protected. */
export async function writableBranch(
  repository: Repository,
  context: PrepareContext,
  operation: 'commit' | 'push',
  args: GitArguments,
) {
  requireSafeConfig(repository, context.auth);
  if (args.branch !== undefined) await requireBranchName(repository, args.branch);
  const head = await readHead(repository);
  const wanted = args.branch ?? branchInDraft(context) ?? head.branch;
  const effect = await onBranch(repository, operation, wanted, args.remote);
  stopIfDenied(context.auth, [effect]);
  const { branch } = await branchToSend(repository, context, args.branch);
  if (operation !== 'push' && branch !== head.branch) throw gitProblems.notCurrentBranch(branch, head.branch ?? 'HEAD');
  return { head, branch, effect };
}

/** Tests for a hook to run afterwards. One that only comes with the new files does not: no question named it. */
export const runsHookAfter = ({ policy }: AuthContext, repository: Repository, operation: 'branch' | 'merge') =>
  policy.runsHooks && installedHooks(repository, operation).length > 0;

export function hookRisks(
  repository: Repository,
  operation: 'branch' | 'commit' | 'merge' | 'push',
  run: boolean,
): Text[] {
  const hooks = installedHooks(repository, operation);
  return hooks.length > 0 ? [say.riskHooks(hooks, run)] : [];
}

/**
 * Keys a no by `content`, as the same arguments mean something else once that has changed. Anything else under the same
 * `label` is asked about, and the question mentions the no.
 */
export function denialKeyOf(label: string, content: unknown): DenialKey[] {
  return [{ subject: label, effects: [`${label} ${fingerprint(content)}`], label }];
}

/** Records a commit if it can. The commit exists by now, so a failure here must not be told as its failure. */
export function tryToRecord(store: Store, sha: string, id: string): boolean {
  try {
    recordCommit(store, { sha, id });
    return true;
  } catch (error) {
    store.passOver(`recording the commit ${sha}`, error);
    return false;
  }
}

/** Tests for a new protected file, as `init` writes. The person commits those; they are no news to the agent. */
export const isOwnSetup = ({ protectedPlaces }: AuthContext, { path, code }: StatusEntry) =>
  /^[?A]/.test(code) && isProtected(protectedPlaces, 'write', path);
