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

export interface ConnectOptions extends Pick<Wiring, 'clientTools' | 'variables'> {
  /** The project's real, absolute root. */
  root: string;
  /** By default the role that the client has now, or else `worker`. */
  role?: string;
  /** An absolute path. */
  policyFile: string;
}

/** Whole paths: a client's PATH may lack Duckgate, or hold a folder that the agent can write. */
export const ownProgram = () => [process.execPath, realpathSync(process.argv[1] ?? '')];

export function wiringFor(profile: Profile, options: ConnectOptions): Wiring & { role: Text } {
  const { root, policyFile, clientTools, variables } = options;
  const { address, role: current } = readEntry(profile, root) ?? {};
  if (address && options.role) throw new Problem('role_by_token', say.roleByToken(profile.title));
  // Connecting again must not turn a planner into a worker unasked.
  const role = options.role ?? current ?? 'worker';
  const duckgate = ownProgram();
  // For the usual policy no root is named, so a copy or a worktree of the project finds its own.
  const place = policyFile === join(root, POLICY_FILE) ? [] : ['--root', root, '--policy', policyFile];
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
  const variables = data ? variablesIn(data) : [];
  return { root, policyFile: policyFile.path, clientTools: data?.client_tools ?? [], variables };
}
