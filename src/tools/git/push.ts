import type { Description, Preview } from '../../base/question.ts';
import { verbatim } from '../../base/text.ts';
import { visibleLine } from '../../base/visible.ts';
import type { Context, Step } from '../../gate/action.ts';
import type { Commit } from '../../git/log.ts';
import { liveDefaultBranches, type PushPlan, planPush, push } from '../../git/push.ts';
import { requireRemote } from '../../git/remote.ts';
import { openRepository, projectPath, type Repository } from '../../git/repository.ts';
import * as say from '../../messages/git.ts';
import { gitProblems } from '../../messages/git-problems.ts';
import { mayRead } from '../../policy/visibility.ts';
import { commitsSince } from '../../store/commits.ts';
import {
  denialKeyOf,
  type GitArguments,
  hookRisks,
  inRepository,
  shortId,
  stopIfDenied,
  writableBranch,
} from './common.ts';

type Plan = PushPlan & { readonly hooks: boolean };

function describe({ project, auth }: Context, repository: Repository, plan: Plan): Description {
  const { branch, remote, commits, count } = plan;
  const throughGate = new Set(commitsSince(project.store, 0).map(({ sha }) => sha));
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
      ...hookRisks(repository, 'push', plan.hooks),
      say.riskPublished,
    ],
    scope: say.pushScope(branch, plan.isNewBranch, plan.urls),
    previews,
  };
}

export function pushStep(args: GitArguments): Step<Plan> {
  return {
    prepare(context) {
      const { auth } = context;
      return inRepository(context, [{ kind: 'git', operation: 'push' }], async (repository) => {
        const { branch, effect } = await writableBranch(repository, auth, 'push', args);
        const remote = requireRemote(repository, branch, args.remote);
        const plan = { ...(await planPush(repository, remote, branch)), hooks: auth.policy.runsHooks };
        if (plan.lfsFiles.length > 0 && !plan.hooks) throw gitProblems.needsLfsHook();
        return {
          effects: [effect],
          plan,
          subject: `git push ${remote} ${branch}`,
          // Not by branch: the same commit under another name is the same disclosure.
          denialKeys: denialKeyOf(`git push ${remote}`, plan.commit),
          describe: () => describe(context, repository, plan),
        };
      });
    },

    async perform({ plan }, { project, auth, signal }) {
      const { branch, remote, commit } = plan;
      const repository = await openRepository(project.root);
      for (const defaultBranch of await liveDefaultBranches(repository, plan, signal)) {
        stopIfDenied(auth, [{ kind: 'git', operation: 'push', branch, defaultBranch }]);
      }
      const sent = await push(repository, plan, { hooks: plan.hooks && auth.policy.runsHooks, signal });
      return { text: say.pushed(shortId(commit), branch, remote, sent), logged: { commit } };
    },
  };
}
