import { homedir, tmpdir } from 'node:os';
import { join } from 'node:path';
import { runToEnd, shellArgv } from './process.ts';
import type { Command } from './run.ts';

/** Runs a command in place, with no sandbox. It still gets rebuilt variables, and its process group still ends. */
export function runUnconfined(
  root: string,
  { script, cwd, environment, signal, onOutput, onStart }: Command,
): Promise<number> {
  const launch = {
    argv: shellArgv(root, join(root, cwd), script),
    environment: { HOME: homedir(), TMPDIR: tmpdir(), ...environment },
  };
  return runToEnd(root, launch, signal, onOutput, onStart);
}
