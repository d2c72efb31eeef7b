import { realpathSync } from 'node:fs';
import { join } from 'node:path';
import { Problem } from '../base/problem.ts';
import type { Text } from '../base/text.ts';
import * as say from '../messages/clients.ts';
import { POLICY_FILE } from '../policy/names.ts';
import { allEntries, type PolicyData } from '../policy/schema.ts';
import type { Project } from '../project/project.ts';
import { endpointsOf, variablesOf } from '../upstream/endpoint.ts';
import { readEntry } from './entry.ts';
import type { ClientName } from './names.ts';
import type { Profile, Wiring } from './profile.ts';
import { claude } from './profiles/claude.ts';
import { codex } from './profiles/codex.ts';
import { gemini } from './profiles/gemini.ts';
import { opencode } from './profiles/opencode.ts';

export const PROFILES: Record<ClientName, Profile> = { claude, codex, gemini, opencode };

export interface ConnectOptions {
  /** The project's real, absolute root. */
  root: string;
  /** By default the role that the client has now, or else `worker`. */
  role?: string;
  /** An absolute path, only if the policy is not the root's `duckgate.yaml`. */
  policyFile?: string;
  /** The policy's `client_tools`. */
  clientTools?: readonly string[];
  /** The names of the variables that the policy takes from Duckgate's environment. */
  variables?: readonly string[];
}

/** Whole paths: a client's PATH may lack Duckgate, or hold a folder that the agent can write. */
export const ownProgram = () => [process.execPath, realpathSync(process.argv[1] ?? '')];

export function wiringFor(profile: Profile, options: ConnectOptions): Wiring & { role: Text } {
  const { root, policyFile, clientTools = [], variables = [] } = options;
  const { address, role: current } = readEntry(profile, root) ?? {};
  if (address && options.role) throw new Problem('role_by_token', say.roleByToken(profile.title));
  // Connecting again must not turn a planner into a worker unasked.
  const role = options.role ?? current ?? 'worker';
  const duckgate = ownProgram();
  // Otherwise no root is named, so a copy or a worktree of the project finds its own.
  const place = policyFile ? ['--root', root, '--policy', policyFile] : [];
  return {
    role: address ? say.roleAt(address) : say.roleNamed(role),
    serve: address ? undefined : [...duckgate, 'serve', '--role', role, ...place],
    hook: [...duckgate, 'hook', profile.name, ...place],
    clientTools,
    variables,
  };
}

function variablesIn(data: PolicyData): string[] {
  const entries = allEntries(data).map(({ entry }) => entry);
  return [
    ...Object.values(endpointsOf(data)).flatMap(variablesOf),
    ...entries.flatMap((entry) => (entry.name === 'shell_exec' && entry.env) || []),
  ];
}

export function connectOptions({ root, policyFile }: Project, data: PolicyData | undefined): ConnectOptions {
  const isUsual = policyFile.path === join(root, POLICY_FILE);
  return {
    root,
    policyFile: isUsual ? undefined : policyFile.path,
    clientTools: data?.client_tools,
    variables: data && variablesIn(data),
  };
}
