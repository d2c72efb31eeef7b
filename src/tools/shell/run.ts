import { Problem } from '../../base/problem.ts';
import { maskSecrets } from '../../base/secrets.ts';
import { lines } from '../../base/text.ts';
import { visibleLine } from '../../base/visible.ts';
import type { Result } from '../../gate/action.ts';
import { cutInTheMiddle } from '../../gate/long-text.ts';
import type { Permit } from '../../gate/permit.ts';
import { cancellation } from '../../gate/results.ts';
import type { PerformContext } from '../../gate/tool.ts';
import * as say from '../../messages/running.ts';
import { soleCommand } from '../../policy/judge-command.ts';
import { Transcript } from '../../sandbox/transcript.ts';
import type { CommandPlan } from '../shell-exec.ts';
import { failure, type Report, settle } from './settle.ts';
import { witnessTests } from './test-evidence.ts';

const PROGRESS_EVERY_MS = 1000;
const LOGGED_CHARACTERS = 500;
// Beyond this, a timer fires at once.
const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** The timeout and the progress reports of one command. */
function supervise(run: PerformContext, timeout: number, transcript: Transcript) {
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

export async function runCommand(permit: Permit<CommandPlan>, context: PerformContext): Promise<Result> {
  const { effect, sandbox, evidence } = permit.plan;
  const { workspace, language } = context;
  const witness = await witnessTests(context, evidence);
  const transcript = new Transcript();
  const { signal, end } = supervise(context, sandbox.timeout, transcript);
  const { confinement } = effect;
  const running = workspace
    .run(permit.task, { ...sandbox, signal, onOutput: (chunk) => transcript.add(chunk) })
    .finally(end)
    .then((finished): Report | Promise<Report> => {
      if (typeof finished !== 'number') return settle(finished, permit.plan, context);
      return {
        exit_code: finished,
        notes: [confinement.state === 'missing' && say.ranUnconfined(confinement.howToGet)],
      };
    });
  const { text, notes = [], respell, ...result } = await running.catch(failure);
  await witness(result);

  const printed = transcript.text((bytes) => say.bytesLost(bytes)[language]);
  const output = respell?.(printed) ?? printed;
  const { shown, whole } = cutInTheMiddle(output, permit.id, language);
  // Ours comes first, so that nothing a command prints can pass for it.
  const account = lines(text, ...notes, evidence.note, say.ending(result.exit_code, output !== ''))[language];
  return {
    ...result,
    text: output === '' ? account : `${account}\n${shown}`,
    whole,
    logged: {
      ...result.logged,
      words: soleCommand(effect),
      sandbox: sandbox.backend ?? 'none',
      output: maskSecrets(output.slice(-20 * LOGGED_CHARACTERS)).slice(-LOGGED_CHARACTERS),
    },
  };
}
