import { onTestFinished, vi } from 'vitest';
import { planSandbox } from '../../src/sandbox/plan.ts';
import { TaskSandbox } from '../../src/sandbox/task-sandbox.ts';
import { scratch } from '../support/scratch.ts';
import { bubblewrapFolders } from './old-bubblewrap.ts';

const no = () => false;

/** The whole project but for names that start with `.env`, with `dist` and `node_modules/kept` as output. */
const VIEW = {
  key: 'whole',
  wholeProject: true,
  denied: (path) => /(^|\/)\.env/.test(path),
  readable: no,
  alsoShown: (path) => /^dist(\/|$)/.test(path),
  output: (path) => /^(dist|node_modules\/kept)(\/|$)/.test(path),
  ...{ mayHold: no, claimed: no, unwritable: no, protected: no },
};
const TERMS = { view: VIEW, network: false, fresh: false, toolchainPaths: [], variables: [], localPorts: [] };

/** A task's real sandbox, without a gate around it. */
export function directSandbox(root, backend, bubblewrap = 'installed') {
  vi.stubEnv('PATH', [...bubblewrapFolders(bubblewrap), process.env.PATH].join(':'));
  const state = scratch();
  const sandbox = new TaskSandbox(backend, root, state);
  const runs = [];
  onTestFinished(async () => {
    sandbox.close();
    for (const run of await Promise.allSettled(runs)) run.value?.release();
    vi.unstubAllEnvs();
  });

  /** `terms` amend what the policy gives, and `more` the command. */
  function start(script, { terms = {}, background, online, ...more } = {}) {
    const plan = planSandbox(root, { backend, script, cwd: '', background, online }, { ...TERMS, ...terms });
    const stopping = new AbortController();
    let output = '';
    let onStart;
    const started = new Promise((resolve) => {
      onStart = resolve;
    });
    const onOutput = (chunk) => {
      output += chunk;
    };
    const signals = { signal: new AbortController().signal, stop: stopping.signal };
    const running = sandbox.run({ ...plan, ...signals, onStart, onOutput, ...more });
    const finished = running.then((result) => ({ ...result, output }));
    runs.push(finished);
    finished.catch(() => {});
    const stop = () => {
      stopping.abort();
      return finished;
    };
    return { started: Promise.race([started, running]).catch(() => {}), finished, stop, output: () => output };
  }

  return { state, close: () => sandbox.close(), start, run: (script, more) => start(script, more).finished };
}

/** What a finished command changed: each file's new text, or `null`. */
export function changesOf(finished) {
  const { changes } = finished.effects();
  return Object.fromEntries(changes.map(({ path, after }) => [path, after && (after.bytes?.toString() ?? after.type)]));
}
