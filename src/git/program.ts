import { type ChildProcess, spawn } from 'node:child_process';
import { signalGroup } from '../files/programs.ts';

export interface ProgramOptions {
  readonly cwd: string;
  readonly env: NodeJS.ProcessEnv;
  readonly timeoutMs: number;
  readonly input?: string | Buffer;
  readonly signal?: AbortSignal;
}

export interface Finished {
  readonly exitCode: number | null;
  readonly stdout: Buffer;
  readonly stderr: string;
  readonly stopped?: 'timeout' | 'cancelled' | 'too_much_output';
}

const MOST_OUTPUT_BYTES = 256 * 1024 * 1024;
// A helper that outlives the program (a shared ssh connection, a hook's daemon) keeps its pipes open.
const PIPE_GRACE_MS = 2_000;
const KILL_GRACE_MS = 2_000;

const running = new Set<ChildProcess>();
process.on('exit', () => {
  for (const child of running) signalGroup(child, 'SIGTERM');
});

/** Runs a program with no terminal to ask on, and always comes back. Rejects only if it cannot start. */
export function runProgram(program: string, args: readonly string[], options: ProgramOptions): Promise<Finished> {
  return new Promise((resolve, reject) => {
    const child = spawn(program, args, {
      cwd: options.cwd,
      env: options.env,
      detached: process.platform !== 'win32',
      windowsHide: true,
    });
    child.on('error', reject);
    if (child.pid === undefined) return;
    running.add(child);

    let stopped: Finished['stopped'];
    const timers = [setTimeout(() => stop('timeout'), options.timeoutMs)];
    const stop = (reason: Finished['stopped']) => {
      if (stopped || !running.has(child)) return;
      stopped = reason;
      // Git removes its lock files on SIGTERM, so that comes first.
      signalGroup(child, 'SIGTERM');
      timers.push(setTimeout(() => signalGroup(child, 'SIGKILL'), KILL_GRACE_MS));
    };
    const cancel = () => stop('cancelled');
    options.signal?.addEventListener('abort', cancel);
    if (options.signal?.aborted) cancel();

    const stdout: Buffer[] = [];
    const stderr: Buffer[] = [];
    let size = 0;
    const collect = (chunks: Buffer[]) => (chunk: Buffer) => {
      size += chunk.length;
      if (size > MOST_OUTPUT_BYTES) stop('too_much_output');
      else chunks.push(chunk);
    };
    child.stdout.on('data', collect(stdout));
    child.stderr.on('data', collect(stderr));
    // A program may end without reading its input; the exit code tells the story.
    child.stdin.on('error', () => {});
    child.stdin.end(options.input);

    const closePipes = () => {
      child.stdout.destroy();
      child.stderr.destroy();
    };
    child.on('exit', () => {
      running.delete(child);
      timers.push(setTimeout(() => setImmediate(closePipes), PIPE_GRACE_MS));
    });
    child.on('close', (exitCode) => {
      for (const timer of timers) clearTimeout(timer);
      options.signal?.removeEventListener('abort', cancel);
      if (stopped) signalGroup(child, 'SIGKILL');
      if (size > MOST_OUTPUT_BYTES) stopped = 'too_much_output';
      resolve({ exitCode, stdout: Buffer.concat(stdout), stderr: Buffer.concat(stderr).toString(), stopped });
    });
  });
}
