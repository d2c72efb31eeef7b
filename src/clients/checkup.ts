import { lines, type Text } from '../base/text.ts';
import { statOrNothing } from '../files/paths.ts';
import { findProgram } from '../files/programs.ts';
import { IgnoreRules } from '../git/ignore-rules.ts';
import { MERGE_NEEDS_GIT } from '../git/merge.ts';
import { ProjectTree } from '../git/project-tree.ts';
import { git } from '../git/run.ts';
import * as say from '../messages/doctor.ts';
import { errorsNoted, wayOut } from '../messages/recovery.ts';
import { copiesTake } from '../messages/working-copy.ts';
import { allEntries, type PolicyData } from '../policy/schema.ts';
import type { Project } from '../project/project.ts';
import { probeSandbox } from '../sandbox/probe.ts';
import { diagnosticsFile } from '../store/diagnostics.ts';
import { checkLogWritable, verifyLog } from '../store/log.ts';
import { measureCopies } from '../working-copy/spares.ts';
import { recover } from '../workspace/journal.ts';
import { checkEndpoints } from './endpoints.ts';
import { type Finding, fail, failureOf, ok, warn } from './finding.ts';
import { hasBeenConnected, inspectClients } from './inspect.ts';
import { CLIENT_NAMES } from './names.ts';
import { connectOptions } from './wiring.ts';

const DAY = 86_400_000;

async function attempt(fix: Text, check: () => Finding[] | Promise<Finding[]>): Promise<Finding[]> {
  try {
    return await check();
  } catch (error) {
    return [failureOf(error, fix)];
  }
}

function checkAcceptance(project: Project): Finding[] {
  const { accepted, edited } = project.policies();
  const findings = [edited ? warn('policy_edited', say.policyEdited) : ok('policy_accepted', say.policyAccepted)];
  const { client_tools: kept = [], mode } = accepted.data;
  if (mode === 'trusted') findings.push(warn('asks_nothing', say.asksNothing));
  if (kept.length > 0) findings.push(warn('client_tools', say.keptTools(kept)));
  return findings;
}

function checkStore({ store }: Project): Finding[] {
  checkLogWritable(store);
  const { broken_at: brokenAt, rows } = verifyLog(store);
  const noted = diagnosticsFile(store.folder);
  const hasNews = Date.now() - (statOrNothing(noted)?.mtimeMs ?? 0) < DAY;
  return [
    brokenAt ? fail('log_broken', say.logBroken(brokenAt)) : ok('store_works', say.storeWorks(store.folder, rows)),
    ...(hasNews ? [warn('errors_noted', errorsNoted(noted))] : []),
  ];
}

async function checkSandbox({ root, store }: Project, data: PolicyData | undefined): Promise<Finding[]> {
  if (data?.sandbox === 'off') return [warn('sandbox_off', say.sandboxOff)];
  const { summary, advice, warnings } = await probeSandbox(root, store.folder);
  if (!advice) {
    const doubts = warnings.map((message) => warn('sandbox_doubt', { message, fix: say.thenCheckAgain }));
    const copies = await measureCopies(store.folder);
    return [ok('sandbox_works', lines(summary, copies.count > 0 && copiesTake(copies))), ...doubts];
  }
  const entries = data ? allEntries(data).map(({ entry }) => entry) : [];
  // An unconfined command could answer its own requests. Where none may run, none can.
  const level = entries.some(({ name }) => name === 'shell_exec') ? fail : warn;
  return [level('no_sandbox', { message: summary, fix: advice })];
}

/** Without git, the gate refuses every folder that has ignore rules. */
async function checkGitIsNeedless(root: string): Promise<Finding[]> {
  new IgnoreRules(root).requireGitFor((await ProjectTree.read(root)).folders);
  return [];
}

async function checkGit({ root }: Project): Promise<Finding[]> {
  if (!findProgram('git', root)) return attempt(say.thenCheckAgain, () => checkGitIsNeedless(root));
  const version = /\d+\.\d+/.exec(await git({ root, top: root }, ['version']).catch(() => ''))?.[0];
  const isOld = version && version.localeCompare(MERGE_NEEDS_GIT, 'en', { numeric: true }) < 0;
  return isOld ? [warn('git_old', say.gitIsOld(version, MERGE_NEEDS_GIT))] : [];
}

/** Every finding, by area. A check is left out when one that it builds on has failed. */
export async function checkup(project: Project, canRun: boolean): Promise<Record<string, Finding[]>> {
  const passed = (findings: Finding[]) => findings.every(({ level }) => level !== 'fail');
  const policy = await attempt(say.mendPolicy, () => [
    ok('policy_valid', say.policyValid(project.policyFile.valid().file)),
  ]);
  const store = await attempt(say.thenCheckAgain, () => checkStore(project));
  if (passed(store)) store.push(...(await attempt(wayOut, () => recover(project).then(() => []))));
  const isReadable = passed(policy) && !store.some(({ code }) => code === 'store_unavailable');
  const acceptance = isReadable ? await attempt(say.acceptPolicy, () => checkAcceptance(project)) : [];
  const inForce = isReadable ? (project.accepted() ?? project.policyFile.valid()) : undefined;
  const data = inForce?.data;
  const sandbox = passed(store) ? await attempt(say.thenCheckAgain, () => checkSandbox(project, data)) : [];
  const servers = inForce ? checkEndpoints(project, inForce) : [];
  // A denial in the file holds at once, accepted or not.
  const written = isReadable ? project.policyFile.valid() : undefined;
  // Under `run` no client setting is part of the boundary.
  const onlyRuns = canRun && !CLIENT_NAMES.some((name) => hasBeenConnected(name, project.root));
  const clients = onlyRuns ? {} : inspectClients(connectOptions(project, data), written);
  return { policy, acceptance, store, sandbox, git: await checkGit(project), servers, ...clients };
}
