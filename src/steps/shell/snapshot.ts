import { isDeepStrictEqual } from 'node:util';
import { Problem } from '../../base/problem.ts';
import { lines, type Text, verbatim } from '../../base/text.ts';
import { editAfter } from '../../draft/records.ts';
import { revertsAmong } from '../../draft/undoing.ts';
import { type Changeset, changedFiles, type FileChange } from '../../files/change.ts';
import type { PrepareContext, Result } from '../../gate/action.ts';
import { authorize, verdictOn } from '../../gate/authorize.ts';
import { deniedBy, resultOfError } from '../../gate/results.ts';
import type { PerformContext, Step } from '../../gate/tool.ts';
import { cancelled } from '../../messages/outcomes.ts';
import * as say from '../../messages/working-copy.ts';
import { commandWriting } from '../../policy/visibility.ts';
import { draftEdit, draftNotes, type Marks, saveDraftNotes } from '../../store/drafts.ts';
import { divide } from '../../working-copy/divide.ts';
import { type Snapshot, type SnapshotTerms, takeSnapshot } from '../../working-copy/snapshot.ts';
import type { WorkingCopy } from '../../working-copy/working-copy.ts';
import { type ChangesetPlan, performChangeset } from '../changeset.ts';
import { describeAftermath, type Run } from './describe.ts';
import { commandChangesAction, marksFor } from './offer.ts';

// From the working copy into the draft. Each path is judged by itself, and what is refused stays in the copy.

const MOST_REASONS = 5;

export interface Terms extends Partial<SnapshotTerms> {
  /** The words of the command that has just ended, if its rule's extras hold. */
  readonly byCommand?: readonly string[];
  readonly run?: Run;
  readonly mayAsk: boolean;
}

type Context = Pick<PerformContext, 'store'> & {
  readonly workspace: Pick<PerformContext['workspace'], 'draft'>;
  follow(step: Step<ChangesetPlan>): Promise<Result & { readonly text: string }>;
};

/** Why a change stays out, with how its call then ends. */
class Refusal extends Problem {
  constructor(
    reason: Text,
    readonly result: Omit<Result, 'text'>,
  ) {
    super(result.code ?? 'not_allowed', reason);
  }
}

const NEEDS_ANSWER = new Problem('needs_person', verbatim(''));

function refusalOf(context: PrepareContext, change: FileChange, among: Changeset, marks: Map<string, Marks>) {
  const action = { ...commandChangesAction(context, [change], { marks, among }), mayOverspend: true };
  const authorization = authorize({ fingerprint: '' }, action, context);
  if (authorization.kind !== 'refused') return authorization.kind === 'ask' ? NEEDS_ANSWER : undefined;
  const { result } = authorization;
  if (result.status === 'declined') return new Refusal(say.declinedEarlier(change.path), result);
  const verdict = verdictOn(action, context);
  return new Refusal(verdict.reason, deniedBy(verdict, context.auth));
}

/** The paths that only go back to `HEAD`, each with the person's version. */
async function revertsIn({ store, workspace }: PrepareContext, changes: Changeset) {
  const fromPersons = changes.map((change) => {
    const { before, reverted = before } = editAfter(draftEdit(store, workspace.draft ?? '', change.path), change);
    return { path: change.path, before: reverted, after: change.after };
  });
  const reverts = await revertsAmong(workspace.tree, fromPersons);
  return new Map(fromPersons.flatMap(({ path, before }) => (reverts.has(path) ? [[path, before] as const] : [])));
}

