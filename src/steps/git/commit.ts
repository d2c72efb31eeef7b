import type { Description, Preview } from '../../base/question.ts';
import { holdsSecret } from '../../base/secrets.ts';
import { listOf, sentences, type Text } from '../../base/text.ts';
import { visibleLine } from '../../base/visible.ts';
import { previewsOf } from '../../files/diff.ts';
import type { PrepareContext } from '../../gate/action.ts';
import type { Step } from '../../gate/tool.ts';
import { type CommitPlan, makeCommit, planCommit } from '../../git/commit.ts';
import { changesBetween } from '../../git/raw-diff.ts';
import { isAmong, type Repository } from '../../git/repository.ts';
import { statusEntries } from '../../git/status.ts';
import { riskActsLater, riskSecret } from '../../messages/changes.ts';
import * as say from '../../messages/git.ts';
import { noteMergeBrings, riskFinishesMerge } from '../../messages/git-merge.ts';
import { decide } from '../../policy/decide.ts';
import type { Effect, Place } from '../../policy/effects.ts';
import { actsLater } from '../../policy/protected.ts';
import { commandWriting, mayRead, maySee, mayWrite, someCommandMayWrite } from '../../policy/visibility.ts';
import { filesAddingSecrets } from '../describe-changes.ts';
import { authorsOf, lastWriters } from './authorship.ts';
import {
  denialKeyOf,
  type GitArguments,
  hookRisks,
  inRepository,
  isOwnSetup,
  placesOf,
  shortId,
  stopIfDenied,
  tryToRecord,
  writableBranch,
} from './common.ts';
import { draftOverlay, useSubmit } from './draft.ts';
import { noteSeenBranch } from './seen-branch.ts';

/** Lists the changed files that a commit does not take, by why. The role may know each of these names. */
type LeftOut = Record<'unwritable' | 'forPerson' | 'otherTask' | 'installed' | 'nested', string[]>;

interface Plan extends CommitPlan {
  readonly branch: string;
  readonly message: string;
  readonly hooks: boolean;
  readonly leftOut: LeftOut;
}

const AUTHOR_NOTES = { agent: undefined, both: say.notePartlyAgents, other: say.noteNotAgents };

const ifAny = (paths: readonly string[], sentence: (some: string[]) => Text) =>
  paths.length > 0 ? [sentence(paths.map(visibleLine))] : [];

const notesOn = (leftOut: LeftOut) => [
  ...ifAny(leftOut.unwritable, say.leftUncommitted),
  ...ifAny(leftOut.forPerson, say.leftForPerson),
  ...ifAny(leftOut.otherTask, say.leftForOtherTask),
  ...ifAny(leftOut.installed, say.installNotChosen),
  ...ifAny(leftOut.nested, say.changedInNested),
];

async function mergePreview(repository: Repository, { head, base }: Plan): Promise<Preview> {
  const brought = await changesBetween(repository, head.commit ?? '', base);
  const body = brought.map(({ letter, fromTop }) => `${letter} ${visibleLine(fromTop)}`).join('\n');
  return { kind: 'text', title: 'git merge', note: noteMergeBrings, body };
}

async function describe({ store }: PrepareContext, repository: Repository, plan: Plan): Promise<Description> {
  const { changes, branch, message, leftOut, merge } = plan;
  const authors = authorsOf(store, changes);
  const paths = changes.map(({ path }) => path);
  const notAgents = paths.filter((path) => authors.get(path) !== 'agent');
  const files = previewsOf(changes).map((preview) => {
    const mark = AUTHOR_NOTES[authors.get(preview.title) ?? 'other'];
    return mark ? { ...preview, note: listOf([mark, preview.note]) } : preview;
  });
  return {
    summary: say.askCommit(changes.length, branch),
    risks: [
      ...ifAny(await filesAddingSecrets(files), riskSecret),
      ...((await holdsSecret(message)) ? [say.riskSecretInText] : []),
      ...(merge ? [riskFinishesMerge(shortId(merge.theirs), merge.conflicts)] : []),
      ...ifAny(notAgents, say.riskNotAgents),
      ...ifAny(leftOut.forPerson, say.riskLeftForYou),
      ...ifAny(leftOut.installed, say.installNotChosen),
      ...ifAny(paths.filter(actsLater), riskActsLater),
      ...hookRisks(repository, 'commit', plan.hooks),
      say.riskHistory,
    ],
    scope: say.commitScope(branch),
    previews: [
      { kind: 'text', title: branch, note: say.noteMessage, body: message },
      ...(merge ? [await mergePreview(repository, plan)] : []),
      ...files,
    ],
  };
}

