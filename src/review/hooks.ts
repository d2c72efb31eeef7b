import { Problem } from '../base/problem.ts';
import { verbatim } from '../base/text.ts';
import type { PerformContext, Step } from '../gate/tool.ts';
import { installedHooks } from '../git/hooks.ts';
import { joinWithNul } from '../git/run.ts';
import { gitProblems } from '../messages/git-problems.ts';
import { Transcript } from '../sandbox/transcript.ts';
import { bookkeeping } from '../steps/bookkeeping.ts';
import { Connections } from '../steps/shell/connections.ts';
import type { CommandPlan } from '../steps/shell/plan.ts';
import { prepareCommand } from '../steps/shell/prepare.ts';
import { snapshotForReview } from '../steps/shell/snapshot.ts';
import { draftCommits, draftGit, heldMessage } from '../store/draft-git.ts';
import { draftedFiles } from '../store/drafts.ts';
import type { CommitWish } from '../store/reviews.ts';
import { destinationOf } from './destination.ts';

// The agent can skip a hook. So before a review, the gate runs the person's commit hooks in the copy, in a repository of their own that
// stands on the branch which the commits go to.

const MESSAGE_FOLLOWS = '\0duckgate: the message\0';
const [PRE_COMMIT_FAILED, COMMIT_MSG_FAILED] = [91, 92];

const SCRIPT = `cd "$(git rev-parse --show-toplevel)" && prefix=$(cd "$OLDPWD" && git rev-parse --show-prefix) || exit
read -r branch base < .git/duckgate-head; start=$(git rev-parse -q --verify HEAD)
git cat-file -e "$base" 2>/dev/null && git read-tree -m -i $start $base && start=$base
git symbolic-ref HEAD "refs/heads/$branch" && { [ -z "$start" ] || git update-ref HEAD $start; } || exit
hook() { local file; file=$(git rev-parse --git-path hooks)/$1; shift; [ ! -x "$file" ] || "$file" "$@"; }
(cd "./$prefix" && git update-index --add --remove --replace -z --stdin) < .git/duckgate-paths || exit
hook pre-commit || exit ${PRE_COMMIT_FAILED}
for message in .git/duckgate-message-*; do
  [ -f "$message" ] || continue
  cp "$message" .git/COMMIT_EDITMSG
  hook commit-msg .git/COMMIT_EDITMSG || { echo; head -1 "$message"; exit ${COMMIT_MSG_FAILED}; }
done
printf '\\0duckgate: the message\\0'; cat .git/COMMIT_EDITMSG 2>/dev/null; true`;

function hooksStep(
  gitFiles: Record<string, string>,
  onEnd: (exitCode: number, printed: string) => void,
): Step<CommandPlan | undefined> {
  return {
    async prepare(context) {
      const { plan } = await prepareCommand({ command: 'true' }, context);
      const canRun = plan.sandbox.backend !== undefined && plan.sandbox.hooks;
      return { ...bookkeeping('git hooks', canRun ? plan : undefined), takesLong: true };
    },

    async perform(permit, context) {
      if (!permit.plan) return { text: '' };
      const { sandbox } = permit.plan;
      const transcript = new Transcript();
      const finished = await context.workspace.run({
        ...{ ...sandbox, script: SCRIPT, gitFiles },
        signal: AbortSignal.any([context.signal, AbortSignal.timeout(Math.min(sandbox.timeout, 2 ** 31 - 1))]),
        connections: new Connections(permit as Parameters<Step<CommandPlan>['perform']>[0], context),
        onOutput: (chunk) => transcript.add(chunk),
      });
      if (typeof finished === 'number') throw new Error('hooks ran without a sandbox');
      await finished.release();
      const { ending } = finished;
      if (typeof ending !== 'number' && ending.error instanceof Problem) throw ending.error;
      if (typeof ending !== 'number') throw gitProblems.stopped('hook', 'timeout');
      onEnd(ending, finished.respell(transcript.text(() => '…')));
      return { text: '' };
    },
  };
}

/**
 * Runs `pre-commit` once on all of a draft, and `commit-msg` on each of its messages. A formatter's changes join the
 * draft. Gives the wish with what a hook has added to its message, or throws `hook_failed`.
 */
export async function passHooks(draft: string, wish: CommitWish, context: PerformContext): Promise<CommitWish> {
  const { store, workspace, follow } = context;
  const repository = await workspace.repository();
  if (installedHooks(repository, 'commit').length === 0) return wish;
  const { branch } = await destinationOf(repository, store, draft, wish.branch);
  const messages = [
    ...draftCommits(store, draft).map(({ message }) => message),
    wish.message ? `${wish.message}\n` : (heldMessage(store, draft) ?? []),
  ].flat();
  const gitFiles = {
    'duckgate-head': `${branch} ${draftGit(store, draft).bases[0] ?? ''}\n`,
    'duckgate-paths': joinWithNul(draftedFiles(store, draft)),
    ...Object.fromEntries(
      messages.map((message, index) => [`duckgate-message-${String(index).padStart(4, '0')}`, message]),
    ),
  };
  let ended: { exitCode: number; printed: string } | undefined;
  const {
    status,
    code = 'hook_failed',
    text,
  } = await follow(hooksStep(gitFiles, (exitCode, printed) => (ended = { exitCode, printed })));
  await snapshotForReview(context);
  if (status !== 'done') throw new Problem(code, verbatim(text));
  if (!ended) return wish;
  const { exitCode, printed } = ended;
  if (exitCode !== 0)
    throw gitProblems.hookRefused(exitCode === COMMIT_MSG_FAILED ? 'commit-msg' : 'pre-commit', printed);
  return {
    ...wish,
    hooksPassed: true,
    message: wish.message && (printed.split(MESSAGE_FOLLOWS).at(-1)?.trim() || wish.message),
  };
}
