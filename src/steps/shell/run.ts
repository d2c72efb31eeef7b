import { Problem } from '../../base/problem.ts';
import { maskSecrets } from '../../base/secrets.ts';
import { lines } from '../../base/text.ts';
import { visibleLine } from '../../base/visible.ts';
import type { Result } from '../../gate/action.ts';
import { cutInTheMiddle } from '../../gate/long-text.ts';
import type { Permit } from '../../gate/permit.ts';
import { cancellation } from '../../gate/results.ts';
import type { PerformContext } from '../../gate/tool.ts';
import { killedWithShell } from '../../messages/jobs.ts';
import * as say from '../../messages/running.ts';
import { copying } from '../../messages/working-copy.ts';
import { missedFolders } from '../../sandbox/requestable.ts';
import { Transcript } from '../../sandbox/transcript.ts';
import type { PlannedCommand } from '../../working-copy/commands.ts';
import { Connections } from './connections.ts';
import { witness } from './evidence.ts';
import { whileHoldingExtras } from './offer.ts';
import type { CommandPlan } from './plan.ts';
import { due, linesOfMissing, missedAccess, missedRegistries, networkHint, offlineHint } from './reminders.ts';
import { failure, type Report, settle } from './settle.ts';

const PROGRESS_EVERY_MS = 1000;
const LOGGED_CHARACTERS = 500;
const LOGGED_OF_A_CHECK = 3000;
const TAIL_BYTES = 10_000;
const lastLines = (output: string) => (output.length > 2000 ? output.slice(-2000).replace(/^.*\n/, '') : output);
// Beyond this, a timer fires at once.
const LONGEST_TIMER_MS = 2 ** 31 - 1;
// A watcher such as `esbuild --watch` exits at the end of its input.
const HOLD_INPUT_OPEN = 'exec < <(exec sleep 2147483647 2>&-); ';

/** Watches over a run. It is the call itself, or a job. */
export interface Supervisor extends Pick<PlannedCommand, 'stop' | 'onStart' | 'onOutput' | 'onCopied'> {
  readonly connections: Connections;
  /** Fires with the `Problem` that ends the run. */
  readonly deadline?: AbortSignal;
  /** Hears that its processes have ended. Its changes are still to be judged. */
  onExit(): void;
  /** Takes what it printed that nobody has been given yet. */
  takeOutput(): Transcript;
}

/** Runs the plan to its end, and says how it went. `id` is that of the call whose outcome this becomes. */
export async function runToReport(
  permit: Permit<CommandPlan>,
  id: string,
  context: PerformContext,
  supervisor: Supervisor,
): Promise<Result & { text: string }> {
  const { effect, sandbox, evidence, onlyDependencies } = permit.plan;
  const { workspace, language } = context;
  const { connections, deadline, stop, onStart, onCopied, onExit } = supervisor;
  // This serves the question about its changes, which comes before the output is taken.
  let tail = Buffer.alloc(0);
  const onOutput = (chunk: Buffer) => {
    tail = Buffer.concat([tail, chunk.subarray(-TAIL_BYTES)]).subarray(-TAIL_BYTES);
    supervisor.onOutput?.(chunk);
  };
  const { confinement, line } = effect;
  const signal = AbortSignal.any([context.signal, ...(deadline ? [deadline] : [])]);
  const script = sandbox.background ? HOLD_INPUT_OPEN + sandbox.script : sandbox.script;
  const run = async (): Promise<Report> => {
    const witnessed = await witness(context, evidence);
    const start = () =>
      workspace.run({ ...sandbox, script, signal, stop, onStart, onCopied, onOutput, connections, onlyDependencies });
    const report = await (sandbox.fresh ? whileHoldingExtras(context.session, start) : start())
      .finally(onExit)
      .then((finished): Report | Promise<Report> => {
        if (typeof finished !== 'number')
          return settle(finished, permit.plan, context, { askedToStop: stop?.aborted === true, printed: String(tail) });
        return {
          exit_code: finished,
          notes: [confinement.state === 'missing' && say.ranUnconfined(confinement.howToGet)],
        };
      })
      .catch((error) => failure(context.signal.aborted ? cancellation(context.signal) : error));
    return { ...report, logged: { ...report.logged, ...(await witnessed(report)) } };
  };
  const { text, notes = [], reminders = [], unlisted = [], respell, ...result } = await run().finally(onExit);

  const printed = supervisor.takeOutput().text((bytes) => say.bytesLost(bytes)[language]);
  const output = respell?.(printed) ?? printed;
  const { shown, whole } = cutInTheMiddle(output, id, language);
  const ranToEnd = result.exit_code !== undefined;
  const folders = sandbox.backend ? missedFolders(linesOfMissing(shown), sandbox) : [];
  // The gate's account comes first, so that nothing a command prints can pass for it.
  const account = lines(
    text,
    ...sandbox.withheld,
    ...connections.takeNotes(),
    ...notes,
    ...due(context.session, reminders, `${line.source}\n${shown}`),
    ranToEnd && line.leavesBackground && killedWithShell,
    ranToEnd && result.exit_code !== 0 && networkHint(sandbox, shown),
    offlineHint(sandbox, shown),
    context.accessAdvice({
      ...missedAccess(sandbox, unlisted, line.source, shown, result.exit_code !== 0),
      domains: missedRegistries(sandbox, shown),
      toolchain_paths: folders.filter((folder) => workspace.requestableFolder(folder)),
    }),
    evidence.note,
    say.ending(result.exit_code, output !== ''),
  )[language];
  return {
    ...result,
    text: output === '' ? account : `${account}\n${shown}`,
    whole,
    logged: {
      ...result.logged,
      words: sandbox.byCommand,
      sandbox: sandbox.backend ?? 'none',
      output: maskSecrets(output.slice(-TAIL_BYTES)).slice(evidence.check ? -LOGGED_OF_A_CHECK : -LOGGED_CHARACTERS),
    },
  };
}

/** Runs a command that its caller waits for. It has a timeout, and reports its progress. */
export function runCommand(permit: Permit<CommandPlan>, context: PerformContext): Promise<Result> {
  const { timeout } = permit.plan.sandbox;
  const transcript = new Transcript();
  const gap = (bytes: number) => say.bytesLost(bytes)[context.language];
  context.showWhilePending(() => lastLines(transcript.text(gap).trimEnd()));
  const overdue = new AbortController();
  let timer: NodeJS.Timeout | undefined;
  let [seconds, copied] = [0, 0];
  const ticker = setInterval(() => {
    const isCopying = !timer && copied > 0;
    const message = isCopying
      ? copying(copied)[context.language]
      : visibleLine(maskSecrets(transcript.lastLine).slice(0, 200));
    context.progress({ progress: ++seconds, message: message || undefined });
  }, PROGRESS_EVERY_MS);
  return runToReport(permit, permit.id, context, {
    connections: new Connections(permit, context),
    deadline: overdue.signal,
    onCopied: () => copied++,
    // Making the working copy is no part of its time.
    onStart() {
      timer ??= setTimeout(
        () => overdue.abort(new Problem('timeout', say.timedOut(timeout / 1000))),
        Math.min(timeout, LONGEST_TIMER_MS),
      );
    },
    onOutput: (chunk) => transcript.add(chunk),
    takeOutput: () => transcript,
    onExit() {
      clearTimeout(timer);
      clearInterval(ticker);
    },
  });
}
