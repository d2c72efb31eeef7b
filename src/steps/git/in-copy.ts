import { Problem } from '../../base/problem.ts';
import { sentences } from '../../base/text.ts';
import { draftsBeneath } from '../../draft/records.ts';
import { quoted } from '../../files/programs.ts';
import type { PrepareContext } from '../../gate/action.ts';
import type { Step } from '../../gate/tool.ts';
import { plainName, requireBranchName, requireRevision } from '../../git/names.ts';
import { draftNeedsSandbox } from '../../messages/drafts.ts';
import { draftProblems } from '../../messages/git-drafts.ts';
import type { GitOperation } from '../../policy/names.ts';
import { draftGit } from '../../store/draft-git.ts';
import { draftedFiles } from '../../store/drafts.ts';
import { bookkeeping } from '../bookkeeping.ts';
import type { CommandPlan } from '../shell/plan.ts';
import { prepareCommand } from '../shell/prepare.ts';
import { type GitArguments, inRepository, placesOf } from './common.ts';

// In a draft, the `git` tool works on the agent's own repository, as its commands do. Nobody is asked before the review.

// The names of more files than this would not fit in a command.
const MOST_NAMED = 500;

/** Tests whether an operation belongs in the private repository. Reading does once the agent has its own `HEAD`. */
export function runsInCopy({ workspace: { draft }, store, auth }: PrepareContext, operation: GitOperation): boolean {
  if (draft === undefined || draftsBeneath(store, draft).length > 0 || ['fetch', 'push'].includes(operation))
    return false;
  const hasHistory =
    auth.policy.settings.sandbox !== 'off' && auth.policy.allAllow(({ sandbox }) => sandbox.gitHistory);
  return hasHistory && (['branch', 'commit', 'merge'].includes(operation) || draftGit(store, draft).head !== undefined);
}

function scriptFor(
  operation: GitOperation,
  { branch = '', message = '', ref }: GitArguments,
  chosen: readonly string[],
  drafted: readonly string[],
): string {
  const words = (all: readonly string[]) => all.map(quoted).join(' ');
  const [at, within] = [quoted(ref ?? 'HEAD'), `-- ${words(chosen.map((path) => `:(literal)${path}`))}`];
  // The person's uncommitted edits are in the copy too, and are not the agent's to commit.
  const own = chosen.length > 0 ? chosen : drafted.length > MOST_NAMED ? ['.'] : drafted;
  const changed = own.length > 0 ? `git --literal-pathspecs ls-files -z -dmo --exclude-standard -- ${words(own)};` : '';
  const commit = `git commit -m ${quoted(message)}`;
  const scripts: Partial<Record<GitOperation, string>> = {
    status: `git status --short --branch ${within}`,
    diff: `git diff ${at} ${within} && git ls-files --others --exclude-standard ${within} | sed 's/^/?? /'`,
    log: `git log -20 --date=short --format='%h %ad %an: %s' --name-status ${at} ${within}`,
    show: `git show ${at} ${within}`,
    branch: `if git show-ref -q --verify ${quoted(`refs/heads/${branch}`)}; then git switch ${quoted(branch)}; else git switch -c ${quoted(branch)}; fi`,
    merge: `git merge --no-edit ${at}`,
    // A merge is committed whole.
    commit: `{ ${changed} git diff -z --relative --name-only --diff-filter=U; } | git update-index -z --add --remove --stdin &&
      if git rev-parse -q --verify MERGE_HEAD > /dev/null; then ${commit}; else ${commit} ${within}; fi`,
  };
  return scripts[operation] ?? 'false';
}

/** Makes the step that runs a git operation as a confined command in the draft's working copy. */
export function inCopyStep(operation: GitOperation, args: GitArguments): Step<CommandPlan> {
  return {
    prepare(context) {
      const { store, workspace } = context;
      return inRepository(context, [{ kind: 'git', operation }], async (repository) => {
        if (args.branch !== undefined) await requireBranchName(repository, args.branch);
        // Only the real repository knows a branch's upstream.
        const ref =
          args.ref && (requireRevision(args.ref).includes('@{u') ? await plainName(repository, args.ref) : args.ref);
        const { plan } = await prepareCommand({ command: 'git' }, context);
        const { confinement } = plan.effect;
        if (confinement.state !== 'confined' && operation !== 'merge') throw draftProblems.useSubmit(args);
        if (confinement.state === 'missing')
          throw new Problem('no_sandbox', sentences(draftNeedsSandbox, confinement.howToGet));
        const chosen = placesOf(context, args.paths).map(({ real, label }) => (real ?? label) || '.');
        const script = scriptFor(operation, { ...args, ref }, chosen, draftedFiles(store, workspace.draft ?? ''));
        const subject = ['git', operation, args.branch ?? args.ref ?? []].flat().join(' ');
        return { ...bookkeeping(subject, { ...plan, sandbox: { ...plan.sandbox, script } }), takesLong: true };
      });
    },

    async perform(permit, context) {
      const result = await (await import('../shell/run.ts')).runCommand(permit, context);
      const hasFailed = (result.status ?? 'done') === 'done' && result.exit_code !== 0;
      return hasFailed ? { ...result, status: 'failed', code: 'git_failed' } : result;
    },
  };
}
