import { homedir, tmpdir } from 'node:os';
import { environmentFor } from './environment.ts';
import { runToEnd, shellArgv } from './process.ts';
import type { Command } from './task-sandbox.ts';

/** With no sandbox, a command runs in place. It still gets rebuilt variables, and its process group still ends. */
export function runUnconfined(
  root: string,
  { script, cwd, variables, signal, onOutput }: Pick<Command, 'script' | 'cwd' | 'variables' | 'signal' | 'onOutput'>,
): Promise<number> {
  const environment = { HOME: homedir(), TMPDIR: tmpdir(), ...environmentFor(variables, true) };
  return runToEnd(root, { argv: shellArgv(root, cwd, script), environment }, signal, onOutput);
}
