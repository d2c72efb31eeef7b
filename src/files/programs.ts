import type { ChildProcess } from 'node:child_process';
import { accessSync, constants, statSync } from 'node:fs';
import { delimiter, isAbsolute, join } from 'node:path';
import { attempt, Problem } from '../base/problem.ts';
import { programMissing } from '../messages/sandbox.ts';
import { realOrNothing } from './paths.ts';
import { within } from './walk.ts';

export function searchPath(): string[] {
  return [...new Set((process.env.PATH ?? '').split(delimiter).filter((folder) => isAbsolute(folder)))];
}

/** Tests whether `file` is a regular file that may be run. */
export function isProgram(file: string): boolean {
  try {
    accessSync(file, constants.X_OK);
    return statSync(file).isFile();
  } catch {
    return false;
  }
}

const isOutside = (root: string, path: string) => !within(root, path) && !within(root, realOrNothing(path) ?? root);

/** Returns `PATH` without the project's folders, where an agent can put programs. */
export function pathOutside(root: string): string {
  const folders = searchPath().filter((folder) => isOutside(root, folder));
  // An empty `PATH` would mean the current folder.
  return folders.join(delimiter) || '/usr/bin:/bin';
}

/** Finds a program to run unconfined. `PATH` often leads into the project, where an agent can put programs. */
export function findProgram(name: string, root: string): string | undefined {
  return [...searchPath(), '/usr/bin', '/bin']
    .map((folder) => join(folder, name))
    .find((file) => isProgram(file) && isOutside(root, file));
}

export function requireProgram(name: string, root: string): string {
  const program = findProgram(name, root);
  if (!program) throw new Problem('sandbox_failed', programMissing(name));
  return program;
}

/** Signals a detached program's whole group, since launchers such as `npx` put the real program in a child. */
export function signalGroup({ pid }: ChildProcess, signal: NodeJS.Signals): void {
  if (pid) attempt(() => process.kill(process.platform === 'win32' ? pid : -pid, signal));
}

export const quoted = (word: string): string => `'${word.replaceAll("'", `'\\''`)}'`;
