import { mkdirSync, readdirSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { errorMessage, Problem } from '../base/problem.ts';
import { type Text, verbatim } from '../base/text.ts';
import { ignoresCase } from '../files/letter-case.ts';
import { findProgram, quoted } from '../files/programs.ts';
import { statsAt } from '../files/walk.ts';
import { GitKnowledge } from '../git/ignore-rules.ts';
import * as say from '../messages/sandbox.ts';
import type { View } from '../working-copy/view.ts';
import { BACKENDS, makeScratchFolder, removeScratchFolder } from './backends.ts';
import { environmentFor } from './environment.ts';
import type { Backend } from './launch.ts';
import { bubblewrapMinor } from './overlay-mount.ts';
import { runToEnd } from './process.ts';
import { runtimeEntry } from './runtime.ts';
import { seccompFilter } from './seccomp.ts';
import { installedToolchains, machineFor } from './toolchains.ts';

export interface SandboxProbe {
  readonly backend: Backend | 'none';
  /** One line on what is in use. */
  readonly summary: Text;
  /** The back ends that were tried first, and why each failed. */
  readonly failures: readonly { readonly backend: Backend; readonly reason: Text }[];
  readonly warnings: readonly Text[];
  /** How to get a sandbox, when there is none. */
  readonly advice?: Text;
}

const PROBE_TIMEOUT_MS = 30_000;
const RETRY_AFTER_MS = 3000;
const working = new Map<string, Promise<SandboxProbe>>();

/** Finds the best back end by running a command on each. A failure is soon forgotten, so an install needs no restart. */
export async function probeSandbox(root: string, stateFolder: string): Promise<SandboxProbe> {
  const key = JSON.stringify([root, stateFolder, process.env.DUCKGATE_SANDBOX]);
  const probing = working.get(key) ?? probe(realpathSync(root), stateFolder);
  working.set(key, probing);
  const result = await probing;
  if (result.backend === 'none') setTimeout(() => working.delete(key), RETRY_AFTER_MS).unref();
  return result;
}

async function probe(root: string, stateFolder: string): Promise<SandboxProbe> {
  const failures: { backend: Backend; reason: Text }[] = [];
  const chosen = process.env.DUCKGATE_SANDBOX;
  const usual: Backend[] = process.platform === 'linux' ? ['overlay', 'copy'] : [];
  if (process.platform === 'darwin') usual.push('srt');
  const candidates = chosen ? (Object.keys(BACKENDS) as Backend[]).filter((backend) => backend === chosen) : usual;

  for (const backend of candidates) {
    try {
      const warnings = await tryBackend(backend, root, stateFolder);
      return {
        backend,
        summary: say.backendInUse(backend),
        failures,
        warnings: [...warnings, ...(backend === 'srt' ? [] : bubblewrapWarnings(root))],
      };
    } catch (error) {
      failures.push({ backend, reason: error instanceof Problem ? error.text : verbatim(errorMessage(error)) });
    }
  }
  const advice =
    chosen && candidates.length === 0 ? say.chosenByVariable(chosen) : adviceFor(root, failures[0]?.reason);
  return { backend: 'none', summary: say.backendInUse('none'), failures, warnings: [], advice };
}

/** Runs a command that writes, on the real root and state folder. Returns warnings, or throws why it cannot. */
async function tryBackend(backend: Backend, root: string, stateFolder: string): Promise<Text[]> {
  if (backend === 'overlay' && ignoresCase(root)) throw new Problem('sandbox_failed', say.overlayNeedsCase);
  const folder = makeScratchFolder(stateFolder);
  try {
    const layer = new BACKENDS[backend](folder, root);
    const view = bareView(root, folder);
    await layer.prepare(view);
    const [home, tmp] = [join(folder, 'home'), join(folder, 'tmp')];
    mkdirSync(home);
    mkdirSync(tmp);
    const state = realpathSync(stateFolder);
    const machine = machineFor({ root, stateFolder: state, paths: installedToolchains(root), reach: 'offline' });
    const environment = { ...environmentFor([], 'offline'), ...machine.variables };
    // An overlay can mount and still refuse to change a file of another owner or group.
    const existing = backend === 'overlay' ? smallFilesIn(root) : [];
    const writes = [...existing.map((name) => `: >> ${quoted(`./${name}`)}`), ': > .duckgate-probe'];
    const script = `${writes.join(' && ')} && { type -P node || :; }`;
    const spec = {
      root,
      stateFolder: state,
      script,
      setup: [],
      cwd: root,
      environment,
      network: false,
      machine,
      binds: [],
      home,
      tmp,
    };

    let output = '';
    const exitCode = await runToEnd(root, await layer.launch(spec), AbortSignal.timeout(PROBE_TIMEOUT_MS), (chunk) => {
      output += chunk;
    });
    if (exitCode !== 0 || !(await layer.takeWrites(view, join(folder, 'writes'))).written.has('.duckgate-probe'))
      throw new Error(output.trim());
    const [inside, outside] = [output.trim(), findProgram('node', root)];
    const sameNode = !outside || inside === outside || inside.startsWith(layer.alias ?? root);
    return sameNode ? [] : [say.otherNodeInside(outside, inside)];
  } finally {
    removeScratchFolder(folder);
  }
}

/** Hides nothing and copies nothing. Only the probe's own fixed script ever runs on it. */
function bareView(root: string, scratch: string): View {
  const no = () => false;
  return {
    root,
    rules: {
      key: '',
      wholeProject: true,
      denied: no,
      readable: no,
      alsoShown: no,
      output: no,
      mayHold: no,
      claimed: no,
    },
    git: new GitKnowledge(root, scratch),
    folders: new Map(),
    dependencies: [],
    hidden: new Map([['.duckgate-probe', 'denied']]),
    standIns: new Map([['.git', {}]]),
  };
}

/** One writable file for each owner and group found directly in the root. */
function smallFilesIn(root: string): string[] {
  const byOwner = new Map<string, string>();
  for (const name of readdirSync(root)) {
    const stats = statsAt(join(root, name));
    if (name === '.git' || !stats?.isFile() || stats.size > 2 ** 20) continue;
    if (stats.mode & 0o200 && stats.uid === statSync(root).uid) byOwner.set(`${stats.uid}:${stats.gid}`, name);
  }
  return [...byOwner.values()];
}

function bubblewrapWarnings(root: string): Text[] {
  const minor = bubblewrapMinor(root);
  return [
    ...(minor < 12 ? [say.oldBubblewrap(`0.${minor}`)] : []),
    ...(seccompFilter() ? [] : [say.noFilter(process.arch)]),
  ];
}

function appArmorRestricts(): boolean {
  try {
    return readFileSync('/proc/sys/kernel/apparmor_restrict_unprivileged_userns', 'utf8').trim() === '1';
  } catch {
    return false;
  }
}

function adviceFor(root: string, reason: Text | undefined): Text {
  if (process.platform === 'darwin' || process.env.DUCKGATE_SANDBOX === 'srt') {
    return runtimeEntry() ? say.runtimeFailed(reason) : say.getRuntime;
  }
  if (process.platform !== 'linux') return say.getLinux;
  const bwrap = findProgram('bwrap', root);
  if (!bwrap) return say.getBubblewrap;
  return appArmorRestricts() ? say.allowInAppArmor(bwrap) : say.allowNamespaces(reason);
}
