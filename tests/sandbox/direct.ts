import { onTestFinished, vi } from 'vitest';
import { PathMap } from '../../src/files/path-map.ts';
import { planSandbox } from '../../src/sandbox/plan.ts';
import { Commands } from '../../src/working-copy/commands.ts';
import { takeSnapshot } from '../../src/working-copy/snapshot.ts';
import { scratch } from '../support/scratch.ts';
import { bubblewrapFolders } from './old-bubblewrap.ts';

const no = () => false;

/** The whole project but for names that start with `.env`, with `dist` shown though git ignores it. */
const VIEW = {
  key: 'whole',
  wholeProject: true,
  denied: (path) => /(^|\/)\.env/.test(path),
  alsoShown: (path) => /^dist(\/|$)/.test(path),
  envFiles: [],
  ...{ readable: no, output: no, mayHold: no, claimed: no },
  get shared() {
    return this;
  },
};
const TERMS = {
  view: VIEW,
  toolchainPaths: [],
  installs: [],
  domains: [],
  variables: [],
  localPorts: [],
  publishPorts: [],
};

/** A task's real working copy and sandbox, as in an empty draft, without a gate around them. */
export function directSandbox(root, backend, bubblewrap = 'installed') {
  vi.stubEnv('PATH', [...bubblewrapFolders(bubblewrap), process.env.PATH].join(':'));
  const state = scratch();
  const commands = new Commands({ root, stateFolder: state, draft: { layer: { paths: new PathMap() } }, isAlive: no });
  const runs = [];
  onTestFinished(async () => {
    await Promise.allSettled(runs.map(({ stop }) => stop()));
    await commands.close();
    vi.unstubAllEnvs();
  });

  /** `terms` amend what the policy gives. `judge` answers for connections. */
  function start(script, { terms = {}, background, online, judge } = {}) {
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
    const connections = {
      judge: async (host, port) => (await judge(host, port)) && { wildcard: false },
      onRefused() {},
    };
    const finished = commands
      .run(backend, { ...plan, ...signals, onStart, onOutput, connections })
      .then(async ({ ending, release, hiddenPackages }) => {
        await release();
        if (ending.error) throw ending.error;
        return { exitCode: ending, output, hiddenPackages };
      });
    finished.catch(() => {});
    const stop = () => {
      stopping.abort();
      return finished;
    };
    runs.push({ stop });
    return { started: Promise.race([started, finished]).catch(() => {}), finished, stop, output: () => output };
  }

  /** What commands have changed: each file's new text, or `null`. And the ignored paths that they wrote. */
  async function written() {
    const { changes, ignored } = await takeSnapshot(commands.copy, { thorough: true, again: true, isClaimed: no });
    const texts = changes.map(({ path, after }) => [path, after && (after.bytes?.toString() ?? after.type)]);
    return { changes: Object.fromEntries(texts), ignored };
  }

  return { state, start, written, run: (script, more) => start(script, more).finished };
}
