import { existsSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { isProgram } from '../files/programs.ts';
import { gitProblems } from '../messages/git-problems.ts';
import { type Repository, sectionNames } from './repository.ts';
import { type GitOptions, tryGit } from './run.ts';

/** Lists the hooks that plain git runs for each operation. */
export const HOOKS = {
  branch: ['post-checkout'],
  commit: ['pre-commit', 'prepare-commit-msg', 'commit-msg', 'post-commit'],
  merge: ['post-merge'],
  /** Lists hooks that never run for a clean merge, as the gate makes its commit before any file is written. */
  mergeCommit: ['pre-merge-commit', 'prepare-commit-msg', 'commit-msg'],
  push: ['pre-push'],
};

export interface Performing {
  readonly hooks: boolean;
  readonly signal?: AbortSignal;
}

function isInstalled({ hooksDir, config }: Repository, hook: string): boolean {
  if (sectionNames(config, 'hook').some((name) => config.get(`hook.${name}.event`) === hook)) return true;
  // Husky installs a stub for every hook; the real ones are one folder up.
  if (basename(hooksDir) === '_') return existsSync(join(dirname(hooksDir), hook));
  return isProgram(join(hooksDir, hook));
}

/** Lists the hooks that plain git would run for this operation. */
export function installedHooks(repository: Repository, operation: keyof typeof HOOKS): string[] {
  return HOOKS[operation].filter((hook) => isInstalled(repository, hook));
}

export async function runHook(repository: Repository, hook: string, args: readonly string[], options: GitOptions) {
  const command = ['hook', 'run', '--ignore-missing', hook, '--', ...args];
  const { exitCode, stderr } = await tryGit(repository, command, { ...options, hooks: true });
  if (/'hook' is not a git command/.test(stderr)) throw gitProblems.tooOld('hook', '2.36');
  if (exitCode !== 0) throw gitProblems.hookRefused(hook, stderr);
}
