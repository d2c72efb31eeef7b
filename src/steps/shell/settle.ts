import { Problem } from '../../base/problem.ts';
import { lines, sentences, type Text, verbatim } from '../../base/text.ts';
import { holds } from '../../files/freshness.ts';
import { PrepareError, type Result } from '../../gate/action.ts';
import { cancellation, resultOfError } from '../../gate/results.ts';
import type { PerformContext, Step } from '../../gate/tool.ts';
import * as say from '../../messages/running.ts';
import { changedMeanwhile, includeToLand, putBack, staysInCopy } from '../../messages/working-copy.ts';
import { isEnvName } from '../../policy/env-files.ts';
import { dependencyFolderOf } from '../../policy/names.ts';
import { KILLED } from '../../sandbox/run.ts';
import type { FinishedCommand } from '../../working-copy/commands.ts';
import { divide } from '../../working-copy/divide.ts';
import { performChangeset } from '../changeset.ts';
import { describeAftermath, type Run } from './describe.ts';
import { envReminders } from './env-files.ts';
import { commandChangesAction, marksFor } from './offer.ts';
import type { CommandPlan } from './plan.ts';
import { hiddenReminders, type Reminder } from './reminders.ts';
import { snapshotIntoDraft } from './snapshot.ts';

/** Says how a command went, apart from what it printed. */
export interface Report extends Omit<Result, 'text'> {
  readonly text?: Text;
  readonly notes?: readonly (Text | undefined | false)[];
  readonly reminders?: readonly Reminder[];
  /** Lists what was hidden from it, and might be requested. */
  readonly unlisted?: readonly string[];
  readonly respell?: FinishedCommand['respell'];
}

export function failure(error: unknown): Report {
  if (!(error instanceof Problem)) throw error;
  return resultOfError(error, { performing: true });
}

/** Sends a command's changes and output down the route as one step, outside a draft. A failure keeps no output. */
async function keep(finished: FinishedCommand, plan: CommandPlan, context: PerformContext, run: Run): Promise<Report> {
  const { view, byCommand } = plan.sandbox;
  const wasStopped = run.exitCode === undefined;
  const { problems, kept: outputs, ignored, touches, ...snapshot } = await finished.writes();
  const { changes, refused } = divide(finished.copy, plan.onlyDependencies ? [] : snapshot.changes, () => undefined);
  const [problem] = plan.onlyDependencies ? [] : [...problems.values(), ...refused.values()];
  const succeeded = run.exitCode === 0;
  // A manifest must not run ahead of the dependency folder that a failed install did not get to keep.
  const runsAhead = changes.some(({ path }) => view.claimed(path));
  // Nor may a file go if it has perhaps moved into output that is not kept.
  const mayLoseFile = outputs.paths.length > 0 && changes.some(({ after }) => !after);
  if (!succeeded && (runsAhead || mayLoseFile)) return { notes: [say.nothingKept(wasStopped)] };
  const notes = [!succeeded && outputs.paths.length > 0 && say.noOutputKept(wasStopped)];
  const reminders = ignoredReminders(ignored, false);
  const copies = succeeded && !problem ? await outputs.copies() : [];
  if (changes.length + copies.length === 0 && !problem) return { notes, reminders };

  const { text, ...result } = await context.follow({
    writes: true,
    prepare(preparing) {
      const marks = marksFor(preparing, changes, () => byCommand);
      const action = commandChangesAction(preparing, changes, {
        marks,
        touches,
        outputs: { copies, byCommand },
        ignored,
      });
      if (problem) throw changes.length > 0 ? new PrepareError(problem, action.effects) : problem;
      const { beneath } = preparing.workspace;
      const verify = () => {
        const stale = changes.filter(({ path, before }) => !holds(beneath, path, before)).map(({ path }) => path);
        if (stale.length > 0) throw new Problem('stale', changedMeanwhile(stale));
        if (succeeded) outputs.check();
      };
      try {
        verify();
      } catch (error) {
        throw error instanceof Problem ? new PrepareError(error, action.effects) : error;
      }
      return {
        ...action,
        verify,
        describe: () => finished.stepAside().then(async () => describeAftermath(await action.describe(), run)),
      };
    },
    perform: performChangeset,
  });
  if (result.status === 'done') return { ...result, text: verbatim(text), notes, reminders };
  const madeUnlistedFiles = result.code === 'not_allowed' && changes.some(({ before }) => !before);
  const nothingKept = result.code !== 'recovery_failed' && say.ranButNothingKept;
  return { ...result, text: lines(verbatim(text), nothingKept, madeUnlistedFiles && say.ignoreScratch) };
}