/** Works out which changed files a commit of `chosen` may take, by whose changes they hold. */
async function rulesFor(repository: Repository, context: PrepareContext, chosen: readonly string[]) {
  const { auth } = context;
  const changed = (await statusEntries(repository)).map(({ path }) => path);
  const writers = lastWriters(context, changed);
  // A manifest or a lock file is the role's to commit only as its install left it.
  const isInstalled = (path: string) =>
    writers.has(path) && writers.get(path) !== 'running task' && someCommandMayWrite(auth, path);
  const isOtherTasks = (path: string) => chosen.length === 0 && writers.get(path) === 'running task';

  function reasonFor(path: string): keyof LeftOut | undefined {
    if (!maySee(auth, path)) return undefined;
    if (isOtherTasks(path)) return 'otherTask';
    if (mayWrite(auth, path)) return undefined;
    if (someCommandMayWrite(auth, path)) return isInstalled(path) ? 'installed' : 'forPerson';
    return isAmong(path, chosen) ? 'unwritable' : undefined;
  }

  return {
    mayCommit: (path: string) => (mayWrite(auth, path) || isInstalled(path)) && !isOtherTasks(path),
    leftOutOf({ rest, nested }: CommitPlan): LeftOut {
      const readable = nested.filter((path) => mayRead(auth, path));
      const leftOut: LeftOut = { unwritable: [], forPerson: [], otherTask: [], installed: [], nested: readable };
      for (const path of new Set(rest.filter((entry) => !isOwnSetup(auth, entry)).map(({ path }) => path))) {
        const reason = reasonFor(path);
        if (reason) leftOut[reason].push(path);
      }
      return leftOut;
    },
  };
}

/** Makes the step that commits changed files in the person's repository. */
export function commitStep(args: GitArguments & { message: string }): Step<Plan> {
  return {
    // It reads the files, so it must not see another agent's update half applied, nor have the branch switched under it.
    writes: true,
    prepare(context) {
      const { auth } = context;
      const committing = (place: Place): Effect => {
        const path = place.real ?? '';
        return { kind: 'commit', place, byCommand: mayWrite(auth, path) ? undefined : commandWriting(auth, path) };
      };
      const places = placesOf(context, args.paths);
      const named = places.map((place): Effect => (place.isFolder ? { kind: 'list', place } : committing(place)));
      const operation = { kind: 'git', operation: 'commit' } as const;
      stopIfDenied(auth, [operation, ...named]);
      return inRepository(context, [operation], async (repository) => {
        // With an empty draft, what is left to commit has landed already.
        if (draftOverlay(context).size > 0) throw useSubmit(context, args);
        const { head, branch, effect } = await writableBranch(repository, context, 'commit', args);
        const chosen = places.flatMap(({ real }) => real ?? []);
        const { mayCommit, leftOutOf } = await rulesFor(repository, context, chosen);
        const merging = { ...effect, operation: 'merge' } as const;
        const mayFinishMerge = decide(auth, [merging]).verdict !== 'deny';
        const explain = (empty: CommitPlan) => notesOn(leftOutOf(empty));
        const commit = await planCommit(repository, head, chosen, { mayCommit, mayFinishMerge, explain });
        const { changes, merge } = commit;
        const leftOut = leftOutOf(commit);
        const plan = { ...commit, leftOut, branch, message: args.message, hooks: auth.policy.runsHooks };
        return {
          effects: [
            effect,
            ...(merge ? [merging] : []),
            ...changes.map(({ path }) => committing({ real: path, label: path })),
          ],
          plan,
          subject: `git commit ${branch}`,
          denialKeys: denialKeyOf(`git commit ${branch}`, [plan.tree, args.message.trim()]),
          describe: () => describe(context, repository, plan),
        };
      });
    },

    async perform({ plan, id }, context) {
      const { workspace, store, signal } = context;
      const { hooks, branch, message } = plan;
      const { commit, indexUpdated } = await makeCommit(await workspace.repository(), plan, message, { hooks, signal });
      const recorded = tryToRecord(store, commit, id);
      await noteSeenBranch(context, branch);
      const paths = plan.changes.map(({ path }) => visibleLine(path));
      return {
        text: sentences(
          say.committed(shortId(commit), branch, paths),
          ...notesOn(plan.leftOut),
          !indexUpdated && say.indexBehind,
          !recorded && say.commitNotRecorded,
        ),
        logged: { commit, branch },
      };
    },
  };
}
