import { writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname } from 'node:path';
import { acceptPolicy } from '../../approvals/acceptance.ts';
import { Problem } from '../../base/problem.ts';
import { lines, type Text, verbatim } from '../../base/text.ts';
import { describePlan } from '../../clients/connect.ts';
import { isClientName } from '../../clients/names.ts';
import { realOrNothing, statOrNothing } from '../../files/paths.ts';
import { ProjectTree } from '../../git/project-tree.ts';
import { fileFault } from '../../messages/files.ts';
import * as say from '../../messages/init.ts';
import { ALLOWED_TOOLS_FILE } from '../../policy/names.ts';
import { parsePolicy } from '../../policy/parse.ts';
import { probeSandbox } from '../../sandbox/probe.ts';
import { refreshAllowedTools } from '../../setup/allowed-tools.ts';
import { dailySurvey, type Findings } from '../../setup/daily.ts';
import { askRegistry } from '../../setup/installs.ts';
import type { Preset } from '../../setup/names.ts';
import { type Choices, draftPolicy } from '../../setup/policy-text.ts';
import { survey } from '../../setup/survey.ts';
import { confirm } from '../../terminal/ask.ts';
import type { Handler } from '../../terminal/command.ts';
import {
  blank,
  connect,
  connectOnly,
  type Init,
  type Interview,
  interviewFor,
  type Options,
  planClients,
  withDenials,
} from './init-clients.ts';

/** The other options refine `careful`, so one of them answers the question too. */
async function choosePreset({ options, language }: Init, interview: Interview, hasSandbox: boolean): Promise<Preset> {
  const isOpen = hasSandbox && !options.stage && !options.anyCommand;
  return options.preset ?? (isOpen ? await interview?.askPreset(language) : undefined) ?? 'careful';
}

async function choose({ options, language }: Init, interview: Interview, found: Findings, hasSandbox: boolean) {
  const isDaily = found.preset === 'daily';
  // `--yes` confirms what was asked for. It takes up no offer, since each widens the policy.
  const offer = async (isPossible: boolean, wanted: boolean | undefined, question: Text) => {
    if (!isPossible) return 'impossible';
    return wanted || (await interview?.askOffer(question, language)) ? 'taken' : 'offered';
  };
  const choices: Choices = {
    stage: options.stage ?? (isDaily ? 'edit' : 'observe'),
    anyCommand: isDaily ? 'taken' : await offer(hasSandbox, options.anyCommand, say.ASK.anyCommand),
    fixtures: await offer(found.fixtures.length > 0, options.fixtures, say.askFixtures(found.fixtures)),
  };
  return { choices, clients: options.client ?? (await interview?.askClients(language)) ?? [] };
}

/** With an `agent` that is about to run, it asks only whether to write the policy, and connects no client. */
export async function createPolicy(invocation: Init, agent?: string): Promise<number> {
  const { project, language, options } = invocation;
  const { root, store } = project;
  const { path, name } = project.policyFile;
  if (root === realOrNothing(homedir()) || root === dirname(root)) {
    throw new Problem('not_a_project', say.notAProject(root));
  }
  const sandbox = await probeSandbox(root, store.folder);
  const hasSandbox = sandbox.backend !== 'none';
  const needing = options.preset === 'daily' ? '--preset daily' : options.anyCommand && '--any-command';
  if (needing && !hasSandbox) throw new Problem('no_sandbox', lines(say.needsSandbox(needing), sandbox.advice));

  const interview = agent ? undefined : await interviewFor(invocation);
  const preset = await choosePreset(invocation, interview, hasSandbox);
  const tree = await ProjectTree.read(root);
  const found = await (preset === 'daily'
    ? dailySurvey(tree, (...question) => askRegistry(root, ...question))
    : survey(tree));
  const reach = (found.preset === 'daily' ? found.installs : []).map(({ manager, domains, localPorts }) =>
    say.installsReach(manager, [...domains, ...localPorts.map((port) => `localhost:${port}`)]),
  );
  invocation.say(lines(say.found(root, found.toolchains, found.suite), ...reach, sandbox.summary, sandbox.advice));

  const { choices, clients } = await choose(invocation, interview, found, hasSandbox);
  const denying = isClientName(agent) ? [agent] : clients;
  const policy = withDenials(invocation, parsePolicy(draftPolicy(found, choices, language), name), denying);
  const plans = await planClients(invocation, clients, policy, policy);
  if (!options.yes) invocation.say(lines(blank, verbatim(policy.source)));
  for (const plan of plans) invocation.say(lines(describePlan(plan), blank));
  if (!(await confirm(invocation, say.confirmWrite(name)))) return 1;

  // The store opens first: if it cannot, no policy is left behind that a second try would refuse to replace.
  store.transaction(() => {
    try {
      writeFileSync(path, policy.source, { flag: 'wx' });
    } catch (error) {
      throw fileFault(name, error);
    }
  });
  acceptPolicy(project, policy, { tool: 'init', preset, stage: choices.stage });
  invocation.say(
    lines(
      say.written(name, choices.stage),
      refreshAllowedTools(project, policy),
      say.commitThem([name, ALLOWED_TOOLS_FILE]),
      say.whatCommandsSee,
      choices.anyCommand === 'offered' && options.yes && say.anyCommandLeftOff,
      choices.fixtures === 'offered' && options.yes && say.fixturesLeftOff(found.fixtures),
    ),
  );
  connect(invocation, plans);
  if (!agent) invocation.say(lines(blank, say.nextSteps(plans.length > 0, preset === 'daily')));
  return 0;
}

export const init: Handler<Options> = (invocation) => {
  const { options, project } = invocation;
  const forClients = options.role ? '--role' : options.userHook && '--user-hook';
  if (forClients && !options.client) throw new Problem('usage', say.needsClient(forClients));
  return statOrNothing(project.policyFile.path) ? connectOnly(invocation) : createPolicy(invocation);
};
