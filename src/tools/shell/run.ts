import { errorMessage, Problem } from '../../base/problem.ts';
import { maskSecrets } from '../../base/secrets.ts';
import { lines, type Text, verbatim } from '../../base/text.ts';
import { visibleLine } from '../../base/visible.ts';
import type { Permit, Result, Run } from '../../gate/action.ts';
import { cutInTheMiddle } from '../../gate/long-text.ts';
import { cancellation } from '../../gate/results.ts';
import { notDone } from '../../messages/outcomes.ts';
import * as say from '../../messages/running.ts';
import { soleCommand } from '../../policy/judge-command.ts';
import type { Backend } from '../../sandbox/layer.ts';
import { replacePath } from '../../sandbox/runtime.ts';
import { type Command, type Finished, sandboxOf } from '../../sandbox/task-sandbox.ts';
import { Transcript } from '../../sandbox/transcript.ts';
import { runUnconfined } from '../../sandbox/unconfined.ts';
import type { ViewRules } from '../../sandbox/view.ts';
import { changesetAction, performChangeset } from '../changeset.ts';
import type { CommandPlan } from '../shell-exec.ts';
import { witnessTests } from './test-evidence.ts';
import { hiddenNote } from './view.ts';

const PROGRESS_EVERY_MS = 1000;
const LOGGED_CHARACTERS = 500;
// Beyond this, a timer fires at once.
const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** How it went, apart from what it printed. */
interface Report extends Omit<Result, 'text'> {
  readonly text?: Text;
  readonly notes?: readonly (Text | undefined | false)[];
  readonly alias?: string;
}

function failure(error: unknown): Report {
  if (!(error instanceof Problem)) throw error;
  return { status: 'failed', code: error.code, text: notDone(error.text) };
}

/** Sends what the command changed down the route, and keeps its output only if that goes through. */
async function settle(finished: Finished, rules: ViewRules, { effect }: CommandPlan, run: Run): Promise<Report> {
  const { changes, outputs, dropped } = finished.effects();
  const succeeded = finished.exitCode === 0;
  const droppedNote = dropped.length > 0 && say.dropped(dropped);
  // A manifest must not run ahead of the dependency folder that a failed install did not get to keep.
  if (!succeeded && changes.some(({ path }) => rules.claimed(path))) return { notes: [say.failedSoNothingKept] };
  if (succeeded) outputs.check();

  let report: Report = {};
  if (changes.length > 0) {
    const { text, ...ending } = await run.follow({
      prepare(context) {
        const action = changesetAction(context, changes, { byCommand: soleCommand(effect) });
        const verify = () => {
          action.verify?.();
          if (succeeded) outputs.check();
        };
        return { ...action, verify };
      },
      perform: performChangeset,
    });
    if (ending.status !== 'done') {
      const madeUnlistedFiles = ending.code === 'not_allowed' && changes.some(({ before }) => !before);
      return { ...ending, text: lines(verbatim(text), say.ranButNothingKept, madeUnlistedFiles && say.ignoreScratch) };
    }
    report = { ...ending, text: verbatim(text) };
  }
  if (!succeeded) return { ...report, notes: [outputs.paths.length > 0 && say.failedSoNoOutput, droppedNote] };
  try {
    outputs.keep();
  } catch (error) {
    const text = lines(say.outputIncomplete(errorMessage(error)), report.text);
    return { ...report, status: 'failed', code: 'io_error', text };
  }
  const { written, removed } = outputs;
  const outputNotes = [written.length > 0 && say.outputKept(written), removed.length > 0 && say.outputRemoved(removed)];
  return { ...report, notes: [...outputNotes, droppedNote] };
}

async function runConfined(
  backend: Backend,
  command: Command,
  permit: Permit<CommandPlan>,
  run: Run,
  ended: () => void,
) {
  const { project, session } = run;
  const rules = command.view;
  const sandbox = sandboxOf(permit.task, backend, project.root, project.store.folder, (close) =>
    session.onLeave(close),
  );
  const finished = await sandbox.run(command);
  ended();
  try {
    const report = await settle(finished, rules, permit.plan, run).catch(failure);
    const notes = [...(report.notes ?? []), hiddenNote(rules, finished.hidden)];
    return { ...report, notes, exit_code: finished.exitCode, alias: finished.alias };
  } finally {
    finished.release();
  }
}

/** The timeout and the progress reports of one command. */
function supervise(run: Run, timeout: number, transcript: Transcript) {
  const stopping = new AbortController();
  const cancel = () => stopping.abort(cancellation(run.signal));
  run.signal.addEventListener('abort', cancel);
  if (run.signal.aborted) cancel();
  const deadline = setTimeout(
    () => stopping.abort(new Problem('timeout', say.timedOut(timeout / 1000))),
    Math.min(timeout, LONGEST_TIMER_MS),
  );
  let seconds = 0;
  const ticker = setInterval(() => {
    const message = visibleLine(maskSecrets(transcript.lastLine).slice(0, 200));
    run.progress({ progress: ++seconds, message: message || undefined });
  }, PROGRESS_EVERY_MS);
  return {
    signal: stopping.signal,
    end() {
      clearTimeout(deadline);
      clearInterval(ticker);
      run.signal.removeEventListener('abort', cancel);
    },
  };
}

export async function runCommand(permit: Permit<CommandPlan>, run: Run): Promise<Result> {
  const { effect, sandbox } = permit.plan;
  const { backend } = sandbox;
  const { project, language } = run;
  const witness = witnessTests(run, effect);
  const transcript = new Transcript();
  const { signal, end } = supervise(run, sandbox.timeout, transcript);
  const command: Command = {
    ...sandbox,
    signal,
    onOutput: (chunk) => transcript.add(chunk),
  };
  const inPlace = async (): Promise<Report> => ({
    exit_code: await runUnconfined(project.root, command),
    notes: [effect.confinement.state === 'missing' && say.ranUnconfined(effect.confinement.howToGet)],
  });
  const running: Promise<Report> = backend ? runConfined(backend, command, permit, run, end) : inPlace();
  const { text, notes = [], alias, ...result } = await running.catch(failure).finally(end);
  const evidenceNote = witness(result);

  const printed = transcript.text((bytes) => say.bytesLost(bytes)[language]);
  const output = alias ? replacePath(printed, alias, project.root) : printed;
  const { shown, whole } = cutInTheMiddle(output, permit.id, language);
  // Ours comes first, so that nothing a command prints can pass for it.
  const account = lines(text, ...notes, evidenceNote, say.ending(result.exit_code, output !== ''))[language];
  return {
    ...result,
    text: output === '' ? account : `${account}\n${shown}`,
    whole,
    logged: {
      ...result.logged,
      words: soleCommand(effect),
      sandbox: backend ?? 'none',
      output: maskSecrets(output.slice(-20 * LOGGED_CHARACTERS)).slice(-LOGGED_CHARACTERS),
    },
  };
}
