import { realpathSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname } from 'node:path';
import { acceptPolicy, rewritePolicy } from '../../approvals/acceptance.ts';
import { Problem } from '../../base/problem.ts';
import { lines, type Text, verbatim } from '../../base/text.ts';
import {
  applyPlan,
  type ClientPlan,
  denialsOf,
  describePlan,
  planConnect,
  planUserHook,
  wantsUserHook,
} from '../../clients/connect.ts';
import { carryDenials } from '../../clients/denials/carry.ts';
import { cautions } from '../../clients/inspect.ts';
import type { ClientName } from '../../clients/names.ts';
import { connectOptions, PROFILES } from '../../clients/wiring.ts';
import { realOrNothing, statOrNothing } from '../../files/paths.ts';
import * as denied from '../../messages/client-denials.ts';
import { askUserHook } from '../../messages/clients.ts';
import { fileFault } from '../../messages/files.ts';
import * as say from '../../messages/init.ts';
import { ALLOWED_TOOLS_FILE } from '../../policy/names.ts';
import { InvalidPolicy, type Policy, parsePolicy } from '../../policy/parse.ts';
import { permissionsOf } from '../../policy/permissions.ts';
import { probeSandbox } from '../../sandbox/probe.ts';
import { withProjectTree } from '../../sandbox/project-tree.ts';
import { refreshAllowedTools } from '../../setup/allowed-tools.ts';
import { dailySurvey, type Findings } from '../../setup/daily.ts';
import type { FirstStage, Preset } from '../../setup/names.ts';
import { type Choices, draftPolicy } from '../../setup/policy-text.ts';
import { askPackageManager } from '../../setup/registries.ts';
import { survey } from '../../setup/survey.ts';
import { confirm } from '../../terminal/ask.ts';
import type { Handler, Invocation } from '../../terminal/command.ts';

interface Options {
  readonly client?: ClientName[];
  readonly preset?: Preset;
  readonly stage?: FirstStage;
  readonly anyCommand?: boolean;
  readonly fixtures?: boolean;
  readonly userHook?: boolean;
}
type Init = Invocation<Options>;

const blank = verbatim('');

type Interview = typeof import('../interview.ts') | undefined;

const interviewFor = async ({ options }: Init): Promise<Interview> =>
  process.stdin.isTTY && !options.yes ? await import('../interview.ts') : undefined;

/** `accepted` is where settings may come from. `written` only says which roles there are. */
async function planClients(invocation: Init, clients: readonly ClientName[], written?: Policy, accepted?: Policy) {
  const { project, options, language } = invocation;
  if (options.role && written) permissionsOf(written, options.role);
  const settings = { ...connectOptions(project, accepted?.data), role: options.role };
  const interview = await interviewFor(invocation);
  const plans: ClientPlan[] = [];
  for (const client of new Set(clients)) {
    const { title, userHook } = PROFILES[client];
    plans.push(planConnect(client, settings));
    // It writes outside the project, so `--yes` alone does not take it.
    const isOffered = !options.userHook && wantsUserHook(client, project.root);
    const isWanted = isOffered ? await interview?.askOffer(askUserHook(title), language) : options.userHook;
    if (isWanted && userHook) plans.push(planUserHook(client, project.root, true));
  }
  return plans;
}

function connect({ project, say: tell }: Init, plans: readonly ClientPlan[]): void {
  for (const plan of plans) {
    applyPlan(plan);
    tell(lines(blank, plan.closing));
  }
  for (const client of new Set(plans.map((plan) => plan.client))) cautions(client, project.root).forEach(tell);
}

/** `written`, with what the person denies to these clients' own tools. It tells them what became of each denial. */
function withDenials({ project, say: tell }: Init, written: Policy, clients: readonly ClientName[]): Policy {
  const denials = denialsOf(clients, project.root);
  const { policy, added, unfit } = carryDenials(written, denials);
  const moot = denials.filter(({ kind }) => kind === 'moot');
  if (added.length > 0) tell(denied.carried(policy.file, added));
  if (moot.length > 0) tell(denied.moot(moot));
  if (unfit.length > 0) tell(lines(...Object.values(denied.unfit(unfit))));
  return policy;
}

/** A policy that came with a clone is not accepted, and is changed only to deny more. */
async function connectOnly(invocation: Init): Promise<number> {
  const { project, options } = invocation;
  const { path, name } = project.policyFile;
  if (!options.client || options.preset || options.stage || options.anyCommand || options.fixtures) {
    throw new Problem('policy_exists', say.policyExists(path, project.root !== realpathSync('.') && !options.root));
  }
  const { policy } = project.policyFile.read();
  const written = policy instanceof InvalidPolicy ? undefined : policy;
  const accepted = project.accepted();
  const plans = await planClients(invocation, options.client, written ?? accepted, accepted);
  const narrowed = written && withDenials(invocation, written, options.client);
  const narrows = written && narrowed && narrowed !== written;
  invocation.say(lines(!narrows && say.keepingPolicy(name), ...plans.map(describePlan)));
  const isChange = narrows || plans.some(({ changes }) => changes.length > 0);
  if (isChange && !(await confirm(invocation, say.ASK.connect))) return 1;
  if (narrows) {
    const next = await rewritePolicy(project, written, narrowed.source);
    if (accepted === written) acceptPolicy(project, next, { tool: 'init' });
    invocation.say(refreshAllowedTools(project, next));
  }
  connect(invocation, plans);
  if (policy instanceof InvalidPolicy) invocation.say(lines(blank, policy.text));
  else if (accepted !== policy) invocation.say(lines(blank, say.stillToAccept(name)));
  return 0;
}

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

async function createPolicy(invocation: Init): Promise<number> {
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

  const interview = await interviewFor(invocation);
  const preset = await choosePreset(invocation, interview, hasSandbox);
  const found = withProjectTree(root, store.folder, (tree) =>
    preset === 'daily' ? dailySurvey(tree, (manager) => askPackageManager(root, manager)) : survey(tree),
  );
  const reach = (found.preset === 'daily' ? found.installs : []).map(({ manager, domains, localPorts }) =>
    say.installsReach(manager, [...domains, ...localPorts.map((port) => `localhost:${port}`)]),
  );
  invocation.say(lines(say.found(root, found.toolchains, found.suite), ...reach, sandbox.summary, sandbox.advice));

  const { choices, clients } = await choose(invocation, interview, found, hasSandbox);
  const policy = withDenials(invocation, parsePolicy(draftPolicy(found, choices, language), name), clients);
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
  invocation.say(lines(blank, say.nextSteps(plans.length > 0)));
  return 0;
}

export const init: Handler<Options> = (invocation) => {
  const { options, project } = invocation;
  const forClients = options.role ? '--role' : options.userHook && '--user-hook';
  if (forClients && !options.client) throw new Problem('usage', say.needsClient(forClients));
  return statOrNothing(project.policyFile.path) ? connectOnly(invocation) : createPolicy(invocation);
};
