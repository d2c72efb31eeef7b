import type { Description } from '../../base/question.ts';
import { holdsSecret } from '../../base/secrets.ts';
import { reachOf, riskPublishes, riskReaches } from '../../messages/connections.ts';
import { riskKeepsRunning, riskListensOnMachine, riskSeesHistory } from '../../messages/jobs.ts';
import * as say from '../../messages/running.ts';
import type { CommandPlan } from '../shell-exec.ts';

/** The question about a command. It is drawn from the plan alone, so it says what will run. */
export async function describeCommand({ effect, sandbox }: CommandPlan): Promise<Description> {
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
    outputs.length > 0 && say.outputsHaveNoUndo(outputs),
    confinement.state === 'missing' && confinement.howToGet,
  ];
  return {
    summary: say.mayIRun(line.source, background),
    risks: risks.flatMap((risk) => risk || []),
    scope: say.reach(cwd.real ?? '', confined, network || reached),
    previews: [{ kind: 'command', title: cwd.real ? `bash (${cwd.real})` : 'bash', body: line.source }],
  };
}
