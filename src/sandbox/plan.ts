import type { CommandTerms } from '../policy/command-terms.ts';
import { certificatePaths, environmentFor, type Reach } from './environment.ts';
import type { Backend } from './layer.ts';
import { installedToolchains } from './toolchains.ts';

/** How one command runs, fixed before the person is asked. Plans are compared, so equal inputs give equal plans. */
export interface SandboxPlan extends Omit<CommandTerms, 'toolchainPaths' | 'variables'> {
  /** Left out where it runs in place, with no sandbox. */
  readonly backend?: Backend;
  readonly script: string;
  /** From the root. */
  readonly cwd: string;
  /** It is a job: it runs on a mirror of its own, which follows the project. */
  readonly background?: boolean;
  readonly reach: Reach;
  /** What it sees of the machine, read-only. The folders that the project's dependencies link to come on top. */
  readonly mounts: readonly string[];
  readonly environment: Readonly<Record<string, string>>;
}

const TOOLCHAINS_LAST_MS = 60_000;
let known: { key: string; at: number; paths: string[] } | undefined;

function toolchainsOf(root: string): string[] {
  const key = `${root}\0${process.env.PATH}`;
  if (known?.key !== key || Math.abs(Date.now() - known.at) > TOOLCHAINS_LAST_MS) {
    known = { key, at: Date.now(), paths: installedToolchains(root) };
  }
  return known.paths;
}

/** `online` says that the gate's proxy will carry its connections. */
export function planSandbox(
  root: string,
  { online, ...command }: Pick<SandboxPlan, 'backend' | 'script' | 'cwd' | 'background'> & { online?: boolean },
  { toolchainPaths, variables, ...terms }: CommandTerms,
): SandboxPlan {
  const network = terms.network || !command.backend;
  const reach = network ? 'network' : online ? 'proxy' : 'offline';
  const mounts = command.backend
    ? [...toolchainsOf(root), ...toolchainPaths, ...(reach === 'offline' ? [] : certificatePaths())]
    : [];
  return { ...command, ...terms, network, reach, mounts, environment: environmentFor(variables, reach) };
}
