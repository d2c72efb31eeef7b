import { Problem } from '../../base/problem.ts';
import { type Text, verbatim } from '../../base/text.ts';
import { contentOf } from '../../draft/persons-work.ts';
import { editAfter } from '../../draft/records.ts';
import { revertsAmong } from '../../draft/undoing.ts';
import { type Changeset, changedFiles, type FileChange } from '../../files/change.ts';
import type { PrepareContext, Result } from '../../gate/action.ts';
import { authorize, verdictOn } from '../../gate/authorize.ts';
import { deniedBy } from '../../gate/results.ts';
import type { PerformContext, Step } from '../../gate/tool.ts';
import { cancelled } from '../../messages/outcomes.ts';
import * as say from '../../messages/working-copy.ts';
import { commandWriting } from '../../policy/visibility.ts';
import { putsFilesBack } from '../../shell/git-advice.ts';
import { commandsIn } from '../../shell/parse.ts';
import { draftCommits, draftGit } from '../../store/draft-git.ts';
import { draftEdit, type Marks } from '../../store/drafts.ts';
import { divide } from '../../working-copy/divide.ts';
import type { Snapshot, SnapshotTerms } from '../../working-copy/snapshot.ts';
import type { WorkingCopy } from '../../working-copy/working-copy.ts';
import { type ChangesetPlan, performChangeset } from '../changeset.ts';
import { describeAftermath, type Run } from './describe.ts';
import { commandChangesAction, marksFor } from './offer.ts';

// This step takes a snapshot's changes into the draft. Each path is judged by itself.

export interface Terms extends Partial<SnapshotTerms> {
  /** Holds the words of the command that has just ended, if its rule's extras hold. */
  readonly byCommand?: readonly string[];
  /** Says that this command's rule lets it fill a dependency folder. */
  readonly isInstall?: boolean;
  readonly run?: Run;
  /** Says that there is a new stash. That shows even where no command line does, as with a whole agent. */
  readonly hasStashed?: boolean;
  readonly mayAsk: boolean;
}

export type SnapshotContext = Pick<PerformContext, 'store'> & {
  readonly workspace: Pick<PerformContext['workspace'], 'draft' | 'catchUp'>;
  follow<Plan>(step: Step<Plan>): Promise<Result & { readonly text: string }>;
};

/** Says why a change stays out, with how its call then ends. */
export class Refusal extends Problem {
  constructor(
    reason: Text,
    readonly result: Omit<Result, 'text'>,
  ) {
    super(result.code ?? 'not_allowed', reason);
  }
}

/** Stands in place of a refusal, for a change that needs a question. */
export const NEEDS_ANSWER = new Problem('needs_person', verbatim(''));

function refusalIn(context: PrepareContext, change: FileChange, among: Changeset, marks: Map<string, Marks>) {
  const action = { ...commandChangesAction(context, [change], { marks, among }), mayOverspend: true };
  const authorization = authorize({ fingerprint: '' }, action, context);
  if (authorization.kind !== 'refused') return authorization.kind === 'ask' ? NEEDS_ANSWER : undefined;
  const { result } = authorization;
  if (result.status === 'declined') return new Refusal(say.declinedEarlier(change.path), result);
  const verdict = verdictOn(action, context);
  return new Refusal(verdict.reason, deniedBy(verdict, context.auth));
}

/** Gives how each of a command's changes is marked, and the way to ask why one may not land. */
export function judgeEach(context: PrepareContext, due: Changeset, terms: Terms) {
  const { auth } = context;
  // A lock file may come from any command, unless it could steer one that gets its extras unasked.
  const isOpen = auth.policy.allAllow(
    ({ commands }) => !commands.some(({ hasExtras, ask }) => hasExtras && ask === 'never'),
  );
  const marks = marksFor(context, due, (path) =>
    terms.isClaimed?.(path) || !isOpen ? terms.byCommand : commandWriting(auth, path),
  );
  function refusalOf(change: FileChange, among: Changeset): Problem | undefined {
    try {
      return refusalIn(context, change, among, marks);
    } catch (error) {
      if (error instanceof Problem) return error;
      throw error;
    }
  }
  return { marks, refusalOf };
}

