import { homedir, totalmem } from 'node:os';
import { DEFAULT_PROCESSES } from '../base/command-limits.ts';
import type { Text } from '../base/text.ts';
import { needsBubblewrap } from '../messages/sandbox.ts';
import type { CommandTerms } from '../policy/command-terms.ts';
import { certificatePaths, environmentFor, type Reach } from './environment.ts';
import type { Backend } from './launch.ts';
import { hoistedDependencies, installedToolchains } from './machine.ts';
import { type PlannedToolchains, planToolchains } from './toolchains.ts';

/** Fixes how one command runs, before the person is asked. Plans are compared, so equal inputs give equal plans. */
export interface SandboxPlan extends Omit<CommandTerms, 'toolchainPaths' | 'variables'> {
  /** Is left out where it runs in place, with no sandbox. */
  readonly backend?: Backend;
  readonly script: string;
  /** Names its folder, from the root. */
  readonly cwd: string;
  /** Says that it is a job: while it runs, the working copy follows the project by events. */
  readonly background?: boolean;
  /** Says that it gets a proxy: the policy lists domains for it, or it may ask for an install's. */
  readonly online?: boolean;
  readonly reach: Reach;
  /** Limits its processes and threads. Like `memoryBytes`, it holds under bubblewrap only. */
  readonly processes: number;
  readonly memoryBytes: number;
  /** Lists what it sees of the machine, read-only. The folders that its dependencies link to come on top. */
  readonly mounts: readonly string[];
  /** Lists the files of the person's own certificate authorities. */
  readonly certificates: readonly string[];
  readonly toolchains: PlannedToolchains;
  readonly environment: Readonly<Record<string, string>>;
}

const LARGEST_MEMORY_SHARE = 0.75;
const TOOLCHAINS_LAST_MS = 60_000;
let known: { key: string; at: number; paths: string[] } | undefined;

function toolchainsOf(root: string): string[] {
  const key = `${root}\0${process.env.PATH}`;
  if (known?.key !== key || Math.abs(Date.now() - known.at) > TOOLCHAINS_LAST_MS) {
    known = { key, at: Date.now(), paths: installedToolchains(root) };
  }
  return known.paths;
}

/** Respells a path in the home folder with `~/`, so that it appears under the command's own `HOME` too. */
const fromHome = (path: string) => (path.startsWith(`${homedir()}/`) ? `~${path.slice(homedir().length)}` : path);

/** Turns the policy's terms for a command into its plan: its mounts, variables, caches and reach. */
export function planSandbox(
  root: string,
  command: Pick<SandboxPlan, 'backend' | 'script' | 'cwd' | 'background' | 'online'>,
  { toolchainPaths, variables, ...terms }: CommandTerms,
): SandboxPlan {
  const network = terms.network || !command.backend;
  const { reach, certificates: named, ...toolchains } = planToolchains(root, { ...command, ...terms, network });
  const certificates = reach === 'offline' ? [] : [...certificatePaths(), ...named];
  const mounts = command.backend
    ? [...toolchainsOf(root), ...hoistedDependencies(root), ...toolchainPaths.map(fromHome), ...certificates]
    : [];
  return {
    ...command,
    ...terms,
    network,
    reach,
    mounts,
    processes: terms.maxProcesses ?? DEFAULT_PROCESSES,
    memoryBytes: Math.min(terms.maxMemory ?? Infinity, Math.floor(totalmem() * LARGEST_MEMORY_SHARE)),
    certificates,
    toolchains,
    environment: environmentFor(variables, reach),
  };
}

/** Says why the plan's back end cannot run it as planned, if it cannot. */
export function unsupportedBy(plan: SandboxPlan): Text | undefined {
  const { backend } = plan;
  if (backend === 'copy') return undefined;
  const demands = {
    background: plan.background,
    domains: plan.online && !backend,
    // With the whole network, every port is within reach already.
    local_ports: plan.localPorts.length > 0 && !(backend && plan.network),
    send: plan.view.envFiles.some(({ host }) => host) && !plan.network,
    registry_logins: plan.registryLogins && plan.reach === 'proxy' && plan.domains.length > 0,
    max_processes: plan.maxProcesses,
    max_memory: plan.maxMemory,
  };
  const unmet = Object.entries(demands).flatMap(([key, asked]) => (asked ? key : []));
  return unmet.length > 0 ? needsBubblewrap(unmet, backend !== undefined) : undefined;
}
