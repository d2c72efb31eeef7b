import { execFileSync } from 'node:child_process';
import { chmodSync } from 'node:fs';
import { devNull } from 'node:os';
import { join } from 'node:path';
import { scratch, writeFiles } from '../support/scratch.ts';

/** Keeps the developer's own git settings and tokens out of the tests. */
export const GIT_ENV = {
  GIT_CONFIG_GLOBAL: devNull,
  GIT_CONFIG_NOSYSTEM: '1',
  GIT_AUTHOR_NAME: 'Hana',
  GIT_AUTHOR_EMAIL: 'hana@example.com',
  GIT_COMMITTER_NAME: 'Hana',
  GIT_COMMITTER_EMAIL: 'hana@example.com',
};

/** Plain git, as the person runs it. */
export function plainGit(folder, ...args) {
  const env = { PATH: process.env.PATH, ...GIT_ENV };
  const options = { cwd: folder, env, encoding: 'utf8', stdio: 'pipe' } as const;
  return execFileSync('git', ['-c', 'core.quotePath=false', ...args], options).trimEnd();
}

export function commitFiles(folder, files, message = 'Work') {
  writeFiles(folder, files);
  plainGit(folder, 'add', '--all');
  plainGit(folder, 'commit', '--quiet', '--allow-empty', '--message', message);
  return plainGit(folder, 'rev-parse', 'HEAD');
}

/** Makes `folder` a repository with one commit on `main`. */
export function startRepository(folder, files = {}) {
  plainGit(folder, 'init', '--quiet', '--initial-branch=main');
  commitFiles(folder, files, 'Start');
  return folder;
}

export function addBareRemote(folder, defaultBranch = 'main') {
  const remote = scratch();
  plainGit(remote, 'init', '--quiet', '--bare', `--initial-branch=${defaultBranch}`);
  plainGit(folder, 'remote', 'add', 'origin', remote);
  plainGit(folder, 'push', '--quiet', 'origin', `HEAD:refs/heads/${defaultBranch}`);
  return remote;
}

export function writeScript(folder, path, body) {
  writeFiles(folder, { [path]: `#!/bin/sh\n${body}\n` });
  chmodSync(join(folder, path), 0o755);
  return join(folder, path);
}

/** Commits `files` to a branch that starts at `HEAD`, and comes back. `null` deletes a file. */
export function commitOnBranch(folder, branch, files, message = 'Their work') {
  plainGit(folder, 'switch', '--quiet', '--create', branch);
  for (const [path, content] of Object.entries(files)) if (content === null) plainGit(folder, 'rm', '--quiet', path);
  const written = Object.entries(files).filter(([, content]) => content !== null);
  writeFiles(folder, Object.fromEntries(written));
  if (written.length > 0) plainGit(folder, 'add', '--force', '--', ...written.map(([path]) => path));
  plainGit(folder, 'commit', '--quiet', '--message', message);
  plainGit(folder, 'switch', '--quiet', '-');
}
