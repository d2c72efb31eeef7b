import { spawnSync } from 'node:child_process';
import { mkdirSync, readFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { attempt, errorCode, errorMessage, Problem } from '../base/problem.ts';
import { type Text, verbatim } from '../base/text.ts';
import { findProgram, requireProgram } from '../files/programs.ts';
import { inScratch } from '../files/scratch.ts';
import { fileFault } from '../messages/files.ts';
import * as say from '../messages/sandbox.ts';
import { unmaskProc } from '../messages/toolchains.ts';
import { environmentFor } from './environment.ts';
import type { Backend } from './launch.ts';
import { installedToolchains, machineFor } from './machine.ts';
import { runToEnd } from './process.ts';
import { LAUNCHERS } from './run.ts';
import { runtimeEntry } from './runtime.ts';
import { seccompFilter } from './seccomp.ts';

export interface SandboxProbe {
  readonly backend: Backend | 'none';
  /** Says in one line what is in use. */
  readonly summary: Text;
  readonly warnings: readonly Text[];
  /** Says how to get a sandbox, when there is none. */
  readonly advice?: Text;
}

const PROBE_TIMEOUT_MS = 30_000;
const RETRY_AFTER_MS = 3000;
const working = new Map<string, Promise<SandboxProbe>>();

/** Tries this machine's back end by running a command. A failure is soon forgotten, so an install needs no restart. */
export async function probeSandbox(root: string, stateFolder: string): Promise<SandboxProbe> {
  const key = JSON.stringify([root, stateFolder, process.env.DUCKGATE_SANDBOX]);
  const probing = working.get(key) ?? probe(root, stateFolder);
  working.set(key, probing);
  const result = await probing.catch((error) => {
    working.delete(key);
    throw error;
  });
  if (result.backend === 'none') setTimeout(() => working.delete(key), RETRY_AFTER_MS).unref();
  return result;
}

const none = (advice: Text): SandboxProbe => ({
  backend: 'none',
  summary: say.backendInUse('none'),
  warnings: [],
  advice,
});

async function probe(root: string, stateFolder: string): Promise<SandboxProbe> {
  const chosen = process.env.DUCKGATE_SANDBOX;
  if (chosen === 'none') return none(say.switchedOffByVariable);
  const backend = chosen === 'srt' || process.platform === 'darwin' ? 'srt' : 'copy';
  try {
    const warnings = await inScratch((scratch) => tryBackend(backend, root, stateFolder, scratch));
    const summary = say.backendInUse(backend);
    return { backend, summary, warnings: [...warnings, ...(backend === 'srt' ? [] : bubblewrapWarnings(root))] };
  } catch (error) {
    // That is no fault of the sandbox, and going without one is no cure.
    if (['ENOSPC', 'EDQUOT'].includes(errorCode(error) ?? '')) throw fileFault(tmpdir(), error);
    return none(adviceFor(root, backend, error instanceof Problem ? error.text : verbatim(errorMessage(error))));
  }
}

/** Runs a command that writes. Returns warnings, or throws why it cannot. */
async function tryBackend(backend: Backend, root: string, stateFolder: string, scratch: string): Promise<Text[]> {
  const [files = '', home = '', tmp = ''] = ['files', 'home', 'tmp'].map((name) => join(scratch, name));
  for (const folder of [files, home, tmp]) mkdirSync(folder);
  const machine = machineFor({ root, stateFolder, paths: installedToolchains(root), reach: 'offline' });
  const launch = await LAUNCHERS[backend]({
    ...{ root, files, scratch, stateFolder, machine, home, tmp },
    ...{ dependencies: [], binds: [], setup: [], cwd: root, network: false },
    script: ': > probe && { type -P node || :; }',
    environment: { ...environmentFor([], 'offline'), ...machine.variables },
  });
  let output = '';
  const exitCode = await runToEnd(root, launch, AbortSignal.timeout(PROBE_TIMEOUT_MS), (chunk) => {
    output += chunk;
  });
  if (exitCode !== 0) throw new Error(output.trim());
  const [inside, outside] = [output.trim(), findProgram('node', root)];
  return !outside || inside === outside ? [] : [say.otherNodeInside(outside, inside)];
}

function bubblewrapWarnings(root: string): Text[] {
  const { stdout } = spawnSync(requireProgram('bwrap', root), ['--version'], { env: {}, encoding: 'utf8' });
  const version = /\d+\.\d+/.exec(stdout)?.[0];
  return [
    ...(version && version.localeCompare('0.12', 'en', { numeric: true }) < 0 ? [say.oldBubblewrap(version)] : []),
    ...(seccompFilter() ? [] : [say.noFilter(process.arch)]),
  ];
}

function appArmorRestricts(): boolean {
  return attempt(() => readFileSync('/proc/sys/kernel/apparmor_restrict_unprivileged_userns', 'utf8').trim()) === '1';
}

function adviceFor(root: string, backend: Backend, reason: Text): Text {
  if (backend === 'srt') return runtimeEntry() ? say.runtimeFailed(reason) : say.getRuntime;
  if (process.platform !== 'linux') return say.getLinux;
  const bwrap = findProgram('bwrap', root);
  if (!bwrap) return say.getBubblewrap;
  if (/mount (proc|.*\/proc)/.test(reason.en)) return unmaskProc;
  return appArmorRestricts() ? say.allowInAppArmor(bwrap) : say.allowNamespaces(reason);
}
