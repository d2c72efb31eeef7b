import { spawn } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { constants } from 'node:os';
import type { Writable } from 'node:stream';
import { setTimeout as pause } from 'node:timers/promises';
import { attempt, Problem } from '../base/problem.ts';
import { quoted, requireProgram } from '../files/programs.ts';
import { didNotStart } from '../messages/sandbox.ts';
import { foregroundScript, SET_STREAMS_ASIDE, type Streams } from './terminal.ts';

export interface Launch {
  readonly argv: readonly string[];
  readonly environment: Readonly<Record<string, string | undefined>>;
  /** Says that it tells on descriptor 3 which process is the first of its namespace, as bubblewrap does. */
  readonly reportsInit?: boolean;
  /** Holds what can be read from descriptor 5. */
  readonly input?: Buffer;
  readonly streams?: Streams;
  readonly cleanUp?: () => void;
}

const STARTED = '\x06';
// Output may still come this long after the shell has ended. Only a process that left the group can use it up.
const DRAIN_MS = 1000;

/**
 * Gives the shell that a sandbox must start. A sandbox that fails exits 1 like any test, so this first writes a sign of
 * life, and only then joins standard error to the output.
 */
export function shellArgv(root: string, cwd: string, script: string, setup: readonly string[] = []): string[] {
  const bash = requireProgram('bash', root);
  const prelude = `cd -- ${quoted(cwd)} && printf '\\006' && exec -a bash "$0" --norc -c "$1" 2>&1 3>&-`;
  return [bash, '--norc', '-c', [...setup, prelude].join('\n'), bash, script];
}

const runningGroups = new Set<number>();
process.on('exit', () => {
  for (const group of runningGroups) kill(-group);
});

function kill(pid: number, signal = 'SIGKILL'): void {
  attempt(() => process.kill(pid, signal));
}

function isRunning(pid: number): boolean {
  return attempt(() => !/\) [ZX] [^)]*$/.test(readFileSync(`/proc/${pid}/stat`, 'utf8'))) ?? false;
}

/** Runs outside the sandbox: starts two helpers, and then becomes the launch itself. */
function starterScript(root: string, { reportsInit, input, streams }: Launch): string {
  const opening = [
    // What our own parent left open would be a way past every mount.
    `for fd in /dev/fd/*; do fd=\${fd##*/}; [[ $fd -le ${streams ? 7 : input ? 5 : 4} ]] || eval "exec $fd<&-"; done`,
    streams ? SET_STREAMS_ASIDE : '',
  ];
  if (streams === 'terminal') return [...opening, foregroundScript(root)].join('\n');
  return [
    ...opening,
    // The helpers must be deaf to this from their first instant, as the command may be over before they are up.
    `trap '' TERM`,
    // Descriptor 4 closes when this process dies, however it dies. bubblewrap watches for that by itself.
    reportsInit ? '' : '(read -u 4; kill -KILL 0) >&- 2>&- & exec 4<&-',
    // Node's pipes are sockets, on which `> /dev/stdout` fails. `cat` puts a real pipe in between.
    `exec > >(exec ${quoted(requireProgram('cat', root))} 3>&- 4<&-)`,
    'trap - TERM',
    'exec "$@"',
  ].join('\n');
}

/** Runs until the shell ends or `signal` fires, and leaves no process behind. Returns the exit code. */
export async function runToEnd(
  root: string,
  launch: Launch,
  signal: AbortSignal,
  onOutput: (chunk: Buffer) => void,
  onStart?: (initPid: () => number) => void,
): Promise<number> {
  if (signal.aborted) launch.cleanUp?.();
  signal.throwIfAborted();
  const pipeIf = (wanted: unknown) => (wanted ? 'pipe' : 'ignore');
  const hasTerminal = launch.streams === 'terminal';
  const helpers = [
    pipeIf(launch.reportsInit),
    pipeIf(hasTerminal || !launch.reportsInit),
    pipeIf(launch.input),
  ] as const;
  const child = spawn(
    requireProgram('bash', root),
    ['--norc', '-p', '-c', starterScript(root, launch), 'bash', ...launch.argv],
    {
      cwd: '/',
      env: launch.environment,
      stdio: launch.streams ? [0, 1, 2, ...helpers, 'pipe', 'pipe'] : ['ignore', 'pipe', 'pipe', ...helpers],
      detached: !hasTerminal,
    },
  );
  const [stdout, stderr] = child.stdio.slice(launch.streams ? 6 : 1);
  let started = false;
  let complaint = '';
  let report = '';
  stdout?.on('data', (chunk: Buffer) => {
    const first = !started && chunk.toString('latin1', 0, 1) === STARTED;
    started ||= first;
    if (first) onStart?.(initPid);
    onOutput(first ? chunk.subarray(1) : chunk);
  });
  stderr?.on('data', (chunk) => {
    complaint = (complaint + chunk).slice(0, 2000);
  });
  child.stdio[3]?.on('data', (chunk) => {
    report = (report + chunk).slice(0, 2000);
  });
  const initPid = () => Number(/"child-pid": *(\d+)/.exec(report)?.[1]);
  const closed = Promise.all(
    [stdout, stderr, child.stdio[3]].map((stream) => stream && new Promise((resolve) => stream.once('close', resolve))),
  );
  const exited = new Promise<number>((resolve, reject) => {
    child.once('error', (error) => reject(new Problem('sandbox_failed', didNotStart(error.message))));
    child.once('exit', (code, killedBy) => resolve(code ?? 128 + constants.signals[killedBy ?? 'SIGKILL']));
  });
  const group = child.pid;
  if (group === undefined) return exited;

  const [input] = child.stdio.slice(5) as (Writable | null)[];
  // A launch that fails closes these unread, and its own complaint says more.
  input?.on('error', () => {}).end(launch.input);

  const stop = () => {
    kill(initPid() || group);
    kill(-group);
  };
  runningGroups.add(group);
  signal.addEventListener('abort', stop);
  try {
    const exitCode = await exited;
    signal.removeEventListener('abort', stop);
    // Background jobs let go of the output; `cat` ignores this, and passes on the rest.
    kill(-group, 'SIGTERM');
    await Promise.race([closed, pause(DRAIN_MS, undefined, { ref: false })]);
    kill(-group);
    // A namespace's first process ends last. Until then, something could still change what we are about to read.
    if (initPid() && isRunning(initPid())) kill(initPid());
    while (initPid() && isRunning(initPid())) await pause(1);
    signal.throwIfAborted();
    if (!started) throw new Problem('sandbox_failed', didNotStart(complaint.trim() || `exit code ${exitCode}`));
    return exitCode;
  } finally {
    runningGroups.delete(group);
    for (const stream of child.stdio) stream?.destroy();
    launch.cleanUp?.();
  }
}
