import { accessSync, constants, statSync } from 'node:fs';
import { delimiter, isAbsolute, join } from 'node:path';
import { Problem } from '../base/problem.ts';
import { programMissing } from '../messages/sandbox.ts';
import { realOrNothing } from './paths.ts';
import { within } from './walk.ts';

export function searchPath(): string[] {
  return [...new Set((process.env.PATH ?? '').split(delimiter).filter((folder) => isAbsolute(folder)))];
}

export function isProgram(file: string): boolean {
  try {
    accessSync(file, constants.X_OK);
    return statSync(file).isFile();
  } catch {
    return false;
  }
}

/** Finds a program to run unconfined. `PATH` often leads into the project, where an agent can put programs. */
export function findProgram(name: string, root: string): string | undefined {
  return [...searchPath(), '/usr/bin', '/bin']
    .map((folder) => join(folder, name))
    .find((file) => isProgram(file) && !within(root, file) && !within(root, realOrNothing(file) ?? root));
}

export function requireProgram(name: string, root: string): string {
  const program = findProgram(name, root);
  if (!program) throw new Problem('sandbox_failed', programMissing(name));
  return program;
}

export const quoted = (word: string): string => `'${word.replaceAll("'", `'\\''`)}'`;
