import { existsSync, realpathSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, join, resolve } from 'node:path';
import { sha256 } from '../base/ids.ts';
import { Problem, problem } from '../base/problem.ts';
import { realOrNothing } from '../files/paths.ts';
import { needsWsl } from '../messages/hook.ts';
import { POLICY_FILE } from '../policy/names.ts';
import { nearestProject } from './nearest.ts';

export interface Location {
  /** Names the project, with no symlink in its path. */
  readonly root: string;
  /** Keeps the path that the person gave for it, if that leads through a link. */
  readonly linkedRoot?: string;
  readonly policyFile: string;
  readonly stateFolder: string;
}

export function stateHome(): string {
  const { DUCKGATE_STATE_DIR, XDG_STATE_HOME } = process.env;
  if (DUCKGATE_STATE_DIR) return resolve(DUCKGATE_STATE_DIR);
  if (process.platform === 'darwin') return join(homedir(), 'Library', 'Application Support', 'duckgate');
  return resolve(XDG_STATE_HOME || join(homedir(), '.local', 'state'), 'duckgate');
}

/** Finds the project's root and its policy file, from the options or the current folder. */
export function locate(options: { root?: string; policy?: string }, cwd = process.cwd()): Location {
  // Paths, links and the hook's shell all differ there, and each difference would be a way around the gate.
  if (process.platform === 'win32') throw new Problem('unsupported_platform', needsWsl);
  const given = options.root ? resolve(cwd, options.root) : nearestProject(resolve(cwd));
  if (!existsSync(given) || !statSync(given).isDirectory()) {
    throw problem(
      'no_project',
      `${given} is not a folder. Check --root.`,
      `${given} というフォルダーはありません。--root を確認してください。`,
    );
  }
  const root = realpathSync.native(given);
  const policy = options.policy ? resolve(cwd, options.policy) : join(root, POLICY_FILE);
  // Acceptance is kept by this name, so it must not depend on the way that the folder was reached.
  const policyFile = existsSync(dirname(policy))
    ? join(realpathSync.native(dirname(policy)), basename(policy))
    : policy;
  const key = sha256(root).slice(0, 12);
  const name =
    basename(root)
      .replace(/[^\w-]/g, '')
      .slice(0, 20) || 'project';
  // A shell keeps the spelling by which it came to a folder, and its agent uses that.
  const linkedRoot = [given, process.env.PWD].find((path) => path && path !== root && realOrNothing(path) === root);
  return { root, linkedRoot, policyFile, stateFolder: join(stateHome(), `${name}-${key}`) };
}