/** Names the ignored files that stay in the copy. It is told once, as every build writes them again. */
const ignoredReminders = (paths: readonly string[], inDraft: boolean): Reminder[] =>
  paths.length > 0
    ? [{ text: sentences(staysInCopy(paths), inDraft && !paths.every(dependencyFolderOf) && includeToLand), cues: [] }]
    : [];

async function keepInDraft(
  finished: FinishedCommand,
  plan: CommandPlan,
  context: PerformContext,
  run: Run,
): Promise<Report> {
  // What a cancelled command wrote stays, as it would bare. Nobody is left to put a question to.
  const isCancelled = context.signal.aborted;
  const send = isCancelled ? <Plan>(step: Step<Plan>) => context.spawn('snapshot', step).outcome : context.follow;
  const { view, byCommand, writesMore: isInstall } = plan.sandbox;
  const terms = { byCommand, isInstall, isClaimed: (path: string) => view.claimed(path), run, mayAsk: !isCancelled };
  const { ignored, ...report } = await snapshotIntoDraft(finished.copy, terms, { ...context, follow: send });
  return { ...report, reminders: ignoredReminders(ignored, true) };
}

/** Deals with what a confined command left. */
export async function settle(
  finished: FinishedCommand,
  plan: CommandPlan,
  context: PerformContext,
  { askedToStop, printed }: { askedToStop: boolean; printed: string },
): Promise<Report> {
  const { ending } = finished;
  // The code of our own kill would read as a crash.
  const exitCode = typeof ending !== 'number' || (askedToStop && ending === KILLED) ? undefined : ending;
  const run = { command: plan.effect.line.source, exitCode, printed: finished.respell(printed) };
  try {
    const inDraft = context.workspace.draft !== undefined;
    const isPutBack = !inDraft && typeof ending !== 'number';
    const kept: Report = isPutBack
      ? {}
      : await (inDraft ? keepInDraft : keep)(finished, plan, context, run).catch(failure);
    const ended =
      typeof ending === 'number'
        ? undefined
        : failure(context.signal.aborted ? cancellation(context.signal) : ending.error);
    const report = ended ? { ...kept, ...ended, text: lines(ended.text, kept.text) } : kept;
    // A `git stash pop` whose changes were refused must not use the stash up.
    if (!inDraft && (report.status ?? 'done') !== 'done') await finished.restoreStashes();
    const reminders = [
      ...(report.reminders ?? []),
      ...hiddenReminders(plan.sandbox.view, finished.hidden, finished.hiddenPackages),
      ...envReminders(finished.copy, context),
      ...finished.gitLimits.map((text) => ({ text, cues: ['git'] })),
    ];
    const notes = [
      finished.putBack.length > 0 && putBack(finished.putBack),
      ...(report.notes ?? []),
      ...finished.gitNotes,
    ];
    return {
      ...report,
      notes,
      reminders,
      unlisted: [...finished.hidden].flatMap(([path, because]) =>
        because === 'generated' || (because === 'denied' && !isEnvName(path)) ? [] : path,
      ),
      exit_code: exitCode,
      respell: finished.respell,
    };
  } finally {
    await finished.release();
  }
}