/** Finds the paths that go back to `HEAD`, each with its new base and the person's version. */
async function revertsIn({ store, workspace }: PrepareContext, changes: Changeset, { run, hasStashed }: Terms) {
  const draft = workspace.draft ?? '';
  const { head, bases } = draftGit(store, draft);
  const putsBack = hasStashed || commandsIn(run?.command ?? '').some(({ words }) => putsFilesBack(words));
  const edits = new Map(changes.map(({ path }) => [path, draftEdit(store, draft, path)]));
  const hasMerged = [...edits.values()].some((edit) => edit?.origin || edit?.conflict);
  const committed = hasMerged ? draftCommits(store, draft).flatMap((commit) => commit.changes) : [];
  const fromPersons = changes.map((change) => {
    const { path, before: found, after } = change;
    const earlier = edits.get(path);
    const { before, origin, reverted = before } = editAfter(earlier, change, true);
    // Once a conflict is resolved, the agent may well mean to change their lines.
    const isAsCommitted = (each: FileChange) =>
      each.path === path && (earlier?.conflict !== undefined || contentOf(each.after) === contentOf(after));
    return { path, before: reverted, after, found, origin, isFromGit: putsBack || committed.some(isAsCommitted) };
  });
  // A `HEAD` that builds on no real commit has nothing to go back to.
  const reverts = await revertsAmong(workspace.tree, fromPersons, bases[0] ?? (head ? undefined : 'HEAD'));
  return new Map(
    fromPersons.flatMap(({ path, before: reverted }) =>
      reverts.has(path) ? [[path, { before: reverts.get(path) ?? null, reverted }] as const] : [],
    ),
  );
}

/** Makes one step of the changes that are still to be taken. Unless it `asks`, it leaves out what needs a question. */
export function stepFor(copy: WorkingCopy, snapshot: Snapshot, terms: Terms, asks: boolean) {
  // This holds what its `prepare` has made of them.
  const found = {
    changes: snapshot.changes,
    refused: new Map<string, Problem>(),
    reverted: [] as string[],
    overBudget: undefined as Text | undefined,
  };
  const step: Step<ChangesetPlan> = {
    writes: true,
    async prepare(context) {
      // The agent has gone on to another task, whose draft this is.
      if (context.workspace.copy() !== copy) throw new Problem('cancelled', cancelled);
      // Another step may have taken it meanwhile.
      const isDue = (path: string, touch = copy.paths.get(path)) =>
        touch && !touch.refusal && touch.base === snapshot.touches.get(path)?.base;
      const due = snapshot.changes.filter(({ path }) => isDue(path));
      const { marks, refusalOf } = judgeEach(context, due, terms);
      const { changes, refused } = divide(copy, due, (change, among) => {
        const [refusal, problem] = [refusalOf(change, among), snapshot.problems.get(change.path)];
        return refusal === NEEDS_ANSWER ? (problem ?? (asks ? undefined : refusal)) : (refusal ?? problem);
      });
      const reverts = await revertsIn(context, changes, terms);
      const taken = new Set(changes.map(({ path }) => path));
      const touches = new Map([...snapshot.touches].filter(([path]) => taken.has(path)));
      const action = commandChangesAction(context, changes, { marks, reverts, touches });
      const budget = changes.length > 0 ? verdictOn(action, context) : undefined;
      const reverted = changedFiles(changes.filter(({ path }) => reverts.has(path))).map(({ path }) => path);
      Object.assign(found, {
        changes,
        refused,
        reverted,
        overBudget: budget?.code === 'budget_exceeded' ? budget.reason : undefined,
      });
      return {
        ...action,
        effects: changes.length > 0 ? action.effects : [{ kind: 'bookkeeping' }],
        mayOverspend: true,
        // Each starts from what its command found, and is merged with whatever has come since.
        verify: undefined,
        describe: async () => (terms.run ? describeAftermath(await action.describe(), terms.run) : action.describe()),
      };
    },
    perform: performChangeset,
  };
  return { step, found };
}
