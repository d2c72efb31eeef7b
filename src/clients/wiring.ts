import { realpathSync } from 'node:fs';
import { join } from 'node:path';
import type { Project } from '../gate/project.ts';
import { POLICY_FILE } from '../policy/names.ts';
import type { PolicyData } from '../policy/schema.ts';
import { type ClientName, SERVER_NAME } from './names.ts';
import type { Profile, Wiring } from './profile.ts';
import { claude } from './profiles/claude.ts';
import { codex } from './profiles/codex.ts';
import { gemini } from './profiles/gemini.ts';
import { opencode } from './profiles/opencode.ts';
import { readSettings } from './settings/file.ts';
import { listAt, valueAt } from './settings/format.ts';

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
}

/** The client's entry for Duckgate's server, as it is now. */
export function serverEntry(profile: Profile, root: string): unknown {
  const [{ file }] = profile.files(root);
  return valueAt(readSettings(join(root, file), file).data, [profile.serversKey, SERVER_NAME]);
}

function flagValue(entry: unknown, flag: string): string | undefined {
  const words = [...listAt(entry, ['command']), ...listAt(entry, ['args'])].map(String);
  const joined = words.findLast((word) => word.startsWith(`${flag}=`));
  if (joined) return joined.slice(flag.length + 1);
  return words.includes(flag) ? words[words.lastIndexOf(flag) + 1] : undefined;
}

export function wiringFor(profile: Profile, options: ConnectOptions): Wiring & { role: string } {
  const { root, policyFile, clientTools = [] } = options;
  // Connecting again must not turn a planner into a worker unasked.
  const role = options.role ?? flagValue(serverEntry(profile, root), '--role') ?? 'worker';
  // Whole paths: a client's PATH may lack Duckgate, or hold a folder that the agent can write.
  const duckgate = [process.execPath, realpathSync(process.argv[1] ?? '')];
  // Otherwise no root is named, so a copy or a worktree of the project finds its own.
  const place = policyFile ? ['--root', root, '--policy', policyFile] : [];
  return {
    role,
    serve: [...duckgate, 'serve', '--role', role, ...place],
    hook: [...duckgate, 'hook', profile.name, ...place],
    clientTools,
  };
}

export function connectOptions({ root, policyFile }: Project, data: PolicyData | undefined): ConnectOptions {
  const isUsual = policyFile.path === join(root, POLICY_FILE);
  return { root, policyFile: isUsual ? undefined : policyFile.path, clientTools: data?.client_tools };
}
