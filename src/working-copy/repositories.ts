import { mkdirSync, readdirSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { LIMITS } from '../base/limits.ts';
import { attempt } from '../base/problem.ts';
import { clearTree, removeTree, statsAt } from '../files/walk.ts';
import type { Mounts } from '../git/private/terms.ts';
import { gitProblems } from '../messages/git-problems.ts';
import { type Command, Sandbox, type Site } from '../sandbox/run.ts';

// This file says where the private repositories of drafts live, and how the gate runs git in one.

const TIMEOUT_MS = 2 * 60_000;

export const repositoryFolder = (stateFolder: string, draft: string) => join(stateFolder, 'repositories', draft);

/** Gives one draft's repository to another, as when it is discarded into a bin. */
export function moveRepository(stateFolder: string, from: string, to: string): void {
  const [source, target] = [repositoryFolder(stateFolder, from), repositoryFolder(stateFolder, to)];
  if (!statsAt(source)) return;
  removeTree(target);
  renameSync(source, target);
}

/** Removes each repository that nothing needs. What this cannot remove, the next time tries again. */
export async function pruneRepositories(stateFolder: string, isNeeded: (draft: string) => boolean): Promise<void> {
  for (const draft of attempt(() => readdirSync(repositoryFolder(stateFolder, ''))) ?? []) {
    if (!isNeeded(draft)) await clearTree(repositoryFolder(stateFolder, draft)).catch(() => {});
  }
}

/**
 * Runs one of the gate's git scripts in the sandbox of `like`, offline, with an empty folder in place of the project.
 * `folder` is for what that needs. Gives what the script printed, or throws `git_failed`.
 */
export async function runConfinedGit(
  {
    root,
    folder,
    like,
    site,
  }: { root: string; folder: string; like: Command; site: Pick<Site, 'stateFolder' | 'machine'> },
  script: string,
  mounts: Mounts,
): Promise<Buffer> {
  const files = join(folder, 'files');
  mkdirSync(files, { recursive: true });
  const printed: Buffer[] = [];
  const overflow = new AbortController();
  let size = 0;
  const command: Command = {
    ...{
      ...like,
      script,
      cwd: '',
      fresh: true,
      background: false,
      agent: undefined,
      stop: undefined,
      onStart: undefined,
    },
    ...{ network: false, online: false, reach: 'offline', localPorts: [], publishPorts: [] },
    signal: AbortSignal.any([overflow.signal, AbortSignal.timeout(TIMEOUT_MS)]),
    onOutput(chunk) {
      size += chunk.length;
      if (size > LIMITS.changesetBytes) overflow.abort(gitProblems.stopped('', 'too_much_output'));
      else printed.push(chunk);
    },
  };
  const bare = { ...site, ...mounts, files, dependencies: [], bytesWritten: async () => 0 };
  const exitCode = await new Sandbox(root, folder).run(like.backend ?? 'copy', command, bare);
  if (exitCode !== 0) throw gitProblems.failed('', `exit code ${exitCode}`);
  return Buffer.concat(printed);
}
