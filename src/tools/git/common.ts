import { type DenialKey, fingerprint } from '../../approvals/refusals.ts';
import { Problem } from '../../base/problem.ts';
import type { Text } from '../../base/text.ts';
import { type PrepareContext, PrepareError } from '../../gate/action.ts';
import { installedHooks } from '../../git/hooks.ts';
import { requireBranchName } from '../../git/names.ts';
import { knownDefaultBranch, usualRemote } from '../../git/remote.ts';
import { type Repository, readHead } from '../../git/repository.ts';
import * as say from '../../messages/git.ts';
import { gitProblems } from '../../messages/git-problems.ts';
import { decide } from '../../policy/decide.ts';
import type { AuthContext, Effect, Place } from '../../policy/effects.ts';
import { mayWrite } from '../../policy/visibility.ts';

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

/** Git stores a symlink itself, so the last name is not followed. */
export function placesOf({ workspace }: PrepareContext, paths: readonly string[] = []): Place[] {
  return paths.map((path) => workspace.resolve(path, { followLast: false }));
}

export function requireSafeConfig(repository: Repository, auth: AuthContext): void {
  const writable = repository.includedConfig.find((path) => mayWrite(auth, path));
  if (writable) throw gitProblems.writableConfig(writable);
}

/** The branch that a commit or a push would go to, once it is known not to be protected. */
export async function writableBranch(
  repository: Repository,
  auth: AuthContext,
  operation: 'commit' | 'push',
  args: GitArguments,
) {
  requireSafeConfig(repository, auth);
  if (args.branch !== undefined) await requireBranchName(repository, args.branch);
  const head = await readHead(repository);
  const defaultBranch = await knownDefaultBranch(repository, args.remote ?? usualRemote(repository, head.branch));
  const effect = { kind: 'git', operation, branch: args.branch ?? head.branch, defaultBranch } as const;
  stopIfDenied(auth, [effect]);
  if (head.branch === undefined) throw gitProblems.detached();
  if (effect.branch !== head.branch) throw gitProblems.notCurrentBranch(args.branch ?? '', head.branch);
  return { head, branch: head.branch, effect };
}

export function hookRisks(repository: Repository, operation: 'branch' | 'commit' | 'push', run: boolean): Text[] {
  const hooks = installedHooks(repository, operation);
  return hooks.length > 0 ? [say.riskHooks(hooks, run)] : [];
}

/**
 * The same arguments mean something else once the content has changed, so a no is remembered by `content`.
 * Anything else under the same `label` is asked about, and the question mentions the no.
 */
export function denialKeyOf(label: string, content: unknown): DenialKey[] {
  return [{ subject: label, effects: [`${label} ${fingerprint(content)}`], label }];
}
