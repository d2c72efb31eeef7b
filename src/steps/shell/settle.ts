import { Problem } from '../../base/problem.ts';
import { lines, type Text, verbatim } from '../../base/text.ts';
import type { Result } from '../../gate/action.ts';
import { resultOfError } from '../../gate/results.ts';
import type { PerformContext } from '../../gate/tool.ts';
import * as say from '../../messages/running.ts';
import type { FinishedCommand } from '../../sandbox/run.ts';
import type { CommandPlan } from '../../tools/shell-exec.ts';
import { performChangeset } from '../changeset.ts';
import type { Run } from './describe.ts';
import { commandChangesAction } from './offer.ts';
import { hiddenReminders, type Reminder } from './reminders.ts';

// What a shell reports of a process that SIGKILL ended.
const KILLED = 137;

/** How a command went, apart from what it printed. */
export interface Report extends Omit<Result, 'text'> {
  readonly text?: Text;
  readonly notes?: readonly (Text | undefined | false)[];
  readonly reminders?: readonly Reminder[];
  /** What was hidden from it, though not denied. */
  readonly unlisted?: readonly string[];
  readonly respell?: FinishedCommand['respell'];
}

export function failure(error: unknown): Report {
  if (!(error instanceof Problem)) throw error;
  return resultOfError(error, { performing: true });
}

/** What the command changed and its output go down the route as one step. A failed command's output is not kept. */
async function keep(
  finished: FinishedCommand,
  { sandbox }: CommandPlan,
  context: PerformContext,
  run: Run,
): Promise<Report> {
  const wasStopped = run.exitCode === undefined;
  const { changes, outputs, dropped } = await finished.effects();
  const succeeded = finished.exitCode === 0;
  // A manifest must not run ahead of the dependency folder that a failed install did not get to keep.
  const runsAhead = changes.some(({ path }) => sandbox.view.claimed(path));
  // Nor may a file go if it has perhaps moved into output that is not kept.
  const mayLoseFile = outputs.paths.length > 0 && changes.some(({ after }) => !after);
  if (!succeeded && (runsAhead || mayLoseFile)) return { notes: [say.nothingKept(wasStopped)] };
  const notes = [
    !succeeded && outputs.paths.length > 0 && say.noOutputKept(wasStopped),
    dropped.length > 0 && say.dropped(dropped),
  ];
  const copies = succeeded ? outputs.copies() : [];
  if (changes.length + copies.length === 0) return { notes };

  const { text, ...result } = await context.follow({
    writes: true,
    prepare(preparing) {
      const action = commandChangesAction(preparing, changes, [...finished.hidden.keys()], {
        byCommand: sandbox.byCommand,
        outputs: copies,
        dropped,
      });
      return {
        ...action,
        describe: async () => (await import('./describe.ts')).describeAftermath(await action.describe(), run),
        verify(auth) {
          action.verify?.(auth);
          if (succeeded) outputs.check();
        },
      };
    },
    perform: performChangeset,
  });
  if (result.status === 'done') return { ...result, text: verbatim(text), notes };
  const madeUnlistedFiles = result.code === 'not_allowed' && changes.some(({ before }) => !before);
  const nothingKept = result.code !== 'recovery_failed' && say.ranButNothingKept;
  return { ...result, text: lines(verbatim(text), nothingKept, madeUnlistedFiles && say.ignoreScratch) };
}

/** Deals with what a confined command left, and frees its layer. */
export async function settle(
  finished: FinishedCommand,
  plan: CommandPlan,
  context: PerformContext,
  { askedToStop, printed }: { askedToStop: boolean; printed: string },
): Promise<Report> {
  // The code of our own kill would read as a crash.
  const exitCode = askedToStop && finished.exitCode === KILLED ? undefined : finished.exitCode;
  const run = { command: plan.effect.line.source, exitCode, printed: finished.respell(printed) };
  try {
    const report = await keep(finished, plan, context, run).catch(failure);
    // A `git stash pop` whose changes were refused must not use the stash up.
    const gitNotes = (report.status ?? 'done') === 'done' ? await finished.keepGit() : [];
    const reminders = [
      ...hiddenReminders(plan.sandbox.view, finished.hidden, finished.hiddenPackages),
      ...finished.gitLimits.map((text) => ({ text, cues: ['git'] })),
    ];
    const notes = [...(report.notes ?? []), ...gitNotes];
    return {
      ...report,
      notes,
      reminders,
      unlisted: [...finished.hidden].flatMap(([path, because]) => (because === 'denied' ? [] : path)),
      exit_code: exitCode,
      respell: finished.respell,
    };
  } finally {
    await finished.release();
  }
}
