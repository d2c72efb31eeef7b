import type { Description } from '../../base/question.ts';
import { holdsSecret } from '../../base/secrets.ts';
import { listOf, sentences, type Text } from '../../base/text.ts';
import { visibleLine } from '../../base/visible.ts';
import { previewsOf } from '../../files/diff.ts';
import type { PrepareContext } from '../../gate/action.ts';
import type { Step } from '../../gate/tool.ts';
import { type CommitPlan, makeCommit, planCommit } from '../../git/commit.ts';
import { riskActsLater, riskSecret } from '../../messages/changes.ts';
import * as say from '../../messages/git.ts';
import type { Effect, Place } from '../../policy/effects.ts';
import { actsLater } from '../../policy/protected.ts';
import { mayRead, mayWrite, someCommandMayWrite } from '../../policy/visibility.ts';
import { recordCommit } from '../../store/commits.ts';
import type { Store } from '../../store/store.ts';
import { filesAddingSecrets } from '../describe-changes.ts';
import { authorsOf } from './authorship.ts';
import {
  denialKeyOf,
  type GitArguments,
  hookRisks,
  inRepository,
  placesOf,
  shortId,
  stopIfDenied,
  writableBranch,
} from './common.ts';
import { draftOverlay, useSubmit } from './draft.ts';

interface Plan extends CommitPlan {
  readonly branch: string;
  readonly message: string;
  readonly hooks: boolean;
}

const AUTHOR_NOTES = { agent: undefined, both: say.notePartlyAgents, other: say.noteNotAgents };

async function describe({ store }: PrepareContext, plan: Plan, hooks: Text[]): Promise<Description> {
  const { changes, branch, message, forPerson } = plan;
  const authors = authorsOf(store, changes);
  const paths = changes.map(({ path }) => path);
  const riskOf = (risk: (some: string[]) => Text, some: string[]) => (some.length > 0 ? [risk(some)] : []);
  const files = previewsOf(changes).map((preview) => {
    const mark = AUTHOR_NOTES[authors.get(preview.title) ?? 'other'];
    return mark ? { ...preview, note: listOf([mark, preview.note]) } : preview;
  });
  return {
    summary: say.askCommit(changes.length, branch),
    risks: [
      ...riskOf(riskSecret, await filesAddingSecrets(files)),
      ...((await holdsSecret(message)) ? [say.riskSecretInText] : []),
      ...riskOf(
        say.riskNotAgents,
        paths.filter((path) => authors.get(path) !== 'agent'),
      ),
      ...riskOf(say.riskLeftForYou, [...forPerson]),
      ...riskOf(riskActsLater, paths.filter(actsLater)),
      ...hooks,
      say.riskHistory,
    ],
    scope: say.commitScope(branch),
    previews: [{ kind: 'text', title: branch, note: say.noteMessage, body: message }, ...files],
  };
}

/** The commit exists by now, so a failure here must not be told as a failure to commit. */
function tryToRecord(store: Store, sha: string, id: string): boolean {
  try {
    recordCommit(store, { sha, id });
    return true;
  } catch (error) {
    store.passOver(`recording the commit ${sha}`, error);
    return false;
  }
}

const committing = (place: Place): Effect => ({ kind: 'commit', place });

export function commitStep(args: GitArguments & { message: string }): Step<Plan> {
  return {
    // It reads the files, so it must not see another agent's update half applied, nor have the branch switched under it.
    writes: true,
    prepare(context) {
      const { auth } = context;
      const places = placesOf(context, args.paths);
      const named = places.map((place): Effect => (place.isFolder ? { kind: 'list', place } : committing(place)));
      const operation = { kind: 'git', operation: 'commit' } as const;
      stopIfDenied(auth, [operation, ...named]);
      return inRepository(context, [operation], async (repository) => {
        // With an empty draft, what is left to commit has landed already.
        if (draftOverlay(context).size > 0) throw await useSubmit(repository, context, args);
        const { head, branch, effect } = await writableBranch(repository, context, 'commit', args);
        const chosen = places.flatMap(({ real }) => real ?? []);
        const commit = await planCommit(repository, head, chosen, {
          mayCommit: (path) => mayWrite(auth, path),
          isForPerson: (path) => someCommandMayWrite(auth, path) && !mayWrite(auth, path),
        });
        const leftOut = commit.leftOut.filter((path) => mayRead(auth, path) && !commit.forPerson.includes(path));
        const plan = { ...commit, leftOut, branch, message: args.message, hooks: auth.policy.runsHooks };
        const files = plan.changes.map(({ path }) => committing({ real: path, label: path }));
        return {
          effects: [effect, ...files],
          plan,
          subject: `git commit ${branch}`,
          denialKeys: denialKeyOf(`git commit ${branch}`, [plan.tree, args.message.trim()]),
          describe: () => describe(context, plan, hookRisks(repository, 'commit', plan.hooks)),
        };
      });
    },

    async perform({ plan, id }, { workspace, store, signal }) {
      const repository = await workspace.repository();
      const { hooks, leftOut } = plan;
      const { commit, indexUpdated } = await makeCommit(repository, plan, plan.message, { hooks, signal });
      const recorded = tryToRecord(store, commit, id);
      const paths = plan.changes.map(({ path }) => visibleLine(path));
      return {
        text: sentences(
          say.committed(shortId(commit), plan.branch, paths),
          leftOut.length > 0 && say.leftUncommitted(leftOut.map(visibleLine)),
          plan.forPerson.length > 0 && say.leftForPerson(plan.forPerson.map(visibleLine)),
          !indexUpdated && say.indexBehind,
          !recorded && say.commitNotRecorded,
        ),
        logged: { commit },
      };
    },
  };
}
