import type { Description, Preview } from '../../base/question.ts';
import { holdsSecret, maskSecrets } from '../../base/secrets.ts';
import { reachOf, riskPublishes, riskReaches } from '../../messages/connections.ts';
import { riskKeepsRunning, riskListensOnMachine, riskSeesHistory } from '../../messages/jobs.ts';
import { changesStayInDraft } from '../../messages/reviews.ts';
import * as say from '../../messages/running.ts';
import { lastFrames } from '../../sandbox/transcript.ts';
import type { CommandPlan } from './plan.ts';

/** Makes the question about a command. It is drawn from the plan alone, so it says what will run. */
export async function describeCommand({ effect, sandbox }: CommandPlan, inDraft: boolean): Promise<Description> {
  const { line, cwd, confinement, redirections } = effect;
  const { background, publishPorts } = sandbox;
  const confined = confinement.state === 'confined';
  const network = confined && sandbox.network;
  const reached = sandbox.network ? undefined : reachOf(sandbox);
  const [outputs, claimed] = confined ? [sandbox.outputPaths, sandbox.writePaths] : [[], []];
  const written = [...new Set(redirections.flatMap(({ access, place }) => (access === 'write' ? place.label : [])))];
  const risks = [
    !confined && say.RISKS.unconfined,
    (await holdsSecret(line.source)) && say.RISKS.secret,
    network && say.RISKS.network,
    reached && riskReaches(reached),
    confined && sandbox.gitHistory && (network || reached) && riskSeesHistory,
    background && riskKeepsRunning,
    background && network && riskListensOnMachine,
    background && publishPorts.length > 0 && riskPublishes(publishPorts),
    confined && say.RISKS.runsCode,
    ...sandbox.withheld,
    written.length > 0 && say.writesInto(written),
    claimed.length > 0 && say.mayAlsoChange(claimed),
    inDraft ? changesStayInDraft : outputs.length > 0 && say.outputsHaveNoUndo(outputs),
    confinement.state === 'missing' && confinement.howToGet,
  ];
  return {
    summary: say.mayIRun(line.source, background),
    risks: risks.flatMap((risk) => risk || []),
    scope: say.reach(cwd.real ?? '', confined, network || reached),
    previews: [{ kind: 'command', title: cwd.real ? `bash (${cwd.real})` : 'bash', body: line.source }],
  };
}

const LAST_LINES = 8;

export interface Run {
  readonly command: string;
  /** Is missing if it was stopped. */
  readonly exitCode?: number;
  /** Holds the end of what it printed. */
  readonly printed: string;
}

/** Adds the command to the question about what it changed. If it failed, the change may be half done. */
export function describeAftermath(changes: Description, { command, exitCode, printed }: Run): Description {
  const ran: Preview = { kind: 'command', title: 'bash', note: say.noteRan(exitCode), body: command };
  if (exitCode === 0) return { ...changes, previews: [...changes.previews, ran] };
  const body = maskSecrets(lastFrames(printed)).trimEnd().split(/\r?\n/).slice(-LAST_LINES).join('\n');
  const output: Preview[] =
    body === '' ? [] : [{ kind: 'text', title: 'stdout, stderr', note: say.noteLastLines, body }];
  return {
    ...changes,
    summary: say.mayIKeep(command, exitCode),
    risks: [...changes.risks, say.riskHalfDone],
    previews: [ran, ...output, ...changes.previews],
  };
}