/** One step for those changes that are still to be taken. Unless it `asks`, it leaves out what needs a question. */
function stepFor(copy: WorkingCopy, snapshot: Snapshot, terms: Terms, asks: boolean) {
  const found = {
    changes: [] as Changeset,
    refused: new Map<string, Problem>(),
    reverted: [] as string[],
    overBudget: undefined as Text | undefined,
  };
  const step: Step<ChangesetPlan> = {
    writes: true,
    async prepare(context) {
      const { auth } = context;
      // The agent has gone on to another task, whose draft this is.
      if (context.workspace.copy() !== copy) throw new Problem('cancelled', cancelled);
      // Another step may have taken it meanwhile.
      const isDue = (path: string, touch = copy.paths.get(path)) =>
        touch && !touch.refusal && touch.base === snapshot.touches.get(path)?.base;
      const due = snapshot.changes.filter(({ path }) => isDue(path));
      // A lock file may come from any command, unless it could steer one that gets its extras unasked.
      const isOpen = auth.policy.allAllow(
        ({ commands }) => !commands.some(({ hasExtras, ask }) => hasExtras && ask === 'never'),
      );
      const marks = marksFor(context, due, (path) =>
        terms.isClaimed?.(path) || !isOpen ? terms.byCommand : commandWriting(auth, path),
      );
      const { changes, refused } = divide(copy, due, (change, among) => {
        try {
          const refusal = refusalOf(context, change, among, marks);
          const problem = snapshot.problems.get(change.path);
          return refusal === NEEDS_ANSWER ? (problem ?? (asks ? undefined : refusal)) : (refusal ?? problem);
        } catch (error) {
          if (error instanceof Problem) return error;
          throw error;
        }
      });
      const reverts = await revertsIn(context, changes);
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

/** Puts on record what a review must say of the copy. */
async function saveNotes({ paths }: WorkingCopy, { store, workspace }: Context, overBudget: Text | undefined) {
  const { draft = '' } = workspace;
  const touches = paths.entries();
  const refused = touches.flatMap(([path, { refusal, stats }]) => (refusal && !stats?.isDirectory() ? path : []));
  const ignoredByDraft = [
    ...new Set(touches.flatMap(([, { isIgnoredByDraft, ignoredAt }]) => (isIgnoredByDraft && ignoredAt) || [])),
  ];
  const old = draftNotes(store, draft);
  if (!overBudget && isDeepStrictEqual([refused, ignoredByDraft], [old.refused ?? [], old.ignoredByDraft ?? []]))
    return;
  const notes = { refused, ignoredByDraft, ...(overBudget && { overBudget }) };
  await store.transactionWhenFree(() => saveDraftNotes(store, draft, { ...draftNotes(store, draft), ...notes }));
}

/** Takes what commands have changed into the draft, and says what became of it. */
export async function snapshotIntoDraft(copy: WorkingCopy, terms: Terms, context: Context) {
  const isClaimed = (path: string) => copy.view.isDrafted(path) || terms.isClaimed?.(path) === true;
  const snapshot = await takeSnapshot(copy, { ...terms, isClaimed });
  const refused = new Map([...snapshot.problems].filter(([path]) => !snapshot.touches.has(path)));
  const texts: (Text | false | undefined)[] = [];
  const waiting = new Set<string>();
  let ending: Omit<Result, 'text'> = {};
  let overBudget: Text | undefined;

  const hasChanges = snapshot.problems.size > 0 || divide(copy, snapshot.changes, () => undefined).changes.length > 0;
  for (const asks of hasChanges ? [false, true] : []) {
    if (asks && !(waiting.size > 0 && terms.mayAsk)) break;
    const { step, found } = stepFor(copy, snapshot, terms, asks);
    const { text, ...result } = await context.follow(step);
    const isDone = result.status === 'done';
    const isRefused = result.status === 'declined' || result.status === 'denied' || result.code === 'too_large';
    if (isDone) overBudget ??= found.overBudget;
    if (ending.status === undefined || !isDone) ending = result;
    texts.push(
      text !== '' && !isRefused && verbatim(text),
      isDone && found.reverted.length > 0 && say.reverted(found.reverted),
    );
    // What failed for another cause is tried again by the next snapshot.
    if (!isDone && !isRefused) return { ...ending, text: lines(...texts), ignored: snapshot.ignored };
    const whole = new Refusal(verbatim(text), result);
    waiting.clear();
    for (const [path, why] of [
      ...found.refused,
      ...(isDone ? [] : found.changes.map(({ path }) => [path, whole] as const)),
    ]) {
      const touch = snapshot.touches.get(path);
      if (why.code === NEEDS_ANSWER.code && !asks) waiting.add(path);
      else refused.set(path, why);
      if (touch && refused.has(path)) touch.refusal = why;
    }
  }
  for (const [path, touch] of snapshot.touches) touch.isHolder = !waiting.has(path) && !refused.has(path);
  await saveNotes(copy, context, overBudget);

  const [first] = refused.values();
  if (first) {
    const { text: _, ...result } =
      first instanceof Refusal ? { text: '', ...first.result } : resultOfError(first, { performing: true });
    ending = { ...result, logged: { ...ending.logged, ...result.logged, refused: [...refused.keys()].slice(0, 50) } };
    const reasons = [...new Set(refused.values())].slice(0, MOST_REASONS).map(({ text }) => text);
    texts.push(say.refused([...refused.keys()], reasons));
  }
  texts.push(overBudget && say.overBudget(overBudget));
  return { ...ending, text: texts.some(Boolean) ? lines(...texts) : undefined, ignored: snapshot.ignored };
}

/** Before a review or a report: compares everything, so that no missed event and no running job leaves anything out. */
export async function snapshotForReview(
  context: Context & Pick<PrepareContext, 'workspace'>,
  include?: readonly string[],
) {
  const copy = context.workspace.draft === undefined ? undefined : context.workspace.copy();
  if (!copy) return undefined;
  return (await snapshotIntoDraft(copy, { thorough: true, again: true, include, mayAsk: true }, context)).text;
}
