import type { Description, Preview } from '../../base/question.ts';
import { sentences, type Text, verbatim } from '../../base/text.ts';
import { visibleLine } from '../../base/visible.ts';
import type { PrepareContext, Result } from '../../gate/action.ts';
import { deniedBy } from '../../gate/results.ts';
import type { Step } from '../../gate/tool.ts';
import type { Commit } from '../../git/log.ts';
import { liveDefaultBranches, type PushPlan, planPush, push } from '../../git/push.ts';
import { requireRemote } from '../../git/remote.ts';
import { projectPath, type Repository } from '../../git/repository.ts';
import { statusEntries } from '../../git/status.ts';
import * as say from '../../messages/git.ts';
import { gitProblems } from '../../messages/git-problems.ts';
import { decide } from '../../policy/decide.ts';
import { mayRead, maySee } from '../../policy/visibility.ts';
import { commitsSince } from '../../store/commits.ts';
import { lastWriters } from './authorship.ts';
import { denialKeyOf, type GitArguments, hookRisks, inRepository, shortId, writableBranch } from './common.ts';
import { draftOverlay } from './draft.ts';

interface Plan extends PushPlan {
  readonly hooks: boolean;
  readonly warnings: readonly Text[];
  /** Says how it ends if the branch turns out to be the remote's default. The remote is asked only after the yes. */
  readonly ifDefault?: Result;
}

export function describePush(
  { store, auth }: Pick<PrepareContext, 'store' | 'auth'>,
  repository: Repository,
  plan: Plan,
): Description {
  const { branch, remote, commits, count } = plan;
  const throughGate = new Set(commitsSince(store, 0).map(({ sha }) => sha));
  const touched = new Set(commits.flatMap(({ changes }) => changes.map(({ fromTop }) => fromTop)));
  const unreadable = [...touched].filter((fromTop) => {
    const path = projectPath(repository, fromTop);
    return path === undefined || !mayRead(auth, path);
  });
  // Only the person sees a question, so it names every file that would leave the machine.
  const previewOf = ({ id, message, changes }: Commit): Preview => ({
    kind: 'text',
    title: `${shortId(id)} ${message.split('\n', 1)[0]}`,
    note: throughGate.has(id) ? undefined : say.noteNotThroughGate,
    body: changes.map(({ letter, fromTop }) => `${letter} ${visibleLine(fromTop)}`).join('\n'),
  });
  const unlisted = count - commits.length;
  const rest = say.noteOlderCommits(unlisted, `git log ${shortId(plan.commit)} --not --remotes=${remote}`);
  const previews = commits.map(previewOf);
  if (unlisted > 0) previews.push({ kind: 'text', title: '…', note: rest, body: '' });
  if (count === 0) previews.push({ kind: 'text', title: branch, note: verbatim(shortId(plan.commit)), body: '' });
  return {
    summary: say.askPush(count, branch, remote),
    risks: [
      ...(unreadable.length > 0 ? [say.riskUnreadableFiles(unreadable.length)] : []),
      ...plan.warnings,
      ...hookRisks(repository, 'push', plan.hooks),
      say.riskPublished,
    ],
    scope: say.pushScope(branch, plan.isNewBranch, plan.urls),
    previews,
  };
}

/** Names what the task changed and the push lacks. The person may take a push for the end of the work. */
async function workLeftBehind(repository: Repository, context: PrepareContext): Promise<Text[]> {
  const { auth } = context;
  const overlay = draftOverlay(context);
  const changed = (await statusEntries(repository)).map(({ path }) => path).filter((path) => !overlay.has(path));
  const uncommitted = [...lastWriters(context, changed)].flatMap(([path, by]) => (by === 'this task' ? path : []));
  return [uncommitted, [...overlay.keys()]].flatMap((paths, index) => {
    const names = paths.filter((path) => maySee(auth, path)).map(visibleLine);
    return names.length > 0 ? say.notInPush(names, index === 1) : [];
  });
}

/** Makes the step that pushes a branch to one of the person's remotes. */
export function pushStep(args: GitArguments): Step<Plan> {
  return {
    prepare(context) {
      const { auth } = context;
      return inRepository(context, [{ kind: 'git', operation: 'push' }], async (repository) => {
        const { branch, effect } = await writableBranch(repository, context, 'push', args);
        const remote = requireRemote(repository, branch, args.remote);
        const asDefault = decide(auth, [{ ...effect, defaultBranch: branch }]);
        const ifDefault = asDefault.verdict === 'deny' ? deniedBy(asDefault, auth) : undefined;
        const warnings = await workLeftBehind(repository, context);
        const plan = {
          ...(await planPush(repository, remote, branch)),
          hooks: auth.policy.runsHooks,
          warnings,
          ifDefault,
        };
        if (plan.lfsFiles.length > 0 && !plan.hooks) throw gitProblems.needsLfsHook();
        return {
          effects: [effect],
          plan,
          subject: `git push ${remote} ${branch}`,
          // A no is not keyed by branch: the same commit under another name is the same disclosure.
          denialKeys: denialKeyOf(`git push ${remote}`, plan.commit),
          describe: () => describePush(context, repository, plan),
        };
      });
    },

    async perform({ plan }, { workspace, signal }) {
      const { branch, remote, commit } = plan;
      const repository = await workspace.repository();
      const defaults = await liveDefaultBranches(repository, plan, signal);
      if (plan.ifDefault && defaults.some((name) => name.toLowerCase() === branch.toLowerCase())) return plan.ifDefault;
      const sent = await push(repository, plan, { hooks: plan.hooks, signal });
      return {
        text: sentences(say.pushed(shortId(commit), branch, remote, sent), ...plan.warnings),
        logged: { commit, branch },
      };
    },
  };
}
